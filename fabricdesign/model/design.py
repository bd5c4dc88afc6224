"""The compiler's result. Configs, bill of materials and analysis all read this, so they cannot disagree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fabricdesign.intent import Intent, Spec
from fabricdesign.model.columns import take
from fabricdesign.model.fabric import Fabric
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

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Design:
        """The design with these rows of `fabric.links`, and these devices, failed."""
        return replace(self, networks={**self.networks, "gpu": self.gpu_network.without(links, devices)})
