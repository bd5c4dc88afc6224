"""Rules on VNIs and route targets that cut a tenant in two, or join two tenants."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from fabricdesign.checks.rule import Violation, names_text
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.sites import sites_of, tenants_of_one_name
from fabricdesign.existing.configs.switch_faults import UNLINKED, SwitchFault, default_mark, fabrics_of, merged
from fabricdesign.existing.configs.target_rewrites import rewrite_faults
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import SetRouteTargets, SetVni
from fabricdesign.running.model.routing import EvpnInstance
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork

_Targets = frozenset[str]


class _Member(NamedTuple):
    """A VRF or a VLAN on one switch."""

    switch: RunningSwitch
    instance: EvpnInstance
    vni: Value[int]

    @property
    def label(self) -> str:
        return f"{self.instance.kind.upper()} {self.instance.name}"


class _Policy(NamedTuple):
    """A member whose route targets are known."""

    member: _Member
    imports: Value[_Targets]
    exports: Value[_Targets]


def _members_by_fabric(network: RunningNetwork) -> Mapping[str, list[_Member]]:
    fabrics = fabrics_of(network)
    members: dict[str, list[_Member]] = defaultdict(list)
    for name, switch in network.switches.items():
        members[fabrics[name]] += [_Member(switch, one, one.vni) for one in switch.routing.evpn if one.vni]
    return members


def _names_vni(targets: Value[_Targets] | None, vni: int) -> bool:
    """Tell whether stated route targets hold a VNI, as most plans have them do."""
    return targets is not None and not targets.is_default and any(str(vni) in one.split(":") for one in targets.value)


@config_rule("vni-mismatch", Severity.ERROR)
def vni_mismatch(context: ConfigContext) -> Iterator[Violation]:
    """A VRF's VNI differs between switches, or is used twice.

    A VRF has another VNI on one switch than on the others of its fabric, or two VRFs or VLANs of a switch have the same
    one. Since VLAN numbers are local, a VLAN is only a warning, and only if no other switch has its VNI for it. Another
    site may have its own VNI: that is a warning, unless it also states its own route targets.
    """
    yield from merged(vni_faults(context.network))


@lru_cache(maxsize=1)
def vni_faults(network: RunningNetwork) -> tuple[SwitchFault, ...]:
    """Find what `vni-mismatch` reports."""
    faults = []
    for fabric, members in _members_by_fabric(network).items():
        by_label: dict[str, list[_Member]] = defaultdict(list)
        labels_by_vni: dict[int, set[str]] = defaultdict(set)
        for member in members:
            by_label[member.label].append(member)
            labels_by_vni[member.vni.value].add(member.label)
        tenants = [tenant for group in by_label.values() for tenant in tenants_of_one_name(network, group)]
        odd = [
            fault
            for group, is_sure in tenants
            for fault in _odd_vnis(group, labels_by_vni, is_sure and fabric != UNLINKED)
        ]
        faults += odd
        explained = {(fault.switch, fault.part) for fault in odd}
        faults += _reused_vnis([one for one in members if (one.switch, one.label) not in explained])
    return tuple(faults)


def _odd_vnis(group: Sequence[_Member], labels: Mapping[int, Set[str]], is_one_fabric: bool) -> Iterator[SwitchFault]:
    counts = Counter(member.vni.value for member in group)
    if len(counts) < 2:
        return

    def support(member: _Member) -> tuple[int, ...]:
        vni = member.vni.value
        # A reader notes a slip on a VNI that the rest of its own config does not bear out.
        is_borne_out = all(slip.place != member.vni.place for slip in member.switch.slips)
        is_unshared = sum(label.startswith(member.instance.kind.upper()) for label in labels[vni]) == 1
        return counts[vni], is_borne_out, is_unshared, _names_vni(member.instance.exports, vni)

    usual = max(group, key=support)
    for member in group:
        vni = member.vni.value
        if vni == usual.vni.value:
            continue
        is_vrf = member.instance.kind == "vrf"
        is_tie = support(member) == support(usual)
        if not is_vrf and (counts[vni] > 1 or is_tie):
            continue
        message = f"has VNI {vni}, but {usual.switch.name} has {usual.vni.value} for it at {usual.vni.place}"
        if others := sorted(labels[vni] - {member.label}):
            message += f"; {vni} is the VNI of {names_text(others)}"
        yield SwitchFault(
            switch=member.switch,
            place=member.vni.place,
            cause=(member.label, vni),
            message=message,
            fix=f"use VNI {usual.vni.value}",
            severity=Severity.ERROR if is_vrf and is_one_fabric else Severity.WARNING,
            part=member.label,
            changes=(SetVni(instance=member.instance, vni=usual.vni.value),),
            or_else=usual.switch.name if is_tie else "",
        )


def _reused_vnis(members: Sequence[_Member]) -> Iterator[SwitchFault]:
    first_users: dict[tuple[RunningSwitch, str, int], _Member] = {}
    for member in sorted(members, key=lambda one: not _names_vni(one.instance.exports, one.vni.value)):
        vni = member.vni.value
        first = first_users.setdefault((member.switch, member.instance.kind, vni), member)
        if first.label != member.label:
            message = f"has VNI {vni}, which {first.label} has too at {first.vni.place}"
            fix = "give each its own VNI"
            yield SwitchFault(member.switch, member.vni.place, vni, message, fix, Severity.ERROR, member.label)


def _matching(exports: _Targets) -> _Targets:
    """List the imports that would take a route with these targets."""
    return exports | {f"*:{target.rpartition(':')[2]}" for target in exports}


def _hears(importer: _Policy, exporter: _Policy) -> bool:
    return not importer.imports.value.isdisjoint(_matching(exporter.exports.value))


def _targets_text(targets: Value[_Targets]) -> str:
    return (names_text(sorted(targets.value)) or "nothing") + default_mark(targets)


@config_rule("route-target", Severity.ERROR)
def route_target(context: ConfigContext) -> Iterator[Violation]:
    """Route targets cut off a VRF or VLAN, or leak routes.

    A switch's route targets cut a VRF or a VLAN off from the same one on other switches. It is a warning where they let
    routes leak between VRFs on one switch only, or where two VRFs have the same targets; and a note where VRFs exchange
    routes in the same way everywhere, as shared services do. NX-OS's automatic targets need `rewrite-evpn-rt-asn` on
    each eBGP session.
    """
    network = context.network
    explained = {(fault.switch, fault.part) for fault in vni_faults(network)}
    faults = list(rewrite_faults(network))
    unrewritten = {fault.switch for fault in faults}
    for fabric, members in _members_by_fabric(network).items():
        groups: dict[tuple[str, int], list[_Policy]] = defaultdict(list)
        for member in members:
            instance = member.instance
            if instance.imports_own_as and member.switch in unrewritten:
                continue
            if instance.imports and instance.exports and (member.switch, member.label) not in explained:
                groups[instance.kind, member.vni.value].append(_Policy(member, instance.imports, instance.exports))
        faults += _target_faults(network, list(groups.values()), fabric != UNLINKED)
    yield from merged(faults)


def _usual_policy(group: Sequence[_Policy], users: Mapping[str, Set[int]]) -> tuple[_Policy, set[RunningSwitch]]:
    """Find a group's usual route targets, and the switches whose own are as likely to be right."""
    imported = frozenset().union(*(policy.imports.value for policy in group))
    # Automatic exports hold each switch's AS, so they are compared by the imports that take them.
    forms = [(policy.imports.value, _matching(policy.exports.value) & imported) for policy in group]
    counts = Counter(forms)
    supports = [
        (
            counts[form],
            _hears(policy, policy),
            all(len(users[target]) == 1 for target in policy.imports.value | policy.exports.value),
            _names_vni(policy.exports, policy.member.vni.value),
        )
        for policy, form in zip(group, forms, strict=True)
    ]
    best = max(supports)
    rivals = {policy.member.switch for policy, support in zip(group, supports, strict=True) if support == best}
    return group[supports.index(best)], rivals


