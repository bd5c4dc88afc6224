"""Rules on addresses, AS numbers, ECMP and MTU."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.checks.rule import RuleContext, Violation, routed, rule
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Edit, Edits
from fabricdesign.intent.schema import Frontend, Management
from fabricdesign.model import LEAF, SERVER, SPINE, Bools, Ints, Severity, ip_text
from fabricdesign.model.columns import distinct_rows, repeated
from fabricdesign.model.routing import FULL_ROCE_MTU, VXLAN_OVERHEAD_BYTES
from fabricdesign.nos import sku_limits, switch_nos
from fabricdesign.units import counted

_PRIVATE_ASNS = ((64_512, 65_534), (4_200_000_000, 4_294_967_294))  # RFC 6996.
_RESERVED_ASNS = ((64_496, 64_511), (65_536, 131_071))  # RFC 5398, and IANA's registry.
_UNUSABLE_ASNS = (0, 23_456, 65_535, 4_294_967_295)  # RFC 7607, RFC 6793 and RFC 7300.
_DEFAULT_ASN_START = {
    NetworkName.GPU: 4_200_000_000,
    NetworkName.FRONTEND: Frontend.model_fields["asn_start"].default,
    NetworkName.MANAGEMENT: Management.model_fields["asn_start"].default,
}
_POINT_TO_POINT_PREFIX = 31
_USUAL_ECMP_WIDTH = 64


@rule("address-unique", Severity.ERROR, routed)
def address_unique(context: RuleContext) -> Iterator[Violation]:
    """An address is used twice, or a link's subnets differ.

    An address is used twice, or the two ends of a link are not in one subnet.
    """
    links = context.fabric.links
    addresses = context.routing.links
    loopback = context.routing.routers.loopback
    key = ("addressing",)

    # The hosts of a shared subnet all name their leaf's one gateway address, which must count only once.
    point_to_point = np.flatnonzero(addresses.prefix_length == _POINT_TO_POINT_PREFIX)
    shared = np.flatnonzero(addresses.prefix_length < _POINT_TO_POINT_PREFIX)
    gateways = shared[distinct_rows(links.b[shared], addresses.b_ip[shared])[0]]
    upper_rows = np.concatenate([point_to_point, gateways])
    routers = np.flatnonzero(loopback)
    device = np.concatenate([links.a, links.b[upper_rows], routers])
    address = np.concatenate([addresses.a_ip, addresses.b_ip[upper_rows], loopback[routers]])

    # The ends of an unnumbered link have address 0.
    duplicated = repeated(address) & (address != 0)
    if duplicated.any():
        duplicates = np.unique(address[duplicated])
        example = ip_text(int(duplicates[0]))
        message = f"{counted(len(duplicates), 'address', 'addresses')} used twice, such as {example}"
        yield Violation(context.devices(device[duplicated]), message, "give each interface its own", key)

    host_bits = 32 - addresses.prefix_length
    subnets_differ = (addresses.a_ip >> host_bits) != (addresses.b_ip >> host_bits)
    if subnets_differ.any():
        yield Violation(context.links(subnets_differ), "its ends are in different subnets", "number both from one", key)


@rule("asn-plan", Severity.ERROR, routed)
def asn_plan(context: RuleContext) -> Iterator[Violation]:
    """AS numbers depart from RFC 7938.

    AS numbers depart from RFC 7938: one for each leaf, one for each pod's spines and one for the cores. Sharing more
    makes BGP drop good routes; sharing less lets in paths that turn back up. A public ASN, or one that is kept for
    documentation, is a warning.
    """
    fabric = context.fabric
    key = ("routing", "asn_start")
    switches = np.flatnonzero(fabric.tier != SERVER)
    tier = fabric.tier[switches]
    plane = fabric.plane[switches]
    asn = context.routing.routers.asn[switches]
    # A group is the switches that should share an ASN: a leaf alone, a pod's spines, or all cores.
    group_in_tier = np.select([tier == LEAF, tier == SPINE], [switches, fabric.pod[switches]], default=0)
    group = distinct_rows(tier, group_in_tier)[1]

    first, combination = distinct_rows(group, asn)
    asn_in_several_groups = repeated(asn[first])[combination]
    if asn_in_several_groups.any():
        message = f"share ASN {asn[asn_in_several_groups][0]}, so each drops the other's routes"
        fix = "give each leaf, each pod and the cores their own"
        yield Violation(context.devices(switches[asn_in_several_groups]), message, fix, key)

    first, combination = distinct_rows(plane, group, asn)
    group_has_several_asns = repeated(plane[first], group[first])[combination]
    if group_has_several_asns.any():
        message = "are one layer with several ASNs, so BGP may route down and up again"
        yield Violation(context.devices(switches[group_has_several_asns]), message, "give them one ASN", key)

    yield from _asns_outside_private_ranges(context, switches, asn)


def _in_ranges(asn: Ints, ranges: Iterable[tuple[int, int]]) -> Bools:
    is_within: Bools = np.any([(asn >= lowest) & (asn <= highest) for lowest, highest in ranges], axis=0)
    return is_within


def _asns_outside_private_ranges(context: RuleContext, switches: Ints, asn: Ints) -> Iterator[Violation]:
    key = ("routing", "asn_start")
    start = _DEFAULT_ASN_START[context.network_name]
    fix = f"start at {start}"
    edits: Edits = ()
    if context.setting(*key) and not context.design.stored:  # Switches that stand keep their numbers.
        edits = (Edit(context.key(*key), str(start)),)
    is_unusable = np.isin(asn, _UNUSABLE_ASNS)
    if is_unusable.any():
        message = f"ASN {asn[is_unusable][0]} is reserved, and no router may have it"
        yield Violation(context.devices(switches[is_unusable]), message, fix, key, edits=edits)
    is_reserved = _in_ranges(asn, _RESERVED_ASNS) & ~is_unusable
    if is_reserved.any():
        message = f"ASN {asn[is_reserved][0]} is not a private one: it is reserved, or kept for documentation"
        yield Violation(context.devices(switches[is_reserved]), message, fix, key, Severity.WARNING, edits=edits)
    is_public = ~(_in_ranges(asn, _PRIVATE_ASNS) | is_reserved | is_unusable)
    if is_public.any():
        message = f"ASN {asn[is_public][0]} is not a private one"
        fix += ", unless you own them"
        yield Violation(context.devices(switches[is_public]), message, fix, key, Severity.WARNING, edits=edits)


@rule("ecmp-width", Severity.ERROR, routed)
def ecmp_width(context: RuleContext) -> Iterator[Violation]:
    """ECMP is too narrow to use every link.

    A switch is configured for fewer equal-cost paths than it has links for, so some of them carry nothing.
    """
    max_paths = context.routing.routers.max_paths
    needed = context.next_hop_widths
    too_narrow = max_paths < needed
    if not too_narrow.any():
        return
    message = f"max_paths is {max_paths[too_narrow].min()}, but a route has up to {needed[too_narrow].max()} next hops"
    edits: Edits = ()
    if context.setting("routing", "max_paths"):
        fix = f"set routing.max_paths to auto, or to {needed.max()} or more"
        edits = (Edit(("routing", "max_paths"), "auto"),)
    else:
        fix = f"configure {needed.max()} or more"
    yield Violation(context.devices(too_narrow), message, fix, ("routing", "max_paths"), edits=edits)


@rule("ecmp-limit", Severity.ERROR, routed)
def ecmp_limit(context: RuleContext) -> Iterator[Violation]:
    """ECMP is wider than the switch, its OS or its SONiC SKU allows. Where the switch's limit is not known, a width
    above 64 is a warning."""
    for device, of_model in context.devices_by_model():
        if device.tier != SERVER and isinstance(device.model, Switch):
            yield from _ecmp_too_wide(context, device.model, device.nos, of_model)


def _ecmp_too_wide(context: RuleContext, model: Switch, nos: str, of_model: Bools) -> Iterator[Violation]:
    needed = context.next_hop_widths
    width = np.maximum(needed, context.routing.routers.max_paths)
    speed_setting = context.setting("topology", "uplink_speed")
    go_faster = f"raise {speed_setting}" if speed_setting else "use faster switches"
    use_fewer_links = f"{go_faster}, so that fewer links carry the same traffic"

    limit = sku_limits.ecmp_limit(model, nos, context.fabric.port_modes_of(of_model))
    configs = switch_nos(model, nos).configs
    if nos == "sonic" and configs and width[of_model].max() <= configs.max_ecmp_paths:
        # All tiers are configured alike, and FRR takes a `maximum-paths` beyond the chip's. Only real routes count.
        width = needed
    if limit and width[of_model].max() > limit.paths:
        subject = context.devices(of_model & (width > limit.paths))
        message = f"needs {width[of_model].max()}-way ECMP; {limit.set_by} allows {limit.paths}"
        if needed[of_model].max() <= limit.paths and context.setting("routing", "max_paths"):
            edit = Edit(("routing", "max_paths"), str(limit.paths))
            yield Violation(subject, message, f"{edit} or less", ("routing",), edits=(edit,))
        else:
            yield Violation(subject, message, use_fewer_links, ("switch",))
    elif not (limit and limit.is_hardware) and needed[of_model].max() > _USUAL_ECMP_WIDTH:
        subject = context.devices(of_model & (needed > _USUAL_ECMP_WIDTH))
        message = f"needs {needed[of_model].max()}-way ECMP, and the limit of {model.id} is not known"
        fix = f"confirm it with the vendor, or {use_fewer_links}"
        yield Violation(subject, message, fix, ("switch",), severity=Severity.WARNING)


@rule("mtu", Severity.ERROR, routed)
def mtu(context: RuleContext) -> Iterator[Violation]:
    """A link's MTUs differ, or are too small for the servers.

    The ends of a link differ in MTU, or a server's largest packet does not fit the fabric once VXLAN wraps it. An MTU
    too small for RoCE's 4,096-byte packets is a warning.
    """
    links = context.routing.links
    key = ("routing", "mtu")
    differs = links.a_mtu != links.b_mtu
    if differs.any():
        message = f"MTU is {links.a_mtu[differs][0]} at one end and {links.b_mtu[differs][0]} at the other"
        yield Violation(context.links(differs), message, "make them equal", key)

    is_server_link = context.fabric.link_tier == SERVER
    server_mtu = int(links.a_mtu[is_server_link].max(initial=0))
    link_mtu = np.minimum(links.a_mtu, links.b_mtu)
    wrapped_bytes = server_mtu + VXLAN_OVERHEAD_BYTES
    too_small = ~is_server_link & (link_mtu < wrapped_bytes)
    if context.routing.tenants and too_small.any():
        message = f"MTU {link_mtu[too_small][0]} leaves no room for VXLAN around a server's {server_mtu} bytes"
        yield Violation(context.links(too_small), message, f"use at least {wrapped_bytes}", key)

    if context.network.lossless and 0 < server_mtu < FULL_ROCE_MTU:
        message = f"their MTU is {server_mtu}, so RoCE can't use 4,096-byte packets and loses more to headers"
        fix = "leave routing.mtu out"
        yield Violation(context.servers("servers"), message, fix, key, Severity.WARNING, edits=(Edit(key, None),))
