gpus: 256
oversubscription: 1:1
link_speed: 400G
switch: sn560
server: dgx-h1000
