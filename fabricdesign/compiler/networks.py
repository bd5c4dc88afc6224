"""The topology stage for each network: wired afresh from its sizing, or changed from its baseline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fabricdesign.compiler import topology
from fabricdesign.compiler.limits import refuse_too_many_links
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.compiler.topology.counted_sizing import counted_sizing
from fabricdesign.compiler.topology.exceptions import with_exceptions
from fabricdesign.compiler.topology.hosts import Host, gpu_hosts
from fabricdesign.enums import NetworkName, Striping
from fabricdesign.errors import IntentError
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.other_networks import with_other_spines
from fabricdesign.model import Design, Floor, Sizing


def size_afresh(spec: Spec, network: FabricSpec) -> Sizing:
    """Size a network as if nothing stood. If the management switches are too small, the error names larger ones."""
    try:
        sizing = topology.size(network, spec.catalog)
    except IntentError as error:
        larger = _management_with_larger_spines(spec, network)
        if larger is None:
            raise
        problem = error.problems[0]
        fix = f"set management.switch: {{leaf: {larger.leaf.switch.id}, spine: {larger.spine.switch.id}}}"
        raise IntentError.at(problem.key, problem.message, fix) from None
    refuse_too_many_links([sizing])
    return sizing


def _management_with_larger_spines(spec: Spec, network: FabricSpec) -> FabricSpec | None:
    """Find the first other spine model with which the management network serves as many ports."""
    if network.network != NetworkName.MANAGEMENT or not spec.intent.management:
        return None
    for candidate in with_other_spines(spec.intent.management, spec.fabric, spec.catalog):
        try:
            topology.size(replace(candidate, servers=network.servers), spec.catalog)
        except IntentError:
            continue
        return candidate
    return None


def wire_data_networks(
    spec: Spec, sizings: Mapping[NetworkName, Sizing], baseline: Design | None
) -> list[WiredNetwork]:
    """Wire the GPU fabric, and then the front end if there is one. `sizings` has those that are sized already."""
    servers = gpu_hosts(spec.fabric)
    networks = [_wire_network(spec, spec.fabric, servers, sizings, baseline)]
    if spec.frontend:
        hosts = topology.frontend_hosts(spec.frontend, [server.device for server in servers])
        networks.append(_wire_network(spec, spec.frontend, hosts, sizings, baseline))
    return networks


def restriped_gpu_fabric(spec: Spec, baseline: Design, striping: Striping) -> WiredNetwork:
    """Change the baseline's GPU fabric as the intent says, but with this striping."""
    return _wire_network(spec, replace(spec.fabric, striping=striping), gpu_hosts(spec.fabric), {}, baseline)


def wire_management(
    spec: Spec, data_networks: Sequence[WiredNetwork], floor: Floor, baseline: Design | None
) -> WiredNetwork:
    """Wire the management network to every device of the others, rack by rack."""
    assert spec.management
    hosts = topology.management_hosts(spec.management, [network.fabric for network in data_networks], floor)
    ports = sum(len(host.ports) for host in hosts)
    return _wire_network(spec, replace(spec.management, servers=ports), hosts, {}, baseline, floor)


def retired_servers(spec: Spec) -> set[str]:
    """Name the GPU servers that `devices` retires."""
    retired = {name for name, exception in spec.devices.items() if exception.retired}
    if not retired:
        return set()
    return {host.device.name for host in gpu_hosts(spec.fabric) if host.device.name.lower() in retired}


def _wire_network(
    spec: Spec,
    network: FabricSpec,
    hosts: Sequence[Host],
    sizings: Mapping[NetworkName, Sizing],
    baseline: Design | None,
    floor: Floor | None = None,
) -> WiredNetwork:
    retired = retired_servers(spec)
    if baseline and network.network in baseline.networks:
        from fabricdesign.compiler.rewiring import rewire  # Most runs have no use for it.

        standing = with_exceptions(spec, network, baseline.networks[network.network].fabric)
        in_service = [host for host in hosts if host.device.name not in retired]
        fabric, proof = rewire(spec, network, standing, in_service, floor=floor, baseline=baseline)
        fabric = with_exceptions(spec, network, fabric)
        return WiredNetwork(counted_sizing(network, fabric), fabric, proof)

    if network.has_one_link_speed:
        sizing = sizings.get(network.network) or size_afresh(spec, network)
        planned = topology.wire(sizing, hosts)
    else:
        from fabricdesign.compiler.rewiring import wire_mixed_speeds

        sizing = None
        planned = wire_mixed_speeds(spec, network, hosts)
    fabric = with_exceptions(spec, network, planned)
    if retired:
        fabric = fabric.only(np.array([name not in retired for name in fabric.names]))
    if sizing is None or fabric is not planned:
        sizing = counted_sizing(network, fabric)
    return WiredNetwork(sizing, fabric)
