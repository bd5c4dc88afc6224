# DCQCN as simulators model it. None was measured on a NIC; they differ as much as the published settings do.
nic_models:
- id: nvidia
  description: NVIDIA's documented DCQCN defaults, but with a least rate of 100 Mb/s
  sources: [nv-dcqcn, mlxconfig-dcqcn, hpcc]
  compared: true
  alpha_period_us: 1
  alpha_gain: 0.0048828125  # 1 - 1019/1024
  decrease_period_us: 4
  increase_period_us: 300
  fast_recovery_steps: 1
  additive_increase_mbps: 5
  hyper_increase_mbps: 50
  min_rate_mbps: 100
- id: nvidiamin1
  description: NVIDIA's documented DCQCN defaults, with their least rate of 1 Mb/s
  sources: [nv-dcqcn, mlxconfig-dcqcn, hpcc]
  alpha_period_us: 1
  alpha_gain: 0.0048828125  # 1 - 1019/1024
  decrease_period_us: 4
  increase_period_us: 300
  fast_recovery_steps: 1
  additive_increase_mbps: 5
  hyper_increase_mbps: 50
  min_rate_mbps: 1
- id: nvidiaclamp
  description: As nvidia, with clamp_tgt_rate on
  sources: [nv-dcqcn, mlxconfig-dcqcn, hpcc]
  alpha_period_us: 1
  alpha_gain: 0.0048828125  # 1 - 1019/1024
  decrease_period_us: 4
  increase_period_us: 300
  fast_recovery_steps: 1
  additive_increase_mbps: 5
  hyper_increase_mbps: 50
  min_rate_mbps: 100
  clamps_target: true
- id: hpcc400
  description: The DCQCN preset of HPCC's simulator at 400G, which recovers faster
  sources: [hpcc]
  compared: true
  alpha_period_us: 1
  alpha_gain: 0.00390625
  decrease_period_us: 4
  increase_period_us: 300
  fast_recovery_steps: 1
  additive_increase_mbps: 80
  hyper_increase_mbps: 800
  min_rate_mbps: 1000
- id: hpcc400win
  description: As hpcc400, with a window that shrinks with the rate
  sources: [hpcc]
  compared: true
  alpha_period_us: 1
  alpha_gain: 0.00390625
  decrease_period_us: 4
  increase_period_us: 300
  fast_recovery_steps: 1
  additive_increase_mbps: 80
  hyper_increase_mbps: 800
  min_rate_mbps: 1000
  scales_window: true
- id: paper
  description: That simulator's preset for the timers of the DCQCN paper, which cut more slowly
  sources: [hpcc]
  compared: true
  alpha_period_us: 50
  alpha_gain: 0.00390625
  decrease_period_us: 50
  increase_period_us: 55
  fast_recovery_steps: 1
  additive_increase_mbps: 80
  hyper_increase_mbps: 800
  min_rate_mbps: 1000
