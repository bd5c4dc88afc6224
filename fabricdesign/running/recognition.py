"""Tells by its content which OS a config is for."""

from __future__ import annotations

import re
from typing import Literal

from fabricdesign.running.dialects import ReaderName

TextKind = ReaderName | Literal["interfaces.sh"]
KNOWN_FORMATS = (
    "EOS, NX-OS, Junos in braces or as set lines, Cumulus NVUE as YAML or as nv set lines, "
    "SONiC's config_db.json with its frr.conf, or FRR"
)
_CHARACTERS_READ = 300_000


def _lines(*patterns: str) -> re.Pattern[str]:
    """Match any of these at the start of a line. The text is searched with a line end before it."""
    return re.compile(rf"\n[ \t]*+(?:{'|'.join(patterns)})")


_JUNOS_SECTIONS = (
    "system|interfaces|protocols|groups|chassis|class-of-service|policy-options|routing-options|routing-instances"
    "|forwarding-options|vlans|switch-options"
)
_SONIC_TABLES = re.compile(
    r'"(?:DEVICE_METADATA|PORT|PORT_QOS_MAP|DSCP_TO_TC_MAP|BUFFER_PG|BUFFER_POOL|BGP_NEIGHBOR|INTERFACE)"\s*:\s*\{'
)
_NVUE_JSON = re.compile(
    r'"nvue-api-version"|"set"\s*:\s*\{\s*"\w+"\s*:|"swp\d[^"]*"\s*:\s*\{\s*"(?:link|ip|ipv4|type)"'
)
_NVUE = _lines(r"nv (?:set|unset) [a-z]", r"-? *set: *\n", "nvue-api-version:")
_JUNOS = _lines(rf"set (?:{_JUNOS_SECTIONS}) ", rf"(?:replace: *|inactive: *)?(?:{_JUNOS_SECTIONS}) *\{{")
_OUR_INTERFACES_SCRIPT = re.compile(r"#!/bin/sh\n# \S+ the kernel devices that frr\.conf expects")

# These three look alike, so the one with the most kinds of its own lines wins.
_OWN_LINES: dict[ReaderName, tuple[str, ...]] = {
    "eos": (
        r"! device: .*EOS|!RANCID-CONTENT-TYPE: arista|! boot system ",
        "service routing protocols model|transceiver qsfp default-mode|no aaa root|management api ",
        "vrf instance |vrf definition |mlag configuration|interface (?:Vxlan|Management|Port-Channel)",
        "qos profile |qos map (?:dscp|traffic-class|cos) |service-profile |(?:uc-)?tx-queue ",
        r"neighbor \S+ peer group|neighbor \S+ maximum-routes|maximum-paths \d+ ecmp|address-family evpn",
        r"priority-flow-control (?:on|priority \d+ no-drop)|speed forced|error-correction encoding",
        r"ip routing|spanning-tree mode (?:mstp|none)",
    ),
    "nxos": (
        r"!Command: show |!RANCID-CONTENT-TYPE: cisco-nx|boot nxos |version \d+\.\d+\(\d",
        r"feature (?:bgp|lldp|lacp|vpc|nv |ssh|interface-vlan|ospf|bfd|nxapi)|vdc \S+ id",
        "vrf context |vrf member |interface (?:mgmt0|nve|port-channel|loopback)|vpc domain",
        r"system qos|(?:policy|class)-map type (?:network-qos|queuing|qos match-a\w+ \S+\n *match (?:dscp|cos))",
        "priority-flow-control (?:mode|watch-dog)|template peer |inherit peer|set qos-group",
    ),
    "frr": (
        "frr (?:version|defaults) ",
        "(?:no )?service integrated-vtysh-config|log (?:syslog|file|stdout)",
        "exit-vrf|exit-address-family",
        "bgp router-id |no bgp ebgp-requires-policy",
        r"neighbor \S+ interface (?:peer-group|remote-as|v6only)|advertise-all-vni|interface (?:lo\b|swp|eth)",
        r"(?:ip|ipv6) nht |segment-routing\n *srv6",
    ),
}
_ONLY_OTHERS = _lines(
    # Dell's Enterprise SONiC CLI and OS10, Cisco IOS and IOS XR, Onyx, Comware and VRP.
    "qos wred-policy |interface ethernet ?1/1/|! Version 10\\.|! IOS XR|!! IOS XR",
    r"interface (?:(?:Ten|Forty|Hundred|TwentyFive)?Gig(?:abitEthernet|E)|FastEthernet|Eth ?\d)",
    "sysname |## Running database",
)
_OWN_PATTERNS = {name: [_lines(line) for line in lines] for name, lines in _OWN_LINES.items()}
_ANY_OWN_LINE = {name: _lines(*lines) for name, lines in _OWN_LINES.items()}
_DECISIVE = {name: patterns[0] for name, patterns in _OWN_PATTERNS.items()}
_ONLY_EOS = _lines("service routing protocols model ")
_SHARED_LINES = _lines(r"interface Ethernet ?\d", r"router bgp \d")
_CHARACTERS_OF_A_HEAD = 2000


def recognize(text: str) -> TextKind | None:
    """Name the reader of a text, or give None for one that is no config that we read."""
    head = "\n" + text[:_CHARACTERS_READ]
    if head.lstrip().startswith(("{", "[")) and '"' in head[:_CHARACTERS_OF_A_HEAD].partition(":")[0]:
        if _SONIC_TABLES.search(head):
            return "sonic"
        return "nvue" if _NVUE_JSON.search(head) else None
    if text.lstrip().startswith("#!"):
        if _OUR_INTERFACES_SCRIPT.match(text):
            return "interfaces.sh"
        # A script that is all `nv set` is a config. One with variables or tests only runs such commands.
        return "nvue" if _NVUE.search(head) and not re.search(r"\$\(|\n *if ", head) else None
    top = head[:_CHARACTERS_OF_A_HEAD]
    for name, pattern in _DECISIVE.items():
        if pattern.search(top) and not _ONLY_OTHERS.search(top):
            return name
    if _NVUE.search(top):
        return "nvue"
    if _ONLY_EOS.search(top) and not _ONLY_OTHERS.search(top):
        return "eos"
    if _JUNOS.search(head):
        return "junos"
    if _NVUE.search(head):
        return "nvue"
    if _ONLY_OTHERS.search(head):
        return None
    scores = {name: _kinds_of_own_lines(name, head) for name in _OWN_LINES}
    best, second = sorted(scores, key=lambda name: -scores[name])[:2]
    return best if scores[best] > scores[second] else None


def _kinds_of_own_lines(name: ReaderName, head: str) -> int:
    # A search that finds nothing goes through the whole text, so one is made for all kinds first.
    if not _ANY_OWN_LINE[name].search(head):
        return 0
    return sum(bool(line.search(head)) for line in _OWN_PATTERNS[name])


def looks_like_a_config(text: str) -> bool:
    """Tell whether a text that no reader takes is still some switch's config, so that leaving it out is a loss."""
    head = "\n" + text[:_CHARACTERS_READ]
    return bool(_SHARED_LINES.search(head) or _ONLY_OTHERS.search(head))
