gpus: 256
oversubscription: 1:1
link_speed: 400G
addressing: {loopbacks: 10.0.0.0/16, fabric_links: 10.0.0.0/20}
