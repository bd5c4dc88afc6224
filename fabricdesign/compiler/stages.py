"""Runs the stages that turn a `Spec` into a `Design`: topology, floor, placement, addressing, cabling and lossless.

Each stage takes values and returns a new one. All networks share one floor and one choice of media. With `grow_to`,
every stage works at full size, and `growth.py` cuts the result down afterwards.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from fabricdesign.compiler import topology
from fabricdesign.compiler.addressing import plan_routing, pool_problems
from fabricdesign.compiler.cabling import bill_of_materials, choose_media
from fabricdesign.compiler.floor import add_management_switches, lay_out, unknown_pins
from fabricdesign.compiler.limits import refuse_too_many_links
from fabricdesign.compiler.lossless import plan_lossless
from fabricdesign.compiler.placement import place_switches
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent import FabricSpec, Spec, placed_errors
from fabricdesign.intent.other_networks import with_other_spines
from fabricdesign.model import Bom, BomLine, Cables, Design, Floor, MediaChoice, Network, RoutingPlan, Sizing


def compile_spec(spec: Spec) -> Design:
    """Run every stage, at the full size that `grow_to` asks for."""
    sizings = _size_all_at_full_size(spec)
    with placed_errors(spec.source):
        racked = _wire_and_rack(spec, sizings)
        routing = _plan_all_routing(spec, racked.networks)
        cables, media = choose_media(spec, racked.floor, racked.networks)
    networks = {}
    for wired in racked.networks:
        networks[wired.name] = _complete_network(spec, wired, cables[wired.name], routing.get(wired.name))
    media = replace(media, savings={**media.savings, "placement": racked.placement_saving})
    return assemble(spec, racked.floor, networks, media)


def size_gpu_fabric(spec: Spec) -> Sizing:
    """Size the GPU fabric for `grow_to`, or for today's GPUs where there is none."""
    with placed_errors(spec.source):
        sizing = topology.size(spec.fabric, spec.catalog)
        refuse_too_many_links([sizing])
    return sizing


def size_networks(spec: Spec) -> dict[NetworkName, Sizing]:
    """Size the GPU fabric as it is built now, and the other networks at full size."""
    sizings = _size_all_at_full_size(spec)
    return sizings | {NetworkName.GPU: sizings[NetworkName.GPU].cut_to(spec.servers)}


def _size_all_at_full_size(spec: Spec) -> dict[NetworkName, Sizing]:
    """Size every network. The management network comes last, since it has a port for each switch of the others."""
    sizings = {NetworkName.GPU: size_gpu_fabric(spec)}
    with placed_errors(spec.source):
        if spec.frontend:
            sizings[NetworkName.FRONTEND] = topology.size(spec.frontend, spec.catalog)
        if spec.management:
            ports = topology.count_management_ports(list(sizings.values()))
            sizings[NetworkName.MANAGEMENT] = _size_management(spec, spec.management, ports)
        refuse_too_many_links(list(sizings.values()))
    return sizings


def _size_management(spec: Spec, management: FabricSpec, ports: int) -> Sizing:
    """Size the management network. If its switches are too small, the error names a pair that would do."""
    try:
        return topology.size(replace(management, servers=ports), spec.catalog)
    except IntentError as error:
        larger = _management_with_larger_spines(spec, ports)
        if larger is None:
            raise
        problem = error.problems[0]
        fix = f"set management.switch: {{leaf: {larger.leaf.switch.id}, spine: {larger.spine.switch.id}}}"
        raise IntentError.at(problem.key, problem.message, fix) from None


def _management_with_larger_spines(spec: Spec, ports: int) -> FabricSpec | None:
    """Find the first other spine model with which the management network serves this many ports."""
    assert spec.intent.management
    for candidate in with_other_spines(spec.intent.management, spec.fabric, spec.catalog):
        try:
            topology.size(replace(candidate, servers=ports), spec.catalog)
        except IntentError:
            continue
        return candidate
    return None


