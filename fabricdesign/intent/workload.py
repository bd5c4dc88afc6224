"""Fits the training jobs to the tenants."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fabricdesign.errors import IntentError, Key, Problem, any_of
from fabricdesign.intent.experts import has_experts, keyed_jobs
from fabricdesign.intent.schema import MAX_GPUS, Job, Workload
from fabricdesign.intent.spec import TenantSpec
from fabricdesign.units import ceil_div, counted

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


def job_degrees(job: Job, gpus_per_server: int) -> ParallelismDegrees:
    """Give a job's parallelism, with the fewest copies of the model where it does not state them."""
    tensor = job.tensor_parallel or (1 if has_experts(job) else gpus_per_server)
    return ParallelismDegrees(tensor, job.pipeline_parallel, job.data_parallel or _fewest_copies(job, tensor))


def assign_tenants(job_servers: Sequence[int], tenant_servers: Sequence[int]) -> list[int] | None:
    """Give each job, largest first, the tenant with the most free servers. The result is None if one doesn't fit."""
    free_servers = list(tenant_servers)
    tenant_of_job = [0] * len(job_servers)
    for job in sorted(range(len(job_servers)), key=lambda job: -job_servers[job]):
        tenant = free_servers.index(max(free_servers))
        if free_servers[tenant] < job_servers[job]:
            return None
        free_servers[tenant] -= job_servers[job]
        tenant_of_job[job] = tenant
    return tenant_of_job


def most_copies(workload: Workload, tenant_servers: Sequence[int], gpus_per_server: int) -> int:
    """Find the largest `data_parallel` with which all jobs fit these tenants, or 0 if there is none."""
    degrees = job_degrees(workload, gpus_per_server)
    fewest = _fewest_copies(workload, degrees.tensor)
    candidates = range(fewest, max(tenant_servers) * gpus_per_server + 1, fewest)

    def is_too_many(data: int) -> bool:
        job_servers = _job_servers(workload, degrees._replace(data=data), gpus_per_server)
        return assign_tenants(job_servers, tenant_servers) is None

    return fewest * bisect_left(candidates, True, key=is_too_many)


def resolve_parallelism(
    workload: Workload,
    tenants: Sequence[TenantSpec],
    gpus_per_server: int,
    built_servers: int = _ALL_SERVERS,
    retired: Collection[int] = (),
) -> ParallelismDegrees:
    """Fill in the parallelism of the workload's own job, and check that every job fits within a tenant.

    By default the jobs fill the servers that are built now. A stated size may need those of `grow_to`. `retired` has
    the numbers of the servers that are out of service.
    """
    degrees = job_degrees(workload, gpus_per_server)
    if not workload.data_parallel:
        fitting = most_copies(workload, _tenant_servers(tenants, built_servers, retired), gpus_per_server)
        degrees = degrees._replace(data=max(degrees.data, fitting))

    problems = list(_fit_problems(workload, degrees, _tenant_servers(tenants, _ALL_SERVERS, retired), gpus_per_server))
    for key, job in keyed_jobs(workload):
        problems += _split_problems(key, job, degrees if job is workload else job_degrees(job, gpus_per_server))
    if problems:
        raise IntentError(*problems)
    return degrees


def _fewest_copies(job: Job, tensor: int) -> int:
    """Count the copies of the model whose GPUs make up whole expert-parallel groups."""
    return math.lcm(tensor, job.expert_parallel or 1) // tensor


def _job_servers(workload: Workload, degrees: ParallelismDegrees, gpus_per_server: int) -> list[int]:
    """List the servers that each running job takes, where the workload's own has these degrees."""
    servers = [ceil_div(degrees.gpus, gpus_per_server)] * workload.jobs
    for job in workload.other_jobs:
        servers += [ceil_div(job_degrees(job, gpus_per_server).gpus, gpus_per_server)] * job.jobs
    return servers


def _tenant_servers(tenants: Sequence[TenantSpec], last_server: int, retired: Collection[int]) -> list[int]:
    """Count the servers of each tenant, leaving out the retired ones and those numbered above `last_server`."""
    sizes = []
    for tenant in tenants:
        built_ranges = [range(first, min(last, last_server) + 1) for first, last in tenant.servers]
        retired_count = sum(number in built for built in built_ranges for number in retired)
        sizes.append(sum(map(len, built_ranges)) - retired_count)
    return sizes


