gpus: 16
oversubscription: 4:1
link_speed: 400G
switch: sn5600
nos: cumulus
topology: {min_spines: 2}
management: true
tenants: [{name: red, servers: 1}, {name: blue, servers: 2}]
