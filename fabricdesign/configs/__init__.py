"""Switch configs: a vendor-neutral view of each switch, printed by its target's Jinja templates."""

from fabricdesign.configs.rendering import render_configs
from fabricdesign.configs.targets import TARGETS, refusals

__all__ = ["TARGETS", "refusals", "render_configs"]
