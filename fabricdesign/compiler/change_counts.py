"""Counts how a design differs from its baseline, and what the other striping would change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fabricdesign.compiler.networks import restriped_gpu_fabric
from fabricdesign.compiler.standing import standing_devices
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName, Striping
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER, Design, Fabric, Ints
from fabricdesign.model.change import Change, LinkWork, NetworkChange, RewiringTrade

_LARGE_SWITCH_SAVING = 0.05
_LARGE_MOVE_SAVING = 0.5
_MOST_CAGES = 2**16
_SHARES_PER_CAGE = 1680
"""Every number of ports into which a cage can be split divides this."""


def change_from(spec: Spec, baseline: Design, networks: Sequence[WiredNetwork]) -> Change:
    """Count the links that stay, move, go and come in each network that the baseline has too."""
    changes = {}
    trade = None
    for network in networks:
        if not network.proof:
            continue
        standing = baseline.networks[network.name].fabric
        work = _link_work(standing, network.fabric)
        changes[network.name] = NetworkChange(
            kept_links=len(standing.links) - work.move - work.remove,
            link_work=work,
            proof=network.proof,
            added_devices=_added_devices(standing, network),
            replaced_switches=_replaced_switches(standing, network.fabric),
        )
        if network.name == NetworkName.GPU and spec.fabric.striping == Striping.EVEN:
            trade = large_rewiring_trade(spec, baseline, network)
    gpu_fabric = next(network.fabric for network in networks if network.name == NetworkName.GPU)
    return Change(
        baseline_gpus=baseline.gpus,
        networks=changes,
        rewiring_trade=trade,
        taken_manager_ports=tuple(gpu_fabric.cabled_among(baseline.gpu_network.manager_ports)),
    )


def large_rewiring_trade(spec: Spec, baseline: Design, changed: WiredNetwork) -> RewiringTrade | None:
    """Make the same change to the GPU fabric with the other striping, and compare the two if uneven saves enough."""
    standing = baseline.gpu_network.fabric
    even = changed
    uneven = changed
    try:
        if spec.fabric.striping == Striping.UNEVEN:
            even = restriped_gpu_fabric(spec, baseline, Striping.EVEN)
        elif _buys_or_moves(standing, changed):
            uneven = restriped_gpu_fabric(spec, baseline, Striping.UNEVEN)
        else:
            return None
    except IntentError:
        return None  # The other striping can't make this change, so there is nothing to choose.
    trade = RewiringTrade(
        baseline_switches=len(standing.switches),
        even_switches=len(even.fabric.switches),
        uneven_switches=len(uneven.fabric.switches),
        even_moves=_link_work(standing, even.fabric).move,
        uneven_moves=_link_work(standing, uneven.fabric).move,
    )
    saves_switches = trade.even_switches - trade.uneven_switches >= _LARGE_SWITCH_SAVING * trade.even_switches
    saves_moves = trade.even_moves - trade.uneven_moves >= max(1, _LARGE_MOVE_SAVING * trade.even_moves)
    return trade if saves_switches or saves_moves else None


def _buys_or_moves(standing: Fabric, changed: WiredNetwork) -> bool:
    assert changed.proof
    return changed.proof.moved_links > 0 or len(changed.fabric.switches) > len(standing.switches)


def _link_work(standing: Fabric, fabric: Fabric) -> LinkWork:
    """Pair links as `diff` does: by their lower end, and those that are left by their upper end."""
    old_lower, old_upper = _end_places(standing, np.arange(len(standing.devices)))
    new_lower, new_upper = _end_places(fabric, standing_devices(standing, fabric))
    _, old_rows, new_rows = np.intersect1d(old_lower, new_lower, return_indices=True)
    by_upper_end = len(np.intersect1d(np.delete(old_upper, old_rows), np.delete(new_upper, new_rows)))
    paired = len(old_rows) + by_upper_end
    return LinkWork(
        move=int((old_upper[old_rows] != new_upper[new_rows]).sum()) + by_upper_end,
        remove=len(standing.links) - paired,
        add=len(fabric.links) - paired,
    )


def _end_places(fabric: Fabric, number_by_device: Ints) -> list[Ints]:
    """Number the faceplate places of the links' lower ends, and of their upper ends. A new device's are negative."""
    first_share = np.array([_SHARES_PER_CAGE * port.slot // port.mode.ports for port in fabric.ports], np.int64)
    links = fabric.links
    return [
        (number_by_device[device] * _MOST_CAGES + fabric.port_cage[port]) * _SHARES_PER_CAGE + first_share[port]
        for device, port in ((links.a, links.a_port), (links.b, links.b_port))
    ]


def _added_devices(standing: Fabric, network: WiredNetwork) -> Counter[str]:
    """Count a network's new devices by role. GPU servers, and switches that are only managed, count in their own."""
    added = [device for device in network.fabric.devices if device.name not in standing]
    if network.name == NetworkName.FRONTEND:
        added = [device for device in added if device.role != "server"]
    elif network.name == NetworkName.MANAGEMENT:
        added = [device for device in added if device.tier != SERVER]
    return Counter(device.role for device in added)


def _replaced_switches(standing: Fabric, fabric: Fabric) -> Counter[str]:
    """Count by role the switches that keep their name and become another model."""
    model_by_name = {switch.name: switch.model.id for switch in standing.switches}
    staying = [switch for switch in fabric.switches if switch.name in model_by_name]
    return Counter(switch.role for switch in staying if switch.model.id != model_by_name[switch.name])
