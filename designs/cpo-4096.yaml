# Spines with co-packaged optics take no transceivers, but fix the leaves' uplinks as FR4.
name: cpo-4096
gpus: 4096
oversubscription: 1:1
link_speed: 400G
server: hgx-8gpu-hopper-generic
nic: bf3-b3140h-supernic
switch: {leaf: sn5600, spine: micas-m2-w6940-128x1-fr4}
