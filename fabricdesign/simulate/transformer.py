"""What one step of a dense transformer asks of each GPU, on any network."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.intent.schema import Workload

_ACTIVATION_BYTES = 2
_WEIGHTS_PER_SQUARE = 12  # A layer holds about 12 h^2 parameters.
_WIDTH_PER_LAYER = 128  # GPT-3 has 12,288 over 96.
_REDUCTIONS_PER_LAYER = 4  # Megatron-LM: after attention and after the MLP, forward and backward.


@dataclass(frozen=True)
class Step:
    tensor: int
    pipeline: int
    data: int
    layers: int
    hidden_size: int
    compute_s: float
    tensor_bytes: float
    """All-reduced within a tensor group."""
    pipeline_bytes: float
    """Sent to each neighboring stage. The GPUs of a tensor group send a part each."""
    data_bytes: float
    """All-reduced among the copies."""

    @property
    def gpus(self) -> int:
        return self.tensor * self.pipeline * self.data


def shape_parameters(layers: int, hidden_size: int) -> int:
    return _WEIGHTS_PER_SQUARE * layers * hidden_size**2


def _shape(workload: Workload) -> tuple[int, int]:
    squares, hidden = workload.parameters / _WEIGHTS_PER_SQUARE, workload.hidden_size
    guess = squares / hidden**2 if hidden else (squares / _WIDTH_PER_LAYER**2) ** (1 / 3)
    layers = workload.layers or max(workload.pipeline_parallel, round(guess))
    return layers, hidden or max(1, round((squares / layers) ** 0.5))


def step_of(workload: Workload) -> Step:
    """The workload is a resolved intent's."""
    tensor, pipeline, data = workload.tensor_parallel, workload.pipeline_parallel, workload.data_parallel
    assert tensor
    assert data
    layers, hidden_size = _shape(workload)
    activation_bytes = workload.tokens_per_step / data * hidden_size * _ACTIVATION_BYTES
    flops = 6 * workload.parameters * workload.tokens_per_step
    return Step(
        tensor,
        pipeline,
        data,
        layers,
        hidden_size,
        flops / (tensor * pipeline * data * workload.gpu_tflops * 1e12),
        _REDUCTIONS_PER_LAYER * layers / pipeline * activation_bytes * (tensor > 1),
        activation_bytes / tensor * (pipeline > 1),
        workload.parameters * workload.gradient_bytes / (tensor * pipeline) * (data > 1),
    )
