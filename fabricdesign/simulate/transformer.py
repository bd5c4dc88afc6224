"""What one training step of a dense transformer asks of each GPU, on any network."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.intent.schema import Workload

_ACTIVATION_BYTES = 2
_FLOPS_PER_PARAMETER_AND_TOKEN = 6  # Two forward, and four backward.
_WEIGHTS_PER_SQUARE = 12  # A layer of hidden size h holds about 12 h^2 parameters.
_WIDTH_PER_LAYER = 128  # GPT-3 has a hidden size of 12,288 over 96 layers.
_REDUCTIONS_PER_LAYER = 4  # Megatron-LM: after attention and after the MLP, forward and backward.


@dataclass(frozen=True, kw_only=True)
class TrainingStep:
    """One GPU's computing time and traffic in a step. `tensor`, `pipeline` and `data` are degrees of parallelism."""

    tensor: int
    pipeline: int
    data: int
    layers: int
    hidden_size: int
    compute_s: float
    tensor_bytes: float
    """The activations that are all-reduced within a tensor group."""
    pipeline_bytes: float
    """What is sent to each neighboring stage. The GPUs of a tensor group send a part each."""
    data_bytes: float
    """The gradients that are all-reduced among the model's copies."""

    @property
    def gpus(self) -> int:
        return self.tensor * self.pipeline * self.data


def dense_parameters(layers: int, hidden_size: int) -> int:
    """Estimate how many parameters a dense transformer of this shape has."""
    return _WEIGHTS_PER_SQUARE * layers * hidden_size**2


def _layers_and_hidden_size(workload: Workload) -> tuple[int, int]:
    """Take the model's shape from the workload, and estimate from its parameters whatever is not stated."""
    layers_times_square = workload.parameters / _WEIGHTS_PER_SQUARE
    if workload.hidden_size:
        likely_layers = layers_times_square / workload.hidden_size**2
    else:
        likely_layers = (layers_times_square / _WIDTH_PER_LAYER**2) ** (1 / 3)
    layers = workload.layers or max(workload.pipeline_parallel, round(likely_layers))
    hidden_size = workload.hidden_size or max(1, round((layers_times_square / layers) ** 0.5))
    return layers, hidden_size


def step_of(workload: Workload) -> TrainingStep:
    """Work out a step of a resolved intent's workload, in which every degree of parallelism is filled in."""
    tensor = workload.tensor_parallel
    pipeline = workload.pipeline_parallel
    data = workload.data_parallel
    assert tensor
    assert data
    layers, hidden_size = _layers_and_hidden_size(workload)
    flops = _FLOPS_PER_PARAMETER_AND_TOKEN * workload.parameters * workload.tokens_per_step
    activation_bytes = workload.tokens_per_step / data * hidden_size * _ACTIVATION_BYTES
    gradient_bytes = workload.parameters * workload.gradient_bytes / (tensor * pipeline)
    return TrainingStep(
        tensor=tensor,
        pipeline=pipeline,
        data=data,
        layers=layers,
        hidden_size=hidden_size,
        compute_s=flops / (tensor * pipeline * data * workload.gpu_tflops * 1e12),
        tensor_bytes=_REDUCTIONS_PER_LAYER * layers / pipeline * activation_bytes if tensor > 1 else 0,
        pipeline_bytes=activation_bytes / tensor if pipeline > 1 else 0,
        data_bytes=gradient_bytes if data > 1 else 0,
    )
