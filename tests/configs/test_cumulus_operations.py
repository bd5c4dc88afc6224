"""Cumulus Linux in service: logins, site services, BFD and the relay, and the scripts against a mock switch."""

import base64
import os
import shutil
import subprocess
from functools import cache

import pytest
import yaml
from support import design, parse_yaml, program, reference_module
from support.readers.cumulus import at, read, settings

from fabricdesign.configs.extra_lines import merge_extra_lines
from fabricdesign.configs.scripts import drain_snippets, loading_scripts
from fabricdesign.configs.support import platform_support
from fabricdesign.configs.switch_files import configured_views, render_switch
from fabricdesign.configs.views import OverlayPeer
from fabricdesign.intent.schema.configs import CUMULUS_VERSIONS, Configs

KEY = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(32)).decode()
SMALL = {
    "gpus": 12,
    "server": {"gpus": 1},
    "switch": "sn5610",
    "nos": "cumulus",
    "catalog": {"switches": [{"id": "sn5610", "cages": 4}]},
}
WHOLE = {
    "gpus": 48,
    "routing": {"load_balancing": "weighted"},
    "frontend": {"border": {"routers": 2}, "switch": "sn4700", "nos": "cumulus"},
    "management": {"nos": "cumulus"},
    "site": {
        "ntp": ["192.0.2.10", "ntp.example.com"],
        "dns": ["192.0.2.11"],
        "syslog": ["192.0.2.12"],
        # YAML 1.1 would read this name as a boolean.
        "admins": [{"name": "no", "ssh_keys": [f"ssh-ed25519 {KEY}"]}],
    },
}
HASH = "$6$salt$made.up/hash"
# Each tool logs its call, and fails if the call starts with $FAIL. `nv` keeps its revisions as lists of commands.
MOCK = r"""#!/bin/bash
cd "$SWITCH"
call="${0##*/} $*"
echo "$call" >>calls
[[ $FAIL && $call == "$FAIL"* ]] && exit 1
case $call in
"id -u") echo "$USER_ID" ;;
"hostname ") echo "$NAME" ;;
"getent shadow "*) grep "^$2:" shadow ;;
"install "*) cp "$3" sudoers ;;
"ip "*) echo "2: eth0    inet $ADDRESS/24 brd 0.0.0.0 scope global dynamic eth0" ;;
"logger "*ztp.sh*) echo "$*" >&2 ;;
"logger "*) cat >&2 ;;
"curl "*) source=${*: -1}; cp "served/${source#http://*/}" "${*: -2:1}" ;;
"nv config replace "*) cp "$3" staged ;;
"nv config patch "*) cat "$3" >>staged ;;
"nv config detach") cp applied pending ;;
"nv config show -o commands") cat applied ;;
"nv config apply --assume-yes") cp pending applied; cp applied "revision$(wc -l <calls)" ;;
"nv config apply --assume-no") echo "${WARNING:+$WARNING Declined apply after warnings}" ;;
"nv config save") cp applied saved ;;
"nv set "*) grep -qxF "$call" pending || echo "$call" >>pending ;;
"nv unset "*) grep -vF "nv set ${*:2} " pending >rest; mv rest pending ;;
esac
"""
TOOLS = ("nv", "id", "hostname", "getent", "install", "visudo", "chage", "ip", "logger", "curl")


@cache
def whole():
    return design(**SMALL | WHOLE)


@cache
def views():
    """The first switch of each network and role. Of the front end's leaves, it is one with a border router."""
    network_by_name = {s.name: n.name for n in whole().networks.values() for s in n.fabric.switches}
    found = {}
    for view in sorted(configured_views(whole()), key=lambda view: not view.border_peers):
        found.setdefault(f"{network_by_name[view.hostname]} {view.role}", view)
    return found


@cache
def scripts():
    hostnames = {view.hostname for view in views().values()}
    return dict(loading_scripts(whole())) | dict(drain_snippets(whole(), hostnames))


def files(role, version="5.16", **fields):
    return render_switch(views()[role]._replace(options=Configs(cumulus_version=version), **fields))


def commands(tree, path="nv set"):
    """Spell settings as `nv config show -o commands` does."""
    if not isinstance(tree, dict):
        return [f"{path} {tree}"]
    return [line for key, value in tree.items() for line in commands(value, f"{path} {key}")] or [path]


