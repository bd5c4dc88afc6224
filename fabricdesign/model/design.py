"""The compiler's result. Configs, bill of materials and analysis all read this, so they cannot disagree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Server
from fabricdesign.enums import NetworkName
from fabricdesign.intent import Intent, Spec
from fabricdesign.model.bom import Bom
from fabricdesign.model.columns import Bools, Floats, distinct_rows, take
from fabricdesign.model.fabric import SERVER, Fabric, Port
from fabricdesign.model.floor import Floor
from fabricdesign.model.lossless import LosslessPlan
from fabricdesign.model.media import Cables, MediaChoice
from fabricdesign.model.routing import RoutingPlan
from fabricdesign.model.sizing import Sizing


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    sizing: Sizing
    fabric: Fabric
    cables: Cables
    routing: RoutingPlan | None
    """None on InfiniBand, whose subnet manager routes."""
    lossless: LosslessPlan | None
    """None on InfiniBand and in the management network."""
    manager_ports: tuple[tuple[str, Port], ...] = ()
    """Leaves, with the port that each keeps free for the InfiniBand fabric manager."""

    @property
    def name(self) -> NetworkName:
        return self.sizing.spec.network

    def power_w(self) -> Floats:
        """What each device draws for this network: a switch with its plugs. A server's rating includes its own."""
        fabric, cables = self.fabric, self.cables
        module, part = np.concatenate([cables.a_transceiver, cables.b_transceiver]), np.tile(cables.part, 2)
        module_w = np.array([module.power_w for module in cables.transceivers])
        plug_w = np.array([getattr(cable, "power_w", 0) for cable in cables.cable_parts])
        cages = distinct_rows(fabric.end_device, fabric.port_cage[fabric.end_port])[0]
        cage_w = np.where(module[cages] >= 0, module_w[module[cages]], plug_w[part[cages]])
        own_w = fabric.model_amounts("power_w")
        return np.where(fabric.tier == SERVER, 0, own_w + np.bincount(fabric.end_device[cages], cage_w, len(own_w)))

    def fec(self) -> list[str]:
        """For each link end."""
        return self.cables.fec.T.ravel().tolist()

    def cable_labels(self) -> NDArray[np.object_]:
        """For each link. A cable is named for the lower end of its first link, so its label comes from position too."""
        fabric, (first, cable) = self.fabric, distinct_rows(self.cables.cable)
        ends = zip(fabric.links.a[first].tolist(), fabric.links.a_port[first].tolist(), strict=True)
        return np.array([f"{fabric.names[device]}-{fabric.ports[port].name}" for device, port in ends], object)[cable]

    def _with_links(self, fabric: Fabric, rows: Bools) -> Network:
        return replace(
            self,
            fabric=fabric,
            cables=take(self.cables, rows),
            routing=self.routing and replace(self.routing, links=take(self.routing.links, rows)),
            lossless=self.lossless and replace(self.lossless, headroom=take(self.lossless.headroom, rows)),
        )

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Network:
        kept = self.fabric.links_kept(links, devices)
        return self._with_links(replace(self.fabric, links=take(self.fabric.links, kept)), kept)

    def only(self, devices: Bools) -> Network:
        part = self._with_links(self.fabric.only(devices), devices[self.fabric.links.a] & devices[self.fabric.links.b])
        routing, lossless = part.routing, part.lossless
        return replace(
            part,
            routing=routing and replace(routing, routers=take(routing.routers, devices)),
            lossless=lossless
            and replace(lossless, policies={d.name: lossless.policies[d.name] for d in part.fabric.switches}),
        )


@dataclass(frozen=True)
class Growth:
    """What laying out for `grow_to` adds now, against a design for just today's GPUs."""

    gpus: int
    early_switches: int
    early_links: int
    early_cost: float


@dataclass(frozen=True)
class Failed:
    """What `--fail` took out."""

    parts: tuple[str, ...]
    links: int


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    spec: Spec
    floor: Floor
    networks: Mapping[NetworkName, Network]
    media: MediaChoice
    bom: Bom
    growth: Growth | None = None
    failed: Failed | None = None

    def __repr__(self) -> str:
        return f"<Design {self.name}: {self.spec.gpus:,} GPUs>"

    @property
    def name(self) -> str:
        return self.intent.name

    @property
    def intent(self) -> Intent:
        return self.spec.intent

    @property
    def gpu_network(self) -> Network:
        return self.networks[NetworkName.GPU]

    @property
    def fabric(self) -> Fabric:
        """The GPU network's devices and links."""
        return self.gpu_network.fabric

    def rack_power_w(self) -> Floats:
        racks = len(self.floor.racks)
        hosts = {
            d.name: d.model for network in self.networks.values() for d in network.fabric.servers if d.kind != "switch"
        }
        host_w = [1000 * model.power_kw for model in hosts.values() if isinstance(model, Server)]
        power_w = np.bincount([self.floor.places[name][0] for name in hosts], host_w, racks).astype(float)
        for network in self.networks.values():
            power_w += np.bincount(self.floor.rack_indexes(network.fabric), network.power_w(), racks)
        return power_w

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Design:
        """The design with these rows of `fabric.links`, and these devices, failed."""
        return replace(self, networks={**self.networks, NetworkName.GPU: self.gpu_network.without(links, devices)})
