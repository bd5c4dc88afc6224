"""accept.sh on a mock server, healthy and with each fault planted, and the table of ports that it reads."""

import csv
import json
import shutil
import subprocess
from functools import cache

import pytest
from support import design, program
from support.mock_server import MockServer

from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts.files import host_files
from fabricdesign.exports.subnets import subnet_view

ONE_RAIL = {"gpus": 2, "server": {"gpus": 1}}
INTENTS = {
    "nvidia": ONE_RAIL | {"nic": "cx7-osfp", "lossless": {"dscp": 9, "priority": 4}},
    "broadcom": ONE_RAIL | {"nic": "thor2-p1400gd", "switch": "sn5400"},
    "amd": ONE_RAIL | {"nic": "pollara-400", "switch": "sn5400"},
    "infiniband": ONE_RAIL | {"nic": "cx7-osfp", "transport": "infiniband"},
    "front-end": ONE_RAIL | {"nic": "cx7-osfp", "frontend": {"nic": "cx7-qsfp112-2p", "storage": {"nodes": 1}}},
    "planes": ONE_RAIL | {"nic": "cx8-c8180", "link_speed": "800G", "topology": {"planes": 2}},
    "both": ONE_RAIL | {"nic": "cx8-c8180", "link_speed": "800G", "transport": "infiniband", "frontend": {"links": 2}},
    "mixed": {
        "switch": "sn5400",
        "server_groups": [
            {"gpus": 8, "server": "mi300x-8gpu-generic", "nic": "cx7-osfp"},
            {"gpus": 8, "server": "mi300x-8gpu-generic", "nic": "pollara-400"},
        ],
        "gpus": 16,
    },
}
INTENTS |= {
    f"{name}-pfc-alone": INTENTS[name] | {"lossless": {"congestion_control": "none"}}
    for name in ("nvidia", "broadcom", "amd")
}


@cache
def built(name):
    on_cumulus = {} if INTENTS[name].get("transport") else {"nos": "cumulus"}
    return design(**INTENTS[name] | on_cumulus)


def table(made):
    return list(csv.DictReader(dict(host_files(made))["ports.tsv"].splitlines(), delimiter="\t"))


def subnet_numbers(made):
    """By host and port, the leaf's port number that ibsim and OpenSM are given."""
    return {tuple(node.description.split()): str(node.peers[1][1]) for node in subnet_view(made, 0, "opensm").adapters}


@cache
def sonic_aliases(made):
    """By switch and port, the alias in its config, which is what SONiC's lldpmgrd sends."""
    configs = {name: json.loads(text) for name, file, text in render_configs(made) if file == "config_db.json"}
    return {(name, port): row["alias"] for name, config in configs.items() for port, row in config["PORT"].items()}


def healthy(folder, intent, host="server0001"):
    made = built(intent)
    numbers = subnet_numbers(made) if made.fabric.protocol == "infiniband" else {}
    aliases = sonic_aliases(made)

    def neighbor(link):
        sent = aliases.get((link.b_device, link.b_port), link.b_port)
        return link.b_device, numbers.get((host, link.a_port), sent)

    return MockServer(folder, made, host).make_healthy(neighbor)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("intent", "host"),
    [
        *((name, "server0001") for name in INTENTS if name != "mixed"),
        ("mixed", "server0002"),
        ("front-end", "storage001"),
    ],
)
def test_a_healthy_host_passes_and_is_not_changed(tmp_path, intent, host):
    server = healthy(tmp_path, intent, host)
    result = server.run("accept.sh")
    assert (result.status, server.writes()) == (0, []), result.output
    assert f"{host} PASS" in result.output
    assert {port for port, _ in result.lines("ok")} == set(server.pci)


