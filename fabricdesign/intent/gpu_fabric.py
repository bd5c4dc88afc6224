"""What the GPU fabric must connect, and with what."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.catalog import Catalog, Server
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import IntentError, Key, Problem
from fabricdesign.intent.names import resolve_names
from fabricdesign.intent.schema import POOLS, TIERS, Intent, Topology
from fabricdesign.intent.servers import protocol_of
from fabricdesign.intent.spec import FabricSpec, HostSpec, ShapeConstraints
from fabricdesign.intent.switches import Wanted, resolve_switches, usable_mtu
from fabricdesign.units import ceil_div

DEFAULT_MIN_SPINES = 2


def default_min_spines(layout: ShapeConstraints) -> int:
    """It gives way only to a count that contradicts it."""
    return 1 if 1 in (layout.spines, layout.cores) else DEFAULT_MIN_SPINES


def wanted_switches(intent: Intent) -> Wanted:
    nos = intent.nos if intent.transport == "roce" else None
    return Wanted((), intent.switch, nos, protocol_of(intent), intent.oversubscription)


def whole_servers(gpus: int, server: Server) -> int:
    return ceil_div(gpus, server.scale_up_gpus) * server.scale_up_gpus // server.gpus


def transport_problems(intent: Intent) -> Iterator[Problem]:
    """Keys that mean nothing on the chosen transport. Passing over them would hide a misunderstanding."""
    stated, balancing = intent.model_fields_set, intent.routing.load_balancing
    other, tenant_key = ("InfiniBand", "pkey") if intent.transport == "roce" else ("Ethernet", "vni")
    foreign: list[Key] = [("tenants", i, tenant_key) for i, t in enumerate(intent.tenants) if getattr(t, tenant_key)]
    if intent.transport == "roce":
        foreign += [("infiniband",)] * ("infiniband" in stated)
        if intent.routing.overlay == "none" and intent.tenants:
            yield Problem(("tenants",), "need EVPN, and routing.overlay is none", "remove one of the two")
        if intent.routing.unnumbered and intent.addressing.fabric_links is not None:
            yield Problem(("addressing", "fabric_links"), "is not used by unnumbered links", "remove one of the two")
    else:
        routing = intent.routing.model_fields_set
        adaptive = balancing == "adaptive" and intent.infiniband.subnet_manager == "nvidia"
        foreign += [("routing", key) for key in sorted(routing - ({"load_balancing"} if adaptive else set()))]
        foreign += [("addressing", pool) for pool in POOLS if getattr(intent.addressing, pool) is not None]
        foreign += [("addressing", "prefix")] * (
            intent.addressing.prefix is not None and not (intent.frontend or intent.management)
        )
        foreign += [("lossless",)] * ("lossless" in stated and not intent.frontend) + [("nos",)] * bool(intent.nos)
    for key in foreign:
        if key == ("routing", "load_balancing"):
            message = (
                "InfiniBand is never hashed: NVIDIA's subnet manager routes adaptively, and plain OpenSM by destination"
            )
            yield Problem(key, message, "remove it, and choose with infiniband.subnet_manager")
        else:
            yield Problem(
                key, f"is for {other} only, and transport is {intent.transport}", "remove it, or change transport"
            )


def gpu_fabric(intent: Intent, catalog: Catalog, hosts: list[HostSpec], servers_per_rack: int) -> FabricSpec:
    topology, modes = intent.topology, [host.mode for host in hosts]
    mode, leaf, spine, core = resolve_switches(
        wanted_switches(intent), catalog, modes, topology.uplink_speed or modes[0].gbps
    )
    host, planes = hosts[modes.index(mode)], intent.link_speed // mode.gbps
    if whole_servers(topology.grow_to or intent.gpus, host.server) < whole_servers(intent.gpus, host.server):
        message = f"{topology.grow_to:,} is below gpus, {intent.gpus:,}"
        raise IntentError.at(("topology", "grow_to"), message, "give the final size, or leave it out")
    islands = planes * (host.server.gpus if topology.style == "rail-only" else 1)
    if problems := list(_uneven_rack_problems(intent, host.server)):
        raise IntentError(*problems)
    layout = _layout(topology, host.server, servers_per_rack, islands)
    patterns = {tier: tier + "{n:03}" + "-p{plane}" * (planes > 1) for tier in TIERS}
    patterns |= {"server": "server{n:04}", "interface": "rail{rail}" + "p{plane}" * (planes > 1)}
    return FabricSpec(
        network=NetworkName.GPU,
        protocol=protocol_of(intent),
        servers=whole_servers(topology.grow_to or intent.gpus, host.server),
        rails=host.server.gpus,
        planes=planes,
        style=topology.style,
        host=host,
        leaf=leaf,
        spine=spine,
        core=core,
        min_spines=topology.min_spines or default_min_spines(layout),
        needs_spines=topology.min_spines is not None,
        layout=layout,
        names=resolve_names(("naming",), intent.naming, patterns),
        asn_start=intent.routing.asn_start,
        mtu=usable_mtu(intent.routing.mtu, catalog, leaf, spine, core),
        unnumbered=intent.routing.unnumbered,
        load_balancing=LoadBalancing(intent.routing.load_balancing),
        servers_per_rack=servers_per_rack,
        grows=topology.grow_to is not None,
        manager_ports=intent.infiniband.manager_ports,
    )


def _uneven_rack_problems(intent: Intent, server: Server) -> Iterator[Problem]:
    """Keys that count servers off into equal racks, before any is placed."""
    if server.rack or not any(r.free_units or r.free_kw is not None or r.devices for r in intent.site.racks):
        return
    why = "needs equally many servers in every rack, but site.racks limits or fills some"
    if intent.topology.racks_per_leaf:
        yield Problem(("topology", "racks_per_leaf"), why, "use servers_per_leaf")
    if isinstance(intent.naming.server, str) and "{rack" in intent.naming.server:
        yield Problem(("naming", "server"), f"{{rack}} {why}", "list the names, and pin them in site.racks")


def _layout(topology: Topology, server: Server, servers_per_rack: int, islands: int) -> ShapeConstraints:
    problems = []

    def divided(key: str, by: int, what: str) -> int | None:
        total: int | None = getattr(topology, key)
        if total and total % by:
            fix = f"use a multiple of {by}, such as {ceil_div(total, by) * by}"
            problems.append(Problem(("topology", key), f"{total:,} does not divide into {what}", fix))
        return total and total // by

    leaves, spines, cores = (
        divided(key, islands, f"{islands} separate networks") for key in ("leaves", "spines", "cores")
    )
    pod_servers = divided("pod_gpus", server.gpus, f"servers of {server.gpus}")
    if topology.rail_pods and (topology.style != "rail-optimized" or server.gpus == 1):
        problems.append(
            Problem(("topology", "rail_pods"), "needs a rail-optimized fabric of several rails", "leave it out")
        )
    if problems:
        raise IntentError(*problems)
    per_leaf = topology.servers_per_leaf or (topology.racks_per_leaf and topology.racks_per_leaf * servers_per_rack)
    fields = {
        key: key for key in ("tiers", "servers_per_leaf", "uplinks_per_leaf", "rail_pods", "leaves", "spines", "cores")
    }
    fields |= {"racks_per_leaf": "servers_per_leaf", "pod_gpus": "pod_servers"}
    return ShapeConstraints(
        *(topology.tiers, per_leaf, topology.uplinks_per_leaf, pod_servers, topology.rail_pods, leaves, spines, cores),
        server_step=server.rack.servers if server.rack and not per_leaf else 1,
        shares_leaves=not per_leaf,
        keys={field: key for key, field in fields.items() if getattr(topology, key)},
    )
