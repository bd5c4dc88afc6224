# 32-port switches need a third tier here. Traffic that leaves a pod gets a third of the bandwidth.
name: three-tier-4096
gpus: 4096
oversubscription: {leaf: 1:1, spine: 3:1}
link_speed: 400G
switch: {leaf: sn4700, spine: sn4700, core: sn5400}
