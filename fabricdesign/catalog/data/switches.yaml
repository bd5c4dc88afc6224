# Prices are round planning estimates, not quotes. Where a vendor publishes no power, it is estimated at 18 W per Tb/s.
# On Tomahawk 5, two cages share a pipeline of ten ports, so an 8-way split leaves the next cage empty.
# Some SONiC SKUs are missing because upstream lacks them. It has only lossy SKUs for the SN5610N, only the
# liquid-cooled SN6600-LD and a simulator, no platform folder for the AIS800, and no lossless buffer table for the
# 7060DX5-64S or for the 7060X6 at 1x800G, at 8x100G or with two speeds.
# The lane maps were extracted from upstream by script. The YANG models don't check lanes, so tests compare those of the
# SN5600, SN4700 and 7060X6 with their platform.json. Broadcom's default of 64 next hops is documented for Tomahawk 5,
# and assumed for 4 and 6.
switches:
- id: sn5600
  description: NVIDIA SN5600, 64 x 800G OSFP
  vendor: NVIDIA
  order:
  - {number: 920-9N42F-00RI-7C0, airflow: c2p, unconfirmed: [airflow]}
  status: end of life
  protocol: ethernet
  asic: Spectrum-4
  adaptive: [spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100, max_module_w: 18}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 256
  table_limits: {routes: 82000}
  buffer_bytes: 158229504
  cell_bytes: 192
  spectrum_generation: 4
  rack_units: 2
  power_w: 940
  power_supplies: 2
  price_usd: 40000
  nos: [sonic, cumulus]
  sonic:
    platform: x86_64-nvidia_sn5600-r0
    hwsku: ACS-SN5600
    first_lanes: [0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136, 144, 152, 160, 168, 176,
      184, 192, 200, 208, 216, 224, 232, 240, 248, 256, 264, 272, 280, 288, 296, 304, 312, 320, 328, 336, 344, 352,
      360, 368, 376, 384, 392, 400, 408, 416, 424, 432, 440, 448, 456, 464, 472, 480, 488, 496, 504]
    breakouts: ['1x800G[400G,200G,100G,50G,40G,25G,10G]', '2x400G[200G,100G,50G,40G,25G,10G]',
      '4x200G[100G,50G,25G,10G]']
    service_ports: [{name: Ethernet512, lane: 512, gbps: 25}]
  sources: [nv-catalog, nv-sn5000, nv-100g, cumulus, sonic, power, cumulus-tables, sn5600-nvue]
  note: 18 W a module needs both 3 kW supplies.
  unconfirmed: [status]
- id: sn5600d
  description: NVIDIA SN5600D, 64 x 800G OSFP, DC busbar
  vendor: NVIDIA
  order:
  - {number: 920-9N42F-00RI-KC0, airflow: c2p, supply: DC, unconfirmed: [number, airflow]}
  protocol: ethernet
  asic: Spectrum-4
  adaptive: [spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100, max_module_w: 18}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 256
  table_limits: {routes: 82000}
  buffer_bytes: 158229504
  cell_bytes: 192
  spectrum_generation: 4
  rack_units: 2
  power_w: 940
  price_usd: 40000
  nos: [cumulus]
  sources: [nv-catalog, cumulus-platforms, power, cumulus-tables]
  unconfirmed: [buffer_bytes, cage, double_modes, max_ports, modes]
  note: The unconfirmed figures are the SN5600's. Community SONiC has no platform folder for it.
