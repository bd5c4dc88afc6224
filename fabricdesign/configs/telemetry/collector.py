"""Which switches the collector dials, and what it can expect of them."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

from fabricdesign.catalog import Switch
from fabricdesign.configs.support import PLATFORMS, refusals
from fabricdesign.configs.telemetry.signals import OPTICAL_METRICS, SIGNALS, missing_signals, systems
from fabricdesign.configs.telemetry.subscriptions import Subscription, subscriptions
from fabricdesign.configs.views import management_views
from fabricdesign.model import Design


class Watched(NamedTuple):
    hostname: str
    address: str
    nos: str
    network: str
    tls: bool
    subscriptions: list[Subscription]


class Collector(NamedTuple):
    switches: list[Watched]
    unwatched: dict[str, int]
    """How many switches are left out, for each reason."""
    subscriptions: list[Subscription]
    counts: dict[str, int]
    """Of switches, by OS."""
    missing: dict[str, tuple[str, ...]]
    """Signals, by OS."""
    metrics: frozenset[str]
    always_sent: dict[str, list[str]]
    """For each metric, the systems that send it even from a healthy switch with no optics."""
    omit_zeros: list[str]


def _why_unwatched(nos: str, model: Switch) -> str | None:
    if PLATFORMS[nos].gnmi_port is None:
        return f"{PLATFORMS[nos].title} has no gNMI server"
    if model.spectrum_generation in systems()[nos].not_on_spectrum:
        return f"{PLATFORMS[nos].title} has no gNMI server on {model.id}"
    return None


def collector(design: Design) -> Collector:
    addresses = {name: view.address.partition("/")[0] for name, view in management_views(design).items()}
    wanted = cache(lambda nos, priority: list(subscriptions(nos, priority, design.intent.configs.cumulus_version)))
    switches: list[Watched] = []
    unwatched: Counter[str] = Counter()
    for network in design.networks.values():
        refused = refusals(design, network)
        for switch in network.fabric.switches if network.routing else ():
            name, nos = switch.name, switch.nos
            assert isinstance(switch.model, Switch)
            if why := ("no config is written" if name in refused else _why_unwatched(nos, switch.model)):
                unwatched[why] += 1
                continue
            priority = network.lossless.policies[name].priority if network.lossless else None
            address = f"{addresses.get(name, name)}:{PLATFORMS[nos].gnmi_port}"
            switches.append(Watched(name, address, nos, network.name, systems()[nos].tls, wanted(nos, priority)))

    used = {each.name: (switch.nos, each) for switch in switches for each in switch.subscriptions}
    counts = Counter(switch.nos for switch in switches)
    omit_zeros = [nos for nos in counts if systems()[nos].omits_zeros]
    senders = {
        metric: sorted({nos for nos, each in used.values() if metric in each.metrics and nos not in omit_zeros})
        for metrics in SIGNALS.values()
        for metric in metrics
        if metric not in OPTICAL_METRICS
    }
    return Collector(
        switches,
        dict(unwatched),
        [each for _, each in used.values()],
        dict(counts),
        {nos: missing for nos in counts if (missing := missing_signals(nos))},
        frozenset(metric for _, each in used.values() for metric in each.metrics),
        {metric: names for metric, names in senders.items() if names},
        omit_zeros,
    )
