"""A tuning's table and verdict in words, for the terminal and the page alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean

from fabricdesign.report.throughput import LOAD_BALANCING_NAMES
from fabricdesign.simulate.packets.text import size_text, time_text
from fabricdesign.simulate.tuning.comparison import agreed_rows, winning_rows
from fabricdesign.simulate.tuning.result import ModelOutcome, TunedSetting, TuneResult
from fabricdesign.units import counted

PREFERENCE_HEADER = ("NIC model", "Fastest", "Time", "Present", "Tied with it")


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
    if len(result.traffic) > 1:
        for number, traffic in enumerate(result.traffic):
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
        "winner": setting.row == result.winner,
        "picked": result.choice is not None and setting.row == result.choice.row != result.winner,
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
    return f"row {rows[0]}" if len(rows) == 1 else f"rows {', '.join(map(str, rows[:-1]))} and {rows[-1]}"


def preference_rows(result: TuneResult) -> Iterator[list[str]]:
    """Yield what each NIC model prefers, under `PREFERENCE_HEADER`."""
    for model, preference in enumerate(result.preferences):
        fastest = result.settings[preference.fastest - 1]
        tied = [row for row in preference.unbeaten if row != fastest.row]
        yield [
            preference.nic_model,
            setting_text(fastest),
            time_text(fastest.outcomes[model].completion_us),
            time_text(result.present.outcomes[model].completion_us),
            _rows_text(tied) if tied else "none",
        ]


def verdict_sentences(result: TuneResult) -> Iterator[str]:
    """Yield the verdict, and then what qualifies it."""
    if not result.preferences:
        yield "No winner: no setting can be offered."
    elif result.winner:
        yield from _winner_sentences(result, result.settings[result.winner - 1])
    else:
        yield from _no_winner_sentences(result)
    rows_by_objection: dict[str, list[int]] = {}
    for setting in result.settings:
        if setting.objection:
            rows_by_objection.setdefault(setting.objection, []).append(setting.row)
    for objection, rows in rows_by_objection.items():
        yield f"Not offered, {_rows_text(rows)}: {objection}."
    if any(trial.drops for setting in result.settings for outcome in setting.outcomes for trial in outcome.trials):
        yield "A drop means too little headroom, which thresholds can only hide: see `fabricdesign review`."


def _winner_sentences(result: TuneResult, winner: TunedSetting) -> Iterator[str]:
    yield f"Winner: {setting_text(winner)}."
    if result.present.objection:
        yield "No row beats it under any NIC model, and the present setting is not offered."
    else:
        savings = [
            100 * (1 - (outcome.completion_us or 0) / (before.completion_us or 1))
            for outcome, before in zip(winner.outcomes, result.present.outcomes, strict=True)
        ]
        yield (
            f"Under every NIC model it is faster than the present setting, by {_range_text(savings)}% "
            "and beyond the trials' scatter, and no row beats it."
        )
    if others := winning_rows(result.settings, result.preferences)[1:]:
        yield f"It ties with {_rows_text(sorted(others))}, and is paused no more, on average over the models."


def _no_winner_sentences(result: TuneResult) -> Iterator[str]:
    preferences = result.preferences
    gaining = [preference.nic_model for preference in preferences if preference.faster_than_present]
    unbeaten = agreed_rows([preference.unbeaten for preference in preferences])
    if not gaining and not result.present.objection:
        yield "No winner: nothing is clearly faster than the present setting."
        yield "Under every NIC model, any gain is within the trials' scatter. More --trials would show a smaller one."
        return
    if unbeaten:
        doubting = [model.nic_model for model in preferences if not {*unbeaten} <= {*model.faster_than_present}]
        yield "No winner: not every NIC model finds a gain."
        yield (
            f"No model finds anything faster than {_rows_text(unbeaten)}, but under {', '.join(doubting)} the gain "
            "over the present setting is too small to tell from chance."
        )
        return
    yield "No winner: the NIC models don't agree."
    yield "Every row is beaten under some model."
    if faster := agreed_rows([preference.faster_than_present for preference in preferences]):
        yield f"All models do find {_rows_text(faster)} faster than the present setting."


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
