# Llama 3 405B on 16,384 H100s, in the shape of Meta's cluster. Run `simulate` on it; see docs/simulation.md.
name: llama3-405b-16384
gpus: 16384
oversubscription: {leaf: 1:1, spine: 7:1}
link_speed: 400G
server: hgx-8gpu-hopper-generic
switch:
  leaf: sn4700
  spine: {ports: 288, speed: 400G}   # stands for a modular chassis; the catalog has none
  core: sn5600
topology: {style: tor, racks_per_leaf: 1, pod_gpus: 3072}
site: {servers_per_rack: 2}
routing: {queue_pairs: 16}
workload:
  parameters: 405B
  tokens_per_step: 16M
  layers: 126
  hidden_size: 16384
  tensor_parallel: 8
  pipeline_parallel: 16
  data_parallel: 128
  gradient_bytes: 4   # Meta reduces gradients in FP32
  gpu_tflops: 495     # a rule of thumb, not Meta's figure: half of an H100's dense BF16 peak
