"""Rules on QoS, PFC and ECN."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.checks.rule import Evidence, Fault, rule, with_pfc
from fabricdesign.configs import TARGETS
from fabricdesign.model import SERVER, Device, QosPolicy, Severity
from fabricdesign.model.columns import totals


def _contradictions(policy: QosPolicy) -> Iterator[str]:
    classes = dict(enumerate(policy.class_by_dscp))
    if len(classes) != 64:
        yield f"the DSCP map has {len(classes)} entries, not 64"
    if classes.get(policy.dscp) != policy.priority:
        yield f"RoCE's DSCP {policy.dscp} is not mapped to the lossless priority {policy.priority}"
    if classes.get(policy.cnp_dscp) not in set(policy.strict_classes) - {policy.priority}:
        yield f"CNPs (DSCP {policy.cnp_dscp}) have no strict queue of their own"
    if unserved := set(classes.values()) - {*policy.strict_classes, *dict(policy.weights)}:
        yield f"class {min(unserved)} has traffic but no scheduler"
    if (shares := sum(weight for _, weight in policy.weights)) > 100:
        yield f"queue shares add up to {shares}%"
    if policy.ecn_min_bytes >= policy.ecn_max_bytes:
        yield "the ECN minimum is not below the maximum"
    if policy.watchdog_poll_ms > min(policy.watchdog_detect_ms, policy.watchdog_restore_ms):
        yield "the PFC watchdog polls more slowly than it must act"


@rule("lossless-consistency", Severity.ERROR, with_pfc)
def lossless_consistency(evidence: Evidence) -> Iterator[Fault]:
    """A switch's QoS policy contradicts itself, or differs from its neighbor's or the servers' in RoCE's DSCP, its PFC
    priority or the DSCP of CNPs. One lossy hop is enough to stall RoCE."""
    fabric, policies, stated = evidence.fabric, evidence.lossless.policies, evidence.design.intent.lossless
    causes = {policy: list(_contradictions(policy)) for policy in dict.fromkeys(policies.values())}
    for message in dict.fromkeys(chain.from_iterable(causes.values())):
        switches = np.array([fabric.index(name) for name, own in policies.items() if message in causes[own]])
        yield Fault(evidence.devices(switches), message, "correct the policy", ("lossless",))
    for name, label in (("dscp", "RoCE's DSCP"), ("priority", "the PFC priority"), ("cnp_dscp", "the DSCP of CNPs")):
        value = np.array([getattr(stated if d.tier == SERVER else policies[d.name], name) for d in fabric.devices])
        a, b = value[fabric.links.a], value[fabric.links.b]
        if (differ := a != b).any():
            message = f"{label} is {a[differ][0]} at one end and {b[differ][0]} at the other"
            yield Fault(evidence.links(differ), message, "use one policy everywhere", ("lossless", name))


def _lossless_pool_bytes(device: Device, headroom_bytes: int, ports: int) -> float:
    if not isinstance(device.model, Switch) or not device.model.buffer_bytes:
        return np.inf
    free_bytes, target = device.model.buffer_bytes - headroom_bytes, TARGETS.get(device.nos)
    return max(0, target.lossless_pool_bytes(device.model, free_bytes, ports) if target else free_bytes)


@rule("buffer-headroom", Severity.ERROR, with_pfc)
def buffer_headroom(evidence: Evidence) -> Iterator[Fault]:
    """The PFC headroom of a switch's ports leaves its buffer no room for an ECN queue, so it would pause or drop
    before it marks. The arithmetic is Spectrum's; on other chips it is an estimate, and this is a warning."""
    fabric, lossless, count = evidence.fabric, evidence.lossless, len(evidence.fabric.devices)
    reserved = totals(fabric.end_device, lossless.headroom.size_bytes.T.ravel(), count)
    ports = np.bincount(fabric.end_device, minlength=count)
    marking = np.array(
        [lossless.policies[name].ecn_max_bytes if name in lossless.policies else 0 for name in fabric.names]
    )
    pool = np.array(list(map(_lossless_pool_bytes, fabric.devices, reserved.tolist(), ports.tolist())))
    exact = np.array([bool(getattr(d.model, "spectrum_generation", None)) for d in fabric.devices])
    for chips, severity in ((exact, Severity.ERROR), (~exact, Severity.WARNING)):
        if (over := chips & (marking > pool)).any():
            worst = np.argmax(np.where(over, reserved, -1))
            yield Fault(
                evidence.devices(over),
                f"headroom of {'' if severity is Severity.ERROR else 'about '}{reserved[worst] / 1e6:.1f} MB leaves "
                f"{pool[worst] / 1e6:.1f} MB for lossless queues, below the ECN maximum of {marking[worst] / 1e6:g} MB",
                "shorten the cables, use fewer and faster ports, or lower lossless.ecn.max",
                ("lossless", "ecn"),
                severity,
            )