def with_commands(tree, lines):
    """Add `nv set` commands that each end in a value, or in a choice of action."""
    for line in lines:
        *keys, last, value = line.split()[2:]
        node = tree
        for key in keys:
            node = node.setdefault(key, {})
        node[last] = {value: {}} if last == "action" else value
    return tree


class Switch:
    def __init__(self, folder, role):
        self.folder = folder
        self.view = views()[role]
        self.config = files(role)["startup.yaml"]
        self.commands = commands(settings({"startup.yaml": self.config}))
        (folder / "bin").mkdir()
        self.write("mock", MOCK).chmod(0o755)
        for tool in TOOLS:
            (folder / "bin" / tool).symlink_to(folder / "mock")
        sed = f'#!/bin/bash\nexec {shutil.which("sed")} "${{@/#\\/etc/$SWITCH}}"\n'
        self.write("bin/sed", sed).chmod(0o755)
        self.write("os-release", 'NAME="Cumulus Linux"\nVERSION_ID=5.16.1\n')
        self.write("shadow", f"cumulus:{HASH}:20000:0:99999:7:::\n")
        self.write("startup.yaml", self.config)
        self.write("applied", "".join(f"{line}\n" for line in self.commands))
        self.write("pending", "nv set system hostname left-pending\n")
        self.write("calls", "")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def run(self, script, *arguments, **changes):
        variables = {"SWITCH": str(self.folder), "NAME": self.view.hostname, "USER_ID": "0", "FAIL": ""}
        variables["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        command = ["bash", self.write("script.sh", scripts()[script]), *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=variables | changes, capture_output=True, text=True, check=False
        )

    def load(self, *flags, **changes):
        return self.run("provisioning/cumulus/load.sh", *flags, "startup.yaml", **changes)

    def zero_touch(self, **changes):
        self.write(f"served/configs/{self.view.hostname}/startup.yaml", self.config)
        self.write("served/provisioning/cumulus/load.sh", scripts()["provisioning/cumulus/load.sh"])
        address = self.view.management.address.partition("/")[0]
        return self.run("provisioning/cumulus/ztp.sh", **{"NAME": "cumulus", "ADDRESS": address} | changes)

    def operate(self, action, **changes):
        return self.run(f"operations/{action}/{self.view.hostname}.sh", **changes)

    def is_untouched(self):
        return not any(path.name.startswith(("revision", "saved", "sudoers")) for path in self.folder.iterdir())


@pytest.fixture
def nvue():
    return reference_module("nos/nvue/validate.py")


@pytest.fixture
def leaf(tmp_path):
    return Switch(tmp_path, "gpu leaf")


@pytest.mark.sweep
@pytest.mark.parametrize("version", CUMULUS_VERSIONS)
def test_each_releases_schema_accepts_the_site_and_the_relay(nvue, version):
    assert nvue.check(files("management leaf", version)["startup.yaml"]) == []
    off = {"bfd": False, "graceful_restart": False, "link_damping": False}
    assert nvue.check(files("gpu spine", version, **off)["startup.yaml"]) == []


def test_a_replace_keeps_what_nvidias_validated_switch_has_from_the_factory(nvue):
    path = nvue.DATA.parents[2] / "running-configs/nvidia-era/2-4-3-200/yaml/oob-switch-01.yaml"
    theirs = nvue.plain(yaml.compose(path.read_text(), yaml.SafeLoader))[1]["set"]["system"]
    ours = settings(files("management leaf", "5.14"))["system"]
    for key in ("api", "ssh-server", "config", "control-plane", "wjh", "aaa.class", "aaa.role"):
        assert at(ours, key) == at(theirs, key) != {}
    assert ours["aaa"]["user"]["cumulus"] == {"role": "system-admin"}


def test_an_admin_has_a_key_and_no_password():
    user = at(settings(files("gpu leaf")), "system.aaa.user.no")
    assert user == {"role": "system-admin", "ssh": {"authorized-key": {"key1": {"type": "ssh-ed25519", "key": KEY}}}}


