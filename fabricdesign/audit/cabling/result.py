"""An audit of cabling as data, with each fault worded as an instruction."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from fabricdesign.analysis import bisection, path_counts
from fabricdesign.audit.cabling.adapters import INFERRED, UNSETTLED
from fabricdesign.audit.cabling.as_built import as_built
from fabricdesign.audit.cabling.comparison import STATES, UNCOLLECTED, UNIDENTIFIED, CablingAudit, Missing, Unexpected
from fabricdesign.audit.cabling.observed_links import Seen
from fabricdesign.audit.cabling.planned_links import Plan, PlannedInterface, PlannedLink
from fabricdesign.audit.cabling.plug_moves import MOVE, SWAP, Fix, Move, plug_move
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Fabric, Network
from fabricdesign.model.discovered import DiscoveredTopology
from fabricdesign.report.data import Data
from fabricdesign.units import counted, some, speed_text

FAULTS = {
    "swapped": ("swap or rotation", "swaps or rotations"),
    "moved": ("cable to move", "cables to move"),
    "missing": ("missing link", ""),
    "unexpected": ("unexpected link", ""),
    "wrong_speed": ("link at the wrong speed", "links at the wrong speed"),
}


def _end(plan: Plan, spot: PlannedInterface) -> Data:
    unit = plan.design.floor.places[spot.device][1] if spot.device in plan.devices else None
    return {"rack": plan.rack(spot.device), "unit": unit, **spot._asdict(), "cage": plan.cage(spot)}


def _where(plan: Plan, spot: PlannedInterface) -> str:
    end = _end(plan, spot)
    if not end["rack"]:
        return f"{spot.device} {spot.port}".strip() + " (not in the design)"
    cage = f", cage {end['cage']}" * (end["cage"] is not None)
    return f"{spot.device} {spot.port or 'unnamed port'} (rack {end['rack']} U{end['unit']}{cage})"


def _planned(plan: Plan, link: PlannedLink) -> Data:
    ends = {"a": _end(plan, link.a), "b": _end(plan, link.b)}
    return {"network": link.network, "label": link.label, **ends, "speed_gbps": link.speed_gbps}


def _seen(plan: Plan, seen: Seen) -> Data:
    ends = {"a": _end(plan, seen.a), "b": _end(plan, seen.b)}
    return {"label": seen.label, **ends, "speed_gbps": seen.speed_gbps, "place": seen.place}


def _instruction(plan: Plan, fix: Fix) -> str:
    plugs: dict[object, Move] = {}
    for move in fix.moves:
        plugs.setdefault(plug_move(plan, move), move)
    moves = list(plugs.values())

    def plug(move: Move) -> str:
        origin = f"which comes from {move.fixed} and should be labeled {move.link.label}"
        return f"the plug in {_where(plan, move.now)}, {origin}"

    if fix.kind == SWAP and len(moves) == 2:
        text = f"Swap these two: {plug(moves[0])}; and {plug(moves[1])}."
    else:
        steps = "; then ".join(f"move {plug(move)}, to {_where(plan, move.to)}" for move in moves)
        text = f"M{steps[1:]}." if fix.kind == MOVE else f"Rotate these {len(moves)}: unplug them all, and {steps}."
    if len(moves) < len(fix.moves):
        text += f" This mends {len(fix.moves)} links, as each plug carries several."
    if any(plan.rack(move.now.device) != plan.rack(move.to.device) for move in moves):
        text += " The racks differ: check that each cable reaches."
    if any(move.seen.assumed for move in moves):
        text += " A port was not named in the files, and is inferred."
    return text


def _fix(plan: Plan, fix: Fix) -> Data:
    moves = [
        {
            "network": move.link.network,
            "label": move.link.label,
            **{key: _end(plan, spot) for key, spot in (("fixed", move.fixed), ("from", move.now), ("to", move.to))},
            "place": move.seen.place,
        }
        for move in fix.moves
    ]
    rack = plan.rack(fix.moves[0].now.device)
    return {"kind": fix.kind, "rack": rack, "instruction": _instruction(plan, fix), "moves": moves}


def _missing(plan: Plan, own: Missing) -> Data:
    link = own.link
    text = f"Connect or reseat {link.label}: {_where(plan, link.a)} to {_where(plan, link.b)}."
    text += f" Note: {own.hint}." * bool(own.hint)
    return {"rack": plan.rack(link.a.device), "instruction": text, **_planned(plan, link)}


def _unexpected(plan: Plan, own: Unexpected) -> Data:
    seen = own.seen
    link = f"{seen.label or 'the cable'} from {_where(plan, seen.a)} to {_where(plan, seen.b)}"
    if own.disputed:
        text = f"Check {link}: the files show another link on one of these ports ({seen.place})."
    elif not (seen.a.port and seen.b.port):
        text = f"Trace {link}: it is not as planned."
    elif seen.b.device not in plan.devices and (peer := plan.peer(seen.a)):
        text = f"Check {link}: {peer.device} belongs there. Correct its host name, or remove the cable."
    else:
        text = f"Remove {link}."
    rack = plan.rack(seen.a.device) or plan.rack(seen.b.device)
    return {"rack": rack, "instruction": text, "disputed": own.disputed, **_seen(plan, seen)}


def _wrong_speed(plan: Plan, link: PlannedLink, seen: Seen) -> Data:
    text = (
        f"Check the plugs and port settings of {link.label}, {_where(plan, link.a)} to {_where(plan, link.b)}: "
        f"it runs at {speed_text(seen.speed_gbps or 0)}, not {speed_text(link.speed_gbps)}."
    )
    found = {"seen_gbps": seen.speed_gbps, "place": seen.place}
    return {"rack": plan.rack(link.a.device), "instruction": text, **_planned(plan, link), **found}


def _figures(fabric: Fabric) -> Data:
    halves, paths = bisection(fabric), path_counts(fabric)
    return {
        "links": len(fabric.links),
        "host_links": int((fabric.link_tier == SERVER).sum()),
        "bisection": {"lower_gbps": halves.lower_gbps, "upper_gbps": halves.upper_gbps},
        "paths": {"least": paths.least, "most": paths.most, "unreachable_pairs": paths.unreachable_pairs},
    }


def _network(audit: CablingAudit, network: Network) -> Data:
    states = Counter(state for link, state in audit.state.items() if link.network == network.name)
    data: Data = {"name": network.name, "links": {"planned": states.total()} | {own: states[own] for own in STATES}}
    # Management has no bandwidth to plan, and figures that rest on nothing seen would pass for a result.
    if network.name == NetworkName.MANAGEMENT or states[UNCOLLECTED] + states[UNIDENTIFIED] == states.total():
        return data | {"planned": None, "as_built": None}
    built = as_built(audit, network)
    left_out = [_seen(audit.plan, seen) | {"reason": reason} for seen, reason in built.left_out]
    figures = _figures(built.fabric) | {"assumed_links": built.assumed, "left_out": left_out}
    return data | {"planned": _figures(network.fabric), "as_built": figures}


def _uncollected(audit: CablingAudit) -> list[Data]:
    """Under the upper end, as collecting that switch settles the link."""
    by_device = defaultdict(list)
    for link, state in audit.state.items():
        if state == UNCOLLECTED:
            by_device[link.b.device].append({"label": link.label, "port": link.b.port, "peer": link.a._asdict()})
    return [{"device": name, "rack": audit.plan.rack(name), "links": own} for name, own in sorted(by_device.items())]


def _notes(audit: CablingAudit) -> Iterator[str]:
    found, plan = audit.found, audit.plan
    if inferred := [f"{own.name}={own.port}" for own in found.adapters if own.basis == INFERRED]:
        yield (
            f"Adapters were matched to ports as most hosts are cabled: {', '.join(inferred)}. A mistake made on "
            "most hosts alike can't show. Confirm these against one host, and state them with --adapter."
        )
    if unsettled := [own.name for own in found.adapters if own.basis == UNSETTLED]:
        yield f"Too few hosts agree on which port is {some(unsettled, 4)}. State it with --adapter NAME=PORT."
    if assumed := sum(seen.assumed for seen in found.links):
        yield f"On {counted(assumed, 'link')} only the device is known at an end, so ports crossed there can't show."
    if found.unidentified:
        ports = some([seen.a for seen in found.unidentified], 4)
        yield f"What is plugged into {ports} gave no name, so it is not checked. Set its host name."
    if speedless := sum(seen.speed_gbps is None for seen in found.links):
        yield f"The files give no speed for {counted(speedless, 'link')}, so theirs is not checked."
    if found.strange_ports:
        strange = some(sorted(found.strange_ports), 4)
        yield f"The planned switches have no ports named {strange}. Check `nos` and `switch`."
    ends = (spot for seen in (*found.links, *(seen for seen, _ in found.ignored)) for spot in (seen.a, seen.b))
    if foreign := sorted({spot.device for spot in ends} - plan.devices.keys()):
        yield f"Not in the design: {some(foreign, 4)}. Its names are like {some(list(plan.switch_network), 1)}."
    for reason, count in Counter(reason for _, reason in found.ignored).items():
        yield f"Ignored {counted(count, 'link')}: {reason}."


def _verdict(audit: CablingAudit, faults: dict[str, list[Data]]) -> str:
    planned, checked = len(audit.state), audit.checked
    sizes = {name: len(own) for name, own in faults.items()}
    sizes["moved"] = len({plug_move(audit.plan, m) for fix in audit.fixes if fix.kind == MOVE for m in fix.moves})
    wrong = ", ".join(counted(size, *FAULTS[name]) for name, size in sizes.items() if size)
    if not checked:
        return "Nothing was checked: the files show no link of the design." + f" Found: {wrong}." * bool(wrong)
    assumed = sum(seen.assumed and audit.plan.at.get(seen.a) in audit.state for seen in audit.found.links)
    doubt = f" On {assumed:,} of them a port was not named, so crossed ports can't be ruled out." * bool(assumed)
    if checked == planned:
        return f"Not as planned: {wrong}." if wrong else f"All {counted(planned, 'link')} are as planned.{doubt}"
    extent = f"Only {checked:,} of {counted(planned, 'link')} could be checked"
    return f"Not as planned: {wrong}. {extent}." if wrong else f"{extent}; those are as planned.{doubt}"


def cabling_data(audit: CablingAudit, survey: DiscoveredTopology) -> Data:
    plan = audit.plan
    faults = {
        "swapped": [_fix(plan, fix) for fix in audit.fixes if fix.kind != MOVE],
        "moved": [_fix(plan, fix) for fix in audit.fixes if fix.kind == MOVE],
        "missing": [_missing(plan, own) for own in audit.missing],
        "unexpected": [_unexpected(plan, own) for own in audit.unexpected],
        "wrong_speed": [_wrong_speed(plan, *pair) for pair in audit.wrong_speed],
    }
    return {
        "design": plan.design.name,
        "passed": audit.passed,
        "complete": audit.checked == len(audit.state),
        "verdict": _verdict(audit, faults),
        "networks": [_network(audit, plan.design.networks[name]) for name in audit.networks],
        **{name: sorted(own, key=lambda fault: fault["rack"] or "") for name, own in faults.items()},
        "uncollected": _uncollected(audit),
        "unidentified": [_seen(plan, seen) for seen in audit.found.unidentified],
        "ignored": [_seen(plan, seen) | {"reason": reason} for seen, reason in audit.found.ignored],
        "adapters": [own._asdict() for own in audit.found.adapters],
        "notes": list(_notes(audit)),
        "file_notes": [
            {"file": own.file, "line": own.position and own.position.line, "message": own.message, "fix": own.fix}
            for own in survey.notes
        ],
    }
