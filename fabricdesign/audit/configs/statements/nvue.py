"""The statements of an NVUE config, as YAML, JSON or `nv set` lines."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from fabricdesign.audit.configs.statements.dialect import (
    Dialect,
    Statements,
    entry,
    named,
    numbers_in,
    remove_under,
    starts,
    without_blocks,
)
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.nvue.grammar import PORT_PROFILES
from fabricdesign.running.readers.nvue.reader import config_statements
from fabricdesign.running.readers.nvue.settings import FEATURE, understand
from fabricdesign.running.readers.nvue.statements import Words

_ON = ("on", "enable", "enabled", "true")
_OFF = ("off", "disable", "disabled", "false")
_VALUES = dict.fromkeys(_ON, "enabled") | dict.fromkeys(_OFF, "disabled")
_SITE_KEYS = frozenset(
    product(("system", "service"), ("aaa", "date-time", "dns", "message", "ntp", "snmp-server", "syslog", "timezone"))
)


def _flatten(config: ConfigText) -> Statements:
    statements: Statements = {}
    for words, line, _ in config_statements(config):
        for text in _written_out(words):
            verb, _, rest = text.partition(" ")
            if verb == "unset":
                remove_under(statements, rest)
            else:
                statements[rest if verb == "set" else text] = Place(config.file, line)
    return without_blocks(statements)


def _without_site(config: ConfigText) -> list[Words]:
    statements = (words for words, _, _ in config_statements(config))
    return [words for words in statements if words[1:3] not in _SITE_KEYS]


@lru_cache(maxsize=16_384)
def _written_out(words: Words) -> tuple[str, ...]:
    """Give a statement once for each name in its ranges, and for each key that it sets, in the newest spelling."""
    setting = understand(words)
    others: tuple[str, ...] = ()
    if setting.rest:
        others = _written_out(setting.rest)
        shared = next(index for index, word in enumerate(setting.rest) if word != words[index])
        words = words[: shared + 2]
    choices: list[Sequence[str]] = [["state"] if word == "enable" else [word] for word in words[:-1]]
    for last in words[-1:]:
        choices.append(numbers_in(_VALUES.get(last, last)))
    for _, names, position in setting.steps:
        if names != (FEATURE,) and position < len(choices):
            choices[position] = names
    return (*others, *map(" ".join, product(*choices)))


_BGP = r"(?:vrf \S+ )?router bgp"
_PEER = rf"{_BGP} (?:neighbor|peer-group) \S+"

NVUE = Dialect(
    flatten=_flatten,
    left_out=starts(
        "header|other|platform|service (?!dhcp-relay)\\S+",
        r"system (?!forwarding|link|nat|global|do-spx|config snippet)\S+",
        r"router policy \S+ \S+ (?:rule \S+ )?description",
        r"interface eth0 (?!\S+ gateway)\S+|acl \S+ rule \S+ remark",
        r"interface \S+(?:$| (?:type|description|vrf|lldp|ptp|sflow|telemetry|bond member"
        r"|link (?:state|mtu|speed|fec|auto-negotiate|duplex full)|(?:ip|ipv4|ipv6) (?:address \S+$|vrf)"
        r"|qos pfc-watchdog state))",
        r"qos (?:mapping \S+ (?:trust|dscp)|egress-queue-mapping|pfc \S+ (?:switch-priority|tx|rx))",
        r"qos egress-scheduler \S+ traffic-class \d mode",
        r"qos congestion-control \S+ traffic-class \d (?:ecn|m..-threshold|probability|red disabled)",
        r"interface \S+ qos (?:mapping|pfc|congestion-control|egress-scheduler) profile$",
        rf"{_BGP} (?:autonomous-system|router-id|state enabled|path-selection multipath aspath-ignore"
        r"|route-(?:import from|export to)-evpn route-target"
        r"|address-family ipv4-unicast (?:state enabled|multipaths ebgp|network \S+$))",
        rf"{_PEER}(?:$| (?:type|remote-as|description|state|shutdown|update-source|password none$"
        r"|address-family \S+ state))",
        r"vrf \S+(?:$| (?:table auto|evpn (?:vni|vlan auto)|router static \S+ (?:address-family|via \S+(?:$| type))))",
        "nve vxlan source address",
    ),
    kinds=(
        named(f"{_BGP} peer-group NAME", r" (?:neighbor|listen-range) \S+(?P<cut> peer-group NAME)"),
        named("router policy route-map NAME", " route-map NAME"),
        named(r"router policy \S+-list NAME", r" \S+-list NAME"),
        named("router bfd profile NAME", " bfd profile NAME"),
        named("acl NAME", r"^interface \S+ acl NAME"),
        *(named(f"qos {kind} (?!default-global)NAME", f" qos {kind} profile NAME") for kind in PORT_PROFILES),
    ),
    entries=(entry(r"(?P<list>(?:acl|router policy \S+) \S+ rule) NUMBER"),),
    without_site=_without_site,
)
