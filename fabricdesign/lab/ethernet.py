"""Boots a design's GPU network on FRR, and compares it with the analysis: intact, with failures, and with a drain.

The lab makes the ports, VRFs and VXLAN devices itself, and loads neither config_db.json nor interfaces.sh. A design
that is too large is sliced by `analysis.ethernet_slice`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network

import numpy as np

from fabricdesign.analysis.ethernet_slice import MAX_SWITCHES, first_uplinks, slice_network, slice_notes
from fabricdesign.errors import InputError
from fabricdesign.lab.convergence import once_converged
from fabricdesign.lab.drain import drain_checks
from fabricdesign.lab.frr import frr_version, load_configs, start_frr, workaround_notes
from fabricdesign.lab.kernel_network import Lab, kernel_has_vrfs, set_links, wire
from fabricdesign.lab.nodes import built_frr_configs, config_notes, hosts_of, routers_of
from fabricdesign.lab.outcome import INTACT, LabOutcome, Progress, all_passed, edit_notes
from fabricdesign.lab.overlay import route_target_checks, tenant_route_checks
from fabricdesign.lab.pings import isolation_checks, reach_checks
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.result import LabCheck
from fabricdesign.lab.router_macs import RemoteVtep, restore_router_macs
from fabricdesign.lab.sandbox import require, sandbox
from fabricdesign.lab.silent_link import (
    BFD_TIMERS_NOTE,
    bfd_down_check,
    bfd_up_check,
    has_bfd,
    lengthen_hold_time,
    relax_bfd_timers,
    silence,
)
from fabricdesign.lab.snippets import DrainSnippets, snippets_of
from fabricdesign.lab.underlay import next_hop_checks, session_checks
from fabricdesign.model import SERVER, Design, Fabric
from fabricdesign.records import dataclass

PROGRAMS = {
    "zebra": "frr",
    "bgpd": "frr",
    "staticd": "frr",
    "bfdd": "frr",
    "vtysh": "frr",
    "ip": "iproute2",
    "bridge": "iproute2",
    "tc": "iproute2",
    "ping": "iputils-ping",
}
"""Each program that the lab runs, with its Debian package."""


@dataclass(frozen=True)
class _FailureStage:
    """A state of the fabric in which all the checks are made."""

    name: str
    rows_down: Sequence[int]


@dataclass(frozen=True)
class _CheckRun:
    """The checks of one or more stages, and how many router MACs had to be put back during them."""

    checks: list[LabCheck]
    restored_macs: int

    def __add__(self, later: _CheckRun) -> _CheckRun:
        return _CheckRun(self.checks + later.checks, self.restored_macs + later.restored_macs)


def ethernet_lab(
    design: Design,
    progress: Progress,
    configs: Mapping[str, str] | None = None,
    max_switches: int | None = None,
    timeout_s: float = 120,
    snippets: Mapping[str, str] | None = None,
    operations: bool = True,
) -> LabOutcome:
    """Boot the GPU network, or a slice of it, and check it at each stage.

    `configs` has, by switch, an frr.conf to boot in place of the rendered one. `timeout_s` bounds each wait.
    `snippets` has a bundle's drain and undrain snippets by their paths, to run in place of the rendered ones.
    Without `operations`, no spine is drained and no link is silenced.
    """
    if not design.gpu_network.routing:
        raise InputError.at((), "the GPU network is not Ethernet", "boot it in the InfiniBand lab")
    configs = configs or {}
    if max_switches is None:
        max_switches = MAX_SWITCHES
    edited = _edited_switches(design, configs)
    booted = slice_network(design.gpu_network, max_switches, set(edited))
    routers = routers_of(design, booted, configs)
    hosts = hosts_of(booted)
    link_count = int((booted.fabric.link_tier != SERVER).sum())
    host_pool = IPv4Network(str(design.spec.pools["host_links"]))

    require(PROGRAMS)
    with sandbox() as box:
        lab = Lab(box=box, fabric=booted.fabric, routers=routers, hosts=hosts, has_kernel_vrfs=kernel_has_vrfs(box))
        software = frr_version(box)
        progress(f"wiring {len(routers)} switches, {link_count} links and {len(hosts)} server ports")
        wire(lab)
        progress(f"starting {software}")
        start_frr(lab)
        setup_notes = list(_setup_notes(lab))
        run = _check_all_stages(lab, host_pool, progress, timeout_s)
        if operations and all_passed(run.checks):
            run += _check_operations(lab, snippets_of(design, routers, snippets), host_pool, progress, timeout_s)

    notes = [
        *edit_notes(edited, routers),
        *slice_notes(design.gpu_network, booted),
        *config_notes(routers),
        *setup_notes,
        *_skipped_check_notes(lab, run.checks),
    ]
    if run.restored_macs:
        notes.append(
            f"{software} lost a remote VTEP's router MAC {run.restored_macs} times as best paths changed, which stops "
            "tenant traffic (FRRouting/frr issue 12391). The lab put each back from the BGP route; check that the FRR "
            "on your switches has the fix."
        )
    return LabOutcome(
        software=software,
        switches=tuple(routers),
        hosts=tuple(host.name for host in hosts),
        links=link_count,
        checks=tuple(run.checks),
        notes=tuple(notes),
    )


def _edited_switches(design: Design, given: Mapping[str, str]) -> list[str]:
    """List the switches, of any network, whose given frr.conf is not what a build writes."""
    switches: list[str] = []
    for network in design.networks.values():
        switches += [switch.name for switch in network.fabric.switches if switch.name in given]
    if not switches:
        return []
    built = built_frr_configs(design, set(switches))
    return [switch for switch in switches if given[switch] != built.get(switch)]


def _stages(fabric: Fabric) -> list[_FailureStage]:
    """Plan the failures. The link is back up when the spine fails, which shows that routes recover."""
    intact = _FailureStage(INTACT, [])
    uplinks = first_uplinks(fabric).tolist()
    if not uplinks:
        return [intact]
    link_down = _FailureStage(f"link {fabric.link(uplinks[0])} down", uplinks[:1])
    spine = fabric.link(uplinks[-1]).b_device
    spine_rows = np.flatnonzero(~fabric.links_kept(devices=[spine])).tolist()
    return [intact, link_down, _FailureStage(f"{spine} down", spine_rows)]


def _check_all_stages(lab: Lab, host_pool: IPv4Network, progress: Progress, timeout_s: float) -> _CheckRun:
    """Load the configs, and go through the stages until one has a fault."""
    checks = [load_configs(lab, INTACT)]
    if all_passed(checks):
        relax_bfd_timers(lab)
    restored_macs = 0
    rows_down: Sequence[int] = []
    for stage in _stages(lab.fabric):
        if not all_passed(checks):
            break
        progress(f"checking: {stage.name}")
        set_links(lab, [row for row in rows_down if row not in stage.rows_down], "up")
        set_links(lab, stage.rows_down, "down")
        rows_down = stage.rows_down
        run = _check_stage(lab, Prediction(stage.name, lab.fabric.without(rows_down)), host_pool, timeout_s)
        checks += run.checks
        restored_macs += run.restored_macs
    return _CheckRun(checks, restored_macs)


def _check_operations(
    lab: Lab, snippets: Mapping[str, DrainSnippets], host_pool: IPv4Network, progress: Progress, timeout_s: float
) -> _CheckRun:
    """Bring the failed spine back, drain a spine, and silence a link, until one of these has a fault."""
    spine_rows = _stages(lab.fabric)[-1].rows_down
    if not spine_rows:
        return _CheckRun([], 0)
    row = int(first_uplinks(lab.fabric)[-1])
    link = lab.fabric.link(row)
    if has_bfd(lab, row):
        lengthen_hold_time(lab, row)  # The link is down with its spine, so no session has to be reset for this.

    stage = f"{link.b_device} back"
    progress(f"checking: {stage}")
    set_links(lab, spine_rows, "up")
    run = _check_stage(lab, Prediction(stage, lab.fabric), host_pool, timeout_s)
    if all_passed(run.checks):
        restored: set[RemoteVtep] = set()
        checks = drain_checks(
            lab, snippets, host_pool, progress, timeout_s, lambda: restored.update(restore_router_macs(lab))
        )
        run += _CheckRun(checks, len(restored))
    if not all_passed(run.checks) or not has_bfd(lab, row):
        return run

    stage = f"link {link} silent"
    progress(f"checking: {stage}")
    checks = once_converged(lambda: [bfd_up_check(lab, row, stage)], timeout_s)
    silence(lab, row)
    checks += once_converged(lambda: [bfd_down_check(lab, row, stage)], timeout_s)
    # Graceful restart could keep the routes of a session that has ended, so they are compared too.
    routes_timeout_s = timeout_s if all_passed(checks) else 0
    predicted = Prediction(stage, lab.fabric.without([row]))
    return run + _CheckRun(checks, 0) + _check_stage(lab, predicted, host_pool, routes_timeout_s)


def _check_stage(lab: Lab, predicted: Prediction, host_pool: IPv4Network, timeout_s: float) -> _CheckRun:
    """Wait for routing to converge and compare it with the prediction, and then send traffic."""
    restored: set[RemoteVtep] = set()

    def check_routing() -> list[LabCheck]:
        return [
            *session_checks(lab, predicted),
            *next_hop_checks(lab, predicted, host_pool),
            *route_target_checks(lab, predicted),
            *tenant_route_checks(lab, predicted),
        ]

    def check_reach() -> list[LabCheck]:
        restored.update(restore_router_macs(lab))
        return list(reach_checks(lab, predicted))

    checks = once_converged(check_routing, timeout_s)
    # Routing that is wrong has had its wait already.
    reach_timeout_s = timeout_s if all_passed(checks) else 0
    checks += once_converged(check_reach, reach_timeout_s)
    checks += isolation_checks(lab, predicted)
    return _CheckRun(checks, len(restored))


def _setup_notes(lab: Lab) -> Iterator[str]:
    yield from workaround_notes(lab)
    if any(router.view.bfd for router in lab.routers.values()):
        yield BFD_TIMERS_NOTE
    if not lab.tenant_vrfs():
        return
    if lab.has_kernel_vrfs:
        yield "Tenants are in kernel VRFs."
    else:
        yield "This kernel has no VRFs, so tenants are in namespaces, through FRR's namespace back end."


def _skipped_check_notes(lab: Lab, checks: Sequence[LabCheck]) -> Iterator[str]:
    """Say which checks were not made, and why, so that nobody takes their absence for a pass."""
    if not all_passed(checks):
        only_loaded_configs = len(checks) == 1
        has_more_stages = len(_stages(lab.fabric)) > 1 and not any(check.name == "BFD down" for check in checks)
        if only_loaded_configs or has_more_stages:
            yield "The lab stopped at the first stage with faults, so later checks were not made."
        return
    made = {check.name for check in checks}
    if "next hops" not in made:
        yield "No switch has a neighbor, so there were no peerings or next hops to compare, and nothing to fail."
    elif lab.tenant_vrfs() and "tenant routes" not in made:
        yield "No tenant is on two booted leaves, so type-5 routes were not checked."
    if "hosts reach" not in made:
        yield "No two booted server ports may reach each other, so none were pinged."
    if "tenants apart" not in made:
        yield "No two tenants were booted in one network, so isolation between tenants was not checked."
    if "next hops" in made and "drain" not in made:
        yield "No spine was drained: that takes one with snippets, whose traffic has another path."
    if "next hops" in made and "BFD down" not in made:
        yield "BFD was not checked. Where the configs have none, a silently dead link drops traffic for the hold time."
