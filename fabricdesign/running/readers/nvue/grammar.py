"""The keys of NVUE that we know, from 5.0 to 5.18. `enable`, of before 5.15, is read wherever `state` is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from enum import Enum, auto
from typing import TypeAlias

from fabricdesign.records import dataclass
from fabricdesign.running.readers.nvue import words
from fabricdesign.running.readers.nvue.words import AUTO, choice, number, numbers, on_or_off


class Ignored(Enum):
    """Why all that is below a key stays out of the model."""

    OFF_TOPIC = auto()
    """It is about logins, NTP and the like."""
    HARMLESS = auto()
    """It is about forwarding, and changes no value of the model."""
    UNREAD = auto()
    """It may change where traffic goes or how it is treated, in a way that we don't follow."""


@dataclass(frozen=True)
class Table:
    """A key that is followed by the names of its entries."""

    entries: Callable[[str], tuple[str, ...]]
    keys: Keys = field(default_factory=dict)


@dataclass(frozen=True)
class Feature:
    """A key that any setting below it turns on, unless its `state` says otherwise."""

    keys: Keys


@dataclass(frozen=True)
class Reference:
    """A key whose value names an entry of this table."""

    table: str


Keys: TypeAlias = Mapping[str, "Keys | Table | Feature | Reference | Ignored | Callable[[str], object]"]
ANY_OTHER = "*"
MAX_ASN = 2**32 - 1
MAX_VNI = 2**24 - 1


def _harmless(keys: str) -> dict[str, Ignored]:
    return dict.fromkeys(keys.split(), Ignored.HARMLESS)


def _off_topic(keys: str) -> dict[str, Ignored]:
    return dict.fromkeys(keys.split(), Ignored.OFF_TOPIC)


def _unread(keys: str) -> dict[str, Ignored]:
    return dict.fromkeys(keys.split(), Ignored.UNREAD)


def _feature(keys: Keys) -> Feature:
    return Feature({"state": on_or_off, **keys})


def _profiles(keys: Keys) -> Table:
    return Table(words.one_name, keys)


_REST = _harmless(ANY_OTHER)
_ROUTE_MAP = Reference("router policy route-map")
_PREFIX_LIST = Reference("router policy prefix-list")
_AS_PATH_LIST = Reference("router policy as-path-list")
_PRIORITY = number(0, 7)
_PRIORITIES = numbers(0, 7)
_BYTES = number(0, 2**32)
_ADDRESSES = Table(words.prefixes, _REST)
_TARGETS = Table(words.route_targets)
_VNIS = Table(numbers(1, MAX_VNI, AUTO), _REST)
PORT_PROFILES = ("mapping", "pfc", "congestion-control", "egress-scheduler", "egress-shaper", "remark", "link-pause")

