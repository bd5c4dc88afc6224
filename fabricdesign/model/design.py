"""The compiler's result. Configs, bill of materials and analysis all read this, so they cannot disagree."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Part, Server
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.enums import NetworkName
from fabricdesign.intent import Intent, Spec
from fabricdesign.model.bom import Bom
from fabricdesign.model.change import Change, StoredBundle
from fabricdesign.model.columns import Bools, Floats, distinct_rows, take
from fabricdesign.model.cut_off import CutOff
from fabricdesign.model.fabric import SERVER, Fabric, Port
from fabricdesign.model.floor import Floor
from fabricdesign.model.lossless import LosslessPlan
from fabricdesign.model.media import Cables, MediaChoice
from fabricdesign.model.outside_links import OutsideLinks
from fabricdesign.model.panels import NO_PANEL, Panel, TrunkRun
from fabricdesign.model.phases import PhaseBill
from fabricdesign.model.routing import RoutingPlan
from fabricdesign.model.sizing import Sizing
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network:
    """One of the cluster's networks, with the result of every stage."""

    sizing: Sizing
    fabric: Fabric
    cables: Cables
    routing: RoutingPlan | None
    """It is None on InfiniBand, whose subnet manager routes."""
    lossless: LosslessPlan | None
    """It is None on InfiniBand and in the management network."""
    manager_ports: tuple[tuple[str, Port], ...] = ()
    """The leaves that keep a port free for the InfiniBand fabric manager, each with that port."""

    @property
    def name(self) -> NetworkName:
        return self.sizing.spec.network

    def power_w(self) -> Floats:
        """Work out what each switch draws with its transceivers and active cables.

        A server gets 0, since its rated power includes what is plugged into it.
        """
        fabric = self.fabric
        cables = self.cables
        transceiver_w = np.array([transceiver.power_w for transceiver in cables.transceivers])
        cable_plug_w = np.array([getattr(cable, "power_w", 0) for cable in cables.cable_parts])
        # Several links may share a cage, so one link end stands for each cage.
        cage_ends = fabric.cages.first_end
        transceiver = cables.end_transceiver[cage_ends]
        cable_part = np.tile(cables.part, 2)[cage_ends]
        cage_w = np.where(transceiver >= 0, transceiver_w[transceiver], cable_plug_w[cable_part])
        plugs_w = np.bincount(fabric.end_device[cage_ends], cage_w, len(fabric.devices))
        return np.where(fabric.tier == SERVER, 0, fabric.model_amounts("power_w") + plugs_w)

    def fec(self) -> list[str]:
        """List the FEC mode of each link end."""
        return self.cables.fec.T.ravel().tolist()

    def cable_labels(self) -> NDArray[np.object_]:
        """Give each link the label of its cable, which keeps one that it has, or is named for its first link's port."""
        return self._cable_labels.copy()

    @cached_property
    def _cable_labels(self) -> NDArray[np.object_]:
        fabric = self.fabric
        first_links, cable_by_link = distinct_rows(self.cables.cable)
        devices = np.array(fabric.names, object)[fabric.links.a[first_links]]
        ports = np.array([f"-{port.name}" for port in fabric.ports], object)[fabric.links.a_port[first_links]]
        labels: NDArray[np.object_] = devices + ports
        if self.cables.label is not None:
            labels = np.array(_beside_standing_labels(labels.tolist(), self.cables.label[first_links].tolist()), object)
        return labels.take(cable_by_link)

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Network:
        """Copy the network with these rows of `fabric.links`, and these devices, failed."""
        kept_links = self.fabric.links_kept(links, devices)
        return self._with_links(replace(self.fabric, links=take(self.fabric.links, kept_links)), kept_links)

    def only(self, devices: Bools) -> Network:
        """Cut the network down to the marked devices, as if the rest had never been planned."""
        kept_links = devices[self.fabric.links.a] & devices[self.fabric.links.b]
        part = self._with_links(self.fabric.only(devices), kept_links)
        if part.routing:
            part = replace(part, routing=replace(part.routing, routers=take(part.routing.routers, devices)))
        if part.lossless:
            policies = {switch.name: part.lossless.policies[switch.name] for switch in part.fabric.switches}
            part = replace(part, lossless=replace(part.lossless, policies=policies))
        return part

    def _with_links(self, fabric: Fabric, kept_links: Bools) -> Network:
        """Take a fabric that has only some of our links, and drop the others from every table of links."""
        routing = self.routing
        if routing:
            routing = replace(routing, links=take(routing.links, kept_links))
        lossless = self.lossless
        if lossless:
            lossless = replace(lossless, headroom=take(lossless.headroom, kept_links))
        return replace(self, fabric=fabric, cables=take(self.cables, kept_links), routing=routing, lossless=lossless)


