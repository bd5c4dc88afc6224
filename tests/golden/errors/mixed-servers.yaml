gpus: 256
oversubscription: 1:1
link_speed: 400G
server_groups:
  - {server: dgx-h100, gpus: 64}
  - {server: dgx-b20, gpus: 64}
devices:
  fe-leaf001: {switch: sn561}
  spine002: {switch: sn5600, nos: junos}
  server0007: {rack_unit: 12}
