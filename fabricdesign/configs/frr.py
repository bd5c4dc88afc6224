"""Plain FRR on Linux: routing, and nothing of the chip."""

from __future__ import annotations

from fabricdesign.configs.platform import ConfigFile, Limit, Platform

_ROUTING_ONLY = Limit(
    "frr configs hold no breakout, speed, FEC, LLDP, QoS, PFC, ECN or telemetry",
    "set those with the switch's own tools, or name a real switch and its OS",
)

PLATFORM = Platform(
    "FRR",
    {
        "frr.conf": ConfigFile("frr/frr.conf.j2", extra="frr/extra.j2"),
        "interfaces.sh": ConfigFile("frr/interfaces.sh.j2"),
    },
    max_paths=256,
    load_balancing=("ecmp", "weighted"),
    weights_from="frr",
    features={
        "Breakout, FEC": "No",
        "Hashing": "Addresses and ports",
        "DSCP and ECN through VXLAN": "Yes",
        "Headroom": "No QoS",
        "ECN unit": "No QoS",
        "Telemetry": "No",
        "Checked by": "FRR's parser",
    },
    caveats=lambda _: [_ROUTING_ONLY],
)
