"""What `gpus.js` needs to find a GPU's links, and `routes.js` to work out the paths from them."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import Design
from fabricdesign.report.html.explorer.packing import JsonObject, packed, packed_steps
from fabricdesign.simulation.gpus import design_gpus

_NO_RAIL = -1


def gpu_data(design: Design) -> JsonObject:
    fabric = design.fabric
    gpus = design_gpus(design)
    servers, first_gpus = np.unique(gpus.server, return_index=True)
    endpoint = fabric.links.endpoint
    return {
        "per_server": fabric.rails * fabric.gpus_per_nic,
        "per_nic": fabric.gpus_per_nic,
        "servers": {
            "node": packed_steps(servers),
            "position": packed_steps(fabric.position[servers]),
            "domain": packed_steps(gpus.domain[first_gpus]),
            "tenant": packed(gpus.tenant[first_gpus]),
        },
        "tenants": [tenant.name for tenant in design.spec.tenants],
        "rail_of_link": packed(np.where(endpoint >= 0, fabric.endpoints.rail[endpoint], _NO_RAIL)),
        "routers": _router_data(design),
    }


def _router_data(design: Design) -> JsonObject | None:
    """Give each device's ASN and `max_paths`. InfiniBand has neither, and routes up and then down."""
    routing = design.gpu_network.routing
    if routing is None:
        return None
    return {"asn": packed_steps(routing.routers.asn), "max_paths": packed(routing.routers.max_paths)}
