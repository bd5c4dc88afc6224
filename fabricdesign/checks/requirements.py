"""Rules on what the intent's `requirements` ask for. One that is not stated finds nothing."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.analysis.latency import latency_bound
from fabricdesign.checks.rule import RuleContext, Violation, once, rule
from fabricdesign.intent.schema.requirements import FAILURE_KINDS, Bandwidth
from fabricdesign.model import ROLES, Severity
from fabricdesign.units import counted


def _least_gbps(context: RuleContext, least: Bandwidth) -> float:
    return least.gbps(context.full_bisection_gbps)


def _short(lower_gbps: int, upper_gbps: int, least_gbps: float) -> str:
    """A requirement is met only where that is proven."""
    found = f"{upper_gbps:,} Gb/s" if upper_gbps < least_gbps else f"proven only to be {lower_gbps:,} Gb/s or more"
    return f"{found}, and {least_gbps:,.0f} is required"


@rule("required-bisection", Severity.ERROR, once)
def required_bisection(context: RuleContext) -> Iterator[Violation]:
    """Bisection is not proven to reach `requirements.min_bisection`."""
    least, found = context.design.intent.requirements.min_bisection, context.bisection
    if least and found.lower_gbps < (least_gbps := _least_gbps(context, least)):
        fix = "lower oversubscription" if least_gbps <= context.full_bisection_gbps else "raise link_speed"
        message = f"bisection is {_short(found.lower_gbps, found.upper_gbps, least_gbps)}"
        yield Violation("fabric", message, fix, ("requirements", "min_bisection"))


@rule("required-after-failure", Severity.ERROR, once)
def required_after_failure(context: RuleContext) -> Iterator[Violation]:
    """After some one link, module, switch or rack fails, bisection is not proven to reach
    `requirements.min_after_failure`. GPUs that are cut off count against it."""
    required = context.design.intent.requirements
    if not required.min_after_failure:
        return
    least_gbps = _least_gbps(context, required.min_after_failure)
    for kind in required.failures or FAILURE_KINDS:
        own = (f for f in context.failures if kind == ("switch" if f.kind in ROLES else f.kind.split()[-1]))
        if short := [failure for failure in own if failure.bisection_lower_gbps < least_gbps]:
            worst = min(short, key=lambda failure: failure.bisection_upper_gbps)
            left = _short(worst.bisection_lower_gbps, worst.bisection_upper_gbps, least_gbps)
            fix = (
                "spread the switches over more racks with site.racks, or leave rack out of requirements.failures"
                if kind == "rack"
                else "lower oversubscription, or use more planes or smaller switches"
            )
            message = f"after the worst failure of a {worst.kind}, bisection is {left}"
            yield Violation(worst.example, message, fix, ("requirements", "min_after_failure"))


@rule("budget", Severity.ERROR, once)
def budget(context: RuleContext) -> Iterator[Violation]:
    """The bill of materials with its spares costs more than `requirements.budget`. Where it costs less only by our
    estimated prices, that is a note."""
    design, key = context.design, ("requirements", "budget")
    if (most := design.intent.requirements.budget) is None:
        return
    cost = round(sum((line.quantity + line.spares) * line.unit_price for line in design.bom), 2)
    estimated = any(line.price_basis == "estimate" for line in design.bom)
    message = f"costs {cost:,.0f} {design.spec.prices.currency} with spares, and the budget is {most:,}"
    message += "; that rests on estimated prices" * estimated
    if cost > most:
        yield Violation("network", message, "run explore for cheaper designs", key)
    elif estimated:
        yield Violation("network", message, "give your own under prices", key, Severity.NOTE)


@rule("required-power", Severity.ERROR, once)
def required_power(context: RuleContext) -> Iterator[Violation]:
    """Switches and optics draw more than `requirements.max_power_kw`."""
    most_kw = context.design.intent.requirements.max_power_kw
    power_kw = round(sum(line.power_w for line in context.design.bom) / 1000, 3)
    if most_kw is not None and power_kw > most_kw:
        fix = "set cabling.objective: power, or run explore"
        yield Violation(
            "network", f"draws {power_kw:,} kW, and {most_kw:,} is allowed", fix, ("requirements", "max_power_kw")
        )


@rule("required-latency", Severity.ERROR, once)
def required_latency(context: RuleContext) -> Iterator[Violation]:
    """The estimated latency over each tier's longest cable is above `requirements.max_latency_us`."""
    most_us = context.design.intent.requirements.max_latency_us
    if most_us is None:
        return
    if (found_us := round(latency_bound(context.network, context.paths.most_hops).total_ns / 1000, 2)) > most_us:
        message = f"latency is up to {found_us:.2f} us by our estimate, and {most_us:g} is allowed"
        fix = "use fewer tiers, shorter cables or InfiniBand"
        yield Violation("fabric", message, fix, ("requirements", "max_latency_us"))


@rule("required-hops", Severity.ERROR, once)
def required_hops(context: RuleContext) -> Iterator[Violation]:
    """Some path between two GPUs has more links than `requirements.max_hops`."""
    most = context.design.intent.requirements.max_hops
    if most is not None and (hops := context.paths.most_hops) > most:
        message = f"paths have up to {counted(hops, 'hop')}, and the most allowed is {most}"
        fix = "use switches with more ports, or more planes, so that fewer tiers do"
        yield Violation("fabric", message, fix, ("requirements", "max_hops"))
