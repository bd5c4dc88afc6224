"""Fills in and checks the keys of a mixture-of-experts job."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.errors import IntentError, Key, Problem, any_of
from fabricdesign.intent.schema import Job, Workload
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div, counted, large_count_text

EXPERT_KEYS = (
    "experts",
    "experts_per_token",
    "expert_skew",
    "expert_layers",
    "active_parameters",
    "nodes_per_token",
    "dispatch_bytes",
    "token_copies",
)
# These two are DeepSeek-V3's (arXiv:2412.19437, section 4.2).
_EXPERTS = 256
_EXPERTS_PER_TOKEN = 8
_SHARE_OUTSIDE_EXPERTS = 1 / 3  # Attention holds 4 of a dense layer's 12 h^2 parameters.


@dataclass(frozen=True, kw_only=True)
class Experts:
    """A job's routed experts, with every default filled in."""

    parallel: int
    count: int
    per_token: int
    skew: float
    active_parameters: int
    nodes_per_token: int | None
    dispatch_bytes: int
    token_copies: str

    @property
    def per_gpu(self) -> int:
        return self.count // self.parallel


def keyed_jobs(workload: Workload) -> Iterator[tuple[Key, Job]]:
    """Give the workload's own job and then the others, each with its place in the intent."""
    yield ("workload",), workload
    for index, job in enumerate(workload.other_jobs):
        yield ("workload", "other_jobs", index), job


def has_experts(job: Job) -> bool:
    """Tell whether a job is a mixture of experts. Frameworks write `expert_parallel: 1` for a dense model too."""
    return job.expert_parallel is not None and (job.expert_parallel > 1 or job.experts is not None)


def experts_of(job: Job) -> Experts | None:
    """Fill in a job's experts, or give None for a dense model."""
    if not has_experts(job):
        return None
    assert job.expert_parallel
    count = job.experts or ceil_div(_EXPERTS, job.expert_parallel) * job.expert_parallel
    per_token = job.experts_per_token or min(_EXPERTS_PER_TOKEN, ceil_div(count, 4))
    total_over_active = _SHARE_OUTSIDE_EXPERTS + (1 - _SHARE_OUTSIDE_EXPERTS) * count / per_token
    return Experts(
        parallel=job.expert_parallel,
        count=count,
        per_token=per_token,
        skew=job.expert_skew or 1.0,
        active_parameters=job.active_parameters or round(job.parameters / total_over_active),
        nodes_per_token=job.nodes_per_token,
        dispatch_bytes=job.dispatch_bytes or 2,
        token_copies=job.token_copies or "per-node",
    )


def check_experts(workload: Workload, domain_gpus: int) -> None:
    """Refuse expert keys that contradict each other, or that a dense job would ignore."""
    problems: list[Problem] = []
    for key, job in keyed_jobs(workload):
        if experts := experts_of(job):
            problems += _expert_problems(key, job, experts, domain_gpus)
        elif stated := [name for name in EXPERT_KEYS if getattr(job, name) is not None]:
            fix = "add experts" if job.expert_parallel else "add expert_parallel"
            problems.append(Problem((*key, stated[0]), "has no effect on a dense model", f"{fix}, or leave it out"))
    if problems:
        raise IntentError(*problems)


def _expert_problems(key: Key, job: Job, experts: Experts, domain_gpus: int) -> Iterator[Problem]:
    if experts.count % experts.parallel:
        message = f"{experts.parallel:,} GPUs can't share {experts.count:,} experts evenly"
        yield Problem((*key, "experts"), message, f"use a multiple of {experts.parallel}, or change expert_parallel")
        return
    if experts.per_token >= experts.count:
        message = f"a token can't choose {experts.per_token} of {experts.count} experts"
        yield Problem(
            (*key, "experts_per_token"),
            message,
            f"use {experts.count - 1} or fewer",
            remedies=any_of((*key, "experts_per_token"), experts.count - 1),
        )
        return
    choice = f"{experts.per_token} of {experts.count:,} experts"
    if experts.skew > experts.count / experts.per_token:
        most = 100 * experts.count // experts.per_token / 100
        message = f"with {choice} a token, one that gets every token has {most:g} times the mean"
        yield Problem(
            (*key, "expert_skew"), message, f"use {most:g} or less", remedies=any_of((*key, "expert_skew"), f"{most:g}")
        )
    least_active = ceil_div(job.parameters * experts.per_token, experts.count)
    if not least_active <= experts.active_parameters < job.parameters:
        total = large_count_text(job.parameters)
        message = f"a token that visits {choice} can't use {large_count_text(experts.active_parameters)} of {total}"
        # Rounded up to the figures that are printed, so that the value works as written.
        last_figure = 10 ** max(0, len(str(least_active)) - 3)
        least = large_count_text(ceil_div(least_active, last_figure) * last_figure)
        fix = f"use at least {least} and less than {total}, or correct the experts"
        yield Problem((*key, "active_parameters"), message, fix, remedies=any_of((*key, "active_parameters"), least))
    least_nodes = ceil_div(experts.per_token, experts.per_gpu * min(domain_gpus, experts.parallel))
    if experts.nodes_per_token and experts.nodes_per_token < least_nodes:
        message = f"a token's {experts.per_token} experts don't fit {counted(experts.nodes_per_token, 'node')}"
        yield Problem(
            (*key, "nodes_per_token"),
            message,
            f"use {least_nodes} or more",
            remedies=any_of((*key, "nodes_per_token"), least_nodes),
        )
    if job.expert_layers and not job.layers:
        yield Problem((*key, "expert_layers"), "is a part of layers, which is not stated", "add layers")
    elif job.expert_layers and job.layers and job.expert_layers > job.layers:
        yield Problem(
            (*key, "expert_layers"),
            f"the model has only {job.layers} layers",
            f"use {job.layers} or fewer",
            remedies=any_of((*key, "expert_layers"), job.layers),
        )
