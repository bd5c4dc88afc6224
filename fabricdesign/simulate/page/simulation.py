"""The page of `simulate --packets`."""

from __future__ import annotations

from fabricdesign.report.html.palette import INDIGO, PAGE_WIDTH
from fabricdesign.resources import template_environment
from fabricdesign.simulate.packets.bystanders import pair_classes
from fabricdesign.simulate.packets.text import PAUSED_TIER_HEADER, paused_tier_rows, size_text
from fabricdesign.simulate.page.timelines import DrawnRun, bystander_chart, time_charts
from fabricdesign.simulate.result import SimulateResult
from fabricdesign.simulate.text import packet_summary_rows

_CHART_HEIGHT = 190


def simulation_html(result: SimulateResult) -> str:
    """Draw the first trial."""
    packets = result.packets
    assert packets
    trial = packets.trial
    pair_class = None
    if trial.run.timeline.delivered_bytes.shape[1] > 1:
        pair_class = pair_classes(trial.plan.simulator.gpus, trial.plan.messages.pairs)
    run = DrawnRun(trial=trial, color=INDIGO.fill, pair_class=pair_class)
    charts = time_charts([[run]], PAGE_WIDTH, _CHART_HEIGHT)[0]
    if beside := packets.bystander_trial:
        classes = pair_classes(beside.plan.simulator.gpus, beside.plan.messages.pairs)
        drawn = DrawnRun(trial=beside, color=run.color, pair_class=classes)
        charts.append(bystander_chart(drawn, charts[0].frame.x_axis, PAGE_WIDTH, _CHART_HEIGHT))
    pause_bytes = run.first_pause_bytes()
    template = template_environment().get_template("packets/simulation.html.j2")
    return template.render(
        name=result.name,
        seed=result.seed,
        summary=packet_summary_rows(result, packets),
        charts=charts,
        pause_depth=size_text(pause_bytes) if pause_bytes else "",
        has_bystander_run=beside is not None,
        color=run.color,
        thresholds=" to ".join(map(size_text, run.thresholds_bytes() or ())),
        has_credits=packets.flow_control == "credits",
        paused_header=PAUSED_TIER_HEADER,
        paused_rows=paused_tier_rows(packets),
        notes=packets.notes,
    )
