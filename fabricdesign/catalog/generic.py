"""Generic hardware for what-if designs, scaled from real parts. Every figure is an estimate."""

from __future__ import annotations

from fabricdesign.catalog.catalog import Catalog
from fabricdesign.catalog.parts import Nic, NicMode, Protocol, Server, Switch
from fabricdesign.units import ceil_div, counted, speed_text

GENERIC_PREFIX = "generic-"
GENERIC_NOS = "frr"
"""A generic Ethernet switch runs this OS, which may also be chosen for any real Ethernet switch."""
LINK_SPEEDS_GBPS = (100, 200, 400, 800, 1600)
MAX_GENERIC_PORTS = 1024
_MAX_RACK_UNITS = 16
_MIN_PRICE_USD = 100


def generic_switch(catalog: Catalog, ports: int, gbps: int, protocol: Protocol) -> Switch:
    """Make up a switch with a cage for each port. Its size, power and price are a real one's, scaled by capacity."""
    real = catalog.switches[catalog.defaults.generic_switch_like[gbps]]
    real_capacity_gbps = real.cages * real.cage.lanes * real.cage.lane_gbps
    scale = ports * gbps / real_capacity_gbps
    cage = catalog.defaults.generic_switch_cages[gbps]
    modes = []
    for split_gbps in LINK_SPEEDS_GBPS:
        split_ports = gbps // split_gbps
        if 1 <= split_ports <= cage.lanes:
            modes.append(f"{split_ports}x{split_gbps}")
    return Switch.model_validate(
        {
            "id": f"{GENERIC_PREFIX}{ports}x{gbps}g",
            "description": f"Generic switch, {ports} x {speed_text(gbps)}, estimated from the {real.id}",
            "protocol": protocol,
            "asic": "generic",
            "cages": ports,
            "cage": cage,
            "split_cage": catalog.defaults.generic_split_cages.get(gbps),
            "modes": modes,
            "rack_units": min(_MAX_RACK_UNITS, max(1, round(real.rack_units * scale))),
            "power_w": max(1, round(real.power_w * scale)),
            "price_usd": max(_MIN_PRICE_USD, round(real.price_usd * scale, -2)),
            "nos": [GENERIC_NOS if protocol == "ethernet" else "unmanaged"],
            "unconfirmed": ["cage", "power_w", "rack_units"],
        }
    )


def generic_nic(catalog: Catalog, links: int, gbps: int) -> Nic:
    """Make up a NIC with a cage for each link. It has a mode for each kind of cage that is fast enough."""
    cages = [cage for cage in catalog.defaults.generic_nic_cages if cage.lanes * cage.lane_gbps >= gbps]
    return Nic(
        id=f"{GENERIC_PREFIX}{links}x{gbps}g-nic",
        description=f"Generic NIC, {links} x {speed_text(gbps)}",
        cage=cages[0],
        modes=tuple(NicMode(links=links, gbps=gbps, cages=links, cage=cage) for cage in cages),
    )


def generic_server(catalog: Catalog, gpus: int, nic: Nic, gpus_per_nic: int = 1) -> Server:
    """Make up a server with this NIC. Its size and power are a real one's, scaled by the number of GPUs."""
    real = catalog.servers[catalog.defaults.generic_server_like]
    id_ = f"{GENERIC_PREFIX}{gpus}gpu"
    contents = f"{gpus} GPUs"
    if gpus_per_nic > 1:
        id_ += f"-{gpus // gpus_per_nic}nic"
        contents += f" on {counted(gpus // gpus_per_nic, 'NIC')}"
    return Server(
        id=id_,
        description=f"Generic server, {contents}, estimated from the {real.id}",
        gpus=gpus,
        gpus_per_nic=gpus_per_nic,
        nics=(nic.id,),
        rack_units=ceil_div(real.rack_units * gpus, real.gpus),
        power_kw=real.power_kw * gpus / real.gpus,
        cooling=real.cooling,
        scale_up_gbps=real.scale_up_gbps,
        unconfirmed=("power_kw", "rack_units", "scale_up_gbps"),
    )
