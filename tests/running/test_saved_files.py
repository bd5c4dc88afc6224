"""Configs as people save them give the same switches as clean ones, with the lines where they stand."""

import json
from dataclasses import asdict
from functools import cache

import pytest
from support import design, reference

from fabricdesign.checks.design_review import rules_in
from fabricdesign.configs import render_configs
from fabricdesign.errors import InputError
from fabricdesign.existing.configs.review import ConfigOptions, review_running_configs
from fabricdesign.existing.configs.topics import QOS_TOPICS, ROUTING_TOPICS
from fabricdesign.running import batches
from fabricdesign.running.files import read_switches
from fabricdesign.running.links import link_switches

SYSTEMS = {
    "sonic": {"switch": "sn4700"},
    "cumulus": {"switch": "sn4700", "nos": "cumulus"},
    "eos": {"switch": "7060dx5-64s"},
    "junos": {"switch": "qfx5230-64cd"},
    "frr": {"switch": "sn4700", "nos": "frr"},
}
PROMPTS = {
    "config_db.json": "admin@{}:~$ show runningconfiguration all",
    "frr.conf": "admin@{}:~$ vtysh -c 'show running-config'",
    "startup.yaml": "cumulus@{}:mgmt:~$ nv config show",
    "startup-config": "{}#show running-config",
    "junos.set": "{{master:0}}\nnetops@{}> show configuration | display set | no-more",
}


@cache
def built(nos):
    return design(gpus=16, topology={"min_spines": 2, "servers_per_leaf": 1, "style": "tor"}, **SYSTEMS[nos])


@cache
def texts(nos):
    return {(switch, name): text for switch, name, text in render_configs(built(nos)) if name in PROMPTS}


def saved(folder, nos, encode=str.encode):
    for (switch, name), text in texts(nos).items():
        (folder / switch).mkdir(parents=True, exist_ok=True)
        (folder / switch / name).write_bytes(encode(text))
    return folder


def addresses(read):
    return {
        (switch.name, port.name, address.value)
        for switch in read.switches
        for port in switch.ports.values()
        for address in port.addresses
    }


def assert_lines_are_right(read, file):
    lines = file.read_bytes().decode().split("\n")
    values = [address for switch in read.switches for port in switch.ports.values() for address in port.addresses]
    assert values
    assert all(address.value.partition("/")[0] in lines[address.line - 1] for address in values)


