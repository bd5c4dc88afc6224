# Two generations of servers in one fabric, a spine of another model, and a server that is out of service.
name: mixed-1280
gpus: 1280
oversubscription: 1:1
link_speed: 400G
server_groups:
  - {server: dgx-h100, gpus: 1024}
  - {server: dgx-b200, gpus: 256}
devices:
  spine003: {switch: sn5610, nos: cumulus}
  server0007: {retired: true}
