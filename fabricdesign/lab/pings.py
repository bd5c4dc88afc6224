"""Sends packets between the lab's hosts: those that must arrive, and those that must not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from fabricdesign.lab.kernel_network import Lab
from fabricdesign.lab.nodes import LabHost
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.result import LabCheck
from fabricdesign.lab.sandbox import LabError

_IP_AND_ICMP_HEADER_BYTES = 28
_MAX_TARGETS_PER_HOST = 8
_PINGS_AT_ONCE = 64
# These are ping's exit statuses. Any higher one means that it could not send.
_REPLIED = 0
_NO_REPLY = 1


def reach_checks(lab: Lab, predicted: Prediction) -> Iterator[LabCheck]:
    """Check that hosts of one tenant reach each other with packets of their full MTU."""
    pairs = _host_pairs(lab.hosts, lambda a, b: a.tenant == b.tenant and predicted.connects(a.leaf, b.leaf))
    if not pairs:
        return
    scripts = {}
    for source, target in pairs:
        full_size_unfragmented = f"-M do -s {source.mtu - _IP_AND_ICMP_HEADER_BYTES}"
        scripts[source, target] = _ping(source, target.address, full_size_unfragmented)
    faults = []
    for (source, target), result in lab.box.run_each(scripts, _PINGS_AT_ONCE).items():
        if result.status != _REPLIED:
            faults.append(f"{source.name} gets no reply from {target.name} ({target.address}) to {source.mtu} bytes")
    first_source, _ = pairs[0]
    summary = f"{len(pairs):,} pings of {first_source.mtu} bytes, unfragmented"
    yield LabCheck(stage=predicted.stage, name="hosts reach", summary=summary, faults=tuple(faults))


def isolation_checks(lab: Lab, predicted: Prediction) -> Iterator[LabCheck]:
    """Check that a tenant's hosts reach neither another tenant's nor the underlay."""
    to_tenants = _pings_to_other_tenants(lab, predicted)
    to_underlay = _pings_to_underlay(lab)
    # They are sent together, since each waits a second for the reply that should not come.
    results = lab.box.run_each(to_tenants | to_underlay, _PINGS_AT_ONCE)
    for result in results.values():
        if result.status > _NO_REPLY:  # A ping that could not be sent proves nothing.
            raise LabError(f"ping failed: {result.output.strip()}")

    def check(name: str, pings: dict[str, str], target: str) -> LabCheck:
        summary = f"{len(pings):,} pings to {target} that must get no reply"
        faults = tuple(fault for fault in pings if results[fault].status == _REPLIED)
        return LabCheck(stage=predicted.stage, name=name, summary=summary, faults=faults)

    if to_tenants:
        yield check("tenants apart", to_tenants, "another tenant")
    if to_underlay:
        yield check("underlay apart", to_underlay, "a leaf")


def _pings_to_other_tenants(lab: Lab, predicted: Prediction) -> dict[str, str]:
    """Write the pings across tenants, each under the fault to report if it gets a reply."""
    pairs = _host_pairs(lab.hosts, lambda a, b: a.tenant != b.tenant and predicted.connects(a.leaf, b.leaf))
    return {
        f"{source.name} reaches {target.name} ({target.address}), of another tenant": _ping(source, target.address)
        for source, target in pairs
    }


def _pings_to_underlay(lab: Lab) -> dict[str, str]:
    """Write a ping from each tenant's host to its leaf's loopback, under the fault to report if it gets a reply."""
    if not lab.has_kernel_vrfs:
        return {}  # No config could open a way out of a namespace.
    return {
        f"{host.name} reaches the loopback of {host.leaf}": _ping(host, lab.routers[host.leaf].view.loopback)
        for host in lab.hosts
        if host.tenant
    }


def _host_pairs(
    hosts: Sequence[LabHost], qualifies: Callable[[LabHost, LabHost], bool]
) -> list[tuple[LabHost, LabHost]]:
    """Pair each host with the next few that qualify, so that the pairs grow only as fast as the hosts do."""
    pairs = []
    for index, source in enumerate(hosts):
        following = [*hosts[index + 1 :], *hosts[:index]]
        targets = [target for target in following if qualifies(source, target)]
        pairs += [(source, target) for target in targets[:_MAX_TARGETS_PER_HOST]]
    return pairs


def _ping(source: LabHost, address: str, options: str = "") -> str:
    return f"ip netns exec {source.namespace} ping -n -c 1 -W 1 {options} {address}"
