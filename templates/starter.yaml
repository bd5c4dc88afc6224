# These three lines are a whole intent. `fabricdesign review` shows what it assumed for the rest.
gpus: 1024
oversubscription: 1:1     # down:up; or per tier: {leaf: 1:1, spine: 7:1}
link_speed: 400G          # per NIC, all planes together

# name: hall-a
# server: dgx-h100        # a catalog id, or generic: {gpus: 8}, or {gpus: 8, nics: 4}
# switch: sn5600          # a catalog id, generic {ports: 64, speed: 400G}, or {leaf: ..., spine: ..., core: ...}
# nos: sonic              # or cumulus, eos, junos, frr; or per tier: {leaf: ..., spine: ...}
# topology:
#   style: rail-optimized # or tor, rail-only
#   planes: 1
#   uplink_speed: 400G
#   min_spines: 2
#   striping: even        # or uneven: only the switches that the ports need
# frontend: true         # a network for storage and the outside
# management: true
# routing: {asn_start: 4200000000, mtu: 9216, max_paths: auto, load_balancing: ecmp, unnumbered: false}
# addressing: {loopbacks: 10.0.0.0/14, fabric_links: 10.64.0.0/10, host_links: 10.128.0.0/9}
# tenants:
#   - {name: research, servers: 1-96, vni: 10001}
#   - {name: product, servers: 97-128}
# lossless: {dscp: 26, priority: 3, cnp_dscp: 48, ecn: {min: 150KB, max: 1500KB}}
# site: {rack_kw: 45, cooling: air, racks_per_row: 16}
# cabling: {fiber: any, objective: cost}
# requirements: {min_bisection: 200T, budget: 3M, max_power_kw: 70, max_hops: 4}
