"""Rules on QoS, PFC and ECN."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis import Buffers
from fabricdesign.analysis.headroom import STOCK_CABLE_M, in_flight_bytes, xoff_bytes
from fabricdesign.analysis.latency import round_trip_s
from fabricdesign.catalog import Switch
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.checks.rule import RuleContext, Subject, Violation, rule, with_pfc
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Edit
from fabricdesign.intent.schema import Lossless
from fabricdesign.model import LEAF, SERVER, Bools, Device, Floats, Ints, Marking, QosPolicy, Severity
from fabricdesign.model.columns import distinct_rows, totals
from fabricdesign.model.routing import FULL_ROCE_MTU
from fabricdesign.nos import switch_nos
from fabricdesign.units import ceil_div, counted

_DSCP_VALUES = 64
_DCTCP_ROUND_TRIP_PARTS = 7  # Alizadeh et al., SIGCOMM 2010: the threshold must pass C x RTT / 7.
_INCAST_KEYS = ("incast", "nic_model", "window")
"""These keys of `lossless` set nothing, and only describe the incast."""
_END_TO_END_SETTINGS = {"dscp": "RoCE's DSCP", "priority": "the PFC priority", "cnp_dscp": "the DSCP of CNPs"}
"""These fields of a switch's policy, and of the intent for the servers, must agree across every link."""


@rule("lossless-consistency", Severity.ERROR, with_pfc)
def lossless_consistency(context: RuleContext) -> Iterator[Violation]:
    """Switches and servers disagree on DSCP or PFC priority.

    A switch's QoS policy contradicts itself, or differs from its neighbor's or the servers' in RoCE's DSCP, its PFC
    priority or the DSCP of CNPs. One lossy hop is enough to stall RoCE.
    """
    yield from _contradictory_policies(context)
    yield from _disagreeing_neighbors(context)


def _contradictory_policies(context: RuleContext) -> Iterator[Violation]:
    policies = context.lossless.policies
    contradictions = {policy: list(_contradictions(policy)) for policy in set(policies.values())}
    switches_by_message: dict[str, list[int]] = {}
    for name, policy in policies.items():
        for message in contradictions[policy]:
            switches_by_message.setdefault(message, []).append(context.fabric.index(name))
    for message, switches in switches_by_message.items():
        yield Violation(context.devices(np.array(switches)), message, "correct the policy", ("lossless",))


def _contradictions(policy: QosPolicy) -> Iterator[str]:
    class_by_dscp = dict(enumerate(policy.class_by_dscp))
    if len(class_by_dscp) != _DSCP_VALUES:
        yield f"the DSCP map has {len(class_by_dscp)} entries, not {_DSCP_VALUES}"
    if class_by_dscp.get(policy.dscp) != policy.priority:
        yield f"RoCE's DSCP {policy.dscp} is not mapped to the lossless priority {policy.priority}"
    cnp_class = class_by_dscp.get(policy.cnp_dscp)
    if cnp_class not in policy.strict_classes or cnp_class == policy.priority:
        yield f"CNPs (DSCP {policy.cnp_dscp}) have no strict queue of their own"

    weighted_classes = [traffic_class for traffic_class, _ in policy.weights]
    unscheduled = set(policy.class_by_dscp) - {*policy.strict_classes, *weighted_classes}
    if unscheduled:
        yield f"class {min(unscheduled)} has traffic but no scheduler"
    total_percent = sum(percent for _, percent in policy.weights)
    if total_percent > 100:
        yield f"queue shares add up to {total_percent}%"

    if policy.marks_ecn and any(marking.min_bytes >= marking.max_bytes for marking in policy.markings):
        yield "the ECN minimum is not below the maximum"
    if policy.watchdog_poll_ms > min(policy.watchdog_detect_ms, policy.watchdog_restore_ms):
        yield "the PFC watchdog polls more slowly than it must act"


