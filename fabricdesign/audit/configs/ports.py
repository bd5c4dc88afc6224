"""Compares a switch's ports with the planned ones."""

from __future__ import annotations

from functools import partial

from fabricdesign.audit.configs.differences import NONE, Comparison, Difference, Subject, up_or_shut
from fabricdesign.audit.configs.qos import QosComparer
from fabricdesign.running.model.changes import EnablePort, SetAddress, SetFec, SetMtu, SetSpeed
from fabricdesign.running.model.switch import RunningPort


def compare_ports(comparison: Comparison) -> None:
    qos = QosComparer(comparison)
    for name, planned in comparison.planned.ports.items():
        found = comparison.found.ports.get(name)
        if found is None:
            _note_missing_port(comparison, planned)
        elif _is_shut(planned):
            comparison.settled_names.add(name)
            subject = Subject(name)
            comparison.compare("port", planned.enabled, found.enabled, found.place, subject=subject, text=up_or_shut)
        else:
            _compare_link(comparison, planned, found)
            _compare_addresses(comparison, planned, found)
            _compare_membership(comparison, planned, found)
            qos.compare(planned, found)
    for name, found in comparison.found.ports.items():
        if name in comparison.planned.ports:
            continue
        comparison.settled_names.add(name)
        if _is_in_use(found) and found.kind != "management":
            extra = Difference(setting="port", planned=NONE, found="in use", place=found.place, subject=Subject(name))
            comparison.differences.append(extra)


def _is_shut(port: RunningPort) -> bool:
    return port.enabled is not None and not port.enabled.value


def _is_in_use(port: RunningPort) -> bool:
    if _is_shut(port):
        return False
    is_turned_on = port.enabled is not None and not port.enabled.is_default
    return bool(port.addresses or port.shared_addresses or port.parent or port.is_bridged or is_turned_on)


def _note_missing_port(comparison: Comparison, planned: RunningPort) -> None:
    comparison.settled_names.add(planned.name)
    if not _is_shut(planned):
        missing = Difference(
            setting="port",
            planned="configured",
            found="missing",
            place=comparison.found.place,
            planned_place=planned.place,
            subject=Subject(planned.name),
            is_absent=True,
        )
        comparison.note_missing(missing)


def _compare_link(comparison: Comparison, planned: RunningPort, found: RunningPort) -> None:
    port = found.name
    compare = partial(comparison.compare, near=found.place, subject=Subject(port))
    compare("port", planned.enabled, found.enabled, text=up_or_shut, change=lambda _: EnablePort(port=port))
    compare(
        "speed",
        planned.speed_gbps,
        found.speed_gbps,
        text="{:g}G".format,
        change=lambda gbps: SetSpeed(port=port, gbps=gbps),
    )
    compare("FEC", planned.fec, found.fec, change=lambda fec: SetFec(port=port, fec=fec))
    compare("auto-negotiation", planned.negotiates, found.negotiates)
    if planned.is_bridged == found.is_bridged:
        compare("IP MTU", planned.ip_mtu, found.ip_mtu, change=lambda mtu: SetMtu(port=port, ip_mtu=mtu))


def _compare_addresses(comparison: Comparison, planned: RunningPort, found: RunningPort) -> None:
    wanted = {address.value: address for address in (*planned.addresses, *planned.shared_addresses)}
    present = {address.value: address for address in (*found.addresses, *found.shared_addresses)}
    missing = [address for text, address in wanted.items() if text not in present]
    extra = [address for text, address in present.items() if text not in wanted]
    if not missing and not extra:
        return
    replaced = extra[0].value if extra else ""
    own_missing = [address.value for address in missing if address in planned.addresses]
    difference = Difference(
        setting="address",
        planned=", ".join(wanted) or NONE,
        found=", ".join(present) or NONE,
        place=extra[0].place if extra else found.place,
        planned_place=missing[0].place if missing else None,
        subject=Subject(found.name),
        changes=[SetAddress(port=found.name, address=address, replaces=replaced) for address in own_missing[:1]],
        is_absent=not extra,
    )
    if extra:
        comparison.differences.append(difference)
    else:
        comparison.note_missing(difference)


def _compare_membership(comparison: Comparison, planned: RunningPort, found: RunningPort) -> None:
    """Compare what a port is part of. The model keeps no line for these, so they point at the port."""
    settings = (
        ("VRF", planned.vrf or "default", found.vrf or "default", bool(found.vrf)),
        ("port mode", _mode(planned), _mode(found), found.is_bridged),
        ("LAG or parent port", planned.parent or NONE, found.parent or NONE, bool(found.parent)),
    )
    # On FRR the kernel decides these, and vtysh need not print a port's VRF.
    lacks_script = comparison.found.dialect == "frr" and len(comparison.found.files) == 1
    for setting, wanted, present, is_stated in settings:
        if wanted != present and (is_stated or (comparison.found.is_whole and not lacks_script)):
            difference = Difference(
                setting=setting,
                planned=wanted,
                found=present,
                place=found.place,
                planned_place=planned.place,
                subject=Subject(found.name),
            )
            comparison.differences.append(difference)


def _mode(port: RunningPort) -> str:
    return "bridged" if port.is_bridged else "routed"
