"""Chooses the switch, the OS and the port modes for each tier of one network."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from fabricdesign.catalog import Catalog, PortMode, Switch
from fabricdesign.catalog.fit import can_join
from fabricdesign.catalog.generic import GENERIC_NOS, generic_switch
from fabricdesign.catalog.parts import Protocol
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import Conflict, IntentError, Key, Problem
from fabricdesign.intent.default_switches import (
    Preference,
    best_for_gpu_fabric,
    can_run,
    cheapest_for_leaf_pairs,
    default_nos,
    joins_any,
    protocol_title,
    ranked_switches,
    runs_on_any_ethernet_switch,
)
from fabricdesign.intent.lookup import find_part
from fabricdesign.intent.schema import TIERS, GenericSwitch, NosByTier, RatioByTier, SwitchByTier
from fabricdesign.intent.spec import TierSpec
from fabricdesign.nos import load_nos, nos_names, switch_nos
from fabricdesign.records import dataclass
from fabricdesign.units import speed_text

_GENERIC_SWITCH_PORTS = 64
_NON_BLOCKING = Fraction(1)


@dataclass(frozen=True, kw_only=True)
class SwitchRequest:
    """What one network's part of the intent says about its switches."""

    section: Key
    """The network's keys stand under this one, which is empty for the GPU fabric."""
    switch: str | GenericSwitch | SwitchByTier | None
    nos: str | NosByTier | None
    protocol: Protocol
    oversubscription: Fraction | RatioByTier
    preference: Preference = field(default_factory=Preference)
    load_balancing: LoadBalancing = LoadBalancing.ECMP
    """An OS that is not stated must have this mode, if any OS of the switch has."""
    dual_homed_links: int | None = None
    """The front end has this many host links, by which a vendor's switch is chosen for it."""
    default_tiers: frozenset[str] = frozenset()
    """`switch` names these tiers' switches, but we put them there."""

    def is_default(self, tier: str) -> bool:
        """Tell whether a tier's switch is our choice. An upper tier that follows a stated one is not."""
        for lower in reversed(TIERS[: TIERS.index(tier) + 1]):
            if self.stated_switch(lower):
                return lower in self.default_tiers
        return True

    def speed_keys(self, *, of_hosts: bool) -> tuple[Key, ...]:
        """List the keys that set the speed of the links to hosts, or of those between switches."""
        if self.section:
            return ((*self.section, "link_speed" if of_hosts else "uplink_speed"),)
        if of_hosts:
            return ("link_speed",), ("topology", "planes")
        return ("topology", "uplink_speed"), ("link_speed",)

    def stated_switch(self, tier: str) -> str | GenericSwitch | None:
        """Give the switch that is stated for a tier. A single switch counts as the leaf, which the others follow."""
        if isinstance(self.switch, SwitchByTier):
            return getattr(self.switch, tier) or None
        if tier == "leaf":
            return self.switch or None
        return None

    def switch_key(self, tier: str) -> Key:
        """Give the key to blame for a tier's switch."""
        if isinstance(self.switch, SwitchByTier) and self.stated_switch(tier):
            return (*self.section, "switch", tier)
        return (*self.section, "switch")

    def stated_nos(self, tier: str) -> str | None:
        """Give the OS that is stated for a tier. A single OS is for all tiers."""
        if isinstance(self.nos, NosByTier):
            return getattr(self.nos, tier) or None
        return self.nos

    def nos_key(self, tier: str) -> Key:
        """Give the key to blame for a tier's OS."""
        if isinstance(self.nos, NosByTier):
            return (*self.section, "nos", tier)
        return (*self.section, "nos")

    @property
    def ratios(self) -> RatioByTier:
        """The ceiling on each tier's oversubscription. A single ratio bounds only the leaves."""
        if isinstance(self.oversubscription, RatioByTier):
            return self.oversubscription
        return RatioByTier.model_construct(leaf=self.oversubscription, spine=_NON_BLOCKING)


class ChosenSwitches(NamedTuple):
    """The three tiers of a network, whether or not it needs them all, and the hosts' port mode that suits the leaf."""

    host_mode: PortMode
    leaf: TierSpec
    spine: TierSpec
    core: TierSpec


class _LinkModes(NamedTuple):
    """The port modes at the two ends of the links between two tiers."""

    lower: PortMode
    upper: PortMode


def switch_problems(request: SwitchRequest, catalog: Catalog) -> Iterator[Problem]:
    """Check what holds whatever the other keys say: each stated switch exists, and has the protocol and the OS."""
    for tier in TIERS:
        stated = request.stated_switch(tier)
        if isinstance(stated, GenericSwitch):
            yield from _generic_switch_problems(request, tier)
        elif stated:
            yield from _named_switch_problems(request, catalog, tier, stated)


