"""Runs the stages that turn a `Spec` into a `Design`: topology, floor, placement, addressing, cabling and lossless.

Each stage takes values and returns a new one. All networks share one floor and one choice of media. With `grow_to`,
every stage works at full size, and `growth.py` cuts the result down afterwards.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fabricdesign.compiler import topology
from fabricdesign.compiler.addressing import plan_networks
from fabricdesign.compiler.bill import bill_of_materials, plan_trunks
from fabricdesign.compiler.cabling import choose_media
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts
from fabricdesign.compiler.cabling.candidates import CandidateFinder
from fabricdesign.compiler.change_counts import change_from, large_rewiring_trade
from fabricdesign.compiler.floor import add_management_switches, unknown_pins
from fabricdesign.compiler.limits import refuse_too_many_links
from fabricdesign.compiler.lossless import plan_lossless
from fabricdesign.compiler.networks import (
    retired_servers,
    size_afresh,
    wire_data_networks,
    wire_management,
)
from fabricdesign.compiler.outside_links import kept_links, with_outside_links
from fabricdesign.compiler.phase_bills import bills_from_baseline
from fabricdesign.compiler.placement import place_devices
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.compiler.topology.exceptions import is_unusable, unknown_exceptions
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent import Spec, placed_errors
from fabricdesign.model import Cables, Design, Floor, MediaChoice, Network, RoutingPlan, Sizing
from fabricdesign.model.change import RewiringTrade
from fabricdesign.model.panels import TrunkRun


def compile_spec(spec: Spec, baseline: Design | None = None) -> Design:
    """Run every stage, at the full size that `grow_to` asks for. Each keeps what the baseline has fixed."""
    if baseline:
        spec = _with_standing_accessories(spec, baseline)
    with placed_errors(spec.source):
        racked = _wire_and_rack(spec, baseline)
        routing = _plan_all_routing(spec, racked.networks, baseline)
        cables, media = _cable(spec, racked, baseline)
        networks = {}
        for wired in racked.networks:
            networks[wired.name] = complete_network(spec, wired, cables[wired.name], routing.get(wired.name))
    media = replace(media, savings={**media.savings, "placement": racked.placement_saving})
    design = assemble(spec, racked.floor, networks, media, baseline, baseline.trunks if baseline else ())
    with placed_errors(spec.source):
        design = with_outside_links(design, kept_links(baseline))
    if baseline:
        design = replace(design, change=change_from(spec, baseline, racked.networks), stored=baseline.stored)
        baseline_racks = tuple(rack.name for rack in baseline.floor.racks)
        design = replace(design, phases=bills_from_baseline(design, baseline), baseline_racks=baseline_racks)
    return design


def compile_parts(spec: Spec) -> Design:
    """Run only the stages that decide the floor and the bill of materials. The design has no routing."""
    racked = _wire_and_rack(spec, baseline=None)
    cables, media = _cable(spec, racked, baseline=None)
    networks = {wired.name: complete_network(spec, wired, cables[wired.name], None) for wired in racked.networks}
    return assemble(spec, racked.floor, networks, media)


def _cable(
    spec: Spec, racked: _RackedNetworks, baseline: Design | None
) -> tuple[Mapping[NetworkName, Cables], MediaChoice]:
    """Choose the media of every link, and the panels that they pass through."""
    cables, media = choose_media(spec, racked.floor, racked.networks, baseline, racked.finder)
    if not any(each.may_have_panels().any() for each in cables.values()):
        return cables, media
    from fabricdesign.compiler.panels import assign_panels  # Most runs have no use for it.

    return assign_panels(spec, racked.floor, racked.networks, cables, baseline), media


def _with_standing_accessories(spec: Spec, baseline: Design) -> Spec:
    """Keep the accessories that the catalog has dropped, since cables that stand are priced and listed with them."""
    accessories = spec.catalog.accessories
    dropped = {id_: part for id_, part in baseline.spec.catalog.accessories.items() if id_ not in accessories}
    if not dropped:
        return spec
    return replace(spec, catalog=replace(spec.catalog, accessories={**accessories, **dropped}))


def size_gpu_fabric(spec: Spec) -> Sizing:
    """Size the GPU fabric afresh for `grow_to`, or for today's GPUs where there is none."""
    with placed_errors(spec.source):
        return size_afresh(spec, spec.fabric)


def size_networks(spec: Spec, baseline: Design | None = None) -> dict[NetworkName, Sizing]:
    """Size the GPU fabric as it is built now, and the other networks at full size."""
    with placed_errors(spec.source):
        # Each hall has management leaves of its own, whose number follows from what stands in it.
        if follows_formulas(spec, baseline) and not (spec.management and spec.halls_hold):
            sizings = _size_by_formulas(spec)
        else:
            sizings = {network.name: network.sizing for network in _wire_and_rack(spec, baseline).networks}
    if spec.servers < spec.fabric.servers:
        sizings[NetworkName.GPU] = sizings[NetworkName.GPU].cut_to(spec.servers)
    return sizings


