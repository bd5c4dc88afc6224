version: 99
gpus: 256
oversubscription: 1:1
link_speed: 400G