def _generic_switch_problems(request: SwitchRequest, tier: str) -> Iterator[Problem]:
    nos = request.stated_nos(tier)
    if nos and not runs_on_any_ethernet_switch(nos):
        fix = f"use {GENERIC_NOS}, or name a real switch"
        suspects = (request.nos_key(tier), request.switch_key(tier))
        yield Conflict(request.nos_key(tier), f"a generic switch does not run {nos}", fix, suspects=suspects)


def _named_switch_problems(request: SwitchRequest, catalog: Catalog, tier: str, typed_id: str) -> Iterator[Problem]:
    key = request.switch_key(tier)
    try:
        switch = find_part(catalog.switches, typed_id, key)
    except IntentError as error:
        yield from error.problems
        return
    if switch.protocol != request.protocol:
        usable = [other.id for other in catalog.switches.values() if other.protocol == request.protocol]
        fix = f"use a switch such as {' or '.join(usable[:2])}"
        suspects: tuple[Key, ...] = (key,)
        is_gpu_fabric = not request.section
        if is_gpu_fabric:
            fix = f"change transport, or {fix}"
            suspects = (("transport",), key)
        message = f"{switch.id} is an {switch.protocol} switch, in an {request.protocol} network"
        yield Conflict(key, message, fix, suspects=suspects)
    elif not can_run(switch, request.stated_nos(tier)):
        yield _wrong_nos_problem(request, tier, switch)
    elif not _names_its_ports(switch, nos := request.stated_nos(tier) or switch.nos[0]):
        message = f"the port names of {nos} on a {switch.layout} switch such as {switch.id} are not known"
        yield Conflict(key, message, "choose another switch", suspects=(key, request.nos_key(tier)))


def _names_its_ports(switch: Switch, nos: str) -> bool:
    """Tell whether we know an OS's port names on this switch. FRR and a user's own OS have made-up names anyway."""
    if not switch.layout or nos not in nos_names() or runs_on_any_ethernet_switch(nos):
        return True
    return switch.layout in load_nos(nos).layouts


def _wrong_nos_problem(request: SwitchRequest, tier: str, switch: Switch) -> Problem:
    message = f"{switch.id} does not run {request.stated_nos(tier)}"
    key = request.nos_key(tier)
    fix = f"use {' or '.join(switch.nos)}, or another switch"
    return Conflict(key, message, fix, suspects=(key, request.switch_key(tier)))


def resolve_switches(
    request: SwitchRequest,
    catalog: Catalog,
    host_modes: list[PortMode],
    uplink_gbps: int | None,
    *,
    prefer_unsplit: bool = False,
) -> ChosenSwitches:
    """Choose the switches of all three tiers, and the port modes that join each tier to the one below.

    Links between switches run at `uplink_gbps`, or else at the fastest speed that all tiers have. Cages are split
    into as many ports as some optics can join, or with `prefer_unsplit` into as few.
    """
    leaf = _leaf_switch(request, catalog, host_modes, uplink_gbps)
    spine = _upper_switch(request, catalog, "spine", leaf, uplink_gbps)
    core = _upper_switch(request, catalog, "core", spine, uplink_gbps)
    if uplink_gbps is None:
        uplink_gbps = _fastest_common_gbps(leaf, spine, core)

    def join(lower_modes: list[PortMode], upper_tier: str, upper: Switch) -> _LinkModes:
        upper_modes = _required_modes(request, upper_tier, upper, lower_modes[0].gbps, facing_up=False)
        if prefer_unsplit:
            lower_modes = sorted(lower_modes, key=lambda mode: mode.ports)
            upper_modes = sorted(upper_modes, key=lambda mode: mode.ports)
        return _first_joinable_modes(catalog, lower_modes, upper_modes, request.protocol)

    host_leaf = join(host_modes, "leaf", leaf)
    leaf_spine = join(_required_modes(request, "leaf", leaf, uplink_gbps, facing_up=True), "spine", spine)
    spine_core = join(_required_modes(request, "spine", spine, uplink_gbps, facing_up=True), "core", core)

    leaf_nos = _tier_nos(request, "leaf", leaf)
    spine_nos = _tier_nos(request, "spine", spine)
    core_nos = _core_nos(request, core, spine_nos)
    ratios = request.ratios

    def tier_spec(tier: str, switch: Switch, nos: str, down: PortMode, up: PortMode, ratio: Fraction) -> TierSpec:
        return TierSpec(switch=switch, nos=nos, down=down, up=up, ratio=ratio, is_default=request.is_default(tier))

    return ChosenSwitches(
        host_mode=host_leaf.lower,
        leaf=tier_spec("leaf", leaf, leaf_nos, host_leaf.upper, leaf_spine.lower, ratios.leaf),
        spine=tier_spec("spine", spine, spine_nos, leaf_spine.upper, spine_core.lower, ratios.spine),
        # A core has no uplinks, so its `up` only repeats its `down`.
        core=tier_spec("core", core, core_nos, spine_core.upper, spine_core.upper, _NON_BLOCKING),
    )


