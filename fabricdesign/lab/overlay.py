"""Compares what each tenant's VRF holds with the design. Pings alone would miss a leak that goes one way."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fabricdesign.lab.outcome import Check
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.routers import ask_bgp, kernel_routes
from fabricdesign.lab.wiring import Lab
from fabricdesign.model import TenantVrf


def _vrfs(lab: Lab) -> list[tuple[str, TenantVrf]]:
    return [(name, tenant) for name, router in lab.routers.items() for tenant in router.view.tenants]


def tenant_route_checks(lab: Lab, predicted: Prediction) -> Iterator[Check]:
    """A VRF has the summaries of its tenant's other leaves, each through that leaf's VTEP, and nothing else."""
    vrfs, faults, count = _vrfs(lab), [], 0
    tables = kernel_routes(lab, [(name, tenant.vrf) for name, tenant in vrfs])
    for name, tenant in vrfs:
        others = [lab.routers[n].view for n, own in vrfs if own == tenant and n != name and predicted.joins(name, n)]
        wanted = {prefix: {f"{far.loopback} on br{tenant.vni}"} for far in others for prefix in far.summaries}
        found = {
            prefix: {f"{hop.get('gateway')} on {hop.get('dev')}" for hop in hops}
            for prefix, hops in tables[name, tenant.vrf].items()
        }
        count += len(wanted)
        for prefix in sorted(wanted.keys() | found.keys()):
            if wanted.get(prefix) != found.get(prefix):
                has, due = (" and ".join(sorted(side.get(prefix, ()))) or "no route" for side in (found, wanted))
                faults.append(f"{name}: {tenant.vrf} has {has} for {prefix}; the design has {due}")
    if count or faults:
        summary = f"{count:,} type-5 routes in the kernels of {len(vrfs)} VRFs, and no others"
        yield Check(predicted.stage, "tenant routes", summary, tuple(faults))


def route_target_checks(lab: Lab, predicted: Prediction) -> Iterator[Check]:
    """Tenants on one leaf share its summary, so a leak between them need not change a kernel route."""
    if not (vrfs := _vrfs(lab)):
        return
    commands: dict[str, list[str]] = {}
    for name, tenant in vrfs:
        commands.setdefault(name, []).append(f"show bgp l2vpn evpn vni {tenant.vni}")
    answers, faults = ask_bgp(lab, commands), []
    for name, tenant in vrfs:
        faults += [f"{name}: {tenant.vrf} {fault}" for fault in _target_faults(answers[name].pop(0), tenant)]
    summary = f"{len(vrfs)} VRFs, for importing and exporting only their own"
    yield Check(predicted.stage, "route targets", summary, tuple(faults))


def _target_faults(vni: Mapping[str, Any], tenant: TenantVrf) -> Iterator[str]:
    if not vni:
        yield f"has no VNI {tenant.vni}"
        return
    for verb, key in (("imports", "importRts"), ("exports", "exportRts")):
        if (targets := [re.sub("^RT:", "", target) for target in vni.get(key, ())]) != [tenant.route_target]:
            yield f"{verb} {' and '.join(targets) or 'nothing'}; its route target is {tenant.route_target}"
