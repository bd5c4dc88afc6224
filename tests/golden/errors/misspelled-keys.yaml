gpus: 256
oversubscription: 1:1
link_speed: 400G
topolgy: {planes: 2}
routing: {max_path: 8}
