# NVIDIA's 127-node SuperPOD: the 128th server's ports go to the fabric manager.
name: h100-superpod
gpus: 1016
oversubscription: 1:1
link_speed: 400G
transport: infiniband
server: dgx-h100
switch: qm9700
tenants:
  - {name: training, servers: 1-96, pkey: '0x10'}
  - {name: staging, servers: 97-127, pkey: '0x20'}
cabling: {fiber: multi-mode, copper: false}
