"""Picks the candidates that are worth building. It rests on rules of thumb, so what it passes over is counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.errors import IntentError
from fabricdesign.explore.compatibility import refuse_unjoinable
from fabricdesign.explore.pareto import Score, beaten_by, score
from fabricdesign.explore.space import Choice, Space
from fabricdesign.explore.trial import Candidate
from fabricdesign.explore.variants import loadable, variant
from fabricdesign.intent import load_spec


def _family(space: Space, choice: Choice) -> tuple[str, bool, int]:
    """No screen sets one family against another."""
    return choice.transport, space.is_co_packaged(choice), choice.planes


def outdone_switches(space: Space, trials: Sequence[Candidate]) -> set[tuple[str, int]]:
    """Switches, with their planes, that are nowhere better than one with as many ports, and so the same shapes.
    The trials are all of one style and ratio."""
    own = space.own.switch
    # A mix, a what-if or a fixed shape says nothing of how a switch would do in other shapes.
    own_counts = own in space.spec.catalog.switches and not space.spec.fabric.layout.keys
    groups: dict[object, dict[Choice, Score]] = defaultdict(dict)
    for trial in trials:
        if trial.figures and (own_counts or trial.choice.switch != own):
            choice, switch = trial.choice, space.switches(trial.choice)[0]
            mode = switch.port_modes(space.spec.intent.link_speed // choice.planes)[0]
            ports = min(switch.cages // mode.cages_taken * mode.ports, switch.max_ports or 2**31)
            flaws = len(trial.reasons), "no-configs" in trial.caveats
            groups[_family(space, choice), ports][choice] = *score(trial.figures), *flaws
    losers = (choice for group in groups.values() for choice, winner in beaten_by(group).items() if winner)
    return {(choice.switch, choice.planes) for choice in losers if choice.switch != own}


def tiers(space: Space, choice: Choice) -> int | None:
    """None where no fabric fits."""
    try:
        refuse_unjoinable(spec := load_spec(loadable(space, variant(space, choice).intent)))
        return size_gpu_fabric(spec).shape.tiers
    except IntentError:
        return None


def needless_cores(space: Space, deep: Sequence[Choice], trials: Mapping[Choice, Candidate]) -> Iterator[Choice]:
    """Those of these three-tier candidates whose family passes in fewer tiers, with the same style and ratio."""
    flat = {
        (_family(space, choice), choice.style, choice.ratio)
        for choice, trial in trials.items()
        if trial.passes and trial.size["tiers"] < 3
    }
    for choice in deep:
        if choice.switch != space.own.switch and (_family(space, choice), choice.style, choice.ratio) in flat:
            yield choice
