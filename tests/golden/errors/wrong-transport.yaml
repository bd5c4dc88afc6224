gpus: 256
oversubscription: 1:1
link_speed: 400G
transport: infiniband
nos: sonic