NET = "sys/class/net/rail0"
RDMA = "sys/class/infiniband/rdma_rail0"
FAULTS = [
    ("nvidia", f"{RDMA}/ports/1/link_layer", "Ethernet", "InfiniBand", "NIC mode"),
    ("nvidia", f"{NET}/device/device", "0x1021", "0x101b", "NIC mode"),
    ("nvidia", "cards/*", "2 2", "2 1", "firmware"),
    ("planes", "cards/*", "NUM_OF_PF 2", "NUM_OF_PF 1", "firmware"),
    ("nvidia", f"{NET}/speed", "400000", "200000", "speed"),
    ("nvidia", f"{NET}/carrier", "1", "0", "speed"),
    ("nvidia", f"{NET}/mtu", "9", "4", "MTU"),
    ("nvidia", "out/networkctl*", "leaf001 ", "leaf0012", "LLDP neighbor"),
    ("nvidia", "out/networkctl*", "swp1s0", "swp1s1", "LLDP neighbor"),
    ("nvidia", "out/networkctl*", "rail0", "", "LLDP neighbor"),
    ("nvidia", "out/ip -4*", "/31", "/24", "address"),
    ("front-end", "out/ip -4*lo", "/32", "/31", "address"),
    ("nvidia", "proc/sys/net/ipv4/conf/*/*", "1", "0", "failover"),
    ("nvidia", "out/mlnx_qos*", "state: dscp", "state: pcp", "PFC"),
    ("nvidia", "out/mlnx_qos*", "enabled     0", "enabled     1", "PFC"),
    ("nvidia", "out/mlnx_qos*", "prio:4", "prio:1", "PFC"),
    ("broadcom", "out/bnxtqos*", "enabled: 3", "enabled: none", "PFC"),
    ("broadcom", "out/bnxtqos*", "DSCP: 26", "DSCP: 24", "PFC"),
    ("amd", "out/nicctl show qos", ": 3\n-- card 1", ":\n-- card 1", "PFC"),
    ("amd", "out/nicctl show qos", ": DSCP", ": PCP", "PFC"),
    ("amd", "out/nicctl show qos", "26 ==> priority : 3", "26 ==> priority : 0", "PFC"),
    ("nvidia", f"{NET}/ecn/roce_np/enable/4", "1", "0", "DCQCN"),
    ("nvidia-pfc-alone", f"{NET}/ecn/roce_rp/enable/3", "0", "1", "DCQCN"),
    ("broadcom", "sys/kernel/config/bnxt_re/*/ports/1/cc/*", "0x1", "0", "DCQCN"),
    ("broadcom-pfc-alone", "sys/kernel/config/bnxt_re/*/ports/1/cc/*", "0", "0x1", "DCQCN"),
    ("amd", "out/nicctl show dcqcn", "Enabled", "Disabled", "DCQCN"),
    ("amd-pfc-alone", "out/nicctl show dcqcn", "Disabled", "Enabled", "DCQCN"),
    ("nvidia", f"{RDMA}/tc/1/traffic_class", "Global tclass=38\n", "", "traffic class"),
    ("broadcom", "sys/kernel/config/rdma_cm/*/ports/1/*", "104", "0", "traffic class"),
    ("amd", "etc/environment", "NVSHMEM_IB_TRAFFIC_CLASS=106", "", "traffic class"),
    ("broadcom", "etc/nccl.conf", "TC=106", "TC=96", "traffic class"),
    ("nvidia", "out/ping*", "3 received, 0%", "0 received, 100%", "ping"),
    ("infiniband", f"{RDMA}/ports/1/link_layer", "InfiniBand", "Ethernet", "NIC mode"),
    ("infiniband", f"{RDMA}/ports/1/state", "4: ACTIVE", "2: INIT", "state"),
    ("infiniband", f"{RDMA}/ports/1/rate", "400 Gb/sec (4X", "200 Gb/sec (2X", "speed"),
    ("infiniband", f"{RDMA}/ports/1/pkeys/0", "0x8001", "0x7fff", "partition"),
    ("infiniband", f"{RDMA}/node_desc", "server0001", "MT4129 ConnectX7", "description"),
    ("infiniband", "out/ibv_devinfo*", "active_mtu:\t\t4096 (5)", "active_mtu:\t\t2048 (4)", "MTU"),
    ("infiniband", "out/smpquery*nodedesc*", "leaf001", "leaf002", "neighbor"),
    ("infiniband", "out/smpquery*nodeinfo*", ".1\n", ".11\n", "neighbor"),
    ("infiniband", "out/sminfo*", "3 SMINFO_MASTER", "2 SMINFO_STANDBY", "manager"),
]


@pytest.mark.sweep
@pytest.mark.parametrize(("intent", "file", "old", "new", "check"), FAULTS)
def test_a_fault_fails_just_its_check(tmp_path, intent, file, old, new, check):
    server = healthy(tmp_path, intent)
    server.edit(file, old, new)
    result = server.run("accept.sh")
    assert (result.status, {name for _, name in result.lines("FAIL")}) == (1, {check}), result.output


