"""Renders each switch's config files."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.platform import config_support, load_platform, python_name
from fabricdesign.configs.support import platform_support, refusals
from fabricdesign.configs.view_building import switch_views
from fabricdesign.configs.views import SwitchView
from fabricdesign.intent import placed_errors
from fabricdesign.model import Design

if TYPE_CHECKING:
    from fabricdesign.configs.user_templates import UserTemplates


def render_configs(
    design: Design, only: Collection[str] | None = None, *, adjust: Callable[[SwitchView], SwitchView] | None = None
) -> Iterator[tuple[str, str, str]]:
    """Yield the switch's name, the file's name and the text of each config, for every switch or for `only` these.

    `adjust` gives the view to render in place of the design's own.
    """
    with placed_errors(design.spec.source):
        user_templates = user_templates_of(design)
        for switch in configured_views(design, only):
            view = adjust(switch) if adjust else switch
            for file_name, text in render_switch(view, user_templates).items():
                yield switch.hostname, file_name, text


def user_templates_of(design: Design) -> UserTemplates | None:
    """Load the user's templates, if there are any. Without them a review has no need of Jinja."""
    if not design.spec.templates:
        return None
    from fabricdesign.configs.user_templates import UserTemplates

    switches = sum(len(network.fabric.switches) for network in design.networks.values())
    return UserTemplates(design.spec.templates, switches)


def configured_views(design: Design, only: Collection[str] | None = None) -> Iterator[SwitchView]:
    """Yield the view of every switch that gets a config, or of `only` these."""
    for network in design.networks.values():
        refused = refusals(design, network)
        for switch in switch_views(design, network, only):
            if switch.hostname not in refused:
                yield switch


def switch_variables(switch: SwitchView) -> dict[str, object]:
    """Gather what a switch's templates see."""
    platform_view = load_platform(switch.nos).view(switch)
    return {"switch": switch, "qos": switch.qos, python_name(switch.nos): platform_view}


def render_switch(switch: SwitchView, user_templates: UserTemplates | None = None) -> dict[str, str]:
    """Render one switch, and return the text of each file by its name."""
    return config_texts(switch, switch_variables(switch), user_templates)


def config_texts(
    switch: SwitchView, variables: Mapping[str, object], user_templates: UserTemplates | None
) -> dict[str, str]:
    """Render one switch's config files from its variables."""
    texts = {}
    for name, file in config_support(switch.nos).files.items():
        if user_templates:
            text = user_templates.render(file, variables, switch.hostname)
        else:
            text = config_environment().get_template(file.template).render(variables)
        if file.last_line:
            text += f"{file.last_line}\n"
        texts[name] = text
    return texts


def try_user_templates(design: Design) -> None:
    """Render the first switch of each kind, so that a review finds a broken template before a build does."""
    samples = set()
    for network in design.networks.values():
        for support in platform_support(design, network):
            samples.add(support.switches[0])
    for _ in render_configs(design, samples):
        pass