- id: sn5610
  description: NVIDIA SN5610, 64 x 800G OSFP
  vendor: NVIDIA
  part_number: 920-9N42F-00RI-3C1
  order:
  - {number: 920-9N42F-00RI-3C1, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: ethernet
  asic: Spectrum-4
  adaptive: [spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 256
  table_limits: {routes: 82000}
  buffer_bytes: 158229504
  cell_bytes: 192
  spectrum_generation: 4
  rack_units: 2
  power_w: 900
  power_supplies: 4
  price_usd: 40000
  nos: [cumulus, sonic]
  sources: [nv-catalog, sonic, power, quote, cumulus-tables]
  unconfirmed: [cage, double_modes]
- id: sn5400
  description: NVIDIA SN5400, 64 x 400G QSFP-DD
  vendor: NVIDIA
  order:
  - {number: 920-9N42C-00RB-7C0, airflow: c2p, unconfirmed: [number, airflow]}
  - {number: 920-9N42C-00FB-7C0, airflow: p2c, unconfirmed: [number, airflow]}
  protocol: ethernet
  asic: Spectrum-4
  adaptive: [spray]
  cages: 64
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50, max_module_w: 12}
  modes: [1x400G, 2x200G, 4x100G, 1x100G]
  max_ports: 256
  table_limits: {routes: 82000}
  buffer_bytes: 158229504
  cell_bytes: 192
  spectrum_generation: 4
  rack_units: 2
  power_w: 670
  power_supplies: 2
  price_usd: 20000
  nos: [sonic, cumulus]
  sonic:
    platform: x86_64-nvidia_sn5400-r0
    hwsku: ACS-SN5400
    first_lanes: [0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136, 144, 152, 160, 168, 176,
      184, 192, 200, 208, 216, 224, 232, 240, 248, 256, 264, 272, 280, 288, 296, 304, 312, 320, 328, 336, 344, 352,
      360, 368, 376, 384, 392, 400, 408, 416, 424, 432, 440, 448, 456, 464, 472, 480, 488, 496, 504]
    breakouts: ['1x400G[200G,100G,50G,40G,25G,10G]', '2x200G[100G,50G,40G,25G,10G]', '4x100G[50G,25G,10G]']
    service_ports: [{name: Ethernet512, lane: 512, gbps: 25}, {name: Ethernet520, lane: 520, gbps: 25}]
  sources: [nv-catalog, nv-sn5000, cumulus, sonic, cumulus-tables]
  unconfirmed: [power_w]
  note: Every fourth cage allows 21 W; the lower limit is used for all.
- id: sn4700
  description: NVIDIA SN4700, 32 x 400G QSFP-DD
  vendor: NVIDIA
  part_number: MSN4700-WS2RC
  order:
  - {number: 920-9N301-00RB-0C0, legacy: MSN4700-WS2RC, airflow: c2p, unconfirmed: [number, legacy, airflow]}
  - {number: 920-9N301-00FB-0C0, legacy: MSN4700-WS2FC, airflow: p2c, unconfirmed: [number, legacy, airflow]}
  - {number: 920-9N301-00RB-NC0, legacy: MSN4700-WSARC, supply: DC, unconfirmed: [number, legacy]}
  protocol: ethernet
  asic: Spectrum-3
  cages: 32
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50}
  modes: [1x400G, 2x200G, 4x100G, 1x100G]
  max_ports: 128
  table_limits: {routes: 82000}
  buffer_bytes: 60817392
  cell_bytes: 144
  spectrum_generation: 3
  rack_units: 1
  power_w: 630
  power_supplies: 2
  price_usd: 10000
  nos: [sonic, cumulus]
  sonic:
    platform: x86_64-mlnx_msn4700-r0
    hwsku: ACS-MSN4700
    first_lanes: [0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136, 144, 152, 160, 168, 176,
      184, 192, 200, 208, 216, 224, 232, 240, 248]
    breakouts: ['1x400G[200G,100G,50G,40G,25G,10G,1G]', '2x200G[100G,50G,40G,25G,10G,1G]', '4x100G[50G,25G,10G,1G]']
  sources: [nv-catalog, cumulus, sonic, quote, cumulus-tables]
  unconfirmed: [power_w]
