"""The part of Junos's hierarchy that we read, and the parts that are known to change nothing in the model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Syntax:
    """What may follow a keyword."""

    kind: Literal["block", "value", "list", "flag", "skip"]
    keywords: Mapping[str, Syntax] = field(default_factory=dict)
    other: Syntax | None = None
    """What any other word is: the name of a block, the block's own value, or something to skip."""


VALUE = Syntax("value")
LIST = Syntax("list")
FLAG = Syntax("flag")
SKIP = Syntax("skip")
_EVERYWHERE = {
    "apply-groups": LIST,
    "apply-groups-except": LIST,
    "apply-flags": SKIP,
    "apply-macro": SKIP,
    "traceoptions": SKIP,
}


def _block(
    blocks: Mapping[str, Syntax] | None = None,
    *,
    values: str = "",
    lists: str = "",
    flags: str = "",
    skips: str = "",
    other: Syntax | None = None,
) -> Syntax:
    keywords = dict(_EVERYWHERE)
    for words, syntax in ((values, VALUE), (lists, LIST), (flags, FLAG), (skips, SKIP)):
        keywords |= dict.fromkeys(words.split(), syntax)
    return Syntax("block", keywords | dict(blocks or {}), other)


def _named(entry: Syntax) -> Syntax:
    return _block(other=entry)


_OPAQUE = _block(other=SKIP)
"""A block of which only its presence matters."""

# Interfaces

_VRRP = _named(_block(lists="virtual-address virtual-inet6-address", other=SKIP))
_ADDRESS = _block(
    {"vrrp-group": _VRRP, "vrrp-inet6-group": _VRRP},
    values="virtual-gateway-address",
    flags="primary preferred master-only",
    other=SKIP,
)
_FILTERS = _block(values="input output", lists="input-list output-list", other=SKIP)
_POLICERS = _block(values="input output", other=SKIP)
_IP_FAMILY = _block({"address": _named(_ADDRESS), "filter": _FILTERS, "policer": _POLICERS}, values="mtu", other=SKIP)
_SWITCHING = _block(
    {"vlan": _block(lists="members"), "filter": _FILTERS, "policer": _POLICERS},
    values="interface-mode port-mode",
    other=SKIP,
)
_UNIT = _block(
    {
        "family": _block(
            {"inet": _IP_FAMILY, "inet6": _IP_FAMILY, "ethernet-switching": _SWITCHING, "bridge": _SWITCHING},
            other=SKIP,
        ),
        "vlan-tags": _OPAQUE,
    },
    values="description vlan-id mac encapsulation",
    flags="disable enable",
    skips="""virtual-gateway-accept-data virtual-gateway-v4-mac virtual-gateway-v6-mac virtual-gateway-esi no-dhcp-flood
    proxy-macip-advertisement proxy-arp bandwidth traps no-traps esi vlan-id-list input-vlan-map output-vlan-map tunnel
    peer-unit point-to-point alias statistics""",
)
_ETHERNET = _block(
    {"802.3ad": _block(flags="primary backup", skips="lacp link-index", other=VALUE), "speed": _block(other=VALUE)},
    values="fec",
    flags="auto-negotiation no-auto-negotiation no-flow-control",
    skips="""link-mode loopback no-loopback ethernet-switch-profile mdi-mode redundant-parent ieee-802-3az-eee
    remote-fault asynchronous-notification ignore-l3-incompletes""",
)
_INTERFACE = _block(
    {
        "unit": _named(_UNIT),
        **dict.fromkeys(("ether-options", "gigether-options", "fastether-options"), _ETHERNET),
        "aggregated-ether-options": _block({"mc-ae": _block(values="mc-ae-id", other=SKIP)}, other=SKIP),
    },
    values="description mtu speed number-of-sub-ports encapsulation",
    flags="disable enable unused vlan-tagging flexible-vlan-tagging stacked-vlan-tagging",
    skips="""hold-time damping esi native-vlan-id traps no-traps mac optics-options link-mode
    gratuitous-arp-reply no-gratuitous-arp-reply no-gratuitous-arp-request link-degrade-monitor multi-chassis-protection
    per-unit-scheduler hierarchical-scheduler forwarding-class-accounting redundant-ether-options fabric-options
    no-native-vlan-insert accounting-profile interface-transmit-statistics media-type""",
)
_RANGE = _block({**_INTERFACE.keywords, "member-range": _named(_block(values="to"))}, lists="member")
_CAGE = _block(values="speed channel-speed number-of-sub-ports", other=SKIP)
_PIC = _block({"port": _named(_CAGE), "port-range": _named(_named(_CAGE))}, other=SKIP)
_CHASSIS = _block({"fpc": _named(_block({"pic": _named(_PIC)}, other=SKIP))}, values="maximum-ecmp", other=SKIP)

