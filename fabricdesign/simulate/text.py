"""What `simulate` prints."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from rich.text import Text

from fabricdesign.output.terminal import Printer
from fabricdesign.report import summary
from fabricdesign.report.data import Data, delivery_data, failed_data, rounded
from fabricdesign.simulate.study import Study
from fabricdesign.simulate.training_text import training_data, training_rows
from fabricdesign.simulation.goodput import Collective
from fabricdesign.units import counted

_MODEL = "flow-level: max-min fair rates, with no packets, queues or congestion control"


def _collective_data(collective: Collective) -> Data:
    speeds = {"algbw_gb_per_s": collective.algorithm_gb_per_s, "busbw_gb_per_s": collective.bus_gb_per_s}
    return asdict(collective) | speeds


def study_data(study: Study) -> Data:
    design, result, damage = study.design, study.simulation, study.damage
    payload, line_gbps = result.goodput, design.spec.fabric.host.mode.gbps * design.spec.fabric.planes
    data = {
        "name": design.name,
        "model": _MODEL,
        **delivery_data(result),
        "placement": None if result.scenario.matrix else "scattered" if result.scenario.scattered else "packed",
        "rail_local": result.load_balancer.rail_local,
        "seed": result.scenario.seed,
        "jobs": result.jobs,
        "gpus": result.gpus,
        "pairs": result.pairs,
        "stranded_pairs": result.stranded_pairs,
        "flows": result.flows,
        "aggregated": result.aggregated,
        "line_gbps": line_gbps,
        "aggregate_gbps": result.gbps,
        "goodput": {
            "rdma_mtu": payload.rdma_mtu,
            "line_gbps": payload.plain * line_gbps,
            "line_vxlan_gbps": payload.in_vxlan and payload.in_vxlan * line_gbps,
            "vxlan": payload.configured != payload.plain,
            "aggregate_gbps": payload.configured * result.gbps,
        },
        "collective": result.collective and _collective_data(result.collective),
        "hottest_links": [asdict(link) for link in result.hottest],
        "failed": failed_data(design),
        "damage": damage
        and {
            "gpus_cut_off": damage.gpus_cut_off,
            "intact_efficiency": delivery_data(damage.intact)["efficiency"],
            "slowest_without_collisions": damage.imbalance and asdict(damage.imbalance),
        },
        "random_failures": study.draws and asdict(study.draws),
        "training": study.training and training_data(study.training, design),
        "notes": list(result.notes),
    }
    return rounded(data)


def _traffic_text(data: Data) -> str:
    jobs = f" in {data['jobs']} jobs, one for each tenant" * (data["jobs"] > 1)
    who = f"{data['traffic']} over {data['gpus']:,} GPUs{jobs}, {data['placement']}" if data["placement"] else "yours"
    flows = f"{counted(data['pairs'], 'pair')} on the network, {counted(data['flows'], 'flow')}"
    return f"{who}; {flows}{', aggregated' * data['aggregated']}"


def _rows(data: Data) -> Iterator[tuple[str, str]]:
    efficiency, payload = data["efficiency"], data["goodput"]
    yield "Traffic", _traffic_text(data)
    yield "Routing", summary.load_balancing_text(data) + ", rail-local" * data["rail_local"]
    if data["failed"]:
        yield "Failed", f"{summary.failed_text(data)}; {counted(data['damage']['gpus_cut_off'], 'GPU')} cut off"
    if stranded := data["stranded_pairs"]:
        most = "up to " * data["aggregated"]
        yield "Stranded", f"{most}{counted(stranded, 'pair')} with no path, counted as 0; a job with one can't run"
    yield "Delivered", f"{summary.efficiency_text(efficiency)}; {data['aggregate_gbps']:,.0f} Gb/s in all"
    if data["failed"]:
        yield "Intact", summary.efficiency_text(data["damage"]["intact_efficiency"])
    spread = f"; the mean ran from {efficiency['least_mean']:.1%} to {efficiency['greatest_mean']:.1%}"
    yield "Trials", f"{data['trials']:,}, from seed {data['seed']}{spread * (data['trials'] > 1)}"
    tunneled = payload["line_vxlan_gbps"]
    both = f", {tunneled:.2f} in VXLAN; this design {'uses it' if payload['vxlan'] else 'does not'}" if tunneled else ""
    yield "Goodput", f"{payload['line_gbps']:.2f} of {data['line_gbps']} Gb/s at MTU {payload['rdma_mtu']}{both}"
    if run := data["collective"]:
        yield (
            "Collective",
            f"busbw {run['busbw_gb_per_s']:,.1f} GB/s, algbw {run['algbw_gb_per_s']:,.1f}: "
            f"{run['size_bytes']:,} bytes on {run['ranks']:,} ranks in {run['time_s'] * 1000:,.2f} ms, without latency",
        )
    if uneven := data["flows"] and data["damage"] and data["damage"]["slowest_without_collisions"]:
        yield (
            "Imbalance",
            f"with no hash collisions, the slowest flow that has a path gets {uneven['intact']:.1%} intact; "
            f"now {uneven['ecmp']:.1%} under ECMP and {uneven['weighted']:.1%} under weighted ECMP, "
            f"where the links left allow {uneven['capacity']:.1%}",
        )


def print_study(data: Data) -> None:
    out = Printer()
    out.line(f"{data['name']}  {data['model']}\n", "bold")
    out.labeled(_rows(data))
    if links := data["hottest_links"]:
        out.line("\nHottest links, in the first trial", "bold")
        out.rows(
            ([own["source"], own["destination"], f"{own['flows']:,}", f"{own['offered']:.0%}"] for own in links),
            header=("From", "To", "Flows", "Offered load"),
        )
    if drawn := data["random_failures"]:
        out.line(
            f"\nRandom failures: {drawn['count']:,} x {drawn['kind']}, in {counted(drawn['draws'], 'draw')}", "bold"
        )
        out.rows(
            (
                [f"{at}%", f"{mean:.1%}", f"{drawn['slowest'][at]:.1%}", f"{drawn['gpus_cut_off'][at]:,}"]
                for at, mean in drawn["mean"].items()
            ),
            header=("Draws no worse", "Mean", "Slowest flow", "GPUs cut off"),
        )
    if training := data["training"]:
        out.line("\nTraining, an estimate", "bold")
        out.labeled(training_rows(training))
        if training["assumptions"]:
            out.line("\nAssumed", "bold")
            out.rows([Text(sentence, "dim")] for sentence in training["assumptions"])
    for note in data["notes"]:
        out.line(f"\n  note: {note}")
