"""NVIDIA Air: the topology against NVIDIA's sample and the configs, and the scripts against the SDK and mocks."""

import json
import runpy
import subprocess
from dataclasses import fields
from functools import cache
from urllib.parse import urlparse
from uuid import UUID

import networkx as nx
import pytest
import yaml
from support import program, reference, reference_module
from support.exported import ends, export, exported

CUMULUS = {"switch": "sn5600", "nos": "cumulus"}
CASES = {
    "whole": {"gpus": 16, "topology": {"leaves": 2}, "routing": {"load_balancing": "spray"}}
    | {"site": {"syslog": ["192.0.2.9"]}, "naming": {"leaf": ["Leaf.1", "Leaf.2"]}, "management": True}
    | {"frontend": {**CUMULUS, "storage": {"nodes": 1}, "border": {"routers": 1}}},
    "slice": {"gpus": 512, "switch": "sn4700", "tenants": [{"name": "a", "servers": "1-8"}, {"name": "b"}]},
    "three-tiers": {"gpus": 1024, "switch": "sn4700"},
}


@cache
def air(name):
    return export(**CUMULUS | CASES[name])


def content(case, network="gpu"):
    return json.loads(case.files[f"air/{network}/topology.json"])["content"]


def switch_configs(case, network="gpu"):
    nodes = content(case, network)["nodes"]
    paths = {name: f"air/{network}/nodes/{name}/startup.yaml" for name in nodes if "cumulus" in nodes[name]["os"]}
    return {name: case.files[path] for name, path in paths.items()}


def wired(case):
    links = [link for link in content(case)["links"] if link[1] != "unconnected"]
    return [tuple(end[key] for end in link for key in ("node", "interface")) for link in links]


def test_the_topology_has_the_shape_of_nvidias_sample():
    sample = json.loads(reference("running-configs/nvidia-era/2-4-3-200/air-topology.json").read_text())
    ours = json.loads(air("whole").files["air/gpu/topology.json"])
    assert ours.keys() == sample.keys() and ours["content"].keys() <= sample["content"].keys()
    for node in ours["content"]["nodes"].values():
        assert all(type(value) is type(sample["content"]["nodes"]["core-01"][key]) for key, value in node.items())
    assert all(link[0].keys() <= sample["content"]["links"][0][0].keys() for link in ours["content"]["links"])


def test_a_small_fabric_is_whole():
    case = air("whole")
    planned = [ends(link) for link in case.links if link["network"] == "gpu"]
    assert wired(case) == [tuple(name.replace("Leaf.", "leaf-") for name in link) for link in planned]


@pytest.mark.parametrize("name", ["slice", "three-tiers"])
def test_a_slice_fits_a_trial_account_and_joins_different_servers_through_every_tier(name):
    case = air(name)
    nodes = content(case)["nodes"]
    assert sum(node["cpu"] for node in nodes.values()) <= 52
    assert sum(node["memory"] for node in nodes.values()) <= 52 * 1024
    assert set(wired(case)) < set(map(ends, case.links))
    graph = nx.Graph(link[::2] for link in wired(case))
    assert set(graph) == set(nodes) and nx.is_connected(graph)
    assert {case.devices[node]["role"] for node in nodes} == {device["role"] for device in case.devices.values()}
    servers = nodes.keys() & set(case.servers)
    assert len(servers) >= 4 and all(f"air/gpu/nodes/{server}/netplan.yaml" in case.files for server in servers)
    assert "gpu network: is a slice" in case.files["air/refused.txt"]


@pytest.mark.parametrize(("name", "network"), [("whole", "gpu"), ("whole", "frontend"), ("slice", "gpu")])
def test_every_port_that_a_config_makes_exists_once(name, network):
    case = air(name)
    links = content(case, network)["links"]
    ports = [(end["node"], end["interface"]) for link in links for end in link if end != "unconnected"]
    assert len(ports) == len(set(ports))
    for switch, text in switch_configs(case, network).items():
        present = {port for node, port in ports if node == switch}
        for port, settings in yaml.load(text, yaml.CSafeLoader)[1]["set"]["interface"].items():
            if breakout := settings.get("link", {}).get("breakout"):
                count = 0 if "disabled" in breakout else int(next(iter(breakout))[:-1])
                assert port not in present and {f"{port}s{slot}" for slot in range(count)} <= present
            elif port.startswith("swp"):
                assert port in present


def test_the_configs_pass_nvues_schema_and_keep_to_airs_management_network():
    case = air("whole")
    for text in switch_configs(case).values():
        assert reference_module("nos/nvue/validate.py").check(text) == []
        config = yaml.load(text, yaml.CSafeLoader)[1]["set"]
        assert config["interface"]["eth0"]["ipv4"].keys() == {"dhcp-client"}
        assert "adaptive-routing" not in text and "192.0.2.9" not in text and "roce" in config["qos"]
    assert "adaptive routing is left out" in case.files["air/refused.txt"]


