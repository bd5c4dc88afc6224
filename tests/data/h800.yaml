# The server of DeepEP's V1 benchmark. Its README gives the H800's NVLink as about 160 GB/s.
servers:
  - id: h800
    description: H800 server, 8 GPUs
    gpus: 8
    nics: [cx7-osfp]
    rack_units: 8
    power_kw: 10.2
    cooling: air
    scale_up_gbps: 1280
