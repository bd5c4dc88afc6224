"""Junos's scripts, run against a mock of its CLI."""

import base64
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from support import design, junos_cli, program, reference_module
from support.readers.junos import parse
from support.switch_configs import rendered

from fabricdesign.configs.provisioning import provisioning_url
from fabricdesign.configs.scripts import drain_snippets, loading_scripts
from fabricdesign.configs.view_building import management_views

_KEY = "ssh-ed25519 " + base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(32)).decode()
_FACTORY = ["set system ztp", "set interfaces re0:mgmt-0 unit 0 family inet dhcp"]
_ROOT = 'set system root-authentication encrypted-password "$6$root"'
_KEPT = [
    _ROOT,
    'set system license keys key "a b"',
    "set system login user net.ops uid 2001",
    'set system login user net.ops authentication encrypted-password "$6$console"',
]
_OLD_LOGINS = [
    'set system login user net.ops authentication ssh-rsa "ssh-rsa revoked"',
    "set system login user netxops class super-user",
    'set system login user netxops authentication encrypted-password "$6$other"',
    "set system tacplus-server 192.0.2.9 port 49",
]
_USED = [*_KEPT, *_OLD_LOGINS, "set protocols bgp group UPLINKS neighbor 192.0.2.1 peer-as 1"]
_TOOLS = {
    "cli": f'exec "{sys.executable}" -ISB "{junos_cli.__file__}" "$@"',
    "id": 'echo "${WHO-root}"',
    "logger": 'echo "$3" >>log',
    "curl": 'while [ "$1" != --output ]; do shift; done; cp "bundle/${3#"$URL"/}" "$2"',
}


@cache
def built():
    return design(
        switch="qfx5240-64od",
        gpus=16,
        topology={"min_spines": 2},
        management=True,
        frontend={"border": {"routers": 2}, "switch": "qfx5230-64cd"},
        site={"admins": [{"name": "net.ops", "ssh_keys": _KEY}]},
    )


@cache
def configs():
    return {name: files["junos.set"] for name, files in rendered(built()).items() if "junos.set" in files}


@cache
def scripts():
    return dict(loading_scripts(built())) | dict(drain_snippets(built(), configs()))


def statements(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


class Switch:
    """A folder with the mock's state, and the bundle that its mock of curl serves."""

    def __init__(self, folder, running):
        self.folder = folder
        self.write("running", "\n".join(running))
        for name, body in _TOOLS.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
        (folder / "tmp").mkdir()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    @property
    def running(self):
        return self.read("running").splitlines()

    def run(self, script, *arguments, **variables):
        self.write("script", scripts()[script])
        variables |= {"PATH": f"{self.folder}/bin:{os.defpath}", "TMPDIR": str(self.folder / "tmp")}
        result = subprocess.run(
            ["sh", "script", *arguments], cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert not list((self.folder / "tmp").iterdir()), "a copy of the password hashes is left behind"
        return result

    def load(self, text, *arguments, **variables):
        self.write("my junos.set", text)
        return self.run("provisioning/junos/load.sh", "my junos.set", *arguments, **variables)

    def zero_touch(self, address, served):
        for path, text in served.items():
            self.write(Path("bundle", path), text)
        return self.run("provisioning/junos/ztp.sh", ADDRESS=address, URL=provisioning_url(built()))


def without_admins(text):
    return "\n".join(line for line in text.splitlines() if " login " not in line)


def test_shellcheck_passes_every_script(tmp_path):
    for name in (
        "provisioning/junos/load",
        "provisioning/junos/ztp",
        "operations/drain/leaf001",
        "operations/undrain/leaf001",
    ):
        (tmp_path / name.replace("/", "-")).write_text(scripts()[f"{name}.sh"])
    result = subprocess.run([program("shellcheck", "shellcheck"), *tmp_path.iterdir()], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_a_new_switch_gets_a_root_password_that_nobody_has(tmp_path):
    added = set()
    for name in ("one", "two"):
        switch = Switch(tmp_path / name, _FACTORY)
        assert switch.load(configs()["leaf001"]).returncode == 0
        assert switch.running[:-1] == statements(configs()["leaf001"])
        assert "CN=leaf001" in switch.read("certificate")
        added.add(switch.running[-1])
    assert len(added) == 2
    for line in added:
        assert re.fullmatch(r'set system root-authentication encrypted-password "\$6\$\w{16}\$[\w.]{86}"', line)
    assert not any("root-authentication" in text for text in configs().values())


def test_a_load_replaces_all_but_the_secrets(tmp_path):
    switch = Switch(tmp_path, _USED)
    switch.write("certificate", "the site's")
    result = switch.load(configs()["leaf001"].replace("\n", "\r\n"), "5", WHO="net.ops")
    assert result.returncode == 0, result.stderr
    assert set(switch.running) == {*_KEPT, *statements(configs()["leaf001"])}
    assert "removes the user netxops" in result.stdout
    assert "removes the logins by tacplus-server" in result.stdout
    assert switch.read("certificate") == "the site's"
    assert switch.read("commit") == "commit confirmed 5 and-quit\n"


def test_a_config_without_admins_keeps_every_login(tmp_path):
    switch = Switch(tmp_path, _USED)
    text = without_admins(configs()["leaf001"])
    assert switch.load(text).returncode == 0
    assert set(switch.running) == {*_KEPT, *_OLD_LOGINS, *statements(text)}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"REFUSE": "maximum-ecmp"}, "1 errors"),
        ({"REFUSE": "configure exclusive"}, "Junos refused"),
        ({"REFUSE": "load override"}, "Junos refused"),
        ({"REFUSE": "commit check"}, "Junos refused"),
        ({"REFUSE": "commit and-quit"}, "Junos refused"),
        ({"REFUSE": "show configuration"}, "can't read the running config"),
        ({"REFUSE": "generate-key-pair"}, "can't make a certificate"),
        ({"WHO": "netxops"}, "would remove you"),
    ],
)
def test_a_failed_load_changes_nothing(tmp_path, variables, message):
    switch = Switch(tmp_path, _USED)
    result = switch.load(configs()["leaf001"], **variables)
    assert result.returncode == 1
    assert message in result.stderr
    assert switch.running == _USED


