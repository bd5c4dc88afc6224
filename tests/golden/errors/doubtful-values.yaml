gpus: 1.024
oversubscription: 1:3
link_speed: 50GB/s
