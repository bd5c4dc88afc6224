"""What the front-end and management networks must connect, and with what."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from fabricdesign.catalog import Catalog, Nic, PortMode, Server, builtin_catalog
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent.gpu_fabric import DEFAULT_MIN_SPINES
from fabricdesign.intent.lookup import find_part
from fabricdesign.intent.names import resolve_names
from fabricdesign.intent.schema import TIERS, Frontend, Management, RatioByTier, SwitchByTier
from fabricdesign.intent.spec import FabricSpec, HostGroup, HostSpec, ShapeConstraints
from fabricdesign.intent.switches import Wanted, resolve_switches, switch_problems, usable_mtu
from fabricdesign.units import speed_text

_FRONTEND_MTU, _MANAGEMENT_MTU = 9216, 1500
_MANAGEMENT_GBPS = 1
# A leaf of 1G ports has far more uplink than it can fill, so spines need little of their own.
_MANAGEMENT_RATIO = RatioByTier(leaf=Fraction(1), spine=Fraction(15))


def frontend_switches(frontend: Frontend) -> Wanted:
    return Wanted(("frontend",), frontend.switch, frontend.nos, "ethernet", frontend.oversubscription)


def management_switches(management: Management) -> Wanted:
    return Wanted(("management",), management.switch, management.nos, "ethernet", _MANAGEMENT_RATIO)


def _frontend_nic(frontend: Frontend, server: Server, catalog: Catalog) -> tuple[Nic, PortMode]:
    named = frontend.nic or server.frontend_nic
    ids = [find_part(catalog.nics, named, ("frontend", "nic")).id] if named else catalog.defaults.default_frontend_nics
    options = [
        (catalog.nics[id_], mode) for id_ in ids for mode in catalog.nics[id_].modes if "ethernet" in mode.protocols
    ]
    # Modes with two links first: one card is then enough for both leaves.
    for nic, mode in sorted(options, key=lambda option: option[1].links != 2):
        if frontend.link_speed in (None, mode.gbps):
            return nic, PortMode(mode.cage or nic.cage, mode.links // mode.cages, mode.gbps)
    speeds = " or ".join(map(speed_text, sorted({mode.gbps for _, mode in options})))
    message = f"{ids[0]} runs Ethernet at {speeds} only" if speeds else f"{ids[0]} does not run Ethernet"
    usable = [
        nic.id
        for nic in catalog.nics.values()
        if any("ethernet" in mode.protocols and frontend.link_speed in (None, mode.gbps) for mode in nic.modes)
    ]
    fixes = [f"use {speeds}"] * bool(speeds) + [f"set frontend.nic: {id_}" for id_ in usable[:1]]
    raise IntentError.at(("frontend", "link_speed" if speeds else "nic"), message, ", or ".join(fixes))


def _other_hosts(frontend: Frontend, nic: Nic) -> Iterator[HostGroup]:
    def box(id_: str, description: str, rack_units: int, power_kw: float) -> Server:
        model = Server(
            id=id_, description=description, gpus=1, nics=(nic.id,), rack_units=rack_units, power_kw=1, cooling="air"
        )
        return model.model_copy(update={"gpus": 0, "power_kw": power_kw})

    if border := frontend.border:
        # The routers are the user's, so only a hand-off point for each takes room here.
        model = box("border-router", "Hand-off to a border router", 1, 0).model_copy(update={"management_ports": ()})
        yield HostGroup("border", model, border.routers, border.links)
    if storage := frontend.storage:
        yield HostGroup(
            "storage", box("storage-node", "Storage node", storage.rack_units, storage.kw), storage.nodes, storage.links
        )


def frontend_fabric(frontend: Frontend, gpu: FabricSpec, catalog: Catalog) -> FabricSpec:
    """Dual-homing is a rail-optimized fabric of two rails that never share a leaf."""
    nic, mode = _frontend_nic(frontend, gpu.host.server, catalog)
    _, leaf, spine, core = resolve_switches(frontend_switches(frontend), catalog, [mode], frontend.uplink_speed)
    # Hosts with the most links come first and a leaf takes whole ones, so that none lands on two pairs.
    others = tuple(sorted(_other_hosts(frontend, nic), key=lambda group: -group.links))
    most_links = max([frontend.links, *(group.links for group in others)])
    patterns = {tier: f"fe-{tier}{{n:03}}" for tier in TIERS}
    patterns |= {"storage": "storage{n:03}", "border": "border{n}", "interface": "fe{n}"}
    return FabricSpec(
        network=NetworkName.FRONTEND,
        protocol="ethernet",
        servers=(gpu.servers * frontend.links + sum(group.count * group.links for group in others)) // 2,
        rails=2,
        planes=1,
        style="rail-optimized",
        host=HostSpec(gpu.host.server, nic, mode, ()),
        leaf=leaf,
        spine=spine,
        core=core,
        min_spines=DEFAULT_MIN_SPINES,
        needs_spines=True,
        layout=ShapeConstraints(shares_leaves=False, server_step=most_links // 2),
        names=resolve_names(("frontend", "naming"), frontend.naming, patterns),
        asn_start=frontend.asn_start,
        mtu=usable_mtu(_FRONTEND_MTU, catalog, leaf, spine, core),
        other_hosts=others,
    )


def with_other_spines(management: Management, gpu: FabricSpec, catalog: Catalog) -> Iterator[FabricSpec]:
    """The management network under each possible spine: those with configs and then the cheapest first."""
    leaf = management_switches(management).stated().get("leaf", ((), catalog.defaults.default_management_leaf))[1]
    for switch in sorted(catalog.switches.values(), key=lambda switch: (switch.sonic is None, switch.price_usd)):
        if switch.protocol == "ethernet":
            choice = SwitchByTier.model_validate({"leaf": leaf, "spine": switch.id})
            with suppress(IntentError):
                yield management_fabric(management.model_copy(update={"switch": choice}), gpu, catalog)


def management_fabric(management: Management, gpu: FabricSpec, catalog: Catalog) -> FabricSpec:
    """With no hosts yet: their number follows from the other networks' sizes."""
    wanted, defaults = management_switches(management), catalog.defaults
    stated = {tier: choice for tier, (_, choice) in wanted.stated().items()}
    choices = {"leaf": defaults.default_management_leaf, "spine": defaults.default_management_spine} | stated
    port = builtin_catalog().switches[defaults.default_management_leaf].port_modes(_MANAGEMENT_GBPS)[0]
    wanted = replace(wanted, switch=SwitchByTier.model_validate(choices))
    if problems := list(switch_problems(wanted, catalog)):
        raise IntentError(problems[0])
    # Leaves stand far apart, which no splitter's legs would span.
    try:
        _, leaf, spine, core = resolve_switches(wanted, catalog, [port], None, unsplit=True)
    except IntentError as error:
        # This network has no speed keys to change, so only another switch helps.
        fix = f"use switches like {defaults.default_management_leaf} under {defaults.default_management_spine}"
        raise IntentError.at(("management", "switch"), error.problems[0].message, fix) from None
    return FabricSpec(
        network=NetworkName.MANAGEMENT,
        protocol="ethernet",
        servers=0,
        rails=1,
        planes=1,
        style="tor",
        host=HostSpec(gpu.host.server, gpu.host.nic, port, ()),
        leaf=leaf,
        spine=spine,
        core=core,
        min_spines=DEFAULT_MIN_SPINES,
        needs_spines=False,
        names=resolve_names(
            ("management", "naming"), management.naming, {tier: f"oob-{tier}{{n:03}}" for tier in TIERS}
        ),
        asn_start=management.asn_start,
        mtu=_MANAGEMENT_MTU,
    )
