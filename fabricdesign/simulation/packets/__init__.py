"""A packet-level simulator, with shared buffers, PFC, ECN and DCQCN. Only `kernel` needs numba.

- Every packet is full, and is stored and forwarded. Buffer cells are not modeled.
- Each egress port has one FIFO, and marks a packet as it leaves. An ingress port pauses its peer at alpha times the
  pool's free bytes, then fills its headroom, and then drops.
- A NIC's queue pairs take turns. Each packet is acknowledged, and a marked one's acknowledgment is its CNP.
  Acknowledgments take no bandwidth. DCQCN has timers, and no byte counter.
- InfiniBand has credits for one virtual lane, and no congestion control.
- A collective is one message for each pair, for all of a ring's steps. Scale-up links take no time.
"""
