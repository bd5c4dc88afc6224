"""The sentences that sum up a cabling audit: its verdict, and notes on what it assumed or could not check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from fabricdesign.audit.cabling.comparison import CablingComparison
from fabricdesign.audit.cabling.observed_links import ObservedCabling
from fabricdesign.audit.cabling.planned_links import CablingPlan
from fabricdesign.audit.cabling.result import AdapterBasis, AdapterMatch, RewiringKind
from fabricdesign.units import counted, some

_NAMES_SHOWN = 4


def cabling_verdict(comparison: CablingComparison) -> str:
    """Say what is wrong, and how much could be checked."""
    planned = len(comparison.states)
    checked = comparison.checked_links
    differences = _differences_text(comparison)
    if not checked:
        verdict = "Nothing was checked: the files show no link of the design."
        return f"{verdict} Found: {differences}." if differences else verdict

    extent = f"Only {checked:,} of {counted(planned, 'link')} could be checked"
    if differences:
        verdict = f"Not as planned: {differences}."
        return verdict if checked == planned else f"{verdict} {extent}."

    if checked == planned:
        verdict = f"All {counted(planned, 'link')} are as planned."
    else:
        verdict = f"{extent}; those are as planned."
    if assumed := _links_with_assumed_ports(comparison):
        verdict += f" On {assumed:,} of them a port was not named, so crossed ports can't be ruled out."
    return verdict


def _differences_text(comparison: CablingComparison) -> str:
    """Count each kind of difference, as in `1 swap or rotation, 2 missing links`."""
    swaps = 0
    plugs_to_move = set()
    for rewiring in comparison.rewirings:
        if rewiring.kind == RewiringKind.MOVE:
            plugs_to_move |= {move.plug_key(comparison.plan) for move in rewiring.moves}
        else:
            swaps += 1
    counts = [
        (swaps, "swap or rotation", "swaps or rotations"),
        (len(plugs_to_move), "cable to move", "cables to move"),
        (len(comparison.missing), "missing link", "missing links"),
        (len(comparison.unexpected), "unexpected link", "unexpected links"),
        (len(comparison.wrong_speed), "link at the wrong speed", "links at the wrong speed"),
    ]
    return ", ".join(counted(count, singular, plural) for count, singular, plural in counts if count)


def _links_with_assumed_ports(comparison: CablingComparison) -> int:
    """Count the links of the chosen networks on which a port was filled in."""
    assumed = [link for link in comparison.observed.links if link.has_assumed_port]
    return sum(comparison.plan.link_at.get(link.a) in comparison.states for link in assumed)


def cabling_notes(plan: CablingPlan, observed: ObservedCabling) -> Iterator[str]:
    """Say what the audit assumed, and what it could not check."""
    yield from _adapter_notes(observed.adapters)
    if assumed := sum(link.has_assumed_port for link in observed.links):
        yield f"On {counted(assumed, 'link')} only the device is known at an end, so ports crossed there can't show."
    if observed.unidentified:
        ports = some([link.a for link in observed.unidentified], _NAMES_SHOWN)
        yield f"What is plugged into {ports} gave no name, so it is not checked. Set its host name."
    if without_speed := sum(link.speed_gbps is None for link in observed.links):
        yield f"The files give no speed for {counted(without_speed, 'link')}, so theirs is not checked."
    if observed.unknown_switch_ports:
        ports = some(sorted(observed.unknown_switch_ports), _NAMES_SHOWN)
        yield f"The planned switches have no ports named {ports}. Check `nos` and `switch`."
    if unknown_devices := _unknown_devices(plan, observed):
        example = some(list(plan.switch_network), 1)
        yield f"Not in the design: {some(unknown_devices, _NAMES_SHOWN)}. Its names are like {example}."
    for reason, count in Counter(ignored.reason for ignored in observed.ignored).items():
        yield f"Ignored {counted(count, 'link')}: {reason}."


def _adapter_notes(adapters: list[AdapterMatch]) -> Iterator[str]:
    inferred = [
        f"{adapter.argument_name}={adapter.port}" for adapter in adapters if adapter.basis == AdapterBasis.INFERRED
    ]
    if inferred:
        yield (
            f"Adapters were matched to ports as most hosts are cabled: {', '.join(inferred)}. A mistake made on "
            "most hosts alike can't show. Confirm these against one host, and state them with --adapter."
        )
    unsettled = [adapter.argument_name for adapter in adapters if adapter.basis == AdapterBasis.UNSETTLED]
    if unsettled:
        names = some(unsettled, _NAMES_SHOWN)
        yield f"Too few hosts agree on which port is {names}. State it with --adapter NAME=PORT."


def _unknown_devices(plan: CablingPlan, observed: ObservedCabling) -> list[str]:
    links = [*observed.links, *(ignored.link for ignored in observed.ignored)]
    devices = {end.device for link in links for end in link.ends}
    return sorted(devices - plan.devices.keys())