# Class of service

_BY_CLASS = _named(_block({"loss-priority": _named(_block(lists="code-points", values="code-point"))}))
_CODE_MAPS = _named(_block({"forwarding-class": _BY_CLASS}, values="import"))
_OTHER_CODES = "dscp-ipv6 exp ieee-802.1ad"
_CODE_TYPES = _block(dict.fromkeys(("dscp", "ieee-802.1", "inet-precedence"), _CODE_MAPS), skips=_OTHER_CODES)
_BOUND_MAP = _block(skips="vlan-tag protocol", other=VALUE)
_BOUND_MAPS = _block(dict.fromkeys(("dscp", "ieee-802.1", "inet-precedence"), _BOUND_MAP), skips=_OTHER_CODES)
_COS_UNIT = _block({"classifiers": _BOUND_MAPS, "rewrite-rules": _BOUND_MAPS}, values="forwarding-class")
_COS_INTERFACE = _block(
    {
        **_COS_UNIT.keywords,
        "unit": _named(_COS_UNIT),
        "shaping-rate": _OPAQUE,
        "forwarding-class-set": _named(_block(values="output-traffic-control-profile")),
    },
    values="scheduler-map congestion-notification-profile output-traffic-control-profile",
    skips="dedicated-buffer-profile excess-bandwidth-share monitoring-profile",
)
_PFC_INPUT = _block({"code-point": _named(_block(flags="pfc", values="mru xon dynamic-threshold"))})
_PFC_OUTPUT = _block({"code-point": _named(_block(lists="flow-control-queue", flags="pfc"))})
_PFC_PROFILE = _block(
    {
        "input": _block({"dscp": _PFC_INPUT, "ieee-802.1": _PFC_INPUT}, skips="cable-length pfc-account"),
        "output": _block({"ieee-802.1": _PFC_OUTPUT}),
        "pfc-watchdog": _OPAQUE,
    }
)
_DROP_MAP = _block({"loss-priority": _named(_block({"protocol": _named(_block(values="drop-profile"))}))})
_SCHEDULER = _block(
    {
        "drop-profile-map": _DROP_MAP,
        "transmit-rate": _block(values="percent", flags="exact rate-limit", other=SKIP),
        "shaping-rate": _OPAQUE,
    },
    values="priority",
    flags="explicit-congestion-notification",
    skips="buffer-size excess-rate excess-priority buffer-dynamic-threshold buffer-rate",
)
_DROP_PROFILE = _block(
    {
        "interpolate": _block(lists="fill-level drop-probability"),
        "fill-level": _named(_block(values="drop-probability")),
    }
)
_CLASS = _block(values="queue-num pfc-priority priority policing-priority spu-priority", flags="no-loss")
_INGRESS_BUFFER = _block({"buffer-partition": _named(_block(values="percent", other=SKIP))}, other=SKIP)
_CLASS_OF_SERVICE = _block(
    {
        "classifiers": _CODE_TYPES,
        "rewrite-rules": _CODE_TYPES,
        "code-point-aliases": _named(_named(_block(other=VALUE))),
        "forwarding-classes": _block({"class": _named(_CLASS), "queue": _named(_named(_OPAQUE))}),
        "forwarding-class-sets": _named(_block(lists="class")),
        "traffic-control-profiles": _named(_block({"shaping-rate": _OPAQUE}, values="scheduler-map", other=SKIP)),
        "congestion-notification-profile": _named(_PFC_PROFILE),
        "drop-profiles": _named(_DROP_PROFILE),
        "schedulers": _named(_SCHEDULER),
        "scheduler-maps": _named(_block({"forwarding-class": _named(_block(values="scheduler"))})),
        "shared-buffer": _block({"ingress": _INGRESS_BUFFER}, other=SKIP),
        "interfaces": _named(_COS_INTERFACE),
    },
    skips="""dedicated-buffer dedicated-buffer-profile host-outbound-traffic multi-destination tri-color
    monitoring-profile""",
)
_FILTER_TERM = _block(
    {"then": _block({"three-color-policer": _OPAQUE}, values="forwarding-class dscp policer", other=SKIP)}, other=SKIP
)
_FILTER = _named(_block({"term": _named(_FILTER_TERM)}, other=SKIP))
_FIREWALL = _block({"filter": _FILTER, "family": _named(_block({"filter": _FILTER}, other=SKIP))}, other=SKIP)

