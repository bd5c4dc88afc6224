"""Picks the candidates that are worth building. It rests on rules of thumb, so what it skips is counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.errors import IntentError
from fabricdesign.explore.candidates import Candidate, refuse_unjoinable
from fabricdesign.explore.pareto import Score, beaten_by, score
from fabricdesign.explore.space import Choice, DesignSpace
from fabricdesign.explore.variants import variant, with_absolute_paths
from fabricdesign.intent import load_spec

PRUNING_RULES = {
    "switch": "a switch with as many ports was nowhere worse in the intent's style and ratio",
    "tiers": "three tiers, where another switch of the kind passes in two",
    "fiber": "another fiber policy for a shape that was tried",
}


class _Family(NamedTuple):
    """Candidates that are alike enough for one to stand for another. No rule prunes across families."""

    transport: str
    is_co_packaged: bool
    planes: int


def _family(space: DesignSpace, choice: Choice) -> _Family:
    return _Family(choice.transport, space.is_co_packaged(choice), choice.planes)


def _radix(space: DesignSpace, choice: Choice) -> int:
    """Count the ports that a choice's leaf has at the speed of a server link."""
    switch = space.switches(choice)[0]
    mode = switch.port_modes(space.spec.intent.link_speed // choice.planes)[0]
    ports = switch.cages // mode.cages_taken * mode.ports
    return min(ports, switch.max_ports or ports)


def outdone_switches(space: DesignSpace, candidates: Sequence[Candidate]) -> set[tuple[str, int]]:
    """Find the switches, with their planes, that are nowhere better than one of the same radix.

    Switches of one radix make the same shapes, so one that loses in these candidates, which are all of one style and
    ratio, is taken to lose in all. The intent's switch is never outdone.
    """
    intents_switch = space.as_written.switch
    # A mix, a what-if or a fixed shape says nothing of how a switch would do in other shapes.
    intents_switch_competes = intents_switch in space.spec.catalog.switches and not space.spec.fabric.layout.keys
    groups: dict[tuple[_Family, int], dict[Choice, Score]] = defaultdict(dict)
    for candidate in candidates:
        choice = candidate.choice
        if candidate.figures and (intents_switch_competes or choice.switch != intents_switch):
            flaws = (len(candidate.reasons), "no-configs" in candidate.caveats)
            groups[_family(space, choice), _radix(space, choice)][choice] = (*score(candidate.figures), *flaws)
    losers = [choice for scores in groups.values() for choice, winner in beaten_by(scores).items() if winner]
    return {(choice.switch, choice.planes) for choice in losers if choice.switch != intents_switch}


def tiers(space: DesignSpace, choice: Choice) -> int | None:
    """Size a choice's fabric without building it, and give its tiers, or None where no fabric fits."""
    try:
        spec = load_spec(with_absolute_paths(space, variant(space, choice).intent))
        refuse_unjoinable(spec)
        return size_gpu_fabric(spec).shape.tiers
    except IntentError:
        return None


def needless_cores(
    space: DesignSpace, three_tiers: Sequence[Choice], tried: Mapping[Choice, Candidate]
) -> Iterator[Choice]:
    """Find the three-tier choices whose family passes in fewer tiers, with the same style and ratio."""
    passing_in_fewer = {
        (_family(space, choice), choice.style, choice.oversubscription)
        for choice, candidate in tried.items()
        if candidate.passes and candidate.size["tiers"] < 3
    }
    for choice in three_tiers:
        is_needless = (_family(space, choice), choice.style, choice.oversubscription) in passing_in_fewer
        if is_needless and choice.switch != space.as_written.switch:
            yield choice
