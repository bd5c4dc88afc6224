"""Decides which switches get configs. Whatever a platform does not support is refused by name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.configs.features import feature_refusals
from fabricdesign.configs.platform import (
    LOAD_BALANCING_KEY,
    PortKind,
    SwitchRequirements,
    config_support,
    load_platform,
)
from fabricdesign.configs.view_building import site_view
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Problem, any_of
from fabricdesign.intent.default_switches import balances_load
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.schema.fabric import Ecn
from fabricdesign.model import SERVER, Design, Fabric, Ints, Network
from fabricdesign.model.columns import distinct_rows, greatest
from fabricdesign.nos import configured_nos_names

_MODES_OF_EVERY_CHIP = (LoadBalancing.ECMP, LoadBalancing.WEIGHTED)
_MODE_TITLES = {
    LoadBalancing.ECMP: "ECMP",
    LoadBalancing.WEIGHTED: "weighted ECMP",
    LoadBalancing.FLOWLET: "adaptive routing by flowlet",
    LoadBalancing.SPRAY: "adaptive routing by packet spraying",
}


class PlatformSupport(NamedTuple):
    """How well a platform supports the switches of one tier, model and OS."""

    switches: list[str]
    refusals: list[Problem]
    """The reasons why these switches get no config. They get one if there is none."""
    caveats: list[Problem]
    """Notes on what their configs leave to the user."""


def platform_support(design: Design, network: Network) -> Iterator[PlatformSupport]:
    """Check each group of like switches in a network against its platform."""
    for switches, requirements in switch_requirements(design, network):
        reasons = list(dict.fromkeys(_refusals(requirements, design.intent)))
        caveats = []
        if not reasons:
            caveats = list(dict.fromkeys(load_platform(requirements.nos).caveats(requirements)))
        yield PlatformSupport(switches=switches, refusals=reasons, caveats=caveats)


def refusals(design: Design, network: Network) -> dict[str, str]:
    """Map each switch that gets no config to the first reason why."""
    reasons: dict[str, str] = {}
    for support in platform_support(design, network):
        if support.refusals:
            reasons |= dict.fromkeys(support.switches, support.refusals[0].message)
    return reasons


def _refusals(requirements: SwitchRequirements, intent: Intent) -> Iterator[Problem]:
    if requirements.nos not in configured_nos_names():
        yield Problem(key=(), message=f"{requirements.nos} configs are not supported", fix="")
        return
    yield from _load_balancing_refusals(requirements)
    if requirements.network == NetworkName.GPU:
        yield from feature_refusals(intent.routing, requirements.nos)
    if intent.lossless.marks_ecn:
        yield from _ecn_time_refusals(requirements, intent.lossless.ecn)
    yield from load_platform(requirements.nos).refusals(requirements)


def _ecn_time_refusals(requirements: SwitchRequirements, stated: Ecn) -> Iterator[Problem]:
    """Refuse thresholds in time where the OS counts in whole percents of a queue whose size we only estimate."""
    if stated.is_in_time and requirements.qos and any(marking.fill_percent for marking in requirements.qos.markings):
        yield Problem(
            key=("lossless", "ecn"),
            message=f"ECN thresholds as time are not supported on {requirements.nos}, which takes percents of a queue",
            fix="state them in bytes, or leave lossless.ecn out for the vendor's own levels",
            remedies=any_of(("lossless", "ecn"), None),
        )


def _load_balancing_refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    """Refuse a mode that the OS or the chip lacks, and weights that one tier could not pass on to the next."""
    wanted = requirements.load_balancing
    os_modes = config_support(requirements.nos).load_balancing
    chip_modes = (*_MODES_OF_EVERY_CHIP, *requirements.model.adaptive)
    usable = [mode for mode in os_modes if mode in chip_modes]
    if wanted not in usable:
        lacking = requirements.model.id if wanted in os_modes else requirements.nos
        yield Problem(
            key=LOAD_BALANCING_KEY,
            message=f"{_MODE_TITLES[wanted]} is not supported on {lacking}",
            fix=f"{_other_nos_fix(requirements)}set routing.load_balancing to {' or '.join(usable)}",
            remedies=any_of(LOAD_BALANCING_KEY, *usable),
        )
    elif wanted == LoadBalancing.WEIGHTED and _link_bandwidth_styles_differ(requirements.systems_in_network):
        systems = " and ".join(sorted(requirements.systems_in_network))
        yield Problem(
            key=LOAD_BALANCING_KEY,
            message=f"weighted ECMP is not supported across {systems}, which pass link bandwidth on in different ways",
            fix="use one OS on all switches, or set routing.load_balancing to ecmp",
            remedies=any_of(LOAD_BALANCING_KEY, LoadBalancing.ECMP),
        )


def _other_nos_fix(requirements: SwitchRequirements) -> str:
    """Open a fix with another OS of the same switch that has the mode, if there is one."""
    for nos in requirements.model.nos:
        if balances_load(requirements.model, nos, requirements.load_balancing):
            return f"set nos: {nos}, or "
    return ""


def _link_bandwidth_styles_differ(systems: frozenset[str]) -> bool:
    styles = {config_support(nos).link_bandwidth_style for nos in systems if nos in configured_nos_names()}
    return len(styles) > 1


def switch_requirements(design: Design, network: Network) -> Iterator[tuple[list[str], SwitchRequirements]]:
    """Group a network's switches by tier, model and OS, and yield each group's names with what is asked of it."""
    fabric = network.fabric
    routing = network.routing
    if not routing:
        return
    first_of_group, group_of_device = _device_groups(fabric)
    examples = [fabric.devices[index] for index in first_of_group]
    systems = frozenset(device.nos for device in examples if device.tier != SERVER)
    port_kinds = {group: list(kinds) for group, kinds in _port_kinds(network).items()}
    if network.name == NetworkName.MANAGEMENT:
        for link in design.outside_links or ():
            kind = PortKind(mode=link.port.mode, longest_cable_m=0, to_switch=bool(link.far_asn), copper=False)
            port_kinds.setdefault(int(group_of_device[fabric.index(link.switch)]), []).append(kind)
    has_management_address = NetworkName.MANAGEMENT in design.networks and network.name != NetworkName.MANAGEMENT

    for group, example in enumerate(examples):
        if example.tier == SERVER:
            continue
        assert isinstance(example.model, Switch)
        members = np.flatnonzero(group_of_device == group)
        requirements = SwitchRequirements(
            network=NetworkName(network.name),
            role=example.role,
            model=example.model,
            nos=example.nos,
            ports=tuple(port_kinds.get(group, ())),
            unnumbered=network.sizing.spec.unnumbered,
            overlay=bool(routing.tenants),
            load_balancing=LoadBalancing(routing.load_balancing),
            max_paths=int(routing.routers.max_paths[members].max()),
            qos=network.lossless.policies[example.name] if network.lossless else None,
            options=design.intent.configs,
            has_management_address=has_management_address,
            systems_in_network=systems,
            site=site_view(design),
            hash_queue_pair=design.intent.routing.hash_queue_pair and network.name == NetworkName.GPU,
        )
        yield [fabric.names[index] for index in members], requirements


def _device_groups(fabric: Fabric) -> tuple[Ints, Ints]:
    """Group devices by tier and model. Give the first device of each group, and the group of each device."""
    return distinct_rows(fabric.tier, fabric.model_number)


@lru_cache(maxsize=len(NetworkName))  # Every batch of configs and every table of devices asks.
def _port_kinds(network: Network) -> Mapping[int, Sequence[PortKind]]:
    """List the kinds of port that each group of devices has in use."""
    fabric = network.fabric
    _, group_of_device = _device_groups(fabric)
    # These columns have a row for each link end, so a link's value is there twice.
    group = group_of_device[fabric.end_device]
    to_switch = np.tile(fabric.link_tier != SERVER, 2)
    copper = np.tile(network.cables.direct_copper(), 2)
    length_m = np.tile(network.cables.length_m, 2)

    first_of_kind, kind_of_end = distinct_rows(group, fabric.port_mode[fabric.end_port], to_switch, copper)
    longest_m = greatest(kind_of_end, length_m, len(first_of_kind))

    kinds_by_group: dict[int, list[PortKind]] = {}
    for kind, end in enumerate(first_of_kind):
        port_kind = PortKind(
            mode=fabric.ports[fabric.end_port[end]].mode,
            longest_cable_m=float(longest_m[kind]),
            to_switch=bool(to_switch[end]),
            copper=bool(copper[end]),
        )
        kinds_by_group.setdefault(int(group[end]), []).append(port_kind)
    return kinds_by_group
