"""What-if hardware, scaled from real parts. Every figure is an estimate."""

from __future__ import annotations

from fabricdesign.catalog.catalog import Catalog
from fabricdesign.catalog.parts import Nic, NicMode, Protocol, Server, Switch
from fabricdesign.units import ceil_div, speed_text

GENERIC_PREFIX = "generic-"
LINK_SPEEDS_GBPS = (100, 200, 400, 800, 1600)


def generic_switch(catalog: Catalog, ports: int, gbps: int, protocol: Protocol) -> Switch:
    like = catalog.switches[catalog.defaults.generic_switch_like[gbps]]
    cage = catalog.defaults.generic_switch_cages[gbps]
    share = ports * gbps / (like.cages * like.cage.lanes * like.cage.lane_gbps)
    splits = [(gbps // slower, slower) for slower in LINK_SPEEDS_GBPS if slower <= gbps]
    return Switch.model_validate(
        {
            "id": f"{GENERIC_PREFIX}{ports}x{gbps}g",
            "description": f"Generic switch, {ports} x {speed_text(gbps)}, estimated from the {like.id}",
            "protocol": protocol,
            "asic": "generic",
            "cages": ports,
            "cage": cage,
            "split_cage": catalog.defaults.generic_split_cages.get(gbps),
            "modes": [f"{count}x{slower}" for count, slower in splits if count <= cage.lanes],
            "rack_units": min(16, max(1, round(like.rack_units * share))),
            "power_w": max(1, round(like.power_w * share)),
            "price_usd": max(100, round(like.price_usd * share, -2)),
            "nos": ["frr" if protocol == "ethernet" else "unmanaged"],
            "unconfirmed": ["cage", "power_w", "rack_units"],
        }
    )


def generic_nic(catalog: Catalog, links: int, gbps: int) -> Nic:
    """A cage for each link."""
    cages = [cage for cage in catalog.defaults.generic_nic_cages if cage.lanes * cage.lane_gbps >= gbps]
    return Nic(
        id=f"{GENERIC_PREFIX}{links}x{gbps}g-nic",
        description=f"Generic NIC, {links} x {speed_text(gbps)}",
        cage=cages[0],
        modes=tuple(NicMode(links=links, gbps=gbps, cages=links, cage=cage) for cage in cages),
    )


def generic_server(catalog: Catalog, gpus: int, nic: Nic) -> Server:
    like = catalog.servers[catalog.defaults.generic_server_like]
    return Server(
        id=f"{GENERIC_PREFIX}{gpus}gpu",
        description=f"Generic server, {gpus} GPUs, estimated from the {like.id}",
        gpus=gpus,
        nics=(nic.id,),
        rack_units=ceil_div(like.rack_units * gpus, like.gpus),
        power_kw=like.power_kw * gpus / like.gpus,
        cooling=like.cooling,
        scale_up_gbps=like.scale_up_gbps,
        unconfirmed=("power_kw", "rack_units", "scale_up_gbps"),
    )
