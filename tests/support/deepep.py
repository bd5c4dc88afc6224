"""Our estimate of DeepEP's benchmark beside its figures (README.md and docs/legacy.md at commit 0297fc8).

The figures are for DeepSeek-V3's dispatch (FP8) and combine (BF16), on ConnectX-7 at 400G. Nothing is fitted. Ours
leave out the kernels' own time, each token's routing data and the chance imbalance of a finite batch. The change from
V1 to V2 on 16 GPUs suggests that software sets most of the gap.
"""

from typing import NamedTuple

from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulation import Scenario
from support import DATA, design


class Benchmark(NamedTuple):
    version: str
    gpus: int
    dispatch_gb_per_s: int
    combine_gb_per_s: int


PUBLISHED = [
    Benchmark("V1", 16, 43, 43),
    Benchmark("V1", 32, 58, 57),
    Benchmark("V1", 64, 51, 50),
    Benchmark("V2", 16, 90, 81),
    Benchmark("V2", 32, 61, 61),
]
# V2 names only the architecture, SM90, so it gets an H100's NVLink.
SERVERS = {"V1": {"server": "h800", "catalog": str(DATA / "h800.yaml")}, "V2": {"server": "dgx-h100"}}


def our_exchanges(benchmark):
    workload = {"parameters": "671B", "tokens_per_step": "4M", "gpu_tflops": 500, "hidden_size": 7168}
    workload |= {"expert_parallel": benchmark.gpus, "nodes_per_token": 4, "dispatch_bytes": 1}
    cluster = design(gpus=benchmark.gpus, transport="infiniband", workload=workload, **SERVERS[benchmark.version])
    step = training_estimate(cluster, Scenario(trials=1)).step
    return [exchange for exchange in step.exchanges if exchange.name in ("dispatch", "combine")]


def as_deepep_counts(exchange, gpus):
    """Its tests/test_internode.py counts a token once for each node that it visits, the sender's own included."""
    nodes = gpus // 8
    return exchange.size_bytes * nodes / (nodes - 1) / exchange.time_s / 1e9
