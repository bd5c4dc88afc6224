"""NX-OS's modes and types of interface."""

from __future__ import annotations

import re

from fabricdesign.running.readers.blocks.port_names import PortNames
from fabricdesign.running.readers.blocks.tree import TOP, Grammar, mode

PORT_NAMES = PortNames(
    {
        "Ethernet": "physical",
        "port-channel": "lag",
        "loopback": "loopback",
        "mgmt": "management",
        "Vlan": "vlan",
        "nve": "other",
        "Tunnel": "other",
    }
)

NO_BEARING = re.compile(
    r"(aaa|bfd|boot|callhome|cdp|cfs|cli|clock|control-plane|copp|copy|crypto|errdisable|event|fabric forwarding"
    r"|feature|feature-set|fips|flow|grpc|icam|install|key|lacp|license|line|lldp|logging|login"
    r"|mac address-table|monitor|ngoam"
    r"|ntp|nv overlay|nxapi|password|power|ptp|radius-server|rmon|role|scheduler|service(?!-)|sflow|snmp-server"
    r"|spanning-tree|ssh|switching-mode|tacacs-server|telemetry|terminal|track|udld|user|username|userpassphrase|vdc"
    r"|version|vtp|xml|port-channel load-balance|mac access-list|object-group|interface breakout|evpn multisite"
    r"|system (default|jumbomtu|urpf|nve|vlan|login)|hardware (access-list|profile (tcam|portmode|front))"
    r"|(class|policy)-map type control-plane"
    r"|ip (arp|as-path|community-list|dhcp|domain-list|domain-lookup|domain-name|extcommunity-list|host|icmp-errors"
    r"|igmp|load-sharing|name-server|pim|radius|source|tacacs)|ipv6 (dhcp|host|pim))\b"
)
"""The top-level commands that bear on nothing that we check."""

_PORT = (
    r"(description|shutdown|mtu|speed|fec|negotiate|duplex|switchport|channel-group|service-policy|vrf member|medium"
    r"|priority-flow-control|flowcontrol|spanning-tree (port|bpdu\w+|guard)|vpc (?!domain)\S+|cdp"
    r"|lldp (transmit|receive)|logging event|load-interval|lacp|link|storm-control|encapsulation|inherit port-profile"
    r"|state|source-interface|host-reachability|fabric forwarding mode|hsrp version|bfd|udld|ptp|mac-address"
    r"|advertise|global"
    r"|(ip|ipv6) (address|unnumbered|forward|redirects|router|ospf|pim sparse-mode|dhcp relay address|nd|link-local"
    r"|access-group|port))\b"
)
_PORT_MODES = {"virtual_router": r"(hsrp|vrrp|vrrpv3) \d", "member": "member vni"}
_BGP_ROUTER = r"router-id|bestpath|log-neighbor-changes|timers|graceful-restart|cluster-id|isolate|shutdown|local-as"

GRAMMAR: Grammar = {
    TOP: mode(
        rf"{NO_BEARING.pattern}|(hostname|switchname|priority-flow-control|hardware|system|router|vxlan udp"
        r"|(ip|ipv6) (route|prefix-list))\b",
        system_qos="system qos",
        interface="interface (?!breakout)|port-profile ",
        class_map="class-map ",
        policy_map="policy-map ",
        access_list="(ip|ipv6|mac) access-list",
        route_map="route-map ",
        bgp="router bgp",
        vrf="vrf context",
        vlan=r"vlan (configuration )?\d",
        evpn="evpn$",
        service="vpc domain|line |vdc |router |control-plane|aaa group|spanning-tree mst configuration",
    ),
    "interface": mode(_PORT, **_PORT_MODES),
    "virtual_router": mode(r"(ip|ipv6|address) [0-9a-f]+[.:]|priority |preempt|timers|authentication|track"),
    "member": mode("ingress-replication|mcast-group|suppress-arp|peer-ip|multisite"),
    "system_qos": mode("service-policy"),
    "class_map": mode("match|description"),
    "policy_map": mode("description", policy_class="class "),
    "policy_class": mode(
        r"(set|police|pause|mtu|bandwidth|priority(?!-)|random-detect|congestion-control|queue-limit|shape|afd)\b"
    ),
    "access_list": mode(r"\d|permit|deny|remark|statistics"),
    "route_map": mode("match|set|description|continue"),
    "vrf": mode(r"vni|rd|description|(ip|ipv6) route ", vrf_family="address-family"),
    "vrf_family": mode("route-target|import|export"),
    "vlan": mode("name|vn-segment|state|service-policy"),
    "evpn": mode("vni", evpn_vni="vni "),
    "evpn_vni": mode("rd|route-target"),
    "bgp": mode(_BGP_ROUTER, family="address-family", peer="neighbor |template ", bgp_vrf=r"vrf (?!context)"),
    "bgp_vrf": mode(_BGP_ROUTER, family="address-family", peer="neighbor "),
    "family": mode("network|aggregate-address|redistribute|maximum-paths|advertise|retain|nexthop|distance"),
    "peer": mode(
        "remote-as|inherit|description|update-source|ebgp-multihop|password|timers|bfd|shutdown|local-as"
        "|disable-connected-check|ttl-security",
        peer_family="address-family",
    ),
    "peer_family": mode(
        r"send-community|route-reflector-client|(route-map|prefix-list) \S+ (in|out)$|allowas-in|next-hop-self"
        "|disable-peer-as-check|soft-reconfiguration|maximum-prefix|rewrite-evpn-rt-asn|inherit peer-policy"
    ),
    "service": mode(
        "peer-|role priority|delay restore|auto-recovery|system-priority|exec-timeout|limit-resource|router-id|net "
        "|is-type|name|revision|instance|server|service-policy input|session-limit|access-class|source-interface"
    ),
}
