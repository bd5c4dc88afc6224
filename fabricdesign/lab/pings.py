"""Sends packets between the hosts: those that must arrive, and those that must not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from fabricdesign.lab.batches import run_each
from fabricdesign.lab.nodes import LabHost
from fabricdesign.lab.outcome import Check
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.sandbox import LabError
from fabricdesign.lab.wiring import Lab

_HEADERS_BYTES = 28
_TARGETS_PER_HOST = 8
_AT_ONCE = 64
_NO_REPLY = 1


def _pairs(hosts: Sequence[LabHost], wanted: Callable[[LabHost, LabHost], bool]) -> list[tuple[LabHost, LabHost]]:
    """Each host with the next few that qualify, so that the count grows only as the hosts do."""
    pairs = []
    for number, host in enumerate(hosts):
        others = [other for other in (*hosts[number + 1 :], *hosts[:number]) if wanted(host, other)]
        pairs += [(host, other) for other in others[:_TARGETS_PER_HOST]]
    return pairs


def _ping(host: LabHost, address: str, options: str = "") -> str:
    return f"ip netns exec {host.namespace} ping -n -c 1 -W 1 {options} {address}"


def reach_checks(lab: Lab, predicted: Prediction) -> Iterator[Check]:
    pairs = _pairs(lab.hosts, lambda a, b: a.tenant == b.tenant and predicted.joins(a.leaf, b.leaf))
    scripts = {(a, b): _ping(a, b.address, f"-M do -s {a.mtu - _HEADERS_BYTES}") for a, b in pairs}
    faults = [
        f"{a.name} gets no reply from {b.name} ({b.address}) to {a.mtu} bytes"
        for (a, b), result in run_each(lab.box, scripts, _AT_ONCE).items()
        if result.status
    ]
    if pairs:
        summary = f"{len(pairs):,} pings of {pairs[0][0].mtu} bytes, unfragmented"
        yield Check(predicted.stage, "hosts reach", summary, tuple(faults))


def isolation_checks(lab: Lab, predicted: Prediction) -> Iterator[Check]:
    pairs = _pairs(lab.hosts, lambda a, b: a.tenant != b.tenant and predicted.joins(a.leaf, b.leaf))
    to_tenants = {f"{a.name} reaches {b.name} ({b.address}), of another tenant": _ping(a, b.address) for a, b in pairs}
    to_underlay = {
        f"{host.name} reaches the loopback of {host.leaf}": _ping(host, lab.routers[host.leaf].view.loopback)
        for host in lab.hosts
        if host.tenant and lab.kernel_vrfs  # No config could open a way out of a namespace.
    }
    results = run_each(lab.box, to_tenants | to_underlay, _AT_ONCE)
    # A ping that could not be sent proves nothing.
    if broken := [result.output for result in results.values() if result.status > _NO_REPLY]:
        raise LabError(f"ping failed: {broken[0].strip()}")
    for name, own, whom in (("tenants apart", to_tenants, "another tenant"), ("underlay apart", to_underlay, "a leaf")):
        if own:
            faults = tuple(fault for fault in own if not results[fault].status)
            yield Check(predicted.stage, name, f"{len(own):,} pings to {whom} that must get no reply", faults)
