"""Runs every rule on a set of running configs, and the analysis of cabling on their links."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from fabricdesign.checks.design_review import rules_in
from fabricdesign.checks.fabric_review import FindingLocation, FindingsReview
from fabricdesign.checks.rule import Rule, names_text
from fabricdesign.checks.waivers import stale_waiver
from fabricdesign.errors import InputError
from fabricdesign.existing.configs import input_rules
from fabricdesign.existing.configs.meant_links import is_addressed_at_both_ends, leaves_sharing_uplinks
from fabricdesign.existing.configs.roce_path import roce_paths
from fabricdesign.existing.configs.rule import ConfigContext
from fabricdesign.existing.configs.shut_links import cut_off_leaves
from fabricdesign.existing.configs.topics import QOS_TOPICS, ROUTING_TOPICS, TOPICS
from fabricdesign.existing.configs.topology import (
    configured_topology,
    shut_interfaces,
    with_idle_host_ports,
    without_shut_links,
)
from fabricdesign.existing.configs.waivers import read_waivers
from fabricdesign.existing.inference import StatedFacts, infer
from fabricdesign.existing.inference.inferred import TO_ANOTHER_NETWORK
from fabricdesign.existing.review import DISCOVERED_RULES, RULES_ON_ABSENT_LINKS, DiscoveredReview, review_discovered
from fabricdesign.importers import ImportOptions, read_discovered_topology
from fabricdesign.model import Finding, Severity
from fabricdesign.model.discovered import DiscoveredTopology
from fabricdesign.records import dataclass
from fabricdesign.running.batches import alongside
from fabricdesign.running.files import read_switches
from fabricdesign.running.links import PortFinder, link_switches
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.network import RunningNetwork, is_drained

CONFIG_RULES = {rule.name: rule for topic in (*TOPICS, input_rules) for rule in rules_in(topic)}
"""The rules that read running configs."""
ALL_RULES: dict[str, Rule[Any]] = {**DISCOVERED_RULES, **CONFIG_RULES, stale_waiver.name: stale_waiver}
"""Every rule whose findings a review of running configs may have."""


@dataclass(frozen=True, kw_only=True)
class ConfigOptions:
    """What the user says beside the files."""

    cables: bool = False
    """Whether the files that are no configs hold the cabling."""
    import_options: ImportOptions = field(default_factory=ImportOptions)
    roce_dscp: int | None = None
    cnp_dscp: int | None = None
    waivers: Path | None = None
    network: str | None = None
    host_patterns: Sequence[str] = ()
    roles: Sequence[str] = ()
    speeds: Sequence[str] = ()
    fail: Sequence[str] = ()
    strict: bool = False


class ConfigReview(FindingsReview):
    """The review of switches that are known from their running configs."""

    def __init__(
        self,
        context: ConfigContext,
        findings: Iterable[Finding],
        *,
        paths: Sequence[Path],
        fabric_review: DiscoveredReview | None,
        strict: bool,
    ) -> None:
        rules = ALL_RULES if fabric_review else {**CONFIG_RULES, stale_waiver.name: stale_waiver}
        super().__init__(findings, rules=rules, strict=strict)
        self.context = context
        self.files = paths
        self.fabric_review = fabric_review
        """The analysis of the links, or None where they form no fabric."""

    @property
    def name(self) -> str:
        return names_text([path.absolute().name for path in self.files])

    @property
    def input_file(self) -> Path:
        return self.files[0]

    def locate(self, finding: Finding) -> FindingLocation:
        return FindingLocation.at(finding.input_place, anchor=finding.subject)


def review_running_configs(paths: Sequence[Path], options: ConfigOptions) -> ConfigReview:
    """Read the configs in some files and folders, and run every rule on them."""
    waivers = read_waivers(options.waivers) if options.waivers else None
    read = read_switches(paths, allow_other_files=options.cables)
    cabling = None
    if options.cables:
        cabling = read_discovered_topology(paths, options.import_options, only=set(read.other_files))
    context = ConfigContext(
        network=link_switches(read.switches, cabling, _stated_roles(read.switches, cabling, options)),
        roce_dscp=options.roce_dscp,
        cnp_dscp=options.cnp_dscp,
        problems=read.problems,
        notices=read.notices,
        other_files=read.other_files,
    )
    with alongside(partial(_findings_of, ROUTING_TOPICS, context), len(read.switches)) as routing_findings:
        qos_findings = _findings_of(QOS_TOPICS, context)
        input_findings = _findings_of([input_rules], context)
        fabric_review = _review_links(context, cabling, paths, options)
        link_findings: list[Finding] = []
        if fabric_review:
            link_findings += _findings_on_links(context, fabric_review, has_cabling=cabling is not None)
        findings = [*qos_findings, *routing_findings(), *input_findings, *link_findings]
    if waivers:
        findings = waivers.apply(findings, ALL_RULES.keys() - {stale_waiver.name})
    return ConfigReview(context, findings, paths=paths, fabric_review=fabric_review, strict=options.strict)


def _findings_of(topics: Iterable[ModuleType], context: ConfigContext) -> list[Finding]:
    return [finding for topic in topics for rule in rules_in(topic) for finding in rule.findings(context)]


def _stated_roles(
    switches: Sequence[RunningSwitch], cabling: DiscoveredTopology | None, options: ConfigOptions
) -> dict[str, str]:
    if not options.roles:
        return {}
    devices = {switch.name for switch in switches}
    if cabling:
        devices.update(end.device for link in cabling.links for end in (link.a, link.b))
    return StatedFacts.parse(options.roles).roles_of(sorted(devices))


def _review_links(
    context: ConfigContext, cabling: DiscoveredTopology | None, paths: Sequence[Path], options: ConfigOptions
) -> DiscoveredReview | None:
    """Review the links as `review --cables` does. Links that form no fabric are an error only if it is asked about."""
    topology = configured_topology(context.network, cabling)
    stated = StatedFacts.parse(options.roles, options.speeds)
    is_asked_about = any((options.fail, options.network, options.host_patterns, options.roles, options.speeds))
    if not topology.links:
        if is_asked_about:
            message = "--fail, --network, --hosts, --role and --speed need links, and the configs show none"
            raise InputError.at((), message, "add --cables with LLDP tables or a cable list")
        return None
    try:
        inferred = infer(topology, options.network, options.host_patterns, stated)
    except InputError:
        if is_asked_about:
            raise
        return None
    if not inferred.has_servers and len(inferred.fabric.leaves) < 2 and not is_asked_about:
        return None
    inferred = with_idle_host_ports(context.network, inferred)
    return review_discovered(without_shut_links(context.network, inferred), options.fail, files=paths)


def _findings_on_links(context: ConfigContext, review: DiscoveredReview, *, has_cabling: bool) -> Iterator[Finding]:
    """Put each finding of the cabling rules at its switch's config, and make it no surer than the links are."""
    network = context.network
    ports = PortFinder(network.switches.values())
    first_line = str(next(iter(network.switches.values())).place)
    # Configs show less of the links than cabling does, and what cuts one has a finding of its own.
    is_unsure = not has_cabling and not review.failed
    is_partial = is_unsure and _has_unread_neighbors(network)
    shutdowns = shut_interfaces(network, review.inferred.links).values()
    is_only_drained = bool(shutdowns) and not review.failed and all(is_drained(one.switch) for one in shutdowns)
    cut_off = [network.switches[name] for name in cut_off_leaves(network)]
    for finding in _allowing_for_what_is_meant(network, ports, review):
        is_on_absent_links = finding.rule in RULES_ON_ABSENT_LINKS
        # `leaf-cut-off` has said so, at the line that does it.
        if is_on_absent_links and any(ports.switch(device) in cut_off for device in finding.devices):
            continue
        switch = ports.switch(finding.devices[0]) if finding.devices and not finding.links else None
        place = str(switch.place) if switch else review.place(finding) or first_line
        placed = replace(finding, input_place=place)
        if is_partial and finding.severity is not Severity.NOTE:
            message = f"{finding.message}, as far as these configs show"
            yield replace(placed, severity=Severity.NOTE, message=message, fix="give every switch's config")
        elif is_on_absent_links and is_only_drained and finding.rule != "reachability":
            yield replace(placed, severity=Severity.NOTE, message=f"{finding.message}, while a switch is drained")
        # Without cabling or RoCE, only the figures of bandwidth rest on a role.
        elif finding.rule == "role-in-doubt" and not has_cabling and not roce_paths(context):
            yield replace(placed, severity=Severity.NOTE)
        elif is_unsure and finding.severity is Severity.ERROR:
            yield replace(placed, severity=Severity.WARNING)
        else:
            yield placed


