"""Reads an NVUE config, in any of its forms, into the model."""

from __future__ import annotations

import re

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers.nvue.commands import command_statements
from fabricdesign.running.readers.nvue.features import features_off
from fabricdesign.running.readers.nvue.ports import PortReader
from fabricdesign.running.readers.nvue.qos import QosReader
from fabricdesign.running.readers.nvue.references import undefined_names, unused_profiles
from fabricdesign.running.readers.nvue.routing import read_routing
from fabricdesign.running.readers.nvue.settings import NEW_SYNTAX, OLD_SYNTAX, understand
from fabricdesign.running.readers.nvue.statements import Statement, refusal
from fabricdesign.running.readers.nvue.tree import Section, Tree
from fabricdesign.running.readers.nvue.wholeness import is_whole
from fabricdesign.running.readers.nvue.words import AUTO
from fabricdesign.running.readers.nvue.yaml_events import event_statements
from fabricdesign.running.readers.nvue.yaml_lines import line_statements

_STARTS_DOCUMENT = re.compile(r"""(?:\s++|#[^\n]*+)*+(?:-\s|---\s|[\[{%]|["']?[a-z]+["']?:\s)""")
_COMMAND = re.compile(r"\n(?:sudo )?nv (?:un)?set ")
_FIRST_ITEM = re.compile(r"^- (?:header|set|unset):", re.MULTILINE)
_RELEASE = re.compile(r"(\d{1,3})\.(\d{1,3})")
_FIRST_WITH_NEW_SYNTAX = (5, 15)


def read(config: ConfigText, companion: ConfigText | None = None) -> RunningSwitch:
    """Read startup.yaml, `nv config show` as YAML or JSON, or `nv set` commands. NVUE has no companion file."""
    config = _without_login_banner(config)
    is_document = _STARTS_DOCUMENT.match(config.text) is not None
    statements = config_statements(config)
    tree = Tree(config.file, statements)
    if not any(understand(words).keywords for words, _, _ in statements):
        fix = "save the output of `nv config show` or `nv config show -o commands`"
        raise refusal(config.file, min(tree.unread, default=1), "this holds no NVUE setting", fix)
    tree.is_whole = is_whole(tree, statements, config.text)
    qos = QosReader(tree)
    ports = PortReader(tree, qos).ports()
    routing = read_routing(tree)
    has_unbound_qos = not any(port.qos for port in ports.values()) and any(
        key.startswith("qos") for key in tree.root.tables
    )
    hostname = tree.root.values.get("system hostname")
    names = _names(tree)
    return RunningSwitch(
        name=hostname.value if hostname else config.fallback_name,
        dialect="nvue" if is_document else "nvue-set",
        files=(config.file,),
        place=hostname.place if hostname else Place(config.file, 1),
        is_whole=tree.is_whole,
        model=tree.root.stated("header model") or "",
        ports=ports,
        unbound_qos=(qos.of_port(Section(1)),) if has_unbound_qos and not tree.is_whole else (),
        routing=routing,
        mlag=_mlag(tree),
        undefined=undefined_names(tree) if tree.is_whole else (),
        unused=unused_profiles(tree) if tree.is_whole else (),
        slips=(*tree.slips.values(), *(features_off(tree, names["syntax"]) if tree.is_whole else ())),
        unread=tuple(tree.unread[line] for line in sorted(tree.unread)),
        lines_skipped=len(tree.skipped_lines),
        names=names,
    )


def config_statements(config: ConfigText) -> list[Statement]:
    """List the statements of a config in any form."""
    config = _without_login_banner(config)
    return _document_statements(config) if _STARTS_DOCUMENT.match(config.text) else command_statements(config.text)


def _without_login_banner(config: ConfigText) -> ConfigText:
    """Blank what ssh printed before the YAML."""
    item = None if _STARTS_DOCUMENT.match(config.text) else _FIRST_ITEM.search(config.text)
    if item is None or _COMMAND.search(f"\n{config.text[: item.start()]}"):
        return config
    return config._replace(text="\n" * config.text.count("\n", 0, item.start()) + config.text[item.start() :])


def _document_statements(config: ConfigText) -> list[Statement]:
    """Read YAML or JSON, and then any commands that were added after it."""
    command = _COMMAND.search(config.text)
    document = config.text[: command.start()] if command else config.text
    statements = line_statements(document) or event_statements(document, config.file)
    if command:
        statements += command_statements(config.text[command.start() :], first_line=document.count("\n") + 1)
    return statements


def _mlag(tree: Tree) -> Value[str] | None:
    """Name an MLAG pair by the MAC address that its two switches share."""
    mlag = tree.root.running("mlag")
    if mlag is None:
        return None
    for address in (mlag.values.get("mac-address"), tree.root.values.get("system global anycast-mac")):
        if address and ":" in address.value:
            return address._replace(value=address.value.lower())
    return tree.default(AUTO, mlag)


def _names(tree: Tree) -> dict[str, str]:
    """Keep what a fix needs: the syntax, VLANs' and bonds' bridges, VRR's ports, and where BGP's ids stand."""
    names = {"syntax": tree.syntax or NEW_SYNTAX}
    if release := _RELEASE.search(tree.root.stated("header version") or ""):
        is_new = (int(release[1]), int(release[2])) >= _FIRST_WITH_NEW_SYNTAX
        names["syntax"] = NEW_SYNTAX if is_new else OLD_SYNTAX
    for name, bridge in tree.root.table("bridge domain").items():
        names |= {f"bridge of vlan {number}": name for number, vlan in bridge.table("vlan").items() if vlan.tables}
        for number in bridge.table("vlan"):
            names.setdefault(f"bridge of vlan {number}", name)
    for name, interface in tree.root.table("interface").items():
        if interface.table("bond member"):
            names |= {f"bridge of {name}": bridge for bridge in interface.table("bridge domain")}
        if any(key.endswith("vrr address") for key in interface.tables):
            names[f"anycast {name}"] = ""
    underlay = tree.root.table("vrf").get("default")
    if underlay and (bgp := underlay.feature("router bgp")):
        names |= {f"default VRF's own {key}": "" for key in ("autonomous-system", "router-id") if key in bgp.values}
    return names