def _target_faults(
    network: RunningNetwork, groups: Sequence[Sequence[_Policy]], is_one_fabric: bool
) -> Iterator[SwitchFault]:
    users: dict[str, set[int]] = defaultdict(set)
    for group in groups:
        for policy in group:
            for target in policy.imports.value | policy.exports.value:
                users[target].add(policy.member.vni.value)
    usuals = [_usual_policy(group, users) for group in groups]
    vrfs = _Vrfs([usual for usual, _ in usuals if usual.member.instance.kind == "vrf"])
    for group, (usual, rivals) in zip(groups, usuals, strict=True):
        for policy in group:
            if policy is not usual and (fault := _odd_targets(policy, usual, vrfs, is_one_fabric)):
                if _is_usual_at_its_site(network, policy, usual, group):
                    fault = fault._replace(severity=Severity.WARNING)
                yield fault._replace(or_else=usual.member.switch.name if policy.member.switch in rivals else "")
    yield from _planned_leaks(vrfs)


def _is_usual_at_its_site(network: RunningNetwork, policy: _Policy, usual: _Policy, group: Sequence[_Policy]) -> bool:
    """Tell whether no switch of a site has the others' route targets, which its gateways may translate."""
    sites = sites_of(network)
    nearby = [other for other in group if sites[other.member.switch.name] == sites[policy.member.switch.name]]
    return not any(other is usual or (_hears(other, usual) and _hears(usual, other)) for other in nearby)