def _split_problems(key: Key, job: Job, degrees: ParallelismDegrees) -> Iterator[Problem]:
    """Check that a job's tokens, layers and experts can be split as it says."""
    tensor, pipeline, data = degrees
    if not job.data_parallel and not isinstance(job, Workload):
        yield Problem((*key, "data_parallel"), "is missing", f"give this job's size, such as data_parallel: {data}")
    if data > job.tokens_per_step:
        message = f"{job.tokens_per_step:,} tokens can't be shared by {data:,} copies of the model"
        yield Problem((*key, "tokens_per_step"), message, "count the tokens of all copies together")
    elif (job.micro_batch_tokens or 0) > job.tokens_per_step // data:
        tokens = job.tokens_per_step // data
        message = f"each of {data:,} copies of the model has only {counted(tokens, 'token')} a step"
        yield Problem(
            (*key, "micro_batch_tokens"),
            message,
            f"use {tokens} or fewer",
            remedies=any_of((*key, "micro_batch_tokens"), tokens),
        )
    if job.layers and pipeline > job.layers:
        message = f"{pipeline} stages can't share {job.layers} layers"
        yield Problem(
            (*key, "pipeline_parallel"),
            message,
            f"use {job.layers} or fewer",
            remedies=any_of((*key, "pipeline_parallel"), job.layers),
        )
    fewest = _fewest_copies(job, tensor)
    if data % fewest:
        message = f"a stage's tensor {tensor} x data {data} GPUs don't make whole groups of {job.expert_parallel}"
        yield Problem((*key, "data_parallel"), message, f"use a multiple of {fewest}, or change expert_parallel")


def _fit_problems(
    workload: Workload, degrees: ParallelismDegrees, tenant_servers: Sequence[int], gpus_per_server: int
) -> Iterator[Problem]:
    job_servers = _job_servers(workload, degrees, gpus_per_server)
    if assign_tenants(job_servers, tenant_servers) is not None:
        return
    has_tenants = len(tenant_servers) > 1
    copies = most_copies(workload, tenant_servers, gpus_per_server)
    largest_gpus = max(tenant_servers) * gpus_per_server
    place = "the largest tenant" if has_tenants else "the cluster"
    if len(job_servers) == 1 and (copies or not has_experts(workload)):
        yield _too_large_problem(degrees, copies, largest_gpus, place)
        return
    expert_parallel = workload.expert_parallel or 1
    least_gpus = math.lcm(degrees.tensor, expert_parallel) * degrees.pipeline
    if has_experts(workload) and least_gpus > largest_gpus:
        split = f"{counted(degrees.pipeline, 'stage')} of expert {expert_parallel} and tensor {degrees.tensor}"
        message = f"a job with {split} takes at least {least_gpus:,} GPUs, and {place} has {largest_gpus:,}"
        yield Problem(("workload", "expert_parallel"), message, "lower it or pipeline_parallel, or add GPUs")
        return

    message = f"{len(job_servers)} jobs take {sum(job_servers):,} servers"
    if has_tenants:
        message += f", and don't fit whole into {len(tenant_servers)} tenants of at most {max(tenant_servers):,}"
    else:
        message += f", and the cluster has {tenant_servers[0]:,}"
    if copies:
        yield Problem(
            ("workload", "data_parallel"),
            message,
            f"use {copies} or fewer, run fewer jobs, or add GPUs",
            remedies=any_of(("workload", "data_parallel"), copies),
        )
    else:
        key = "other_jobs" if workload.other_jobs else "jobs"
        yield Problem(("workload", key), message, "run fewer or smaller jobs, or add GPUs")


def _too_large_problem(degrees: ParallelismDegrees, copies: int, available_gpus: int, place: str) -> Problem:
    """Blame the outermost degree that can be lowered until the job fits: data, then pipeline, then tensor."""
    tensor, pipeline, data = degrees
    if copies:
        key = "data_parallel"
        largest = copies
    elif tensor <= available_gpus:
        key = "pipeline_parallel"
        largest = available_gpus // tensor
    else:
        key = "tensor_parallel"
        largest = available_gpus
    job = f"tensor {tensor} x pipeline {pipeline} x data {data}"
    message = f"{job} takes {degrees.gpus:,} GPUs, and {place} has {available_gpus:,}"
    return Problem(
        ("workload", key), message, f"use {largest} or fewer, or add GPUs", remedies=any_of(("workload", key), largest)
    )
