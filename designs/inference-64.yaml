# An inference pod that fits one switch. The review warns of that single point of failure.
name: inference-64
gpus: 64
oversubscription: 1:1
link_speed: 400G
server: hgx-8gpu-hopper-generic
topology: {style: tor}
