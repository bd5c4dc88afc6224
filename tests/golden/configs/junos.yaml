gpus: 16
oversubscription: 4:1
link_speed: 400G
switch: qfx5240-64od
nos: junos
topology: {min_spines: 2}
management: true
tenants: [{name: red, servers: 1}, {name: blue, servers: 2}]
