"""The statements of a Junos config, in braces or as `set` lines."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, product

from fabricdesign.audit.configs.statements.dialect import (
    Dialect,
    Statements,
    entry,
    named,
    remove_under,
    starts,
    without_blocks,
)
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.junos.names import expand_name, names_between
from fabricdesign.running.readers.junos.statements import Scanner

_BGP = r"(?:routing-instances \S+ )?protocols bgp"
_MEMBER = re.compile(
    rf"({_BGP}) group (\S+) (?:neighbor (\S+)"
    r"|(?:dynamic-neighbor \S+ )?(?:allow|peer-auto-discovery interface) (\S+?)(?:\.0)?$)(.*)"
)
_OUTSIDE_TERMS = re.compile(r"policy-options policy-statement \S+(?= (?:from|to|then) )")
_CHAINS = r"import|export|vrf-import|vrf-export|instance-import|instance-export|(?:input|output)-list"
_SITE_LINES = re.compile(
    r"\n(?:set (?:snmp|system (?:domain-name|login|name-server|ntp|radius-server|root-authentication|syslog"
    r'|tacplus-server|time-zone)|version) (?:[^\n"#;{}\[\]/]|/(?!\*)|"[^\n"\\]*+")*+|#[^\n]*+)(?=\n)'
)
# In braces these two share a line, and `display set` gives each its own.
_HOLD_TIMES = re.compile(r"(interfaces \S+ hold-time) ((?:up|down) \d+) ((?:up|down) \d+)")
_RANGE = re.compile(r"interfaces interface-range (?P<name>\S+) (?P<rest>.*)")
_CLASS = re.compile(r"class-of-service forwarding-classes class (\S+) .*?queue-num (\d+)")
_CLASS_USE = re.compile(r"(?<= forwarding-class )\S+")
_DYNAMIC_NEIGHBOR = re.compile(r"(?<= dynamic-neighbor) \S+")
_MOST_INHERITED = 100_000


def _flatten(config: ConfigText) -> Statements:
    statements = without_blocks(_with_groups_applied(_active_statements(config)))
    statements = _with_last_terms(_with_ranges_applied(statements))
    queues = {match[1]: f"queue {match[2]}" for match in map(_CLASS.match, statements) if match}
    flat: Statements = {}
    for text, place in statements.items():
        if hold_times := _HOLD_TIMES.fullmatch(text):
            flat[f"{hold_times[1]} {hold_times[2]}"] = place
            flat[f"{hold_times[1]} {hold_times[3]}"] = place
        elif member := _MEMBER.match(text):
            neighbor = f"{member[1]} neighbor {member[3] or member[4]}"
            flat.setdefault(f"{neighbor} group {member[2]}", place)
            flat[neighbor + member[5]] = place
        else:
            # Despite its name, `per-packet` balances by flow: see Juniper's "Configuring Per-Packet Load Balancing".
            unnamed = _DYNAMIC_NEIGHBOR.sub("", text).replace(" load-balance per-flow", " load-balance per-packet")
            flat[_CLASS_USE.sub(lambda name: queues.get(name[0], name[0]), unnamed)] = place
    return flat


def _active_statements(config: ConfigText) -> Statements:
    statements: Statements = {}
    inactive: set[str] = set()
    for verb, words, line in Scanner(config).statements():
        text = " ".join(words)
        if verb == "delete":
            remove_under(statements, text)
        elif verb == "deactivate":
            inactive.add(text)
        elif verb == "activate":
            inactive.discard(text)
        elif "[" in words:
            start = words.index("[")
            for value in words[start + 1 :]:
                if value != "]":
                    statements.setdefault(" ".join([*words[:start], value]), Place(config.file, line))
        elif text:
            statements.setdefault(text, Place(config.file, line))
    for text in inactive:
        remove_under(statements, text)
    return statements


def _with_groups_applied(statements: Statements) -> Statements:
    """Put the statements of each applied group at the top. Wildcards stay as they are."""
    applied = {text.rpartition(" ")[2] for text in statements if "apply-groups " in text} | {"re0"}
    lifted = {text: place for text, place in statements.items() if not text.startswith("groups ")}
    # Inherited terms and policies come after a level's own.
    for text, place in statements.items():
        if text.startswith("groups "):
            name, _, rest = text.removeprefix("groups ").partition(" ")
            if rest and name in applied:
                lifted.setdefault(rest, place)
    return lifted


def _with_ranges_applied(statements: Statements) -> Statements:
    """Give each member of an interface range the range's statements. A range with a wildcard stays as it is."""
    settings: dict[str, Statements] = defaultdict(dict)
    applied = {}
    for text, place in statements.items():
        if match := _RANGE.match(text):
            settings[match["name"]][match["rest"]] = place
        else:
            applied[text] = place
    for name, lines in settings.items():
        listed = [_members(text.split()) for text in lines if text.startswith("member")]
        ports = [port for members in listed for port in members or [f"interface-range {name}"]]
        for port, (text, place) in islice(product(ports, lines.items()), _MOST_INHERITED):
            if not text.startswith("member"):
                applied.setdefault(f"interfaces {port} {text}", place)
    return applied


