"""Chooses which of a platform's hardware SKUs a SONiC switch runs, or says why none will do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from fabricdesign.catalog import Switch
from fabricdesign.catalog.parts.sonic import SonicHeadroom, SonicSharedPool, SonicSku, breakout_for, parse_breakout
from fabricdesign.configs.platform import SwitchRequirements
from fabricdesign.configs.views import SwitchView
from fabricdesign.errors import Problem, any_of
from fabricdesign.nos.sku_limits import shipped_sku
from fabricdesign.units import speed_text

_LongestCables = Mapping[tuple[int, int], float]
"""The longest cable in meters for each breakout in use, which is given as its ports to a cage and their Gb/s."""
_WHERE_TO_GIVE_DATA = (
    "under `sonic:` in a `catalog:` entry (see docs/switch-systems.md), or use nos frr for routing alone"
)


def stock_headroom(pool: SonicSharedPool, gbps: int, length_m: float) -> SonicHeadroom | None:
    """Find the row of a SKU's headroom table for the shortest cable that is at least this long."""
    long_enough = [row for row in pool.headroom if row.gbps == gbps and row.length_m >= length_m]
    return min(long_enough, key=lambda row: row.length_m, default=None)


def sku_of(switch: SwitchView) -> SonicSku:
    """Choose the SKU that a switch runs."""
    cables = {(port.place.mode.ports, port.gbps, port.length_m) for port in switch.ports}
    cables.update((mode.ports, mode.gbps, 0) for _, mode in switch.held_cages)
    # In sorted order, the longest cable of each breakout comes last and stays.
    longest_cables = {(ports, gbps): length_m for ports, gbps, length_m in sorted(cables)}
    return _closest_sku(switch.model, longest_cables, lossless=switch.qos is not None)


def refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    """Refuse switches for which the catalog has no lane map, or no SKU that has all that they need."""
    model = requirements.model
    if not model.sonic:
        yield Problem(
            key=(), message=f"the catalog has no SONiC lane map for {model.id}", fix=f"give yours {_WHERE_TO_GIVE_DATA}"
        )
        return
    longest_cables = _longest_cables(requirements)
    lossless = requirements.qos is not None
    sku = _closest_sku(model, longest_cables, lossless)
    yield from _missing_from_sku(model, sku, longest_cables, lossless)
    priorities = sku.lossless_priorities or shipped_sku(sku).lossless_priorities
    if requirements.qos and priorities and requirements.qos.priority not in priorities:
        usable = " or ".join(map(str, priorities))
        yield Problem(
            key=("lossless", "priority"),
            message=f"the chip file of SONiC's {sku.hwsku} does not make priority {requirements.qos.priority} lossless",
            fix=f"set lossless.priority to {usable}",
            remedies=any_of(("lossless", "priority"), *priorities),
        )


def caveats(requirements: SwitchRequirements) -> Iterator[Problem]:
    """Note what is unproven about the platform, or about splitting its cages otherwise than its SKU ships."""
    model = requirements.model
    assert model.sonic
    if model.sonic.caveat:
        yield Problem(
            key=(), message=f"SONiC on {model.id}: {model.sonic.caveat}", fix="try the config on one switch first"
        )
    longest_cables = _longest_cables(requirements)
    sku = _closest_sku(model, longest_cables, lossless=requirements.qos is not None)
    shipped = parse_breakout(sku.breakouts[0])
    is_split_otherwise = any(ports != shipped.ports for ports, _ in longest_cables)
    # A Broadcom SKU fixes its ports in a file of the chip's, and sizes its pools for them.
    if is_split_otherwise and not model.spectrum_generation:
        yield Problem(
            key=(),
            message=f"SONiC's {sku.hwsku} ships as {shipped.name}, so this split relies on dynamic port breakout",
            fix="try the config on one switch first, and ask the vendor whether its buffer pools still fit",
        )


def _longest_cables(requirements: SwitchRequirements) -> _LongestCables:
    shortest_first = sorted(requirements.ports, key=lambda kind: kind.longest_cable_m)
    return {(kind.mode.ports, kind.mode.gbps): kind.longest_cable_m for kind in shortest_first}


def _closest_sku(model: Switch, longest_cables: _LongestCables, lossless: bool) -> SonicSku:
    """Choose the first SKU among those that lack the fewest breakouts, and then the fewest things of any kind."""
    assert model.sonic

    def shortfall(sku: SonicSku) -> tuple[int, int]:
        missing_breakouts = sum(breakout_for(sku, ports, gbps) is None for ports, gbps in longest_cables)
        problems = list(_missing_from_sku(model, sku, longest_cables, lossless))
        return missing_breakouts, len(problems)

    return min(model.sonic.skus, key=shortfall)


def _missing_from_sku(
    model: Switch, sku: SonicSku, longest_cables: _LongestCables, lossless: bool
) -> Iterator[Problem]:
    for (ports, gbps), length_m in longest_cables.items():
        if not breakout_for(sku, ports, gbps):
            yield Problem(
                key=(),
                message=f"SONiC's {sku.hwsku} has no {ports}x{speed_text(gbps)} breakout",
                fix=f"give a SKU that has it {_WHERE_TO_GIVE_DATA}",
            )
        elif lossless and sku.shared_pool and not stock_headroom(sku.shared_pool, gbps, length_m):
            yield Problem(
                key=(),
                message=f"SONiC's {sku.hwsku} has no lossless profile for {speed_text(gbps)} over {length_m:g} m",
                fix=f"give your vendor's `headroom` rows {_WHERE_TO_GIVE_DATA}",
            )
    has_dynamic_buffers = model.spectrum_generation and model.buffer_bytes
    if lossless and not sku.shared_pool and not has_dynamic_buffers:
        yield Problem(
            key=(),
            message=f"the catalog has no SONiC buffer settings for {model.id}",
            fix=f"give your vendor's `shared_pool` {_WHERE_TO_GIVE_DATA}",
        )