def _allowing_for_what_is_meant(
    network: RunningNetwork, ports: PortFinder, review: DiscoveredReview
) -> Iterator[Finding]:
    """Make notes of the links between sites, and of the MLAG pairs that divide the spines between them."""
    sharing = set() if review.failed else leaves_sharing_uplinks(network)
    for finding in review.findings:
        switches = [ports.switch(device) for device in finding.devices]
        is_sharing = [switch is not None and switch.name in sharing for switch in switches]
        is_interconnect = finding.severity is Severity.WARNING and finding.message.startswith(TO_ANOTHER_NETWORK)
        if is_interconnect and all(is_addressed_at_both_ends(ports, link) for link in finding.links):
            fix = "none, since both ends are configured for it; review the other network with --network"
            yield replace(finding, severity=Severity.NOTE, fix=fix)
        elif finding.rule == "missing-uplinks" and is_sharing[0]:
            message = "reaches half of the spines through its MLAG peer, and the figures leave out their peer link"
            yield replace(finding, severity=Severity.NOTE, message=message, fix="none, if that is meant")
        elif not (finding.rule in ("even-striping", "reachability") and is_sharing and all(is_sharing)):
            yield finding


def _has_unread_neighbors(network: RunningNetwork) -> bool:
    """Tell whether a switch of the fabric has an underlay session with one whose config was not given."""
    for name in network.tiers:
        switch = network.switches[name]
        router = switch.routing.bgp.get(DEFAULT_VRF)
        for neighbor in router.neighbors if router else ():
            is_known = neighbor.address in network.owners or network.far_end(switch, neighbor.port)
            if not is_known:
                return True
    return False
