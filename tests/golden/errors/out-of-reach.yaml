gpus: 2048
oversubscription: 1:1
link_speed: 400G
cabling: {fiber: multi-mode}
site: {halls: 2, hall_distance_m: 300}
