"""Rules on what the two ends of a link must agree on, and on the packets that links must carry."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.roce_path import roce_paths
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.sessions import bgp_sessions
from fabricdesign.existing.configs.switch_faults import SwitchFault, Votes, default_mark, fabrics_of, merged
from fabricdesign.model import LEAF, Severity
from fabricdesign.model.routing import FULL_ROCE_MTU, VXLAN_OVERHEAD_BYTES
from fabricdesign.running.model.changes import Change, EnablePort, SetFec, SetMtu, SetSpeed
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import Fec, RunningPort, RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningLink, RunningNetwork, SwitchPort, is_drained, is_shut
from fabricdesign.running.tiers import border_routers

_LEAST_PAM4_GBPS = 200


class _Mismatch(NamedTuple):
    """A link whose ends differ."""

    link: RunningLink
    wrong: SwitchPort
    has: Value[Any]
    right: SwitchPort
    wants: Value[Any]
    is_tie: bool


def link_severity(link: RunningLink, is_certain: bool = True) -> Severity:
    """Call a fault an error only if more than descriptions, which may be out of date, show its link."""
    return Severity.ERROR if is_certain and link.basis != "descriptions" else Severity.WARNING


def _mismatches(network: RunningNetwork, read: Callable[[RunningPort], Value[Hashable] | None]) -> Iterator[_Mismatch]:
    fabrics = fabrics_of(network)
    votes = Votes()
    differing = []
    known = [(link, a, b) for link in network.links if (a := read(link.a.port)) and (b := read(link.b.port))]
    if all(a.value == b.value for _, a, b in known):
        return
    for link, a, b in known:
        a_name = link.a.switch.name
        b_name = link.b.switch.name
        pool = (fabrics[a_name], network.tiers.get(a_name, 0) + network.tiers.get(b_name, 0))
        if a.value == b.value:
            votes.agree(pool, a_name, b_name, a.value)
        elif not is_shut(link.a.port) and not is_shut(link.b.port):
            votes.dispute(pool, a_name, a.value)
            votes.dispute(pool, b_name, b.value)
            differing.append((pool, link, a, b))
    support = votes.support()
    for pool, link, a, b in differing:
        a_support = support.of(pool, link.a.switch.name, link.b.switch.name, a)
        b_support = support.of(pool, link.a.switch.name, link.b.switch.name, b)
        if a_support <= b_support:
            yield _Mismatch(link, link.a, a, link.b, b, a_support == b_support)
        else:
            yield _Mismatch(link, link.b, b, link.a, a, False)


def _fault(mismatch: _Mismatch, words: str, harm: str, change: Change, is_certain: bool) -> SwitchFault:
    """Word a mismatch. `words` is the format of its value."""
    link, wrong, has, right, wants, is_tie = mismatch
    message = f"has {words.format(has.value)}{default_mark(has)}, but its neighbor {right} has "
    message += f"{words.format(wants.value)}{default_mark(wants)} at {wants.place}, so {harm}"
    return SwitchFault(
        switch=wrong.switch,
        place=has.place,
        cause=(has.value, wants.value),
        message=message,
        fix=f"set {words.format(wants.value)}",
        severity=link_severity(link, is_certain),
        part=wrong.port.name,
        changes=(change,),
        or_else=right.switch.name if is_tie else "",
    )


@config_rule("mtu", Severity.ERROR)
def mtu(context: ConfigContext) -> Iterator[Violation]:
    """A link's MTUs differ, or are too small for the hosts.

    The ends of a link differ in IP MTU; on a bridged link that is a warning. Or links are too small for the hosts'
    largest packet, with VXLAN's 50 bytes where there are tunnels. That is an error where hosts have jumbo frames and
    not even RoCE's 4,096-byte packets fit, a note where those fit a RoCE fabric, and otherwise a warning.
    """
    faults = []
    for mismatch in _mismatches(context.network, lambda port: port.ip_mtu):
        change = SetMtu(port=mismatch.wrong.port.name, ip_mtu=mismatch.wants.value)
        is_routed = not (mismatch.wrong.port.is_bridged or mismatch.right.port.is_bridged)
        faults.append(_fault(mismatch, "IP MTU {}", "the largest packets are dropped", change, is_routed))
    yield from merged(faults)
    yield from _small_links(context)


def _small_links(context: ConfigContext) -> Iterator[Violation]:
    network = context.network
    fabrics = fabrics_of(network)
    ends_by_mtu: dict[str, dict[int, list[SwitchPort]]] = defaultdict(lambda: defaultdict(list))
    sessions = bgp_sessions(network)
    borders = border_routers(network)
    peering = {(one.switch, one.port.name) for one in sessions if one.port and one.vrf == DEFAULT_VRF}

    def is_underlay(end: SwitchPort) -> bool:
        is_routed = (end.switch, end.port.name) in peering or (end.switch, end.port.parent) in peering
        is_routed = is_routed or (bool(end.port.addresses) and end.port.vrf == DEFAULT_VRF)
        return is_routed and not is_shut(end.port) and end.switch.name not in borders

    for a, b, _ in network.links:
        a_mtu = a.port.ip_mtu
        b_mtu = b.port.ip_mtu
        if a_mtu and b_mtu and a_mtu.value == b_mtu.value and is_underlay(a) and is_underlay(b):
            ends_by_mtu[fabrics[a.switch.name]][a_mtu.value] += (a, b)
    for members in network.components:
        fabric = fabrics[members[0]]
        if fabric in ends_by_mtu:
            yield from _too_small(context, members, ends_by_mtu[fabric])


def _usual_host_mtu(
    network: RunningNetwork, members: Sequence[str], is_tunneled: bool
) -> tuple[SwitchPort, Value[int]] | None:
    """Find the MTU that most leaves have toward hosts. A leaf that differs has its own rule."""
    usual = []
    for name in members:
        switch = network.switches[name]
        if switch.routing.vtep_source or network.tiers.get(name) == LEAF:
            routed = [(port, port.ip_mtu) for port in host_ports(network)[name] if port.ip_mtu and not port.is_bridged]
            if is_tunneled:
                routed = [pair for pair in routed if _may_feed_tunnels(switch, pair[0])]
            routed = [pair for pair in routed if pair[0].kind != "vlan"] or routed
            if routed:
                uses = Counter(one.value for _, one in routed)
                port, host_mtu = max(routed, key=lambda pair: (uses[pair[1].value], pair[1].value))
                usual.append((SwitchPort(switch, port), host_mtu))
    counts = Counter(host_mtu.value for _, host_mtu in usual)
    return max(usual, key=lambda pair: (counts[pair[1].value], -pair[1].value), default=None)


def _may_feed_tunnels(switch: RunningSwitch, port: RunningPort) -> bool:
    """Tell whether a host's packets may enter VXLAN here: the port's VRF or its VLAN has a VNI."""
    instances = switch.routing.evpn
    if any(one.kind == "vrf" and one.name == (port.vrf or "default") for one in instances):
        return port.vrf != DEFAULT_VRF or port.kind == "vlan"
    if port.kind != "vlan":
        return False
    vlans = [one.name for one in instances if one.kind == "vlan"]
    number = port.name.lower().removeprefix("vlan")
    # A Junos IRB's unit need not be its VLAN's number, and FRR gives no VLAN for a VNI.
    if not all(name.isdecimal() for name in (number, *vlans)):
        return bool(vlans)
    return number in vlans


def _too_small(
    context: ConfigContext, members: Sequence[str], ends_by_mtu: dict[int, list[SwitchPort]]
) -> Iterator[Violation]:
    network = context.network
    tunnel_ends = {source.value for name in members if (source := network.switches[name].routing.vtep_source)}
    overhead_bytes = VXLAN_OVERHEAD_BYTES if len(tunnel_ends) > 1 else 0
    usual = _usual_host_mtu(network, members, is_tunneled=overhead_bytes > 0)
    if usual is None:
        return
    host, host_mtu = usual
    needed_bytes = host_mtu.value + overhead_bytes
    if min(ends_by_mtu) >= needed_bytes and host_mtu.value >= FULL_ROCE_MTU:
        return
    has_roce = not set(members).isdisjoint(name for path in roce_paths(context) for name in path.fabric.switches)
    for link_mtu, ends in ends_by_mtu.items():
        if link_mtu >= needed_bytes:
            continue
        harm = "leaves no room for VXLAN around" if overhead_bytes else "is too small for"
        harm += f" the {host_mtu.value} bytes that {host} takes from hosts at {host_mtu.place}"
        fits_roce = link_mtu >= FULL_ROCE_MTU + overhead_bytes
        severity = Severity.WARNING
        if not fits_roce and host_mtu.value >= FULL_ROCE_MTU:
            severity = Severity.ERROR
        elif fits_roce and has_roce and link_mtu >= max(host_mtu.value, *ends_by_mtu):
            severity = Severity.NOTE
            harm += "; RoCE's packets fit"
        wanted_bytes = max(needed_bytes, *ends_by_mtu)
        fix = f"use at least {needed_bytes} at both ends, or keep the hosts to {link_mtu - overhead_bytes}"
        faults = []
        for switch, port in ends:
            if port.ip_mtu:
                message = f"IP MTU {link_mtu}{default_mark(port.ip_mtu)} {harm}"
                # A port that already takes jumbo frames may be at its platform's limit.
                is_safe = wanted_bytes in ends_by_mtu or not fits_roce
                changes = (SetMtu(port=port.name, ip_mtu=wanted_bytes),) if is_safe else ()
                faults.append(
                    SwitchFault(switch, port.ip_mtu.place, link_mtu, message, fix, severity, port.name, changes)
                )
        yield from merged(faults)
    if has_roce and host_mtu.value < FULL_ROCE_MTU:
        message = f"gives hosts IP MTU {host_mtu.value}{default_mark(host_mtu)}, as most leaves do, "
        message += "so RoCE can't use 4,096-byte packets and loses more to headers"
        fix = f"use at least {FULL_ROCE_MTU} on every leaf"
        yield from merged(
            [SwitchFault(host.switch, host_mtu.place, None, message, fix, Severity.WARNING, host.port.name)]
        )


def _negotiates(link: RunningLink) -> bool:
    return all(end.port.negotiates and end.port.negotiates.value for end in (link.a, link.b))


@config_rule("speed-mismatch", Severity.ERROR)
def speed_mismatch(context: ConfigContext) -> Iterator[Violation]:
    """The ends of a link are set to different speeds. It is a warning where both negotiate, and where one of an EOS
    switch's links differs only in its lanes, which some optics convert."""
    faults = []
    for mismatch in _mismatches(context.network, lambda port: port.speed_gbps if port.kind == "physical" else None):
        change = SetSpeed(port=mismatch.wrong.port.name, gbps=mismatch.wants.value)
        negotiates = _negotiates(mismatch.link)
        harm = "the link is slow or stays down" if negotiates else "the link stays down"
        faults.append(_fault(mismatch, "speed {:g}G", harm, change, not negotiates))
    yield from merged(faults)
    yield from merged(_odd_lanes(context.network))


