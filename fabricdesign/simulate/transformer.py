"""What one training step of a transformer asks of each GPU, on any network.

For GPT-3 175B these formulas give the 5.5 GB of data-parallel and 6 MB of pipeline traffic in Alibaba's HPN paper. They
don't give its 560 MB for tensor parallelism: ours is 2.4 GB for one sequence.
"""

from __future__ import annotations

from fabricdesign.intent.experts import Experts, experts_of
from fabricdesign.intent.schema import Job
from fabricdesign.records import dataclass

_ACTIVATION_BYTES = 2
_FLOPS_PER_PARAMETER_AND_TOKEN = 6  # Two forward, and four backward.
_WEIGHTS_PER_SQUARE = 12  # A layer of hidden size h holds about 12 h^2 parameters.
_WIDTH_PER_LAYER = 128  # GPT-3 has a hidden size of 12,288 over 96 layers.
_REDUCTIONS_PER_LAYER = 4  # Megatron-LM: after attention and after the MLP, forward and backward.
_MICRO_BATCH_TOKENS = 4096
_FP8_SCALE_BYTES = 4 / 128  # One FP32 scale for 128 values (arXiv:2412.19437, section 3.3.2).


@dataclass(frozen=True, kw_only=True)
class ExpertStep:
    """What a mixture of experts adds to one GPU's step."""

    experts: Experts
    layers: int
    calls: float
    """The dispatches in a step, and as many combines. The backward pass of either is the other."""
    tokens_per_call: float
    dispatch_token_bytes: float
    combine_token_bytes: float
    copies: int
    """The GPUs that hold the same expert."""
    gradient_bytes: float
    """The gradients of the GPU's experts, which are all-reduced among those copies."""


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
    """The gradients that are all-reduced among the model's copies. Those of routed experts are not in it."""
    micro_batch_tokens: float
    micro_batches: float
    overlap_percent: float
    expert: ExpertStep | None

    @property
    def gpus(self) -> int:
        return self.tensor * self.pipeline * self.data

    @property
    def tensor_calls(self) -> float:
        return _REDUCTIONS_PER_LAYER * self.layers / self.pipeline * self.micro_batches

    def time_s(self, communication_s: float) -> float:
        """Give the time of a step whose exchanges take so long together."""
        hidden_s = min(self.overlap_percent / 100 * communication_s, self.compute_s)
        return self.compute_s + communication_s - hidden_s


def dense_parameters(layers: int, hidden_size: int) -> int:
    """Estimate how many parameters a dense transformer of this shape has."""
    return _WEIGHTS_PER_SQUARE * layers * hidden_size**2


def _layers_and_hidden_size(workload: Job, active_parameters: int) -> tuple[int, int]:
    """Take the model's shape from the workload, and estimate from its parameters whatever is not stated."""
    layers_times_square = active_parameters / _WEIGHTS_PER_SQUARE
    if workload.hidden_size:
        likely_layers = layers_times_square / workload.hidden_size**2
    else:
        likely_layers = (layers_times_square / _WIDTH_PER_LAYER**2) ** (1 / 3)
    layers = workload.layers or max(workload.pipeline_parallel, round(likely_layers))
    hidden_size = workload.hidden_size or max(1, round((layers_times_square / layers) ** 0.5))
    return layers, hidden_size


def step_of(workload: Job) -> TrainingStep:
    """Work out a step of a job in which every degree of parallelism is filled in."""
    tensor = workload.tensor_parallel
    pipeline = workload.pipeline_parallel
    data = workload.data_parallel
    assert tensor
    assert data
    experts = experts_of(workload)
    active_parameters = experts.active_parameters if experts else workload.parameters
    layers, hidden_size = _layers_and_hidden_size(workload, active_parameters)
    micro_batch_tokens = min(workload.micro_batch_tokens or _MICRO_BATCH_TOKENS, workload.tokens_per_step / data)
    micro_batches = workload.tokens_per_step / data / micro_batch_tokens

    expert_step = None
    expert_parameters: float = 0
    if experts:
        # The parameters that a token does not use are those of the experts that it does not visit.
        expert_parameters = (workload.parameters - active_parameters) / (1 - experts.per_token / experts.count)
        expert_layers = workload.expert_layers or layers
        scale_bytes = _FP8_SCALE_BYTES if experts.dispatch_bytes == 1 else 0
        expert_step = ExpertStep(
            experts=experts,
            layers=expert_layers,
            calls=2 * expert_layers / pipeline * micro_batches,
            tokens_per_call=micro_batch_tokens / tensor,
            dispatch_token_bytes=hidden_size * (experts.dispatch_bytes + scale_bytes),
            combine_token_bytes=hidden_size * _ACTIVATION_BYTES,
            copies=tensor * data // experts.parallel,
            gradient_bytes=expert_parameters * workload.gradient_bytes / (experts.parallel * pipeline),
        )

    flops = _FLOPS_PER_PARAMETER_AND_TOKEN * active_parameters * workload.tokens_per_step
    activation_bytes = workload.tokens_per_step / data * hidden_size * _ACTIVATION_BYTES
    gradient_bytes = max(0, workload.parameters - expert_parameters) * workload.gradient_bytes / (tensor * pipeline)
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
        micro_batch_tokens=micro_batch_tokens,
        micro_batches=micro_batches,
        overlap_percent=workload.overlap_percent,
        expert=expert_step,
    )