def _beside_standing_labels(proposed: list[str], standing: list[str]) -> list[str]:
    """Give each cable its standing label, or else the proposed one, with a number added if a standing cable has it."""
    taken = {label.lower() for label in standing}
    labels = []
    for stem, standing_label in zip(proposed, standing, strict=True):
        label = standing_label
        if not label:
            numbered = chain([stem], (f"{stem}-{number}" for number in count(2)))
            label = next(candidate for candidate in numbered if candidate.lower() not in taken)
            taken.add(label.lower())
        labels.append(label)
    return labels


@dataclass(frozen=True)
class Growth:
    """What laying out for `grow_to` adds now, against a design for just today's GPUs."""

    gpus: int
    """The GPUs at full size."""
    early_switches: int
    """The switches that are bought now and needed only later."""
    early_links: int
    """The links that are cabled now and needed only later."""
    early_cost: float
    """What those cost."""


@dataclass(frozen=True)
class Failed:
    """What `--fail` took out."""

    parts: tuple[str, ...]
    """The parts that were named."""
    links: int
    """How many links of the GPU network fail with them."""
    servers_affected: int = 0
    """How many servers lose at least one of those links."""
    servers_affected_in_any_network: int = 0
    """How many GPU servers lose a link of this or another network."""
    other_links: int = 0
    """How many links of the front-end and management networks fail with them."""
    cut_off: tuple[CutOff, ...] = ()
    """Who loses storage, the border or management."""


@dataclasses.dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Design:
    """A whole cluster: its networks, its floor, and what to buy."""

    spec: Spec
    floor: Floor
    networks: Mapping[NetworkName, Network]
    media: MediaChoice
    bom: Bom
    trunks: tuple[TrunkRun, ...] = ()
    """The trunks of its structured cabling."""
    growth: Growth | None = None
    phases: tuple[PhaseBill, ...] = ()
    """Its bill, after what stands of its baseline or before those on the way to `grow_to`; empty with neither."""
    failed: Failed | None = None
    down_devices: frozenset[str] = frozenset()
    """The devices that `--fail` took out whole, by themselves or with their rack."""
    intact: Design | None = None
    """The design as it was before `--fail` took parts out."""
    change: Change | None = None
    """How it differs from its baseline, where it was planned from one."""
    baseline_racks: tuple[str, ...] = ()
    """The names of the racks that stood in its baseline."""
    stored: StoredBundle | None = None
    """The bundle that it was read from, or else the one that is its baseline."""
    outside_links: OutsideLinks | None = None
    """It is None without a management network, and in a bundle of a release that planned no such links."""

    def __repr__(self) -> str:
        return f"<Design {self.name}: {self.gpus:,} GPUs>"

    @property
    def name(self) -> str:
        return self.intent.name

    @property
    def gpus(self) -> int:
        """The number of GPUs in service."""
        return len(self.fabric.gpu_servers) * self.spec.fabric.rails * self.spec.fabric.gpus_per_nic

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

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        """The patch panels that some link passes through, by rack and name."""
        used = {panel for network in self.networks.values() for panel in network.cables.used_panels()}
        place_by_rack = {rack.name: (rack.row, rack.column) for rack in self.floor.racks}
        return tuple(sorted(used, key=lambda panel: (place_by_rack[panel.rack], panel.name)))

    def used_panel_ports(self) -> dict[str, set[int]]:
        """List the ports in use on each patch panel, by its name."""
        used: dict[str, set[int]] = {panel.name: set() for panel in self.panels}
        for network in self.networks.values():
            cables = network.cables
            columns = (cables.end_panel, cables.end_panel_port, np.tile(cables.cords(), 2))
            ends = cables.end_panel != NO_PANEL
            for panel, port, cords in zip(*(column[ends].tolist() for column in columns), strict=True):
                used[cables.panels[panel].name].update(range(port, port + cords))
        return used

    def bought_parts(self) -> list[Part]:
        """List the catalog's parts that the bill of materials has, in the catalog's order."""
        bought = {line.part for line in self.bom}
        return [part for kind in KINDS for part in self.spec.catalog.parts(kind).values() if part.id in bought]

    def rack_power_w(self) -> Floats:
        """Work out what each rack draws: its hosts at their rated power, and the switches of all networks."""
        return self._rack_power_w.copy()

    @cached_property
    def _rack_power_w(self) -> Floats:
        racks = len(self.floor.racks)
        # A host is in several networks, and counts once. To the management network, a switch is a host too.
        host_w = {
            host.name: 1000 * host.model.power_kw
            for network in self.networks.values()
            for host in network.fabric.servers
            if host.kind != "switch" and isinstance(host.model, Server)
        }
        host_racks = [self.floor.places[name][0] for name in host_w]
        power_w = np.bincount(host_racks, list(host_w.values()), racks).astype(float)
        for network in self.networks.values():
            power_w += np.bincount(self.floor.rack_indexes(network.fabric), network.power_w(), racks)
        return power_w

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Design:
        """Copy the design with these rows of `fabric.links`, and these devices, failed."""
        damaged = self.gpu_network.without(links, devices)
        return replace(self, networks={**self.networks, NetworkName.GPU: damaged})