@pytest.mark.parametrize(("name", "words"), [("j.doe", "takes no dot"), ("snmp", "Cumulus Linux's own")])
def test_a_name_that_nvue_cannot_take_is_refused(name, words):
    built = design(**SMALL, site={"admins": [{"name": name, "ssh_keys": f"ssh-ed25519 {KEY}"}]})
    (problem,) = {problem for support in platform_support(built, built.gpu_network) for problem in support.refusals}
    assert words in problem.message
    assert problem.key == ("site", "admins", 0, "name")


@pytest.mark.parametrize(
    ("role", "vrf", "source"), [("gpu leaf", "mgmt", "eth0"), ("management leaf", "default", "lo")]
)
def test_services_are_reached_from_an_address_that_the_site_can_answer(role, vrf, source):
    old = settings(files(role, "5.14"))
    assert at(old, f"service.ntp.{vrf}.listen") == source
    assert list(at(old, f"service.ntp.{vrf}.server")) == WHOLE["site"]["ntp"]
    assert list(at(old, f"service.dns.{vrf}.server")) == ["192.0.2.11"]
    new = settings(files(role))
    assert at(new, "system.ntp.vrf") == vrf
    assert list(at(new, "system.ntp.listen")) == [source]
    assert at(new, "system.dns.server") == {"192.0.2.11": {"vrf": vrf}}
    assert at(new, "system.syslog.server")["192.0.2.12"]["vrf"] == vrf
    route_map = at(new, "vrf.default.router.rib.ipv4.fib-filter.protocol.bgp.route-map")
    loopback = at(new, f"router.policy.route-map.{route_map}.rule.10.set.source-ip")
    assert (loopback == views()[role].loopback) == (source == "lo")


def test_only_a_management_leaf_relays_dhcp_and_names_the_port():
    view = views()["management leaf"]
    relay = at(settings(files("management leaf")), "service.dhcp-relay.default")
    group = relay["server-group"][at(relay, "downstream-interface.vlan10.server-group-name")]
    assert list(group["server"]) == [view.dhcp_server]
    assert {peer.name for peer in view.peers} <= set(group["upstream-interface"])
    assert relay["agent"] == {"state": "enabled", "use-pif-circuit-id": {"state": "enabled"}}
    assert "service" not in settings(files("gpu leaf"))


def test_bfd_runs_on_links_and_more_slowly_between_loopbacks(nvue):
    peers = [OverlayPeer(hostname="spine", loopback="10.9.9.9", asn=65001)]
    old = files("gpu leaf", "5.14", overlay_peers=peers)
    new = files("gpu leaf", overlay_peers=peers)
    for group, interval_ms in (("FABRIC", 300), ("OVERLAY", 1000)):
        timers = {"detect-multiplier": 3, "min-rx-interval": interval_ms, "min-tx-interval": interval_ms}
        path = f"vrf.default.router.bgp.peer-group.{group}.bfd"
        assert at(settings(old), path) == {"enable": "on"} | timers
        assert at(settings(new), "router.bfd.profile")[at(settings(new), path)["profile"]] == timers
    assert at(settings(new), "router.bfd.state") == "enabled"
    assert nvue.check(old["startup.yaml"]) == nvue.check(new["startup.yaml"]) == []


@pytest.mark.parametrize(("is_on", "restart", "flaps"), [(True, "helper-only", 5), (False, "off", 0)])
def test_features_follow_the_intent_and_routes_always_wait_for_the_chip(is_on, restart, flaps):
    rendered = files("gpu spine", bfd=is_on, graceful_restart=is_on, link_damping=is_on)
    tree = settings(rendered)
    assert ("bfd" in rendered["startup.yaml"]) == is_on
    assert at(tree, "router.bgp.graceful-restart.mode") == restart
    assert at(tree, "system.link.flap-protection.threshold") == flaps
    assert at(tree, "router.bgp.wait-for-install") == "enabled"
    assert read(rendered).neighbors


def test_shellcheck_accepts_every_script(tmp_path):
    for path, text in scripts().items():
        (tmp_path / path.replace("/", "-")).write_text(text)
    command = [program("shellcheck", "shellcheck"), *tmp_path.iterdir()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "")


