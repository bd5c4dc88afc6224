"""The page of `tune`."""

from __future__ import annotations

from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import INDIGO, PAGE_WIDTH, ROSE
from fabricdesign.resources import template_environment
from fabricdesign.simulate.page.timelines import DrawnRun, TimeChart, time_charts
from fabricdesign.simulate.page.tradeoff import tradeoff
from fabricdesign.simulate.tuning import wording
from fabricdesign.simulate.tuning.loads import Load
from fabricdesign.simulate.tuning.result import TuneResult

_MOST_COLUMNS = 4
_CHART_HEIGHT = 150
_INTERVALS_OF_IDEAL = 40
_PRESENT_COLOR = ROSE.fill
_CHOSEN_COLOR = INDIGO.fill


@dataclass(frozen=True, kw_only=True)
class ModelColumn:
    """The timelines of one pattern under one NIC model."""

    nic_model: str
    chosen: str
    """The name of the row that is drawn beside the present one, if there is one."""
    charts: list[TimeChart]


def tuning_html(result: TuneResult) -> str:
    """Draw the comparison. The first trial of the present and the chosen settings runs again, in finer intervals."""
    chosen = result.settings[result.choice.row - 1] if result.choice else None
    template = template_environment().get_template("packets/tuning.html.j2")
    return template.render(
        name=result.name,
        result=result,
        summary=wording.summary_rows(result),
        verdict=list(wording.verdict_sentences(result)),
        present=wording.setting_text(result.present),
        chosen=wording.setting_text(chosen) if chosen else None,
        trades=list(wording.trade_sentences(result)) if chosen else [],
        columns=wording.table_columns(result),
        marks=[wording.row_marks(result, setting) for setting in result.settings],
        caption=wording.table_caption(result),
        preference_header=wording.PREFERENCE_HEADER,
        preferences=list(wording.preference_rows(result)),
        tradeoff=tradeoff(result),
        timelines={load.name: _model_columns(result, load) for load in result.bench.loads},
        grid_columns=_grid_columns(result),
        present_color=_PRESENT_COLOR,
        chosen_color=_CHOSEN_COLOR,
        notes=result.notes,
    )


def _grid_columns(result: TuneResult) -> int:
    return min(_MOST_COLUMNS, len(result.nic_models))


def _chosen_row(result: TuneResult, model: int) -> int | None:
    """Take the choice, or else the trade, or else what this NIC model finds fastest."""
    row = result.present.row
    if result.choice:
        row = result.choice.row
    elif result.verdict.trade:
        row = result.verdict.trade
    elif result.preferences:
        row = result.preferences[model].fastest
    return None if row == result.present.row else row


def _model_columns(result: TuneResult, load: Load) -> list[ModelColumn]:
    bench = result.bench

    def drawn(row: int, model: int, color: str) -> DrawnRun:
        plan = bench.plan(result.tried[row - 1], load, 0)
        trial = bench.run(plan, load, 0, bench.models[model], _INTERVALS_OF_IDEAL)
        return DrawnRun(trial=trial, color=color, pair_class=load.pair_classes(0))

    runs_by_model = []
    names = []
    for model in range(len(bench.models)):
        runs = [drawn(result.present.row, model, _PRESENT_COLOR)]
        row = _chosen_row(result, model)
        if row:
            runs.append(drawn(row, model, _CHOSEN_COLOR))
        runs_by_model.append(runs)
        names.append(f"row {row}" if row else "")
    charts = time_charts(runs_by_model, PAGE_WIDTH // _grid_columns(result), _CHART_HEIGHT)
    return [
        ModelColumn(nic_model=nic_model, chosen=name, charts=column)
        for nic_model, name, column in zip(result.nic_models, names, charts, strict=True)
    ]
