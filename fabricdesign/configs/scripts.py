"""Renders the scripts that load a config, by hand or by zero touch, and that drain a switch."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.platform import config_support
from fabricdesign.configs.provisioning import provisioning_url
from fabricdesign.configs.support import refusals
from fabricdesign.configs.switch_files import config_texts, configured_views, switch_variables, user_templates_of
from fabricdesign.configs.view_building import management_views, site_view
from fabricdesign.configs.views import SwitchView
from fabricdesign.intent import placed_errors
from fabricdesign.model import Design

if TYPE_CHECKING:
    from fabricdesign.configs.user_templates import UserTemplates


class ProvisionedSwitch(NamedTuple):
    """A switch, with the address that DHCP gives its management port."""

    hostname: str
    address: str


class ProvisioningView(NamedTuple):
    """What the zero-touch script of one OS must know."""

    url: str
    switches: list[ProvisionedSwitch]


class DrainSnippet(NamedTuple):
    """The commands that drain one switch, or that undrain it."""

    hostname: str
    action: str
    """`drain` or `undrain`."""
    path: str
    """Its path in a bundle."""
    text: str


@cache
def script_suffix(template: str) -> str:
    """Give the suffix of the file that a template prints: `.sh` for `sonic/load.sh.j2`."""
    return PurePosixPath(template.removesuffix(".j2")).suffix


def load_script_path(nos: str) -> str | None:
    """Give the path in a bundle of an OS's load script, if it has one."""
    template = config_support(nos).scripts.load
    return template and f"provisioning/{nos}/load{script_suffix(template)}"


def zero_touch_script_path(nos: str) -> str | None:
    """Give the path in a bundle of an OS's zero-touch script, if it has one."""
    template = config_support(nos).scripts.zero_touch
    return template and f"provisioning/{nos}/ztp{script_suffix(template)}"


def drain_path(nos: str, hostname: str, action: str) -> str | None:
    """Give the path in a bundle of a switch's snippet for `drain` or `undrain`, if its OS has one."""
    template = getattr(config_support(nos).scripts, action)
    return template and f"operations/{action}/{hostname}{script_suffix(template)}"


def loading_scripts(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each OS's load script and, with a management network, of its zero-touch script."""
    management = management_views(design)
    with placed_errors(design.spec.source):
        user_templates = user_templates_of(design)
        for nos, hostnames in configured_switches(design).items():
            scripts = config_support(nos).scripts
            variables: dict[str, object] = {"site": site_view(design), "options": design.intent.configs}
            if nos == "sonic":
                from fabricdesign.configs.platforms.sonic import live_change

                variables["sonic_live_change"] = inspect.getsource(live_change)
            if scripts.load:
                yield str(load_script_path(nos)), _render(scripts.load, variables, nos, user_templates)
            switches = [
                ProvisionedSwitch(hostname, management[hostname].address.partition("/")[0])
                for hostname in hostnames
                if hostname in management
            ]
            if scripts.zero_touch and switches and provisioning_url(design):
                variables["provisioning"] = ProvisioningView(provisioning_url(design), switches)
                yield str(zero_touch_script_path(nos)), _render(scripts.zero_touch, variables, nos, user_templates)


def drain_snippets(design: Design, only: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
    """Yield the path in a bundle and the text of each drain and undrain snippet."""
    for snippet in switch_snippets(design, only):
        yield snippet.path, snippet.text


def switch_snippets(design: Design, only: Collection[str] | None = None) -> Iterator[DrainSnippet]:
    """Yield the drain and undrain snippets of every switch, or of `only` these."""
    with placed_errors(design.spec.source):
        user_templates = user_templates_of(design)
        for switch in configured_views(design, only):
            yield from _snippets(switch, switch_variables(switch), user_templates)


def configs_and_snippets(design: Design, only: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the path in a bundle and the text of these switches' configs and snippets, working each view out once."""
    with placed_errors(design.spec.source):
        user_templates = user_templates_of(design)
        for switch in configured_views(design, only):
            variables = switch_variables(switch)
            for name, text in config_texts(switch, variables, user_templates).items():
                yield f"configs/{switch.hostname}/{name}", text
            for snippet in _snippets(switch, variables, user_templates):
                yield snippet.path, snippet.text


def _snippets(
    switch: SwitchView, variables: Mapping[str, object], user_templates: UserTemplates | None
) -> Iterator[DrainSnippet]:
    for action in ("drain", "undrain"):
        if template := getattr(config_support(switch.nos).scripts, action):
            path = str(drain_path(switch.nos, switch.hostname, action))
            text = _render(template, variables, switch.hostname, user_templates)
            yield DrainSnippet(hostname=switch.hostname, action=action, path=path, text=text)


def configured_switches(design: Design) -> dict[str, list[str]]:
    """List the switches that get a config, by their OS."""
    hostnames: dict[str, list[str]] = {}
    for network in design.networks.values():
        if not network.routing:
            continue
        refused = refusals(design, network)
        for switch in network.fabric.switches:
            if switch.name not in refused:
                hostnames.setdefault(switch.nos, []).append(switch.name)
    return hostnames


def _render(template: str, variables: Mapping[str, object], owner: str, user_templates: UserTemplates | None) -> str:
    if user_templates:
        return user_templates.render_template(template, variables, owner)
    return config_environment().get_template(template).render(variables)
