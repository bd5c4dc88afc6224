"""The `diff` command: what differs between two designs in parts, devices, cables, addresses and files."""
