"""Fits the training job to the largest tenant."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent.schema import MAX_GPUS, Workload
from fabricdesign.intent.spec import TenantSpec

_ALL_SERVERS = MAX_GPUS
"""No cluster has more servers than this, as each has at least one GPU."""


class ParallelismDegrees(NamedTuple):
    """How many ways a training job is split along each of its three dimensions."""

    tensor: int
    pipeline: int
    data: int

    @property
    def gpus(self) -> int:
        """The number of GPUs that the job takes."""
        return self.tensor * self.pipeline * self.data


def resolve_parallelism(
    workload: Workload,
    tenants: Sequence[TenantSpec],
    gpus_per_server: int,
    built_servers: int = _ALL_SERVERS,
    retired: Collection[int] = (),
) -> ParallelismDegrees:
    """Fill in the job's parallelism, and check that it fits the largest tenant.

    By default the job fills the servers that are built now. A stated size may need those of `grow_to`. `retired` has
    the numbers of the servers that are out of service.
    """
    tensor = workload.tensor_parallel or gpus_per_server
    pipeline = workload.pipeline_parallel
    built_gpus = gpus_per_server * _largest_tenant_servers(tenants, built_servers, retired)
    data = workload.data_parallel or max(1, built_gpus // (tensor * pipeline))
    degrees = ParallelismDegrees(tensor, pipeline, data)

    problems = []
    full_size_gpus = gpus_per_server * _largest_tenant_servers(tenants, _ALL_SERVERS, retired)
    if degrees.gpus > full_size_gpus:
        place = "the largest tenant" if len(tenants) > 1 else "the cluster"
        problems.append(_too_large_problem(degrees, full_size_gpus, place))
    elif data > workload.tokens_per_step:
        message = f"{workload.tokens_per_step:,} tokens can't be shared by {data:,} copies of the model"
        problems.append(Problem(("workload", "tokens_per_step"), message, "count the tokens of all copies together"))
    if workload.layers and pipeline > workload.layers:
        message = f"{pipeline} stages can't share {workload.layers} layers"
        problems.append(Problem(("workload", "pipeline_parallel"), message, f"use {workload.layers} or fewer"))
    if problems:
        raise IntentError(*problems)
    return degrees


def _largest_tenant_servers(tenants: Sequence[TenantSpec], last_server: int, retired: Collection[int]) -> int:
    """Count the servers of the largest tenant, leaving out the retired ones and those numbered above `last_server`."""
    sizes = []
    for tenant in tenants:
        built_ranges = [range(first, min(last, last_server) + 1) for first, last in tenant.servers]
        retired_count = sum(number in built for built in built_ranges for number in retired)
        sizes.append(sum(map(len, built_ranges)) - retired_count)
    return max(sizes)


def _too_large_problem(degrees: ParallelismDegrees, available_gpus: int, place: str) -> Problem:
    """Blame the outermost degree that can be lowered until the job fits: data, then pipeline, then tensor."""
    tensor, pipeline, data = degrees
    if tensor * pipeline <= available_gpus:
        key = "data_parallel"
        largest = available_gpus // (tensor * pipeline)
    elif tensor <= available_gpus:
        key = "pipeline_parallel"
        largest = available_gpus // tensor
    else:
        key = "tensor_parallel"
        largest = available_gpus
    job = f"tensor {tensor} x pipeline {pipeline} x data {data}"
    message = f"{job} takes {degrees.gpus:,} GPUs, and {place} has {available_gpus:,}"
    return Problem(("workload", key), message, f"use {largest} or fewer, or add GPUs")
