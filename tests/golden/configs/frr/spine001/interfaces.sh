#!/bin/sh
# spine001: the kernel devices that frr.conf expects. Run once at boot, before FRR starts.
set -eu
sysctl -qw net.ipv4.ip_forward=1 net.ipv4.fib_multipath_hash_policy=1

ip link set eth0 up
ip link set swp1s0 mtu 9216 up
ip link set swp1s1 mtu 9216 up
