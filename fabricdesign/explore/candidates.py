"""Builds and reviews one candidate, just as `review` would."""

from __future__ import annotations

from dataclasses import field
from itertools import product
from typing import NamedTuple

from fabricdesign import compiler
from fabricdesign.analysis import worst_failures
from fabricdesign.analysis.failures import parts_of, servers_affected_by
from fabricdesign.catalog import Part, fit
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.checks import Review, review
from fabricdesign.compiler.topology.striping_trade import large_striping_trade
from fabricdesign.configs import refusals
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import IntentError, key_text
from fabricdesign.explore.result import Figures, Reason
from fabricdesign.explore.space import Choice, DesignSpace
from fabricdesign.explore.variants import variant, with_absolute_paths
from fabricdesign.intent import Spec, load_spec
from fabricdesign.model import Design, Severity
from fabricdesign.records import dataclass


class Caveat(NamedTuple):
    """Something that a candidate's figures rest on."""

    letter: str
    """Marks the candidate in the terminal's table."""
    text: str


CAVEATS = {
    "estimated-prices": Caveat(
        "e", "Some or all prices are our estimates, not quotes: ~ means about, and close costs rank nothing."
    ),
    "unpriced-lines": Caveat("l", "The cost leaves out lines with no price, such as licenses and support."),
    "unconfirmed-power": Caveat("w", "The switch's power is unconfirmed."),
    "unconfirmed-parts": Caveat("u", "Some figures of its switches, optics or cables are unconfirmed; see `catalog`."),
    "generic": Caveat("g", "A generic switch is a what-if, which can't be ordered."),
    "spraying": Caveat(
        "s", "Throughput is for ideal spraying, an upper bound; RoCE sprays only under routing.load_balancing."
    ),
    "rail-only": Caveat(
        "r", "No link joins two rails: the figures hold only if all traffic changes rails inside servers."
    ),
    "uneven": Caveat("t", "It is unevenly striped, and may lose bisection that no column shows; see `review`."),
    "other-nic": Caveat("n", "It needs another NIC, and NICs are in neither cost nor power."),
    "waived": Caveat("x", "The intent's waivers set some of its findings aside."),
    "no-configs": Caveat("c", "No configs are rendered for its switches."),
}


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A choice with all that building it showed. `CandidateResult` describes the fields."""

    choice: Choice
    dropped_keys: tuple[str, ...] = ()
    figures: Figures | None = None
    reasons: tuple[Reason, ...] = ()
    size: dict[str, int] = field(default_factory=dict)
    nic: str = ""
    warnings: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    unconfirmed: dict[str, tuple[str, ...]] = field(default_factory=dict)
    striping_matters: bool = False
    """Whether uneven striping saves enough here that the same choice with the other striping is worth building."""

    @property
    def passes(self) -> bool:
        return not self.reasons


def try_choice(space: DesignSpace, choice: Choice) -> Candidate:
    """Build and review the intent that makes this choice."""
    changed = variant(space, choice)
    intent = with_absolute_paths(space, changed.intent)
    try:
        refuse_unjoinable(load_spec(intent))
        design = compiler.compile_intent(intent)
    except IntentError as error:
        problem = error.problems[0]
        reason = Reason(key_text(problem.key) or "intent", problem.message)
        return Candidate(choice=choice, dropped_keys=changed.dropped_keys, reasons=(reason,))
    reviewed = review(design)
    warnings = {finding.rule for finding in reviewed.findings if finding.severity is Severity.WARNING}
    return Candidate(
        choice=choice,
        dropped_keys=changed.dropped_keys,
        figures=_figures(design, reviewed),
        reasons=_first_error_of_each_rule(reviewed),
        size=design.gpu_network.sizing.totals(),
        nic=design.spec.fabric.host.nic.id,
        warnings=tuple(sorted(warnings)),
        caveats=_caveats(space, design, reviewed),
        unconfirmed={part.id: part.unconfirmed for part in _parts_bought(design) if part.unconfirmed},
        striping_matters=large_striping_trade(design.gpu_network.sizing) is not None,
    )


def refuse_unjoinable(spec: Spec) -> None:
    """Rule out, before anything is built, a leaf that nothing in the catalog joins to the servers.

    It asks less of a part than the compiler does, so it refuses nothing that could be built.
    """
    fabric = spec.fabric
    server_mode = fabric.host.mode
    leaf_mode = fabric.leaf.down
    server_transceivers = fit.transceivers_for(spec.catalog, server_mode, fabric.protocol, linear=True)
    leaf_transceivers = fit.transceivers_for(spec.catalog, leaf_mode, fabric.protocol, linear=True)
    if any(not fit.pair_mismatch(*pair) for pair in product(server_transceivers, leaf_transceivers)):
        return
    for cable in spec.catalog.assemblies.values():
        for head, leg in ((server_mode, leaf_mode), (leaf_mode, server_mode)):
            if not fit.direct_attach_mismatch(cable, head, leg, fabric.protocol):
                return
    message = f"no optics or cable in the catalog join {fabric.host.server.id} to {fabric.leaf.switch.id}"
    raise IntentError.at(("switch",), message, "add such parts to a catalog of your own")


def _first_error_of_each_rule(reviewed: Review) -> tuple[Reason, ...]:
    messages: dict[str, str] = {}
    for finding in reviewed.errors:
        messages.setdefault(finding.rule, f"{finding.subject}: {finding.message}")
    return tuple(Reason(rule, message) for rule, message in sorted(messages.items()))


def _figures(design: Design, reviewed: Review) -> Figures:
    intact = reviewed.bisection
    failures = worst_failures(design.fabric, None, intact.lower_gbps)
    # A rack takes whole links, transceivers and switches with it, so no other part affects more servers.
    servers_by_rack = servers_affected_by(design.fabric, parts_of(design.fabric, design.floor, "rack"))
    found_gbps = min(failure.bisection_upper_gbps for failure in failures)
    proven_gbps = min(failure.bisection_lower_gbps for failure in failures)
    return Figures(
        cost=round(design.bom.cost, 2),
        power_w=round(design.bom.power_w, 1),
        throughput=_share(reviewed.delivered.mean, 1) if reviewed.delivered else None,
        servers_affected=int(servers_by_rack.max()),
        gpus_cut_off=max(failure.gpus_cut_off for failure in failures),
        bisection_kept=_share(found_gbps, intact.upper_gbps),
        bisection_kept_proven=_share(proven_gbps, intact.upper_gbps),
        is_uneven=design.gpu_network.sizing.uneven is not None,
    )


def _share(part: float, whole: float) -> float:
    """Divide to nine figures, as `review` prints them, since the last bits may differ between machines."""
    if not whole:
        return 0
    return float(f"{part / whole:.9g}")


def _parts_bought(design: Design) -> list[Part]:
    catalog = design.spec.catalog
    parts: dict[str, Part] = {**catalog.switches, **catalog.modules, **catalog.assemblies, **catalog.cords}
    part_ids = dict.fromkeys(line.part for line in design.bom)
    return [parts[part_id] for part_id in part_ids if part_id in parts]


def _caveats(space: DesignSpace, design: Design, reviewed: Review) -> tuple[str, ...]:
    """Name the entries of `CAVEATS` that apply to a design."""
    fabric = design.spec.fabric
    switches = {device.model.id: device.model for device in design.fabric.switches}.values()
    throughput = reviewed.delivered
    applies = {
        "estimated-prices": bool(design.bom.estimated),
        "unpriced-lines": bool(design.bom.unpriced),
        "unconfirmed-power": any("power_w" in switch.unconfirmed for switch in switches),
        "unconfirmed-parts": any(part.unconfirmed for part in _parts_bought(design)),
        "generic": any(switch.id.startswith(GENERIC_PREFIX) for switch in switches),
        "spraying": throughput is not None and throughput.load_balancer.mode == LoadBalancing.SPRAY,
        "rail-only": fabric.style == "rail-only" and fabric.rails > 1,
        "uneven": design.gpu_network.sizing.uneven is not None,
        "other-nic": fabric.host.nic.id != space.spec.fabric.host.nic.id,
        "waived": any(finding.waiver for finding in reviewed.findings),
        "no-configs": design.gpu_network.routing is not None and bool(refusals(design, design.gpu_network)),
    }
    return tuple(name for name in CAVEATS if applies[name])
