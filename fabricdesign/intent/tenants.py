"""Gives every server exactly one tenant, and every tenant a VNI or a partition key."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent.schema import Intent, Tenant
from fabricdesign.intent.spec import TenantSpec
from fabricdesign.units import ranges_text

DEFAULT_TENANT = "gpu"
UNASSIGNED = "unassigned"
FIRST_VNI = 10_001
FIRST_PKEY = 1

_ServerRanges = tuple[tuple[int, int], ...]
"""Each range is the first and the last of some servers, counted from 1."""


def first_tenant_number(intent: Intent) -> int:
    """Give the VNI or the partition key that the first tenant has by default."""
    if intent.transport == "roce":
        return FIRST_VNI
    return FIRST_PKEY


def tenant_problems(tenants: Sequence[Tenant]) -> Iterator[Problem]:
    """Check what holds whatever the number of servers: no two tenants share a name, a number or a server."""
    yield from _duplicate_problems(tenants)
    yield from _overlap_problems(tenants)


def _duplicate_problems(tenants: Sequence[Tenant]) -> Iterator[Problem]:
    """Refuse a second tenant with the same name or number, and a second one that asks for the remaining servers."""
    names = set()
    tenant_by_number: dict[int, str] = {}
    tenant_with_the_rest = None
    for index, tenant in enumerate(tenants):
        key = ("tenants", index)
        if tenant.name.lower() in names:
            yield Problem((*key, "name"), f"two tenants are named {tenant.name}", "rename one, or merge them")
        names.add(tenant.name.lower())

        if number := tenant.pkey or tenant.vni:
            number_key = "pkey" if tenant.pkey else "vni"
            if other := tenant_by_number.get(number):
                message = f"{number} is also the {number_key.upper()} of {other}, which would join the two"
                yield Problem((*key, number_key), message, "give each tenant its own")
            tenant_by_number[number] = tenant.name

        if tenant.servers is None:
            if tenant_with_the_rest:
                message = f"lists no servers, and neither does {tenant_with_the_rest}"
                yield Problem(key, message, "add `servers:` to one")
            else:
                tenant_with_the_rest = tenant.name


def _overlap_problems(tenants: Sequence[Tenant]) -> Iterator[Problem]:
    """Refuse a server that is listed twice, by sweeping over all the ranges from the lowest."""
    ranges = []
    for index, tenant in enumerate(tenants):
        ranges += [(first, last, index) for first, last in tenant.servers or ()]
    highest_server = 0
    tenant_of_highest = ""
    for first, last, index in sorted(ranges):
        if first <= highest_server:
            overlap = ranges_text([(first, min(last, highest_server))])
            message = f"servers {overlap} are already in {tenant_of_highest}"
            yield Problem(("tenants", index, "servers"), message, "list each server once")
        if last > highest_server:
            highest_server = last
            tenant_of_highest = tenants[index].name


def resolve_tenants(stated: Sequence[Tenant], servers: int, first_number: int = FIRST_VNI) -> tuple[TenantSpec, ...]:
    """Give each tenant its servers and its number.

    Servers that no tenant lists get a separate VRF: left in the default one, they could reach the underlay.
    """
    if problems := list(_out_of_range_problems(stated, servers)):
        raise IntentError(*problems)
    tenants = list(stated) or [Tenant(name=DEFAULT_TENANT)]
    unlisted = unlisted_servers(tenants, servers)
    for index, tenant in enumerate(tenants):
        if tenant.servers is None and not unlisted and not tenant.planned:
            message = f"{tenant.name} would have no servers, as the other tenants take all {servers}"
            raise IntentError.at(("tenants", index), message, "give it some, or remove it")
    if unlisted and all(tenant.servers for tenant in tenants):
        if any(tenant.name.lower() == UNASSIGNED for tenant in tenants):
            raise IntentError.at(("tenants",), f"servers {ranges_text(unlisted)} are in no tenant", "list them")
        tenants.append(Tenant(name=UNASSIGNED))
    numbers = _tenant_numbers(tenants, first_number)
    return tuple(
        TenantSpec(name=tenant.name, vni=number, servers=_up_to(servers, tenant.servers or unlisted))
        for tenant, number in zip(tenants, numbers, strict=True)
    )


def _out_of_range_problems(tenants: Sequence[Tenant], servers: int) -> Iterator[Problem]:
    for index, tenant in enumerate(tenants):
        highest_server = max((last for _, last in tenant.servers or ()), default=0)
        if highest_server > servers and not tenant.planned:
            message = f"names server {highest_server}, but there are {servers}"
            yield Problem(("tenants", index, "servers"), message, f"stay within 1-{servers}")


def _up_to(last_server: int, ranges: _ServerRanges) -> _ServerRanges:
    return tuple((first, min(last, last_server)) for first, last in ranges if first <= last_server)


def unlisted_servers(tenants: Sequence[Tenant], servers: int) -> _ServerRanges:
    """Find the ranges of servers that no tenant lists."""
    listed = sorted(server_range for tenant in tenants for server_range in tenant.servers or ())
    gaps = []
    next_server = 1
    for first, last in listed:
        if next_server < first:
            gaps.append((next_server, first - 1))
        next_server = last + 1
    if next_server <= servers:
        gaps.append((next_server, servers))
    return _up_to(servers, tuple(gaps))


def _tenant_numbers(tenants: Sequence[Tenant], first_number: int) -> list[int]:
    """Give each tenant its stated VNI or partition key, or else the first free one from its place in the list."""
    taken = {tenant.vni or tenant.pkey for tenant in tenants}
    numbers = []
    for index, tenant in enumerate(tenants):
        number = tenant.vni or tenant.pkey
        if number is None:
            number = first_number + index
            while number in taken:
                number += 1
            taken.add(number)
        numbers.append(number)
    return numbers
