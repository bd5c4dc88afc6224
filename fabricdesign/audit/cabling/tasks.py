"""Each difference from the design as a task for a technician: where it is, and what to do in words."""

from __future__ import annotations

from collections.abc import Hashable

from fabricdesign.audit.cabling.comparison import MissingLink, UnexpectedLink
from fabricdesign.audit.cabling.observed_links import ResolvedLink
from fabricdesign.audit.cabling.planned_links import CablingPlan, PlannedInterface, PlannedLink
from fabricdesign.audit.cabling.plug_moves import PlugMove, Rewiring
from fabricdesign.audit.cabling.result import (
    MissingLinkTask,
    ObservedLinkResult,
    PlannedLinkResult,
    PlugMoveResult,
    PortLocation,
    RewiringKind,
    RewiringTask,
    UnexpectedLinkTask,
    WrongSpeedTask,
)
from fabricdesign.units import speed_text


def rewiring_task(plan: CablingPlan, rewiring: Rewiring) -> RewiringTask:
    moves = tuple(
        PlugMoveResult(
            network=move.planned.network,
            label=move.planned.label,
            fixed=_location(plan, move.fixed_end),
            from_port=_location(plan, move.from_port),
            to_port=_location(plan, move.to_port),
            place=move.observed.place,
        )
        for move in rewiring.moves
    )
    instruction = _rewiring_instruction(plan, rewiring)
    return RewiringTask(kind=rewiring.kind, rack=moves[0].from_port.rack, instruction=instruction, moves=moves)


def _rewiring_instruction(plan: CablingPlan, rewiring: Rewiring) -> str:
    """Word a rewiring plug by plug, and add what the technician should know before starting."""
    first_move_by_plug: dict[Hashable, PlugMove] = {}
    for move in rewiring.moves:
        first_move_by_plug.setdefault(move.plug_key(plan), move)
    moves = list(first_move_by_plug.values())

    sentences = [_moves_sentence(plan, rewiring.kind, moves)]
    if len(moves) < len(rewiring.moves):
        sentences.append(f"This fixes {len(rewiring.moves)} links, as each plug carries several.")
    if any(move.changes_rack(plan) for move in moves):
        sentences.append("The racks differ: check that each cable reaches.")
    if any(move.observed.has_assumed_port for move in moves):
        sentences.append("A port was not named in the files, and is inferred.")
    return " ".join(sentences)


def _moves_sentence(plan: CablingPlan, kind: RewiringKind, moves: list[PlugMove]) -> str:
    if kind == RewiringKind.SWAP and len(moves) == 2:
        return f"Swap these two: {_plug_text(plan, moves[0])}; and {_plug_text(plan, moves[1])}."
    steps = "; then move ".join(f"{_plug_text(plan, move)}, to {_port_text(plan, move.to_port)}" for move in moves)
    if kind == RewiringKind.MOVE:
        return f"Move {steps}."
    return f"Rotate these {len(moves)}: unplug them all, and move {steps}."


def _plug_text(plan: CablingPlan, move: PlugMove) -> str:
    port = _port_text(plan, move.from_port)
    return f"the plug in {port}, which comes from {move.fixed_end} and should be labeled {move.planned.label}"


def missing_link_task(plan: CablingPlan, missing: MissingLink) -> MissingLinkTask:
    link = missing.link
    instruction = f"Connect or reseat {link.label}: {_ends_text(plan, link)}."
    if missing.hint:
        instruction += f" Note: {missing.hint}."
    return MissingLinkTask(rack=plan.rack(link.a.device), instruction=instruction, link=_planned_result(plan, link))


def unexpected_link_task(plan: CablingPlan, unexpected: UnexpectedLink) -> UnexpectedLinkTask:
    link = unexpected.link
    cable = f"{link.label or 'the cable'} from {_ends_text(plan, link)}"
    planned_peer = plan.peer(link.a)
    if unexpected.is_disputed:
        instruction = f"Check {cable}: the files show another link on one of these ports ({link.place})."
    elif not link.names_both_ports:
        instruction = f"Trace {cable}: it is not as planned."
    elif planned_peer and link.b.device not in plan.devices:
        instruction = f"Check {cable}: {planned_peer.device} belongs there. Correct its host name, or remove the cable."
    else:
        instruction = f"Remove {cable}."
    return UnexpectedLinkTask(
        rack=plan.rack(link.a.device) or plan.rack(link.b.device),
        instruction=instruction,
        disputed=unexpected.is_disputed,
        link=observed_link_result(plan, link),
    )


def wrong_speed_task(plan: CablingPlan, planned: PlannedLink, observed: ResolvedLink) -> WrongSpeedTask:
    instruction = (
        f"Check the plugs and port settings of {planned.label}, {_ends_text(plan, planned)}: "
        f"it runs at {speed_text(observed.speed_gbps or 0)}, not {speed_text(planned.speed_gbps)}."
    )
    return WrongSpeedTask(
        rack=plan.rack(planned.a.device),
        instruction=instruction,
        link=_planned_result(plan, planned),
        observed_gbps=observed.speed_gbps,
        place=observed.place,
    )


def observed_link_result(plan: CablingPlan, link: ResolvedLink) -> ObservedLinkResult:
    return ObservedLinkResult(
        label=link.label,
        a=_location(plan, link.a),
        b=_location(plan, link.b),
        speed_gbps=link.speed_gbps,
        place=link.place,
    )


def _planned_result(plan: CablingPlan, link: PlannedLink) -> PlannedLinkResult:
    return PlannedLinkResult(
        network=link.network,
        label=link.label,
        a=_location(plan, link.a),
        b=_location(plan, link.b),
        speed_gbps=link.speed_gbps,
    )


def _location(plan: CablingPlan, interface: PlannedInterface) -> PortLocation:
    return PortLocation(
        rack=plan.rack(interface.device),
        unit=plan.rack_unit(interface.device),
        device=interface.device,
        port=interface.port,
        cage=plan.cage(interface),
    )


def _ends_text(plan: CablingPlan, link: PlannedLink | ResolvedLink) -> str:
    return f"{_port_text(plan, link.a)} to {_port_text(plan, link.b)}"


def _port_text(plan: CablingPlan, interface: PlannedInterface) -> str:
    """Say where to find a port, as in `leaf001 Ethernet8 (rack A01 U40, cage 2)`."""
    location = _location(plan, interface)
    if not location.rack:
        return f"{location.device} {location.port}".strip() + " (not in the design)"
    place = f"rack {location.rack} U{location.unit}"
    if location.cage is not None:
        place += f", cage {location.cage}"
    return f"{location.device} {location.port or 'unnamed port'} ({place})"
