"""Reads link speeds as subnet dumps and cable lists write them."""

from __future__ import annotations

import re
from functools import lru_cache

from fabricdesign.errors import BadValueError
from fabricdesign.units import parse_speed_gbps

_LANE_GBPS = {"SDR": 2.5, "DDR": 5, "QDR": 10, "FDR10": 10, "FDR": 14, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200}
_USUAL_LANES = 4
_STANDARD_RATES_GBPS = {1, 10, 25, 40, 50, 56, 100, 200, 400, 800, 1600}
_UNITS_PER_GBPS = {"k": 1_000_000, "m": 1000, "g": 1}
_MAX_SPEED_LENGTH = 40
_INFINIBAND_RATE = re.compile(r"(?:(?P<lanes>1|2|4|8|12)X ?)?(?P<generation>\w+)")
_NUMBER = re.compile(r"(?i)(?P<digits>[0-9]+)(?:[.,]0{1,2})? ?(?P<unit>[km](?:b|bps|b/s|bit/s)?)?")
_SMALL_UNIT = re.compile(r"\b(?P<prefix>[km])(?:b|bps|bit)?\b")
# These are names with the rate in them, such as `NDR200`, `400G NDR` and `100GBASE-SR4`.
_RATE_IN_NAME = re.compile(r"(?i)[ehnx]dr ?(?P<after>\d+)g?|(?P<before>\d+) ?g(?:base-?\w+| ?[ehnx]dr)")


def infiniband_gbps(text: str) -> int | None:
    """Read a width and a generation, such as `2xNDR`. A generation alone is four lanes wide."""
    match = _INFINIBAND_RATE.fullmatch(text.upper())
    if not match or match["generation"] not in _LANE_GBPS:
        return None
    lanes = int(match["lanes"] or _USUAL_LANES)
    return int(lanes * _LANE_GBPS[match["generation"]])


@lru_cache(maxsize=1024)
def listed_gbps(text: str, heading: str) -> int | None:
    """Read the speed in a cell of a cable list, whose column's heading may give the unit. None is not understood."""
    if len(text) > _MAX_SPEED_LENGTH:
        return None
    if number := _NUMBER.fullmatch(text):
        return _standard_rate_gbps(int(number["digits"]), number["unit"] or heading)
    if named := _RATE_IN_NAME.fullmatch(text):
        text = f"{named['after'] or named['before']}G"
    try:
        return infiniband_gbps(text) or parse_speed_gbps(text.replace("GB", "Gb"))
    except BadValueError:
        return None


def _standard_rate_gbps(number: int, text_with_unit: str) -> int | None:
    """Find the standard rate that a number stands for, in kb/s or Mb/s if the text says so."""
    unit = _SMALL_UNIT.search(text_with_unit.lower())
    # Without a unit both can be tried, since no rate in Gb/s is also one in Mb/s.
    prefixes = [unit["prefix"]] if unit else ["g", "m"]
    for prefix in prefixes:
        gbps, remainder = divmod(number, _UNITS_PER_GBPS[prefix])
        if remainder == 0 and gbps in _STANDARD_RATES_GBPS:
            return gbps
    return None
