"""The GPUs of a fabric, their links into the network, and the jobs that run on them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.failures import gpu_numbers
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER, Fabric, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, ordinals, rows_by
from fabricdesign.units import ceil_div

NO_LINK = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Gpus(ColumnTable):
    """A table with a row for each GPU, by server and then by rail."""

    server: Ints
    """The index of its server among the fabric's devices."""
    rail: Ints
    domain: Ints
    """Its scale-up domain. GPUs of one domain never use the network between them."""
    tenant: Ints
    link: Ints
    """The row of its link, or `NO_LINK`, with a column for each plane."""
    leaf: Ints
    """The leaf at the far end of that link, or `NO_LINK`, with a column for each plane."""
    line_gbps: int
    """One GPU's speed in all planes together."""

    def __len__(self) -> int:
        return len(self.server)

    @property
    def planes(self) -> int:
        return int(self.link.shape[1])

    def on_rail(self, gpu: Ints, rail: Ints) -> Ints:
        """Find, for each GPU, the one in the same server that is on this rail."""
        return gpu - self.rail[gpu] + rail


def gpus_of(fabric: Fabric, line_gbps: int, servers_per_domain: int = 1, tenant_by_server: Ints | None = None) -> Gpus:
    """Tabulate a fabric's GPUs. Without `tenant_by_server`, they all belong to one tenant."""
    endpoints = fabric.endpoints
    gpu_of_endpoint = gpu_numbers(fabric)
    first_endpoint = distinct_rows(gpu_of_endpoint)[0]

    # A GPU's columns count only the planes that it is in, which in a rail-only fabric are those of its rail.
    by_plane = np.argsort(endpoints.plane, kind="stable")
    column_of_endpoint = np.empty(len(gpu_of_endpoint), np.int64)
    column_of_endpoint[by_plane] = ordinals(gpu_of_endpoint[by_plane])
    shape = (len(first_endpoint), int(column_of_endpoint.max()) + 1)

    server_rows = np.flatnonzero(fabric.link_tier == SERVER)
    linked_endpoint = fabric.links.endpoint[server_rows]
    cells = (gpu_of_endpoint[linked_endpoint], column_of_endpoint[linked_endpoint])
    link = np.full(shape, NO_LINK)
    link[cells] = server_rows
    leaf = np.full(shape, NO_LINK)
    leaf[cells] = fabric.links.b[server_rows]

    server = endpoints.server[first_endpoint]
    server_number = distinct_rows(server)[1]
    tenant = np.zeros_like(server_number) if tenant_by_server is None else tenant_by_server[server_number]
    return Gpus(
        server=server,
        rail=endpoints.rail[first_endpoint],
        domain=server_number // servers_per_domain,
        tenant=tenant,
        link=link,
        leaf=leaf,
        line_gbps=line_gbps,
    )


def jobs(gpus: Gpus, size: int | None, scattered: bool, random: np.random.Generator) -> list[Ints]:
    """List each job's GPUs in rank order: one job filling each tenant, or one of `size` GPUs in the largest tenant.

    A scattered job takes whole scale-up domains in random order.
    """
    tenants = [members for members in rows_by(gpus.tenant, int(gpus.tenant.max()) + 1) if len(members)]
    if scattered:
        domain_order = random.permutation(int(gpus.domain.max()) + 1)[gpus.domain]
        tenants = [members[np.argsort(domain_order[members], kind="stable")] for members in tenants]
    if size is None:
        return tenants

    largest = max(tenants, key=len)
    if size > len(largest):
        where = "the largest tenant" if len(tenants) > 1 else "the cluster"
        raise InputError.at(("--gpus",), f"{where} has {len(largest):,} GPUs", f"use {len(largest)} or fewer")
    rails = int(gpus.rail.max()) + 1
    if size % rails:
        rounded_up = ceil_div(size, rails) * rails
        raise InputError.at(("--gpus",), f"{size} is not whole servers of {rails}", f"use {rounded_up}")
    return [largest[:size]]