def _leaf_switch(
    request: SwitchRequest, catalog: Catalog, host_modes: list[PortMode], uplink_gbps: int | None
) -> Switch:
    """Choose the stated leaf, or else a default switch with the speeds of both the hosts and the uplinks."""
    if stated := stated_switch(request, catalog, "leaf"):
        return stated
    host_gbps = host_modes[0].gbps
    return _default_switch(request, catalog, "leaf", {host_gbps, uplink_gbps or host_gbps}, host_modes)


def _upper_switch(
    request: SwitchRequest, catalog: Catalog, tier: str, lower: Switch, uplink_gbps: int | None
) -> Switch:
    """Choose the spine or the core: the same as the switch below, unless another is stated or the OS rules it out."""
    if stated := stated_switch(request, catalog, tier):
        return stated
    if can_run(lower, request.stated_nos(tier)):
        return lower
    is_stated_for_all_tiers = isinstance(request.switch, str | GenericSwitch)
    if is_stated_for_all_tiers:
        raise IntentError(_wrong_nos_problem(request, tier, lower))
    gbps = uplink_gbps or max(mode.gbps for mode in lower.uplink_modes())
    return _default_switch(request, catalog, tier, {gbps}, lower.uplink_modes(gbps))


def stated_switch(request: SwitchRequest, catalog: Catalog, tier: str) -> Switch | None:
    """Look up the switch that is stated for a tier, if one is."""
    stated = request.stated_switch(tier)
    if stated is None:
        return None
    if isinstance(stated, GenericSwitch):
        return generic_switch(catalog, stated.ports, stated.speed, request.protocol)
    return find_part(catalog.switches, stated, request.switch_key(tier))


def _default_switch(
    request: SwitchRequest, catalog: Catalog, tier: str, speeds_gbps: set[int], lower_modes: list[PortMode]
) -> Switch:
    """Choose the first of the catalog's default switches that suits a tier, or a generic one if none does."""
    if request.preference.vendor:
        return _vendor_switch(request, catalog, tier, speeds_gbps, lower_modes)
    nos = request.stated_nos(tier)
    for id_ in catalog.defaults.default_switches:
        switch = catalog.switches[id_]
        if switch.protocol != request.protocol or not can_run(switch, nos):
            continue
        runs_every_speed = all(_runs_without_waste(switch, gbps) for gbps in speeds_gbps)
        if runs_every_speed and joins_any(switch, lower_modes, catalog):
            return switch
    if nos and not runs_on_any_ethernet_switch(nos):
        message = f"no default switch runs {nos} at {_speeds_text(speeds_gbps)}"
        suspects = (request.switch_key(tier), request.nos_key(tier), *request.speed_keys(of_hosts=False))
        fix = f"name a switch, or use {GENERIC_NOS}"
        raise IntentError(Conflict(request.nos_key(tier), message, fix, suspects=suspects))
    return generic_switch(catalog, _GENERIC_SWITCH_PORTS, max(speeds_gbps), request.protocol)


def _vendor_switch(
    request: SwitchRequest, catalog: Catalog, tier: str, speeds_gbps: set[int], lower_modes: list[PortMode]
) -> Switch:
    """Choose the vendor's switch for a tier, or refuse the vendor by name."""
    nos = request.stated_nos(tier)
    offered = ranked_switches(catalog, request.preference.vendor)
    of_protocol = [switch for switch in offered if switch.protocol == request.protocol]
    running_nos = [switch for switch in of_protocol if can_run(switch, nos)]
    fitting = [switch for switch in running_nos if _fits(switch, speeds_gbps, lower_modes, catalog)]
    if fitting and request.dual_homed_links:
        ratio = float(request.ratios.leaf)
        return cheapest_for_leaf_pairs(fitting, request.dual_homed_links, lower_modes[0].gbps, ratio)
    if fitting:
        unwasted = [switch for switch in fitting if all(_runs_without_waste(switch, gbps) for gbps in speeds_gbps)]
        return best_for_gpu_fabric(unwasted or fitting, lower_modes[0].gbps, catalog)

    message = f"the catalog has no {protocol_title(request.protocol)} switch from {request.preference.vendor}"
    suspects: tuple[Key, ...] = (request.switch_key(tier), ("vendor",))
    if running_nos:
        network = "front-end " if request.section else ""
        message += f" for a {network}{tier} that optics join to these ports at {_speeds_text(speeds_gbps)}"
        suspects = (*request.speed_keys(of_hosts=True), *request.speed_keys(of_hosts=False), *suspects)
    elif of_protocol:
        message += f" that runs {nos}"
        suspects = (request.nos_key(tier), ("vendor",))
    else:
        suspects = (("transport",), *suspects)
    raise IntentError(Conflict(("vendor",), message, "leave it out, or name a switch", suspects=suspects))


