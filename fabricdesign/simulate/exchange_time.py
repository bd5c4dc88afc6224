"""Times one kind of exchange in the flow model, for each job: with the others running, and alone."""

from __future__ import annotations

import numpy as np

from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import take
from fabricdesign.simulate.training_jobs import ExchangeTraffic, TrainingJobs
from fabricdesign.simulate.training_result import Exchange
from fabricdesign.simulate.training_traffic import ALL_TO_ALLS, GIGABITS_PER_BYTE
from fabricdesign.simulation.delivery import Flows
from fabricdesign.simulation.fair_rates import UNUSED, fair_rates, loads
from fabricdesign.simulation.goodput import goodput


def time_exchange(jobs: TrainingJobs, traffic: ExchangeTraffic, random: np.random.Generator) -> dict[int, Exchange]:
    """Time the exchange of each job that has it. Raises `JobBlockedError` if a pair has no path."""
    network_s: dict[int, float] = {}
    alone_s: dict[int, float] = {}
    payload_share = goodput(jobs.design.gpu_network).configured
    if len(traffic.pairs):
        jobs.refuse_stranded_pairs(traffic)
        flows = jobs.simulator.flows(traffic.pairs, jobs.load_balancer, random)
        pair_bytes = np.concatenate([demand.pair_bytes for demand in traffic.demands.values()])
        pair_gigabits = pair_bytes * GIGABITS_PER_BYTE / payload_share
        network_s = network_times_s(traffic.name, flows, pair_gigabits, traffic.job)
        alone_s = dict(network_s)
        if len(network_s) > 1:
            for job in network_s:
                job_flows = _flows_alone(jobs, traffic, flows, traffic.job == job, random)
                alone_s[job] = network_times_s(traffic.name, job_flows, pair_gigabits, traffic.job)[job]
    return {
        job: Exchange(
            name=traffic.name,
            size_bytes=demand.size_bytes,
            network_s=network_s.get(job, 0.0),
            line_rate_s=_line_rate_s(jobs, traffic, job, payload_share),
            scale_up_s=demand.scale_up_s,
            time_s=max(network_s.get(job, 0.0), demand.scale_up_s),
            calls=demand.calls,
            alone_network_s=alone_s.get(job, 0.0),
        )
        for job, demand in traffic.demands.items()
    }


def network_times_s(name: str, flows: Flows, pair_gigabits: Floats, job_of_pair: Ints) -> dict[int, float]:
    """Time the routed flows of the exchange with this name, for each job."""
    times_s = _all_to_all_s if name in ALL_TO_ALLS else _stream_s
    return times_s(flows, pair_gigabits, job_of_pair)


def _flows_alone(
    jobs: TrainingJobs, traffic: ExchangeTraffic, flows: Flows, in_job: Bools, random: np.random.Generator
) -> Flows:
    """Give one job's flows on an otherwise idle fabric. They keep their paths, unless those depend on the load."""
    if jobs.load_balancer.mode == LoadBalancing.FLOWLET:
        rerouted = jobs.simulator.flows(take(traffic.pairs, in_job), jobs.load_balancer, random)
        return rerouted._replace(pair_of_flow=np.flatnonzero(in_job)[rerouted.pair_of_flow])
    kept = in_job[flows.pair_of_flow]
    return flows._replace(paths=flows.paths.compress(kept, axis=1), pair_of_flow=flows.pair_of_flow[kept])


def _stream_s(flows: Flows, pair_gigabits: Floats, job_of_pair: Ints) -> dict[int, float]:
    """Time rings or pipelines. A pair can't run ahead of the others, so its job keeps the slowest max-min fair rate."""
    pair = flows.pair_of_flow
    pair_gbps = fair_rates(flows.capacity_gbps, _used_steps(flows.paths)) * np.bincount(pair)[pair]
    flow_s = pair_gigabits[pair] / pair_gbps
    job_of_flow = job_of_pair[pair]
    return {job: float(flow_s[job_of_flow == job].max()) for job in np.unique(job_of_flow).tolist()}


def _all_to_all_s(flows: Flows, pair_gigabits: Floats, job_of_pair: Ints) -> dict[int, float]:
    """Time all-to-alls, whose messages differ in size and leave their bandwidth to the others as they end.

    A link shares its capacity equally, so by the end of a job's largest flow on it, no flow has sent more than that.
    """
    pair = flows.pair_of_flow
    paths = _used_steps(flows.paths)
    flow_gigabits = pair_gigabits[pair] / np.bincount(pair)[pair]
    is_used = paths != UNUSED
    link = paths[is_used]
    gigabits = np.broadcast_to(flow_gigabits, paths.shape)[is_used]
    job_of_flow = job_of_pair[pair]
    job_on_link = np.broadcast_to(job_of_flow, paths.shape)[is_used]
    times_s = {}
    for job in np.flatnonzero(np.bincount(job_of_flow)).tolist():
        in_job = job_on_link == job
        largest_gigabits = np.zeros(len(flows.capacity_gbps))
        np.maximum.at(largest_gigabits, link[in_job], gigabits[in_job])
        carried = np.bincount(link, np.minimum(gigabits, largest_gigabits[link]), len(largest_gigabits))
        is_loaded = carried > 0
        times_s[job] = float((carried[is_loaded] / flows.capacity_gbps[is_loaded]).max())
    return times_s


def _used_steps(paths: Ints) -> Ints:
    """Drop the steps that no flow takes, which would only cost time."""
    return paths.compress((paths != UNUSED).any(axis=1), axis=0)


def _line_rate_s(jobs: TrainingJobs, traffic: ExchangeTraffic, job: int, payload_share: float) -> float:
    """Time a job's exchange as if its NICs were the only limit."""
    demand = traffic.demands[job]
    pairs = take(traffic.pairs, traffic.job == job)
    if not len(pairs):
        return 0.0
    gpus = jobs.simulator.gpus
    pair_gigabits = demand.pair_bytes * GIGABITS_PER_BYTE / payload_share
    if demand.name not in ALL_TO_ALLS:
        return float((pair_gigabits / jobs.simulator.ideal_gbps(demand.network_pairs)).max())
    nic_gbps = gpus.line_gbps[:: gpus.gpus_per_nic]
    sent = loads(gpus.nic[pairs.source][np.newaxis], pair_gigabits, len(nic_gbps))
    received = loads(gpus.nic[pairs.destination][np.newaxis], pair_gigabits, len(nic_gbps))
    return float((np.maximum(sent, received) / nic_gbps).max())
