"""Compares what each tenant's VRF holds with the design. Pings alone would miss a leak that goes one way."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from fabricdesign.lab.frr import BgpQuery, FrrJson, KernelRoutes, SwitchVrf, ask_bgp, kernel_routes
from fabricdesign.lab.kernel_network import Lab
from fabricdesign.lab.nodes import Router
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.result import LabCheck
from fabricdesign.model import TenantVrf

_NextHopTexts = dict[str, set[str]]
"""The next hops of each prefix, written like `10.0.0.2 on br10001`."""


def tenant_route_checks(lab: Lab, predicted: Prediction) -> Iterator[LabCheck]:
    """Check that each VRF has the summaries of its tenant's other leaves, each through that leaf, and nothing else."""
    vrfs = lab.tenant_vrfs()
    tables = kernel_routes(lab, [SwitchVrf(router.name, tenant.vrf) for router, tenant in vrfs])
    faults = []
    route_count = 0
    for router, tenant in vrfs:
        planned = _planned_routes(lab, predicted, router, tenant)
        installed = _installed_routes(tables[SwitchVrf(router.name, tenant.vrf)])
        route_count += len(planned)
        for prefix in sorted(planned.keys() | installed.keys()):
            if planned.get(prefix) != installed.get(prefix):
                found = _hops_text(installed.get(prefix, ()))
                expected = _hops_text(planned.get(prefix, ()))
                faults.append(f"{router.name}: {tenant.vrf} has {found} for {prefix}; the design has {expected}")
    if route_count or faults:
        summary = f"{route_count:,} type-5 routes in the kernels of {len(vrfs)} VRFs, and no others"
        yield LabCheck(stage=predicted.stage, name="tenant routes", summary=summary, faults=tuple(faults))


def _planned_routes(lab: Lab, predicted: Prediction, router: Router, tenant: TenantVrf) -> _NextHopTexts:
    routes = {}
    for other in lab.routers.values():
        if other is router or tenant not in other.view.tenants or not predicted.connects(router.name, other.name):
            continue
        for prefix in other.view.summaries:
            routes[prefix] = {f"{other.view.loopback} on br{tenant.vni}"}
    return routes


def _installed_routes(routes: KernelRoutes) -> _NextHopTexts:
    return {prefix: {f"{hop.gateway} on {hop.device}" for hop in hops} for prefix, hops in routes.items()}


def _hops_text(hops: Collection[str]) -> str:
    return " and ".join(sorted(hops)) or "no route"


def route_target_checks(lab: Lab, predicted: Prediction) -> Iterator[LabCheck]:
    """Check that each VRF imports and exports only its tenant's route target.

    Tenants on one leaf share its summary, so a leak between them need not change any route in the kernel.
    """
    vrfs = lab.tenant_vrfs()
    if not vrfs:
        return
    queries = [BgpQuery(router.name, f"show bgp l2vpn evpn vni {tenant.vni}") for router, tenant in vrfs]
    answers = ask_bgp(lab, queries)
    faults = []
    for (router, tenant), query in zip(vrfs, queries, strict=True):
        faults += [f"{router.name}: {tenant.vrf} {fault}" for fault in _route_target_faults(answers[query], tenant)]
    summary = f"{len(vrfs)} VRFs, for importing and exporting only their own"
    yield LabCheck(stage=predicted.stage, name="route targets", summary=summary, faults=tuple(faults))


def _route_target_faults(vni: FrrJson, tenant: TenantVrf) -> Iterator[str]:
    if not vni:
        yield f"has no VNI {tenant.vni}"
        return
    for verb, key in (("imports", "importRts"), ("exports", "exportRts")):
        targets = [target.removeprefix("RT:") for target in vni.get(key, ())]
        if targets != [tenant.route_target]:
            yield f"{verb} {' and '.join(targets) or 'nothing'}; its route target is {tenant.route_target}"
