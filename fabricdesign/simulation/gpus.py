"""The GPUs, their ways into the network, and the jobs that run on them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.failures import gpu_numbers
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER, Fabric, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, ordinals, rows_by

NO_LINK = -1


@dataclass(frozen=True, eq=False)
class Gpus(ColumnTable):
    """A row for each GPU, by server and then by rail."""

    server: Ints
    """The device."""
    rail: Ints
    domain: Ints
    """GPUs of one scale-up domain never use the network between them."""
    tenant: Ints
    link: Ints
    """A column for each plane."""
    leaf: Ints
    """The same, with -1 where there is no link."""
    line_gbps: int
    """All planes together."""

    def __len__(self) -> int:
        return len(self.server)

    @property
    def planes(self) -> int:
        return int(self.link.shape[1])

    def on_rail(self, gpu: Ints, rail: Ints) -> Ints:
        """Its neighbor in the same server."""
        return gpu - self.rail[gpu] + rail


def gpus_of(fabric: Fabric, line_gbps: int, servers_per_domain: int = 1, tenant_by_server: Ints | None = None) -> Gpus:
    endpoints, gpu = fabric.endpoints, gpu_numbers(fabric)
    first = distinct_rows(gpu)[0]
    by_island = np.argsort(endpoints.plane, kind="stable")
    plane = np.empty(len(gpu), np.int64)
    plane[by_island] = ordinals(gpu[by_island])
    link, leaf = np.full((2, len(first), int(plane.max()) + 1), NO_LINK)
    rows = np.flatnonzero(fabric.link_tier == SERVER)
    place = gpu[fabric.links.endpoint[rows]], plane[fabric.links.endpoint[rows]]
    link[place], leaf[place] = rows, fabric.links.b[rows]
    number = distinct_rows(server := endpoints.server[first])[1]
    tenant = 0 * number if tenant_by_server is None else tenant_by_server[number]
    return Gpus(server, endpoints.rail[first], number // servers_per_domain, tenant, link, leaf, line_gbps)


def jobs(gpus: Gpus, size: int | None, scattered: bool, random: np.random.Generator) -> list[Ints]:
    """Each job's GPUs in rank order: one job filling each tenant, or one of `size` GPUs in the largest."""
    tenants = [own for own in rows_by(gpus.tenant, int(gpus.tenant.max()) + 1) if len(own)]
    if scattered:
        turn = random.permutation(int(gpus.domain.max()) + 1)[gpus.domain]
        tenants = [own[np.argsort(turn[own], kind="stable")] for own in tenants]
    if size is None:
        return tenants
    largest, rails = max(tenants, key=len), int(gpus.rail.max()) + 1
    if size > len(largest):
        where = "the largest tenant" if len(tenants) > 1 else "the cluster"
        raise InputError.at(("--gpus",), f"{where} has {len(largest):,} GPUs", f"use {len(largest)} or fewer")
    if size % rails:
        raise InputError.at(("--gpus",), f"{size} is not whole servers of {rails}", f"use {size + -size % rails}")
    return [largest[:size]]
