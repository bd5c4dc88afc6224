"""Works out a switch's cages, modes and lane map from its `platform.json`, and refuses what our configs can't name.

Of the 38 platforms of 25.6 Tb/s or more in sonic-buildimage 086b03bd, simulators apart, 34 convert. Two Arista
7060X6-16PE-384C and the Supermicro SSE-T8196 mix cages of 8 and 4 lanes, and the lanes of the UfiSpace S9311-64D's
cages are not consecutive.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from fabricdesign.catalog.parts.sonic import Breakout, parse_breakout
from fabricdesign.catalog.sonic_platform import Interface, PlatformFile
from fabricdesign.errors import BadValueError
from fabricdesign.records import dataclass
from fabricdesign.units import counted

_CAGE_LANES = (1, 2, 4, 8)
_MOST_SERVICE_PORTS = 4
_NOT_SUPPORTED = "leave out --platform, and write an entry for an OS other than SONiC"


@dataclass(frozen=True, kw_only=True)
class Bank:
    """Neighboring cages with the same number of lanes."""

    cages: tuple[Interface, ...]
    lanes: int
    lane_gbps: int
    breakouts: tuple[Breakout, ...]
    """All its cages have these, and our configs can use them."""
    left_out: tuple[str, ...]
    """The file's other breakout modes."""

    @property
    def modes(self) -> list[tuple[int, int]]:
        """The ports to a cage, and their speed, of each breakout that runs all lanes at their highest rate.

        The file does not say which transceivers a slower mode is for, and so whether its lanes would match theirs.
        """
        cage_gbps = self.lanes * self.lane_gbps
        full_rate = {
            (breakout.ports, gbps)
            for breakout in self.breakouts
            for gbps in breakout.speeds_gbps
            if breakout.ports * gbps == cage_gbps and breakout.lanes in (None, self.lanes)
        }
        return sorted(full_rate)


@dataclass(frozen=True, kw_only=True)
class Faceplate:
    """A platform's interfaces, by what they are for."""

    main: Bank
    uplinks: Bank | None
    service: tuple[Interface, ...]
    first_index: int
    cages_per_index: int

    @property
    def banks(self) -> list[Bank]:
        return [self.main, self.uplinks] if self.uplinks else [self.main]

    @property
    def cages(self) -> list[Interface]:
        return [cage for bank in self.banks for cage in bank.cages]

    def agrees_with(self, first_lane_by_port: Mapping[str, int]) -> bool:
        """Tell whether a SKU's ports have the lanes that the same names have in `platform.json`."""
        lane_by_port = {
            f"Ethernet{interface.number + offset}": lane
            for interface in (*self.cages, *self.service)
            for offset, lane in enumerate(interface.lanes)
        }
        return all(lane_by_port.get(port) == lane for port, lane in first_lane_by_port.items())

    @property
    def first_aliases(self) -> list[str]:
        """The alias of each cage's first port, in its first mode."""
        return [next(iter(cage.aliases_by_breakout.values()))[0] for cage in self.cages]

    @property
    def alias_style(self) -> str | None:
        """Which of the two styles that our configs write the file has, if either."""
        for style, pattern in (("etp", "etp{}a?"), ("ethernet", "Ethernet{}/1")):
            if all(re.fullmatch(pattern.format(cage), alias) for cage, alias in enumerate(self.first_aliases, 1)):
                return style
        return None

    @property
    def counts_cages_from_zero(self) -> bool:
        """Whether the aliases number the cages from 0, as the faceplate then does."""
        return all(set(re.findall(r"\d+", alias)) == {str(cage)} for cage, alias in enumerate(self.first_aliases))


def read_faceplate(file: PlatformFile) -> Faceplate:
    """Sort a platform's interfaces into cages, uplink cages and service ports."""
    for interface in file.interfaces:
        _check_lanes(file, interface)
    main, *others = (tuple(run) for _, run in groupby(file.interfaces, lambda interface: len(interface.lanes)))
    uplinks = others.pop(0) if others and len(main[0].lanes) == 1 else ()
    service = tuple(interface for run in others for interface in run)
    main_lanes = len(main[0].lanes)
    if len(service) > _MOST_SERVICE_PORTS or any(len(port.lanes) >= main_lanes for port in service):
        widths = f"{main_lanes} and {len(service[0].lanes)}"
        message = f"the switch mixes cages of {widths} lanes, and a catalog entry has one kind of cage"
        raise file.error(service[0].key, message, "write an entry by hand for the cages of one kind, with no `sonic`")

    cages = (*main, *uplinks)
    _check_names(file, cages)
    first_index = cages[0].index
    cages_per_index = sum(cage.index == first_index for cage in cages)
    _check_indexes(file, cages, cages_per_index)
    return Faceplate(
        main=_bank(file, main),
        uplinks=_bank(file, uplinks) if uplinks else None,
        service=service,
        first_index=first_index,
        cages_per_index=cages_per_index,
    )


