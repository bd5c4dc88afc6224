"""The page of `simulate --packets`."""

from __future__ import annotations

from fabricdesign.report.html.palette import INDIGO, PAGE_WIDTH
from fabricdesign.resources import template_environment
from fabricdesign.simulate.packets.bystanders import pair_classes
from fabricdesign.simulate.packets.text import PAUSED_TIER_HEADER, paused_tier_rows, size_text
from fabricdesign.simulate.page.timelines import DrawnRun, time_charts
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
    template = template_environment().get_template("packets/simulation.html.j2")
    return template.render(
        name=result.name,
        seed=result.seed,
        summary=packet_summary_rows(result, packets),
        charts=time_charts([[run]], PAGE_WIDTH, _CHART_HEIGHT)[0],
        color=run.color,
        thresholds=" to ".join(map(size_text, run.thresholds_bytes() or ())),
        has_credits=packets.flow_control == "credits",
        paused_header=PAUSED_TIER_HEADER,
        paused_rows=paused_tier_rows(packets),
        notes=packets.notes,
    )
