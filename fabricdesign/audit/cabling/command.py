"""The `audit` command for cabling: reads what was discovered, and checks it against the design."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from fabricdesign import compiler
from fabricdesign.analysis import bisection, path_counts
from fabricdesign.audit import chosen_networks
from fabricdesign.audit.cabling import tasks
from fabricdesign.audit.cabling.as_built import as_built_fabric
from fabricdesign.audit.cabling.comparison import CablingComparison, LinkState, compare_cabling
from fabricdesign.audit.cabling.observed_links import SetAsideLink
from fabricdesign.audit.cabling.planned_links import CablingPlan
from fabricdesign.audit.cabling.result import (
    AsBuiltFigures,
    AuditedBisection,
    AuditedFigures,
    AuditedNetwork,
    AuditedPaths,
    CablingAudit,
    CablingFileNote,
    CablingTask,
    LinkStateCounts,
    RewiringKind,
    SetAsideLinkResult,
    UncollectedLink,
    UncollectedPeer,
    UncollectedSwitch,
)
from fabricdesign.audit.cabling.verdict import cabling_notes, cabling_verdict
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem
from fabricdesign.importers import ImportOptions, read_discovered_topology
from fabricdesign.model import SERVER, Fabric, Network
from fabricdesign.model.routing import Routers

_Task = TypeVar("_Task", bound=CablingTask)


def audit_cabling(
    intent: Path,
    files: Sequence[Path],
    *,
    network_names: Sequence[str] = (),
    adapters: Sequence[str] = (),
    options: ImportOptions | None = None,
    on_step: Callable[[str], None] = lambda step: None,
) -> CablingAudit:
    """Design the cluster, and check the links in these files against the named networks, or against all."""
    discovered = read_discovered_topology(files, options or ImportOptions())
    on_step(f"designing {intent}")
    design = compiler.load(intent)
    on_step("comparing")
    networks = [network.name for network in chosen_networks(design, network_names)]
    comparison = compare_cabling(design, discovered, networks, adapters)
    on_step("analyzing the fabric as built")
    return cabling_audit_result(comparison, discovered.notes)


def cabling_audit_result(comparison: CablingComparison, file_notes: Iterable[Problem]) -> CablingAudit:
    """Word each difference as a task, and analyze each network as it was built."""
    plan = comparison.plan
    observed = comparison.observed
    rewiring_tasks = [tasks.rewiring_task(plan, rewiring) for rewiring in comparison.rewirings]
    speed_tasks = [tasks.wrong_speed_task(plan, planned, link) for planned, link in comparison.wrong_speed.items()]
    return CablingAudit(
        design=plan.design.name,
        passed=comparison.passed,
        complete=comparison.checked_links == len(comparison.states),
        verdict=cabling_verdict(comparison),
        networks=tuple(_audited_network(comparison, plan.design.networks[name]) for name in comparison.networks),
        swapped=_by_rack(task for task in rewiring_tasks if task.kind != RewiringKind.MOVE),
        moved=_by_rack(task for task in rewiring_tasks if task.kind == RewiringKind.MOVE),
        missing=_by_rack(tasks.missing_link_task(plan, missing) for missing in comparison.missing),
        unexpected=_by_rack(tasks.unexpected_link_task(plan, unexpected) for unexpected in comparison.unexpected),
        wrong_speed=_by_rack(speed_tasks),
        uncollected=_uncollected_switches(comparison),
        unidentified=tuple(tasks.observed_link_result(plan, link) for link in observed.unidentified),
        ignored=_set_aside_results(plan, observed.ignored),
        adapters=tuple(observed.adapters),
        notes=tuple(cabling_notes(plan, observed)),
        file_notes=tuple(_file_note(problem) for problem in file_notes),
    )


def _by_rack(unsorted: Iterable[_Task]) -> tuple[_Task, ...]:
    return tuple(sorted(unsorted, key=lambda task: task.rack or ""))


def _audited_network(comparison: CablingComparison, network: Network) -> AuditedNetwork:
    states = Counter(state for link, state in comparison.states.items() if link.network == network.name)
    links = LinkStateCounts(
        planned=states.total(),
        correct=states[LinkState.CORRECT],
        wrong_speed=states[LinkState.WRONG_SPEED],
        miscabled=states[LinkState.MISCABLED],
        missing=states[LinkState.MISSING],
        unidentified=states[LinkState.UNIDENTIFIED],
        uncollected=states[LinkState.UNCOLLECTED],
    )
    # Management has no bandwidth to plan, and figures that rest on nothing observed would pass for a result.
    if network.name == NetworkName.MANAGEMENT or not any(state.is_checked for state in states):
        return AuditedNetwork(name=network.name, links=links, planned=None, as_built=None)
    routers = network.routing.routers if network.routing else None
    built = as_built_fabric(comparison, network)
    as_built = AsBuiltFigures(
        figures=_figures(built.fabric, routers),
        assumed_links=built.assumed_links,
        left_out=_set_aside_results(comparison.plan, built.left_out),
    )
    return AuditedNetwork(name=network.name, links=links, planned=_figures(network.fabric, routers), as_built=as_built)


def _figures(fabric: Fabric, routers: Routers | None) -> AuditedFigures:
    bounds = bisection(fabric)
    paths = path_counts(fabric, routers)
    return AuditedFigures(
        links=len(fabric.links),
        host_links=int((fabric.link_tier == SERVER).sum()),
        bisection=AuditedBisection(lower_gbps=bounds.lower_gbps, upper_gbps=bounds.upper_gbps),
        paths=AuditedPaths(least=paths.least, most=paths.most, unreachable_pairs=paths.unreachable_pairs),
    )


def _uncollected_switches(comparison: CablingComparison) -> tuple[UncollectedSwitch, ...]:
    """List each uncollected link under its upper end, since collecting that switch settles the link."""
    links_by_switch = defaultdict(list)
    for link, state in comparison.states.items():
        if state == LinkState.UNCOLLECTED:
            peer = UncollectedPeer(device=link.a.device, port=link.a.port)
            links_by_switch[link.b.device].append(UncollectedLink(label=link.label, port=link.b.port, peer=peer))
    return tuple(
        UncollectedSwitch(device=switch, rack=comparison.plan.rack(switch), links=tuple(links_by_switch[switch]))
        for switch in sorted(links_by_switch)
    )


def _set_aside_results(plan: CablingPlan, links: Iterable[SetAsideLink]) -> tuple[SetAsideLinkResult, ...]:
    return tuple(
        SetAsideLinkResult(link=tasks.observed_link_result(plan, link), reason=reason) for link, reason in links
    )


def _file_note(problem: Problem) -> CablingFileNote:
    line = problem.position.line if problem.position else None
    return CablingFileNote(file=problem.file, line=line, message=problem.message, fix=problem.fix)
