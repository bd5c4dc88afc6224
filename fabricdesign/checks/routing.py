"""Rules on addresses, AS numbers, ECMP and MTU."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.checks.rule import RuleContext, Violation, routed, rule
from fabricdesign.configs import PLATFORMS
from fabricdesign.intent.schema import Frontend, Management
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Severity, ip_text
from fabricdesign.model.columns import distinct_rows, repeated
from fabricdesign.model.routing import VXLAN_OVERHEAD_BYTES
from fabricdesign.units import counted

_PRIVATE_ASNS = ((64_512, 65_534), (4_200_000_000, 4_294_967_294))  # RFC 6996.
_PRIVATE_STARTS = {"gpu": 4_200_000_000, "frontend": Frontend().asn_start, "management": Management().asn_start}
_USUAL_ECMP_WIDTH = 64
_FULL_ROCE_MTU = 4200  # A 4,096-byte payload with its headers.


@rule("address-unique", Severity.ERROR, routed)
def address_unique(context: RuleContext) -> Iterator[Violation]:
    """An address is used twice, or the two ends of a link are not in one subnet."""
    fabric, routing = context.fabric, context.routing
    routers = np.flatnonzero(routing.routers.loopback)
    # The hosts of one subnet all name their leaf's one gateway address.
    upper = np.flatnonzero(routing.links.prefix_length == 31)
    shared = np.flatnonzero(routing.links.prefix_length < 31)
    upper = np.concatenate([upper, shared[distinct_rows(fabric.links.b[shared], routing.links.b_ip[shared])[0]]])
    owner = np.concatenate([fabric.links.a, fabric.links.b[upper], routers])
    address = np.concatenate([routing.links.a_ip, routing.links.b_ip[upper], routing.routers.loopback[routers]])
    if (twice := repeated(address) & (address != 0)).any():
        clashes = np.unique(address[twice])
        message = f"{counted(len(clashes), 'address', 'addresses')} used twice, such as {ip_text(int(clashes[0]))}"
        yield Violation(context.devices(owner[twice]), message, "give each interface its own", ("addressing",))
    if (apart := (routing.links.a_ip ^ routing.links.b_ip) >> (32 - routing.links.prefix_length) != 0).any():
        yield Violation(
            context.links(apart), "its ends are in different subnets", "number both from one", ("addressing",)
        )


@rule("asn-plan", Severity.ERROR, routed)
def asn_plan(context: RuleContext) -> Iterator[Violation]:
    """AS numbers depart from RFC 7938: one for each leaf, one for each pod's spines and one for the cores. Sharing more
    makes BGP drop good routes; sharing less lets in paths that turn back up. A public ASN is a warning."""
    fabric, key = context.fabric, ("routing", "asn_start")
    switches = np.flatnonzero(fabric.tier != SERVER)
    tier, asn, island = fabric.tier[switches], context.routing.routers.asn[switches], fabric.plane[switches]
    group = distinct_rows(
        tier, np.select([tier == LEAF, tier == SPINE, tier == CORE], [switches, fabric.pod[switches], 0])
    )[1]
    first, kind = distinct_rows(group, asn)
    if (shared := repeated(asn[first])[kind]).any():
        message = f"share ASN {asn[shared][0]}, so each drops the other's routes"
        yield Violation(
            context.devices(switches[shared]), message, "give each leaf, each pod and the cores their own", key
        )
    first, kind = distinct_rows(island, group, asn)
    if (split := repeated(island[first], group[first])[kind]).any():
        message = "are one layer with several ASNs, so BGP may route down and up again"
        yield Violation(context.devices(switches[split]), message, "give them one ASN", key)
    if (public := ~np.any([(asn >= low) & (asn <= high) for low, high in _PRIVATE_ASNS], axis=0)).any():
        message = f"ASN {asn[public][0]} is not a private one"
        start = _PRIVATE_STARTS[context.spec.network]
        yield Violation(
            context.devices(switches[public]),
            message,
            f"start at {start}, unless you own them",
            key,
            Severity.WARNING,
        )


@rule("ecmp-width", Severity.ERROR, routed)
def ecmp_width(context: RuleContext) -> Iterator[Violation]:
    """A switch is configured for fewer equal-cost paths than it has links for, so some of them carry nothing."""
    needed, configured = context.next_hop_widths, context.routing.routers.max_paths
    if (narrow := configured < needed).any():
        yield Violation(
            context.devices(narrow),
            f"max_paths is {configured[narrow].min()}, but a route has up to {needed[narrow].max()} next hops",
            f"set routing.max_paths to auto, or to {needed.max()} or more"
            if context.setting("routing", "max_paths")
            else f"configure {needed.max()} or more",
            ("routing", "max_paths"),
        )


@rule("ecmp-limit", Severity.ERROR, routed)
def ecmp_limit(context: RuleContext) -> Iterator[Violation]:
    """ECMP is wider than the switch or its OS allows. Where the switch's limit is not known, a width above 64 is a
    warning."""
    fabric, needed = context.fabric, context.next_hop_widths
    width = np.maximum(needed, context.routing.routers.max_paths)
    for first in distinct_rows(fabric.model_number)[0]:
        device, alike = fabric.devices[first], fabric.model_number == fabric.model_number[first]
        if not isinstance(device.model, Switch):
            continue
        limits = [
            (device.model.max_ecmp, device.model.id),
            (device.nos in PLATFORMS and PLATFORMS[device.nos].max_paths, device.nos),
        ]
        limit, owner = min(((limit, owner) for limit, owner in limits if limit), default=(np.inf, ""))
        speed = context.setting("topology", "uplink_speed")
        fewer = (f"raise {speed}" if speed else "use faster switches") + ", so that fewer links carry the same traffic"
        if (over := alike & (width > limit)).any():
            too_many_links = needed[alike].max() > limit or not context.setting("routing", "max_paths")
            fix, key = (fewer, "switch") if too_many_links else (f"set routing.max_paths: {limit} or less", "routing")
            yield Violation(
                context.devices(over), f"ECMP is {width[over].max()} wide; {owner} allows {limit}", fix, (key,)
            )
        elif not device.model.max_ecmp and (wide := alike & (needed > _USUAL_ECMP_WIDTH)).any():
            message = f"ECMP is {needed[wide].max()} wide, and the limit of {device.model.id} is not known"
            yield Violation(
                context.devices(wide),
                message,
                f"confirm it with the vendor, or {fewer}",
                ("switch",),
                Severity.WARNING,
            )


@rule("mtu", Severity.ERROR, routed)
def mtu(context: RuleContext) -> Iterator[Violation]:
    """The ends of a link differ in MTU, or a server's largest packet does not fit the fabric once VXLAN wraps it.
    An MTU too small for RoCE's 4,096-byte packets is a warning."""
    links, to_server, key = context.routing.links, context.fabric.link_tier == SERVER, ("routing", "mtu")
    if (differ := links.a_mtu != links.b_mtu).any():
        message = f"MTU is {links.a_mtu[differ][0]} at one end and {links.b_mtu[differ][0]} at the other"
        yield Violation(context.links(differ), message, "make them equal", key)
    smaller, host_mtu = np.minimum(links.a_mtu, links.b_mtu), int(links.a_mtu[to_server].max(initial=0))
    if context.routing.tenants and (tight := ~to_server & (smaller < host_mtu + VXLAN_OVERHEAD_BYTES)).any():
        message = f"MTU {smaller[tight][0]} leaves no room for VXLAN around a server's {host_mtu} bytes"
        yield Violation(context.links(tight), message, f"use at least {host_mtu + VXLAN_OVERHEAD_BYTES}", key)
    if context.network.lossless and 0 < host_mtu < _FULL_ROCE_MTU:
        message = f"their MTU is {host_mtu}, so RoCE can't use 4,096-byte packets and loses more to headers"
        yield Violation("servers", message, "leave routing.mtu out", key, Severity.WARNING)
