"""The modules that hold rules on running configs, in the order in which their findings are listed."""

from __future__ import annotations

from types import ModuleType

from fabricdesign.existing.configs import (
    addresses,
    bandwidth,
    bgp_asns,
    bgp_gaps,
    bgp_neighbors,
    bgp_options,
    cnps,
    ecmp,
    ecn,
    evpn,
    gateways,
    host_vlans,
    link_settings,
    lossless,
    mlag,
    overlay,
    peers,
    references,
    routing_peers,
    shut_links,
    subnet_plan,
    tenant_peers,
    watchdog,
)

QOS_TOPICS: tuple[ModuleType, ...] = (lossless, ecn, cnps, watchdog, bandwidth, peers)
"""These share the search for RoCE's paths, and the others that for BGP sessions, so each group can have a core."""
ROUTING_TOPICS: tuple[ModuleType, ...] = (
    link_settings,
    host_vlans,
    shut_links,
    addresses,
    subnet_plan,
    bgp_neighbors,
    bgp_asns,
    bgp_options,
    bgp_gaps,
    ecmp,
    evpn,
    overlay,
    mlag,
    gateways,
    tenant_peers,
    routing_peers,
    references,
)
TOPICS = (*QOS_TOPICS, *ROUTING_TOPICS)
