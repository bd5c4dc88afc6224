"""Reads the interfaces: ports, breakouts, bonds, subinterfaces, SVIs and loopbacks."""

from __future__ import annotations

import re
from typing import Any

from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import Fec, PortKind, RunningPort
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.nvue import defaults
from fabricdesign.running.readers.nvue.qos import QosReader
from fabricdesign.running.readers.nvue.tree import Section, Tree
from fabricdesign.running.readers.nvue.words import AUTO, is_address

_KIND_BY_TYPE: dict[str, PortKind] = {
    "swp": "physical",
    "bond": "lag",
    "peerlink": "lag",
    "sub": "subinterface",
    "svi": "vlan",
    "loopback": "loopback",
    "eth": "management",
}
_TYPE_BY_NAME = re.compile(
    r"(?P<sub>.+\.\d+)|(?P<swp>swp[\ds]+)|(?P<svi>vlan\d+)|(?P<loopback>lo)|(?P<eth>eth\d+)|(?P<bond>bond.*|peerlink)"
)
_FAMILIES = ("ip", "ipv4", "ipv6")
_ADDRESS_KEYS = tuple(f"{family} address" for family in _FAMILIES)
_VRR_KEYS = tuple(f"{family} vrr address" for family in _FAMILIES)
_VRRP_KEYS = tuple(f"{family} vrrp virtual-router" for family in _FAMILIES)
_SHARED_KEYS = frozenset(_VRR_KEYS + _VRRP_KEYS)
_LOCAL_ONLY = ("127.", "::1/", "fe80:")
_AUTO_FEC: Fec = "auto"


def model_vrf(name: str) -> str:
    """Give the model's name for one of NVUE's VRFs."""
    return DEFAULT_VRF if name == "default" else name


def vrf_of(name: str, interface: Section) -> str:
    """Give NVUE's name for the VRF that an interface is in."""
    stated = interface.stated("vrf") or interface.stated("ip vrf")
    return str(stated or (defaults.MANAGEMENT_VRF if name == "eth0" else "default"))


def mlag_vtep(tree: Tree) -> Value[str] | None:
    """Find the address from which both switches of an MLAG pair send VXLAN."""
    vxlan = tree.root.running("nve vxlan")
    shared = vxlan.values.get("mlag shared-address") if vxlan else None
    return shared if shared and is_address(shared.value) else None


