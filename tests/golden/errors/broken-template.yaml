gpus: 256
oversubscription: 1:1
link_speed: 400G
configs: {templates: {frr/extra.j2: '{{ switch.hostnam }}'}}