- id: sn6600
  description: NVIDIA SN6600, 64 x 1.6T OSFP
  vendor: NVIDIA
  part_number: 920-9N63F-00RI-3C0
  order:
  - {number: 920-9N63F-00RI-3C0, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: ethernet
  asic: Spectrum-6
  adaptive: [spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 200}
  modes: [1x800G, 2x800G, 4x400G, 8x200G, 8x100G, 2x400G, 4x200G]
  fallback_modes: [2x400G, 4x200G]
  max_ports: 512
  buffer_bytes: 226492416
  cell_bytes: 256
  spectrum_generation: 6
  rack_units: 3
  power_w: 1800
  power_supplies: 4
  price_usd: 80000
  nos: [cumulus, sonic]
  sources: [nv-catalog, netbox, sonic]
  unconfirmed: [cage, fallback_modes, power_w]
  note: It has no 1x1.6T mode. Buffer and modes are those of the liquid-cooled SN6600-LD. A cage that faces
    100G lanes runs at half its capacity. Its SONiC platform has those modes, but no list of optics for them was read.
- id: sn6810-ld
  description: NVIDIA SN6810-LD, 128 x 800G co-packaged optics
  vendor: NVIDIA
  protocol: ethernet
  asic: Spectrum-6
  adaptive: [spray]
  cages: 128
  cage: {form: CPO, lanes: 4, lane_gbps: 200, optics: cpo-800g-dr4-mmc}
  modes: [1x800G, 2x400G, 4x200G]
  max_ports: 512
  buffer_bytes: 226492416
  cell_bytes: 256
  spectrum_generation: 6
  rack_units: 2
  power_w: 1800
  power_supplies: 0
  cooling: liquid
  price_usd: 160000
  nos: [cumulus, sonic]
  sonic:
    platform: x86_64-nvidia_sn6810_ld-r0
    hwsku: ACS-SN6810_LD
    first_lanes: [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60, 64, 68, 72, 76, 80, 84, 88, 92, 96,
      100, 104, 108, 112, 116, 120, 124, 128, 132, 136, 140, 144, 148, 152, 156, 160, 164, 168, 172, 176, 180, 184,
      188, 192, 196, 200, 204, 208, 212, 216, 220, 224, 228, 232, 236, 240, 244, 248, 252, 256, 260, 264, 268, 272,
      276, 280, 284, 288, 292, 296, 300, 304, 308, 312, 316, 320, 324, 328, 332, 336, 340, 344, 348, 352, 356, 360,
      364, 368, 372, 376, 380, 384, 388, 392, 396, 400, 404, 408, 412, 416, 420, 424, 428, 432, 436, 440, 444, 448,
      452, 456, 460, 464, 468, 472, 476, 480, 484, 488, 492, 496, 500, 504, 508]
    breakouts: [1x800G, '2x400G[200G]', '4x200G[100G]']
    cages_per_index: 8
    service_ports: [{name: Ethernet512, lane: 512, gbps: 100, alias: etp129a, index: 17},
      {name: Ethernet513, lane: 513, gbps: 100, alias: etp129b, index: 17}]
    spectrum_profiles:
      ingress_lossless: {dynamic_th: 1}
      ingress_lossy: {dynamic_th: 0}
      ingress_lossy_port: {dynamic_th: 4}
      egress_lossless: {dynamic_th: 7}
      egress_lossy: {dynamic_th: 1}
      q_lossy: {size_bytes: 2048, dynamic_th: 0}
  sources: [nv-catalog, sonic, sn6000-ld]
  unconfirmed: [cage, power_w]
  note: A cage here is an MMC-12 fiber connector.
- id: qm9700
  description: NVIDIA QM9700, 32 x 800G OSFP InfiniBand
  vendor: NVIDIA
  order:
  - {legacy: MQM9700-NS2R, airflow: c2p, unconfirmed: [legacy]}
  - {number: 920-9B210-00FN-0M0, legacy: MQM9700-NS2F, airflow: p2c, unconfirmed: [number, legacy]}
  protocol: infiniband
  asic: Quantum-2
  cages: 32
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100, max_module_w: 17}
  modes: [2x400G, 4x200G]
  max_ports: 128
  credit_bytes: 131072
  rack_units: 1
  power_w: 747
  power_supplies: 2
  power_inlet: C14
  price_usd: 20000
  nos: [mlnx-os]
  sources: [nv-qm97, nv-100g, netbox, power, ib-credits, mlnx-long-haul, h200-notes, qm-list]
  unconfirmed: [credit_bytes, max_ports, nos]
  note: QM9790 is the same switch without management. Its credits are the standard's for one virtual lane; the chip may
    grant more, but we found no figure from NVIDIA.
- id: q3400-ra
  description: NVIDIA Q3400-RA, 72 x 1.6T OSFP InfiniBand
  vendor: NVIDIA
  part_number: 920-9B36F-00RX-8S0
  order:
  - {number: 920-9B36F-00RX-8S0, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: infiniband
  asic: Quantum-3
  cages: 72
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 200}
  modes: [2x800G]
  manager_port: fnm1
  max_ports: 144
  credit_bytes: 524288
  rack_units: 4
  power_w: 2900
  power_supplies: 8
  power_inlet: C20
  price_usd: 90000
  nos: [nvos]
  sources: [netbox, nv-xdr, nv-catalog, power, ib-credits, mlnx-long-haul]
  unconfirmed: [credit_bytes, power_w]
  note: A port is spread over four chips, and each is taken to grant the standard's credits for one virtual lane.
- id: q3200-ra
  description: NVIDIA Q3200-RA, two separate switches of 18 x 1.6T OSFP InfiniBand in one box
  vendor: NVIDIA
  order:
  - {number: 920-9B34F-00RX-FS0, airflow: c2p, supply: AC, unconfirmed: [number, airflow]}
  protocol: infiniband
  asic: Quantum-3
  cages: 18
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 200}
  modes: [2x800G]
  has_twin: true
  max_ports: 36
  credit_bytes: 131072
  rack_units: 2
  power_w: 862
  power_supplies: 4
  price_usd: 50000
  nos: [nvos]
  sources: [nv-catalog, xdr-manual, nvos-tests, power, ib-credits]
  unconfirmed: [credit_bytes]
  note: Cages and ports are those of switch A; size, power and price are the box's. Its NDR mode is not modeled, nor is
    fnm1, since no source says which of the two switches has that port.
- id: q3450-ld
  description: NVIDIA Q3450-LD, 144 x 800G co-packaged optics InfiniBand, DC busbar
  vendor: NVIDIA
  order:
  - {number: 920-9B36M-00MX-8ES, supply: DC, unconfirmed: [number]}
  protocol: infiniband
  asic: Quantum-3
  cages: 144
  cage: {form: CPO, lanes: 4, lane_gbps: 200, optics: cpo-800g-dr4-mpo}
  modes: [1x800G]
  manager_port: fnm1
  max_ports: 144
  credit_bytes: 524288
  rack_units: 4
  power_w: 4300
  cooling: liquid
  price_usd: 180000
  nos: [nvos]
  sources: [nv-catalog, xdr-manual, nvos-tests, ib-credits, mlnx-long-haul]
  unconfirmed: [credit_bytes, power_w]
  note: A cage here is an MPO-12 fiber connector. The power is its maximum, with the optics.
