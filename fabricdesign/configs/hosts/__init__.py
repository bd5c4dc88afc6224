"""What the servers must be told: addresses and routes, their NICs' QoS, and NCCL's settings."""
