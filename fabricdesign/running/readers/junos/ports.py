"""Read a Junos config's interfaces and their units."""

from __future__ import annotations

import re
from typing import NamedTuple

from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import Fec, PortKind, RunningPort
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.junos import defaults
from fabricdesign.running.readers.junos.bindings import Bindings
from fabricdesign.running.readers.junos.names import port_of_unit, split_unit
from fabricdesign.running.readers.junos.reading import Reading, whole_number
from fabricdesign.running.readers.junos.tree import Node

_KIND = re.compile(
    r"(?P<physical>(?:et|xe|ge|mge|xle|fte|fe)-.*)|(?P<lag>(?:ae|reth)\d+)|(?P<vlan>irb|vlan)|(?P<loopback>lo0)"
    r"|(?P<management>(?:em|fxp|me)\d+|vme|re\d:mgmt-\d+)"
)
_KINDS: dict[str | None, PortKind] = {
    "physical": "physical",
    "lag": "lag",
    "vlan": "vlan",
    "loopback": "loopback",
    "management": "management",
}
_NAME = re.compile(r"[a-z]+(?:-?[0-9][0-9/:]*(?:mgmt-[0-9])?)?")
_SPEED = re.compile(r"(?:ethernet-)?([0-9]{1,4}(?:\.[0-9])?)([gm])", re.IGNORECASE)
_LOCATION = re.compile(r"[a-z]+-([0-9]{1,3})/([0-9]{1,3})/([0-9]{1,3})(:[0-9]+)?")
_FECS: dict[str, Fec] = {"none": "none", "fec74": "fc", "fec91": "rs", "fec108": "rs", "fec119": "rs", "fec161": "rs"}
_BRIDGE_ENCAPSULATIONS = ("vlan-bridge", "ethernet-bridge", "extended-vlan-bridge")
_OFF = ("disable", "unused")
_NOTHING = Node(0)


class _Addresses(NamedTuple):
    own: tuple[Value[str], ...] = ()
    shared: tuple[Value[str], ...] = ()


def _header_bytes(interface: Node) -> int:
    """Count the bytes of an interface's `mtu` that are not the IP packet's."""
    for tagging, size in defaults.TAG_BYTES.items():
        if tagging in interface.children:
            return defaults.ETHERNET_HEADER_BYTES + size
    return defaults.ETHERNET_HEADER_BYTES


