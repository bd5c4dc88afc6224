"""The keys that describe training jobs."""

from typing import Annotated

from fabricdesign.intent.schema.hardware import MAX_GPUS, Keys
from fabricdesign.intent.values import choice, large_count, quantity, whole_number

_ParallelismDegree = Annotated[int, whole_number(1, MAX_GPUS)]
_Hours = Annotated[int, large_count(100, 10**12)]
_Parameters = Annotated[int, large_count(10**6, 10**15)]
_Layers = Annotated[int, whole_number(1, 10_000)]


class Job(Keys):
    parameters: _Parameters
    """Of a transformer, with all its experts, such as `405B` or `4.05e11`."""
    tokens_per_step: Annotated[int, large_count(1000, 10**12)]
    """The global batch, such as `16M`."""
    gpu_tflops: Annotated[float, quantity("TFLOPs", 1, 100_000)]
    """What one GPU sustains when it waits for no communication. This is well below its peak."""
    tensor_parallel: _ParallelismDegree | None = None
    """GPUs that share each layer. Default: those of one server, or 1 with experts."""
    pipeline_parallel: _ParallelismDegree = 1
    """Stages that share the layers. Default: 1."""
    data_parallel: _ParallelismDegree | None = None
    """Copies of the model. Default: as many as fit. Each of `other_jobs` must state it."""
    layers: _Layers | None = None
    """Default: estimated from `parameters`."""
    hidden_size: Annotated[int, whole_number(64, 1_000_000)] | None = None
    """Default: estimated from `parameters`."""
    gradient_bytes: Annotated[int, whole_number(1, 8)] = 2
    """Of one gradient on the wire: 2 for BF16, 4 for FP32. Default: 2."""
    overlap_percent: Annotated[float, quantity("%", 0, 100)] = 0
    """Share of communication that runs while the GPUs compute. Default: 0, the worst case."""
    micro_batch_tokens: Annotated[int, large_count(1, 10**9)] | None = None
    """What a copy of the model works on at once, which sets the size of messages. Default: 4,096."""
    expert_parallel: _ParallelismDegree | None = None
    """GPUs of one stage that share a layer's experts. It must divide tensor x data. Default: a dense model."""
    experts: Annotated[int, whole_number(2, MAX_GPUS)] | None = None
    """Routed experts in a layer. Default: 256, rounded up to a multiple of `expert_parallel`."""
    experts_per_token: Annotated[int, whole_number(1, 64)] | None = None
    """Routed experts that a token visits in a layer. Default: 8, or a quarter of `experts` if that is fewer."""
    expert_skew: Annotated[float, quantity("", 1, 999)] | None = None
    """Tokens that a layer's busiest expert gets in a micro-batch, over the mean. Default: 1, an even load."""
    expert_layers: _Layers | None = None
    """Layers that have experts. Default: all."""
    active_parameters: _Parameters | None = None
    """Parameters that one token uses. Default: estimated, with a third of them outside the routed experts."""
    nodes_per_token: _ParallelismDegree | None = None
    """The most scale-up domains that a token's experts may be in. Default: no limit."""
    dispatch_bytes: Annotated[int, whole_number(1, 4)] | None = None
    """Of one value sent to an expert: 1 for FP8, to which its scales are added, or 2 for BF16. Default: 2."""
    token_copies: Annotated[str, choice("per-node", "per-expert")] | None = None
    """How often a token crosses the network: `per-node` (DeepEP) or `per-expert` (NCCL). Default: `per-node`."""
    jobs: Annotated[int, whole_number(1, 256)] = 1
    """Jobs like this one that run at once, each on servers of its own. Default: 1."""


class Workload(Job):
    other_jobs: tuple[Job, ...] = ()
    """Jobs of other shapes that share the fabric, each with the keys from `parameters` to `jobs`. Default: none."""
    placement: Annotated[str, choice("packed", "scattered")] = "packed"
    """`packed` side by side, or `scattered` over scale-up domains at random. Default: `packed`."""
    gpu_hour_price: Annotated[float, quantity("", 0, 1_000_000)] | None = None
    """In the prices' currency. Default: 2 US dollars, an estimate."""
    checkpoint_s: Annotated[float, quantity("s", 0.1, 86_400)] = 60
    """How long training stands still for a checkpoint. Default: 60, an estimate."""
    restart_s: Annotated[float, quantity("s", 0, 86_400)] = 600
    """From a failure until training runs again. Default: 600, an estimate."""
    server_mtbf_hours: _Hours | None = None
    """Mean time between one server's failures. Default: 3,692 for 8 GPUs, from Meta's research cluster."""
    link_mtbf_hours: _Hours | None = None
    """The same for a link with its transceivers. Default: about 1.28M, from Alibaba's HPN."""
    switch_mtbf_hours: _Hours | None = None
    """The same for a switch. Default: about 1.43M, from Alibaba's HPN."""
