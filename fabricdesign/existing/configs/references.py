"""Rules on what one config shows by itself: names that it lacks, slips of the hand, and a drain."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.evpn import vni_faults
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.switch_faults import SwitchFault, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.switch import SlipKind
from fabricdesign.running.network import is_drained


@config_rule("undefined-reference", Severity.WARNING)
def undefined_reference(context: ConfigContext) -> Iterator[Violation]:
    """A line refers to something that its config does not define.

    A line refers to a route map, a policy, a profile or the like that its config does not define. Depending on the OS,
    the line is refused, does nothing, or denies everything.
    """
    faults = []
    for switch in context.network.switches.values():
        for kind, name, place in switch.undefined:
            message = f"refers to {kind} {name}, which is not defined"
            fix = "define it, or correct the name"
            faults.append(SwitchFault(switch, place, (kind, name), message, fix, Severity.WARNING))
    yield from merged(faults)


def _slips(context: ConfigContext, kind: SlipKind) -> Iterator[Violation]:
    # The fix of a slip on a mistyped VNI would build on the typo.
    mistyped = {fault.place for fault in vni_faults(context.network) if fault.changes and not fault.or_else}
    faults = []
    for switch in context.network.switches.values():
        if kind == "feature-off" and is_drained(switch):
            continue
        for slip in switch.slips:
            if slip.kind == kind and not (kind == "other" and slip.place in mistyped):
                severity = Severity.ERROR if slip.is_certain else Severity.WARNING
                faults.append(
                    SwitchFault(switch, slip.place, slip.message, slip.message, slip.fix, severity, lines=slip.commands)
                )
    return merged(faults)


@config_rule("bad-prefix", Severity.ERROR)
def bad_prefix(context: ConfigContext) -> Iterator[Violation]:
    """A line has a malformed address or prefix.

    A line has something that is no address or prefix where it needs one.
    """
    return _slips(context, "bad-prefix")


@config_rule("map-direction", Severity.WARNING)
def map_direction(context: ConfigContext) -> Iterator[Violation]:
    """A QoS map seems to be the wrong way round.

    A QoS map rewrites the DSCP of a class, where it seems meant to put that DSCP in the class.
    """
    return _slips(context, "map-direction")


@config_rule("feature-off", Severity.ERROR)
def feature_off(context: ConfigContext) -> Iterator[Violation]:
    """BGP or VXLAN is set up, but not switched on.

    A config sets up BGP or VXLAN, and lacks a line without which that does nothing: `ip routing`, an `rd`, an NX-OS
    `feature`, `retain route-target all`, `advertise-all-vni` or NVUE's `enable`; or its tunnel interface is shut down
    or has no source.
    """
    return _slips(context, "feature-off")


@config_rule("config-slip", Severity.ERROR)
def config_slip(context: ConfigContext) -> Iterator[Violation]:
    """A line has another mistake that its OS refuses or ignores. It is a warning where that is not certain, as with
    an NX-OS match-all class of several marks, which depends on the model."""
    return _slips(context, "other")


@config_rule("drained", Severity.NOTE)
def drained(context: ConfigContext) -> Iterator[Violation]:
    """A switch's config takes it out of service.

    A switch's config takes it out of service, by a graceful shutdown, maintenance mode or a drain policy.
    """
    faults = []
    for switch in context.network.switches.values():
        drain = switch.routing.is_drained
        if drain and drain.value:
            message = "is drained, so traffic avoids it"
            fix = "put it back in service once the work on it is done"
            faults.append(SwitchFault(switch, drain.place, None, message, fix, Severity.NOTE))
    yield from merged(faults)