@dataclass(frozen=True, kw_only=True)
class _RackedNetworks:
    """Every network's devices and links, and where the devices stand."""

    networks: Sequence[WiredNetwork]
    floor: Floor
    placement_saving: float
    """What moving switches saved, in the unit of the cabling objective."""


def _wire_and_rack(spec: Spec, sizings: Mapping[NetworkName, Sizing]) -> _RackedNetworks:
    """Wire every network and rack its devices.

    The management network is wired rack by rack, so it has to wait until the others stand on the floor.
    """
    networks = _wire_data_networks(spec, sizings)
    placement = place_switches(spec, lay_out(spec, networks), networks)
    floor = placement.floor
    if sizing := sizings.get(NetworkName.MANAGEMENT):
        hosts = topology.management_hosts(sizing.spec, [network.fabric for network in networks], floor)
        management = WiredNetwork(sizing, topology.wire(sizing, hosts))
        networks.append(management)
        _refuse(topology.device_name_clashes(networks))
        floor = add_management_switches(spec, floor, management)
    _refuse(unknown_pins(spec, floor.places))
    return _RackedNetworks(networks=networks, floor=floor, placement_saving=placement.saving)


def _wire_data_networks(spec: Spec, sizings: Mapping[NetworkName, Sizing]) -> list[WiredNetwork]:
    """Wire the GPU fabric, and then the front end if there is one."""
    gpu = WiredNetwork(sizings[NetworkName.GPU], topology.wire(sizings[NetworkName.GPU]))
    networks = [gpu]
    if sizing := sizings.get(NetworkName.FRONTEND):
        hosts = topology.frontend_hosts(sizing.spec, gpu.fabric.servers)
        networks.append(WiredNetwork(sizing, topology.wire(sizing, hosts)))
    _refuse(topology.device_name_clashes(networks))
    _refuse(topology.server_port_name_clashes(spec, networks))
    return networks


def _plan_all_routing(spec: Spec, networks: Sequence[WiredNetwork]) -> dict[NetworkName, RoutingPlan]:
    """Plan the routing of each Ethernet network. On InfiniBand, the subnet manager routes."""
    ethernet = [network for network in networks if network.fabric.protocol == "ethernet"]
    # Checking all pools together gives one fix for `addressing.prefix` that suits every network.
    _refuse(pool_problems(spec, ethernet))
    return {network.name: plan_routing(spec, network) for network in ethernet}


def _complete_network(spec: Spec, wired: WiredNetwork, cables: Cables, routing: RoutingPlan | None) -> Network:
    """Put one network's results together, with a lossless plan if it carries RoCE."""
    lossless = None
    if routing and wired.name != NetworkName.MANAGEMENT:
        lossless = plan_lossless(spec, wired, cables, routing)
    return Network(sizing=wired.sizing, fabric=wired.fabric, cables=cables, routing=routing, lossless=lossless)


def assemble(spec: Spec, floor: Floor, networks: Mapping[NetworkName, Network], media: MediaChoice) -> Design:
    """Add what depends on which devices are built: the fabric manager's ports, the BOM and the racks in use."""
    gpu = networks[NetworkName.GPU]
    if gpu.fabric.protocol == "infiniband":
        manager_ports = tuple(topology.manager_ports(gpu.sizing, gpu.fabric))
        networks = {**networks, NetworkName.GPU: replace(gpu, manager_ports=manager_ports)}
    lines: list[BomLine] = []
    device_names: set[str] = set()
    for network in networks.values():
        lines += bill_of_materials(spec, network)
        device_names.update(network.fabric.names)
    return Design(spec=spec, floor=floor.only(device_names), networks=networks, media=media, bom=Bom(lines))


def _refuse(problems: Iterable[Problem]) -> None:
    """Raise all of these problems together, if there are any."""
    if found := list(problems):
        raise IntentError(*found)
