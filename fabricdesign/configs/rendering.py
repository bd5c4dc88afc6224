"""Prints each switch's files."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from fabricdesign.configs.targets import TARGETS, refusals
from fabricdesign.configs.views import management_views, switch_views
from fabricdesign.model import Design
from fabricdesign.resources import template_environment


def render_configs(design: Design, only: Collection[str] | None = None) -> Iterator[tuple[str, str, str]]:
    """Switch, file name and text, for every switch or for `only` these."""
    environment, management = template_environment(), management_views(design)
    for network in design.networks.values():
        refused = refusals(network)
        for switch in switch_views(network, management, only):
            if switch.hostname not in refused:
                target = TARGETS[switch.nos]
                context = {"switch": switch, "qos": switch.qos, switch.nos: target.view(switch)}
                for file, template in target.files.items():
                    yield switch.hostname, file, environment.get_template(template).render(context)
