"""Which of a platform's SKUs a switch runs, and why none will do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from fabricdesign.catalog import Switch
from fabricdesign.catalog.sonic import Breakout, SonicHeadroom, SonicSharedPool, SonicSku, parse_breakout
from fabricdesign.configs.platform import Limit, SwitchRequirements
from fabricdesign.configs.views import SwitchView
from fabricdesign.units import speed_text

_Lengths = Mapping[tuple[int, int], float]
"""The longest cable in metres, by ports to a cage and Gb/s."""
_OWN_DATA = "under `sonic:` in a `catalog:` entry (see docs/configs/sonic.md), or use nos frr for routing alone"


def breakout_for(sku: SonicSku, ports: int, gbps: int) -> Breakout | None:
    fitting = (own for own in map(parse_breakout, sku.breakouts) if own.ports == ports and gbps in own.speeds_gbps)
    return next(fitting, None)


def stock_headroom(pool: SonicSharedPool, gbps: int, length_m: float) -> SonicHeadroom | None:
    rows = (row for row in pool.headroom if row.gbps == gbps and row.length_m >= length_m)
    return min(rows, key=lambda row: row.length_m, default=None)


def _lacks(model: Switch, sku: SonicSku, lengths: _Lengths, lossless: bool) -> Iterator[Limit]:
    for (ports, gbps), length_m in lengths.items():
        if not breakout_for(sku, ports, gbps):
            reason = f"SONiC's {sku.hwsku} has no {ports}x{speed_text(gbps)} breakout"
            yield Limit(reason, f"give a SKU that has it {_OWN_DATA}")
        elif lossless and sku.shared_pool and not stock_headroom(sku.shared_pool, gbps, length_m):
            reason = f"SONiC's {sku.hwsku} has no lossless profile for {speed_text(gbps)} over {length_m:g} m"
            yield Limit(reason, f"give your vendor's `headroom` rows {_OWN_DATA}")
    if lossless and not sku.shared_pool and not (model.spectrum_generation and model.buffer_bytes):
        reason = f"the catalog has no SONiC buffer settings for {model.id}"
        yield Limit(reason, f"give your vendor's `shared_pool` {_OWN_DATA}")


def _closest_sku(model: Switch, lengths: _Lengths, lossless: bool) -> SonicSku:
    assert model.sonic

    def shortfall(sku: SonicSku) -> tuple[int, int]:
        return sum(not breakout_for(sku, *mode) for mode in lengths), len(list(_lacks(model, sku, lengths, lossless)))

    return min((model.sonic, *model.sonic.other_skus), key=shortfall)


def sku_of(switch: SwitchView) -> SonicSku:
    cables = sorted({(port.place.mode.ports, port.gbps, port.length_m) for port in switch.ports})
    return _closest_sku(switch.model, {(ports, gbps): length_m for ports, gbps, length_m in cables}, bool(switch.qos))


def _lengths(needs: SwitchRequirements) -> _Lengths:
    return {
        (kind.mode.ports, kind.mode.gbps): kind.longest_m for kind in sorted(needs.ports, key=lambda k: k.longest_m)
    }


def refusals(needs: SwitchRequirements) -> Iterator[Limit]:
    if not needs.model.sonic:
        yield Limit(f"the catalog has no SONiC lane map for {needs.model.id}", f"give yours {_OWN_DATA}")
        return
    lengths, lossless = _lengths(needs), bool(needs.qos)
    yield from _lacks(needs.model, _closest_sku(needs.model, lengths, lossless), lengths, lossless)


def caveats(needs: SwitchRequirements) -> Iterator[Limit]:
    model, lengths = needs.model, _lengths(needs)
    assert model.sonic
    if model.sonic.caveat:
        yield Limit(f"SONiC on {model.id}: {model.sonic.caveat}", "try the config on one switch first")
    sku = _closest_sku(model, lengths, bool(needs.qos))
    shipped = parse_breakout(sku.breakouts[0])
    # A Broadcom SKU fixes its ports in a file of the chip's, and sizes its pools for them.
    if not model.spectrum_generation and any(ports != shipped.ports for ports, _ in lengths):
        reason = f"SONiC's {sku.hwsku} ships as {shipped.name}, so this split relies on dynamic port breakout"
        yield Limit(reason, "try the config on one switch first, and ask the vendor whether its buffer pools still fit")