def _odd_lanes(network: RunningNetwork) -> Iterator[SwitchFault]:
    for mismatch in _mismatches(network, lambda port: port.lanes):
        switch, port = mismatch.wrong
        speed = port.speed_gbps
        far_speed = mismatch.right.port.speed_gbps
        if speed is None or far_speed is None or speed.value != far_speed.value:
            continue
        # Switches of two generations differ on all their links, and have optics that convert.
        like = [other for other in switch.ports.values() if other.speed_gbps and other.speed_gbps.value == speed.value]
        if any(other.lanes and other.lanes.value == mismatch.wants.value for other in like):
            change = SetSpeed(port=port.name, gbps=speed.value, lanes=mismatch.wants.value)
            harm = "the link stays down unless its optics convert"
            yield _fault(mismatch, f"{speed.value:g}G on {{}} lanes", harm, change, is_certain=False)


def _fec(port: RunningPort) -> Value[Fec] | None:
    """Give a port's FEC. Left to itself, a port of 200G or more has RS, which IEEE 802.3 requires of PAM4 lanes."""
    if port.fec is None or port.fec.value != "auto":
        return port.fec
    if port.speed_gbps and port.speed_gbps.value >= _LEAST_PAM4_GBPS:
        return Value("rs", port.fec.file, port.fec.line, port.fec.is_default)
    return None