- id: 7060x6-64pe
  description: Arista 7060X6-64PE, 64 x 800G OSFP
  vendor: Arista
  part_number: DCS-7060X6-64PE-F
  order:
  - {number: DCS-7060X6-64PE-F, airflow: c2p, unconfirmed: [number]}
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 320
  max_ecmp: 128
  table_limits: {adaptive_groups: 128}
  buffer_bytes: 165660324
  cell_bytes: 254
  rack_units: 2
  power_w: 640
  power_supplies: 2
  price_usd: 40000
  nos: [eos, sonic]
  sonic:
    platform: x86_64-arista_7060x6_64pe
    hwsku: Arista-7060X6-64PE-O128S2
    first_lanes: [17, 1, 9, 25, 57, 41, 33, 49, 89, 73, 65, 81, 121, 105, 97, 113, 153, 137, 129, 145, 185, 169, 161,
      177, 217, 201, 193, 209, 249, 233, 225, 241, 273, 257, 265, 281, 313, 297, 289, 305, 345, 329, 321, 337, 377,
      361, 353, 369, 409, 393, 385, 401, 441, 425, 417, 433, 473, 457, 449, 465, 505, 489, 481, 497]
    breakouts: [2x400G]
    max_ecmp: 128
    lossless_priorities: [3, 4]
    ecn_bytes: [131072, 262144]
    service_ports: [{name: Ethernet512, lane: 513, gbps: 10}, {name: Ethernet513, lane: 515, gbps: 10}]
    shared_pool:
      pool_bytes: 166115492
      headroom_bytes: 29423360
      ingress_lossy: {static_th_bytes: 167546528}
      egress_lossless: {static_th_bytes: 167546528}
      egress_lossy: {size_bytes: 1778, dynamic_th: 0}
      headroom: [[400, 5, 18796, 0, 612140, 0, 3556], [400, 40, 18796, 0, 612140, 0, 3556],
        [400, 150, 18796, 0, 612140, 0, 3556]]
    other_skus:
    - hwsku: Arista-7060X6-64PE-256x200G
      breakouts: [4x200G]
      max_ecmp: 256
      lossless_priorities: [3, 4]
      shared_pool:
        pool_bytes: 121964196
        headroom_bytes: 29520896
        egress_mode: static
        ingress_lossy: {static_th_bytes: 167546528}
        egress_lossless: {static_th_bytes: 125995684}
        egress_lossy: {size_bytes: 1778, dynamic_th: 1}
        headroom: [[200, 5, 18796, 0, 300990, 0, 3556], [200, 40, 18796, 0, 300990, 0, 3556]]
  sources: [netbox, cisco-sg2, sonic, arista-800, eos-dlb]
  unconfirmed: [cage, cell_bytes, double_modes, max_ecmp, max_ports, nos, power_w]
- id: 7060dx5-64s
  description: Arista 7060DX5-64S, 64 x 400G QSFP-DD
  vendor: Arista
  order:
  - {number: DCS-7060DX5-64S-F, airflow: c2p, unconfirmed: [number]}
  protocol: ethernet
  asic: Tomahawk 4
  adaptive: [flowlet]
  cages: 64
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50}
  modes: [1x400G, 2x200G, 4x100G]
  max_ports: 256
  max_ecmp: 128
  table_limits: {adaptive_groups: 128}
  buffer_bytes: 114000000
  cell_bytes: 254
  rack_units: 2
  power_w: 500
  power_supplies: 2
  price_usd: 20000
  nos: [eos, sonic]
  sonic:
    platform: x86_64-arista_7060dx5_64s
    hwsku: Arista-7060DX5-64S
    max_ecmp: 64
    first_lanes: [17, 9, 49, 33, 81, 65, 113, 97, 145, 129, 177, 161, 209, 193, 241, 233, 281, 257, 305, 289, 337,
      321, 369, 353, 401, 385, 433, 417, 465, 449, 481, 505, 1, 25, 57, 41, 89, 73, 121, 105, 153, 137, 185, 169, 217,
      201, 249, 225, 273, 265, 313, 297, 345, 329, 377, 361, 409, 393, 441, 425, 473, 457, 497, 489]
    breakouts: ['1x400G[200G,100G,50G,40G,25G,10G]']
    aliases: ethernet
    service_ports: [{name: Ethernet512, lane: 515, gbps: 10}, {name: Ethernet513, lane: 513, gbps: 10}]
  sources: [sonic, eos-dlb, netbox]
  unconfirmed: [buffer_bytes, cage, cell_bytes, max_ecmp, max_ports, nos, power_w, rack_units]
