"""The compiler's result. Configs, bill of materials and analysis all read this, so they cannot disagree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.intent import Intent, Spec
from fabricdesign.model.columns import Floats, distinct_rows, take
from fabricdesign.model.fabric import SERVER, Fabric
from fabricdesign.model.floor import Floor
from fabricdesign.model.lossless import Lossless
from fabricdesign.model.media import BomLine, Cables, MediaChoice
from fabricdesign.model.routing import Routing
from fabricdesign.model.sizing import Sizing


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    sizing: Sizing
    fabric: Fabric
    cables: Cables
    routing: Routing
    lossless: Lossless

    @property
    def name(self) -> str:
        return self.sizing.spec.network

    def power_w(self) -> Floats:
        """What each device draws for this network: a switch with its plugs. A server's rating includes its own."""
        fabric, cables = self.fabric, self.cables
        module, part = np.concatenate([cables.a_module, cables.b_module]), np.tile(cables.part, 2)
        module_w = np.array([module.power_w for module in cables.modules])
        plug_w = np.array([getattr(cable, "power_w", 0) for cable in cables.cable_parts])
        cages = distinct_rows(fabric.end_device, fabric.port_cage[fabric.end_port])[0]
        cage_w = np.where(module[cages] >= 0, module_w[module[cages]], plug_w[part[cages]])
        own_w = np.array([getattr(device.model, "power_w", 0) for device in fabric.devices])
        return np.where(fabric.tier == SERVER, 0, own_w + np.bincount(fabric.end_device[cages], cage_w, len(own_w)))

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Network:
        kept = self.fabric.links_kept(links, devices)
        return replace(
            self,
            fabric=replace(self.fabric, links=take(self.fabric.links, kept)),
            cables=take(self.cables, kept),
            routing=replace(self.routing, links=take(self.routing.links, kept)),
            lossless=replace(self.lossless, headroom=take(self.lossless.headroom, kept)),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    spec: Spec
    floor: Floor
    networks: Mapping[str, Network]
    media: MediaChoice
    bom: tuple[BomLine, ...]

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
        return self.networks["gpu"]

    @property
    def fabric(self) -> Fabric:
        """The GPU network's devices and links."""
        return self.gpu_network.fabric

    def rack_power_w(self) -> Floats:
        racks, servers = len(self.floor.racks), self.floor.rack_indexes(self.fabric)[self.fabric.tier == SERVER]
        power_w = np.bincount(servers, minlength=racks) * self.spec.fabric.host.server.power_kw * 1000
        for network in self.networks.values():
            power_w += np.bincount(self.floor.rack_indexes(network.fabric), network.power_w(), racks)
        return power_w

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Design:
        """The design with these rows of `fabric.links`, and these devices, failed."""
        return replace(self, networks={**self.networks, "gpu": self.gpu_network.without(links, devices)})
