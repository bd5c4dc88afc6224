"""A tuning's table and verdict in words, for the terminal and the page alike."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from fabricdesign.report.throughput import LOAD_BALANCING_NAMES
from fabricdesign.simulate.packets.text import size_text, time_text
from fabricdesign.simulate.tuning.comparison import ABOUT_EQUAL, costs
from fabricdesign.simulate.tuning.result import ModelOutcome, TunedSetting, TuneResult
from fabricdesign.units import counted

PREFERENCE_HEADER = ("NIC model", "Fastest", "Time", "Present", "About equal", "Too few trials to tell")


def summary_rows(result: TuneResult) -> Iterator[tuple[str, str]]:
    """Say what ran, as labels and texts."""
    for traffic in result.traffic:
        window = "no limit on bytes in flight"
        if traffic.window_bytes:
            window = f"at most {traffic.window_bytes:,} bytes in flight for a queue pair of the present setting"
        yield traffic.name.capitalize(), f"{traffic.description}; {window}"
    yield "Routing", LOAD_BALANCING_NAMES[result.load_balancing]
    if result.failed:
        yield "Failed", ", ".join(result.failed.parts)
    yield "NIC models", ", ".join(result.nic_models)
    yield "Trials", f"{result.trials}, from seed {result.seed}, with the same pairs and seeds for every row"


def thresholds_text(setting: TunedSetting) -> str:
    """Give the thresholds of the fastest ports."""
    if not setting.markings:
        return "PFC alone"
    marking = setting.markings[0]
    depths = f"{size_text(marking.min_bytes)} to {size_text(marking.max_bytes)}"
    return f"{setting.ecn}: {depths}, {marking.probability_percent}%"


def setting_text(setting: TunedSetting) -> str:
    """Name a row in a sentence."""
    thresholds = f"{setting.ecn} ECN" if setting.markings else "PFC alone"
    return f"row {setting.row} ({thresholds}, {counted(setting.queue_pairs, 'queue pair')})"


def table_caption(result: TuneResult) -> str:
    """Say how to read the table."""
    text = "Each range is of the trials' means, over the NIC models. Paused is the time of the most paused port."
    if result.traffic[-1].duration_us:
        text += " The sustained incast counts toward pauses and bystanders, not toward time."
    text += " Peak queue and drops are the worst trial's."
    if speeds := [setting.markings[0].gbps for setting in result.settings if setting.markings]:
        text += f" Thresholds are those at {speeds[0]}G."
    return text


def table_columns(result: TuneResult) -> dict[str, list[str]]:
    """Write the table, as a list of cells under each heading."""
    settings = result.settings
    columns = {
        "Row": [str(setting.row) for setting in settings],
        "ECN": [thresholds_text(setting) for setting in settings],
        "QPs": [str(setting.queue_pairs) for setting in settings],
        "Time (us)": [_range_text([outcome.completion_us for outcome in setting.outcomes]) for setting in settings],
    }
    timed = [traffic for traffic in result.traffic if not traffic.duration_us]
    if len(timed) > 1:
        for number, traffic in enumerate(timed):
            columns[traffic.name.capitalize()] = [
                _range_text([_pattern_us(outcome, number) for outcome in setting.outcomes]) for setting in settings
            ]
    columns["Paused (us)"] = [_range_text([outcome.paused_us for outcome in setting.outcomes]) for setting in settings]
    columns["NICs paused"] = [_reach_text(setting) for setting in settings]
    if result.present.outcomes[0].bystander_share is not None:
        columns["Bystanders"] = [
            _range_text([100 * (outcome.bystander_share or 0) for outcome in setting.outcomes]) + "%"
            for setting in settings
        ]
    trials = [[trial for outcome in setting.outcomes for trial in outcome.trials] for setting in settings]
    columns["Peak queue"] = [size_text(max(trial.peak_queue_bytes for trial in row)) for row in trials]
    columns["Drops"] = [f"{max(trial.drops for trial in row):,}" for row in trials]
    return columns


def row_marks(result: TuneResult, setting: TunedSetting) -> list[str]:
    """List the words that mark a row."""
    applies = {
        "present": setting.is_present,
        "winner": setting.row == result.verdict.winner,
        "trade": setting.row == result.verdict.trade,
        "gives up nothing": setting.row == result.verdict.harmless,
        "picked": result.choice is not None and setting.row == result.choice.row != result.verdict.winner,
        "not offered": setting.objection is not None,
    }
    return [mark for mark, is_so in applies.items() if is_so]


def _pattern_us(outcome: ModelOutcome, number: int) -> float | None:
    times_us = [time_us for trial in outcome.trials if (time_us := trial.completion_us[number]) is not None]
    return fmean(times_us) if len(times_us) == len(outcome.trials) else None


def _range_text(values: Sequence[float | None]) -> str:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return "unfinished"
    return "-".join(dict.fromkeys([f"{min(known):,.0f}", f"{max(known):,.0f}"]))


def _reach_text(setting: TunedSetting) -> str:
    reached = sum(any(trial.pauses_reach_nics for trial in outcome.trials) for outcome in setting.outcomes)
    if reached == len(setting.outcomes):
        return "yes"
    return counted(reached, "model") if reached else "no"


def _rows_text(rows: Sequence[int]) -> str:
    if not rows:
        return "none"
    return f"row {rows[0]}" if len(rows) == 1 else f"rows {', '.join(map(str, rows[:-1]))} and {rows[-1]}"


def preference_rows(result: TuneResult) -> Iterator[list[str]]:
    """Yield what each NIC model prefers, under `PREFERENCE_HEADER`."""
    for model, preference in enumerate(result.preferences):
        fastest = result.settings[preference.fastest - 1]
        yield [
            preference.nic_model,
            setting_text(fastest),
            time_text(fastest.outcomes[model].completion_us),
            time_text(result.present.outcomes[model].completion_us),
            _rows_text(preference.about_equal),
            _rows_text(preference.undecided),
        ]


def verdict_sentences(result: TuneResult) -> Iterator[str]:
    """Yield the verdict, and then what qualifies it."""
    if not result.preferences:
        yield "No winner: no setting can be offered."
    elif packet_hops := result.verdict.needed_packet_hops:
        yield "No winner: the workload's messages were cut so short that the run is mostly their start."
        yield (
            f"Run the most promising rows again with --packet-hops {math.ceil(packet_hops / 1e6)}, "
            "and name them with --ecn and --queue-pairs."
        )
    else:
        yield from _named_row_sentences(result)
    rows_by_objection: dict[str, list[int]] = {}
    for setting in result.settings:
        if setting.objection:
            rows_by_objection.setdefault(setting.objection, []).append(setting.row)
    for objection, rows in rows_by_objection.items():
        yield f"Not offered, {_rows_text(rows)}: {objection}."
    if any(trial.drops for setting in result.settings for outcome in setting.outcomes for trial in outcome.trials):
        yield "A drop means too little headroom, which thresholds can only hide: see `fabricdesign review`."


def _named_row_sentences(result: TuneResult) -> Iterator[str]:
    verdict = result.verdict
    if verdict.winner:
        winner = result.settings[verdict.winner - 1]
        yield f"Winner: {setting_text(winner)}."
        yield f"It {_gain_text(result, winner)}, and is no worse in pauses or for bystanders beyond the scatter."
    elif verdict.trade:
        yield "No winner: no row is faster under every NIC model without a cost in pauses or for bystanders."
    else:
        yield from _no_gain_sentences(result)
    if verdict.trade:
        trade = result.settings[verdict.trade - 1]
        losses = "; ".join(costs(trade, result.present))
        yield f"A trade: {setting_text(trade)} {_gain_text(result, trade)}, but {losses}."
    if verdict.harmless:
        harmless = result.settings[verdict.harmless - 1]
        yield f"Gives up nothing: {setting_text(harmless)} {_gain_text(result, harmless)}."
    elif verdict.trade and not verdict.winner and not result.present.objection:
        yield "No row gains without a cost: keep the present setting, unless you want that trade."
    if verdict.winner or verdict.trade or verdict.harmless:
        yield (
            f"Of rows within {ABOUT_EQUAL:.0%} in time, the one that pauses less is named, "
            "and then the one that adds fewer queue pairs."
        )


def _gain_text(result: TuneResult, setting: TunedSetting) -> str:
    if result.present.objection:
        return "can replace the present setting, which is not offered"
    savings = [
        100 * (1 - (outcome.completion_us or 0) / (before.completion_us or 1))
        for outcome, before in zip(setting.outcomes, result.present.outcomes, strict=True)
    ]
    models = [model.nic_model for model in result.preferences if setting.row in model.faster_than_present]
    if len(models) < len(result.preferences):
        return f"is up to {max(savings):.0f}% faster than the present setting, clearly so under {', '.join(models)}"
    return f"is faster than the present setting under every NIC model, by {_range_text(savings)}%"


def _no_gain_sentences(result: TuneResult) -> Iterator[str]:
    preferences = result.preferences
    doubting = [model.nic_model for model in preferences if not model.faster_than_present]
    if not doubting:
        yield "No winner: the NIC models don't agree on a row that is faster than the present setting."
    elif len(doubting) < len(preferences):
        yield f"No winner: under {', '.join(doubting)}, nothing is clearly faster than the present setting."
    else:
        yield "No winner: nothing is clearly faster than the present setting."
    if undecided := [model.nic_model for model in preferences if result.present.row in model.undecided]:
        yield f"Under {', '.join(undecided)} there are too few trials to tell; use more --trials."


def trade_sentences(result: TuneResult) -> Iterator[str]:
    """Say what the choice gives up."""
    assert result.choice
    chosen = result.settings[result.choice.row - 1]
    if chosen.is_present:
        yield "It is the present setting."
    elif not result.choice.trades:
        yield "It is no worse than the present setting in time, pauses or queues, under any NIC model."
    for trade in result.choice.trades:
        yield f"Worse: {trade}."
