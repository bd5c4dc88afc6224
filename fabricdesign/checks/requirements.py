"""Rules on what the intent's `requirements` ask for. A requirement that is not stated finds nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from fabricdesign.analysis import WorstFailure
from fabricdesign.analysis.failures import failure_kind_text
from fabricdesign.analysis.latency import latency_bound
from fabricdesign.checks.repairs import repair_fix
from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.checks.subject import FabricLinks
from fabricdesign.errors import Edit, Edits, any_of
from fabricdesign.intent.schema.requirements import FAILURE_KINDS
from fabricdesign.model import Severity
from fabricdesign.units import counted
from fabricdesign.units.totals import number_text, rounded_apart_from, shown_with_spares, total_text, unpriced_text

_AFTER_FAILURE_KEY = ("requirements", "min_after_failure")


def _shortfall_text(lower_gbps: int, upper_gbps: int, required_gbps: float) -> str:
    """Say how a bisection falls short: by a cut that was found, or only in that it is not proven to be enough."""
    if upper_gbps < required_gbps:
        return f"{upper_gbps:,} Gb/s, and {required_gbps:,.0f} Gb/s is required"
    return f"proven only to be {lower_gbps:,} Gb/s or more, and {required_gbps:,.0f} Gb/s is required"


@rule("required-bisection", Severity.ERROR, once)
def required_bisection(context: RuleContext) -> Iterator[Violation]:
    """Bisection is not proven to reach `requirements.min_bisection`."""
    required = context.design.intent.requirements.min_bisection
    if not required:
        return
    required_gbps = required.gbps(context.full_bisection_gbps)
    bounds = context.bisection
    if bounds.lower_gbps < required_gbps:
        subject = Subject("fabric", links=FabricLinks(context.fabric, bounds.cut))
        message = f"bisection is {_shortfall_text(bounds.lower_gbps, bounds.upper_gbps, required_gbps)}"
        fix = "lower oversubscription" if required_gbps <= context.full_bisection_gbps else "raise link_speed"
        yield Violation(subject, message, fix, ("requirements", "min_bisection"))
    elif (limit := context.credit_limit) and limit.bisection.lower_gbps < required_gbps:
        shortfall = _shortfall_text(limit.bisection.lower_gbps, limit.bisection.upper_gbps, required_gbps)
        message = f"at the rates that credits allow, bisection is {shortfall}"
        fix = f"keep cables within {limit.full_rate_m:,} m"
        yield Violation(context.links(limit.rows), message, fix, ("requirements", "min_bisection"))


@rule("required-after-failure", Severity.ERROR, once)
def required_after_failure(context: RuleContext) -> Iterator[Violation]:
    """After one failure, bisection is not proven to reach `requirements.min_after_failure`.

    After some one link, transceiver, switch or rack fails, bisection is not proven to reach
    `requirements.min_after_failure`. GPUs that are cut off count against it, and so do InfiniBand's credits.
    """
    requirements = context.design.intent.requirements
    if not requirements.min_after_failure:
        return
    required_gbps = requirements.min_after_failure.gbps(context.full_bisection_gbps)
    for category in requirements.failures or FAILURE_KINDS:
        if worst := _worst_shortfall(context.failures, category, required_gbps):
            message = _after_failure_text(worst, required_gbps)
            steering = context.design.spec.steering
            if steering and steering.obstacle:
                message += f"; no change meets it, since {steering.obstacle}"
            fix = _after_failure_fix(context)
            if category == "rack" and context.design.stored and not context.design.failed:
                change = f"list new racks under site.racks, and spread the devices of {worst.example} over them"
                fix = f"{repair_fix(context.design, change)}; or {fix}"
            choices = _after_failure_choices(context)
            yield Violation(_failed_part(context, worst), message, fix, _AFTER_FAILURE_KEY, other_edits=choices)
        elif worst := _worst_shortfall(context.failures_within_credits, category, required_gbps):
            assert context.credit_limit
            message = f"at the rates that credits allow, {_after_failure_text(worst, required_gbps)}"
            fix = f"keep cables within {context.credit_limit.full_rate_m:,} m"
            yield Violation(_failed_part(context, worst), message, fix, _AFTER_FAILURE_KEY)


def _worst_shortfall(failures: Iterable[WorstFailure], category: str, required_gbps: float) -> WorstFailure | None:
    """Pick the worst of this category's failures that are not proven to leave enough."""
    too_harmful = [
        failure for failure in failures if failure.category == category and failure.bisection_lower_gbps < required_gbps
    ]
    return min(too_harmful, key=lambda failure: failure.bisection_upper_gbps, default=None)


def _failed_part(context: RuleContext, failure: WorstFailure) -> Subject:
    lost_links = FabricLinks(context.fabric, np.array(failure.example_rows, np.int64))
    return Subject(failure.example, devices=failure.example_devices, links=lost_links)


def _after_failure_text(failure: WorstFailure, required_gbps: float) -> str:
    shortfall = _shortfall_text(failure.bisection_lower_gbps, failure.bisection_upper_gbps, required_gbps)
    return f"after the worst failure of a {failure_kind_text(failure.kind)}, bisection is {shortfall}"