def _disagreeing_neighbors(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    policies = context.lossless.policies
    server_settings = context.design.intent.lossless
    settings = [server_settings if device.tier == SERVER else policies[device.name] for device in fabric.devices]
    for field, label in _END_TO_END_SETTINGS.items():
        value = np.array([getattr(device_settings, field) for device_settings in settings])
        lower_value = value[fabric.links.a]
        upper_value = value[fabric.links.b]
        differs = lower_value != upper_value
        if differs.any():
            message = f"{label} is {lower_value[differs][0]} at one end and {upper_value[differs][0]} at the other"
            yield Violation(context.links(differs), message, "use one policy everywhere", ("lossless", field))


class _BufferGroup(NamedTuple):
    """The rows of the buffer table that have one problem, and whose figures are equally certain."""

    rows: Bools
    severity: Severity
    qualifier: str
    """The words that go before a figure."""


def _by_certainty(buffers: Buffers, has_problem: Bools, on_any_chip: Bools | None = None) -> list[_BufferGroup]:
    """Split the switches with a problem into an error for the chip's own arithmetic, and a warning for estimates.

    An estimate is an error too where the problem would be there `on_any_chip`.
    """
    is_estimate = has_problem & ~buffers.computed
    is_certain = np.zeros_like(has_problem) if on_any_chip is None else on_any_chip
    groups = (
        _BufferGroup(has_problem & buffers.computed, Severity.ERROR, ""),
        _BufferGroup(is_estimate & is_certain, Severity.ERROR, "an estimated "),
        _BufferGroup(is_estimate & ~is_certain, Severity.WARNING, "an estimated "),
    )
    return [group for group in groups if group.rows.any()]


def _drops_text(severity: Severity) -> str:
    return "drops lossless packets" if severity == Severity.ERROR else "risks drops of lossless packets"


def _row_with_most(values: Ints | Floats, among: Bools) -> int:
    rows = np.flatnonzero(among)
    return int(rows[np.argmax(values[rows])])


def _megabytes(size_bytes: float) -> str:
    return f"{size_bytes / 1e6:,.1f} MB"


def _starved_by_headroom(buffers: Buffers) -> Bools:
    """Find the switches whose headroom comes out of the shared buffer, and leaves less than one ECN queue."""
    shares_buffer: Bools = buffers.partition_bytes == 0
    pool_too_small = buffers.pool_bytes < buffers.ecn_max_bytes
    # Where headroom is smaller than the ECN maximum, it is the threshold that is at fault.
    headroom_at_fault = buffers.headroom_bytes > buffers.ecn_max_bytes
    return shares_buffer & pool_too_small & headroom_at_fault


@rule("buffer-headroom", Severity.ERROR, with_pfc)
def buffer_headroom(context: RuleContext) -> Iterator[Violation]:
    """A switch's cables are too long for its buffer.

    A switch's cables are too long for its buffer, so it drops lossless packets or always pauses: PFC headroom leaves
    less than one ECN queue, overflows the partition that the config gives it, or is left at the OS's default on a link
    of over 100 m. The arithmetic is Spectrum's. On other chips it is an estimate, and this is a warning unless
    full-size packets would overflow too.
    """
    yield from _headroom_over_partition(context)
    yield from _headroom_left_at_default(context)
    yield from _headroom_starving_queues(context)


def _port_figures(context: RuleContext, ends: Ints, figure: Callable[[Switch, int, float, int], float]) -> Floats:
    """Work out a figure for each of these switch ports, from its model, speed, cable length and MTU."""
    fabric = context.fabric
    device = fabric.end_device[ends]
    gbps = np.tile(fabric.links.speed_gbps, 2)[ends]
    length_m = np.tile(context.network.cables.length_m, 2)[ends]
    mtu = np.concatenate([context.routing.links.a_mtu, context.routing.links.b_mtu])[ends]
    examples, kind = distinct_rows(fabric.model_number[device], gbps, length_m, mtu)
    by_kind = []
    for end in examples:
        switch = fabric.devices[device[end]].model
        assert isinstance(switch, Switch)
        by_kind.append(figure(switch, int(gbps[end]), float(length_m[end]), int(mtu[end])))
    return np.array(by_kind, float)[kind]


def _full_packets_overflow(context: RuleContext, suspects: Bools, room_bytes: Ints) -> Bools:
    """Find the suspects in which what arrives after a pause on all ports overflows, with no cell half empty."""
    if not suspects.any():
        return suspects
    fabric = context.fabric
    switches = context.buffers.device
    ends = np.flatnonzero(np.isin(fabric.end_device, switches[suspects]))
    arriving_bytes = _port_figures(context, ends, in_flight_bytes)
    return totals(fabric.end_device[ends], arriving_bytes, len(fabric.devices))[switches] > room_bytes


def _headroom_over_partition(context: RuleContext) -> Iterator[Violation]:
    buffers = context.buffers
    excess_bytes = buffers.xoff_bytes - buffers.partition_bytes
    overflows = (buffers.partition_bytes > 0) & (excess_bytes > 0)
    on_any_chip = _full_packets_overflow(context, overflows, buffers.partition_bytes)
    for group in _by_certainty(buffers, overflows, on_any_chip):
        worst = _row_with_most(excess_bytes, group.rows)
        needed = f"{group.qualifier}{_megabytes(buffers.xoff_bytes[worst])}"
        partition_bytes = buffers.partition_bytes[worst]
        message = (
            f"cables of up to {buffers.longest_m[worst]:g} m need {needed} of headroom if all ports pause at once; "
            f"the config's headroom partition is {_megabytes(partition_bytes)}, "
            f"{partition_bytes / buffers.buffer_bytes[worst]:.0%} of the buffer, so it {_drops_text(group.severity)}"
        )
        fix = "shorten the cables, or agree a larger partition with the vendor and set it in your own buffers template"
        yield Violation(context.devices(buffers.device[group.rows]), message, fix, ("site",), severity=group.severity)


def _keeps_default_headroom(device: Device) -> bool:
    return isinstance(device.model, Switch) and switch_nos(device.model, device.nos).headroom_ignores_cable_length


def _headroom_left_at_default(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    length_m = np.tile(context.network.cables.length_m, 2)
    keeps_default = np.array([device.tier != SERVER and _keeps_default_headroom(device) for device in fabric.devices])
    ends = keeps_default[fabric.end_device] & (length_m > STOCK_CABLE_M)
    if not ends.any():
        return
    needed_bytes = context.lossless.headroom.xoff_bytes.T.ravel()
    worst = _row_with_most(needed_bytes, ends)
    excess_bytes = _port_figures(context, np.flatnonzero(ends), _bytes_over_stock_headroom)
    severity = Severity.ERROR if excess_bytes.max() > 0 else Severity.WARNING
    message = (
        f"eos configs set no headroom, though cables exceed {STOCK_CABLE_M} m on {ends.sum():,} of the ports: "
        f"one of {length_m[worst]:g} m needs an estimated {needed_bytes[worst]:,} bytes; "
        f"with headroom for {STOCK_CABLE_M} m, it {_drops_text(severity)}"
    )
    fix = (
        "get the headroom settings for these lengths from Arista, add them in eos/extra.j2 and waive this rule; "
        f"{context.file('headroom.csv')} lists each port"
    )
    yield Violation(context.devices(fabric.end_device[ends]), message, fix, ("site",), severity=severity)


def _bytes_over_stock_headroom(switch: Switch, gbps: int, length_m: float, mtu: int) -> float:
    """Set what arrives in full-size packets against the stock cable's headroom, which allows for the smallest."""
    return in_flight_bytes(switch, gbps, length_m, mtu) - xoff_bytes(switch, gbps, STOCK_CABLE_M, mtu)


def _headroom_starving_queues(context: RuleContext) -> Iterator[Violation]:
    buffers = context.buffers
    starved = _starved_by_headroom(buffers)
    on_any_chip = _full_packets_overflow(context, starved, buffers.buffer_bytes)
    for group in _by_certainty(buffers, starved, on_any_chip):
        worst = _row_with_most(buffers.headroom_bytes, group.rows)
        needed = f"{group.qualifier}{_megabytes(buffers.headroom_bytes[worst])}"
        message = (
            f"cables of up to {buffers.longest_m[worst]:g} m need {needed} of headroom "
            f"in a buffer of {_megabytes(buffers.buffer_bytes[worst])}, "
            f"which leaves {_megabytes(buffers.pool_bytes[worst])} for lossless queues"
        )
        if not buffers.pool_bytes[worst]:
            message += f", so it {_drops_text(group.severity)}"
        fix = "shorten the cables, or use a switch with more buffer for each port"
        yield Violation(context.devices(buffers.device[group.rows]), message, fix, ("site",), severity=group.severity)


@rule("ecn-before-pfc", Severity.ERROR, with_pfc)
def ecn_before_pfc(context: RuleContext) -> Iterator[Violation]:
    """PFC pauses a queue before it reaches the ECN maximum. It is a warning where the chip's figures are estimates.
    It is a note where a sustained incast pauses before the senders can hear of any marks, or where one that the intent
    describes may pause at all."""
    buffers = context.buffers
    # `buffer-headroom` already reports the switches that headroom starves.
    has_room = ~_starved_by_headroom(buffers)
    pause_bytes = context.incasts.depths.pause_bytes
    pauses_first = (pause_bytes <= buffers.ecn_max_bytes) & context.design.intent.lossless.marks_ecn
    for group in _by_certainty(buffers, pauses_first & has_room):
        worst = _row_with_most(-pause_bytes, group.rows)
        pause = _megabytes(pause_bytes[worst])
        ecn_max = _megabytes(buffers.ecn_max_bytes[worst])
        yield Violation(
            subject=context.devices(buffers.device[group.rows]),
            message=f"PFC pauses at {group.qualifier}{pause} of queue, before the ECN maximum of {ecn_max}",
            fix=f"set lossless.ecn.max well below {pause}",
            key=("lossless", "ecn", "max"),
            severity=group.severity,
        )
    # An incast to one host queues at that host's leaf.
    is_leaf = context.fabric.tier[buffers.device] == LEAF
    yield from _pauses_in_incast(context, np.flatnonzero(is_leaf & has_room & ~pauses_first))


def _pauses_in_incast(context: RuleContext, leaves: Ints) -> Iterator[Violation]:
    """Note the pauses that say something about this design. At the defaults, nearly all pause in the end."""
    buffers = context.buffers
    incasts = context.incasts
    traffic = incasts.traffic
    stated = context.design.intent.lossless
    is_described = any(getattr(stated, key) != Lossless.model_fields[key].default for key in _INCAST_KEYS)
    if not stated.marks_ecn and not is_described:
        return
    for rows in incasts.alike(leaves):
        if not is_described and not incasts.pauses_before_feedback(rows[0]):
            continue
        outcome = incasts.outcome(rows[0])
        if outcome.pauses == "no":
            continue
        pause_bytes = incasts.depths.pause_bytes[rows[0]]
        if traffic.nic_model is None:
            when = "as it must with no congestion control"
        elif outcome.first_burst_bytes >= pause_bytes:
            when = "before ECN has slowed them"
        else:
            when = f"after a first burst of about {_megabytes(outcome.first_burst_bytes)}"
        pauses = "pauses" if outcome.pauses == "yes" else "may pause"
        message = (
            f"with {counted(traffic.senders, 'sender')} to one port, "
            f"each with {counted(traffic.queue_pairs, 'queue pair')}, "
            f"PFC {pauses} at about {_megabytes(pause_bytes)} of queue, {when}; "
            "a pause loses no packet, but slows other traffic on the same links"
        )
        fix = "accept it, or state your traffic's limit on bytes in flight as lossless.window"
        if context.network_name != NetworkName.GPU:
            fix = "accept it, or limit what the senders keep in flight"
        elif traffic.window_bytes:
            fix = "accept it, or keep fewer bytes in flight: a smaller lossless.window, or fewer routing.queue_pairs"
        yield Violation(context.devices(buffers.device[rows]), message, fix, ("lossless", "incast"), Severity.NOTE)


@rule("ecn-thresholds", Severity.ERROR, with_pfc)
def ecn_thresholds(context: RuleContext) -> Iterator[Violation]:
    """ECN marks packets on a fabric that is not congested.

    ECN marks every packet that waits behind a single other, so senders slow down on a fabric that is not congested. It
    is a warning where only the minimum is below one packet, and where the maximum is too low to keep a link busy while
    the senders recover: a seventh of a round trip, after DCTCP. It does not apply with PFC alone.
    """
    if not context.design.intent.lossless.marks_ecn:
        return
    switches_by_marking: dict[Marking, list[str]] = {}
    for name, policy in context.lossless.policies.items():
        # Thresholds in bytes suit the fastest port least, and those in time the slowest.
        least_suited = min if context.design.intent.lossless.ecn.is_in_time else max
        marking = least_suited(policy.markings, key=lambda marking: marking.gbps)
        switches_by_marking.setdefault(marking, []).append(name)
    is_host_link = context.fabric.link_tier == SERVER
    mtu = int(context.routing.links.a_mtu[is_host_link].max(initial=0))
    round_trip = round_trip_s(context.network)
    for marking, names in switches_by_marking.items():
        subject = Subject.of_devices(names)
        busy_bytes = round(marking.gbps * 1e9 / 8 * round_trip / _DCTCP_ROUND_TRIP_PARTS)
        least_min = _threshold_text(context, mtu, marking.gbps)
        least_max = _threshold_text(context, max(busy_bytes, 2 * mtu), marking.gbps)
        fix = f"leave lossless.ecn out, or set min to at least {least_min} and max to at least {least_max}"
        edits = (Edit(("lossless", "ecn"), None),)
        if marking.max_bytes < min(mtu, FULL_ROCE_MTU):
            message = f"the ECN maximum of {marking.max_bytes:,} bytes is below one RoCE packet, so any queue is marked"
            yield Violation(subject, message, fix, ("lossless", "ecn", "max"), edits=edits)
        elif marking.min_bytes < mtu:
            message = f"ECN starts to mark at {marking.min_bytes:,} bytes, which is below one packet of {mtu:,}"
            yield Violation(subject, message, fix, ("lossless", "ecn", "min"), Severity.WARNING, edits=edits)
        elif marking.max_bytes < busy_bytes:
            message = (
                f"ECN marks every packet from {marking.max_bytes:,} bytes; a {marking.gbps}G link needs "
                f"an estimated {busy_bytes:,} to stay busy over a round trip of {round_trip * 1e6:.0f} us"
            )
            fix = f"set lossless.ecn.max to at least {least_max}"
            edit = Edit(("lossless", "ecn", "max"), least_max)
            yield Violation(subject, message, fix, edit.key, Severity.WARNING, edits=(edit,))


def _threshold_text(context: RuleContext, size_bytes: int, gbps: int) -> str:
    """Round a threshold up, in the kind of unit that the intent uses."""
    if context.design.intent.lossless.ecn.is_in_time:
        return f"{100 * ceil_div(8 * size_bytes, 100 * gbps)}ns"
    return f"{ceil_div(size_bytes, 1000)}KB"


@rule("buffer-data", Severity.NOTE, with_pfc)
def buffer_data(context: RuleContext) -> Iterator[Violation]:
    """A switch's buffer is unknown, or its ECN thresholds are estimated.

    A switch's buffer size is not known, so headroom and ECN are not checked against it; or its OS takes ECN thresholds
    in percent, so the bytes that you stated are converted by an estimate.
    """
    yield from _unknown_buffer_sizes(context)
    lossless = context.design.intent.lossless
    stated = lossless.ecn
    if lossless.marks_ecn and (stated.min or stated.max) and not stated.is_in_time:
        yield from _thresholds_in_percent(context)


def _unknown_buffer_sizes(context: RuleContext) -> Iterator[Violation]:
    switches_by_model: dict[str, list[str]] = {}
    for switch in context.fabric.switches:
        model = switch.model
        if isinstance(model, Switch) and not model.buffer_bytes and not model.id.startswith(GENERIC_PREFIX):
            switches_by_model.setdefault(model.id, []).append(switch.name)
    unchecked = "headroom and ECN are" if context.design.intent.lossless.marks_ecn else "headroom is"
    for model_id, names in switches_by_model.items():
        message = f"the buffer size of {model_id} is not known, so {unchecked} not checked against it"
        yield Violation(Subject.of_devices(names), message, "give its buffer_bytes in a catalog entry", ("catalog",))


def _thresholds_in_percent(context: RuleContext) -> Iterator[Violation]:
    switches_by_marking: dict[Marking, list[str]] = {}
    for name, policy in context.lossless.policies.items():
        switches_by_marking.setdefault(policy.markings[0], []).append(name)
    for marking, names in switches_by_marking.items():
        if not marking.fill_percent:
            continue
        min_percent, max_percent = marking.fill_percent
        message = (
            f"ECN is set in whole percent of a queue: {min_percent}% to {max_percent}%, "
            f"an estimated {_megabytes(marking.min_bytes)} to {_megabytes(marking.max_bytes)}"
        )
        fix = "check the queue's size on the switch, or leave lossless.ecn out for the vendor's own levels"
        yield Violation(Subject.of_devices(names), message, fix, ("lossless", "ecn"))