def size_change(spec: Spec, baseline: Design) -> tuple[dict[NetworkName, Sizing], RewiringTrade | None]:
    """Size every network as changed from the baseline, and compare the GPU fabric with its other striping."""
    spec = _with_standing_accessories(spec, baseline)
    with placed_errors(spec.source):
        networks = {network.name: network for network in _wire_and_rack(spec, baseline).networks}
    sizings = {name: network.sizing for name, network in networks.items()}
    return sizings, large_rewiring_trade(spec, baseline, networks[NetworkName.GPU])


def rack_gpu_fabric(spec: Spec, baseline: Design | None) -> Floor:
    """Give the floor plan that the spec would get, without addressing or cabling anything."""
    if baseline:
        spec = _with_standing_accessories(spec, baseline)
    return _wire_and_rack(spec, baseline).floor


def follows_formulas(spec: Spec, baseline: Design | None) -> bool:
    """Tell whether the counts of switches and links are known without wiring anything."""
    return not (baseline or spec.devices or spec.fabric.server_groups)


def _size_by_formulas(spec: Spec) -> dict[NetworkName, Sizing]:
    """Size every network. The management network comes last, since it has a port for each switch of the others."""
    sizings = {NetworkName.GPU: size_afresh(spec, spec.fabric)}
    if spec.frontend:
        sizings[NetworkName.FRONTEND] = size_afresh(spec, spec.frontend)
    if spec.management:
        ports = topology.count_management_ports(list(sizings.values()))
        sizings[NetworkName.MANAGEMENT] = size_afresh(spec, replace(spec.management, servers=ports))
    refuse_too_many_links(list(sizings.values()))
    return sizings


class _RackedNetworks(NamedTuple):
    """Every network's devices and links, and where the devices stand."""

    networks: Sequence[WiredNetwork]
    floor: Floor
    placement_saving: float
    """What moving switches saved, in the unit of the cabling objective."""
    finder: CandidateFinder


def _wire_and_rack(spec: Spec, baseline: Design | None) -> _RackedNetworks:
    """Wire every network and rack its devices.

    The management network is wired rack by rack, so it has to wait until the others stand on the floor.
    """
    # Sizing all networks first refuses one that is too large before wiring takes any memory.
    sizings = _size_by_formulas(spec) if follows_formulas(spec, baseline) else {}
    networks = wire_data_networks(spec, sizings, baseline)
    _refuse(topology.device_name_clashes(networks))
    _refuse(topology.server_port_name_clashes(spec, networks))
    finder = CandidateFinder(AllowedParts.of(spec))
    placement = place_devices(spec, networks, finder, baseline)
    floor = placement.floor
    if spec.management:
        management = wire_management(spec, networks, floor, baseline)
        networks.append(management)
        _refuse(topology.device_name_clashes(networks))
        floor = add_management_switches(spec, floor, networks)
    _refuse(unknown_exceptions(spec, [network.fabric for network in networks], retired_servers(spec)))
    _refuse(unknown_pins(spec, [name for network in networks for name in network.fabric.names]))
    return _RackedNetworks(networks=networks, floor=floor, placement_saving=placement.saving, finder=finder)


def _plan_all_routing(
    spec: Spec, networks: Sequence[WiredNetwork], baseline: Design | None
) -> dict[NetworkName, RoutingPlan]:
    """Plan the routing of each Ethernet network. On InfiniBand, the subnet manager routes."""
    ethernet = [network for network in networks if network.fabric.protocol == "ethernet"]
    return plan_networks(spec, ethernet, baseline)


def complete_network(spec: Spec, wired: WiredNetwork, cables: Cables, routing: RoutingPlan | None) -> Network:
    """Put one network's results together, with a lossless plan if it carries RoCE."""
    lossless = None
    if routing and wired.name != NetworkName.MANAGEMENT:
        lossless = plan_lossless(spec, wired, cables, routing)
    return Network(sizing=wired.sizing, fabric=wired.fabric, cables=cables, routing=routing, lossless=lossless)


def assemble(
    spec: Spec,
    floor: Floor,
    networks: Mapping[NetworkName, Network],
    media: MediaChoice,
    baseline: Design | None = None,
    planned_trunks: Iterable[TrunkRun] = (),
) -> Design:
    """Add what depends on which devices are built: the fabric manager's ports, the BOM and the racks in use."""
    gpu = networks[NetworkName.GPU]
    if gpu.fabric.protocol == "infiniband":
        standing = baseline.gpu_network.manager_ports if baseline else ()
        manager_ports = tuple(topology.manager_ports(gpu.sizing, gpu.fabric, partial(is_unusable, spec), standing))
        networks = {**networks, NetworkName.GPU: replace(gpu, manager_ports=manager_ports)}
    trunks = plan_trunks(spec, floor, networks, planned_trunks)
    bom = bill_of_materials(spec, floor, networks, trunks)
    device_names = {name for network in networks.values() for name in network.fabric.names}
    panel_racks = {panel.rack for network in networks.values() for panel in network.cables.used_panels()}
    floor = floor.only(device_names, panel_racks)
    return Design(spec=spec, floor=floor, networks=networks, media=media, bom=bom, trunks=trunks)


def _refuse(problems: Iterable[Problem]) -> None:
    """Raise all of these problems together, if there are any."""
    if found := list(problems):
        raise IntentError(*found)
