"""Prints each switch's files."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from fabricdesign.configs.targets import TARGETS, refusals
from fabricdesign.configs.views import switch_views
from fabricdesign.model import Design
from fabricdesign.resources import template_environment


def render_configs(design: Design, only: Collection[str] | None = None) -> Iterator[tuple[str, str, str]]:
    """Switch, file name and text, for every switch or for `only` these."""
    environment = template_environment()
    for network in design.networks.values():
        refused = refusals(network)
        for switch in switch_views(network, only):
            if switch.hostname not in refused:
                target = TARGETS[switch.nos]
                context = {"switch": switch, "qos": switch.qos, switch.nos: target.view(switch)}
                for file, template in target.files.items():
                    yield switch.hostname, file, environment.get_template(template).render(context)