def test_a_missing_port_and_a_route_by_another_port_fail(tmp_path):
    server = healthy(tmp_path, "front-end")
    shutil.rmtree(tmp_path / "sys/class/net/fe2")
    for answer in tmp_path.glob("out/ip -o route*"):
        answer.write_text(answer.read_text().replace("dev rail0", "dev fe1"))
    assert server.run("accept.sh").lines("FAIL") == [("rail0", "route"), ("fe2", "NIC mode")]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("intent", "tools", "checks"),
    [
        (
            "nvidia",
            "mlxconfig mlnx_qos networkctl ip ping",
            {"firmware", "PFC", "LLDP neighbor", "address", "route", "ping"},
        ),
        ("broadcom", "bnxtqos dcb", {"PFC"}),
        ("amd", "nicctl", {"PFC", "DCQCN"}),
        ("infiniband", "ibv_devinfo smpquery sminfo", {"MTU", "neighbor", "manager"}),
    ],
)
def test_a_check_whose_tool_is_missing_fails_or_is_silent_never_passes(tmp_path, intent, tools, checks):
    server = healthy(tmp_path, intent)
    for script in ("exit 1", "exit 0", None):
        for tool in tools.split():
            server.write(f"bin/{tool}", f"#!/bin/sh\n{script}\n")
            if script is None:
                (tmp_path / "bin" / tool).unlink()
        result = server.run("accept.sh")
        assert result.status in (1, 3) and not checks & {name for _, name in result.lines("ok")}, result.output
    assert (result.status, {name for _, name in result.lines("UNCHECKED")}) == (3, checks)
    assert "INCOMPLETE" in result.output


def test_broadcom_is_read_with_dcb_where_it_has_no_bnxtqos(tmp_path):
    server = healthy(tmp_path, "broadcom")
    (tmp_path / "bin/bnxtqos").unlink()
    assert server.run("accept.sh").status == 0
    server.edit("out/dcb pfc*", "3:on", "3:off")
    assert server.run("accept.sh").lines("FAIL") == [("rail0", "PFC")]


def test_dcqcn_of_the_kernels_broadcom_driver_is_read_in_debugfs(tmp_path):
    server = healthy(tmp_path, "broadcom")
    shutil.rmtree(tmp_path / "sys/kernel/config/bnxt_re")
    assert server.run("accept.sh").lines("UNCHECKED") == [("rail0", "DCQCN")]
    server.write(f"sys/kernel/debug/bnxt_re/{server.pci['rail0']}/cc_config/enable_cc", "1\n")
    assert server.run("accept.sh").status == 0


@pytest.mark.parametrize("switch", ["sn5600", "7060x6-64pe"])
def test_sonic_is_known_by_the_alias_in_its_config(switch):
    made = design(gpus=16, switch=switch, nos="sonic")
    links = {(link.a_device, link.a_port): link for link in made.fabric.iter_links()}
    for row in table(made):
        link = links[row["host"], row["port"]]
        assert row["leaf_port"] == sonic_aliases(made)[link.b_device, link.b_port] != link.b_port


def test_cumulus_is_known_by_the_name_in_its_config():
    made = design(**ONE_RAIL, nos="cumulus", naming={"leaf": "leaf{n}.hall1"})
    (config,) = (text for name, _, text in render_configs(made) if name == "leaf1.hall1")
    assert {row["leaf"] for row in table(made)} == {"leaf1-hall1"} and 'hostname: "leaf1-hall1"' in config


def test_a_peer_is_in_the_same_tenant_and_rail_and_on_another_leaf():
    tenants = [{"name": "red", "servers": "1-4"}, {"name": "blue", "servers": 5}]
    made = design(gpus=10, server={"gpus": 2}, topology={"servers_per_leaf": 2}, tenants=tenants)
    by_address = {row["address"]: row for row in table(made)}
    for row in by_address.values():
        if row["host"] == "server0005":
            assert row["peer"] == "-"
        else:
            peer = by_address[row["peer"]]
            assert peer["port"] == row["port"] and peer["leaf"] != row["leaf"] and peer["host"] != "server0005"


@pytest.mark.parametrize("intent", ["mixed", "both", "infiniband"])
def test_shellcheck_passes_both_scripts(intent):
    files = dict(host_files(built(intent)))
    for name in ("accept.sh", "nic-mode.sh"):
        result = subprocess.run(
            [program("shellcheck", "shellcheck"), "-"], input=files[name], capture_output=True, text=True
        )
        assert not result.returncode, result.stdout
