"""Works out which switches the telemetry collector dials, and what it can expect of them."""

from __future__ import annotations

from collections import Counter

from fabricdesign.catalog import Switch
from fabricdesign.configs.platform import gnmi_facts
from fabricdesign.configs.support import refusals
from fabricdesign.configs.telemetry.signals import OPTICAL_METRICS, SIGNALS, missing_signals
from fabricdesign.configs.telemetry.subscriptions import Subscription, subscriptions
from fabricdesign.configs.view_building import management_views
from fabricdesign.configs.views import ManagementView
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design, Device, Network
from fabricdesign.nos import load_nos
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class GnmiTarget:
    """A switch that the collector dials."""

    hostname: str
    address: str
    """The switch's management address, or else its name, with the gNMI port."""
    nos: str
    network: NetworkName
    tls: bool
    subscriptions: tuple[Subscription, ...]


@dataclass(frozen=True, kw_only=True)
class CollectorView:
    """What the telemetry templates know as `collector`."""

    switches: list[GnmiTarget]
    unwatched: dict[str, int]
    """How many switches are left out, for each reason."""
    subscriptions: list[Subscription]
    counts: dict[str, int]
    """How many switches of each OS are watched."""
    missing: dict[str, tuple[str, ...]]
    """The signals that an OS lacks, for each OS that lacks any."""
    metrics: frozenset[str]
    always_sent: dict[str, list[str]]
    """For each metric, the systems that send it even from a healthy switch with no optics."""
    omit_zeros: list[str]
    """The systems that leave a counter out while it is 0."""
    pfc_alone: bool = False
    """Whether no switch is meant to mark with ECN, so that pauses are the usual answer to congestion."""


def collector_view(design: Design) -> CollectorView:
    """Work out what gnmic's config and the alerts need."""
    targets, unwatched = _targets(design)
    counts = Counter(target.nos for target in targets)

    subscriptions_by_name = {}
    metrics_by_nos: dict[str, set[str]] = {nos: set() for nos in counts}
    for target in targets:
        for subscription in target.subscriptions:
            subscriptions_by_name[subscription.name] = subscription
            metrics_by_nos[target.nos] |= subscription.metrics

    pfc_alone = not design.intent.lossless.marks_ecn
    always_sent = _always_sent(metrics_by_nos)
    if pfc_alone:
        # A queue that does not mark may have no counter.
        always_sent = {metric: systems for metric, systems in always_sent.items() if metric not in SIGNALS["ECN"]}

    return CollectorView(
        switches=targets,
        unwatched=unwatched,
        subscriptions=list(subscriptions_by_name.values()),
        counts=dict(counts),
        missing={nos: missing_signals(nos) for nos in counts if missing_signals(nos)},
        metrics=frozenset().union(*metrics_by_nos.values()),
        always_sent=always_sent,
        omit_zeros=[nos for nos in counts if gnmi_facts(nos).omits_zeros],
        pfc_alone=pfc_alone,
    )


def _targets(design: Design) -> tuple[list[GnmiTarget], dict[str, int]]:
    """List the switches to dial, and count the other Ethernet switches by the reason why they are left out."""
    management = management_views(design)
    targets = []
    unwatched: Counter[str] = Counter()
    for network in design.networks.values():
        if not network.routing:
            continue
        refused = refusals(design, network)
        for switch in network.fabric.switches:
            reason = "no config is written" if switch.name in refused else _why_no_gnmi(switch)
            if reason:
                unwatched[reason] += 1
            else:
                targets.append(_target(design, network, switch, management.get(switch.name)))
    return targets, dict(unwatched)


def _why_no_gnmi(switch: Device) -> str | None:
    assert isinstance(switch.model, Switch)
    nos = load_nos(switch.nos)
    if nos.gnmi is None:
        return f"{nos.title} has no gNMI server"
    if switch.model.spectrum_generation in nos.gnmi.not_on_spectrum:
        return f"{nos.title} has no gNMI server on {switch.model.id}"
    return None


def _target(design: Design, network: Network, switch: Device, management: ManagementView | None) -> GnmiTarget:
    gnmi = gnmi_facts(switch.nos)
    host = management.address.partition("/")[0] if management else switch.name
    priority = network.lossless.policies[switch.name].priority if network.lossless else None
    return GnmiTarget(
        hostname=switch.name,
        address=f"{host}:{gnmi.port}",
        nos=switch.nos,
        network=NetworkName(network.name),
        tls=gnmi.tls,
        subscriptions=subscriptions(switch.nos, priority, design.intent.configs.cumulus_version),
    )


def _always_sent(metrics_by_nos: dict[str, set[str]]) -> dict[str, list[str]]:
    """Find the systems from which each metric can be demanded, so that an alert can fire when it is absent."""
    send_zeros = sorted(nos for nos in metrics_by_nos if not gnmi_facts(nos).omits_zeros)
    senders_by_metric = {}
    for metrics in SIGNALS.values():
        for metric in metrics:
            senders = [nos for nos in send_zeros if metric in metrics_by_nos[nos]]
            if senders and metric not in OPTICAL_METRICS:
                senders_by_metric[metric] = senders
    return senders_by_metric