_IP: Keys = {
    "address": _ADDRESSES,
    "gateway": Table(words.neighbors),
    "vrf": Reference("vrf"),
    "vrr": {"address": _ADDRESSES, **_REST},
    "vrrp": {"virtual-router": Table(numbers(1, 255), {"address": _ADDRESSES, **_REST}), **_REST},
    **_harmless("igmp ipv4 ipv6 neighbor-discovery arp-timeout dhcp-client forward autoconf state"),
}
_INTERFACE: Keys = {
    "type": words.name,
    "description": str,
    "base-interface": words.name,
    "vrf": Reference("vrf"),
    "ip": _IP,
    "ipv4": _IP,
    "ipv6": _IP,
    "link": {
        "state": on_or_off,
        "mtu": number(552, 9238),
        "speed": words.speed_gbps,
        "fec": choice("rs", AUTO, baser="fc", **{"off": "none", "false": "none", "driver-auto": AUTO}),
        "auto-negotiate": on_or_off,
        "breakout": Table(words.one_name, _REST),
        **_harmless("duplex lanes fast-linkup flap-protection mac-address debounce"),
        **_harmless("apsu-mode module-precoding tx-squelch"),
    },
    "bond": {
        "member": Table(words.ranges),
        "mlag": {"id": number(1, 65535, AUTO), **_REST},
        **_harmless("mode lacp-bypass lacp-rate up-delay down-delay"),
    },
    "bridge": {"domain": Table(words.one_name, {"access": number(1, 4094, AUTO), **_REST})},
    "acl": Table(words.one_name, _REST),
    "qos": {
        **{kind: {"profile": Reference(f"qos {kind}")} for kind in PORT_PROFILES},
        "pfc-watchdog": _feature({}),
        **_harmless("headroom shared-headroom-pool"),
    },
    "router": {
        "ospf": _feature(_REST),
        "ospf6": _feature(_REST),
        **_harmless("adaptive-routing pim"),
        **_unread("pbr"),
    },
    **_harmless("vlan evpn neighbor storm-control link-tracking"),
    **_unread("tunnel packet-trim"),
    **_off_topic("lldp ptp synce sflow telemetry latency-measurement dot1x port-security security"),
}
_ECN: Keys = {
    "ecn": on_or_off,
    "red": on_or_off,
    "mode": choice("absolute", "relative"),
    "min-threshold": _BYTES,
    "max-threshold": _BYTES,
    "min-threshold-percent": number(0, 100),
    "max-threshold-percent": number(0, 100),
    "probability": number(0, 100),
}
_QOS: Keys = {
    "roce": _feature({"mode": words.name}),
    "mapping": _profiles(
        {
            "trust": choice(l2="cos", l3="dscp", both="dscp", port="none"),
            "port-default-sp": _PRIORITY,
            "dscp": Table(numbers(0, 63), {"switch-priority": _PRIORITY}),
            "pcp": Table(_PRIORITIES, {"switch-priority": _PRIORITY}),
        }
    ),
    "pfc": _profiles(
        {
            "switch-priority": Table(_PRIORITIES),
            "tx": on_or_off,
            "rx": on_or_off,
            # The thresholds count the port's reserved buffer alone, so they are not the depth at which it pauses.
            **_harmless("cable-length port-buffer xoff-threshold xon-threshold small-packet-probability"),
        }
    ),
    "congestion-control": _profiles({"traffic-class": Table(_PRIORITIES, _ECN)}),
    "egress-queue-mapping": _profiles({"switch-priority": Table(_PRIORITIES, {"traffic-class": _PRIORITY})}),
    "egress-scheduler": _profiles(
        {"traffic-class": Table(_PRIORITIES, {"mode": choice(strict=True, dwrr=False), "bw-percent": number(0, 100)})}
    ),
    "remark": _profiles(
        {
            "rewrite": choice(l2=False, l3=True, both=True),
            "switch-priority": Table(_PRIORITIES, {"dscp": number(0, 63), **_harmless("pcp")}),
        }
    ),
    "egress-shaper": _profiles(_unread(ANY_OTHER)),
    "link-pause": _profiles(_unread(ANY_OTHER)),
    "traffic-pool": _profiles(_harmless("memory-percent switch-priority")),
    **_harmless("pfc-watchdog"),
    **_unread("advance-buffer-config"),
}
_POLICY: Keys = {"route-map": _ROUTE_MAP, "prefix-list": _PREFIX_LIST, "aspath-list": _AS_PATH_LIST, **_REST}
_PEER_FAMILY: Keys = {
    "state": on_or_off,
    "aspath": {"allow-my-asn": _feature(_REST), **_REST},
    "policy": {"inbound": _POLICY, "outbound": _POLICY},
    **_REST,
}
_PEER: Keys = {
    "remote-as": number(1, MAX_ASN, "internal", "external", AUTO),
    "peer-group": Reference("peer-group"),
    "state": on_or_off,
    "shutdown": on_or_off,
    "update-source": words.address_or_name,
    "local-as": _feature({"asn": number(1, MAX_ASN), **_REST}),
    "bfd": _feature({"profile": Reference("router bfd profile"), **_REST}),
    "address-family": {
        "ipv4-unicast": Feature(_PEER_FAMILY),
        "ipv6-unicast": Feature(_PEER_FAMILY),
        "l2vpn-evpn": Feature(_PEER_FAMILY),
        **_harmless("ipv4-unreachability ipv6-unreachability"),
    },
    **_harmless("type description timers capabilities enforce-first-as graceful-restart graceful-shutdown"),
    "multihop-ttl": number(1, 255, AUTO),
    "nexthop-connected-check": on_or_off,
    "ttl-security": _feature(_REST),
    "passive-mode": on_or_off,
    "password": words.is_set,
}
_FILTERED: Keys = {"route-map": _ROUTE_MAP, **_REST}
_UNICAST: Keys = {
    "multipaths": {"ebgp": number(1, 1024), "ibgp": number(1, 1024), **_REST},
    "network": Table(words.prefixes, _FILTERED),
    "aggregate-route": Table(words.prefixes, _FILTERED),
    "redistribute": {
        **dict.fromkeys(("connected", "kernel"), _feature(_FILTERED)),
        **dict.fromkeys(("static", "ospf", "ospf6"), _FILTERED),
    },
    "route-export": {"to-evpn": _feature(_FILTERED)},
    "route-import": {"from-vrf": _FILTERED},
    "rib-filter": _ROUTE_MAP,
    **_harmless("state admin-distance advertise-origin nhg-per-origin conditional-disaggregation"),
}
_IDENTITY: Keys = {
    "autonomous-system": number(1, MAX_ASN, AUTO, "none", "leaf", "spine"),
    "router-id": words.address,
}
_VRF_BGP: Keys = {
    **_IDENTITY,
    "neighbor": Table(words.neighbors, _PEER),
    "peer-group": Table(words.one_name, _PEER),
    "address-family": {
        "ipv4-unicast": _UNICAST,
        "ipv6-unicast": _UNICAST,
        **_harmless("l2vpn-evpn ipv4-unreachability ipv6-unreachability"),
    },
    "path-selection": {"multipath": {"aspath-ignore": on_or_off, "bandwidth": words.name, **_REST}, **_REST},
    "dynamic-neighbor": {"listen-range": Table(words.prefixes, {"peer-group": Reference("peer-group")}), **_REST},
    "route-import": {"from-evpn": {"route-target": _TARGETS}},
    "route-export": {"to-evpn": {"route-target": _TARGETS}},
    **_harmless("rd timers route-reflection advertisement-delay soo-source plane-id"),
    **_unread("confederation"),
}
_PATHS: Keys = {"via": Table(words.neighbors, _REST), **_REST}
_VRF: Keys = {
    "evpn": _feature({"vni": _VNIS, **_harmless("vlan prefix-routes-only")}),
    "loopback": {"ip": {"address": _ADDRESSES}},
    "router": {
        "bgp": _feature(_VRF_BGP),
        "static": Table(words.prefixes, {**_PATHS, "distance": Table(numbers(1, 255), _PATHS)}),
        "ospf": _feature(_REST),
        "ospf6": _feature(_REST),
        **_harmless("rib pim bfd nexthop-tracking"),
    },
    **_harmless("table"),
    **_off_topic("ptp dhcp-server-v4 dhcp-server-v6"),
}
_LISTS = ("prefix-list", "as-path-list", "community-list", "ext-community-list", "large-community-list")
_ROUTE_MAP_RULE: Keys = {
    "match": {
        "ip-prefix-list": _PREFIX_LIST,
        "ip-nexthop-list": _PREFIX_LIST,
        **{kind: Reference(f"router policy {kind}") for kind in _LISTS[1:]},
        **_REST,
    },
    "set": {"ext-community-bw": str, "as-path-prepend": Feature(_REST), **_REST},
    **_REST,
}
_ROUTER: Keys = {
    "bgp": _feature({**_IDENTITY, "graceful-shutdown": on_or_off, **_REST}),
    "adaptive-routing": _feature(_REST),
    "bfd": {"profile": _profiles(_REST), **_REST},
    "policy": {
        "route-map": _profiles({"rule": Table(words.names, _ROUTE_MAP_RULE)}),
        **dict.fromkeys(_LISTS, _profiles(_REST)),
    },
    **_harmless("ospf ospf6 vrr vrrp igmp pim ptm nexthop"),
    **_unread("pbr segment-routing"),
    **_off_topic("password-obfuscation"),
}
_BRIDGE: Keys = {
    "vlan": Table(numbers(1, 4094), {"vni": _VNIS, **_REST}),
    "vlan-vni-offset": number(0, MAX_VNI),
    **_REST,
}
_VXLAN: Keys = {
    "source": {"address": words.address},
    "mlag": {"shared-address": words.address},
    "port": number(1, 65535),
    **_REST,
}
_EVPN_VNI: Keys = {"route-target": dict.fromkeys(("import", "export", "both"), _TARGETS), **_REST}
_ACL_RULE: Keys = {"action": {"set": Feature(_REST), **_REST}, **_REST}
CONFIG: Keys = {
    "interface": Table(words.ranges, _INTERFACE),
    "qos": _QOS,
    "vrf": Table(words.names, _VRF),
    "router": _ROUTER,
    "bridge": {"domain": Table(words.one_name, _BRIDGE), **_REST},
    "nve": {"vxlan": _feature(_VXLAN)},
    "evpn": _feature({"vni": Table(numbers(1, MAX_VNI), _EVPN_VNI), **_REST}),
    "mlag": _feature({"mac-address": words.name, **_REST}),
    "acl": _profiles({"rule": Table(words.names, _ACL_RULE), **_REST}),
    "maintenance": {"unit": _profiles({"mode": on_or_off, **_REST})},
    "system": {
        "hostname": words.name,
        "global": {"anycast-mac": words.name, **_REST},
        "forwarding": {**_unread("packet-trim"), **_REST},
        # A snippet is text that NVUE adds to frr.conf, switchd.conf or the like.
        "config": {"snippet": _unread(f"frr.conf ifupdown2_eni {ANY_OTHER}"), **_off_topic(ANY_OTHER)},
        **_unread("nat do-spx"),
        **_off_topic(ANY_OTHER),
    },
    **_off_topic("service platform"),
}
ROOT: Keys = {**CONFIG, "header": {"version": str, "model": words.name, **_REST}}
