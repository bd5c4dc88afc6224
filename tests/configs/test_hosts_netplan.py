"""The hosts' netplan files: through netplan, back against the links, and in a kernel under systemd-networkd."""

import os
import subprocess
from functools import cache
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
from support import design, parse_yaml, program

from fabricdesign.configs.hosts.files import host_files
from fabricdesign.model import ip_text

FRONTEND = {"storage": {"nodes": 1, "links": 4}, "border": {"routers": 2}}
INTENTS = {
    "rails": {"routing": {"mtu": 4300, "unnumbered": True}, "addressing": {"prefix": "172.16.0.0/12"}},
    "planes": {"link_speed": "800G", "server": "dgx-b300", "frontend": FRONTEND, "management": True},
    "rail-only": {"server": {"gpus": 2}, "topology": {"style": "rail-only", "servers_per_leaf": 4}},
    "named": {"server": {"gpus": 2}, "naming": {"interface": ["ens1.a", "on"]}, "topology": {"grow_to": 32}},
    "infiniband": {"transport": "infiniband", "frontend": FRONTEND},
}
NETWORKD = Path("/lib/systemd/systemd-networkd")


@cache
def built(name):
    made = design(gpus=16, **INTENTS[name])
    return made, dict(host_files(made))


def planned(made):
    """By host and port: its network, address, gateway, MTU and plane."""
    hosts = {}
    for network in made.networks.values():
        fabric = network.fabric
        for row, link in enumerate(fabric.iter_links() if network.routing and network.name != "management" else ()):
            if fabric.devices[fabric.links.a[row]].role in ("server", "storage"):
                links = network.routing.links
                plane = fabric.plane[fabric.links.b[row]]
                ends = ip_text(links.a_ip[row]), ip_text(links.b_ip[row])
                hosts.setdefault(link.a_device, {})[link.a_port] = (network.name, *ends, links.b_mtu[row], plane)
    return hosts


