gpus: 256
oversubscription: 1:1
link_speed: 400G
tenants: research
topology: [tor]
site: {rack_kw: -5}
