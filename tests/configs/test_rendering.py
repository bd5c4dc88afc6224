"""However configs are rendered, whole or in slices, in the sandbox or out of it, the bytes are the same."""

import json

import pytest
from jinja2 import UndefinedError
from support import design

from fabricdesign.configs import render_configs, switch_files, view_building
from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.hosts.files import host_files, netplan_files, shared_host_files
from fabricdesign.configs.sandbox import TemplateSandbox
from fabricdesign.nos import configured_nos_names

SWITCHES = {"eos": "7060x6-64pe", "junos": "qfx5240-64od"}


@pytest.fixture(scope="module")
def built():
    frontend = {"switch": "sn4700", "storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}}
    return design(gpus=160, frontend=frontend, management={"switch": "sn2201"})


@pytest.mark.sweep
@pytest.mark.parametrize("nos", configured_nos_names())
def test_the_sandbox_prints_our_templates_the_same(nos, monkeypatch):
    made = design(gpus=136, server={"gpus": 1}, switch=SWITCHES.get(nos, "sn5600"), nos=nos)
    ours = list(render_configs(made))
    sandbox = TemplateSandbox({})
    monkeypatch.setattr(switch_files, "config_environment", lambda: sandbox)
    assert ours
    assert list(render_configs(made)) == ours


def test_braces_quotes_and_backslashes_are_printed_as_written():
    template = config_environment().from_string("{x} '\"\\n{{ value }}} {{ '{0}' }}")
    assert template.render(value="{y}") == "{x} '\"\\n{y}} {0}"


@pytest.mark.parametrize(
    "text", ["{{ typo }}", "{{ typo.real }}", "{{ value.typo }}", "{% if value.typo %}{% endif %}"]
)
def test_an_unknown_name_is_an_error(text):
    with pytest.raises(UndefinedError, match="typo"):
        config_environment().from_string(text).render(value=1)


def test_some_switches_get_what_they_get_among_all(built, monkeypatch):
    whole = list(render_configs(built))
    some = {switch for switch, _, _ in whole[::5]}
    monkeypatch.setattr(view_building, "_PORTS_AT_ONCE", 7)
    assert list(render_configs(built, some)) == [file for file in whole if file[0] in some]


def test_slices_of_the_hosts_add_up(built):
    names = sorted({name for network in built.networks.values() for name in network.fabric.names})
    sliced = [*shared_host_files(built), *netplan_files(built, names[::2]), *netplan_files(built, names[1::2])]
    assert sorted(sliced) == sorted(host_files(built))
    assert not list(netplan_files(built, ()))


def test_a_shared_sonic_profile_has_room_for_its_longest_cable():
    made = design(gpus=1024)
    files = {switch: text for switch, file, text in render_configs(made) if file == "config_db.json"}
    for switch in view_building.switch_views(made, made.gpu_network):
        tables = json.loads(files[switch.hostname])
        for port in switch.ports:
            profile = tables["BUFFER_PROFILE"][tables["BUFFER_PG"][f"{port.name}|{switch.qos.priority}"]["profile"]]
            assert int(profile["size"]) >= port.headroom_bytes
            assert int(profile["xoff"]) >= port.xoff_bytes
