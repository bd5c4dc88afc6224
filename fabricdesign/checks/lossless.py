"""Rules on QoS, PFC and ECN."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.checks.rule import RuleContext, Violation, names_text, rule, with_pfc
from fabricdesign.model import SERVER, Bools, Marking, QosPolicy, Severity

# Cumulus Linux and Junos assume this length unless told. We know no figure for EOS.
_STOCK_CABLE_M = 100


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
    if any(marking.min_bytes >= marking.max_bytes for marking in policy.markings):
        yield "the ECN minimum is not below the maximum"
    if policy.watchdog_poll_ms > min(policy.watchdog_detect_ms, policy.watchdog_restore_ms):
        yield "the PFC watchdog polls more slowly than it must act"


@rule("lossless-consistency", Severity.ERROR, with_pfc)
def lossless_consistency(context: RuleContext) -> Iterator[Violation]:
    """A switch's QoS policy contradicts itself, or differs from its neighbor's or the servers' in RoCE's DSCP, its PFC
    priority or the DSCP of CNPs. One lossy hop is enough to stall RoCE."""
    fabric, policies, stated = context.fabric, context.lossless.policies, context.design.intent.lossless
    causes = {policy: list(_contradictions(policy)) for policy in dict.fromkeys(policies.values())}
    for message in dict.fromkeys(chain.from_iterable(causes.values())):
        switches = np.array([fabric.index(name) for name, own in policies.items() if message in causes[own]])
        yield Violation(context.devices(switches), message, "correct the policy", ("lossless",))
    for name, label in (("dscp", "RoCE's DSCP"), ("priority", "the PFC priority"), ("cnp_dscp", "the DSCP of CNPs")):
        value = np.array([getattr(stated if d.tier == SERVER else policies[d.name], name) for d in fabric.devices])
        a, b = value[fabric.links.a], value[fabric.links.b]
        if (differ := a != b).any():
            message = f"{label} is {a[differ][0]} at one end and {b[differ][0]} at the other"
            yield Violation(context.links(differ), message, "use one policy everywhere", ("lossless", name))


def _megabytes(size_bytes: float) -> str:
    return f"{size_bytes / 1e6:,.1f} MB"


def _by_certainty(context: RuleContext, faulty: Bools) -> Iterator[tuple[Bools, Severity, str]]:
    computed = context.buffers.computed
    for rows, severity, about in ((computed, Severity.ERROR, ""), (~computed, Severity.WARNING, "an estimated ")):
        if (faulty & rows).any():
            yield faulty & rows, severity, about


def _starved(context: RuleContext) -> Bools:
    own = context.buffers
    shares_buffer: Bools = own.partition_bytes == 0
    return shares_buffer & (own.pool_bytes < own.ecn_max_bytes) & (own.headroom_bytes > own.ecn_max_bytes)


def _over_partition(context: RuleContext) -> Iterator[Violation]:
    own = context.buffers
    over = (own.partition_bytes > 0) & (own.xoff_bytes > own.partition_bytes)
    for rows, severity, about in _by_certainty(context, over):
        worst = np.argmax(np.where(rows, own.xoff_bytes - own.partition_bytes, -1))
        yield Violation(
            context.devices(own.device[rows]),
            f"cables of up to {own.longest_m[worst]:g} m need {about}{_megabytes(own.xoff_bytes[worst])} of headroom "
            f"if all ports pause at once; the config's headroom partition is {_megabytes(own.partition_bytes[worst])}, "
            f"{own.partition_bytes[worst] / own.buffer_bytes[worst]:.0%} of the buffer",
            "shorten the cables, or agree a larger partition with the maker and set it in your own buffers template",
            ("site",),
            severity,
        )


def _left_at_default(context: RuleContext) -> Iterator[Violation]:
    fabric, length_m = context.fabric, np.tile(context.network.cables.length_m, 2)
    on_eos = np.array([device.tier != SERVER and device.nos == "eos" for device in fabric.devices])
    if (ends := on_eos[fabric.end_device] & (length_m > _STOCK_CABLE_M)).any():
        xoff_bytes = context.lossless.headroom.xoff_bytes.T.ravel()
        worst = np.argmax(np.where(ends, xoff_bytes, -1))
        yield Violation(
            context.devices(np.unique(fabric.end_device[ends])),
            f"eos configs set no headroom, though cables exceed {_STOCK_CABLE_M} m on {ends.sum():,} of the ports: "
            f"one of {length_m[worst]:g} m needs an estimated {xoff_bytes[worst]:,} bytes",
            "get the headroom settings for these lengths from Arista and add them in eos/extra.j2; "
            f"{context.file('headroom.csv')} lists each port",
            ("site",),
            Severity.WARNING,
        )


@rule("buffer-headroom", Severity.ERROR, with_pfc)
def buffer_headroom(context: RuleContext) -> Iterator[Violation]:
    """A switch's cables are too long for its buffer: PFC headroom leaves less than one ECN queue, overflows the
    partition that the config gives it, or is left at the OS's default on a link of over 100 m. The arithmetic is
    Spectrum's; on other chips it is an estimate, and this is a warning."""
    yield from _over_partition(context)
    yield from _left_at_default(context)
    own = context.buffers
    for rows, severity, about in _by_certainty(context, _starved(context)):
        worst = np.argmax(np.where(rows, own.headroom_bytes, -1))
        yield Violation(
            context.devices(own.device[rows]),
            f"cables of up to {own.longest_m[worst]:g} m need {about}{_megabytes(own.headroom_bytes[worst])} of "
            f"headroom in a buffer of {_megabytes(own.buffer_bytes[worst])}, which leaves "
            f"{_megabytes(own.pool_bytes[worst])} for lossless queues",
            "shorten the cables, or use a switch with more buffer for each port",
            ("site",),
            severity,
        )