- id: 7804r3
  description: Arista 7804R3 chassis bundle, with a supervisor, 6 fabric modules and 6 AC supplies; line cards apart
  vendor: Arista
  order:
  - {number: DCS-7804R3-BND, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: ethernet
  asic: Jericho 2C+
  cages: 144
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50}
  modes: [1x400G, 2x200G, 4x100G]
  line_cards: {part: 7800r3a-36d-lc, cages: 36, first_slot: 3, slots: 4}
  max_ecmp: 128
  latency_ns: 4000
  rack_units: 10
  power_w: 4500
  price_usd: 100000
  nos: [eos]
  sources: [arista-7800, arista-7800-parts, arista-drivers, netbox]
  unconfirmed: [asic, latency_ns, max_ecmp, modes, power_w]
  note: 144 x 400G QSFP-DD on four line cards. The power is 533 W for each card, and an estimate for the rest. Its deep
    buffers belong to each chip, and are not modeled; nor is the failure of one card.
- id: 7050dx4-32s
  description: Arista 7050DX4-32S, 32 x 400G QSFP-DD
  vendor: Arista
  order:
  - {number: DCS-7050DX4-32S-F, airflow: c2p}
  - {number: DCS-7050DX4-32S-R, airflow: p2c}
  protocol: ethernet
  asic: Trident 4
  cages: 32
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50}
  modes: [1x400G, 2x200G, 4x100G, 1x100G]
  max_ports: 128
  buffer_bytes: 132000000
  rack_units: 1
  power_w: 353
  power_supplies: 2
  price_usd: 10000
  nos: [eos]
  sources: [netbox, arista-7050x4]
  unconfirmed: [asic]
- id: 7050sx3-48yc8
  description: Arista 7050SX3-48YC8, 48 x 25G SFP28
  vendor: Arista
  order:
  - {number: DCS-7050SX3-48YC8-F, airflow: c2p}
  - {number: DCS-7050SX3-48YC8-R, airflow: p2c}
  protocol: ethernet
  asic: Trident 3
  cages: 48
  cage: {form: SFP28, lanes: 1, lane_gbps: 25}
  modes: [1x25G]
  buffer_bytes: 32000000
  rack_units: 1
  power_w: 150
  power_supplies: 2
  price_usd: 10000
  nos: [eos]
  sources: [netbox, arista-7050x3, sonic]
  unconfirmed: [power_w]
  note: The management spine for 7010tx-48. Its eight 100G QSFP28 cages are left free.
- id: 7010tx-48
  description: Arista 7010TX-48, 48 x 1G RJ45 and 4 x 25G SFP28
  vendor: Arista
  order:
  - {number: DCS-7010TX-48-F, airflow: c2p}
  - {number: DCS-7010TX-48-R, airflow: p2c}
  protocol: ethernet
  asic: Trident 3
  cages: 48
  cage: {form: RJ45, lanes: 1, lane_gbps: 1}
  modes: [1x1G]
  uplinks: {cages: 4, cage: {form: SFP28, lanes: 1, lane_gbps: 25}, modes: [1x25G]}
  rack_units: 1
  power_w: 91
  power_supplies: 2
  power_inlet: C14
  price_usd: 5000
  nos: [eos]
  sources: [netbox]
  unconfirmed: [asic]
  note: Its uplinks need a spine with 25G ports, such as 7050sx3-48yc8. Ask Arista which license covers BGP.
- id: 7060xe7-64ps
  description: Arista 7060XE7-64PS, 64 x 1.6T OSFP
  vendor: Arista
  protocol: ethernet
  asic: Tomahawk 6
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 200}
  modes: [1x1.6T, 2x800G, 4x400G, 8x200G]
  max_ports: 512
  rack_units: 4
  power_w: 1800
  price_usd: 80000
  nos: [eos]
  sources: [xe7]
  unconfirmed: [cage, max_ports, modes, power_w]
  note: Announced for Q4 2026.
