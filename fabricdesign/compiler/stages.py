"""From a `Spec` to a `Design` at full size. Networks share the floor and one choice of media."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from fabricdesign.compiler import topology
from fabricdesign.compiler.addressing import plan_routing, pool_problems
from fabricdesign.compiler.cabling import bill_of_materials, choose_media
from fabricdesign.compiler.floor import add_switches, lay_out, unknown_pins
from fabricdesign.compiler.limits import refuse_too_many_links
from fabricdesign.compiler.lossless import plan_lossless
from fabricdesign.compiler.placement.switch_moves import place_switches
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent import FabricSpec, Spec, placed_errors
from fabricdesign.intent.other_networks import with_other_spines
from fabricdesign.model import SERVER, Bom, Design, Fabric, Floor, MediaChoice, Network, Sizing


def size_gpu_fabric(spec: Spec) -> Sizing:
    """At full size."""
    with placed_errors(spec.source):
        sizing = topology.size(spec.fabric, spec.catalog)
        refuse_too_many_links([sizing])
    return sizing


def _full_sizings(spec: Spec) -> dict[NetworkName, Sizing]:
    sizings = {NetworkName.GPU: size_gpu_fabric(spec)}
    with placed_errors(spec.source):
        if spec.frontend:
            sizings[NetworkName.FRONTEND] = topology.size(spec.frontend, spec.catalog)
        if spec.management:
            ports = topology.management_ports(list(sizings.values()))
            sizings[NetworkName.MANAGEMENT] = _size_management(spec, spec.management, ports)
        refuse_too_many_links(sizings.values())
    return sizings


def _size_management(spec: Spec, management: FabricSpec, ports: int) -> Sizing:
    try:
        return topology.size(replace(management, servers=ports), spec.catalog)
    except IntentError as error:
        assert spec.intent.management
        for other in with_other_spines(spec.intent.management, spec.fabric, spec.catalog):
            with suppress(IntentError):
                topology.size(replace(other, servers=ports), spec.catalog)
                break
        else:
            raise
        fix = f"set management.switch: {{leaf: {other.leaf.switch.id}, spine: {other.spine.switch.id}}}"
        raise IntentError.at(error.problems[0].key, error.problems[0].message, fix) from None


def size_networks(spec: Spec) -> dict[NetworkName, Sizing]:
    """The GPU fabric as it is built now, and the others at full size."""
    sizings = _full_sizings(spec)
    return sizings | {NetworkName.GPU: sizings[NetworkName.GPU].cut_to(spec.servers)}


def _name_clashes(networks: Sequence[tuple[Sizing, Fabric]]) -> Iterator[Problem]:
    owners: dict[str, str] = {}
    for sizing, fabric in networks:
        names, clashes = sizing.spec.names, {}
        for device in fabric.devices:
            # Hosts that another network has named are not named again.
            if device.role in names and (device.tier != SERVER or sizing.spec.network != NetworkName.MANAGEMENT):
                owner = f"a {device.role} of the {sizing.spec.network} network"
                if owners.setdefault(device.name.lower(), owner) != owner:
                    clashes[device.role] = f"{device.name} is also the name of {owners[device.name.lower()]}"
        yield from (
            Problem(names[role].key, message, "give each kind names of its own") for role, message in clashes.items()
        )


def _port_name_clashes(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> Iterator[Problem]:
    """A server has ports in every network."""
    server, management = spec.fabric.host.server, "a management port"
    owners = dict.fromkeys(map(str.lower, server.management_ports), management) if spec.management else {}
    for sizing, fabric in networks:
        rows = fabric.links.a == fabric.index(networks[0][1].names[0])
        names = [fabric.ports[port].name for port in fabric.links.a_port[rows]]
        if taken := [name for name in names if name.lower() in owners]:
            message = f"{taken[0]} is also the name of {owners[taken[0].lower()]}"
            yield Problem(sizing.spec.names["interface"].key, message, "give each network's ports names of their own")
        owners |= dict.fromkeys(map(str.lower, names), f"a server's port in the {sizing.spec.network} network")


def _refuse(problems: Iterator[Problem]) -> None:
    if found := list(problems):
        raise IntentError(*found)


def _wired(spec: Spec) -> tuple[list[tuple[Sizing, Fabric]], Floor, float]:
    """Every network, the floor, and what moving switches on it saved."""
    sizings = _full_sizings(spec)
    gpu = topology.wire(sizings[NetworkName.GPU])
    networks = [(sizings[NetworkName.GPU], gpu)]
    if frontend := sizings.get(NetworkName.FRONTEND):
        networks.append((frontend, topology.wire(frontend, topology.frontend_hosts(frontend.spec, gpu.servers))))
    _refuse(_name_clashes(networks))
    _refuse(_port_name_clashes(spec, networks))
    floor, saving = place_switches(spec, lay_out(spec, networks), networks)
    if management := sizings.get(NetworkName.MANAGEMENT):
        hosts = list(topology.management_hosts(management.spec, [fabric for _, fabric in networks], floor))
        networks.append((management, topology.wire(management, hosts)))
        _refuse(_name_clashes(networks))
        floor = add_switches(spec, floor, *networks[-1])
    _refuse(unknown_pins(spec, floor.places))
    return networks, floor, saving


def compile_spec(spec: Spec) -> Design:
    with placed_errors(spec.source):
        wired, floor, placement_saving = _wired(spec)
        _refuse(pool_problems(spec, [network for network in wired if network[1].protocol == "ethernet"]))
        routings = [plan_routing(spec, *network) if network[1].protocol == "ethernet" else None for network in wired]
        cables, media = choose_media(spec, floor, wired)
    media = replace(media, savings={**media.savings, "placement": placement_saving})
    networks = {}
    for (sizing, fabric), own_cables, routing in zip(wired, cables, routings, strict=True):
        carries_roce = sizing.spec.network != NetworkName.MANAGEMENT
        lossless = plan_lossless(spec, sizing, fabric, own_cables, routing) if routing and carries_roce else None
        networks[sizing.spec.network] = Network(sizing, fabric, own_cables, routing, lossless)
    return assemble(spec, floor, networks, media)


def assemble(spec: Spec, floor: Floor, networks: Mapping[NetworkName, Network], media: MediaChoice) -> Design:
    gpu = networks[NetworkName.GPU]
    if gpu.fabric.protocol == "infiniband":
        networks = {
            **networks,
            NetworkName.GPU: replace(gpu, manager_ports=tuple(topology.manager_ports(gpu.sizing, gpu.fabric))),
        }
    bom = Bom(line for n in networks.values() for line in bill_of_materials(spec, n.sizing, n.fabric, n.cables))
    names = {name for network in networks.values() for name in network.fabric.names}
    return Design(spec, floor.only(names), networks, media, bom)
