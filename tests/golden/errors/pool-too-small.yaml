gpus: 256
oversubscription: 1:1
link_speed: 400G
addressing: {fabric_links: 10.64.0.0/28}
