"""`transports`: InfiniBand, hashed RoCE and sprayed RoCE for one workload, side by side."""