class PortReader:
    """Reads one switch's interfaces, with those that only a bond or a BGP session names."""

    def __init__(self, tree: Tree, qos: QosReader) -> None:
        self._tree = tree
        self._qos = qos
        self._interfaces = dict(tree.root.table("interface"))
        self._bond_of: dict[str, str] = {}
        for name, interface in tree.root.table("interface").items():
            for member, mention in interface.table("bond member").items():
                self._bond_of[member] = name
                self._interfaces.setdefault(member, mention)
        for vrf in tree.root.table("vrf").values():
            bgp = vrf.running("router bgp")
            for name, mention in bgp.table("neighbor").items() if bgp else ():
                if name not in self._interfaces and not is_address(name):
                    self._interfaces[name] = Section(mention.line)
        # A mistyped key may have been meant as any of a link's settings.
        has_unknown_key = bool(tree.unknown_keys & {"interface", "interface link"})
        self._has_defaults = not has_unknown_key and not tree.has_snippet("ifupdown2_eni")

    def ports(self) -> dict[str, RunningPort]:
        ports = {name: self._port(name, interface) for name, interface in self._interfaces.items()}
        for name, vrf in self._tree.root.table("vrf").items():
            if name == "default" and "lo" in ports:
                continue  # Its loopback is `lo`.
            if addresses := self._addresses(vrf, ("loopback ip address",)):
                # Linux puts them on the VRF's own device.
                loopback = RunningPort(
                    name=name,
                    kind="loopback",
                    place=addresses[0].place,
                    enabled=self._tree.default(True, vrf),
                    addresses=addresses,
                    vrf=model_vrf(name),
                )
                ports.setdefault(name, loopback)
        return ports

    def _port(self, name: str, interface: Section) -> RunningPort:
        tree = self._tree
        for acl in interface.table("acl").values():
            tree.leave_unread(acl.line, "interface acl")
        kind = _kind(name, interface)
        if kind == "other" and interface.table("link breakout"):
            return RunningPort(name=name, kind=kind, place=tree.place(interface))
        parent = self._bond_of.get(name, "")
        if kind == "subinterface":
            parent = interface.stated("base-interface") or name.rpartition(".")[0]
        speed = interface.values.get("link speed")
        mlag_id = _number(interface, "bond mlag id")
        bridge = next(iter(interface.table("bridge domain").values()), None)
        return RunningPort(
            name=name,
            kind=kind,
            place=tree.place(interface),
            description=interface.stated("description") or "",
            enabled=self._link_setting(interface, "link state", True),
            speed_gbps=speed if speed and speed.value != AUTO else None,
            fec=self._link_setting(interface, "link fec", _AUTO_FEC) if kind == "physical" else None,
            negotiates=interface.values.get("link auto-negotiate"),
            ip_mtu=self._mtu(kind, interface, parent),
            addresses=self._addresses(interface, _ADDRESS_KEYS),
            shared_addresses=self._shared_addresses(name, interface),
            vrf=model_vrf(vrf_of(name, interface)),
            is_bridged=bool(interface.table("bridge domain")),
            parent=parent,
            qos=self._port_qos(kind, interface, parent),
            access_vlan=_number(bridge, "access") if bridge and mlag_id else None,
            mlag_id=mlag_id,
        )

    def _link_setting(self, interface: Section, key: str, default: object) -> Value[Any] | None:
        if key in interface.values:
            return interface.values[key]
        return self._tree.default(default, interface) if self._has_defaults else None

    def _mtu(self, kind: PortKind, interface: Section, parent: str) -> Value[int] | None:
        above = self._interfaces.get(parent)
        if kind == "physical" and above:
            # Linux gives a bond's MTU to its members.
            is_contested = "link mtu" in interface.values and "link mtu" not in above.values
            return None if is_contested else self._link_setting(above, "link mtu", defaults.PORT_MTU)
        if kind in ("physical", "lag"):
            return self._link_setting(interface, "link mtu", defaults.PORT_MTU)
        if kind == "subinterface" and above and "link mtu" not in interface.values:
            return self._link_setting(above, "link mtu", defaults.PORT_MTU)
        return interface.values.get("link mtu")

    def _addresses(self, section: Section, keys: tuple[str, ...]) -> tuple[Value[str], ...]:
        found = []
        for key in keys:
            if key not in section.tables:
                continue
            for address, entry in section.tables[key].items():
                if not address.startswith(_LOCAL_ONLY):
                    found.append(Value(address, self._tree.file, entry.line))
        return tuple(found)

    def _shared_addresses(self, name: str, interface: Section) -> tuple[Value[str], ...]:
        if name == "lo" and (vtep := mlag_vtep(self._tree)):
            return (vtep._replace(value=f"{vtep.value}/{128 if ':' in vtep.value else 32}"),)
        if _SHARED_KEYS.isdisjoint(interface.tables):
            return ()
        shared = self._addresses(interface, _VRR_KEYS)
        for key in _VRRP_KEYS:
            for router in interface.table(key).values():
                shared += self._addresses(router, ("address",))
        return shared

    def _port_qos(self, kind: PortKind, interface: Section, parent: str) -> PortQos | None:
        if kind == "physical":
            return self._qos.of_port(interface, self._interfaces.get(parent))
        if kind == "lag":
            members = {self._qos.of_port(self._interfaces[name], interface) for name in interface.table("bond member")}
            return members.pop() if len(members) == 1 else None
        return None


def _number(section: Section, key: str) -> Value[int] | None:
    stated = section.values.get(key)
    return stated if stated and stated.value != AUTO else None


def _kind(name: str, interface: Section) -> PortKind:
    breakouts = interface.table("link breakout")
    if breakouts and not list(breakouts)[-1].startswith(("1x", "loopback")):
        return "other"  # A cage that is split or disabled is no longer a port.
    if interface.table("bond member"):
        return "lag"
    stated = interface.stated("type")
    if not stated and (named := _TYPE_BY_NAME.fullmatch(name)):
        stated = named.lastgroup
    return _KIND_BY_TYPE.get(stated, "other")
