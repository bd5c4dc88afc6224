#!/bin/sh
# Prints the line of nccl.conf that keeps NCCL to the GPU fabric's NICs, whose RDMA names only the server knows.
# Usage: sh nccl-devices.sh [INTERFACE...] >> /etc/nccl.conf
set -eu
sysfs=${SYSFS:-/sys}

fail() {
    echo "$0: $*" >&2
    exit 1
}

rdma_device() {
    [ -d "$sysfs/class/net/$1" ] || fail "there is no interface $1"
    set -- "$1" "$sysfs/class/net/$1/device/infiniband"/*
    [ -e "$2" ] || fail "$1 has no RDMA device: load its RDMA driver"
    [ $# -eq 2 ] || fail "$1 has several RDMA devices"
    echo "${2##*/}"
}

[ $# -gt 0 ] || set -- rail0 rail1 rail2 rail3 rail4 rail5 rail6 rail7
devices=
for interface; do
    devices=$devices,$(rdma_device "$interface")
done
echo "NCCL_IB_HCA==${devices#,}"