class PortReader:
    """Makes the model's ports of one config."""

    def __init__(self, reading: Reading, bindings: Bindings) -> None:
        root = reading.root
        self._reading = reading
        self._bindings = bindings
        self._interfaces = root.entries("interfaces")
        self._cages = root.get("chassis", "fpc")
        self._management_vrf = "mgmt_junos" if root.get("system", "management-instance") else DEFAULT_VRF
        self._vrfs = {
            port_of_unit(unit): name
            for name, instance in root.entries("routing-instances").items()
            if instance.text_at("instance-type") not in ("mac-vrf", "virtual-switch", "evpn")
            for unit in instance.entries("interface")
        }
        self._member_of_lag = {
            options.text_at("802.3ad"): name
            for name, interface in self._interfaces.items()
            if (options := _options(interface)) is not _NOTHING
        }
        self._stretched_gateways = {
            vlan.text_at("l3-interface") or vlan.text_at("routing-interface")
            for scope in (root, *root.find("routing-instances", "*"))
            for vlan in scope.values("vlans") + scope.values("bridge-domains")
            if vlan.get("vxlan", "vni")
        }

    def read(self) -> dict[str, RunningPort]:
        ports = {}
        split_cages = {name.partition(":")[0] for name in self._interfaces if ":" in name}
        for name, interface in self._interfaces.items():
            if not _NAME.fullmatch(name):
                for node in interface.walk():
                    self._reading.note_unread(node, "interfaces")
                continue
            # A cage that is split only holds the settings of its channels.
            if name in split_cages and "number-of-sub-ports" in interface.children:
                continue
            match = _KIND.fullmatch(name)
            kind = _KINDS.get(match.lastgroup if match else None, "other")
            units = interface.entries("unit")
            if kind != "vlan":
                ports[name] = self._port(name, kind, interface, units)
            for number, unit in units.items():
                if number != "0" or kind == "vlan":
                    ports[f"{name}.{number}"] = self._subinterface(name, kind, interface, number, unit)
        return ports

    def _port(self, name: str, kind: PortKind, interface: Node, units: dict[str, Node]) -> RunningPort:
        unit = units.get("0", _NOTHING)
        settings = interface.children
        options = _options(interface)
        lag_name = options.text_at("802.3ad")
        addresses = self._addresses(name, unit)
        # What a LAG's member carries is set on the LAG.
        carrier = self._interfaces.get(lag_name, _NOTHING) if lag_name else interface
        carrier_units = carrier.entries("unit") if lag_name else units
        number = "0" if "0" in carrier_units else next(iter(carrier_units), "0")
        carrier_unit = carrier_units.get(number, _NOTHING)
        if number != "0":
            self._reading.names[f"first unit {name}"] = number
        if "gigether-options" in settings:
            self._reading.names[f"options {name}"] = "gigether-options"
        has_queues = kind in ("physical", "lag")
        member = self._member_of_lag.get(name, name)
        is_physical = kind == "physical"
        mlag_id = self._reading.number(interface.get("aggregated-ether-options", "mc-ae", "mc-ae-id"), "mc-ae-id")
        return RunningPort(
            name=name,
            kind=kind,
            place=self._reading.place(interface),
            description=interface.text_at("description") or unit.text_at("description"),
            enabled=self._enabled(name, interface, unit if len(units) == 1 else _NOTHING, lag_name),
            speed_gbps=self._speed(name, interface, options) if is_physical else None,
            fec=self._fec(interface, options) if is_physical else None,
            negotiates=self._negotiates(options),
            ip_mtu=self._mtu(name, carrier, carrier_units.get("0", _NOTHING), has_default=has_queues),
            addresses=addresses.own,
            shared_addresses=addresses.shared,
            vrf=self._vrfs.get(name, self._management_vrf if kind == "management" else DEFAULT_VRF),
            is_bridged=_is_bridged(carrier, carrier_unit),
            parent=lag_name,
            qos=self._bindings.port_qos(lag_name or name, number, carrier_unit, interface, member)
            if has_queues
            else None,
            access_vlan=self._access_vlan(unit) if mlag_id else None,
            mlag_id=mlag_id,
        )

    def _access_vlan(self, unit: Node) -> Value[int] | None:
        switching = unit.get("family", "ethernet-switching") or _NOTHING
        members = switching.values("vlan", "members")
        if len(members) != 1 or "trunk" in (switching.text_at("interface-mode"), switching.text_at("port-mode")):
            return None
        number = whole_number(self._reading.root.text_at("vlans", members[0].text, "vlan-id") or members[0].text)
        return self._reading.stated(number, members[0]) if number else None

    def _subinterface(self, parent: str, kind: PortKind, interface: Node, number: str, unit: Node) -> RunningPort:
        name = f"{parent}.{number}"
        member = self._member_of_lag.get(parent, parent)
        has_queues = kind in ("physical", "lag")
        addresses = self._addresses(name, unit)
        # Without a virtual address, every leaf of a stretched VLAN has the gateway's own, and often its MAC.
        if kind == "vlan" and not addresses.shared and (name in self._stretched_gateways or "mac" in unit.children):
            addresses = _Addresses(shared=addresses.own)
        return RunningPort(
            name=name,
            kind="subinterface" if has_queues else kind,
            place=self._reading.place(unit),
            description=unit.text_at("description"),
            enabled=self._enabled(name, interface, unit, ""),
            ip_mtu=self._mtu(name, interface, unit, has_default=has_queues),
            addresses=addresses.own,
            shared_addresses=addresses.shared,
            vrf=self._vrfs.get(name, DEFAULT_VRF),
            is_bridged=_is_bridged(interface, unit),
            parent=parent if has_queues else "",
            qos=self._bindings.port_qos(parent, number, unit, interface, member) if has_queues else None,
        )

    def _enabled(self, name: str, interface: Node, unit: Node, lag_name: str) -> Value[bool] | None:
        if not lag_name and "disable" not in unit.children and interface.children.keys().isdisjoint(_OFF):
            return self._reading.default(True, interface)
        interface_name, number = split_unit(name)
        causes = {}
        for keyword in _OFF:
            if keyword in interface.children:
                causes[f"interfaces {interface_name} {keyword}"] = interface.children[keyword]
        if "disable" in unit.children:
            causes[f"interfaces {interface_name} unit {number} disable"] = unit.children["disable"]
        if lag_name and (node := self._interfaces.get(lag_name, _NOTHING).get("disable")):
            causes[f"interfaces {lag_name} disable"] = node
        if not causes:
            return self._reading.default(True, interface)
        self._reading.names[f"disabled by {name}"] = "\n".join(causes)
        return self._reading.stated(False, next(iter(causes.values())))

    def _mtu(self, name: str, interface: Node, unit: Node, *, has_default: bool) -> Value[int] | None:
        """Give the lesser of the family's MTU and what the frame leaves for it."""
        reading = self._reading
        if interface is _NOTHING:
            return None
        frame = interface.children.get("mtu")
        family = unit.get("family", "inet", "mtu")
        headers = _header_bytes(interface)
        if headers != defaults.ETHERNET_HEADER_BYTES:
            reading.names[f"header bytes {name}"] = str(headers)
        limit = None
        if frame:
            frame_mtu = reading.number(frame, "interfaces mtu")
            if frame_mtu is None:
                return None
            limit = reading.stated(frame_mtu.value - headers, frame)
            reading.names[f"frame mtu {name}"] = frame.text
        elif has_default:
            limit = reading.default(defaults.IP_MTU, interface, unit)
        if family is None:
            return limit
        reading.names[f"family mtu {name}"] = family.text
        stated = reading.number(family, "interfaces unit family inet mtu")
        if stated and limit and limit.value < stated.value:
            return limit
        return stated

    def _speed(self, name: str, interface: Node, options: Node) -> Value[float] | None:
        node = interface.children.get("speed") or options.children.get("speed")
        if node is None and ":" in name:
            node = self._interfaces.get(name.partition(":")[0], _NOTHING).children.get("speed")
        if node is None and self._cages:
            node = self._chassis_speed(self._cages, name)
        if node is None:
            return self._reading.default(10.0, interface) if name.startswith("xe-") else None
        speed = _SPEED.fullmatch(node.text)
        if speed:
            return self._reading.stated(float(speed[1]) / (1000 if speed[2] in "mM" else 1), node)
        if not node.text.startswith("auto"):
            self._reading.note_unread(node, "interfaces speed")
        return None

    def _chassis_speed(self, cards: Node, name: str) -> Node | None:
        """Find a port's speed under `chassis`, where platforms other than Evolved keep it."""
        location = _LOCATION.fullmatch(name)
        pic = cards.get(location[1], "pic", location[2]) if location else None
        if location is None or pic is None:
            return None
        cages = pic.find("port", location[3])
        for low, ends in pic.entries("port-range").items():
            for high, cage in ends.entries().items():
                if (whole_number(low) or 0) <= int(location[3]) <= (whole_number(high) or 0):
                    cages.append(cage)
        for cage in cages:
            keyword = "channel-speed" if "channel-speed" in cage.children else "speed"
            is_split = keyword == "channel-speed" or cage.text_at("number-of-sub-ports") not in ("", "1")
            if is_split == bool(location[4]) and cage.text_at(keyword)[:1].isdigit():
                statement = f"chassis fpc {location[1]} pic {location[2]} port {location[3]} {keyword}"
                self._reading.names[f"speed {name}"] = statement
                return cage.children[keyword]
        return None

    def _fec(self, interface: Node, options: Node) -> Value[Fec] | None:
        node = options.children.get("fec")
        if node is None:
            # The transceiver decides.
            automatic: Fec = "auto"
            return self._reading.default(automatic, interface, options)
        if node.text not in _FECS:
            self._reading.note_unread(node, "interfaces ether-options fec")
            return None
        return self._reading.stated(_FECS[node.text], node)

    def _negotiates(self, options: Node) -> Value[bool] | None:
        if node := options.children.get("no-auto-negotiation"):
            return self._reading.stated(False, node)
        if node := options.children.get("auto-negotiation"):
            return self._reading.stated(True, node)
        return None

    def _addresses(self, name: str, unit: Node) -> _Addresses:
        own = []
        shared = []
        for family in unit.entries("family").values():
            for text, node in family.entries("address").items():
                address = self._reading.prefix(text, node)
                if address is None or address.value.startswith("fe80:"):
                    continue
                own.append(address)
                if address.value != text:
                    self._reading.names[f"spelling {name} {address.value}"] = text
                if node.children:
                    shared += self._virtual_addresses(node, address.value.partition("/")[2])
        return _Addresses(tuple(own), tuple(shared))

    def _virtual_addresses(self, address: Node, length: str) -> list[Value[str]]:
        nodes = address.find("virtual-gateway-address")
        nodes += address.find("vrrp-group", "*", "virtual-address", "*")
        nodes += address.find("vrrp-inet6-group", "*", "virtual-inet6-address", "*")
        found = (self._reading.prefix(f"{node.text}/{length}", node) for node in nodes)
        return [value for value in found if value]


def _options(interface: Node) -> Node:
    return interface.children.get("ether-options") or interface.children.get("gigether-options") or _NOTHING


def _is_bridged(interface: Node, unit: Node) -> bool:
    families = unit.entries("family")
    if families:
        return "ethernet-switching" in families or "bridge" in families
    return (unit.text_at("encapsulation") or interface.text_at("encapsulation")) in _BRIDGE_ENCAPSULATIONS
