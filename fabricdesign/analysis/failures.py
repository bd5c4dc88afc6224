"""Lists the failure domains of a fabric (links, transceivers, switches and racks), and measures what one leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from fabricdesign.analysis.bisection import Bisection, quick_bisection
from fabricdesign.analysis.parallel_links import parallel_links
from fabricdesign.analysis.path_counts import path_counts
from fabricdesign.model import LEAF, ROLES, SERVER, SPINE, Fabric, Floor, Ints
from fabricdesign.model.columns import distinct_indexes, distinct_rows, distinct_values, greatest, marked, rows_by
from fabricdesign.model.routing import Routers
from fabricdesign.records import dataclass

_NO_PART = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class FailureDomains:
    """All the parts of one kind, numbered from 0, with the links that go down when each fails."""

    kind: str
    """What reports call the kind, such as `leaf-spine link` or `spine`."""
    category: str
    """The kind without its tier, as `requirements.failures` spells it: `link`, `module`, `switch` or `rack`."""
    part: Ints
    row: Ints
    """With `part`, a table that has an entry for each part and each link that goes down with it."""
    name: Callable[[int], str]
    """Gives a part's name, as `--fail` takes it."""
    part_of_device: Ints | None = None
    """For each device, the part that takes it down, or -1. It is None for kinds that take down only links."""

    @cached_property
    def count(self) -> int:
        return int(self.part.max(initial=-1)) + 1

    def rows(self, *parts: int) -> Ints:
        """List the links that go down when these parts fail."""
        return distinct_indexes(self.row[marked(np.array(parts, np.int64), self.count)[self.part]])

    def devices(self, part: int) -> list[int]:
        """List the devices that go down when this part fails."""
        if self.part_of_device is None:
            return []
        return [int(device) for device in np.flatnonzero(self.part_of_device == part)]


def _rows_of_ends(fabric: Fabric, ends: Ints) -> Ints:
    return ends % max(1, len(fabric.links))


def _link_domains(fabric: Fabric, kind: str, rows: Ints) -> FailureDomains:
    def name(part: int) -> str:
        link = fabric.link(int(rows[part]))
        return f"{link.a_device}:{link.a_port}"

    return FailureDomains(kind=kind, category="link", part=np.arange(len(rows)), row=rows, name=name)


def _transceiver_domains(fabric: Fabric, kind: str, ends: Ints, by_port: bool = False) -> FailureDomains:
    """Group these link ends by cage, since the links of a cage share one transceiver."""
    device = fabric.end_device[ends]
    cage = fabric.port_cage[fabric.end_port[ends]]
    first_end, part_of_end = distinct_rows(device, cage)

    def name(part: int) -> str:
        end = first_end[part]
        owner = fabric.devices[device[end]]
        if by_port and owner.tier == SERVER:
            return f"module:{owner.name}:{fabric.ports[fabric.end_port[ends[end]]].name}"
        return f"{owner.name}:cage{owner.faceplate_number(int(cage[end]))}"

    return FailureDomains(kind=kind, category="module", part=part_of_end, row=_rows_of_ends(fabric, ends), name=name)


def _device_domains(fabric: Fabric, kind: str, category: str, group: Ints, group_names: list[str]) -> FailureDomains:
    """Make a part of each group of devices that has links. `group` is each device's index in `group_names`, or -1."""
    ends = np.flatnonzero(group[fabric.end_device] >= 0)
    groups, part_of_end = np.unique(group[fabric.end_device[ends]], return_inverse=True)
    rows = _rows_of_ends(fabric, ends)
    # A link with both ends in one rack is listed once.
    first = distinct_rows(part_of_end, rows)[0]
    return FailureDomains(
        kind=kind,
        category=category,
        part=part_of_end[first],
        row=rows[first],
        name=lambda part: group_names[groups[part]],
        part_of_device=np.where(np.isin(group, groups), np.searchsorted(groups, group), _NO_PART),
    )


def _switch_domains(fabric: Fabric, kind: str, switches: Ints) -> FailureDomains:
    group = np.full(len(fabric.devices), _NO_PART)
    group[switches] = switches
    return _device_domains(fabric, kind, "switch", group, fabric.names)


def failure_kind_text(kind: str) -> str:
    """Word a kind of part for people. JSON calls a transceiver a `module`, as in `leaf-spine module`."""
    return kind.replace("module", "transceiver")


def parts_of(fabric: Fabric, floor: Floor | None, kind: str) -> FailureDomains:
    """List every `link`, `module`, `switch` or `rack`, of any tier; or every `uplink`, a link between switches."""
    if kind == "link":
        return _link_domains(fabric, kind, np.arange(len(fabric.links)))
    if kind == "uplink":
        return _link_domains(fabric, kind, np.flatnonzero(fabric.link_tier != SERVER))
    if kind == "module":
        return _transceiver_domains(fabric, kind, np.arange(2 * len(fabric.links)))
    if kind == "switch":
        return _switch_domains(fabric, kind, np.flatnonzero(fabric.tier != SERVER))
    assert floor
    return _device_domains(fabric, kind, "rack", floor.rack_indexes(fabric), [rack.name for rack in floor.racks])