def test_other_systems_are_refused():
    case = exported("junos")
    assert "gpu network" in case.refused("air") and "air/gpu/topology.json" not in case.files


@pytest.mark.parametrize(("silent_failures", "status"), [(0, 0), (2, 0), (6, 1)])
def test_the_load_script_saves_only_what_was_applied(tmp_path, silent_failures, status):
    case = air("whole")
    script = tmp_path / "load.sh"
    script.write_text(case.files["air/gpu/nodes/leaf-1/load.sh"])
    subprocess.run([program("shellcheck", "shellcheck"), script], check=True)
    mocks = f"""sleep() {{ :; }}
    nv() {{
        echo "$*" >> calls
        [ "$2" = show ] && [ "$(grep -c apply calls)" -gt {silent_failures} ] &&
            echo "nv set router bgp router-id {case.devices["Leaf.1"]["loopback"]}"
        return 0
    }}
    . ./load.sh"""
    assert subprocess.run(["sh", "-c", mocks], cwd=tmp_path, capture_output=True).returncode == status
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls[0] == "config patch ./startup.yaml"
    assert calls.count("config apply --assume-yes") == min(silent_failures + 1, 6)
    assert ("config save" in calls) == (status == 0)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Run launch.py on the real SDK, with every HTTP request answered here. Return what it sent."""
    pytest.importorskip("air_sdk")
    import requests
    from air_sdk.endpoints import images, node_instructions, nodes, simulations

    case = air("whole")
    for path, text in case.files.items():
        if path.startswith("air/"):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
    sent = []

    def record(model, **values):
        blanks = {"str": "x", "int": 0, "bool": False, "datetime": "2026-01-01T00:00:00Z", "list[str]": []}
        blanks |= {"dict[str, Any]": {}} | dict.fromkeys(("Simulation", "Image", "Node"), str(UUID(int=0)))
        return {field.name: blanks.get(field.type) for field in fields(model)} | values

    def answer(method, path, body):
        simulation = record(simulations.Simulation, id="sim", state="INACTIVE")
        if path.endswith("/images/"):
            names = ("cumulus-vx-5.16.1", "cumulus-vx-5.16.4", "cumulus-vx-5.18.0", "generic/ubuntu2404")
            size = {"cpu": 1, "memory": 1, "storage": 1}
            results = [record(images.Image, name=name, minimum_resources=size) for name in names]
        elif path.endswith("/nodes/"):
            results = [record(nodes.Node, id=f"id-{name}", name=name) for name in content(case)["nodes"]]
        elif path.endswith("/instructions/"):
            return 201, record(node_instructions.NodeInstruction, data=body["data"] | {"executor": "file"})
        else:
            return 201 if method == "POST" else 200, simulation
        return 200, {"count": len(results), "next": None, "previous": None, "results": results}

    def send(_adapter, request, **_options):
        path = urlparse(request.url).path
        body = json.loads(request.body) if request.body else None
        if request.method != "GET":
            sent.append((path, body))
        response = requests.Response()
        response.status_code, data = answer(request.method, path, body)
        response._content = json.dumps(data).encode()
        response.request = request
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.setenv("AIR_API_KEY", "mock")
    monkeypatch.setattr("sys.argv", ["launch.py", "gpu"])

    def run():
        runpy.run_path(str(tmp_path / "air/launch.py"), run_name="__main__")
        return sent

    return run


@pytest.mark.slow
def test_the_sdk_imports_the_topology_and_gives_each_node_its_files_before_the_start(launch):
    case = air("whole")
    (_, imported), *instructions, (last_path, _) = launch()
    assert imported["content"]["links"] == content(case)["links"]
    assert {node["os"] for node in imported["content"]["nodes"].values()} == {"cumulus-vx-5.16.4", "generic/ubuntu2404"}
    assert last_path.endswith("/sim/start/")
    files = {body["node"]: body["data"]["files"][0]["content"] for _, body in instructions}
    assert files.keys() == {f"id-{name}" for name in content(case)["nodes"]}
    assert files["id-leaf-1"] == switch_configs(case)["leaf-1"]
    assert files["id-server0001"] == case.files["air/gpu/nodes/server0001/netplan.yaml"]


@pytest.mark.slow
def test_a_release_that_air_lacks_is_named(launch, tmp_path):
    topology = tmp_path / "air/gpu/topology.json"
    topology.write_text(topology.read_text().replace("5.16.0", "5.14.0"))
    with pytest.raises(SystemExit, match=r"no Cumulus VX 5\.14, only: cumulus-vx-5\.16\.1"):
        launch()