def test_loading_replaces_keeps_the_password_and_saves(leaf, nvue):
    result = leaf.load()
    assert result.returncode == 0, result.stderr
    verbs = [call.split()[2] for call in leaf.lines("calls") if call.startswith("nv config")]
    assert verbs == ["detach", "replace", "patch", "patch", "diff", "apply", "save"]
    staged = (leaf.folder / "staged").read_text()
    passwords = staged.removeprefix(leaf.config).removesuffix(leaf.config)
    assert parse_yaml(passwords) == [{"set": {"system": {"aaa": {"user": {"cumulus": {"hashed-password": HASH}}}}}}]
    assert nvue.check(passwords) == []
    assert HASH not in str(leaf.lines("calls")) + result.stdout + result.stderr
    assert leaf.lines("sudoers") == ["no ALL=(ALL) NOPASSWD:ALL"]
    assert [call for call in leaf.lines("calls") if call.startswith("chage")] == ["chage --maxdays -1 no"]


def test_users_are_found_in_a_file_that_has_extra_lines(leaf):
    extra = "system: {aaa: {user: {watcher: {role: nvue-monitor}}}}"
    leaf.write("startup.yaml", merge_extra_lines(leaf.config, extra, "yaml"))
    assert leaf.load().returncode == 0
    assert [call.split()[2] for call in leaf.lines("calls") if "getent" in call] == ["cumulus", "no", "watcher"]
    assert leaf.lines("sudoers") == ["no ALL=(ALL) NOPASSWD:ALL"]


def test_the_factorys_password_must_still_be_changed(leaf):
    leaf.write("shadow", f"cumulus:{HASH}:0:0:99999:7:::\n")
    assert "cumulus must still change its password" in leaf.load(NAME="cumulus").stderr
    assert "chage --lastday 0 cumulus" in leaf.lines("calls")


def test_a_switch_that_nobody_could_log_in_to_is_not_loaded(leaf):
    leaf.write("shadow", "cumulus:!:20000:0:99999:7:::\n")
    without_admins = files("gpu leaf", site=leaf.view.site._replace(admins=()))
    leaf.write("startup.yaml", without_admins["startup.yaml"])
    assert "nobody could log in" in leaf.load().stderr
    assert leaf.is_untouched()


@pytest.mark.parametrize(
    ("written", "changes", "words"),
    [
        ({}, {"USER_ID": "1000"}, "run it with sudo"),
        ({}, {"NAME": "other"}, "this is other and the file is for"),
        ({"os-release": "VERSION_ID=5.15.0\n"}, {}, "is for 5.16 and the switch runs 5.15"),
        ({"os-release": 'VERSION_ID="12"\n'}, {}, "not Cumulus Linux 5"),
        ({"startup.yaml": "<html>Not found</html>\n"}, {}, "is no startup.yaml"),
        ({"startup.yaml": "  version: Cumulus Linux 5.16.0\n  hostname: a\n"}, {}, "cut short"),
        ({}, {"FAIL": "visudo"}, "sudo refuses"),
        ({}, {"FAIL": "nv config replace"}, "NVUE refuses the file"),
        ({}, {"FAIL": "nv config patch"}, "NVUE refuses the file"),
        ({}, {"FAIL": "nv config apply"}, "NVUE did not apply"),
    ],
)
def test_a_load_that_fails_says_why_and_changes_nothing(leaf, written, changes, words):
    for name, text in written.items():
        leaf.write(name, text)
    result = leaf.load(**changes)
    assert result.returncode == 1
    assert words in result.stderr
    assert leaf.is_untouched()


def test_a_file_in_the_old_syntax_is_not_loaded_on_a_new_release(leaf):
    leaf.write("startup.yaml", files("gpu leaf", "5.14")["startup.yaml"])
    assert "is for 5.14 and the switch runs 5.16" in leaf.load().stderr


def test_a_switch_can_take_another_name_and_a_later_release_the_same_file(leaf):
    leaf.write("os-release", "VERSION_ID=5.17.0\n")
    assert leaf.load("--rename", NAME="other").returncode == 0