def _after_failure_fix(context: RuleContext) -> str:
    """Say how to meet the requirement, which depends on why the design was not steered to it."""
    design = context.design
    spec = design.spec
    if spec.steering is None:
        return "set version: 2, so that the design is steered to meet it; with a bundle, in an intent built afresh"
    if spec.steering.obstacle:
        return "; or ".join(spec.steering.fixes) or "leave out the requirement, or this kind of failure"
    if spec.servers < spec.fabric.servers and not design.failed:
        return (
            f"list {spec.gpus:,} GPUs under site.phases, or waive this until the cluster has grown: only grow_to and "
            "the stated phases steer the layout, so that it stays the same as gpus rises"
        )
    return "restore the links and racks that were planned"


def _after_failure_choices(context: RuleContext) -> tuple[Edits, ...]:
    """Give the values that `_after_failure_fix` names."""
    if steering := context.design.spec.steering:
        return steering.remedies
    return () if context.design.stored else any_of(("version",), 2)


@rule("steered-design", Severity.NOTE, once)
def steered_design(context: RuleContext) -> Iterator[Violation]:
    """Switches were added or moved to meet `requirements.min_after_failure`.

    Switches were added or spread over racks to meet `requirements.min_after_failure`, at this cost.
    """
    design = context.design
    spec = design.spec
    if not (spec.steering and spec.steering.changes):
        return
    message = spec.steering.changes_text
    if cost := spec.steering.added_cost:
        amount = total_text(abs(cost), spec.prices.currency, estimated=bool(design.bom.estimated))
        message += f"; that {'adds' if cost > 0 else 'saves'} {amount}"
    elif cost == 0:
        message += "; the parts cost the same"
    if spec.servers < spec.fabric.servers:
        message += "; these figures are for the size of grow_to"
    yield Violation("fabric", message, "accept it, or lower the requirement", _AFTER_FAILURE_KEY)


@rule("budget", Severity.ERROR, once)
def budget(context: RuleContext) -> Iterator[Violation]:
    """The bill of materials with its spares costs more than `requirements.budget`. Where it costs less only by our
    estimated prices, or without unpriced lines, that is a note."""
    design = context.design
    limit = design.intent.requirements.budget
    if limit is None:
        return
    key = ("requirements", "budget")
    cost = round(design.bom.cost + design.bom.spares_cost, 2)
    currency = design.spec.prices.currency
    shown = shown_with_spares(design.bom.cost, design.bom.spares_cost, estimated=bool(design.bom.estimated))
    if (shown > limit) != (cost > limit):
        shown = rounded_apart_from(cost, limit) if design.bom.estimated else cost
    cost_text = f"about {shown:,.0f}" if design.bom.estimated else f"{shown:,.0f}"
    message = f"costs {cost_text} {currency} with spares, and the budget is {limit:,} {currency}"
    if unpriced := design.bom.unpriced:
        message += f"; that leaves out {unpriced_text(len(unpriced))}"
    if design.bom.estimated:
        message += "; that rests on estimated prices"
    if cost > limit:
        yield Violation("network", message, "run explore for cheaper designs", key)
    elif design.bom.estimated or unpriced:
        yield Violation("network", message, "give your own under prices", key, severity=Severity.NOTE)


@rule("required-power", Severity.ERROR, once)
def required_power(context: RuleContext) -> Iterator[Violation]:
    """Switches and optics draw more than `requirements.max_power_kw`."""
    limit_kw = context.design.intent.requirements.max_power_kw
    if limit_kw is None:
        return
    power_kw = round(context.design.bom.power_w / 1000, 3)
    if power_kw > limit_kw:
        message = (
            f"draws about {number_text(rounded_apart_from(power_kw, limit_kw))} kW, and {limit_kw:,} kW is allowed"
        )
        edit = Edit(("cabling", "objective"), "power")
        edits = () if context.design.intent.cabling.objective == edit.value else (edit,)
        fix = f"{edit}, or run explore" if edits else "run explore, which finds designs that draw less"
        yield Violation("network", message, fix, ("requirements", "max_power_kw"), edits=edits)


@rule("required-latency", Severity.ERROR, once)
def required_latency(context: RuleContext) -> Iterator[Violation]:
    """The estimated latency is above `requirements.max_latency_us`.

    The estimated latency over each tier's longest cable is above `requirements.max_latency_us`.
    """
    limit_us = context.design.intent.requirements.max_latency_us
    if limit_us is None:
        return
    latency_us = round(latency_bound(context.network, context.paths.most_hops).total_ns / 1000, 2)
    if latency_us > limit_us:
        message = f"latency is up to {latency_us:.2f} us by our estimate, and {limit_us:g} us is allowed"
        fix = "use fewer tiers, shorter cables or InfiniBand"
        yield Violation("fabric", message, fix, ("requirements", "max_latency_us"))


@rule("required-hops", Severity.ERROR, once)
def required_hops(context: RuleContext) -> Iterator[Violation]:
    """Some path between two GPUs has more links than `requirements.max_hops`."""
    limit = context.design.intent.requirements.max_hops
    if limit is None:
        return
    hops = context.paths.most_hops
    if hops > limit:
        message = f"paths have up to {counted(hops, 'hop')}, and the most allowed is {limit}"
        fix = "use switches with more ports, or more planes, so that fewer tiers do"
        yield Violation("fabric", message, fix, ("requirements", "max_hops"))
