gpus: 256
oversubscription: 1:1
link_speed: 400G
tenants: [{name: a, servers: 1-20}, {name: b, servers: 16-32}]
