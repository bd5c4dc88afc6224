gpus: 256
oversubscription: 1:1
link_speed: 400G
name: hall a/b
tenants: [{name: 'a b'}]
