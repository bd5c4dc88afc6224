# 128 DGX H100 on SN5600 with SONiC: all of which are the defaults for 400G RoCE.
gpus: 1024
oversubscription: 1:1
link_speed: 400G