def _check_lanes(file: PlatformFile, interface: Interface) -> None:
    lanes = interface.lanes
    key = (*interface.key, "lanes")
    if len(lanes) not in _CAGE_LANES:
        raise file.error(key, f"has {counted(len(lanes), 'lane')}, and a cage has 1, 2, 4 or 8", "correct the file")
    if lanes != tuple(range(lanes[0], lanes[0] + len(lanes))):
        raise file.error(key, "are not consecutive, as our SONiC configs need them", _NOT_SUPPORTED)


def _check_names(file: PlatformFile, cages: Sequence[Interface]) -> None:
    number = min(cages[0].number, 1)
    for cage in cages:
        if cage.name != f"Ethernet{number}":
            message = f"our SONiC configs number ports by their lanes, and would call this one Ethernet{number}"
            raise file.error(cage.key, message, f"look for a missing interface before it; or {_NOT_SUPPORTED}")
        number += len(cage.lanes)


def _check_indexes(file: PlatformFile, cages: Sequence[Interface], cages_per_index: int) -> None:
    first_index = min(cages[0].index, 1)
    for cages_before, cage in enumerate(cages):
        expected = first_index + cages_before // cages_per_index
        if cage.index != expected:
            message = f"is {cage.index}; our SONiC configs number transceivers in order, and would write {expected}"
            raise file.error((*cage.key, "index"), message, _NOT_SUPPORTED)


def _bank(file: PlatformFile, cages: tuple[Interface, ...]) -> Bank:
    lanes = len(cages[0].lanes)
    names = dict.fromkeys(name for cage in cages for name in cage.aliases_by_breakout)
    in_every_cage = [name for name in names if all(name in cage.aliases_by_breakout for cage in cages)]
    breakouts = tuple(_usable_breakouts(in_every_cage, lanes))
    whole_cage = [breakout for breakout in breakouts if breakout.lanes in (None, lanes)]
    cage_gbps = max((breakout.ports * max(breakout.speeds_gbps) for breakout in whole_cage), default=0)
    if not cage_gbps or cage_gbps % lanes:
        message = "no mode that every cage has tells the rate of their lanes"
        raise file.error((*cages[0].key, "breakout_modes"), message, "write the entry by hand")
    return Bank(
        cages=cages,
        lanes=lanes,
        lane_gbps=cage_gbps // lanes,
        breakouts=breakouts,
        left_out=tuple(sorted(names.keys() - {breakout.name for breakout in breakouts})),
    )


def _usable_breakouts(names: Sequence[str], cage_lanes: int) -> Iterator[Breakout]:
    """Skip the modes that mix speeds in a cage, or split only a part of it."""
    for name in names:
        with suppress(BadValueError):
            breakout = parse_breakout(name)
            lanes = breakout.lanes or cage_lanes
            if breakout.ports <= lanes <= cage_lanes and (breakout.ports == 1 or lanes == cage_lanes):
                yield breakout


def service_ports(file: PlatformFile, faceplate: Faceplate, shipped: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """Describe the service ports as a catalog does, each in the mode that it ships in, or else in its first."""
    for interface in faceplate.service:
        names = sorted(interface.aliases_by_breakout, key=lambda name: name != shipped.get(interface.name))
        breakout = next(_usable_breakouts(names, len(interface.lanes)), None)
        if not breakout:
            raise file.error((*interface.key, "breakout_modes"), "has no mode that we can read", "correct the file")
        lanes = (breakout.lanes or len(interface.lanes)) // breakout.ports
        for slot, alias in enumerate(interface.aliases_by_breakout[breakout.name][: breakout.ports]):
            port: dict[str, Any] = {
                "name": f"Ethernet{interface.number + slot * lanes}",
                "lane": interface.lanes[slot * lanes],
                "gbps": breakout.speeds_gbps[0],
                "index": interface.index,
            }
            if lanes > 1:
                port["lanes"] = lanes
            if faceplate.alias_style and "/" not in alias:
                port["alias"] = alias
            yield port