def _fits(switch: Switch, speeds_gbps: set[int], lower_modes: list[PortMode], catalog: Catalog) -> bool:
    """Tell whether a switch has these speeds, and optics join it to the tier below and to another of its kind."""
    if not all(switch.port_modes(gbps) for gbps in speeds_gbps):
        return False
    return joins_any(switch, lower_modes, catalog) and joins_any(switch, switch.uplink_modes(), catalog)


def _speeds_text(speeds_gbps: set[int]) -> str:
    return " and ".join(speed_text(gbps) for gbps in sorted(speeds_gbps))


def _runs_without_waste(switch: Switch, gbps: int) -> bool:
    """Tell whether a switch has a mode with ports of this speed that uses the whole capacity of its cages."""
    for mode in switch.port_modes(gbps):
        capacity_gbps = mode.cage.lanes * mode.cage.lane_gbps * mode.cages_taken
        if mode.ports * mode.gbps == capacity_gbps:
            return True
    return False


def _fastest_common_gbps(leaf: Switch, spine: Switch, core: Switch) -> int:
    """Find the leaf's fastest uplink speed that the upper tiers have too, or just its fastest if they share none."""
    leaf_speeds = [mode.gbps for mode in leaf.uplink_modes()]
    common_speeds = [gbps for gbps in leaf_speeds if spine.port_modes(gbps) and core.port_modes(gbps)]
    return max(common_speeds or leaf_speeds)


def _required_modes(request: SwitchRequest, tier: str, switch: Switch, gbps: int, *, facing_up: bool) -> list[PortMode]:
    """List a switch's modes with ports of this speed, facing up or down. It is an error if there are none."""
    modes_at = switch.uplink_modes if facing_up else switch.port_modes
    if modes := modes_at(gbps):
        return modes
    all_modes = ", ".join(map(str, modes_at()))
    name = "the default switch" if request.is_default(tier) else switch.id
    message = f"{name} has no {speed_text(gbps)} ports for a {tier}; its cages run as {all_modes}"
    fix = "choose another switch, or change link_speed or uplink_speed"
    key = request.switch_key(tier)
    suspects = (*request.speed_keys(of_hosts=tier == "leaf" and not facing_up), key)
    raise IntentError(Conflict(key, message, fix, suspects=suspects))


def _first_joinable_modes(
    catalog: Catalog, lower_modes: list[PortMode], upper_modes: list[PortMode], protocol: Protocol
) -> _LinkModes:
    """Find the first pair of modes that some optics join. Where none do, take the first: cabling will say why."""
    pairs = sorted(product(lower_modes, upper_modes), key=lambda pair: any(mode.is_fallback for mode in pair))
    for lower, upper in pairs:
        if can_join(catalog, lower, upper, protocol):
            return _LinkModes(lower, upper)
    return _LinkModes(lower_modes[0], upper_modes[0])


def _tier_nos(request: SwitchRequest, tier: str, switch: Switch) -> str:
    return request.stated_nos(tier) or default_nos(switch, request.preference, request.load_balancing)


def _core_nos(request: SwitchRequest, core: Switch, spine_nos: str) -> str:
    """Choose the cores' OS. Where the intent states one only for other tiers, cores follow the spines if they can."""
    if stated := request.stated_nos("core"):
        return stated
    if request.nos and can_run(core, spine_nos):
        return spine_nos
    return _tier_nos(request, "core", core)


def max_ip_mtu(tier: TierSpec) -> int:
    """Give the largest IP packet that a tier's OS routes."""
    return switch_nos(tier.switch, tier.nos).max_ip_mtu


def usable_mtu(wanted_mtu: int, switches: ChosenSwitches) -> int:
    """Lower an MTU to what every tier routes. One value for the whole network makes the ends of each link agree."""
    return min(wanted_mtu, max_ip_mtu(switches.leaf), max_ip_mtu(switches.spine), max_ip_mtu(switches.core))
