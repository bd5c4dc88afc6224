# 8,192 H100s shared by four jobs like DeepSeek-V3's. Run `simulate` on it; see docs/simulation.md.
# Sections are those of the DeepSeek-V3 Technical Report, arXiv:2412.19437.
name: moe-8192
gpus: 8192
oversubscription: 1:1
link_speed: 400G
server: hgx-8gpu-hopper-generic
workload:
  jobs: 4
  placement: scattered        # a shared cluster's scheduler hands out whichever servers are free
  parameters: 671B            # abstract
  active_parameters: 37B      # abstract
  tokens_per_step: 62914560   # 4.2: 15,360 sequences of 4,096 tokens
  layers: 61                  # 4.2
  expert_layers: 58           # 4.2: all but the first three
  hidden_size: 7168           # 4.2
  experts: 256                # 4.2
  experts_per_token: 8        # 4.2
  nodes_per_token: 4          # 4.2
  tensor_parallel: 1          # 3.2
  pipeline_parallel: 16       # 3.2
  expert_parallel: 64         # 3.2
  data_parallel: 128          # 3.1: a job has 2,048 GPUs, so each expert has two copies
  dispatch_bytes: 1           # 3.3.3: FP8 to the experts, and BF16 back
  gradient_bytes: 4           # 3.3.3 keeps gradients in FP32; we assume that they are reduced so too
  micro_batch_tokens: 4096    # DeepEP's benchmark of this model's pretraining
  expert_skew: 1.5            # an assumption, not the paper's figure
  gpu_tflops: 495             # a rule of thumb, not the paper's figure: half of an H100's dense BF16 peak
  overlap_percent: 0          # the worst case; the paper's DualPipe (3.2.1) hides most communication
