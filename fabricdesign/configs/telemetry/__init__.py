"""Telemetry: a gnmic config that gives every OS's counters the same names, and Prometheus alerts on those."""

from collections.abc import Iterator

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.telemetry.collector import collector_view
from fabricdesign.configs.telemetry.signals import SIGNALS, missing_signals
from fabricdesign.model import Design

__all__ = ["SIGNALS", "missing_signals", "telemetry_files"]


def telemetry_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield each file's name and text. There are none where no switch has a gNMI server."""
    collector = collector_view(design)
    if not collector.switches:
        return
    for name in ("gnmic.yaml", "alerts.yaml"):
        template = config_environment().get_template(f"telemetry/{name}.j2")
        yield name, template.render(collector=collector)