def test_zero_touch_loads_the_config_of_its_address(leaf):
    result = leaf.zero_touch()
    assert result.returncode == 0, result.stderr
    assert "CUMULUS-AUTOPROVISIONING" in scripts()["provisioning/cumulus/ztp.sh"]
    assert (leaf.folder / "staged").read_text().startswith(leaf.config)
    assert "nv config save" in leaf.lines("calls")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ADDRESS": "192.0.2.99"}, "eth0's address, 192.0.2.99"),
        ({"FAIL": "curl"}, "can't fetch"),
        ({"FAIL": "nv config apply"}, "failed"),
    ],
)
def test_zero_touch_fails_loudly_and_changes_nothing(leaf, changes, words):
    result = leaf.zero_touch(**changes)
    assert result.returncode == 1
    assert words in result.stderr
    assert leaf.is_untouched()


def prepended_as(tree):
    """List the AS that is prepended on each family of each session, or `{}` where there is none."""
    found = []
    for vrf in tree["vrf"].values():
        bgp = vrf["router"]["bgp"]
        for neighbor in at(bgp, "neighbor").values():
            holder = bgp["peer-group"][neighbor["peer-group"]] if "peer-group" in neighbor else neighbor
            for family in holder.get("address-family", {"ipv4-unicast": {}}).values():
                if family.get("state") != "disabled":
                    rule = at(tree, f"router.policy.route-map.{at(family, 'policy.outbound.route-map')}.rule.10")
                    found.append(at(rule, "set.as-path-prepend.as") if "permit" in at(rule, "action") else {})
    return found


@pytest.mark.sweep
@pytest.mark.parametrize("role", ["gpu leaf", "gpu spine", "frontend leaf", "management spine"])
def test_a_drain_lengthens_every_announcement_and_an_undrain_restores_the_config(tmp_path, nvue, role):
    switch = Switch(tmp_path, role)
    for _ in range(2):
        assert switch.operate("drain").returncode == 0
    added = [line for line in switch.lines("saved") if line not in switch.commands]
    header, step = parse_yaml(switch.config)
    assert all(asn == {} for asn in prepended_as(step["set"]))
    drained = with_commands(step["set"], added)
    assert {str(asn) for asn in prepended_as(drained)} == {str(switch.view.asn)}
    assert nvue.check(yaml.safe_dump([header, {"set": drained}])) == []

    for _ in range(2):
        assert switch.operate("undrain").returncode == 0
    assert switch.lines("saved") == switch.commands


def test_the_drains_map_is_applied_before_its_use_and_removed_after_it(leaf):
    leaf.operate("drain")
    leaf.operate("undrain")
    revisions = sorted(leaf.folder.glob("revision*"), key=lambda path: int(path.name.removeprefix("revision")))
    texts = [path.read_text() for path in revisions]
    states = [("route-map DRAIN rule" in text, "outbound route-map DRAIN" in text) for text in texts]
    assert states == [(True, False), (True, True), (True, False), (False, False)]


@pytest.mark.parametrize("action", ["drain", "undrain"])
def test_a_drain_leaves_another_switch_and_a_users_own_route_map_alone(leaf, action):
    assert "this is other" in leaf.operate(action, NAME="other").stderr
    leaf.write(
        "applied",
        (leaf.folder / "applied").read_text().replace("outbound route-map WEIGHTS", "outbound route-map MINE"),
    )
    assert "has the route map 'MINE'" in leaf.operate(action).stderr
    assert leaf.is_untouched()


def test_a_drain_that_nvue_refuses_does_not_report_success(leaf):
    result = leaf.operate("drain", FAIL="nv config apply")
    assert (result.returncode, result.stdout) == (1, "")
    assert leaf.lines("pending") == leaf.commands


@pytest.mark.parametrize("warning", ["", "switchd must restart."])
def test_a_live_load_agrees_to_no_warning(tmp_path, warning):
    switch = Switch(tmp_path, "gpu leaf")
    result = switch.load("--live", WARNING=warning)
    assert result.returncode == (1 if warning else 0)
    assert warning in result.stderr
    assert "nv config apply --assume-yes" not in switch.lines("calls")
    assert ("nv config save" in switch.lines("calls")) == (not warning)


def test_a_drained_leaf_is_not_told_to_wait_for_its_counters():
    for role, must_wait in (("gpu leaf", False), ("gpu spine", True)):
        assert ("Wait until" in scripts()[f"operations/drain/{views()[role].hostname}.sh"]) == must_wait
