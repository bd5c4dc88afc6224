# AMD servers with Broadcom NICs on QSFP-DD switches, shared by two teams.
name: mi300x-512
gpus: 512
oversubscription: 1:1
link_speed: 400G
server: mi300x-8gpu-generic
nic: thor2-p1400gd
switch: sn5400
tenants:
  - {name: research, servers: 1-40}
  - {name: product, servers: 41-64}
catalog:   # or the path of a file that holds these lines
  servers:
    - {id: mi300x-8gpu-generic, rack_units: 6, power_kw: 11}   # put in your OEM's figures