@pytest.mark.parametrize(
    ("running", "edit", "arguments", "message"),
    [
        (_FACTORY, without_admins, (), "nobody could log in"),
        (_USED, lambda text: "<html>", (), "not a junos.set"),
        (_USED, str, ("5; request system zeroize",), "whole number"),
        (["set system root-authentication encrypted-password /* SECRET-DATA */"], str, (), "super-user"),
    ],
)
def test_a_load_is_refused(tmp_path, running, edit, arguments, message):
    switch = Switch(tmp_path, running)
    result = switch.load(edit(configs()["leaf001"]), *arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert switch.running == running


def address_of(name):
    return management_views(built())[name].address.partition("/")[0]


def served():
    files = {f"configs/{name}/junos.set": text for name, text in configs().items()}
    return files | {"provisioning/junos/load.sh": scripts()["provisioning/junos/load.sh"]}


@pytest.mark.parametrize("name", ["leaf001", "spine002"])
def test_zero_touch_loads_the_config_of_its_address(tmp_path, name):
    switch = Switch(tmp_path, _FACTORY)
    result = switch.zero_touch(address_of(name), served())
    assert result.returncode == 0, result.stderr
    assert switch.running[:-1] == statements(configs()[name])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("stranger", "no Junos switch"),
        ("missing", "can't fetch"),
        ("another", "not the config of leaf001"),
        ("no admins", "nobody could log in"),
    ],
)
def test_zero_touch_fails_loudly_and_changes_nothing(tmp_path, fault, message):
    path = "configs/leaf001/junos.set"
    files = served()
    if fault == "missing":
        del files[path]
    elif fault == "another":
        files[path] = configs()["spine001"]
    elif fault == "no admins":
        files[path] = without_admins(files[path])
    switch = Switch(tmp_path, _FACTORY)
    result = switch.zero_touch("192.0.2.77" if fault == "stranger" else address_of("leaf001"), files)
    assert result.returncode == 1
    assert message in result.stderr
    assert message in switch.read("log")
    assert switch.running == _FACTORY


@pytest.mark.sweep
@pytest.mark.parametrize("marker", ["host-name leaf001", "host-name spine001", "group BORDER"])
def test_a_drain_lengthens_all_that_is_announced_and_undrain_restores_the_config(tmp_path, marker):
    name = next(name for name, text in configs().items() if marker in text)
    before = [_ROOT, *statements(configs()[name])]
    switch = Switch(tmp_path, before)
    assert switch.run(f"operations/drain/{name}.sh").returncode == 0

    added = switch.running[len(before) :]
    assert switch.running[: len(before)] == before
    assert reference_module("nos/junos/validate.py").check("\n".join(added)) == []
    root = parse("\n".join(switch.running))
    asn = root.one("routing-options autonomous-system")
    instances = [root, *root["routing-instances"].values()]
    groups = [group for instance in instances for group in instance.at("protocols bgp group").values()]
    assert len(groups) >= 2
    for group in groups:
        assert "vpn-apply-export" in group or "evpn" not in group["family"]
        for term in root["policy-options policy-statement"][group.one("export")]["term"].values():
            assert "reject" in term["then"] or term[f'then as-path-prepend "{asn} {asn} {asn}"'] == {}

    assert switch.run(f"operations/undrain/{name}.sh").returncode == 0
    assert switch.running == before


@pytest.mark.parametrize(
    ("name", "missing", "refused", "message"),
    [
        ("spine002", "ztp", "", "this is not spine002"),
        ("spine001", "OVERLAY", "", "no policy OVERLAY"),
        ("spine001", "ztp", "commit", "reported an error"),
    ],
)
def test_a_drain_that_would_not_work_fails(tmp_path, name, missing, refused, message):
    before = [_ROOT, *(line for line in statements(configs()["spine001"]) if missing not in line)]
    switch = Switch(tmp_path, before)
    result = switch.run(f"operations/drain/{name}.sh", REFUSE=refused)
    assert result.returncode == 1
    assert message in result.stderr
    assert switch.running == before
