"""Carries the baseline's tenants over to a changed cluster, and fits the inherited training job to them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count

from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent.baseline.merge import Inheritance
from fabricdesign.intent.devices import retired_numbers
from fabricdesign.intent.gpu_fabric import whole_servers
from fabricdesign.intent.schema import Intent, Tenant
from fabricdesign.intent.spec import FabricSpec, TenantSpec
from fabricdesign.intent.tenants import UNASSIGNED, first_tenant_number, resolve_tenants, unlisted_servers
from fabricdesign.intent.workload import resolve_parallelism
from fabricdesign.units import ranges_text


def fit_tenants(intent: Intent, baseline: Inheritance, fabric: FabricSpec) -> Intent:
    """Give the intent with tenants that keep the baseline's numbers and order, and with a job that suits them."""
    standing = _standing_tenants(baseline.intent, fabric)
    if baseline.gives("tenants"):
        tenants = _allowing_unbuilt_servers(intent.tenants, fabric.servers)
    elif intent.tenants or (baseline.intent.tenants and intent.routing.overlay != "none"):
        tenants = _in_standing_order(intent, standing, fabric.servers)
    else:
        tenants = ()
    intent = intent.model_copy(update={"tenants": tenants})
    if not (intent.workload and baseline.gives("workload", "data_parallel")):
        return intent
    if _job_fits(intent, fabric) and not _filled_the_cluster(baseline.intent, standing, fabric):
        return intent
    return intent.model_copy(update={"workload": intent.workload.model_copy(update={"data_parallel": None})})


def _standing_tenants(standing: Intent, fabric: FabricSpec) -> tuple[TenantSpec, ...]:
    servers = whole_servers(standing.topology.grow_to or standing.gpus, fabric.host.server)
    tenants = _allowing_unbuilt_servers(standing.tenants, servers)
    return resolve_tenants(tenants, servers, first_tenant_number(standing))


def _allowing_unbuilt_servers(tenants: Sequence[Tenant], servers: int) -> tuple[Tenant, ...]:
    """Mark the tenants that reach beyond today's servers, as those of an intent with `grow_to` may."""
    marked = []
    for tenant in tenants:
        if tenant.servers is None:
            reaches_further = not unlisted_servers(tenants, servers)
        else:
            reaches_further = any(last > servers for _, last in tenant.servers)
        marked.append(tenant.model_copy(update={"planned": True}) if reaches_further else tenant)
    return tuple(marked)


def _in_standing_order(intent: Intent, standing: Sequence[TenantSpec], servers: int) -> tuple[Tenant, ...]:
    """Give newly stated tenants in the baseline's order. Each that stands keeps its number and its place."""
    first_number = first_tenant_number(intent)
    stated = list(intent.tenants)
    # Resolving them as they were written reports their problems, and adds the tenant of the servers that are left.
    stated += [Tenant(name=tenant.name) for tenant in resolve_tenants(stated, servers, first_number)[len(stated) :]]
    number_key = "vni" if intent.transport == "roce" else "pkey"
    before_by_name = {tenant.name.lower(): tenant for tenant in standing}
    _refuse_taken_numbers(stated, before_by_name, number_key)

    # A tenant that is gone does not pass its number on, since its routes may still be on some switch.
    taken = {tenant.vni for tenant in standing} | {getattr(tenant, number_key) for tenant in stated}
    free_numbers = (number for number in count(first_number) if number not in taken)
    numbered = {}
    for tenant in stated:
        before = before_by_name.get(tenant.name.lower())
        number = getattr(tenant, number_key) or (before.vni if before else next(free_numbers))
        numbered[tenant.name.lower()] = tenant.model_copy(update={number_key: number})
    kept = [numbered[name] for name in before_by_name if name in numbered]
    new = [tenant for name, tenant in numbered.items() if name not in before_by_name]
    return (*kept, *new)


def _refuse_taken_numbers(stated: Sequence[Tenant], before_by_name: dict[str, TenantSpec], number_key: str) -> None:
    """Refuse a stated number that another tenant keeps from the baseline."""
    keepers = [tenant.name.lower() for tenant in stated if getattr(tenant, number_key) is None]
    name_by_number = {before.vni: before.name for name, before in before_by_name.items() if name in keepers}
    for index, tenant in enumerate(stated):
        number = getattr(tenant, number_key)
        if other := name_by_number.get(number):
            message = f"{number} is the {number_key.upper()} that {other} has in the baseline"
            raise IntentError.at(("tenants", index, number_key), message, "give each tenant its own")


def _filled_the_cluster(standing: Intent, tenants: Sequence[TenantSpec], fabric: FabricSpec) -> bool:
    """Tell whether the baseline's job had as many copies of its model as fitted, which is the default."""
    assert standing.workload
    server = fabric.host.server
    retired = retired_numbers(standing, fabric)
    by_default = standing.workload.model_copy(update={"data_parallel": None})
    with suppress(IntentError):
        degrees = resolve_parallelism(by_default, tenants, server.gpus, whole_servers(standing.gpus, server), retired)
        return degrees.data == standing.workload.data_parallel
    return False


def _job_fits(intent: Intent, fabric: FabricSpec) -> bool:
    assert intent.workload
    tenants = resolve_tenants(intent.tenants, fabric.servers, first_tenant_number(intent))
    try:
        resolve_parallelism(intent.workload, tenants, fabric.host.server.gpus, retired=retired_numbers(intent, fabric))
    except IntentError:
        return False
    return True


def new_server_notices(intent: Intent, baseline: Inheritance, fabric: FabricSpec) -> Iterator[Problem]:
    """Say which tenant takes the new servers that the baseline's tenants don't list, where there are several."""
    if not baseline.gives("tenants") or (len(intent.tenants) == 1 and intent.tenants[0].servers is None):
        return
    first_new = whole_servers(baseline.intent.gpus, fabric.host.server) + 1
    unlisted = unlisted_servers(intent.tenants, fabric.servers)
    new = [(max(first, first_new), last) for first, last in unlisted if last >= first_new]
    if new:
        name = next((tenant.name for tenant in intent.tenants if tenant.servers is None), UNASSIGNED)
        message = f"new servers {ranges_text(new)} join {name}, as the baseline's tenants don't list them"
        yield Problem(("tenants",), message, "state `tenants` with the new servers")
