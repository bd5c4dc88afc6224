"""What each device takes of a rack. That follows from its own model, since two devices of one tier may differ."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

import numpy as np

from fabricdesign.catalog import PortMode, Server, Switch
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.model import LEAF, SERVER, Device, Fabric, Sizing
from fabricdesign.model.columns import distinct_rows


def device_power_w(spec: Spec, sizing: Sizing, fabric: Fabric) -> list[float]:
    """List the most that each device can draw: a server its rating, and a switch with its highest-power optics."""
    network = sizing.spec
    power_by_tier_w = [spec.loaded_power_w(network, tier) for tier in network.tiers[: fabric.tier.max()]]
    modes_by_switch = _modes_by_switch(fabric) if sizing.counted else {}
    power_by_use_w: dict[tuple[int, str, frozenset[PortMode]], float] = {}
    power_w = []
    for index, device in enumerate(fabric.devices):
        if isinstance(device.model, Server):
            power_w.append(1000 * device.model.power_kw)
        elif sizing.counted:
            modes = frozenset(modes_by_switch.get(index, ()))
            use = (device.tier, device.model.id, modes)
            if use not in power_by_use_w:
                power_by_use_w[use] = _loaded_power_w(spec, network, device, modes)
            power_w.append(power_by_use_w[use])
        else:
            power_w.append(power_by_tier_w[device.tier - LEAF])
    return power_w


def _modes_by_switch(fabric: Fabric) -> dict[int, list[PortMode]]:
    ends = np.flatnonzero(fabric.tier[fabric.end_device] != SERVER)
    examples = ends[distinct_rows(fabric.end_device[ends], fabric.port_mode[fabric.end_port[ends]])[0]]
    modes: dict[int, list[PortMode]] = {}
    for switch, port in zip(fabric.end_device[examples].tolist(), fabric.end_port[examples].tolist(), strict=True):
        modes.setdefault(switch, []).append(fabric.ports[port].mode)
    return modes


def _loaded_power_w(spec: Spec, network: FabricSpec, switch: Device, used_modes: Collection[PortMode]) -> float:
    """Find a switch's draw if each bank of cages were full of the highest-power transceiver of any mode it runs."""
    model = switch.model
    assert isinstance(model, Switch)
    tier = network.tiers[switch.tier - LEAF]
    modes = list(used_modes)
    if model.id == tier.switch.id:
        modes += [tier.down, tier.up]
    optics_w_by_bank: dict[int, float] = {}
    for mode in modes:
        optics_w = spec.loaded_power_w(network, replace(tier, switch=model, down=mode, up=mode)) - model.power_w
        optics_w_by_bank[mode.first_cage] = max(optics_w_by_bank.get(mode.first_cage, 0), optics_w)
    return model.power_w + sum(optics_w_by_bank.values())


def tray_number(spec: Spec, device: Device) -> int | None:
    """Give a tray's number within its rack-scale system, from 0, or None for any other device."""
    model = device.model
    if not isinstance(model, Server) or not model.rack or device.kind:
        return None
    group_starts = [0, *accumulate(group.servers for group in spec.fabric.server_groups[:-1])]
    group_start = group_starts[bisect_right(group_starts, device.position) - 1]
    return (device.position - group_start) % model.rack.servers


def system_of(spec: Spec, device: Device) -> int | None:
    """Name a tray's rack-scale system by the position of its first tray. It is None for any other device."""
    number = tray_number(spec, device)
    if number is None:
        return None
    return device.position - number


def has_all_its_servers(spec: Spec, gpu_servers: int, model: Server) -> bool:
    """Tell whether a rack has `servers_per_rack`, where the intent relies on that. Otherwise it takes what fits."""
    is_steered = spec.steering and spec.steering.margins.servers_per_rack
    if not (spec.intent.site.servers_per_rack or spec.intent.topology.racks_per_leaf or is_steered):
        return False
    return gpu_servers >= spec.site.servers_per_rack_by_model.get(model.id, spec.site.servers_per_rack)
