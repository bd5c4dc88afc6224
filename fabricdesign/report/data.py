"""The JSON documents. Their fields are a promise to other programs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from fabricdesign.compiler.topology import explain
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError, key_text
from fabricdesign.intent import Spec
from fabricdesign.model import ROLES, SERVER, Design, Network, Sizing, ip_text, take

if TYPE_CHECKING:
    from fabricdesign.analysis import Paths
    from fabricdesign.analysis.latency import Latency
    from fabricdesign.checks import Review
    from fabricdesign.simulation import Simulation

Data = dict[str, Any]
_COVERS = "modules and cables from the catalog, for these ports, switch places and prices, within the intent's limits"
_ENERGY_USD_PER_KWH = 0.10
_HOURS_A_YEAR = 8760


def rounded(data: Data) -> Data:
    """To nine figures: the last bits of a sum may differ between machines."""

    def shortened(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shortened(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [shortened(inner) for inner in value]
        return float(f"{value:.9g}") if isinstance(value, float) else value

    return dict(shortened(data))


def failed_data(design: Design) -> Data | None:
    return asdict(design.failed) if design.failed else None


def delivery_data(result: Simulation) -> Data:
    efficiency = {"mean": result.mean, "median": result.median, "slowest": result.slowest}
    return {
        "traffic": result.scenario.traffic,
        "load_balancing": result.load_balancer.mode,
        "queue_pairs": result.load_balancer.queue_pairs,
        "trials": result.trials,
        "efficiency": rounded(efficiency | dict(zip(("least_mean", "greatest_mean"), result.mean_range, strict=True))),
    }


def _latency_data(latency: Latency) -> Data:
    return rounded(asdict(latency) | {"total_ns": latency.total_ns})


def error_data(error: InputError) -> Data:
    return {
        "errors": [
            {
                "file": p.file,
                **(asdict(p.position) if p.position else {}),
                "key": key_text(p.key),
                "message": p.message,
                "fix": p.fix,
            }
            for p in error.problems
        ]
    }


def size_data(spec: Spec, sizings: Mapping[NetworkName, Sizing]) -> Data:
    sizing = sizings[NetworkName.GPU]
    explanation = explain(sizing)
    return sizing.totals() | {
        "pods": sizing.shape.pods,
        "max_gpus": explanation.max_gpus,
        "reasons": explanation.reasons,
        "switches": [asdict(tier) for tier in explanation.tiers],
        "scale_up_gpus": spec.fabric.host.server.scale_up_gpus,
        "networks": {
            name: {
                key: count
                for key, count in (other.full or other).totals().items()
                if key not in ("gpus", "servers", "planes")
            }
            for name, other in sizings.items()
            if other is not sizing
        },
        "notices": [notice.message for notice in spec.notices],
    }


def review_data(review: Review) -> Data:
    design, media, bisection = review.design, review.design.media, review.bisection
    routing = design.gpu_network.routing
    cut = Counter(design.fabric.link_tier[bisection.cut].tolist())
    return {
        "name": design.name,
        "verdict": "pass" if review.passed else "fail",
        "failed": failed_data(design),
        "size": size_data(design.spec, {name: network.sizing for name, network in design.networks.items()}),
        "networks": {name: _network_data(network) for name, network in design.networks.items() if name != "gpu"},
        "growth": design.growth and asdict(design.growth),
        "manager_ports": [{"device": leaf, "port": port.name} for leaf, port in design.gpu_network.manager_ports],
        "bisection": {
            "lower_gbps": bisection.lower_gbps,
            "upper_gbps": bisection.upper_gbps,
            "exact": bisection.exact,
            "cut_links": {f"{ROLES[tier]}_{ROLES[tier + 1]}": count for tier, count in sorted(cut.items())},
        },
        "paths": {
            "least": review.paths.least,
            "most": review.paths.most,
            "most_hops": review.paths.most_hops,
            "load_balancing": routing and routing.load_balancing,
            "max_paths": routing and int(routing.routers.max_paths.max()),
        },
        "delivered": review.delivered and delivery_data(review.delivered),
        "latency": _latency_data(review.latency),
        "failures": [asdict(failure) for failure in review.failures],
        "deadlock_cycle": list(review.deadlock_cycle),
        "route_scale": list(_route_scale(review)),
        "lossless": list(_lossless(review)),
        "cabling": {
            "status": media.status,
            "cost": media.cost,
            "bound": media.bound,
            "objective": media.objective,
            "power_w": media.power_w,
            "power_bound_w": media.bound_w,
            "gap": round(media.gap, 6),
            "covers": _COVERS,
            "savings": dict(media.savings),
            "part_numbers": len(
                {
                    (line.part, line.length_m, line.part_number, line.note)
                    for line in design.bom
                    if line.kind in ("module", "cable")
                }
            ),
            "longest_route_m": max(float(n.cables.route_m.max(initial=0)) for n in design.networks.values()),
        },
        "floor": {
            "halls": len({rack.hall for rack in design.floor.racks}),
            "rows": len({rack.row for rack in design.floor.racks}),
            "racks": len(design.floor.racks),
        },
        "power": _power(design),
        "totals": _totals(design),
        "findings": [asdict(finding) | {"key": key_text(finding.key)} for finding in review.findings],
        "assumed": dict(design.spec.assumed),
    }


def _route_scale(review: Review) -> Iterator[Data]:
    """For each tier, the most that a switch holds."""
    fabric, scale = review.design.fabric, review.scale
    for tier in np.unique(fabric.tier[fabric.tier != SERVER]) if scale else ():
        rows = np.flatnonzero(fabric.tier == tier)
        limits = getattr(fabric.devices[rows[0]].model, "table_limits", None)
        needs = {table: int(column[rows].max()) for table, column in vars(scale).items()}
        yield {"role": ROLES[tier], **needs, "limits": limits.model_dump(exclude_none=True) if limits else {}}


def _lossless(review: Review) -> Iterator[Data]:
    """For each tier, the switch with the most headroom."""
    fabric, lossless, buffers = review.design.fabric, review.design.gpu_network.lossless, review.buffers
    if not lossless or not buffers:
        return
    for tier in np.unique(fabric.tier[buffers.device]):
        row = np.argmax(np.where(fabric.tier[buffers.device] == tier, buffers.headroom_bytes, -1))
        name = fabric.names[buffers.device[row]]
        sizes = ("buffer_bytes", "headroom_bytes", "pool_bytes", "senders", "incast_bytes", "pause_bytes")
        yield {
            "role": ROLES[tier],
            "switch": name,
            "basis": "computed" if buffers.computed[row] else "estimate",
            **{size: int(getattr(buffers, size)[row]) for size in sizes},
            "ecn": [asdict(marking) for marking in lossless.policies[name].markings],
        }


def _network_data(network: Network) -> Data:
    return {
        "devices": dict(Counter(device.role for device in network.fabric.devices)),
        "links": len(network.fabric.links),
    }


def _totals(design: Design) -> Data:
    cost = sum(line.cost for line in design.bom)
    estimated = [line for line in design.bom if line.price_basis == "estimate"]
    return {
        "currency": design.spec.prices.currency,
        "prices": "estimate" if len(estimated) == len(design.bom) else "mixed" if estimated else "price list",
        "cost": round(cost, 2),
        "estimated_cost": round(sum(line.cost for line in estimated), 2),
        "cost_per_gpu": round(cost / design.spec.gpus, 2),
        "spares_cost": round(sum(line.spares_cost for line in design.bom), 2),
        "power_w": round(sum(line.power_w for line in design.bom), 1),
    }


def _power(design: Design) -> Data:
    """With servers at their rated maximum all year, so an upper figure."""
    site, rack_kw = design.intent.site, design.rack_power_w() / 1000
    network_kw = sum(line.power_w for line in design.bom) / 1000
    price = _ENERGY_USD_PER_KWH * (design.spec.prices.per_usd or 1) if site.energy_price is None else site.energy_price
    return {
        "network_kw": round(network_kw, 3),
        "it_kw": round(float(rack_kw.sum()), 3),
        "pue": site.pue,
        "facility_kw": round(float(rack_kw.sum()) * site.pue, 3),
        "energy_price": price,
        "energy_price_estimated": site.energy_price is None,
        "yearly_energy_cost": round(float(rack_kw.sum()) * site.pue * _HOURS_A_YEAR * price, 2),
        "network_yearly_energy_cost": round(network_kw * site.pue * _HOURS_A_YEAR * price, 2),
        "rack_kw": {rack.name: round(kw, 3) for rack, kw in zip(design.floor.racks, rack_kw.tolist(), strict=True)},
    }


def minimum_cut_data(review: Review) -> Data:
    """The worst halving found: the GPU ports of one half, by server, and the links that part the halves."""
    fabric, half = review.design.fabric, np.flatnonzero(review.bisection.first_half)
    planes = review.design.spec.fabric.planes
    ports: dict[str, list[str]] = {}
    for server, rail, island in zip(
        *(column[half].tolist() for column in vars(fabric.endpoints).values()), strict=True
    ):
        ports.setdefault(fabric.names[server], []).append(
            f"gpu{rail}" + (f"-p{island % planes + 1}" if planes > 1 else "")
        )
    links = take(fabric.links, review.bisection.cut)
    rows = zip(
        *(column.tolist() for column in (links.a, links.a_port, links.b, links.b_port, links.speed_gbps)), strict=True
    )
    names, port = fabric.names, [own.name for own in fabric.ports]
    cut = [
        {"a_device": names[a], "a_port": port[a_port], "b_device": names[b], "b_port": port[b_port], "speed_gbps": gbps}
        for a, a_port, b, b_port, gbps in rows
    ]
    return {"first_half": ports, "cut": cut}


def paths_data(design: Design, paths: Paths) -> Data:
    from fabricdesign.analysis.latency import path_latencies

    latencies = [own for island in paths.planes for own in path_latencies(design.gpu_network, island)]
    latencies.sort(key=lambda latency: latency.total_ns)
    fabric, routing = design.fabric, design.gpu_network.routing
    next_hops = []
    for hop in (hop for island in paths.planes for hop in island.next_hops):
        link = fabric.link(hop.row)
        ends = (link.a_device, link.a_port), (link.b_device, link.b_port)
        (device, port), (neighbor, neighbor_port) = ends if hop.upward else ends[::-1]
        address = routing and int((routing.links.b_ip if hop.upward else routing.links.a_ip)[hop.row])
        next_hops.append(
            {
                "device": device,
                "port": port,
                "neighbor": neighbor,
                "neighbor_port": neighbor_port,
                "address": ip_text(address) if address else None,
                "paths": hop.paths,
            }
        )
    return {
        "source": paths.source,
        "destination": paths.destination,
        "paths": paths.count,
        "hops": min((island.hops for island in paths.planes), default=None),
        "same_server": paths.same_server,
        "failed": failed_data(design),
        "latency": {"least": _latency_data(latencies[0]), "most": _latency_data(latencies[-1])} if latencies else None,
        "examples": [list(island.example) for island in paths.planes],
        "next_hops": next_hops,
    }
