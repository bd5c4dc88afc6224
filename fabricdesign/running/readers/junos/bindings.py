"""Find which classifiers and profiles `class-of-service interfaces` binds to each port."""

from __future__ import annotations

from dataclasses import replace
from fnmatch import fnmatchcase

from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.readers.junos.qos import Bound, QosReader
from fabricdesign.running.readers.junos.reading import Reading
from fabricdesign.running.readers.junos.tree import UNREAD, Node

_PORT_SETTINGS = ("congestion-notification-profile", "scheduler-map", "output-traffic-control-profile")
_SECTIONS_OF_A_WHOLE = ("classifiers", "forwarding-classes", "congestion-notification-profile", "interfaces")


class Bindings:
    """Gives each port its QoS, as one object for all the ports that are bound alike."""

    def __init__(self, reading: Reading, ranges: dict[str, list[str]], *, is_cut_off: bool) -> None:
        self._section = reading.root.get("class-of-service") or Node(1)
        if not is_cut_off and all(name in self._section.children for name in _SECTIONS_OF_A_WHOLE):
            reading = replace(reading, is_whole=not reading.missing_groups)
        self._reading = reading
        self._reader = QosReader(reading, self._section)
        self._entries = self._section.entries("interfaces")
        self._ranges = {name: set(members) for name, members in ranges.items() if name in self._entries}
        # The longer pattern is the more specific.
        self._patterns = sorted((name for name in self._entries if "*" in name), key=len, reverse=True)
        self._classifying_filters = _classifying_filters(reading)
        self._shared: dict[object, PortQos] = {}

    def port_qos(self, name: str, number: str, unit: Node, interface: Node, member: str) -> PortQos | None:
        """Give the QoS of an interface's unit, as seen on `member`, which is the interface unless that is a LAG."""
        entries = self._entries_of(name)
        member_entries = self._entries_of(member) if member != name else []
        if not entries and not member_entries and not self._reading.is_whole:
            return None
        settings = _settings(entries, number, member_entries)
        switching = unit.get("family", "ethernet-switching")
        mode = ""
        if switching:
            mode = switching.text_at("interface-mode") or switching.text_at("port-mode") or "access"
        is_filtered = bool(self._classifying_filters) and self._is_filtered(unit)
        has_wildcard = bool(self._patterns) and any(fnmatchcase(name, pattern) for pattern in self._patterns)
        key = (mode, is_filtered, has_wildcard, *[(setting, node.text) for setting, node in settings.items()])
        if key not in self._shared:
            block = entries[0] if entries else interface
            self._shared[key] = self._reader.read(Bound(settings, block, mode, is_filtered, has_wildcard))
        return self._shared[key]

    def unbound_qos(self) -> tuple[PortQos, ...]:
        """Give what a port would get from a fragment that has no interfaces."""
        found = {}
        for entry in self._entries.values():
            settings = _settings([entry], next(iter(entry.entries("unit")), "0"), [])
            key = tuple((setting, node.text) for setting, node in settings.items())
            if key not in found:
                found[key] = self._reader.read(Bound(settings, entry))
        if found:
            return tuple(found.values())
        # With no bindings at all, only a kind of which there is just one can be meant.
        settings = {}
        for setting, path in (
            ("classifiers dscp", ("classifiers", "dscp")),
            ("classifiers ieee-802.1", ("classifiers", "ieee-802.1")),
            ("congestion-notification-profile", ("congestion-notification-profile",)),
            ("scheduler-map", ("scheduler-maps",)),
        ):
            defined = self._section.entries(*path)
            if len(defined) == 1:
                [(name, node)] = defined.items()
                settings[setting] = Node(node.line, name)
        return (self._reader.read(Bound(settings, self._section)),) if settings else ()

    def _entries_of(self, name: str) -> list[Node]:
        """Give the entries that cover an interface, the most specific first."""
        names = [name]
        if self._ranges:
            names += [range_name for range_name, members in self._ranges.items() if name in members]
        if self._patterns:
            names += [pattern for pattern in self._patterns if fnmatchcase(name, pattern)]
        names.append("all")
        return [self._entries[key] for key in names if key in self._entries]

    def _is_filtered(self, unit: Node) -> bool:
        uses = unit.find("family", "*", "filter", "input") + unit.find("family", "*", "filter", "input-list", "*")
        actions = [action for use in uses for action in self._classifying_filters.get(use.text, ())]
        for action in actions:
            self._reading.note_unread(action, "firewall filter term then")
        return bool(actions)


def _settings(entries: list[Node], number: str, member_entries: list[Node]) -> dict[str, Node]:
    """Give each binding by its keywords, from the most specific entry.

    We found no page that says whether a wildcard's entry adds to a port's own, so what it would add is unknown.
    """
    settings = _merged(entries[:1], number, member_entries)
    if len(entries) > 1 and _merged(entries, number, member_entries).keys() != settings.keys():
        settings[UNREAD] = entries[0]
    return settings


def _merged(entries: list[Node], number: str, member_entries: list[Node]) -> dict[str, Node]:
    settings: dict[str, Node] = {}
    for entry in entries:
        units = entry.entries("unit")
        for level in (units.get(number), units.get("*"), entry):
            if level is None:
                continue
            for keyword, node in level.children.items():
                if keyword in ("classifiers", "rewrite-rules", "forwarding-class-set"):
                    for kind, bound in node.children.items():
                        profile = bound.children.get("output-traffic-control-profile", bound)
                        settings.setdefault(UNREAD if kind == UNREAD else f"{keyword} {kind}", profile)
                        if level is entry and keyword == "classifiers":
                            settings.setdefault("classifiers on port", node)
                elif keyword not in ("unit", "shaping-rate"):
                    settings.setdefault(keyword, node)
    for entry in member_entries:
        for keyword in _PORT_SETTINGS:
            if keyword in entry.children:
                settings.setdefault(keyword, entry.children[keyword])
    return settings


def _classifying_filters(reading: Reading) -> dict[str, list[Node]]:
    """Give the actions by which firewall filters overrule a classifier. We don't work out what they match."""
    filters: dict[str, list[Node]] = {}
    for scope in reading.root.find("firewall") + reading.root.find("firewall", "family", "*"):
        for name, block in scope.entries("filter").items():
            actions = block.find("term", "*", "then", "forwarding-class") + block.find("term", "*", "then", "dscp")
            if actions:
                filters[name] = actions
    return filters
