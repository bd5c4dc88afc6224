"""Rules on the servers' NICs and their settings."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.analysis.hardware import nics_in
from fabricdesign.catalog import Nic
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, routed, rule, with_pfc
from fabricdesign.configs.hosts.nic_mode import nic_uses
from fabricdesign.configs.hosts.qos import DRIVERS, qos_views
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Edit
from fabricdesign.model import LEAF, Severity


@rule("host-qos", Severity.WARNING, with_pfc)
def host_qos(context: RuleContext) -> Iterator[Violation]:
    """We have no script that sets this NIC's QoS.

    We have no script that sets this NIC's trust, PFC, DSCP and CNP, so RoCE is lossy until you set them. For a generic
    NIC it is a note.
    """
    for nic, hosts in nics_in(context.fabric):
        yield from _missing_qos_script(context, nic, Subject(nic.id, devices=hosts))


def _missing_qos_script(context: RuleContext, nic: Nic, subject: Subject) -> Iterator[Violation]:
    if nic.driver in DRIVERS and not nic.id.startswith(GENERIC_PREFIX):
        return
    stems = [view.name for view in qos_views(context.network) if nic in view.nics]
    if not stems:  # All servers with this NIC have lost their links.
        return
    by_hand = f"set what hosts/{stems[0]}.txt lists"
    key = "server_groups" if context.spec.server_groups else "nic"
    if nic.id.startswith(GENERIC_PREFIX):
        message = "is generic, so it gets no QoS script"
        fix = f"name a real NIC in {context.setting(key)}, or {by_hand}"
        yield Violation(subject, message, fix, (key,), severity=Severity.NOTE)
    else:
        reason = f"we know no tool for its driver, {nic.driver}" if nic.driver else "its catalog entry names no driver"
        fix = f"{by_hand}, or state its `driver` under catalog if that is one of {', '.join(DRIVERS)}"
        yield Violation(subject, f"gets no QoS script: {reason}", fix, (key,))


@rule("nic-mode", Severity.NOTE)
def nic_mode(context: RuleContext) -> Iterator[Violation]:
    """We don't know this NIC's firmware settings.

    We have no source for the firmware settings that give this NIC its link type and ports, so `hosts/nic-mode.sh`
    refuses it.
    """
    if context.network.name == NetworkName.MANAGEMENT:
        return
    for use in nic_uses(context.network):
        if use.firmware or use.nic.id.startswith(GENERIC_PREFIX):
            continue
        hosts = [context.fabric.names[host] for host in np.unique(context.fabric.links.a[use.rows])]
        yield Violation(
            subject=Subject(use.nic.id, devices=hosts),
            message=f"has no known firmware settings for {use.mode_text}, so hosts/nic-mode.sh refuses it",
            fix="set that mode with its vendor's tool; hosts/accept.sh checks the ports that result",
            key=("server_groups" if context.spec.server_groups else "nic",),
        )


@rule("rail-only-jobs", Severity.NOTE, once)
def rail_only_jobs(context: RuleContext) -> Iterator[Violation]:
    """Jobs must change rails inside a server.

    A rail-only fabric has no path between rails, so a job must change rails inside a server. NCCL and RCCL do that
    (PXN) only through a GPU of the same communicator; other RDMA software does not unless it is written to.
    """
    if context.spec.style != "rail-only" or context.fabric.rails == 1:
        return
    message = (
        "have no path between them, so these can't run: jobs that hold different GPUs on each server; pipeline stages "
        "or other NCCL groups that pair GPUs of different rails and leave out the rest of the server; and NVSHMEM, MPI "
        "or KV cache transfers across rails, such as DeepEP's low-latency mode"
    )
    join_rails = Edit(("topology", "style"), "rail-optimized")
    if context.design.intent.topology.style != "rail-only":  # Its rail pods have no cores.
        join_rails = Edit(("topology", "tiers"), "3")
    fix = f"give jobs whole servers, rank them alike and install hosts/nccl.conf; or {join_rails}"
    yield Violation(f"the {context.fabric.rails} rails", message, fix, ("topology", "style"), edits=(join_rails,))


@rule("spray-reordering", Severity.ERROR, routed)
def spray_reordering(context: RuleContext) -> Iterator[Violation]:
    """The switches spray packets, and the NIC can't reorder them.

    The switches spray packets, and the NIC takes one that is out of order for a loss. It is a warning where we don't
    know what the NIC does, and a note where it can reorder, as you must switch that on. One switch reorders nothing.
    """
    if context.routing.load_balancing != LoadBalancing.SPRAY:
        return
    if not (context.fabric.tier > LEAF).any():  # With one path, packets stay in order.
        return
    for nic, hosts in nics_in(context.fabric):
        yield from _reordering(nic, Subject(nic.id, devices=hosts))


def _reordering(nic: Nic, subject: Subject) -> Iterator[Violation]:
    key = ("routing", "load_balancing")
    stop_spraying = Edit(key, "ecmp")
    if nic.reorders:
        message = "can take sprayed packets out of order, but our scripts do not switch that on"
        fix = "apply its vendor's adaptive routing profile to every NIC"
        yield Violation(subject, message, fix, key, severity=Severity.NOTE)
    elif nic.reorders is None:
        message = "is not known to take RoCE packets out of order, and the switches spray them"
        tell_us = "name a real NIC" if nic.id.startswith(GENERIC_PREFIX) else "state `reorders: true` under catalog"
        fix = f"{stop_spraying}; or, if your NIC does, {tell_us}"
        yield Violation(subject, message, fix, key, severity=Severity.WARNING, edits=(stop_spraying,))
    else:
        message = "does not take RoCE packets out of order, and the switches spray them"
        yield Violation(subject, message, f"{stop_spraying}, or a NIC that reorders", key, edits=(stop_spraying,))