@config_rule("fec-mismatch", Severity.ERROR)
def fec_mismatch(context: ConfigContext) -> Iterator[Violation]:
    """The ends of a link are set to different forward error correction. Automatic FEC counts as RS from 200G up, and
    is otherwise not compared. It is a warning where both ends negotiate."""
    faults = []
    for mismatch in _mismatches(context.network, _fec):
        change = SetFec(port=mismatch.wrong.port.name, fec=mismatch.wants.value)
        faults.append(_fault(mismatch, "FEC {}", "the link stays down", change, not _negotiates(mismatch.link)))
    yield from merged(faults)


@config_rule("link-shut", Severity.WARNING)
def link_shut(context: ConfigContext) -> Iterator[Violation]:
    """A link is shut down at one end only.

    A link between switches is shut down at one end only, on a switch that is not drained.
    """
    faults = []
    for link in context.network.links:
        if is_shut(link.a.port) == is_shut(link.b.port):
            continue
        (switch, port), far = (link.a, link.b) if is_shut(link.a.port) else (link.b, link.a)
        if port.enabled and far.port.enabled and not is_drained(switch):
            message = f"is shut down{default_mark(port.enabled)}, but its neighbor {far} is up at {far.port.place}"
            fix = "enable it, or shut both ends if the link is out of use"
            changes = (EnablePort(port=port.name),)
            faults.append(
                SwitchFault(switch, port.enabled.place, None, message, fix, Severity.WARNING, port.name, changes)
            )
    yield from merged(faults)