def parts_by_tier(fabric: Fabric, floor: Floor | None, by_port: bool = False) -> Iterator[FailureDomains]:
    """Yield each kind of part a tier at a time, since the loss of a server's link would hide that of an uplink.

    `by_port` names a host's transceiver for a port in it, since to `--fail` a cage's number is the GPU network's.
    """
    tiers = distinct_values(fabric.link_tier).tolist()
    for tier in tiers:
        rows = np.flatnonzero(fabric.link_tier == tier)
        both_ends = np.concatenate([rows, rows + len(fabric.links)])
        between = f"{ROLES[tier]}-{ROLES[fabric.tier[fabric.links.b[rows]].max()]}"
        yield _link_domains(fabric, f"{between} link", rows)
        yield _transceiver_domains(fabric, f"{between} module", both_ends, by_port)
    for tier in tiers:
        yield _switch_domains(fabric, ROLES[tier + 1], np.flatnonzero(fabric.tier == tier + 1))
    if floor:
        yield parts_of(fabric, floor, "rack")


def servers_affected_by(fabric: Fabric, parts: FailureDomains) -> Ints:
    """Count, for each part, the GPU servers that lose at least one link when it fails."""
    lower = fabric.links.a[parts.row]
    is_server_link = fabric.is_gpu_server[lower]
    part = parts.part[is_server_link]
    first = distinct_rows(part, lower[is_server_link])[0]
    return np.bincount(part[first], minlength=parts.count)


def servers_on(fabric: Fabric, rows: Ints) -> set[str]:
    """Name the GPU servers that have one of these links."""
    lower = np.unique(fabric.links.a[rows])
    return {fabric.names[server] for server in lower[fabric.is_gpu_server[lower]]}


def servers_short_of_a_link(fabric: Fabric) -> int:
    """Count the servers of a GPU network that have a port with no link."""
    is_unlinked = ~np.isin(np.arange(len(fabric.endpoints.server)), fabric.links.endpoint)
    return len(np.unique(fabric.endpoints.server[is_unlinked]))


def hashed(values: Ints) -> Ints:
    """Replace each distinct value by a random 30-bit number, so that sums tell sets of values apart."""
    distinct, index = np.unique(values, return_inverse=True)
    return np.random.default_rng(0).integers(2**30, size=len(distinct))[index]


@dataclass(frozen=True, kw_only=True)
class AfterFailure:
    """What is left of a fabric after a failure."""

    gpus_cut_off: int
    bisection_lower_gbps: int
    bisection_upper_gbps: int
    paths: int
    """The fewest paths between two leaves of a plane that both still have servers."""


def after_failure(damaged: Fabric, routers: Routers | None = None, intact: Bisection | None = None) -> AfterFailure:
    """Analyze a fabric from which the failed links have been taken out."""
    bounds = quick_bisection(damaged, intact)
    has_server_links = (damaged.link_tier == SERVER).any()
    return AfterFailure(
        gpus_cut_off=gpus_cut_off(damaged),
        bisection_lower_gbps=bounds.lower_gbps,
        bisection_upper_gbps=bounds.upper_gbps,
        paths=path_counts(damaged, routers).least if has_server_links else 0,
    )


def gpu_numbers(fabric: Fabric) -> Ints:
    """Number the endpoints from 0 by server and then by rail. The GPUs that share a NIC have one number."""
    return distinct_rows(fabric.endpoints.server, fabric.endpoints.rail)[1]


def gpus_cut_off(fabric: Fabric) -> int:
    """Count the GPUs that have no link, in any plane, to that plane's largest connected component."""
    server_rows = np.flatnonzero(fabric.link_tier == SERVER)
    leaf = fabric.links.b[server_rows]
    component = _switch_components(fabric)[leaf]
    gpu = gpu_numbers(fabric)
    connected = np.zeros(int(gpu.max()) + 1, bool)
    for in_plane in rows_by(fabric.plane[leaf], fabric.total_planes):
        if not len(in_plane):
            continue
        largest = np.bincount(component[in_plane]).argmax()
        rows = server_rows[in_plane[component[in_plane] == largest]]
        connected[gpu[fabric.links.endpoint[rows]]] = True
    return int((~connected).sum()) * fabric.gpus_per_nic


def _switch_components(fabric: Fabric) -> Ints:
    """Give equal numbers to the devices that links between switches join, directly or not."""
    uplinks = parallel_links(fabric, LEAF)
    core_links = parallel_links(fabric, SPINE)
    lower = np.concatenate([uplinks.lower, core_links.lower])
    upper = np.concatenate([uplinks.upper, core_links.upper])
    # Every device takes the lowest number among its neighbors, until none changes.
    component = np.arange(len(fabric.devices))
    while True:
        np.minimum.at(component, upper, component[lower])
        np.minimum.at(component, lower, component[upper])
        component = component[component]
        if np.array_equal(component[lower], component[upper]):
            return component


def most_capacity_gbps(fabric: Fabric, parts: FailureDomains) -> Ints:
    """Return the most that each part can carry between two halves of the GPUs."""
    gbps = fabric.links.speed_gbps[parts.row].astype(float)
    if parts.part_of_device is not None:
        lower = fabric.links.a[parts.row]
        upper = fabric.links.b[parts.row]
        # Whatever passes a switch uses one of its downlinks; at the top of the fabric, it uses two.
        has_uplinks = greatest(fabric.links.a, fabric.links.speed_gbps, len(fabric.tier)) > 0
        is_top = ~has_uplinks & (fabric.tier > LEAF)
        downlink_share = np.where(is_top[upper], 0.5, 1)
        is_downlink = parts.part_of_device[upper] == parts.part
        is_link_of_failed_server = (parts.part_of_device[lower] == parts.part) & (fabric.tier[lower] == SERVER)
        gbps *= np.maximum(np.where(is_downlink, downlink_share, 0), is_link_of_failed_server)
    return np.ceil(np.bincount(parts.part, gbps)).astype(np.int64)
