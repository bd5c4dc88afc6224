"""Says in sentences what the models can tell of each two transports."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.transports.column import MORE_QUEUE_PAIRS
from fabricdesign.transports.figures import figure_text, range_text
from fabricdesign.transports.result import TITLES, Comparison, Difference, Outcome, TransportResult, TransportsResult
from fabricdesign.transports.timing import NETWORK_TIME_ERROR
from fabricdesign.units.totals import amount_text, rounded_estimate, total_text

_MUCH_OF_A_GAP = 1 / 3
_UNLIKE_SPINE_SHARES = 0.2


def verdicts(result: TransportsResult) -> Iterator[str]:
    """Yield the lines. Those that qualify the one before are indented."""
    for column in result.transports:
        title = TITLES[column.transport]
        if column.impossible:
            yield f"{title} can't be built: {column.impossible}."
        elif not column.passed:
            yield f"{title} fails its review, so it is not ranked."
        if column.blocked:
            yield f"{title} can't run the jobs: {column.blocked}."
        elif column.after_failure and column.after_failure.blocked:
            yield f"{title} can't run the jobs after the failure: {column.after_failure.blocked}."
    for difference in sorted(result.differences, key=lambda difference: not difference.gpu_hours_per_month):
        yield _difference_text(difference, result)
        yield from (f"  {line}" for line in _qualifications(difference, result))
    if any(difference.gpu_hours_per_month for difference in result.differences):
        source = "our estimate" if result.gpu_hour_price_estimated else "your price"
        yield f"A GPU-hour counts as {result.gpu_hour_price:g} {result.currency}, {source}."
    if result.differences:
        error = f"{NETWORK_TIME_ERROR:.0%} of the time on the network"
        yield f"Verdicts and savings allow for each NIC model, the scatter among trials, and an error of {error}."
    yield from (f"Note: {note}." for note in result.workload_notes)


def _columns(difference: Difference, result: TransportsResult) -> tuple[TransportResult, TransportResult]:
    by_transport = {column.transport: column for column in result.transports}
    return by_transport[difference.first], by_transport[difference.second]


def _difference_text(difference: Difference, result: TransportsResult) -> str:
    first = TITLES[difference.first]
    second = TITLES[difference.second]
    price = _price_text(difference, result)
    after = _after_failure_text(difference, result)
    if difference.intact.outcome is Outcome.UNCLEAR:
        text = f"CAN'T TELL {first} from {second}{after}."
        if difference.intact.never_slower:
            text += f" With all parts up, no model finds {second} faster, and {first} {price}."
        return text
    if not difference.gpu_hours_per_month or not difference.value_per_month:
        return f"{first} and {second} TIE{after}. {first} {price}."
    hours = range_text(difference.gpu_hours_per_month, lambda hours: f"{_rough(hours):,}")
    value = range_text(difference.value_per_month, lambda value: amount_text(_rough(value), result.currency))
    return f"{first} is FASTER than {second}{after}. It saves {hours} GPU-hours a month ({value}), and {price}."


def _qualifications(difference: Difference, result: TransportsResult) -> Iterator[str]:
    first, second = _columns(difference, result)
    if difference.intact.outcome is Outcome.UNCLEAR:
        yield f"Under {_by_model_text(difference.intact, difference)}."
    elif difference.after_failure and difference.after_failure.outcome is Outcome.UNCLEAR:
        yield f"After the failure, under {_by_model_text(difference.after_failure, difference)}."
    if difference.intact.outcome is Outcome.TIE:
        return
    remedies = ", or ".join(_remedies(difference, second))
    if remedies:
        yield f"But in the flow model, {TITLES[second.transport]} closes {remedies}: try that first."
    if difference.intact.outcome is not Outcome.FASTER or first.spine_share is None or second.spine_share is None:
        return
    if second.spine_share - first.spine_share > _UNLIKE_SPINE_SHARES:
        shares = f"{first.spine_share:.0%} of its {result.exchange} traffic crosses spines"
        yield f"Shape helps {TITLES[first.transport]} here: {shares}, against {second.spine_share:.0%}."


def _remedies(difference: Difference, slower: TransportResult) -> Iterator[str]:
    for closed_share, step_s, remedy in (
        (difference.closed_by_queue_pairs, slower.more_queue_pairs_step_s, f"{MORE_QUEUE_PAIRS} queue pairs"),
        (difference.closed_by_packing, slower.packed_step_s, "packed placement"),
    ):
        if closed_share and step_s and closed_share >= _MUCH_OF_A_GAP:
            yield f"{closed_share:.0%} of the gap with {remedy} ({figure_text(step_s)} s)"


def _by_model_text(comparison: Comparison, difference: Difference) -> str:
    says = {
        Outcome.FASTER: f"{TITLES[difference.first]} is faster",
        Outcome.SLOWER: f"{TITLES[difference.second]} is faster",
        Outcome.TIE: "they tie",
        Outcome.UNCLEAR: "the runs are too short to tell (raise --packet-hops)",
    }
    outcomes = set(comparison.by_nic_model.values())
    if outcomes == {Outcome.UNCLEAR}:
        return f"every model {says[Outcome.UNCLEAR]}"
    if len(outcomes) == 1:
        return f"any one NIC model {says[outcomes.pop()]}, but their different NICs need not follow the same"
    clauses = []
    for outcome, text in says.items():
        models = [model for model, each in comparison.by_nic_model.items() if each is outcome]
        if models:
            clauses.append(f"{', '.join(models)}: {text}")
    return "; under ".join(clauses)


def _price_text(difference: Difference, result: TransportsResult) -> str:
    pair = (difference.first, difference.second)
    both = [column.hardware for column in result.transports if column.transport in pair and column.hardware]
    text = "costs the same"
    if round(difference.extra_cost):
        estimated = any(hardware.estimated_prices for hardware in both)
        amount = total_text(abs(difference.extra_cost), result.currency, estimated=estimated)
        text = f"costs {amount} {'more' if difference.extra_cost > 0 else 'less'}"
    unpriced = []
    if both[0].nic != both[1].nic:
        unpriced.append("NICs")
    if both[0].systems != both[1].systems:
        unpriced.append("software")
    return f"{text}, before their different {' and '.join(unpriced)}" if unpriced else text


def _rough(value: float) -> int:
    return round(rounded_estimate(value, figures=2))


def _after_failure_text(difference: Difference, result: TransportsResult) -> str:
    if not difference.after_failure:
        return ""
    outcome = difference.after_failure.outcome
    if outcome is difference.intact.outcome:
        return ", also after the failure"
    if outcome is Outcome.UNCLEAR:
        return ", but we can't tell after the failure"
    if outcome is Outcome.TIE:
        return ", but they tie after the failure"
    first, second = _columns(difference, result)
    faster = second if outcome is Outcome.SLOWER else first
    slower = first if outcome is Outcome.SLOWER else second
    assert faster.after_failure
    assert slower.after_failure
    text = f", but after the failure {TITLES[faster.transport]} is faster"
    faster_loss = f"{faster.after_failure.uplink_share:.0%}"
    slower_loss = f"{slower.after_failure.uplink_share:.0%}"
    if faster_loss != slower_loss:
        return f"{text} (it loses {faster_loss} of its uplinks, and the other {slower_loss})"
    return text
