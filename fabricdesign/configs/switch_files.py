"""Prints each switch's files."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.support import PLATFORMS, refusals, verdicts
from fabricdesign.configs.user_templates import UserTemplates
from fabricdesign.configs.views import SwitchView, switch_views
from fabricdesign.intent import placed_errors
from fabricdesign.model import Design


def render_configs(design: Design, only: Collection[str] | None = None) -> Iterator[tuple[str, str, str]]:
    """Switch, file name and text, for every switch or for `only` these."""
    with placed_errors(design.spec.source):
        own = UserTemplates(design.spec.templates) if design.spec.templates else None
        for network in design.networks.values():
            refused = refusals(design, network)
            for switch in switch_views(design, network, only):
                if switch.hostname not in refused:
                    yield from ((switch.hostname, *file) for file in render_switch(switch, own).items())


def render_switch(switch: SwitchView, own: UserTemplates | None = None) -> dict[str, str]:
    target, files = PLATFORMS[switch.nos], {}
    context = {"switch": switch, "qos": switch.qos, switch.nos: target.view(switch)}
    for name, file in target.files.items():
        if own:
            text = own.render(file, context, switch.hostname)
        else:
            text = config_environment().get_template(file.template).render(context)
        files[name] = text + f"{file.last_line}\n" * bool(file.last_line)
    return files


def try_user_templates(design: Design) -> None:
    """On the first switch of each kind, so that a review finds a broken template before a build does."""
    firsts = {verdict.switches[0] for network in design.networks.values() for verdict in verdicts(design, network)}
    for _ in render_configs(design, firsts):
        pass
