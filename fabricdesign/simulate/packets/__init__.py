"""`simulate --packets`: a design and its traffic, run through the packet simulator."""
