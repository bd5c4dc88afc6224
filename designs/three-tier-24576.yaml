# The shape of Meta's Llama 3 cluster: a leaf for each rack of two servers, eight pods, and 7:1 between pods.
name: three-tier-24576
gpus: 24576
oversubscription: {leaf: 1:1, spine: 7:1}
link_speed: 400G
server: hgx-8gpu-hopper-generic
switch:
  leaf: sn4700
  spine: {ports: 288, speed: 400G}   # stands for a modular chassis; the catalog has none
  core: sn5600
topology: {style: tor, racks_per_leaf: 1, pod_gpus: 3072}
site: {servers_per_rack: 2}
