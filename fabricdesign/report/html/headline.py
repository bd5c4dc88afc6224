"""The tiles of the first screen."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.model import Design
from fabricdesign.report import summary
from fabricdesign.report.costs import money
from fabricdesign.report.data import Data
from fabricdesign.report.summary import TIER_PLURALS
from fabricdesign.units import counted


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    unit: str
    detail: str
    section: str
    basis: str = ""
    """Why the figure is not a count or a proof."""


def tiles(design: Design, data: Data) -> list[Tile]:
    size = data["size"]
    hosts = counted(size["servers"], "tray" if design.spec.fabric.host.server.rack else "server")
    racks = counted(data["floor"]["racks"], "rack")
    return [
        Tile("GPUs", f"{size['gpus']:,}", "", f"{hosts}; {racks} in all", "floor"),
        _switches(data),
        _bisection(data["bisection"]),
        _delivered(data["delivered"]),
        _worst_failure(data["failures"]),
        _cost(data),
        _power(data["power"]),
    ]


def _switches(data: Data) -> Tile:
    size = data["size"]
    layers = ", ".join(counted(size[plural], role, plural) for role, plural in TIER_PLURALS.items() if size[plural])
    others = sum(network["devices"].get(role, 0) for network in data["networks"].values() for role in TIER_PLURALS)
    more = f"; {others:,} more in other networks" * bool(others)
    return Tile("Switches", f"{sum(size[plural] for plural in TIER_PLURALS.values()):,}", "", layers + more, "topology")


def _tbps_text(gbps: int) -> str:
    return f"{gbps / 1000:,.3f}".rstrip("0").rstrip(".")


def _bisection(bisection: Data) -> Tile:
    proof = "exact" if bisection["exact"] else f"at least; at most {_tbps_text(bisection['upper_gbps'])} Tb/s"
    return Tile("Bisection", _tbps_text(bisection["lower_gbps"]), "Tb/s", f"{proof}, for the worst halving", "figures")


def _delivered(delivered: Data | None) -> Tile:
    if not delivered:
        return Tile("Delivered", "n/a", "", "no job crosses the network", "bandwidth")
    efficiency = delivered["efficiency"]
    detail = f"slowest flow {efficiency['slowest']:.0%}; {summary.load_balancing_text(delivered)}"
    return Tile("Delivered", f"{efficiency['mean']:.0%}", "of line rate", detail, "bandwidth", "simulated")


def _worst_failure(failures: list[Data]) -> Tile:
    if not failures:
        return Tile("Worst failure", "n/a", "", "no link is left to fail", "failures")
    worst = max(failures, key=lambda failure: (failure["gpus_cut_off"], -failure["bisection_lower_gbps"]))
    # The least bisection may be another kind's: a spine cuts off no GPU.
    left = _tbps_text(min(failure["bisection_lower_gbps"] for failure in failures))
    cause = f"by one {worst['kind']}; " * bool(worst["gpus_cut_off"])
    unit = "GPU cut off" if worst["gpus_cut_off"] == 1 else "GPUs cut off"
    detail = f"{cause}bisection may fall to {left} Tb/s"
    return Tile("Worst failure", f"{worst['gpus_cut_off']:,}", unit, detail, "failures")


def _cost(data: Data) -> Tile:
    totals = data["totals"]
    amount, _, currency = money(totals["cost"], data).partition(" ")
    detail = f"{money(totals['cost_per_gpu'], data)} a GPU, without spares or servers"
    basis = {"estimate": "estimate", "mixed": "part estimate", "price list": ""}[totals["prices"]]
    return Tile("Network cost", amount, currency, detail, "cost", basis)


def _power(power: Data) -> Tile:
    detail = f"all racks {power['it_kw']:,.0f} kW, with servers at their maximum"
    return Tile("Network power", f"{power['network_kw']:,.1f}", "kW", detail, "floor", "estimate")