- id: 7220-ixr-h6-64
  description: Nokia 7220 IXR-H6-64, 64 x 1.6T OSFP
  vendor: Nokia
  protocol: ethernet
  asic: Tomahawk 6
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 200}
  modes: [1x1.6T, 2x800G, 4x400G, 8x200G, 1x800G, 2x400G, 4x200G, 8x100G]
  rack_units: 4
  power_w: 1800
  power_supplies: 4
  price_usd: 80000
  nos: [sonic]
  sonic:
    platform: x86_64-nokia_ixr7220_h6_64-r0
    hwsku: Nokia-IXR7220-H6-64
    max_ecmp: 64
    first_lanes: [9, 1, 49, 57, 73, 65, 113, 121, 137, 129, 177, 185, 201, 193, 241, 249, 265, 257, 305, 313, 329,
      321, 369, 377, 393, 385, 433, 441, 457, 449, 497, 505, 25, 17, 33, 41, 89, 81, 97, 105, 153, 145, 161, 169, 217,
      209, 225, 233, 281, 273, 289, 297, 345, 337, 353, 361, 409, 401, 417, 425, 473, 465, 481, 489]
    breakouts: [1x1600G, 2x800G, 4x400G, 8x200G, 1x800G, 2x400G, 4x200G, 8x100G]
    aliases: ethernet
    service_ports: [{name: Ethernet512, lane: 514, gbps: 10}, {name: Ethernet513, lane: 515, gbps: 10}]
    shared_pool:
      pool_bytes: 161176208
      headroom_bytes: 29520896
      ingress_lossy: {dynamic_th: -1}
      egress_lossless: {dynamic_th: 3}
      egress_lossy: {dynamic_th: -4}
      headroom: [[100, 5, 1248, 2288, 165568, 0, 2288], [100, 40, 1248, 2288, 177632, 0, 2288],
        [100, 300, 1248, 2288, 268736, 0, 2288], [400, 5, 1248, 2288, 307848, 0, 2288],
        [400, 40, 1248, 2288, 330200, 0, 2288], [400, 300, 1248, 2288, 499618, 0, 2288],
        [800, 5, 1248, 2288, 572516, 0, 2288], [800, 40, 1248, 2288, 614172, 0, 2288],
        [800, 300, 1248, 2288, 929132, 0, 2288]]
  sources: [sonic]
  unconfirmed: [asic, cage, power_w, rack_units]
- id: qfx5240-64od
  description: Juniper QFX5240-64OD, 64 x 800G OSFP
  vendor: Juniper
  part_number: QFX5240-64OD-AO
  order:
  - {number: QFX5240-64OD-AO, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  first_cage: 0
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 256
  table_limits: {adaptive_groups: 128}
  buffer_bytes: 165200000
  cell_bytes: 254
  rack_units: 2
  power_w: 900
  price_usd: 40000
  nos: [junos]
  sources: [jnpr-hw, buffers, jvd, junos-dlb, juniper-notes]
  unconfirmed: [cage, cell_bytes, double_modes, max_ports, modes, power_w]
- id: qfx5240-64qd
  description: Juniper QFX5240-64QD, 64 x 800G QSFP-DD
  vendor: Juniper
  part_number: QFX5240-64QD-AO
  order:
  - {number: QFX5240-64QD-AO, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  first_cage: 0
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 256
  table_limits: {adaptive_groups: 128}
  buffer_bytes: 165200000
  cell_bytes: 254
  rack_units: 2
  power_w: 900
  price_usd: 40000
  nos: [junos]
  sources: [jnpr-hw, buffers, jvd, junos-dlb, juniper-notes]
  unconfirmed: [cage, cell_bytes, double_modes, max_ports, modes, power_w]
- id: qfx5230-64cd
  description: Juniper QFX5230-64CD, 64 x 400G QSFP-DD
  vendor: Juniper
  part_number: QFX5230-64CD-AFO
  order:
  - {number: QFX5230-64CD-AFO, airflow: c2p, supply: AC, unconfirmed: [number]}
  - {number: QFX5230-64CD-AFI, airflow: p2c, supply: AC, unconfirmed: [number]}
  - {number: QFX5230-64CD-D-AFO, airflow: c2p, supply: DC, unconfirmed: [number]}
  - {number: QFX5230-64CD-D-AFI, airflow: p2c, supply: DC, unconfirmed: [number]}
  protocol: ethernet
  asic: Tomahawk 4
  adaptive: [flowlet]
  cages: 64
  first_cage: 0
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50}
  modes: [1x400G, 2x200G, 4x100G]
  max_ports: 256
  table_limits: {adaptive_groups: 128}
  buffer_bytes: 112000000
  cell_bytes: 254
  rack_units: 2
  power_w: 500
  price_usd: 20000
  nos: [junos]
  sources: [jnpr-hw, buffers, jvd, junos-dlb, juniper-notes]
  unconfirmed: [cage, cell_bytes, max_ports, modes, power_w]
- id: n9364e-sg2-o
  description: Cisco N9364E-SG2-O, 64 x 800G OSFP
  vendor: Cisco
  part_number: N9364E-SG2-O
  protocol: ethernet
  asic: Silicon One G200
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G, 8x100G]
  max_ports: 512
  buffer_bytes: 256000000
  rack_units: 2
  power_w: 995
  price_usd: 40000
  nos: [nxos]
  sources: [cisco-sg2]
  unconfirmed: [cage, max_ports, modes, nos, power_w]
- id: n9364e-sg2-q
  description: Cisco N9364E-SG2-Q, 64 x 800G QSFP-DD
  vendor: Cisco
  part_number: N9364E-SG2-Q
  protocol: ethernet
  asic: Silicon One G200
  cages: 64
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G, 8x100G]
  max_ports: 512
  buffer_bytes: 256000000
  rack_units: 2
  power_w: 995
  price_usd: 40000
  nos: [nxos]
  sources: [cisco-sg2]
  unconfirmed: [cage, max_ports, modes, nos, power_w]
