"""Configs: a vendor-neutral view of each switch, printed by its target's Jinja templates; hosts; telemetry."""

from fabricdesign.configs.support import PLATFORMS, refusals, verdicts
from fabricdesign.configs.switch_files import render_configs

__all__ = ["PLATFORMS", "refusals", "render_configs", "verdicts"]
