"""Read a Junos config into the vendor-neutral model."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from fabricdesign.errors import InputError
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.junos.activation import gained_keys
from fabricdesign.running.readers.junos.bindings import Bindings
from fabricdesign.running.readers.junos.inheritance import inherit
from fabricdesign.running.readers.junos.ports import PortReader
from fabricdesign.running.readers.junos.rate_limits import note_rate_limits
from fabricdesign.running.readers.junos.reading import Reading
from fabricdesign.running.readers.junos.references import check_references
from fabricdesign.running.readers.junos.routing import read_mlag, read_routing
from fabricdesign.running.readers.junos.statements import Scanner, Statement
from fabricdesign.running.readers.junos.tree import UNREAD, Node, Tree

_MOST_ACTIVATIONS_TRIED = 4
"""Each takes another reading of the config."""


def read(config: ConfigText, companion: ConfigText | None = None) -> RunningSwitch:
    """Read a config in braces, as `set` commands, or as both. Junos has no second file."""
    switch = _read(config)
    inactive = [path for path in switch.names["inactive"].splitlines() if path.startswith("class-of-service ")]
    if not inactive:
        return switch
    names = dict(switch.names)
    for path in inactive[:_MOST_ACTIVATIONS_TRIED]:
        # What is inactive need not be valid.
        with suppress(InputError):
            names |= dict.fromkeys(gained_keys(switch, _read(config, activated=path)), path)
    return replace(switch, names=names)


def _read(config: ConfigText, activated: str = "") -> RunningSwitch:
    """Read a config, as it would be with one inactive path activated if one is given."""
    scanner = Scanner(config)
    statements: Iterable[Statement] = scanner.statements()
    if activated:
        statements = chain(statements, [("activate", activated.split(), 1)])
    tree = Tree(statements)
    root = tree.root
    inactive_groups = {path[1] for path in tree.inactive if path[:-1] == ("groups",)}
    reading = Reading(file=config.file, root=root, group_names=inactive_groups)
    ranges = inherit(reading, applies_groups=tree.applies_groups)
    is_cut_off = scanner.is_cut_off or tree.ends_midway
    is_whole = not is_cut_off and _has_every_section(root, tree)
    # A group that we lack may set anything.
    reading.is_whole = is_whole and not reading.missing_groups
    bindings = Bindings(reading, ranges, is_cut_off=is_cut_off)
    ports = PortReader(reading, bindings).read()
    interfaces = root.entries("interfaces")
    note_rate_limits(reading, [interfaces[name] for name, port in ports.items() if port.kind in ("physical", "lag")])
    unbound_qos = () if ports else bindings.unbound_qos()
    routing = read_routing(reading, ports)
    undefined, unused = check_references(reading)
    if is_whole and reading.missing_groups:
        undefined = tuple(reading.missing_groups.values())
    if tree.has_unread:
        for block in root.walk():
            for node in block.values(UNREAD):
                reading.note_unread(node, node.text)
    reading.names["inactive"] = "\n".join(" ".join(path) for path in tree.inactive)
    for (instance, session), paths in tree.inactive_sessions.items():
        reading.names[f"deactivated {instance} {session}"] = "\n".join(map(" ".join, paths))
    reading.names["spaced names"] = "\n".join(tree.spaced_names)
    host_name = root.get("system", "host-name")
    return RunningSwitch(
        name=host_name.text if host_name and host_name.text else config.fallback_name,
        dialect="junos" if scanner.has_braces else "junos-set",
        files=(config.file,),
        place=reading.place(host_name or root),
        is_whole=is_whole,
        ports=ports,
        unbound_qos=unbound_qos,
        routing=routing,
        mlag=read_mlag(reading),
        undefined=undefined,
        unused=unused,
        slips=tuple(slip for _, slip in sorted(reading.slips.items())),
        unread=tuple(line for _, line in sorted(reading.unread.items())),
        lines_skipped=tree.lines_skipped,
        names=reading.names,
    )


def _has_every_section(root: Node, tree: Tree) -> bool:
    """Say whether a config has the sections with which Junos starts and ends one, and interfaces between them."""
    sections = root.children.keys() | {path[0] for path in tree.inactive}
    has_start = not sections.isdisjoint(("system", "version"))
    has_end = not sections.isdisjoint(("protocols", "vlans"))
    return has_start and "interfaces" in sections and has_end
