# 16 GB300 NVL72 racks on InfiniBand XDR with 1.6T transceivers, with front-end and management networks.
name: gb300-1152
gpus: 1152
oversubscription: 1:1
link_speed: 800G
transport: infiniband
server: gb300-nvl72
frontend:
  oversubscription: 3:1
  storage: {nodes: 16, links: 4}
  border: {routers: 2, links: 4}
management: true
naming:
  server: nvl{rack:02}-tray{n:02}
