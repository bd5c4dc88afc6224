# An intent that describes a switch of its own. The switch is made up.
gpus: 128
oversubscription: 1:1
link_speed: 400G
switch: acme-32
catalog:
  version: 1
  switches:
    - id: acme-32
      description: Acme 32 x 800G OSFP
      protocol: ethernet
      asic: Tomahawk 5
      cages: 32
      # `cage` decides which transceivers and cables fit, and `modes` how many ports the switch has.
      cage: {form: OSFP, heatsink: finned, lanes: 8, lane_gbps: 100}
      modes: [1x800G, 2x400G]
      buffer_bytes: 165660324
      cell_bytes: 254
      rack_units: 1
      power_w: 500
      price_usd: 25000
      # The first OS is the default, and gives the ports their names.
      nos: [eos]
