"""NetBox's words for our ports and cables."""

from __future__ import annotations

import re

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable, PortMode

UNKNOWN_PORT = "other"
_ETHERNET = {
    ("RJ45", 1): "1000base-t",
    ("RJ45", 10): "10gbase-t",
    ("QSFP28", 100): "100gbase-x-qsfp28",
    ("QSFP56", 200): "200gbase-x-qsfp56",
    ("QSFP112", 400): "400gbase-x-qsfp112",
    ("QSFP-DD", 100): "100gbase-x-qsfpdd",
    ("QSFP-DD", 200): "200gbase-x-qsfpdd",
    ("QSFP-DD", 400): "400gbase-x-qsfpdd",
    ("QSFP-DD", 800): "800gbase-x-qsfpdd",
    ("QSFP-DD", 1600): "1.6tbase-x-qsfpdd1600",
    ("OSFP", 400): "400gbase-x-osfp",
    ("OSFP", 800): "800gbase-x-osfp",
    ("OSFP", 1600): "1.6tbase-x-osfp1600",
}
_FLAT_TOP = {"400gbase-x-osfp": "400gbase-x-osfp-rhs", "1.6tbase-x-osfp1600": "1.6tbase-x-osfp1600-rhs"}
_INFINIBAND_LANES = {25: "edr", 50: "hdr", 100: "ndr", 200: "xdr"}
_ASSEMBLIES = {"DAC": "dac-passive", "ACC": "dac-active", "AEC": "dac-active", "AOC": "aoc"}
_CATEGORY = re.compile(r"(?i)\bcat(?:egory)?[ .-]?(5e?|[67]a?|8)\b")
_GRADES = {"OM3": "mmf-om3", "OM4": "mmf-om4", "OM5": "mmf-om5", "OS1": "smf-os1", "OS2": "smf-os2"}


def interface_type(mode: PortMode, protocol: str) -> str:
    """By the port's own speed, or else by that of its whole cage."""
    cage = mode.cage
    if protocol == "infiniband":
        width = min(4, cage.lanes // mode.ports)
        rate = _INFINIBAND_LANES.get(cage.lane_gbps)
        lanes = min(width, mode.gbps // cage.lane_gbps)
        return f"infiniband-{rate}{f'-{lanes}x' * (lanes > 1)}" if rate and lanes in (1, 2, 4) else UNKNOWN_PORT
    whole = _ETHERNET.get((cage.form, cage.lanes * cage.lane_gbps), UNKNOWN_PORT)
    slug = _ETHERNET.get((cage.form, mode.gbps), whole)
    return _FLAT_TOP.get(slug, slug) if cage.heatsink == "flat-top" else slug


def cable_type(part: Cable) -> str:
    """Empty where NetBox has none."""
    if isinstance(part, PatchCable):
        return _GRADES.get(part.grade, "smf" if part.fiber == "single-mode" else "mmf")
    assert isinstance(part, DirectAttachCable)
    if part.kind == "twisted pair":
        category = _CATEGORY.search(part.description)
        return f"cat{category[1].lower()}" if category else ""
    return _ASSEMBLIES[part.kind]
