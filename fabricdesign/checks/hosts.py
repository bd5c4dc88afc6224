"""Rules on the servers' settings."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.checks.rule import RuleContext, Violation, routed, rule, with_pfc
from fabricdesign.configs.hosts.qos import DRIVERS
from fabricdesign.model import Severity


@rule("host-qos", Severity.WARNING, with_pfc)
def host_qos(context: RuleContext) -> Iterator[Violation]:
    """We have no script that sets this NIC's trust, PFC, DSCP and CNP, so RoCE is lossy until you set them. For a
    generic NIC it is a note."""
    nic, by_hand = context.spec.host.nic, f"set what hosts/qos-{context.network.name}.txt lists"
    if nic.id.startswith(GENERIC_PREFIX):
        fix = f"name a real NIC in {context.setting('nic')}, or {by_hand}"
        yield Violation(nic.id, "is generic, so it gets no QoS script", fix, ("nic",), Severity.NOTE)
    elif nic.driver not in DRIVERS:
        why = f"we know no tool for its driver, {nic.driver}" if nic.driver else "its catalog entry names no driver"
        fix = f"{by_hand}, or state its `driver` under catalog if that is one of {', '.join(DRIVERS)}"
        yield Violation(nic.id, f"gets no QoS script: {why}", fix, ("nic",))


@rule("spray-reordering", Severity.ERROR, routed)
def spray_reordering(context: RuleContext) -> Iterator[Violation]:
    """The switches spray packets, and the NIC takes one that is out of order for a loss. It is a warning where we don't
    know what the NIC does, and a note where it can reorder, as you must switch that on."""
    if context.routing.load_balancing != "spray":
        return
    nic, key = context.spec.host.nic, ("routing", "load_balancing")
    otherwise = "use ecmp, weighted or flowlet"
    if nic.reorders:
        message = "can take sprayed packets out of order, but our scripts do not switch that on"
        yield Violation(nic.id, message, "apply its maker's adaptive routing profile to every NIC", key, Severity.NOTE)
    elif nic.reorders is None:
        known = "name a real NIC" if nic.id.startswith(GENERIC_PREFIX) else "state `reorders: true` under catalog"
        message = "is not known to take RoCE packets out of order, and the switches spray them"
        yield Violation(nic.id, message, f"{otherwise}; or, if your NIC does, {known}", key, Severity.WARNING)
    else:
        message = "does not take RoCE packets out of order, and the switches spray them"
        yield Violation(nic.id, message, f"{otherwise}, or a NIC that reorders", key)