@pytest.mark.parametrize("nos", SYSTEMS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_alike(tmp_path, nos, encoding):
    clean = read_switches([saved(tmp_path / "clean", nos)])
    windows = saved(tmp_path / "windows", nos, lambda text: text.replace("\n", "\r\n").encode(encoding))
    assert addresses(read_switches([windows])) == addresses(clean) != set()


@pytest.mark.parametrize("nos", SYSTEMS)
def test_one_session_with_every_switch_pagers_and_other_commands_reads_alike(tmp_path, nos):
    session = ["=~=~=~=~=~=~=~=~=~=~=~= PuTTY log 2026.01.05 10:00:00 =~=~=~=~=~=~=~=~=~=~=~=", "Last login: today"]
    for (switch, name), text in texts(nos).items():
        lines = text.splitlines()
        for paused in range(20, len(lines), 24):
            lines[paused] = f"\x1b[7m --More-- \x1b[27m\r          \r{lines[paused]}"
        session += [f"{switch}#show clock", "Mon Jan  5 10:00:00 2026", PROMPTS[name].format(switch), *lines]
    file = tmp_path / "putty.log"
    file.write_bytes("\r\n".join([*session, "leaf001#exit", "Connection to leaf001 closed.", ""]).encode())
    read = read_switches([file])
    assert addresses(read) == addresses(read_switches([saved(tmp_path / "clean", nos)]))
    assert all(switch.is_whole and not switch.unread for switch in read.switches)
    assert (read.problems, read.notices) == ((), ())
    assert_lines_are_right(read, file)


@pytest.mark.parametrize("nos", SYSTEMS)
def test_links_and_tiers_are_the_designs(tmp_path, nos):
    network = link_switches(read_switches([saved(tmp_path, nos)]).switches)
    fabric = built(nos).fabric
    tiers = {switch.name: switch.tier for switch in fabric.switches}
    planned = {
        frozenset((f"{link.a_device}:{link.a_port}", f"{link.b_device}:{link.b_port}"))
        for link in fabric.iter_links()
        if link.a_device in tiers
    }
    assert {frozenset((str(link.a), str(link.b))) for link in network.links} == planned
    assert network.tiers == tiers


def test_descriptions_give_the_links_of_an_unnumbered_fabric_only_where_both_ends_agree(tmp_path):
    unnumbered = design(gpus=16, topology={"min_spines": 2}, routing={"unnumbered": True}, **SYSTEMS["eos"])
    for switch, _, text in render_configs(unnumbered):
        stale = text.replace("description spine002:", "description spine009:")
        (tmp_path / f"{switch}.cfg").write_text(stale)
    links = link_switches(read_switches([tmp_path]).switches).links
    assert len(links) == sum(link.b_device == "spine001" for link in unnumbered.fabric.iter_links())
    assert {link.basis for link in links} == {"descriptions"}


def test_sonic_s_two_files_find_each_other_in_a_flat_folder_and_under_the_factory_s_name(tmp_path):
    for (switch, name), text in texts("sonic").items():
        factory_named = text.replace(f'"hostname": "{switch}"', '"hostname": "sonic"')
        (tmp_path / f"{switch}_{name}").write_text(factory_named.replace(f"hostname {switch}", "hostname sonic"))
    read = read_switches([tmp_path])
    assert {switch.name: len(switch.files) for switch in read.switches} == {name: 2 for name, _ in texts("sonic")}


@pytest.mark.parametrize("wrapping", ["# SONiC Software Version: 202505\n\n{}", "```json\n{}```\n"])
def test_json_under_comments_or_in_a_code_fence_is_read(tmp_path, wrapping):
    file = tmp_path / "leaf001"
    file.write_text(wrapping.format(texts("sonic")["leaf001", "config_db.json"]))
    assert_lines_are_right(read_switches([file]), file)


def test_of_dated_backups_the_newest_is_read(tmp_path):
    for day in ("2026-01-05", "2026-02-05"):
        (tmp_path / f"leaf001_{day}.cfg").write_text(texts("eos")["leaf001", "startup-config"])
    read = read_switches([tmp_path])
    assert [switch.files for switch in read.switches] == [(str(tmp_path / "leaf001_2026-02-05.cfg"),)]
    assert (len(read.notices), read.problems) == (1, ())


@pytest.mark.parametrize("spare", ["leaf001.cfg.bak", "leaf001-startup.cfg", "old/leaf001.cfg", "leaf001 copy.cfg"])
def test_a_spare_copy_is_not_read_and_is_a_problem_only_if_it_disagrees(tmp_path, spare):
    text = texts("eos")["leaf001", "startup-config"]
    (tmp_path / "old").mkdir()
    (tmp_path / "leaf001.cfg").write_text(text)
    for copy, problems in (("! saved\n" + text, 0), (text.replace("maximum-paths", "! maximum-paths"), 1)):
        (tmp_path / spare).write_text(copy)
        read = read_switches([tmp_path])
        assert [switch.files for switch in read.switches] == [(str(tmp_path / "leaf001.cfg"),)]
        assert len(read.problems) == problems


def test_of_a_session_s_running_and_startup_configs_the_running_one_is_read(tmp_path):
    startup = texts("eos")["leaf001", "startup-config"]
    running = startup.replace("maximum-paths", "! maximum-paths")
    (tmp_path / "leaf001.log").write_text(f"leaf001#sh run\n{running}leaf001#sh start\n{startup}leaf001#")
    read = read_switches([tmp_path])
    assert read.switches[0].routing.bgp[""].max_paths.value == 1
    assert "other settings" in read.problems[0].message


@pytest.mark.parametrize("content", ["", "% Invalid input\n", "Welcome\n" * 9 + "leaf009>show run\n% Invalid input\n"])
def test_a_failed_backup_is_a_problem(tmp_path, content):
    (tmp_path / "leaf001.cfg").write_text(texts("eos")["leaf001", "startup-config"])
    (tmp_path / "leaf009.cfg").write_text(content)
    assert [problem.file for problem in read_switches([tmp_path]).problems] == [str(tmp_path / "leaf009.cfg")]


def test_two_switches_with_one_host_name_are_both_read(tmp_path):
    for name in ("leaf001", "leaf002"):
        text = texts("eos")[name, "startup-config"]
        (tmp_path / f"{name}.cfg").write_text(text.replace("hostname leaf002", "hostname leaf001"))
    read = read_switches([tmp_path])
    assert {switch.name for switch in read.switches} == {"leaf001", "leaf002"}
    assert [problem.file for problem in read.problems] == [str(tmp_path / "leaf002.cfg")]


def test_a_broken_or_foreign_config_in_a_folder_is_a_problem_and_a_readme_is_none(tmp_path):
    saved(tmp_path, "sonic")
    (tmp_path / "README.md").write_text("Nightly backups.")
    (tmp_path / "router.cfg").write_text("hostname edge\ninterface GigabitEthernet0/0\n ip address dhcp\n")
    broken = texts("sonic")["spine002", "config_db.json"].replace('"lanes":', '"lanes"=')
    (tmp_path / "spine002/config_db.json").write_text(broken)
    read = read_switches([tmp_path])
    assert {problem.file for problem in read.problems} == {
        str(tmp_path / "router.cfg"),
        str(tmp_path / "spine002/config_db.json"),
    }
    assert read.other_files == (tmp_path / "README.md",)


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02\xff" * 99, json.dumps({"a": 1}).encode(), b"a,b\n1,2\n"])
def test_a_named_file_that_is_no_config_gets_the_list_of_formats(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="EOS, NX-OS, Junos"):
        read_switches([tmp_path / "file"])


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("folder", "dialect", "switches", "links"),
    [
        ("juniper-jvd/ai-backend", "junos", 8, 32),
        ("juniper-jvd/five-stage", "junos", 15, 26),
        ("cisco-srv6-ai-fabric/plane0", "sonic", 12, 32),
        ("arista-avd/single-dc-l3ls", "eos", 8, 8),
        ("nvidia-era/2-4-3-200/nv-set", "nvue-set", 4, 0),
        ("microsoft-sdn/nexus3132", "nxos", 2, 0),
    ],
)
def test_others_sets_have_the_links_that_their_addresses_give(folder, dialect, switches, links):
    read = read_switches([reference(f"running-configs/{folder}")])
    assert [switch.dialect for switch in read.switches] == [dialect] * switches
    assert sum(link.basis == "addresses" for link in link_switches(read.switches).links) == links


