"""What `simulate` says of a training job. Every figure is an estimate."""

from __future__ import annotations

from fabricdesign.enums import LoadBalancing
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class Parallelism:
    tensor: int
    """The GPUs that share each layer."""
    pipeline: int
    """The stages into which the layers are split."""
    data: int
    """The copies of the model."""
    expert: int = 1
    """The GPUs of a stage that share a layer's experts. They are among those of `tensor` and `data`."""


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """The communication of one kind of parallelism in a step."""

    name: str
    """`tensor`, `pipeline` or `data`; with experts also `dispatch`, `combine` or `expert-data`."""
    size_bytes: float
    """What each GPU all-reduces, sends to each neighboring stage, or exchanges with experts over the network."""
    network_s: float
    """The time that the part on the network takes."""
    line_rate_s: float
    """The same, were the GPUs' links the only limit."""
    scale_up_s: float
    """The time that the part on scale-up links takes."""
    time_s: float
    """The longer of the times on the network and on scale-up links."""
    calls: float
    """The collective calls that it takes."""
    alone_network_s: float
    """`network_s`, were no other job running."""


@dataclass(frozen=True, kw_only=True)
class StepTime:
    """How long a step takes, as means over the trials and over like jobs, with all other jobs running."""

    trials: int
    """The number of trials."""
    time_s: float
    """The time of a whole step."""
    median_s: float
    """Its median."""
    worst_s: float
    """The longest in any trial."""
    alone_s: float
    """Its mean on the same servers, were no other job running."""
    compute_s: float
    """The time that a GPU computes in a step."""
    overlap_percent: float
    """How much of the communication may run while the GPUs compute."""
    exchanges: tuple[Exchange, ...]
    """The communication, by kind of parallelism."""
    tflops_per_gpu: float
    """What a GPU achieves over the whole step."""
    wait_share: float
    """The part of a step that an infinitely fast network would save."""
    wait_share_range: tuple[float, float]
    """The least and the greatest such share in any trial."""
    line_rate_wait_share: float
    """The same share, were every flow at line rate."""


@dataclass(frozen=True, kw_only=True)
class JobResult:
    """Like jobs that share the fabric."""

    jobs: int
    """How many of them run."""
    parameters: int
    """The model's parameters."""
    gpus: int
    """The GPUs that each takes."""
    parallelism: Parallelism
    """How each is split over them."""
    step: StepTime
    """How long a step takes."""


@dataclass(frozen=True, kw_only=True)
class InterruptionCause:
    name: str
    """`servers`, `server_links`, `leaves`, `uplinks` or `spines_and_cores`."""
    parts: int
    """How many such parts the job may use."""
    critical_parts: int
    """How many of them it can't do without."""
    mtbf_hours: float
    """The mean time between failures of one part."""
    interruptions_per_month: float
    """The failures that stop the job."""
    survived_per_month: float
    """The failures that are routed around."""


@dataclass(frozen=True, kw_only=True)
class Reliability:
    causes: tuple[InterruptionCause, ...]
    """What can fail, by kind of part."""
    interruptions_per_month: float
    """How often the job stops, for all causes together."""
    mtbf_s: float
    """The mean time between two such stops."""
    checkpoint_s: float
    """How long a checkpoint stops training."""
    restart_s: float
    """How long a restart takes."""
    checkpoint_interval_s: float
    """The best time to train from the end of one checkpoint to the start of the next."""
    useful_share: float
    """The share of time that goes into steps that are kept."""


@dataclass(frozen=True, kw_only=True)
class TrainingCost:
    currency: str
    """The currency of these amounts."""
    gpu_hour_price: float
    """The price of one GPU for an hour."""
    gpu_hour_price_estimated: bool
    """Whether that price is our estimate."""
    gpus_per_month: float
    """What the job's GPUs cost in a month."""
    waiting_per_month: float
    """The part of that which is lost to waiting on the network."""
    failures_per_month: float
    """The part which is lost to stops and checkpoints."""


@dataclass(frozen=True, kw_only=True)
class TrainingResult:
    parameters: int
    """The model's parameters."""
    tokens_per_step: int
    """The global batch, in tokens."""
    gpus: int
    """The GPUs that the job takes."""
    parallelism: Parallelism
    """How the job is split over them."""
    layers: int
    """The model's layers, stated or estimated."""
    hidden_size: int
    """The model's hidden size, stated or estimated."""
    load_balancing: LoadBalancing
    """The mode that was simulated."""
    queue_pairs: int
    """The flows between two GPUs."""
    scattered: bool
    """Whether the job's scale-up domains were picked at random."""
    jobs: int = 1
    """The jobs like this one. The other fields are for one of them."""
    active_parameters: int | None = None
    """The parameters that one token uses; null for a dense model."""
    blocked: str | None = None
    """Why the job can't run, in which case `step`, `reliability` and `cost` are null."""
    notes: tuple[str, ...]
    """Where the estimate departs from the design or the workload."""
    step: StepTime | None = None
    """How long a step takes."""
    other_jobs: tuple[JobResult, ...] = ()
    """One for each of `workload.other_jobs`."""
    reliability: Reliability | None = None
    """How often the job stops."""
    cost: TrainingCost | None = None
    """What waiting and stops cost."""
    assumptions: tuple[str, ...] = ()
    """What the estimate rests on, in sentences."""
