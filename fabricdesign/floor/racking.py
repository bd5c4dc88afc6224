"""Fills racks up to their space and power."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fabricdesign.catalog.fit import modules_for
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec, TierSpec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Device, Fabric, Sizing
from fabricdesign.model.columns import greatest, least
from fabricdesign.units import ceil_div

_TOP_OF_RACK_SPAN = 4
"""A leaf whose servers fill no more racks than this stands among them, if there is room."""
_SHARED_RACK_SPAN = 12
"""Switches share a network rack if the middles of what they serve are no more server racks apart."""
_CABLE_MANAGER_UNITS = 1


@dataclass
class Load:
    """A rack's contents, before it has a place."""

    free_units: int
    free_w: float
    serves: tuple[int, int]
    """The first and last server rack that its devices serve."""
    lowest_units: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Switch:
    device: Device
    power_w: float
    first_rack: int
    last_rack: int

    @property
    def middle(self) -> float:
        return (self.first_rack + self.last_rack) / 2


def fill_racks(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> tuple[list[Load], list[Load]]:
    """Server racks, in server order; and network racks, from the leaves up."""
    site, servers = spec.site, networks[0][1].servers
    server_racks = [_empty(spec, rack, rack) for rack in range(ceil_div(len(servers), site.servers_per_rack))]
    for server in servers:
        rack = server_racks[server.position // site.servers_per_rack]
        _stack(rack, server, spec.fabric.host.server.power_kw * 1000, site.rack_units)
    network_racks: list[Load] = []
    for tier in (LEAF, SPINE, CORE):
        switches = [switch for sizing, fabric in networks for switch in _switches(spec, sizing, fabric, tier)]
        homeless = [s for s in switches if tier > LEAF or not _house_with_servers(s, server_racks, site.rack_units)]
        network_racks += _network_racks(spec, sorted(homeless, key=lambda switch: switch.middle))
    return server_racks, network_racks


def _empty(spec: Spec, first_rack: int, last_rack: int) -> Load:
    return Load(spec.site.rack_units, spec.site.rack_kw * 1000, (first_rack, last_rack))


def _stack(rack: Load, device: Device, power_w: float, rack_units: int) -> None:
    rack.lowest_units[device.name] = rack_units - rack.free_units + 1
    rack.free_units -= device.model.rack_units
    rack.free_w -= power_w


def _loaded_power_w(spec: Spec, sizing: Sizing, tier: TierSpec) -> float:
    """Media are chosen later, so allow for the hungriest module in every cage."""
    modules = [m for mode in (tier.down, tier.up) for m in modules_for(spec.catalog, mode, sizing.spec.protocol)]
    return tier.switch.power_w + tier.switch.cages * max((module.power_w for module in modules), default=0)


def _switches(spec: Spec, sizing: Sizing, fabric: Fabric, tier: int) -> list[_Switch]:
    links, count = fabric.links, len(fabric.devices)
    first = last = np.where(fabric.tier == SERVER, fabric.position // spec.site.servers_per_rack, 0)
    for below in range(tier):
        rows = fabric.link_tier == below
        first, last = (
            least(links.b[rows], first[links.a[rows]], count),
            greatest(links.b[rows], last[links.a[rows]], count),
        )
    power_w = _loaded_power_w(spec, sizing, sizing.spec.tiers[tier - LEAF])
    return [
        _Switch(fabric.devices[i], power_w, int(first[i]), int(last[i])) for i in np.flatnonzero(fabric.tier == tier)
    ]


def _house_with_servers(switch: _Switch, server_racks: list[Load], rack_units: int) -> bool:
    span = range(switch.first_rack, switch.last_rack + 1)
    for index in sorted(span, key=lambda index: abs(index - switch.middle)) if len(span) <= _TOP_OF_RACK_SPAN else ():
        rack = server_racks[index]
        if rack.free_units >= switch.device.model.rack_units and rack.free_w >= switch.power_w:
            _stack(rack, switch.device, switch.power_w, rack_units)
            return True
    return False


def _network_racks(spec: Spec, switches: list[_Switch]) -> list[Load]:
    """Filled from the top, which is nearest the tray."""
    racks: list[Load] = []
    opened_at = 0.0
    for switch in switches:
        model = switch.device.model
        if switch.power_w > spec.site.rack_kw * 1000 or model.rack_units > spec.site.rack_units:
            raise IntentError.at(
                ("site", "rack_kw"),
                f"a rack of {spec.site.rack_kw:g} kW and {spec.site.rack_units}U can't take one {model.id}, "
                f"which needs {model.rack_units}U and up to {switch.power_w / 1000:.1f} kW with its optics",
                "allow more, or choose a smaller switch",
            )
        fits = racks and racks[-1].free_units >= model.rack_units and racks[-1].free_w >= switch.power_w
        if not fits or switch.middle - opened_at > _SHARED_RACK_SPAN:
            racks.append(_empty(spec, switch.first_rack, switch.last_rack))
            opened_at = switch.middle
        rack = racks[-1]
        rack.lowest_units[switch.device.name] = rack.free_units - model.rack_units + 1
        rack.free_units -= model.rack_units + _CABLE_MANAGER_UNITS
        rack.free_w -= switch.power_w
        rack.serves = min(rack.serves[0], switch.first_rack), max(rack.serves[1], switch.last_rack)
    return racks