# Routing

_TERM = _block(
    {
        "from": _block(lists="community policy protocol prefix-list route-filter-list family", other=_OPAQUE),
        "to": _OPAQUE,
        "then": _block(
            {"community": _block(lists="add set delete + = -"), "aggregate-bandwidth": _OPAQUE},
            values="load-balance as-path-prepend next",
            flags="accept reject",
            other=SKIP,
        ),
    }
)
_POLICY_OPTIONS = _block(
    {
        "policy-statement": _named(_block({**_TERM.keywords, "term": _named(_TERM)})),
        "community": _named(_block(lists="members", flags="invert-match")),
        "as-list": _named(_block(lists="members")),
        "prefix-list": _named(_OPAQUE),
        "route-filter-list": _named(_OPAQUE),
    },
    other=SKIP,
)
_OWN_AS = _block(
    values="loops", flags="private alias no-prepend-global-as asdot-notation", skips="independent-domain", other=VALUE
)
_SUBFAMILY = _block({"loops": _block(other=VALUE)}, other=SKIP)
_SESSION = _block(
    {
        "family": _named(_named(_SUBFAMILY)),
        "local-as": _OWN_AS,
        "multihop": _block(flags="no-nexthop-change", other=SKIP),
        "multipath": _block(flags="multiple-as disable", other=SKIP),
        "bfd-liveness-detection": _OPAQUE,
        "shutdown": _OPAQUE,
        "graceful-shutdown": _block({"sender": _OPAQUE}, other=SKIP),
        "link-bandwidth": _OPAQUE,
        "authentication-key": _OPAQUE,
        "authentication-key-chain": _OPAQUE,
    },
    values="description type peer-as peer-as-list local-address local-interface",
    lists="import export",
    flags="disable enable passive",
    skips="""hold-time log-updown graceful-restart precision-timers vpn-apply-export cluster
    authentication-algorithm advertise-peer-as no-advertise-peer-as
    as-override remove-private mtu-discovery tcp-mss local-preference preference metric-out advertise-inactive keep ttl
    advertise-external damping bgp-error-tolerance path-selection out-delay no-client-reflect accept-remote-nexthop bmp
    enforce-first-as include-mp-next-hop outbound-route-filter delay-route-advertisements multipath-build-priority
    unconfigured-peer-graceful-restart minimum-hold-time output-queue-priority advertise-bgp-static ipsec-sa
    tcp-aggressive-transmission idle-after-switch-over no-aggregator-id rfc6514-compliant-safi129
    global-load-balancing no-global-load-balancing advertise-from-main-vpn-tables bgp-identifier rfc8950-compliant
    no-precision-timers snmp-options ebgp-community-cleanup route-server-client tcpao-auth-mismatch message-batching
    send-non-transitive-link-bandwidth mvpn-iana-rt-import""",
)
_DYNAMIC_NEIGHBOR = _block(
    {"peer-auto-discovery": _block(lists="interface", skips="family")}, lists="allow", other=SKIP
)
_GROUP = _block(
    {**_SESSION.keywords, "neighbor": _named(_SESSION), "dynamic-neighbor": _named(_DYNAMIC_NEIGHBOR)}, lists="allow"
)
_AUTO_TARGET = _block({"import-as": _named(_block(lists="vni-list"))})
_VRF_TARGET = _block({"auto": _AUTO_TARGET}, values="import export", other=VALUE)
_EVPN = _block(
    {
        "ip-prefix-routes": _block(values="vni", lists="import export", other=SKIP),
        "vni-options": _block({"vni": _named(_block({"vrf-target": _VRF_TARGET}, other=SKIP))}),
    },
    other=SKIP,
)
_PROTOCOLS = _block(
    {
        "bgp": _block({**_SESSION.keywords, "group": _named(_GROUP)}),
        "evpn": _EVPN,
        "iccp": _block({"peer": _named(_OPAQUE)}, values="local-ip-addr", other=SKIP),
        **dict.fromkeys(("ospf", "ospf3", "isis"), _block(flags="disable", other=SKIP)),
    },
    skips="""lldp lldp-med rstp mstp vstp stp router-advertisement igmp igmp-snooping mld mld-snooping pim msdp sflow
    l2-learning lacp vrrp oam dot1x layer2-control bfd neighbor-discovery ptp uplink-failure-detection loop-detect""",
)
_ROUTE = _block(
    {"qualified-next-hop": _named(_OPAQUE)},
    values="preference metric tag next-table",
    lists="next-hop",
    flags="discard reject retain no-readvertise readvertise resolve install no-install",
    other=SKIP,
)
_ROUTES = _block({"route": _named(_ROUTE)}, other=SKIP)
_RIB = _block({"static": _ROUTES, "aggregate": _ROUTES}, other=SKIP)
_ROUTING_OPTIONS = _block(
    {
        "static": _ROUTES,
        "aggregate": _ROUTES,
        "rib": _named(_RIB),
        "autonomous-system": _OWN_AS,
        "forwarding-table": _block(lists="export", other=SKIP),
    },
    values="router-id maximum-ecmp route-distinguisher-id",
    skips="""graceful-restart multipath auto-export nonstop-routing resolution martians options
    multicast bmp validation ppm protect""",
)
_VLANS = _named(
    _block({"vxlan": _block(values="vni", other=SKIP)}, values="vlan-id l3-interface routing-interface", other=SKIP)
)
_SWITCH_OPTIONS = _block(
    {"vrf-target": _VRF_TARGET, "vtep-source-interface": _block(skips="inet inet6", other=VALUE)},
    lists="vrf-import vrf-export",
    other=SKIP,
)
_INSTANCE = _block(
    {
        **_SWITCH_OPTIONS.keywords,
        "interface": _named(_OPAQUE),
        "protocols": _PROTOCOLS,
        "routing-options": _ROUTING_OPTIONS,
        "vlans": _VLANS,
        "bridge-domains": _VLANS,
    },
    values="instance-type route-distinguisher",
    skips="""description vrf-table-label forwarding-options service-type multicast-snooping-options
    switch-options no-vrf-advertise system access""",
)
_DLB = _block(dict.fromkeys(("flowlet", "per-packet", "assigned-flow"), _OPAQUE), other=SKIP)
_FORWARDING_OPTIONS = _block({"enhanced-hash-key": _block({"ecmp-dlb": _DLB}, other=SKIP)}, other=SKIP)

_SECTIONS = _block(
    {
        "system": _block(values="host-name", flags="management-instance", other=SKIP),
        "chassis": _CHASSIS,
        "interfaces": _block({"interface-range": _named(_RANGE)}, skips="interface-set", other=_INTERFACE),
        "class-of-service": _CLASS_OF_SERVICE,
        "firewall": _FIREWALL,
        "forwarding-options": _FORWARDING_OPTIONS,
        "policy-options": _POLICY_OPTIONS,
        "protocols": _PROTOCOLS,
        "routing-options": _ROUTING_OPTIONS,
        "routing-instances": _named(_INSTANCE),
        "switch-options": _SWITCH_OPTIONS,
        "vlans": _VLANS,
        "bridge-domains": _VLANS,
    },
    values="version",
    skips="""snmp security services event-options access access-profile accounting-options applications poe
    virtual-chassis multi-chassis ethernet-switching-options multicast-snooping-options vmhost""",
)
CONFIGURATION = _block({**_SECTIONS.keywords, "groups": _named(_SECTIONS)})