def isolated(script, folder):
    """With a network, a /run and processes of its own, all of which end with the script."""
    command = [program("unshare", "util-linux"), "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("namespaces need root")
    # Netplan runs under the system's Python, not the virtual environment's.
    environment = os.environ | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    command += ["sh", "-ec", f"mount -t tmpfs none /run\n{script}"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)


def generate(folder, *texts):
    program("netplan", "netplan.io")
    (folder / "etc/netplan").mkdir(parents=True)
    for number, text in enumerate(filter(None, texts)):
        (folder / f"etc/netplan/6{number}.yaml").touch(0o600)
        (folder / f"etc/netplan/6{number}.yaml").write_text(text)
    return isolated('netplan generate --root-dir "$PWD"', folder)


@pytest.mark.sweep
@pytest.mark.parametrize("name", INTENTS)
def test_every_port_matches_its_leaf_and_has_a_table_of_its_own(name):
    made, files = built(name)
    hosts = planned(made)
    assert {path for path in files if path.startswith("netplan/")} == {f"netplan/{host}.yaml" for host in hosts}
    for host, ports in hosts.items():
        read = parse_yaml(files[f"netplan/{host}.yaml"])["network"]["ethernets"]
        assert read.keys() - {"lo"} == ports.keys()
        if frontend := made.networks.get("frontend"):
            loopback = ip_text(frontend.routing.routers.loopback[frontend.fabric.index(host)])
            assert read["lo"]["addresses"] == [f"{loopback}/32"]
        tables = []
        for port, (network, address, gateway, mtu, _) in ports.items():
            assert (read[port]["addresses"], read[port]["mtu"]) == ([f"{address}/31"], mtu)
            assert {route["via"] for route in read[port]["routes"]} == {gateway}
            (rule,) = read[port]["routing-policy"]
            assert rule["from"] == f"{address}/32"
            reached = [ip_network(route["to"]) for route in read[port]["routes"] if route["table"] == rule["table"]]
            others = [end[1] for other in hosts.values() for end in other.values() if end[0] == network]
            assert all(any(ip_address(other) in prefix for prefix in reached) for other in others)
            tables.append(rule["table"])
        routed = [route["table"] for port in ports for route in read[port]["routes"] if "metric" in route]
        assert len(set(tables) - set(routed)) == len(ports)


@pytest.mark.parametrize("name", ["named", "rail-only", "infiniband"])
def test_netplan_takes_it(name, tmp_path):
    made, files = built(name)
    host, ports = next(iter(planned(made).items()))
    result = generate(tmp_path, files[f"netplan/{host}.yaml"], files.get("netplan-islands.yaml"))
    assert result.returncode == 0, result.stderr
    for port, (network, address, gateway, mtu, _) in ports.items():
        lines = (tmp_path / f"run/systemd/network/10-netplan-{port}.network").read_text().splitlines()
        assert {f"Address={address}/31", f"Gateway={gateway}", f"MTUBytes={mtu}", f"From={address}/32"} <= set(lines)
        assert {"ConfigureWithoutCarrier=yes", "EmitLLDP=true"} <= set(lines)
        assert ("RequiredForOnline=no" in lines) == (network == "gpu")


def test_netplan_refuses_a_damaged_file(tmp_path):
    result = generate(tmp_path, built("rails")[1]["netplan/server0001.yaml"].replace("routing-policy", "rules"))
    assert "unknown key 'rules'" in result.stderr


def test_infiniband_alone_gets_no_addresses_and_no_qos():
    files = dict(host_files(design(gpus=16, transport="infiniband")))
    assert files.keys() == {"nccl.conf", "nccl-devices.sh", "nic-mode.sh", "accept.sh", "ports.tsv"}


def ask_the_kernel(folder, files, host, ports, questions):
    """What each command prints once systemd-networkd has set the host up, on links that lead nowhere."""
    program("ip", "iproute2")
    if not NETWORKD.exists():
        pytest.skip("systemd-networkd is not installed (Debian package systemd)")
    result = generate(folder, files[f"netplan/{host}.yaml"], files.get("netplan-islands.yaml"))
    assert result.returncode == 0, result.stderr
    (folder / "sysctl.conf").write_text(files["sysctl.conf"])
    units = "".join(file.read_text() for file in folder.glob("run/systemd/network/*.network"))
    entries = units.count("[Route]") + units.count("[RoutingPolicyRule]")
    links = "".join(f"link add name {port} type veth peer name to-{port}\nlink set to-{port} up\n" for port in ports)
    (folder / "links").write_text(links)
    script = [
        # A read-only /sys tells networkd not to wait for udev.
        "mount -t sysfs -o ro none /sys; cp -r run/systemd /run; chmod -R a+rX /run; ip -batch links",
        "/lib/systemd/systemd-sysctl $PWD/sysctl.conf",
        f"{NETWORKD} >&2 &",
        "count() { (ip -4 route show table all; ip -4 -details rule) | grep -c 'proto static'; }",
        f"for _ in $(seq 600); do [ $(count) -ge {entries} ] && break; sleep 0.1; done; [ $(count) = {entries} ]",
        *(f"echo $({question} 2>&1)" for question in questions),
    ]
    result = isolated("\n".join(script), folder)
    assert result.returncode == 0, result.stderr
    return dict(zip(questions, result.stdout.splitlines(), strict=True))


def test_the_kernel_keeps_traffic_to_its_port_or_else_its_plane(tmp_path):
    made, files = built("planes")
    hosts = planned(made)
    frontend = made.networks["frontend"]
    near = hosts["server0001"]
    far = hosts["server0002"]
    near_address, far_address = (
        ip_text(frontend.routing.routers.loopback[frontend.fabric.index(host)]) for host in ("server0001", "server0002")
    )
    expected = {f"cat /proc/sys/net/ipv4/conf/{port}/rp_filter": "2" for port in ("rail7p2", "fe1")}
    for port, (network, address, gateway, _, plane) in near.items():
        expected[f"ip route get {far[port][1]} from {address}"] = f"via {gateway} dev {port} "
        if network == "gpu":
            expected[f"ip route get {far[port][1]}"] = f"dev rail0p{plane + 1} "
    expected[f"ip route get {far_address}"] = expected["ip route get 192.0.2.1"] = f"dev fe1 src {near_address} "
    expected[f"ip link set fe1 down; ip route get {far_address}"] = f"dev fe2 src {near_address} "
    expected[f"ip link set rail0p2 down; ip route get {far['rail5p2'][1]}"] = "dev rail1p2 "
    # An address of the pool that no leaf holds must not leak to the front end's default route.
    expected[f"ip route get {made.spec.pools['host_links'][-2]}"] = "unreachable"
    answers = ask_the_kernel(tmp_path, files, "server0001", near, list(expected))
    assert {question: answer for question, answer in answers.items() if expected[question] not in answer} == {}


def test_the_kernel_sends_unbound_traffic_over_the_first_rail_that_is_up(tmp_path):
    made, files = built("rails")
    hosts = planned(made)
    question = f"ip route get {hosts['server0002']['rail5'][1]}"
    questions = [question, f"ip link set rail0 down; {question}", "ip route get 192.0.2.1"]
    first, second, outside = ask_the_kernel(tmp_path, files, "server0001", hosts["server0001"], questions).values()
    assert "dev rail0 " in first and "dev rail1 " in second and "unreachable" in outside


def test_neighbors_prefer_different_front_end_links():
    def preferred(host):
        read = parse_yaml(built("infiniband")[1][f"netplan/{host}.yaml"])["network"]["ethernets"]
        return min(("fe1", "fe2"), key=lambda port: read[port]["routes"][-1]["metric"])

    assert {preferred("server0001"), preferred("server0002")} == {"fe1", "fe2"}
