# Two small mixture-of-experts jobs on 256 H100s. Run `transports` on it; see docs/explore.md.
# The model is made up, and small so that the example runs in seconds.
name: moe-256
gpus: 256
oversubscription: 1:1
link_speed: 400G
server: hgx-8gpu-hopper-generic
topology: {style: tor}
workload:
  jobs: 2
  placement: scattered
  parameters: 30B
  active_parameters: 3B
  tokens_per_step: 4M
  hidden_size: 2048
  expert_parallel: 32
  micro_batch_tokens: 1024
  gpu_tflops: 495