- id: n9364d-gx2a
  description: Cisco N9364D-GX2A, 64 x 400G QSFP-DD
  vendor: Cisco
  part_number: N9K-C9364D-GX2A
  protocol: ethernet
  asic: Cloud Scale LS25600
  cages: 64
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 50}
  modes: [1x400G, 2x200G, 4x100G]
  max_ports: 256
  max_ecmp: 64
  buffer_bytes: 120000000
  rack_units: 2
  power_w: 1324
  price_usd: 20000
  nos: [nxos]
  sources: [netbox, buffers]
  unconfirmed: [cage, max_ecmp, max_ports, modes, nos, power_w]
- id: ais800-64d
  description: Edgecore AIS800-64D, 64 x 800G QSFP-DD
  vendor: Edgecore
  part_number: AS9817-64D
  order:
  - {number: AS9817-64D-O-AC-F, airflow: c2p, supply: AC, unconfirmed: [number]}
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: QSFP-DD, lanes: 8, lane_gbps: 100, max_module_w: 30}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 320
  buffer_bytes: 165000000
  cell_bytes: 254
  rack_units: 2
  power_w: 900
  power_supplies: 2
  price_usd: 40000
  nos: [sonic]
  sources: [ipinfusion, netbox]
  unconfirmed: [buffer_bytes, cell_bytes, double_modes, nos, power_w]
- id: ais800-64o
  description: Edgecore AIS800-64O, 64 x 800G OSFP
  vendor: Edgecore
  part_number: AS9817-64O-O-AC-F
  order:
  - {number: AS9817-64O-O-AC-F, airflow: c2p, supply: AC, unconfirmed: [number, airflow]}
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G]
  double_modes: [8x100G]
  max_ports: 320
  buffer_bytes: 165000000
  cell_bytes: 254
  rack_units: 2
  power_w: 900
  price_usd: 40000
  nos: [sonic]
  sources: [netbox]
  unconfirmed: [asic, buffer_bytes, cage, cell_bytes, double_modes, max_ports, modes, nos, power_w]
- id: z9864f-on
  description: Dell Z9864F-ON, 64 x 800G OSFP
  vendor: Dell
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G, 1x400G, 2x200G, 4x100G]
  double_modes: [8x100G]
  max_ports: 320
  max_ecmp: 128
  buffer_bytes: 162539680
  cell_bytes: 254
  rack_units: 2
  power_w: 900
  power_supplies: 2
  price_usd: 40000
  nos: [sonic]
  sonic:
    platform: x86_64-dell_z9864f-r0
    hwsku: Dell-Z9864f-O64
    max_ecmp: 128
    first_lanes: [1, 17, 33, 49, 65, 81, 97, 113, 129, 145, 161, 177, 193, 209, 233, 249, 257, 273, 297, 313, 329,
      345, 361, 377, 393, 409, 425, 441, 457, 473, 489, 505, 25, 9, 57, 41, 89, 73, 121, 105, 153, 137, 185, 169, 217,
      201, 241, 225, 281, 265, 305, 289, 337, 321, 369, 353, 401, 385, 433, 417, 465, 449, 497, 481]
    breakouts: [1x800G, 2x400G(8), 4x200G, 1x400G(8), 2x200G(8), 4x100G(8), 8x100G]
    service_ports: [{name: Ethernet512, lane: 515, gbps: 25}, {name: Ethernet513, lane: 516, gbps: 25}]
    shared_pool:
      pool_bytes: 162539680
      headroom_bytes: 33374584
      egress_mode: static
      ingress_lossy: {static_th_bytes: 165867080}
      egress_lossless: {static_th_bytes: 165867080}
      egress_lossy: {size_bytes: 1778, dynamic_th: 0}
      headroom: [[100, 5, 18796, 0, 147066, 0, 3556], [100, 40, 18796, 0, 160274, 0, 3556],
        [100, 300, 18796, 0, 258572, 0, 3556], [200, 5, 18796, 0, 229362, 0, 3556],
        [200, 40, 18796, 0, 255778, 0, 3556], [200, 300, 18796, 0, 452374, 0, 3556],
        [400, 5, 18796, 0, 393192, 0, 3556], [400, 40, 18796, 0, 446024, 0, 3556],
        [400, 300, 18796, 0, 839216, 0, 3556], [800, 5, 18796, 0, 729488, 0, 3556],
        [800, 40, 18796, 0, 835406, 0, 3556], [800, 300, 18796, 0, 1621536, 0, 3556]]
  sources: [dell, sonic]
  unconfirmed: [asic, cage, cell_bytes, double_modes, max_ecmp, max_ports, power_w]
