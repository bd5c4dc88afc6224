# ConnectX-8 gives two 400G Ethernet ports, so each GPU joins two separate networks.
# Laid out for twice the size: raising `gpus` later moves no cable.
name: b300-2048
gpus: 2048
oversubscription: 1:1
link_speed: 800G
server: dgx-b300
topology: {grow_to: 4096}
site: {rack_kw: 62, cooling: rear-door}
