"""Rules on the vendors and systems that our defaults mixed, and that the user may not expect."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.checks.rule import RuleContext, Violation, once, rule
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Edit, Edits, IntentError, Key, edits_text, key_text
from fabricdesign.intent import FabricSpec, Spec, TierSpec, load_spec
from fabricdesign.intent.assumptions import assumption_reasons
from fabricdesign.intent.default_switches import can_run, find_vendor, ranked_switches
from fabricdesign.intent.schema import SYSTEMS
from fabricdesign.model import Design, Severity

_TITLES = {
    NetworkName.GPU: "the GPU fabric",
    NetworkName.FRONTEND: "the front end",
    NetworkName.MANAGEMENT: "the management network",
}


class _BuiltNetwork(NamedTuple):
    """A network, with those of its tiers that have switches."""

    spec: FabricSpec
    tiers: tuple[TierSpec, ...]

    @property
    def title(self) -> str:
        return _TITLES[self.spec.network]

    def key(self, name: str) -> Key:
        if self.spec.network == NetworkName.GPU:
            return (name,)
        return (self.spec.network.value, name)

    def is_assumed(self, name: str, spec: Spec) -> bool:
        return key_text(self.key(name)) in spec.assumed

    def stated_nos(self, spec: Spec) -> str | None:
        """Give the leaves' OS, if the user chose it. One that no intent can name was not chosen."""
        nos = self.spec.leaf.nos
        return nos if nos in SYSTEMS and not self.is_assumed("nos", spec) else None


def _built_networks(design: Design) -> list[_BuiltNetwork]:
    sizings = [network.sizing for network in design.networks.values()]
    return [_BuiltNetwork(sizing.spec, sizing.spec.tiers[: sizing.shape.tiers]) for sizing in sizings]


@rule("mixed-vendors", Severity.NOTE, once)
def mixed_vendors(context: RuleContext) -> Iterator[Violation]:
    """A network got another vendor's switches.

    A network got another vendor's switches by default, or because `vendor` has none for it.
    """
    spec = context.design.spec
    networks = _built_networks(context.design)
    if spec.intent.vendor:
        yield from _outside_the_vendor(spec, networks, find_vendor(spec.intent.vendor, spec.catalog))
        return
    # The vendor that the user chose for some network, the GPU fabric first, is the one to keep to.
    chosen = [each for each in networks if not each.is_assumed("switch", spec) or each.stated_nos(spec)]
    lead = (chosen or networks)[0]
    vendor = lead.tiers[0].switch.vendor
    if not vendor:
        return
    strays = [each for each in networks if _is_stray(each, spec, vendor)]
    if not strays:
        return
    got = ", and ".join(f"{each.title} got {_other_switches(each, vendor)}" for each in strays)
    message = f"{lead.title} is {vendor}'s, but by default {got}"
    edits, fix = _fix_by_vendor(spec, strays, vendor)
    yield Violation("vendor", message, fix, strays[0].key("switch"), edits=edits)


def _is_stray(network: _BuiltNetwork, spec: Spec, vendor: str) -> bool:
    """Tell whether a network has another vendor's switches, though neither its keys nor its protocol ask for them."""
    if not network.is_assumed("switch", spec) or not _other_switches(network, vendor):
        return False
    nos = network.stated_nos(spec)
    offered = ranked_switches(spec.catalog, vendor)
    return any(switch.protocol == network.spec.protocol and can_run(switch, nos) for switch in offered)


def _other_switches(network: _BuiltNetwork, vendor: str) -> str:
    """Name a network's switches that are not this vendor's, if it has any. A generic switch is nobody's."""
    switches = [tier.switch for tier in network.tiers if tier.switch.vendor not in (None, vendor)]
    return " and ".join(dict.fromkeys(f"{switch.vendor}'s {switch.id}" for switch in switches))