class _Vrfs:
    """The usual route targets of each VRF of a fabric, by target."""

    def __init__(self, policies: Sequence[_Policy]) -> None:
        self.policies = policies
        self._exporters: dict[str, list[_Policy]] = defaultdict(list)
        self._importers: dict[str, list[_Policy]] = defaultdict(list)
        for policy in policies:
            for target in _matching(policy.exports.value):
                self._exporters[target].append(policy)
            for target in policy.imports.value:
                self._importers[target].append(policy)

    def exporter(self, imports: _Targets, but: _Policy) -> _Policy | None:
        """Find another VRF whose routes these imports take."""
        return next((one for key in sorted(imports) for one in self._exporters[key] if one is not but), None)

    def importer(self, exports: _Targets, but: _Policy) -> _Policy | None:
        """Find another VRF that takes routes with these targets."""
        return next((one for key in sorted(_matching(exports)) for one in self._importers[key] if one is not but), None)


def _odd_targets(policy: _Policy, usual: _Policy, vrfs: _Vrfs, is_one_fabric: bool) -> SwitchFault | None:
    member = policy.member
    is_vrf = member.instance.kind == "vrf"
    source = vrfs.exporter(policy.imports.value - usual.imports.value, usual) if is_vrf else None
    sink = vrfs.importer(policy.exports.value - usual.exports.value, usual) if is_vrf else None
    # Spokes don't hear each other by design, and eBGP may rewrite the AS of automatic targets.
    is_meshed = _hears(usual, usual) and not all(one.is_default for one in (*policy[1:], *usual[1:]))
    is_deaf = is_meshed and not _hears(policy, usual)
    is_cut_off = is_deaf or (is_meshed and not _hears(usual, policy))
    if not (is_cut_off or source or sink):
        return None
    is_import = is_deaf or (source is not None and not is_cut_off)
    verb = "imports" if is_import else "exports"
    has = policy.imports if is_import else policy.exports
    wants = usual.imports if is_import else usual.exports
    harms = [f"it is cut off from {usual.member.switch.name}"] if is_cut_off else []
    if source and source is sink:
        harms.append(f"it merges with {source.member.label}")
    elif source:
        harms.append(f"it takes the routes of {source.member.label}")
    if sink and sink is not source:
        harms.append(f"its routes leak into {sink.member.label}")
    message = f"{verb} {_targets_text(has)}, so {' and '.join(harms)}; "
    message += f"{usual.member.switch.name} {verb} {_targets_text(wants)} at {wants.place}"
    change = SetRouteTargets(instance=member.instance, imports=usual.imports.value, exports=usual.exports.value)
    return SwitchFault(
        switch=member.switch,
        place=has.place,
        cause=(member.label, verb, has.value),
        message=message,
        fix=f"set its route targets as on {usual.member.switch.name}",
        severity=Severity.ERROR if is_cut_off and is_one_fabric else Severity.WARNING,
        part=member.label,
        changes=() if usual.exports.is_default else (change,),
    )


def _planned_leaks(vrfs: _Vrfs) -> Iterator[SwitchFault]:
    for policy in vrfs.policies:
        source = vrfs.exporter(policy.imports.value, policy)
        if source is None or source.member.label == policy.member.label:
            continue
        member = policy.member
        is_same = policy.imports.value == source.imports.value
        if is_same and _names_vni(policy.exports, member.vni.value):
            continue
        message = f"imports {_targets_text(policy.imports)}, so it takes the routes that {source.member.label} "
        message += f"exports at {source.exports.place}"
        fix = "give each VRF its own route targets, unless they are meant to reach each other"
        severity = Severity.WARNING if is_same else Severity.NOTE
        yield SwitchFault(member.switch, policy.imports.place, severity, message, fix, severity, member.label)