@rule("ecn-before-pfc", Severity.ERROR, with_pfc)
def ecn_before_pfc(context: RuleContext) -> Iterator[Violation]:
    """PFC pauses a queue before it reaches the ECN maximum. It is a warning where the chip's figures are estimates,
    and where the queue is marked in time but the stated incast fills it before the senders hear of that."""
    own = context.buffers
    late = own.pause_bytes <= own.ecn_max_bytes
    for rows, severity, about in _by_certainty(context, ~_starved(context) & late):
        worst = np.argmin(np.where(rows, own.pause_bytes, np.inf))
        yield Violation(
            context.devices(own.device[rows]),
            f"PFC pauses at {about}{_megabytes(own.pause_bytes[worst])} of queue, before the ECN maximum of "
            f"{_megabytes(own.ecn_max_bytes[worst])}",
            f"set lossless.ecn.max well below {_megabytes(own.pause_bytes[worst])}",
            ("lossless", "ecn", "max"),
            severity,
        )
    if (rows := ~late & (own.incast_bytes > own.pause_bytes)).any():
        worst = np.argmax(np.where(rows, own.incast_bytes - own.pause_bytes, -1))
        yield Violation(
            context.devices(own.device[rows]),
            f"with {own.senders[worst]:,} senders to one port, its queue grows to about "
            f"{_megabytes(own.incast_bytes[worst])} before ECN slows them; PFC pauses at "
            f"{_megabytes(own.pause_bytes[worst])}",
            "lower lossless.ecn.max, shorten the cables, or accept pauses and state a smaller lossless.incast",
            ("lossless", "incast"),
            Severity.WARNING,
        )


@rule("buffer-data", Severity.NOTE, with_pfc)
def buffer_data(context: RuleContext) -> Iterator[Violation]:
    """A switch's buffer size is not known, so headroom and ECN are not checked against it; or its OS takes ECN
    thresholds in percent, so the bytes that you stated are converted by an estimate."""
    switches, stated = context.fabric.switches, context.design.intent.lossless.ecn
    unknown = [
        d for d in switches if not getattr(d.model, "buffer_bytes", 0) and not d.model.id.startswith(GENERIC_PREFIX)
    ]
    for id_ in dict.fromkeys(device.model.id for device in unknown):
        names = [device.name for device in unknown if device.model.id == id_]
        message = f"the buffer size of {id_} is not known, so headroom and ECN are not checked against it"
        yield Violation(names_text(names), message, "give its buffer_bytes in a catalog entry", ("catalog",))
    in_percent: dict[Marking, list[str]] = {}
    for name, policy in context.lossless.policies.items() if stated.min or stated.max else ():
        in_percent.setdefault(policy.markings[0], []).append(name)
    for marking, names in in_percent.items():
        if marking.fill_percent:
            yield Violation(
                names_text(names),
                f"ECN is set in whole percent of a queue: {marking.fill_percent[0]}% to {marking.fill_percent[1]}%, an "
                f"estimated {_megabytes(marking.min_bytes)} to {_megabytes(marking.max_bytes)}",
                "check the queue's size on the switch, or leave lossless.ecn out for the maker's own levels",
                ("lossless", "ecn"),
            )
