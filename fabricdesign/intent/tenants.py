"""Gives every server exactly one tenant, and every tenant a VNI."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent.schema import Tenant
from fabricdesign.intent.spec import TenantSpec
from fabricdesign.units import ranges_text

DEFAULT_TENANT = "gpu"
UNASSIGNED = "unassigned"
FIRST_VNI, FIRST_PKEY = 10_001, 1


def tenant_problems(tenants: Sequence[Tenant]) -> Iterator[Problem]:
    """Faults that hold whatever the server count is."""
    vnis: dict[int | None, str] = {}
    names, takes_rest = set(), None
    for index, tenant in enumerate(tenants):
        if tenant.name.lower() in names:
            yield Problem(
                ("tenants", index, "name"), f"two tenants are named {tenant.name}", "rename one, or merge them"
            )
        names.add(tenant.name.lower())
        number, key = (tenant.pkey, "pkey") if tenant.pkey else (tenant.vni, "vni")
        if number in vnis:
            message = f"{number} is also the {key.upper()} of {vnis[number]}, which would join the two"
            yield Problem(("tenants", index, key), message, "give each tenant its own")
        if number:
            vnis[number] = tenant.name
        if tenant.servers is None and takes_rest:
            yield Problem(
                ("tenants", index), f"lists no servers, and neither does {takes_rest}", "add `servers:` to one"
            )
        takes_rest = takes_rest or (tenant.name if tenant.servers is None else None)
    reached, owner = 0, 0
    for first, last, index in sorted((*span, i) for i, tenant in enumerate(tenants) for span in tenant.servers or ()):
        if first <= reached:
            message = f"servers {ranges_text([(first, min(last, reached))])} are already in {tenants[owner].name}"
            yield Problem(("tenants", index, "servers"), message, "list each server once")
        if last > reached:
            reached, owner = last, index


def _gaps(taken: list[tuple[int, int]], servers: int) -> tuple[tuple[int, int], ...]:
    ordered = sorted(taken)
    starts, ends = [1, *(last + 1 for _, last in ordered)], [*(first - 1 for first, _ in ordered), servers]
    return tuple((start, end) for start, end in zip(starts, ends, strict=True) if start <= end)


def resolve_tenants(stated: Sequence[Tenant], servers: int, first_number: int = FIRST_VNI) -> tuple[TenantSpec, ...]:
    """Servers that no tenant lists get a VRF of their own: left in the default one, they could reach the underlay."""
    problems = [
        Problem(
            ("tenants", index, "servers"), f"names server {last}, but there are {servers}", f"stay within 1-{servers}"
        )
        for index, tenant in enumerate(stated)
        if (last := max((last for _, last in tenant.servers or ()), default=0)) > servers
    ]
    if problems:
        raise IntentError(*problems)
    tenants = list(stated) or [Tenant(name=DEFAULT_TENANT)]
    rest = _gaps([span for tenant in tenants for span in tenant.servers or ()], servers)
    for index, tenant in enumerate(tenants):
        if tenant.servers is None and not rest:
            message = f"{tenant.name} would have no servers, as the other tenants take all {servers}"
            raise IntentError.at(("tenants", index), message, "give it some, or remove it")
    if rest and all(tenant.servers for tenant in tenants):
        if any(tenant.name.lower() == UNASSIGNED for tenant in tenants):
            raise IntentError.at(("tenants",), f"servers {ranges_text(rest)} are in no tenant", "list them")
        tenants.append(Tenant(name=UNASSIGNED))
    taken = {tenant.vni or tenant.pkey for tenant in tenants}
    resolved = []
    for index, tenant in enumerate(tenants):
        vni = tenant.vni or tenant.pkey or next(vni for vni in count(first_number + index) if vni not in taken)
        taken.add(vni)
        resolved.append(TenantSpec(tenant.name, vni, tenant.servers or rest))
    return tuple(resolved)
