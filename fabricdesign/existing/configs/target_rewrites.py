"""Finds the NX-OS sessions that lack `rewrite-evpn-rt-asn`, without which automatic route targets stop at an AS."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.existing.configs.sites import sites_of
from fabricdesign.existing.configs.switch_faults import UNLINKED, SwitchFault, fabrics_of
from fabricdesign.model import Severity
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork

_Exporters = Mapping[tuple[int, int], Sequence[tuple[RunningSwitch, Value[frozenset[str]]]]]
_LACKS = "lacks `rewrite-evpn-rt-asn`"


def rewrite_faults(network: RunningNetwork) -> Iterator[SwitchFault]:
    """Fault a switch that imports no other AS's routes; and warn of a session that rewrites only at its far end."""
    lacking = [session for session in bgp_sessions(network) if _lacks_rewrite(session)]
    if not lacking:
        return
    fabrics = fabrics_of(network)
    sites = sites_of(network)
    exporters = _automatic_exporters(network)
    harms = {switch: _harm(switch, sites[switch.name], exporters) for switch in {one.switch for one in lacking}}
    found = {}
    for session in lacking:
        if harm := harms[session.switch]:
            is_certain = fabrics[session.switch.name] != UNLINKED
            found[session] = (f"{_LACKS}, so {harm}", Severity.ERROR if is_certain else Severity.WARNING)
        elif message := _one_sided(session):
            found[session] = (message, Severity.WARNING)
    fixes = SessionFixes(network, "rewrite-evpn-rt-asn", found)
    fix = "add it to the EVPN sessions, which need it at both ends"
    for session, (message, severity) in found.items():
        place = session.neighbor.place
        changes = fixes.setting(session)
        yield SwitchFault(session.switch, place, (_LACKS, severity), message, fix, severity, session.name, changes)


def _lacks_rewrite(session: Session) -> bool:
    neighbor = session.neighbor
    if neighbor.rewrites_targets is None or neighbor.rewrites_targets.value or session.is_shut:
        return False
    is_evpn = neighbor.families is not None and "evpn" in neighbor.families.value
    return is_evpn and not session.expects(session.asn)


def _one_sided(session: Session) -> str:
    """Say that only the far end rewrites, if it does and either end's route targets rely on that."""
    answer = session.answer
    far = answer.neighbor.rewrites_targets if answer else None
    if not (answer and far and far.value and any(map(_relies_on_rewrites, (session.switch, answer.switch)))):
        return ""
    return f"{_LACKS}, which automatic route targets need; {answer.switch.name} has it at {far.place}"


def _relies_on_rewrites(switch: RunningSwitch) -> bool:
    return any(one.vni and one.imports and f"*:{one.vni.value}" in one.imports.value for one in switch.routing.evpn)


def _automatic_exporters(network: RunningNetwork) -> _Exporters:
    """List, for each site and VNI, the switches that export it under their own AS."""
    sites = sites_of(network)
    exporters = defaultdict(list)
    for name, switch in network.switches.items():
        router = switch.routing.bgp.get(DEFAULT_VRF)
        if router is None or router.asn is None:
            continue
        for one in switch.routing.evpn:
            if one.vni and one.exports and f"{router.asn.value}:{one.vni.value}" in one.exports.value:
                exporters[sites[name], one.vni.value].append((switch, one.exports))
    return exporters


def _harm(switch: RunningSwitch, site: int, exporters: _Exporters) -> str:
    """Say whose routes a switch's automatic imports miss, if anyone's."""
    for instance in switch.routing.evpn:
        if not (instance.imports_own_as and instance.vni and instance.imports):
            continue
        for other, exports in exporters.get((site, instance.vni.value), ()):
            if instance.imports.value.isdisjoint(exports.value):
                missed = f"{other.name} exports {min(exports.value)} at {exports.place}"
                return f"its automatic route targets import no routes of another AS; {missed}"
    return ""
