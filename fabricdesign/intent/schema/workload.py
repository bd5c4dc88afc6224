"""The keys that describe a training job."""

from __future__ import annotations

from typing import Annotated

from fabricdesign.intent.schema.hardware import MAX_GPUS, Keys
from fabricdesign.intent.values import large_count, quantity, whole_number

_ParallelismDegree = Annotated[int, whole_number(1, MAX_GPUS)]
_Hours = Annotated[int, large_count(100, 10**12)]


class Workload(Keys):
    parameters: Annotated[int, large_count(10**6, 10**15)]
    """Of a dense transformer, such as `405B` or `4.05e11`."""
    tokens_per_step: Annotated[int, large_count(1000, 10**12)]
    """The global batch, such as `16M`."""
    gpu_tflops: Annotated[float, quantity("TFLOPs", 1, 100_000)]
    """What one GPU sustains when it waits for no communication. This is well below its peak."""
    tensor_parallel: _ParallelismDegree | None = None
    """GPUs that share each layer. Default: those of one server."""
    pipeline_parallel: _ParallelismDegree = 1
    """Stages that share the layers. Default: 1."""
    data_parallel: _ParallelismDegree | None = None
    """Copies of the model. Default: as many as fit the largest tenant."""
    layers: Annotated[int, whole_number(1, 10_000)] | None = None
    """Default: estimated from `parameters`."""
    hidden_size: Annotated[int, whole_number(64, 1_000_000)] | None = None
    """Default: estimated from `parameters`."""
    gradient_bytes: Annotated[int, whole_number(1, 8)] = 2
    """Of one gradient on the wire: 2 for BF16, 4 for FP32. Default: 2."""
    overlap_percent: Annotated[float, quantity("%", 0, 100)] = 0
    """Share of communication that runs while the GPUs compute. Default: 0, the worst case."""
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
