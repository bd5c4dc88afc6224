# A what-if on generic hardware: each rail is its own network, with 800G uplinks. Configs are plain FRR.
name: rail-only
gpus: 2048
oversubscription: 2:1
link_speed: 400G
server: {gpus: 8}
switch: {ports: 32, speed: 800G}
topology: {style: rail-only, uplink_speed: 800G}
