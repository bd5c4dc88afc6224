"""Counts the models, speeds and free ports of a fabric that no formula gave."""

from __future__ import annotations

from collections import Counter

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, Fabric, Ints
from fabricdesign.model.columns import distinct_rows, least, totals
from fabricdesign.model.sizing import HardwareCounts, ServerKind, SwitchKind, TierUse


def hardware_counts(fabric: Fabric) -> HardwareCounts:
    """Count a fabric's servers and switches by model, its links by speed, and what its switches have free."""
    device_count = len(fabric.devices)
    server_gbps = totals(fabric.links.a, fabric.links.speed_gbps, device_count)
    servers: Counter[ServerKind] = Counter()
    for index in np.flatnonzero(fabric.tier == SERVER).tolist():
        servers[ServerKind(fabric.devices[index].model.id, int(server_gbps[index]))] += 1
    switches = Counter(SwitchKind(switch.role, switch.model.id, switch.nos) for switch in fabric.switches)
    links_by_speed = [
        Counter(fabric.links.speed_gbps[fabric.link_tier == tier].tolist()) for tier in range(SERVER, CORE)
    ]
    use = _PortUse(fabric)
    return HardwareCounts(
        servers=servers,
        switches=switches,
        links_by_speed=tuple(links_by_speed),
        tiers=tuple(use.of_tier(tier) for tier in range(LEAF, int(fabric.tier.max()) + 1)),
    )


class _PortUse:
    """How each device uses its ports. The arrays have an entry for each device."""

    def __init__(self, fabric: Fabric) -> None:
        links = fabric.links
        count = len(fabric.devices)
        self.fabric = fabric
        self.downlinks = np.bincount(links.b, minlength=count)
        self.uplinks = np.bincount(links.a, minlength=count)
        self.down_gbps = totals(links.b, links.speed_gbps, count)
        self.up_gbps = totals(links.a, links.speed_gbps, count)
        self.down_cages, self.ports_in_down_cages = self._cages_in_use(links.b, links.b_port)
        self.up_cages, self.ports_in_up_cages = self._cages_in_use(links.a, links.a_port)
        self.first_down_port = least(links.b, links.b_port, count)

    def _cages_in_use(self, device: Ints, port: Ints) -> tuple[Ints, Ints]:
        """Count the cages that these link ends take on each device, and the ports that those cages have."""
        fabric = self.fabric
        one_in_each_cage = distinct_rows(device, fabric.port_cage[port])[0]
        cages_taken = np.array([each.mode.cages_taken for each in fabric.ports])[port[one_in_each_cage]]
        ports = np.array([each.mode.ports for each in fabric.ports])[port[one_in_each_cage]]
        owner = device[one_in_each_cage]
        return totals(owner, cages_taken, len(fabric.devices)), totals(owner, ports, len(fabric.devices))

    def of_tier(self, tier: int) -> TierUse:
        switches = np.flatnonzero(self.fabric.tier == tier)
        fullest = int(switches[np.argmax(self.downlinks[switches] + self.uplinks[switches])])
        model = self._model(fullest)
        oversubscription = None
        if self.uplinks[fullest]:
            oversubscription = round(float(self.down_gbps[fullest] / self.up_gbps[fullest]), 3)
        return TierUse(
            role=ROLES[tier],
            model=model.id,
            downlinks=int(self.downlinks[fullest]),
            uplinks=int(self.uplinks[fullest]),
            oversubscription=oversubscription,
            free_cages=int(model.all_cages - self.down_cages[fullest] - self.up_cages[fullest]),
            free_ports_total=sum(self._free_downlinks(switch) for switch in switches.tolist()),
        )

    def _model(self, switch: int) -> Switch:
        model = self.fabric.devices[switch].model
        assert isinstance(model, Switch)
        return model

    def _free_downlinks(self, switch: int) -> int:
        """Count the free ports of a switch's downlink cages, and those of its empty cages in the same mode."""
        model = self._model(switch)
        if self.downlinks[switch]:
            mode = self.fabric.ports[self.first_down_port[switch]].mode
        else:
            # A leaf whose servers are all retired counts in the mode of its tier's first downlink.
            peers = np.flatnonzero((self.fabric.tier == self.fabric.tier[switch]) & (self.downlinks > 0))
            mode = self.fabric.ports[self.first_down_port[peers[0]]].mode
        used_cages = self.down_cages[switch]
        used_ports = self.ports_in_down_cages[switch]
        if not model.uplinks:
            used_cages += self.up_cages[switch]
            used_ports += self.ports_in_up_cages[switch]
        empty_cages = (model.cages_for(mode) - used_cages) // mode.cages_taken
        if model.max_ports:
            empty_cages = min(empty_cages, (model.max_ports - used_ports) // mode.ports)
        return int(max(0, empty_cages) * mode.ports + self.ports_in_down_cages[switch] - self.downlinks[switch])
