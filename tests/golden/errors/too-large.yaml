gpus: 8192
oversubscription: 1:1
link_speed: 400G
switch: {ports: 16, speed: 400G}
