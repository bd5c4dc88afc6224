"""The statements of EOS and FRR, whose configs are blocks of commands, and of the script beside an frr.conf."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from fabricdesign.audit.configs.statements.dialect import (
    Dialect,
    Statements,
    add_starts,
    entry,
    named,
    numbers_in,
    remove_under,
    starts,
)
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.blocks.tree import TOP, Grammar, Line, mode, parse_tree
from fabricdesign.running.readers.eos.grammar import GRAMMAR, PORT_NAMES

_FRR_GRAMMAR: Grammar = {
    TOP: mode(
        r"(frr|hostname|log|service|password|access-list|bgp (as-path|\S*community-list)"
        r"|(ip|ipv6) (route|prefix-list|protocol|nht|forwarding))\b",
        interface="interface ",
        vrf=r"vrf \S+$",
        route_map="route-map ",
        bgp="router bgp",
        bfd="bfd$",
        other="router |line |pbr-map |nexthop-group ",
    ),
    "interface": mode(r"description|shutdown|vrrp|evpn|pbr-policy|link-detect|(ip|ipv6) (address|nd|ospf)"),
    "vrf": mode("vni|(ip|ipv6) (route|protocol|nht)|exit-vrf"),
    "route_map": mode("match|set|call|on-match|continue|description"),
    "bgp": mode(r"neighbor|bgp (?!as-path|\S*community-list)|timers|update-delay|coalesce", family="address-family"),
    "family": mode("neighbor|network|aggregate|redistribute|maximum-paths|advertise|r[dt] |route-target|exit-add|vni"),
    "bfd": mode("(?!)", bfd_profile="profile |peer "),
    "bfd_profile": mode("detect-multiplier|receive-interval|transmit-interval|echo|shutdown"),
    "other": mode("network|redistribute|match|set|nexthop|passive"),
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^router bgp \S+", "router bgp"),
        # A neighbor comes before its address family, so that a peer group's statements all start alike.
        (
            r"^(router bgp(?: vrf \S+)?) (address-family \S+(?: unicast| evpn)?) ((?:no )?)(neighbor \S+)",
            r"\1 \4 \2 \3",
        ),
        (r"^(router bgp(?: vrf \S+)?) no (neighbor \S+)", r"\1 \2 no"),
        (r"  +", " "),
        (r" peer group\b", " peer-group"),
        (r"^(router bgp(?: vrf \S+)? neighbor \S+) interface(?= (?:peer-group|remote-as) )", r"\1"),
        (r"^(route-map \S+ (?:permit|deny))(?= [a-z]|$)", r"\1 10"),
        (r"^(route-map \S+) (permit|deny) (\d+)$", r"\1 \3 \2"),
        (r"^(route-map \S+) (?:permit|deny) (\d+) ", r"\1 \2 "),
        (r"^((?:ip|ipv6) access-list) standard ", r"\1 "),
        (r"^(priority-flow-control pause watchdog .* \d+)(?:\.0*|(\.\d*?[1-9])0*)$", r"\1\2"),
        (r"^(monitor link-flap policy .*) violations 1 intervals 1$", r"\1"),
        # The model holds these lines but for their last words.
        (r"^(interface \S+) speed (?:forced |auto )?\d+g-(\d)$", r"\1 lanes \2"),
        (r"random-detect ecn minimum-threshold .* weight (\d+)$", r"ecn weight \1"),
    )
]
_CLOSERS = ("exit-address-family", "exit-vrf", "exit-vni")


def _flatten(config: ConfigText, grammar: Grammar) -> Statements:
    statements: Statements = {}
    # Most ports have a `no` that undoes nothing, and searching for what it undoes is slow.
    stated_starts: set[str] = set()
    for block, line in _walk(parse_tree(config.text, grammar).lines, ""):
        statement = line.statement
        for command in _commands(line):
            text = _rewritten(block + command)
            if statement.is_negated:
                if (text in stated_starts and remove_under(statements, text)) or statement.is_reset:
                    continue
                text = _rewritten(f"{block}no {command}")
            statements.setdefault(text, Place(config.file, line.number))
            add_starts(stated_starts, text)
    return statements


def _walk(lines: Iterable[Line], block: str) -> Iterator[tuple[str, Line]]:
    for line in lines:
        if line.statement.text not in _CLOSERS:
            yield block, line
        if line.children:
            for command in _commands(line):
                yield from _walk(line.children, f"{block}{command} ")


def _commands(line: Line) -> list[str]:
    """Give a line once for each port or queue that it names."""
    first, *rest = line.statement.words
    if first == "interface" and rest and rest[0][0] in "EePpVvMm":
        with suppress(ValueError):
            if not re.fullmatch(r"(eth|vlan|PortChannel)\d+", rest[0]):
                return [f"interface {name}" for name in PORT_NAMES.expand("".join(rest))]
    if first.endswith("tx-queue") and len(rest) == 1:
        return [f"{first} {queue}" for queue in numbers_in(rest[0])]
    return [line.statement.text]


@lru_cache(maxsize=16_384)
def _rewritten(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _flatten_script(config: ConfigText) -> Statements:
    lines = (" ".join(line.partition("#")[0].split()) for line in config.text.split("\n"))
    return {line: Place(config.file, number) for number, line in enumerate(lines, 1) if line}


_BGP = r"router bgp(?: vrf \S+)?"
_FAMILY = r"(?: address-family \S+(?: unicast| evpn)?)?"
_PORT = r"(?:interface|qos profile) \S+"
_IN_BOTH = (
    "hostname",
    r"(?:\S+ )?access-list \S+ (?:\d+ )?remark",
    r"(?:ip|ipv6) prefix-list \S+ (?:seq \d+ )?(?:description|remark)",
    r"(?:interface|route-map) \S+(?: \d+)? (?:no )?description",
    r"interface \S+(?: vrf \S+)?$",
    r"interface \S+(?: vrf \S+)? (?:no )?(?:shutdown|(?:ip|ipv6) address|description)",
    rf"{_BGP}{_FAMILY}$",
    rf"{_BGP}{_FAMILY} (?:(?:bgp )?router-id|maximum-paths \d+(?: ecmp \d+)?$|network \S+$|route-target)",
    rf"{_BGP} (?:no )?bgp (?:log-neighbor-changes|default ipv4-unicast|bestpath as-path multipath-relax$)",
    rf"{_BGP} neighbor \S+(?: interface)?{_FAMILY}$",
    rf"{_BGP} neighbor \S+(?: interface)?{_FAMILY} (?:no )?(?:remote-as|description|activate|shutdown|update-source)",
    rf"{_BGP} neighbor \S+ (?:peer-group$|(?:no )?bfd$)",
    r"(?:vrf \S+ )?(?:ip|ipv6) route(?: vrf \S+)? \S+ \S+(?: \S*[.:]\S+)?(?: 1)?(?: name \S+)?$",
)
_POLICY_KINDS = (
    named(rf"{_BGP} neighbor NAME", r"^router bgp.*?(?P<cut> peer-group NAME)", is_peer_group=True),
    named("route-map NAME", r" (?:route-map|call|sub-route-map) NAME"),
    named("(?:ip|ipv6) prefix-list NAME", " prefix-list NAME"),
    named(r"(?:ip|bgp) \S*community-list (?:standard |expanded |regexp )?NAME", r" match \S*community NAME"),
    named("(?:ip|bgp) as-path access-list NAME", " match as-path NAME"),
    named("(?:(?:ip|ipv6|mac) )?access-list NAME", " (?:access-group|address access-list) NAME"),
)
_ENTRIES = (
    entry(r"(?P<list>route-map \S+) NUMBER"),
    entry(
        r"(?P<list>(?:(?:ip|ipv6|mac|bgp) )?(?:prefix-list|(?:as-path )?access-list"
        r"|\S*community-list(?: standard| expanded| regexp)?) \S+)(?:(?: seq)? NUMBER)?(?= (?:permit|deny)\b)"
    ),
    entry(r"(?P<list>policy-map (?:type \S+ )?\S+)(?: NUMBER)?(?= class (?P<key>\S+))"),
)
# No indented line may follow, which would belong to the block that such a line has closed.
_SITE_LINES = re.compile(
    r"\n(?:(?:aaa|clock|dns|ip name-server|log|logging|ntp|radius-server|snmp-server|tacacs-server|username) |!)"
    r"[^\n]*+(?=\n\S)"
)


def _without_site(config: ConfigText) -> str:
    return _SITE_LINES.sub("", "\n" + config.text).strip()


EOS = Dialect(
    flatten=lambda config: _flatten(config, GRAMMAR),
    left_out=starts(
        *_IN_BOTH,
        r"(?:no )?(?:aaa|agent|alias|boot|clock|copy|cvx|daemon|dns|email|enable|environment|event-\S+"
        r"|lldp|logging|management|ntp|prompt|ptp|queue-monitor|radius|radius-server|role|schedule|sflow|snmp-server"
        r"|tacacs-server|terminal|trace|username|write|zerotouch|load-interval|switchport default|hardware counter"
        r"|system (?:l1|control-plane)|service (?!routing)\S+|monitor (?!link-flap)\S+"
        r"|ip (?:domain\S*|host|http|name-server|radius|ssh|tacacs))",
        "interface Management\\S+|router bfd$",
        r"interface \S+ (?:no )?(?:mtu|speed|error-correction|switchport$|vrf|channel-group|load-interval|logging|lldp"
        r"|sflow|snmp|ptp|queue-monitor|vxlan (?:source-interface|vrf \S+ vni))",
        rf"{_PORT} (?:no )?(?:qos trust|priority-flow-control (?:on|mode|priority|pause watchdog$))",
        rf"{_PORT} \S*tx-queue \d+(?:$| (?:no )?(?:priority|random-detect ecn))",
        r"qos map dscp [\d ,-]+ to traffic-class",
        r"vrf instance \S+ description",
    ),
    defaults=starts(
        r"no ip routing vrf \S+|transceiver qsfp default-mode 4x10G|spanning-tree mode mstp",
        r"interface \S+ (?:vxlan udp-port 4789|\S*tx-queue \d ecn weight 0)",
        "router bgp graceful-restart restart-time 300",
        "router bfd (?:multihop )?interval 300 min-rx 300 multiplier 3",
    ),
    kinds=(
        *_POLICY_KINDS,
        named("qos profile NAME", "(?P<cut> service-profile NAME)"),
        named(r"policy-map (?:type \S+ )?NAME", r" service-policy (?:type \S+ )?(?:input|output) NAME"),
        named(r"class-map (?:type \S+ )?match-\S+ NAME", r"(?:^| )class NAME"),
        named("monitor link-flap policy profile NAME", " link-flap profiles NAME"),
    ),
    entries=_ENTRIES,
    without_site=_without_site,
)

FRR = Dialect(
    flatten=lambda config: _flatten(config, _FRR_GRAMMAR),
    left_out=starts(
        *_IN_BOTH,
        "(?:no )?(?:log|service|password|enable|username|agentx|debug|domainname|line|frr version|fpm|building"
        "|current|write)",
        r"vrf \S+(?:$| vni \d+$)",
    ),
    # Those of BGP are the defaults of `frr defaults datacenter`, a line that is itself compared.
    defaults=starts(
        "ip forwarding|ipv6 forwarding",
        rf"{_BGP} no bgp (?:ebgp-requires-policy|network import-check)",
        rf"{_BGP} neighbor \S+ (?:timers (?:3 9|connect 10)|bfd profile (?:detect-multiplier 3|\S+-interval 300))",
    ),
    kinds=(*_POLICY_KINDS, named("bfd profile NAME", " bfd profile NAME")),
    entries=_ENTRIES,
    without_site=_without_site,
)

SCRIPT = Dialect(
    flatten=_flatten_script,
    left_out=starts("set", r"ip link set \S+(?: mtu \d+| master \S+| up| down)+$", "ip addr(?:ess)? add"),
)
