"""Reads SONiC's ports, port channels, VLANs and loopbacks, with their addresses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.switch import Fec, NameUse, PortKind, RunningPort, Slip
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.frr import words
from fabricdesign.running.readers.frr.parser import vrf_name
from fabricdesign.running.readers.frr.stated import Interface
from fabricdesign.running.readers.sonic import defaults
from fabricdesign.running.readers.sonic.database import Database, Entry
from fabricdesign.running.readers.sonic.qos import SwitchQos
from fabricdesign.running.readers.sonic.tables import ADDRESS_TABLES

T = TypeVar("T")
IS_UP = {"up": True, "down": False, "true": True, "false": False}
_IS_ON = {"on": True, "off": False, "1": True, "0": False, "true": True, "false": False}
_FECS: dict[str, Fec] = {"rs": "rs", "fc": "fc", "none": "none", "auto": "auto"}
_MAX_SPEED_MBPS = 10**8
_KINDS: dict[str, PortKind] = {
    "Ethernet": "physical",
    "Eth": "physical",
    "PortChannel": "lag",
    "Vlan": "vlan",
    "Loopback": "loopback",
    "eth": "management",
    "Management": "management",
}
_TABLES: dict[PortKind, str] = {"physical": "PORT", "lag": "PORTCHANNEL", "vlan": "VLAN"}
_LOGICAL_KINDS: dict[str, PortKind] = {"PORTCHANNEL": "lag", "VLAN": "vlan", "MGMT_PORT": "management"}
_LETTERS = re.compile(r"[A-Za-z]*")
_SHORT_PARENT = re.compile(r"(Eth|Po)([0-9]+)")


def read_ports(database: Database, qos: SwitchQos, frr_interfaces: Mapping[str, Interface]) -> dict[str, RunningPort]:
    """Give every interface that a table names. FRR's config can add addresses to them."""
    return _Ports(database, qos, frr_interfaces).read()


@lru_cache
def _mtu(text: str) -> int | None:
    return words.number(text, words.MAX_MTU, 1)


@lru_cache
def _speed_gbps(text: str) -> float | None:
    mbps = words.number(text, _MAX_SPEED_MBPS, 1)
    return mbps / 1000 if mbps else None


def _kind(name: str) -> PortKind:
    if "." in name:
        return "subinterface"
    letters = _LETTERS.match(name)
    return _KINDS.get(letters[0] if letters else "", "other")


def _parent(subinterface: str) -> str:
    """Give a subinterface's port, whose name it may shorten to fit Linux's 15 characters."""
    parent = subinterface.rpartition(".")[0]
    short = _SHORT_PARENT.fullmatch(parent)
    if short is None:
        return parent
    return f"Ethernet{short[2]}" if short[1] == "Eth" else f"PortChannel{short[2]}"