- id: ds5000
  description: Celestica DS5000, 64 x 800G OSFP
  vendor: Celestica
  protocol: ethernet
  asic: Tomahawk 5
  adaptive: [flowlet, spray]
  cages: 64
  cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
  modes: [1x800G, 2x400G, 4x200G, 1x400G, 2x200G, 4x100G]
  double_modes: [8x100G]
  max_ports: 320
  pipelines: {pattern: [1, 2, 2, 1], max_ports: 10}
  buffer_bytes: 165000000
  cell_bytes: 254
  rack_units: 2
  power_w: 900
  price_usd: 40000
  nos: [broadcom-sonic]
  sources: [hedgehog, ocp]
  unconfirmed: [buffer_bytes, cage, cell_bytes, power_w, rack_units]
- id: micas-m2-w6940-128x1-fr4
  description: Micas M2-W6940-128X1-FR4, 128 x 400G co-packaged optics
  vendor: Micas
  protocol: ethernet
  asic: Tomahawk 5 Bailly (CPO)
  adaptive: [flowlet, spray]
  cages: 128
  cage: {form: CPO, lanes: 4, lane_gbps: 100, optics: cpo-400g-fr4-lc}
  modes: [1x400G]
  max_ports: 128
  buffer_bytes: 162539680
  cell_bytes: 254
  rack_units: 4
  power_w: 900
  price_usd: 80000
  nos: [sonic]
  sonic:
    platform: x86_64-micas_m2-w6940-128x1-fr4-r0
    hwsku: M2-W6940-128X1-FR4
    max_ecmp: 64
    first_lanes: [1, 5, 9, 13, 17, 21, 25, 29, 33, 37, 41, 45, 49, 53, 57, 61, 65, 69, 73, 77, 81, 85, 89, 93, 97,
      101, 105, 109, 113, 117, 121, 125, 129, 133, 137, 141, 145, 149, 153, 157, 161, 165, 169, 173, 177, 181, 185,
      189, 193, 197, 201, 205, 209, 213, 217, 221, 225, 229, 233, 237, 241, 245, 249, 253, 257, 261, 265, 269, 273,
      277, 281, 285, 289, 293, 297, 301, 305, 309, 313, 317, 321, 325, 329, 333, 337, 341, 345, 349, 353, 357, 361,
      365, 369, 373, 377, 381, 385, 389, 393, 397, 401, 405, 409, 413, 417, 421, 425, 429, 433, 437, 441, 445, 449,
      453, 457, 461, 465, 469, 473, 477, 481, 485, 489, 493, 497, 501, 505, 509]
    breakouts: [1x400G]
    cages_per_index: 2
    cages_per_parent: 2
    shared_pool:
      pool_bytes: 162539680
      headroom_bytes: 33374584
      egress_mode: static
      ingress_lossy: {static_th_bytes: 165867080}
      egress_lossless: {static_th_bytes: 165867080}
      egress_lossy: {size_bytes: 1778, dynamic_th: 0}
      headroom: [[400, 5, 18796, 0, 393192, -2, 3556], [400, 40, 18796, 0, 446024, -2, 3556],
        [400, 300, 18796, 0, 839216, -2, 3556]]
    caveat: the configs have the ports Ethernet0, 4, 8 and the 64 transceivers of its platform.json, where the SKU's
      port_config.ini has Ethernet0, 1, 2 and 128
  sources: [sonic]
  unconfirmed: [cage, cell_bytes, max_ports, power_w, rack_units]
  note: A cage here is a duplex LC connector; the far end must be FR4.
- id: sn2201
  description: NVIDIA SN2201, 48 x 1G RJ45 and 4 x 100G QSFP28
  vendor: NVIDIA
  part_number: MSN2201-CB2RC
  order:
  - {number: 920-9N110-00R1-0C0, legacy: MSN2201-CB2RC, airflow: c2p, unconfirmed: [number, legacy]}
  - {number: 920-9N110-00F1-0C0, legacy: MSN2201-CB2FC, airflow: p2c, unconfirmed: [number, legacy, airflow]}
  protocol: ethernet
  asic: Spectrum
  cages: 48
  cage: {form: RJ45, lanes: 1, lane_gbps: 1}
  modes: [1x1G]
  uplinks: {cages: 4, cage: {form: QSFP28, lanes: 4, lane_gbps: 25}, modes: [1x100G]}
  table_limits: {routes: 64000}
  buffer_bytes: 16000000
  cell_bytes: 96
  spectrum_generation: 1
  rack_units: 1
  power_w: 98
  power_supplies: 2
  price_usd: 5000
  nos: [sonic, cumulus]
  sonic:
    platform: x86_64-nvidia_sn2201-r0
    hwsku: ACS-SN2201
    first_lanes: [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60, 64, 68, 72, 76, 80, 84, 88, 92, 96,
      100, 104, 108, 112, 116, 120, 124, 128, 132, 136, 140, 144, 148, 152, 156, 160, 164, 168, 172, 176, 180, 184,
      188, 192, 196, 200, 204]
    breakouts: ['1x1000[100,10]', '1x100G[50G,40G,25G,10G]']
  sources: [nv-catalog, sonic, quote, cumulus-tables, h200-notes]
  unconfirmed: [buffer_bytes, power_w]
