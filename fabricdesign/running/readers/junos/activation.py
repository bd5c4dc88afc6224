"""Find the changes to a port's QoS that one `activate` would make."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.running.model import changes
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.switch import RunningSwitch


def activation_key(change: changes.Change) -> str:
    """Give the key under which a switch's `names` has the inactive path that makes a change."""
    match change:
        case changes.TrustDscp():
            return _key(change.port, "trust")
        case changes.MapDscp():
            return _key(change.port, f"map {change.dscp} {change.traffic_class}")
        case changes.MakeLossless():
            return _key(change.port, f"pause {change.traffic_class} {change.priority}")
        case changes.SetEcn():
            return _key(change.port, f"mark {change.traffic_class}")
        case changes.EnableWatchdog():
            return _key(change.port, "watchdog")
    return ""


def gained_keys(switch: RunningSwitch, activated: RunningSwitch) -> Iterator[str]:
    """Yield the keys of the changes by which a switch with a path activated differs from the switch as it is."""
    gains: dict[tuple[PortQos, PortQos], set[str]] = {}
    for name, port in switch.ports.items():
        before = port.qos
        after = activated.ports[name].qos
        if before and after:
            if (before, after) not in gains:
                gains[before, after] = set(_effects(after)) - set(_effects(before))
            yield from (_key(name, effect) for effect in gains[before, after])


def _key(port: str, effect: str) -> str:
    return f"activate for {port} {effect}"


def _effects(qos: PortQos) -> Iterator[str]:
    if qos.trust and qos.trust.value == "dscp":
        yield "trust"
    if qos.watchdog and qos.watchdog.value:
        yield "watchdog"
    for dscp, class_name in qos.class_by_dscp.items():
        yield f"map {dscp} {class_name.value}"
    paused = qos.sends_pause.value if qos.sends_pause else frozenset()
    if qos.obeys_pause:
        paused &= qos.obeys_pause.value
    for name, found in qos.classes.items():
        if found.ecn and found.ecn.value:
            yield f"mark {name}"
        if found.no_drop and found.no_drop.value and found.priority and found.priority.value in paused:
            yield f"pause {name} {found.priority.value}"
