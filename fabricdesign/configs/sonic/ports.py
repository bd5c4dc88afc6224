"""The PORT and BREAKOUT_CFG tables."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from fabricdesign.catalog import PortMode
from fabricdesign.catalog.port_names import switch_port_name
from fabricdesign.catalog.sonic import SonicFacts, SonicSku, parse_breakout
from fabricdesign.configs.sonic.skus import breakout_for
from fabricdesign.configs.views import PortView, SwitchView

_IDLE = 9100, "down", "unused"


class SonicPort(NamedTuple):
    name: str
    alias: str
    module: int
    lanes: str
    speed_mbps: int
    subport: int
    """From 1; 0 in a cage that is not split."""
    fec: str
    autoneg: str
    mtu: int
    admin_status: str
    description: str


def cage_modes(switch: SwitchView, sku: SonicSku) -> dict[int, PortMode]:
    """Of every cage that has ports, in use or not."""
    model, used = switch.model, {port.place.cage: port.place.mode for port in switch.ports}
    defaults = [(own.ports, own.speeds_gbps[0]) for own in map(parse_breakout, sku.breakouts)]
    modes: dict[int, PortMode] = {}
    for bank in (model.port_modes(), model.uplink_modes())[: 2 if model.uplinks else 1]:
        known = [mode for default in defaults for mode in bank if (mode.ports, mode.gbps) == default]
        known += [mode for mode in bank if breakout_for(sku, mode.ports, mode.gbps)]
        cage, end = bank[0].first_cage, bank[0].first_cage + model.cages_for(bank[0])
        while cage < end:
            room = 1 if cage + 1 in used or cage + 1 == end else 2
            mode = used.get(cage) or next((mode for mode in known if mode.cages_taken <= room), None)
            if mode:
                modes[cage] = mode
            cage += mode.cages_taken if mode else 1
    return modes


def breakout_names(sku: SonicSku, modes: dict[int, PortMode]) -> dict[str, str]:
    fitting = cache(partial(breakout_for, sku))
    return {
        switch_port_name("sonic", cage, 0, mode): breakout.name
        for cage, mode in modes.items()
        if (breakout := fitting(mode.ports, mode.gbps))
    }


@cache
def _idle_rows(cage: int, mode: PortMode, first_lane: int, lanes: int, module: int, by_lane: bool) -> list[SonicPort]:
    """A cage's ports before anything is plugged in, which most switches have in common."""
    split, rj45 = mode.ports > 1, mode.cage.form == "RJ45"
    return [
        SonicPort(
            switch_port_name("sonic", cage, slot, mode),
            f"Ethernet{cage}/{slot * lanes + 1}" if by_lane else f"etp{cage}{'abcdefgh'[slot] * split}",
            module,
            ",".join(str(first_lane + slot * lanes + lane) for lane in range(lanes)),
            mode.gbps * 1000,
            (slot + 1) * split,
            "none" if rj45 else "rs",
            "on" if rj45 else "off",
            *_IDLE,
        )
        for slot in range(mode.ports)
    ]


def _used_row(idle: SonicPort, port: PortView) -> SonicPort:
    name, alias, module, lanes, speed_mbps, subport, *_ = idle
    fec, autoneg = "none" if port.fec == "none" else "rs", "on" if port.negotiates else "off"
    return SonicPort(name, alias, module, lanes, speed_mbps, subport, fec, autoneg, port.mtu, "up", port.description)


def port_rows(
    switch: SwitchView, platform: SonicFacts, sku: SonicSku, modes: dict[int, PortMode]
) -> Iterator[SonicPort]:
    """Every port of the platform: `config reload` removes those that the file leaves out."""
    used, by_lane = {port.name: port for port in switch.ports}, platform.aliases == "ethernet"
    fitting = cache(partial(breakout_for, sku))
    for cage, mode in modes.items():
        breakout = fitting(mode.ports, mode.gbps)
        assert breakout
        lanes = min(breakout.lanes or mode.cage.lanes, mode.cage.lanes) // mode.ports
        module = (cage - 1) // platform.cages_per_index + 1
        for row in _idle_rows(cage, mode, platform.first_lanes[cage - 1], lanes, module, by_lane):
            yield _used_row(row, used[row.name]) if row.name in used else row
    for number, service in enumerate(platform.service_ports, switch.model.all_cages + 1):
        alias, module = service.alias or f"{'Ethernet' if by_lane else 'etp'}{number}", service.index or number
        yield SonicPort(service.name, alias, module, str(service.lane), service.gbps * 1000, 0, "none", "off", *_IDLE)
