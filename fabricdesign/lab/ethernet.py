"""Boots a design's GPU network on FRR, and compares it with the analysis: intact, and with a link or a spine failed."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from ipaddress import IPv4Network

import numpy as np

from fabricdesign.configs.switch_files import render_configs
from fabricdesign.errors import InputError
from fabricdesign.lab.nodes import config_notes, hosts_of, routers_of
from fabricdesign.lab.outcome import Check, LabOutcome, Progress, edit_notes
from fabricdesign.lab.overlay import route_target_checks, tenant_route_checks
from fabricdesign.lab.pings import isolation_checks, reach_checks
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.router_macs import restore_router_macs
from fabricdesign.lab.routers import ZEBRA_SETTING, frr_version, load, start
from fabricdesign.lab.sandbox import poll, require, sandbox
from fabricdesign.lab.slice import MOST_SWITCHES, cut, first_uplinks, slice_notes
from fabricdesign.lab.underlay import next_hop_checks, session_checks
from fabricdesign.lab.wiring import Lab, has_vrfs, set_links, wire
from fabricdesign.model import SERVER, Design, Fabric

PROGRAMS: dict[str, str] = {
    **dict.fromkeys(("zebra", "bgpd", "staticd", "bfdd", "vtysh"), "frr"),
    **dict.fromkeys(("ip", "bridge"), "iproute2"),
    "ping": "iputils-ping",
}
_INTACT = "intact"
# Longer than BGP's connect and hold timers together: by then nothing is left that would mend a fault.
_STANDING_S = 25


def ethernet_lab(
    design: Design,
    progress: Progress,
    configs: Mapping[str, str] | None = None,
    most_switches: int | None = None,
    timeout_s: float = 120,
) -> LabOutcome:
    """`configs` has, by switch, an frr.conf to boot in place of the rendered one. `timeout_s` bounds each wait."""
    if not design.gpu_network.routing:
        raise InputError.at((), "the GPU network is not Ethernet", "boot it in the InfiniBand lab")
    edited = _edited(design, configs or {})
    part = cut(design.gpu_network, MOST_SWITCHES if most_switches is None else most_switches, set(edited))
    routers, hosts = routers_of(design, part, configs or {}), hosts_of(part)
    links = int((part.fabric.link_tier != SERVER).sum())
    require(PROGRAMS)
    with sandbox() as box:
        lab, software = Lab(box, part.fabric, routers, hosts, has_vrfs(box)), frr_version(box)
        progress(f"wiring {len(routers)} switches, {links} links and {len(hosts)} server ports")
        wire(lab)
        progress(f"starting {software}")
        start(lab)
        checks = [load(lab, _INTACT)]
        failed: list[int] = []
        restored = 0
        for stage, rows in _stages(part.fabric):
            if any(check.faults for check in checks):
                break
            progress(f"checking: {stage}")
            set_links(lab, [row for row in failed if row not in rows], "up")
            set_links(lab, failed := rows, "down")
            made, macs = _compare(design, lab, Prediction(stage, part.fabric.without(rows)), timeout_s)
            checks, restored = checks + made, restored + macs
    notes = (
        *edit_notes(edited, routers),
        *slice_notes(design.gpu_network, part),
        *config_notes(routers),
        *_notes(lab, checks),
    )
    if restored:
        notes += (
            f"{software} lost a remote VTEP's router MAC {restored} times as best paths changed, which stops tenant "
            "traffic (FRRouting/frr issue 12391). The lab put each back from the BGP route; check that the FRR on your "
            "switches has the fix.",
        )
    return LabOutcome(software, tuple(routers), tuple(host.name for host in hosts), links, tuple(checks), notes)


def _edited(design: Design, given: Mapping[str, str]) -> list[str]:
    """Of any network, those whose given frr.conf is not what a build writes."""
    names = [own.name for network in design.networks.values() for own in network.fabric.switches if own.name in given]
    if not names:
        return []
    written = {name: text for name, file, text in render_configs(design, set(names)) if file == "frr.conf"}
    return [name for name in names if given[name] != written.get(name)]


def _stages(fabric: Fabric) -> Iterator[tuple[str, list[int]]]:
    """Each with the rows that are down. The link is back when the spine fails, which shows that routes recover."""
    yield _INTACT, []
    if uplinks := first_uplinks(fabric).tolist():
        yield f"link {fabric.link(uplinks[0])} down", uplinks[:1]
        spine = fabric.link(uplinks[-1]).b_device
        yield f"{spine} down", np.flatnonzero(~fabric.links_kept(devices=[spine])).tolist()


def _compare(design: Design, lab: Lab, predicted: Prediction, timeout_s: float) -> tuple[list[Check], int]:
    """The checks of one stage, and how many router MACs had to be put back."""
    restored: set[tuple[str, str, str]] = set()
    host_pool = IPv4Network(str(design.spec.pools["host_links"]))

    def routing() -> list[Check]:
        return [
            *session_checks(lab, predicted),
            *next_hop_checks(lab, predicted, host_pool),
            *route_target_checks(lab, predicted),
            *tenant_route_checks(lab, predicted),
        ]

    def reach() -> list[Check]:
        restored.update(restore_router_macs(lab))
        return list(reach_checks(lab, predicted))

    checks = _settled(routing, timeout_s)
    # Routing that is wrong has had its wait already.
    wait_s = 0 if any(check.faults for check in checks) else timeout_s
    checks += _settled(reach, wait_s)
    return [*checks, *isolation_checks(lab, predicted)], len(restored)


def _settled(look: Callable[[], list[Check]], timeout_s: float) -> list[Check]:
    """The first sight without faults, or the last once their number has stopped changing."""
    counts: list[int] = []
    since = time.monotonic()

    def is_done(checks: list[Check]) -> bool:
        nonlocal counts, since
        if counts != (seen := [len(check.faults) for check in checks]):
            counts, since = seen, time.monotonic()
        return not any(counts) or time.monotonic() - since > _STANDING_S

    return poll(look, is_done, timeout_s)


def _notes(lab: Lab, checks: list[Check]) -> Iterator[str]:
    yield f"For the lab only, zebra starts with `{ZEBRA_SETTING}`: FRR 8.4 otherwise leaves ECMP narrow after a flap."
    has_tenants = any(router.view.tenants for router in lab.routers.values())
    if has_tenants and lab.kernel_vrfs:
        yield "Tenants are in kernel VRFs."
    elif has_tenants:
        yield "This kernel has no VRFs, so tenants are in namespaces, through FRR's namespace back end."
    if any(check.faults for check in checks):
        if checks[-1].stage != [*_stages(lab.fabric)][-1][0] or len(checks) == 1:
            yield "The lab stopped at the first stage with faults, so later checks were not made."
        return
    made = {check.name for check in checks}
    if "next hops" not in made:
        yield "No switch has a neighbor, so there were no peerings or next hops to compare, and nothing to fail."
    elif has_tenants and "tenant routes" not in made:
        yield "No tenant is on two booted leaves, so type-5 routes were not checked."
    if "hosts reach" not in made:
        yield "No two booted server ports may reach each other, so none were pinged."
    if "tenants apart" not in made:
        yield "No two tenants were booted in one network, so isolation between tenants was not checked."
