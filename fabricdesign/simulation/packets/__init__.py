"""A packet-level simulator, with shared buffers, PFC, ECN and DCQCN. Only `kernel` needs numba."""