class _Ports:
    """What the tables say of each interface, gathered by its name."""

    def __init__(self, database: Database, qos: SwitchQos, frr_interfaces: Mapping[str, Interface]) -> None:
        self.database = database
        self.qos = qos
        self.is_whole = database.is_whole
        self.mentions: dict[str, Entry] = {}
        self.routed: dict[str, Entry] = {}
        self.addresses: dict[str, dict[str, Value[str]]] = defaultdict(dict)
        self.shared: dict[str, dict[str, Value[str]]] = defaultdict(dict)
        self.lag_by_member = self._members("PORTCHANNEL")
        self.vlan_by_member = self._members("VLAN")
        for table in ADDRESS_TABLES:
            self._read_addresses(table)
        for key, entry in database.table("SAG").items():
            self._add_shared(key.partition("|")[0], entry, "gwip")
        for name, interface in frr_interfaces.items():
            port = defaults.ROUTER_ID_PORT if name == "lo" else name
            self.addresses[port] = interface.addresses | self.addresses[port]

    def _members(self, table: str) -> dict[str, str]:
        owners = {}
        for name, entry in self.database.table(table).items():
            for member in filter(None, entry.text("members").split(",")):
                owners[member] = name
                self.mentions.setdefault(member, entry)
        for key, entry in self.database.table(f"{table}_MEMBER").items():
            name, _, member = key.partition("|")
            owners[member] = name
            self.mentions.setdefault(name, entry)
            self.mentions.setdefault(member, entry)
        return owners

    def _read_addresses(self, table: str) -> None:
        for key, entry in self.database.table(table).items():
            name, has_address, typed = key.partition("|")
            self.mentions.setdefault(name, entry)
            if not has_address:
                self.routed[name] = entry
                self._add_shared(name, entry, "static_anycast_gateway_ip")
                continue
            address = words.interface_address(typed)
            if address is None:
                message = f"{words.shown(typed)} is not an address with a length"
                self.database.slips.append(Slip(entry.place, message, "write it like 10.0.0.0/31", kind="bad-prefix"))
            elif not words.is_link_local(address):
                self.addresses[name].setdefault(address, Value(address, entry.file, entry.line))

    def _add_shared(self, name: str, entry: Entry, field: str) -> None:
        if field in entry.fields:
            for address in filter(None, map(words.interface_address, entry.text(field).split(","))):
                self.shared[name][address] = entry.stated(field, address)

    def read(self) -> dict[str, RunningPort]:
        database = self.database
        ports = {name: self._physical(name, entry) for name, entry in database.table("PORT").items()}
        for table, kind in _LOGICAL_KINDS.items():
            for name, entry in database.table(table).items():
                ports[name] = self._logical(name, kind, entry)
        for name, entry in self.mentions.items():
            if name in ports:
                continue
            kind = _kind(name)
            if self.is_whole and kind in _TABLES:
                database.undefined.append(NameUse(_TABLES[kind], name, entry.place))
            else:
                ports[name] = self._logical(name, kind, self.routed.get(name, entry), is_defined=False)
        if not self.is_whole:
            for name, place in self.qos.places.items():
                qos = self.qos.by_port.get(name)
                ports.setdefault(name, RunningPort(name=name, kind="physical", place=place, qos=qos))
        self._inherit(ports)
        return ports

    def _vrf(self, name: str) -> str:
        entry = self.routed.get(name)
        if entry is None or not entry.fields:
            return ""
        vrf = vrf_name(entry.text("vrf_name"))
        if vrf and vrf != "mgmt" and self.is_whole and vrf not in self.database.table("VRF"):
            self.database.undefined.append(NameUse("VRF", vrf, entry.place_of("vrf_name")))
        return vrf or entry.text("vnet_name")

    def _or_default(self, entry: Entry, field: str, value: T) -> Value[T] | None:
        return entry.default(value) if self.is_whole and field not in entry.fields else None

    def _physical(self, name: str, entry: Entry) -> RunningPort:
        read = self.database.read
        self._check_advertised_speed(name, entry)
        return RunningPort(
            name=name,
            kind="physical",
            place=entry.place,
            alias=entry.text("alias"),
            description=self._description(name, entry),
            enabled=read(entry, "admin_status", IS_UP.get)
            or self._or_default(entry, "admin_status", defaults.IS_PORT_UP),
            speed_gbps=read(entry, "speed", _speed_gbps),
            fec=read(entry, "fec", _FECS.get),
            negotiates=read(entry, "autoneg", _IS_ON.get),
            ip_mtu=read(entry, "mtu", _mtu) or self._or_default(entry, "mtu", defaults.MTU),
            addresses=tuple(self.addresses[name].values()),
            vrf=self._vrf(name),
            is_bridged=name in self.vlan_by_member,
            parent=self.lag_by_member.get(name, ""),
            qos=self.qos.by_port.get(name),
        )

    def _description(self, name: str, entry: Entry) -> str:
        """Give a port's description, or else its planned neighbor in the form that SONiC's minigraph uses."""
        if description := entry.text("description"):
            return description
        neighbor = self.database.table("DEVICE_NEIGHBOR").get(name)
        return f"{neighbor.text('name')}:{neighbor.text('port')}" if neighbor else ""

    def _check_advertised_speed(self, name: str, entry: Entry) -> None:
        advertised = entry.fields.get("adv_speeds")
        if advertised is None or advertised == entry.fields.get("speed") or not _IS_ON.get(entry.text("autoneg")):
            return
        if "speed" in entry.fields and not {"", "all", entry.text("speed")} & {*entry.text("adv_speeds").split(",")}:
            message = f"{name} negotiates, and does not advertise its own speed"
            fix = "make its speed and its adv_speeds agree"
            self.database.slips.append(Slip(entry.place_of("adv_speeds"), message, fix, is_certain=False))

    def _logical(self, name: str, kind: PortKind, entry: Entry, is_defined: bool = True) -> RunningPort:
        database = self.database
        is_own_entry = is_defined or kind in ("loopback", "subinterface")
        enabled = database.read(entry, "admin_status", IS_UP.get) if is_own_entry else None
        mtu = database.read(entry, "mtu", _mtu) if is_own_entry else None
        if kind in ("lag", "vlan"):
            mtu = mtu or self._or_default(entry, "mtu", defaults.MTU)
        if kind != "management":
            is_up = defaults.IS_PORT_UP if kind == "lag" else defaults.IS_VLAN_UP
            enabled = enabled or self._or_default(entry, "admin_status", is_up)
        addresses = tuple(self.addresses[name].values())
        shared = tuple(self.shared[name].values())
        if kind == "vlan" and self._is_shared_gateway(name):
            shared += addresses
            addresses = ()
        mlag_id = self._mlag_id(name) if kind == "lag" else None
        return RunningPort(
            name=name,
            kind=kind,
            place=entry.place,
            description=entry.text("description") if is_own_entry else "",
            enabled=enabled,
            ip_mtu=mtu,
            addresses=addresses,
            shared_addresses=shared,
            vrf="mgmt" if kind == "management" and self._has_management_vrf() else self._vrf(name),
            is_bridged=name in self.vlan_by_member,
            parent=_parent(name) if kind == "subinterface" else self.lag_by_member.get(name, ""),
            qos=self.qos.by_port.get(name),
            access_vlan=self._untagged_vlan(name) if mlag_id else None,
            mlag_id=mlag_id,
        )

    def _mlag_id(self, name: str) -> Value[int] | None:
        """Give an MC-LAG's port channel its number, since SONiC joins those of one name."""
        entries = (entry for key, entry in self.database.table("MCLAG_INTERFACE").items() if key.endswith(f"|{name}"))
        entry = next(entries, None)
        number = re.fullmatch(r"PortChannel([0-9]{1,4})", name)
        return Value(int(number[1]), *entry.place) if entry and number else None

    def _untagged_vlan(self, name: str) -> Value[int] | None:
        for key, entry in self.database.table("VLAN_MEMBER").items():
            vlan, _, member = key.partition("|")
            number = re.fullmatch(r"Vlan([0-9]{1,4})", vlan)
            if number and member == name and entry.text("tagging_mode") == "untagged":
                return Value(int(number[1]), *entry.place)
        return None

    def _has_management_vrf(self) -> bool:
        return any(entry.text("mgmtVrfEnabled") == "true" for entry in self.database.table("MGMT_VRF_CONFIG").values())

    def _is_shared_gateway(self, name: str) -> bool:
        """Say whether a VLAN's addresses are meant to be on other switches: anycast, dual ToR or MC-LAG."""
        database = self.database
        if name in self.routed and self.routed[name].text("static_anycast_gateway") == "true":
            return True
        if database.metadata.text("subtype") == "DualToR":
            return True
        domains = [*database.table("MCLAG_DOMAIN").values(), *database.table("MC_LAG").values()]
        peering = {domain.text(field) for domain in domains for field in ("source_ip", "local_ip")}
        is_peering = any(address.partition("/")[0] in peering for address in self.addresses[name])
        return bool(domains) and not is_peering and name not in database.table("MCLAG_UNIQUE_IP")

    def _inherit(self, ports: dict[str, RunningPort]) -> None:
        """Pass MTUs down to members and subinterfaces, and the members' QoS up to their port channel."""
        member_qos: dict[str, set[PortQos | None]] = defaultdict(set)
        for name, port in ports.items():
            parent = ports.get(port.parent)
            if parent is None:
                continue
            if port.kind == "physical":
                member_qos[parent.name].add(port.qos)
                is_lag_down = parent.enabled is not None and not parent.enabled.value
                ports[name] = port._replace(
                    ip_mtu=parent.ip_mtu, enabled=parent.enabled if is_lag_down else port.enabled
                )
            else:
                ports[name] = port._replace(ip_mtu=port.ip_mtu or parent.ip_mtu)
        for name, found in member_qos.items():
            if len(found) == 1:
                ports[name] = ports[name]._replace(qos=found.pop())