@pytest.mark.parametrize("nos", ["sonic", "junos"])
def test_workers_give_the_switches_and_errors_that_one_process_does(tmp_path, monkeypatch, nos):
    saved(tmp_path, nos)
    (tmp_path / "broken.conf").write_text("system {\n}\n}\n")
    alone = read_switches([tmp_path])
    monkeypatch.setattr(batches, "FEWEST_FOR_WORKERS", 1)
    monkeypatch.setattr(batches, "BATCH_SWITCHES", 2)
    monkeypatch.setattr(batches, "usable_cores", lambda: 2)
    shared = read_switches([tmp_path])

    def contents(switch):
        ports = [port._replace(qos=port.qos and asdict(port.qos)) for port in switch.ports.values()]
        return switch.name, ports, switch.routing, len({port.qos for port in switch.ports.values()})

    assert list(map(contents, shared.switches)) == list(map(contents, alone.switches))
    assert shared.problems == alone.problems
    assert [problem.position.line for problem in shared.problems] == [3]


@pytest.mark.slow
def test_a_second_process_gives_the_findings_that_one_process_does(monkeypatch):
    paths = [reference("running-configs")]
    alone = review_running_configs(paths, ConfigOptions()).findings
    monkeypatch.setattr(batches, "FEWEST_FOR_WORKERS", 1)
    monkeypatch.setattr(batches, "usable_cores", lambda: 2)
    assert review_running_configs(paths, ConfigOptions()).findings == alone
    found = {finding.rule for finding in alone}
    for topics in (QOS_TOPICS, ROUTING_TOPICS):
        assert any(rule.name in found for topic in topics for rule in rules_in(topic))
