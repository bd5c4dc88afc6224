"""The GPUs of a fabric, their links into the network, and the jobs that run on them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.analysis.failures import gpu_numbers
from fabricdesign.analysis.line_rates import server_port_gbps
from fabricdesign.catalog import Server
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER, Design, Fabric, Floats, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, ordinals, rows_by
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div

NO_LINK = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Gpus(ColumnTable):
    """A table with a row for each GPU, by server and then by rail. GPUs that share a NIC have the same links."""

    server: Ints
    """The index of its server among the fabric's devices."""
    rail: Ints
    nic: Ints
    """Its NIC, counted from 0 through all servers. A NIC's ports in all planes count as one."""
    domain: Ints
    """Its scale-up domain. GPUs of one domain never use the network between them."""
    tenant: Ints
    link: Ints
    """The row of its link, or `NO_LINK`, with a column for each plane."""
    leaf: Ints
    """The leaf at the far end of that link, or `NO_LINK`, with a column for each plane."""
    line_gbps: Ints
    """Its NIC's speed in all planes together."""
    scale_up_gbps: Floats
    """Its speed within its scale-up domain, which is infinite where that is not known."""
    gpus_per_nic: int

    def __len__(self) -> int:
        return len(self.server)

    @property
    def planes(self) -> int:
        return int(self.link.shape[1])

    def on_rail(self, gpu: Ints, rail: Ints) -> Ints:
        """Find, for each GPU, the one in the same server that is on this rail."""
        return gpu + (rail - self.rail[gpu]) * self.gpus_per_nic


def design_gpus(design: Design) -> Gpus:
    """Tabulate the GPUs of a design, with each server's speeds, scale-up domain and tenant."""
    fabric = design.fabric
    gpus = gpus_of(fabric, server_port_gbps(design.gpu_network) * design.spec.fabric.planes)
    servers_per_domain = np.ones(len(fabric.devices), np.int64)
    scale_up_gbps = np.full(len(fabric.devices), np.inf)
    for server in distinct_rows(fabric.model_number)[0].tolist():
        model = fabric.devices[server].model
        if isinstance(model, Server):
            of_model = fabric.model_number == fabric.model_number[server]
            servers_per_domain[of_model] = model.scale_up_gpus // model.gpus
            scale_up_gbps[of_model] = model.scale_up_gbps or np.inf

    # Each group of servers starts a new domain, and a retired server leaves a gap in its own.
    position = fabric.position[gpus.server]
    group_starts = np.cumsum([0, *(group.servers for group in design.spec.fabric.server_groups[:-1])])
    group = np.searchsorted(group_starts, position, side="right") - 1
    domain_in_group = (position - group_starts[group]) // servers_per_domain[gpus.server]
    return replace(
        gpus,
        domain=distinct_rows(group, domain_in_group)[1],
        tenant=np.array(design.spec.tenant_by_server)[position],
        scale_up_gbps=scale_up_gbps[gpus.server],
    )


def gpus_of(fabric: Fabric, line_gbps: Ints | int) -> Gpus:
    """Tabulate a fabric's GPUs as one tenant's, with each server as a scale-up domain.

    `line_gbps` is a NIC's speed in all planes together: one for all, or one for each device.
    """
    endpoints = fabric.endpoints
    nic_of_endpoint = gpu_numbers(fabric)
    first_endpoint = distinct_rows(nic_of_endpoint)[0]

    # A GPU's columns count only the planes that it is in, which in a rail-only fabric are those of its rail.
    by_plane = np.argsort(endpoints.plane, kind="stable")
    column_of_endpoint = np.empty(len(nic_of_endpoint), np.int64)
    column_of_endpoint[by_plane] = ordinals(nic_of_endpoint[by_plane])
    shape = (len(first_endpoint), int(column_of_endpoint.max()) + 1)

    server_rows = np.flatnonzero(fabric.link_tier == SERVER)
    linked_endpoint = fabric.links.endpoint[server_rows]
    cells = (nic_of_endpoint[linked_endpoint], column_of_endpoint[linked_endpoint])
    link = np.full(shape, NO_LINK)
    link[cells] = server_rows
    leaf = np.full(shape, NO_LINK)
    leaf[cells] = fabric.links.b[server_rows]

    nic = np.repeat(np.arange(len(first_endpoint)), fabric.gpus_per_nic)
    server = endpoints.server[first_endpoint[nic]]
    return Gpus(
        server=server,
        rail=endpoints.rail[first_endpoint[nic]],
        nic=nic,
        domain=distinct_rows(server)[1],
        tenant=np.zeros_like(server),
        link=link[nic],
        leaf=leaf[nic],
        line_gbps=np.broadcast_to(line_gbps, len(fabric.devices))[server],
        scale_up_gbps=np.full(len(nic), np.inf),
        gpus_per_nic=fabric.gpus_per_nic,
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
    server_gpus = (int(gpus.rail.max()) + 1) * gpus.gpus_per_nic
    if size % server_gpus:
        rounded_up = ceil_div(size, server_gpus) * server_gpus
        raise InputError.at(("--gpus",), f"{size} is not whole servers of {server_gpus}", f"use {rounded_up}")
    return [largest[:size]]