def _members(words: list[str]) -> Sequence[str] | None:
    match words:
        case ["member", name] if "*" not in name:
            return expand_name(name)
        case ["member-range", first, "to", last]:
            return names_between(first, last)
    return None


def _with_last_terms(statements: Statements) -> Statements:
    """Make a term of what a policy says outside its terms, which Junos tries last."""
    others = {}
    last_terms = {}
    for text, place in statements.items():
        if policy := _OUTSIDE_TERMS.match(text):
            last_terms[f"{policy[0]} term (last){text[policy.end() :]}"] = place
        else:
            others[text] = place
    return others | last_terms


def is_sorted(config: ConfigText) -> bool:
    """Tell whether `set` lines have been sorted, by bytes or as most locales do, which loses the order of terms."""
    lines = [line for line in config.text.split("\n") if line.startswith("set ")]
    letters = [re.sub(r"[\W_]", "", line.lower()) for line in lines]
    folded = [line.lower() for line in lines]
    return bool(lines) and any(keys == sorted(keys) for keys in (lines, folded, letters))


_COS = "class-of-service"
_INSTANCE = r"(?:routing-instances \S+ )?"

JUNOS = Dialect(
    flatten=_flatten,
    left_out=starts(
        "version|snmp|security|services|event-options|access|accounting-options|protocols (?:lldp|lldp-med|sflow|ptp)",
        "system (?!packet-forwarding-options)\\S+",
        r"(?:\S+ )*?(?:description|traceoptions|apply-groups|log-updown)",
        r"interfaces (?:re\d:mgmt-\d|fxp\d|em\d|vme)",
        r"interfaces (?:interface-range )?\S+(?: unit \d+)?(?: family inet6?)?$",
        r"interfaces (?:interface-range )?\S+ (?:mtu|speed|disable|enable|member|member-range|(?:gig)?ether-options"
        r" (?:fec|802\.3ad|(?:no-)?auto-negotiation)|unit \d+ (?:disable|family inet6? (?:mtu|address \S+$)))",
        "chassis (?:maximum-ecmp|alarm)",
        rf"{_INSTANCE}routing-options (?:router-id|autonomous-system \S+$"
        r"|(?:rib \S+ )?static route \S+ (?:next-hop|discard))",
        r"routing-instances \S+ (?:interface|vrf-target|protocols evpn ip-prefix-routes vni)",
        rf"{_BGP}(?: (?:group|neighbor) \S+)?(?:$| (?:peer-as|local-address|shutdown|type external"
        r"|multipath(?: multiple-as)?$|family (?:inet6? unicast|evpn signaling)$))",
        rf"{_COS} (?:forwarding-classes class|classifiers dscp \S+ forwarding-class .* loss-priority low)",
        rf"{_COS} interfaces \S+ (?:unit \S+ )?classifiers dscp \S+$",
        rf"{_COS} drop-profiles \S+ interpolate",
        rf"{_COS} schedulers \S+ (?:explicit-congestion-notification|priority (?:strict-high|low)"
        r"|drop-profile-map loss-priority any protocol any)",
        rf"{_COS} congestion-notification-profile \S+ input dscp code-point \S+ pfc$",
    ),
    kinds=(
        named(f"{_BGP} group NAME", r" bgp neighbor \S+(?P<cut> group NAME)"),
        named("policy-options policy-statement NAME", r"[ -](?:import|export|policy)(?: <\S+>)? NAME"),
        named("policy-options prefix-list NAME", r" \S*prefix-list(?:-filter)? NAME"),
        named("policy-options as-list NAME", " peer-as-list NAME"),
        named("policy-options community NAME", " community (?:add |set |delete )?NAME"),
        named(r"firewall (?:family \S+ )?filter NAME", r" filter (?:input|output)(?:-list <\S+>)? NAME"),
        named(f"{_COS} scheduler-maps NAME", " scheduler-map NAME"),
        named(f"{_COS} schedulers NAME", " scheduler NAME"),
        named(f"{_COS} congestion-notification-profile NAME", r"interfaces \S+ congestion-notification-profile NAME"),
        named(f"{_COS} classifiers dscp NAME", r"interfaces .* classifiers dscp NAME"),
    ),
    entries=(
        entry(r"(?P<list>(?:policy-options policy-statement|firewall(?: family \S+)? filter) \S+ term) (?P<label>\S+)"),
        entry(rf"(?P<list>(?:protocols|routing-|interfaces).* (?:{_CHAINS}))(?= \S+$)"),
    ),
    without_site=lambda config: _SITE_LINES.sub("", "\n" + config.text).strip(),
)