def _outside_the_vendor(spec: Spec, networks: list[_BuiltNetwork], vendor: str) -> Iterator[Violation]:
    for network in networks:
        switches = _other_switches(network, vendor)
        key = network.key("switch")
        if switches and network.is_assumed("switch", spec):
            message = f"the catalog has no {vendor} switches that suit {network.title}, so it got {switches}"
            fix = f"add {vendor}'s to `catalog`, or accept these by naming them in {key_text(key)}"
            yield Violation("vendor", message, fix, ("vendor",))
        elif switches and "baseline" in spec.assumed:
            message = f"{network.title} keeps {switches}: `vendor` chooses only switches that no key or baseline names"
            yield Violation("vendor", message, f"to replace them, name {vendor}'s in {key_text(key)}", ("vendor",))


def _fix_by_vendor(spec: Spec, strays: list[_BuiltNetwork], vendor: str) -> tuple[Edits, str]:
    """Resolve the intent with `vendor`, and say what that gives."""
    data = spec.intent.as_data()
    for network in strays:
        section = data if network.spec.network == NetworkName.GPU else data[network.spec.network.value]
        for name in ("switch", "nos", "uplink_speed"):
            if network.is_assumed(name, spec):
                section.pop(name, None)
    by_name = f"name the switches in {' and '.join(key_text(network.key('switch')) for network in strays)}"
    try:
        changed = load_spec(data | {"vendor": vendor}, spec.catalog)
    except IntentError:
        return (), f"{by_name}; the catalog's {vendor} switches don't suit them all"
    fabrics = {fabric.network: fabric for fabric in (changed.fabric, changed.frontend, changed.management) if fabric}
    gains = []
    for network in strays:
        leaf = fabrics[network.spec.network].leaf.switch
        if leaf.vendor == vendor:
            gains.append(f"{network.title} {leaf.id} leaves")
    if not gains:
        return (), f"{by_name}; the catalog has none of {vendor}'s that suit"
    edits: Edits = (Edit(("vendor",), vendor.lower()),)
    gpu_leaf = changed.fabric.leaf.switch
    if "switch" in spec.assumed and gpu_leaf.vendor not in (None, vendor):
        edits += (Edit(("switch",), gpu_leaf.id),)  # The vendor has none for the GPU fabric, and would be refused.
    return edits, f"{edits_text(edits)}, which gives {' and '.join(gains)}"


@rule("mixed-systems", Severity.NOTE, once)
def mixed_systems(context: RuleContext) -> Iterator[Violation]:
    """Some switches got another OS than the rest by default.

    Some switches got another OS by default than the rest have, though they could run the same.
    """
    spec = context.design.spec
    networks = [each for each in _built_networks(context.design) if each.spec.protocol == "ethernet"]
    chosen = [each for each in networks if each.stated_nos(spec)]
    if not networks:
        return
    lead = (chosen or networks)[0]
    nos = lead.tiers[0].nos
    # A generic switch runs plain FRR for want of an OS, which is no reason for real ones to do so.
    if nos not in SYSTEMS or (not chosen and not lead.tiers[0].switch.vendor):
        return
    strays = []
    for network in networks:
        differs = any(tier.nos != nos for tier in network.tiers)
        could_follow = all(can_run(tier.switch, nos) for tier in network.spec.tiers)
        if differs and could_follow and network.is_assumed("nos", spec) and not _needs_its_systems(network, spec):
            strays.append(network)
    if not strays:
        return
    got = ", and ".join(f"{each.title} got {_other_systems(each, nos)}" for each in strays)
    message = f"the leaves of {lead.title} run {nos}, but by default {got}"
    edits = tuple(Edit(each.key("nos"), nos) for each in strays)
    yield Violation("nos", message, edits_text(edits), strays[0].key("nos"), edits=edits)


def _needs_its_systems(network: _BuiltNetwork, spec: Spec) -> bool:
    """Tell whether a network's OS was chosen for a feature, which another OS would lose."""
    return network.spec.network == NetworkName.GPU and "nos" in assumption_reasons(spec)


def _other_systems(network: _BuiltNetwork, nos: str) -> str:
    return " and ".join(dict.fromkeys(tier.nos for tier in network.tiers if tier.nos != nos))
