# The facts of a made-up OS, as they would stand in fabricdesign/nos/data/acme.yaml.
title: Acme OS
runs_on_any_ethernet_switch: false

port_names:
  single_lane_cage: port{cage_from_1}
  whole_cage: port{cage_from_1}
  split_in_two: port{cage_from_1}.{port_from_1}
  split_further: port{cage_from_1}.{port_from_1}
layouts: {}
other_port_names: []
has_sku_port_aliases: false
management_port: oob0
loopback_interface: loop0
gateway_interface: hosts0

max_ip_mtu: 9000
negotiates_on_optics: false
evpn_sessions: on-links

uses_chip_buffer_profile: true
buffer_profiles:
- {asic: "", port_reserve_bytes: 0, lossless_share: 1.0, headroom_share: 0.0, alpha: 1.0,
   ecn_bytes: [150000, 1500000], ecn_fill_percent: null, ecn_probability_percent: 100}
headroom_ignores_cable_length: false

ansible_network_os: null
containerlab_node: frr
addresses_outside_frr_conf: false

configs:
  list_position: 6
  files:
    acme.conf: {template: acme/acme.conf.j2, syntax: lines, extra: acme/extra.j2, last_line: null}
  max_ecmp_paths: 64
  load_balancing: [ecmp]
  link_bandwidth_style: acme
  keeps_own_users: true
  operations: {bfd: false, graceful_restart: false, link_damping: false, queue_pair_hash: false, waits_for_chip: false}
  scripts: {load: null, zero_touch: null, drain: null, undrain: null}
  dhcp: {script_option: null, circuit_id: null, sends_serial: false}
  waits_for_border_router: false
  support_table: {breakout_and_fec: "No", hashing: "No", qos_through_vxlan: "No", headroom: "No", ecn_unit: "No",
                  telemetry: "No", checked_by: Nothing yet}
gnmi: null
