"""Find the shapers and policers of whole ports. We don't judge their rates, so each counts as a line not understood."""

from __future__ import annotations

from fabricdesign.running.readers.junos.reading import Reading
from fabricdesign.running.readers.junos.tree import Node, find_all

_POLICERS = ("policer", "three-color-policer")


def note_rate_limits(reading: Reading, ports: list[Node]) -> None:
    """Note what shapes any port, and what polices these."""
    root = reading.root
    entries = root.find("class-of-service", "interfaces", "*")
    shapers = find_all(entries, "shaping-rate")
    for binding in find_all(entries, "output-traffic-control-profile"):
        if profile := root.get("class-of-service", "traffic-control-profiles", binding.text):
            shapers += profile.find("shaping-rate")
    for node in shapers:
        reading.note_unread(node, "class-of-service interfaces shaping-rate")
    if "firewall" not in root.children:
        return
    policing = {
        name
        for scope in root.find("firewall") + root.find("firewall", "family", "*")
        for name, block in scope.entries("filter").items()
        if any(block.find("term", "*", "then", action) for action in _POLICERS)
    }
    families = find_all(ports, "unit", "*", "family", "*")
    uses = []
    for direction in ("input", "output"):
        uses += find_all(families, "filter", direction) + find_all(families, "filter", f"{direction}-list", "*")
    policers = [use for use in uses if use.text in policing]
    policers += find_all(families, "policer", "input") + find_all(families, "policer", "output")
    for node in policers:
        reading.note_unread(node, "interfaces unit family policer")
