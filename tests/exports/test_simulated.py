"""The InfiniBand files under ibsim, ibnetdiscover and OpenSM."""

import re
import subprocess

import pytest
from support import intent_file, run, table

OPENSM = {"transport": "infiniband", "infiniband": {"subnet_manager": "opensm"}}
SMALL = OPENSM | {"server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}
TENANTS = [{"name": "red", "servers": "1-2, 5", "pkey": "0x10"}, {"name": "7blue", "servers": "3-4", "pkey": "0x7ffe"}]
SHAPES = {
    "two tiers, last unit part-filled": (OPENSM | {"gpus": 264}, "ftree"),
    "XDR, with ports above 127": (OPENSM | {"gpus": 216, "link_speed": "800G", "server": "gb300-nvl72"}, "ftree"),
    "three tiers": (SMALL | {"gpus": 64}, "ftree"),
    "three tiers, last pod part-filled": (SMALL | {"gpus": 42}, "ftree"),
    "oversubscribed": (SMALL | {"gpus": 26, "oversubscription": "3:1"}, "ftree"),
    "rail pods": (SMALL | {"gpus": 32, "topology": {"rail_pods": True, "tiers": 3}}, "ftree"),
    "top of rack": (SMALL | {"gpus": 14, "topology": {"style": "tor"}}, "ftree"),
    "a subnet per rail": (SMALL | {"gpus": 20, "topology": {"style": "rail-only"}}, "ftree"),
    "two planes": (SMALL | {"gpus": 18, "topology": {"planes": 2}}, "ftree"),
    "room to grow": (SMALL | {"gpus": 10, "topology": {"grow_to": 64}}, "ftree"),
    "one leaf of many": (SMALL | {"gpus": 4, "topology": {"grow_to": 64, "style": "tor"}}, "updn"),
    "one switch": (OPENSM | {"gpus": 16}, "minhop"),
    "longest names": (SMALL | {"gpus": 10, "naming": {"server": "s" * 61 + "{n:02}"}}, "ftree"),
}


def build(folder, keys):
    result = run("build", intent_file(folder, **keys), "-o", folder / "bundle")
    assert result.exit_code == 0, result.output
    return sorted(path.parent for path in (folder / "bundle/exports/infiniband").rglob("topology.net"))


def fill(subnet, simulator):
    (simulator.folder / "found").write_text(simulator.run("ibnetdiscover"))
    subprocess.run(["sh", subnet / "fill-guids.sh", "found", "filled"], cwd=simulator.folder, check=True)
    return simulator.folder / "filled/opensm.conf"


def discovered_links(text):
    for record in text.split("\n\n"):
        if head := re.search(r'^(?:Switch|Ca).*# "(.*?)"', record, re.M):
            for port, far_port, far in re.findall(r'^\[(\d+)\].*?"\[(\d+)\].*?#.*?"(.*?)"', record, re.M):
                yield (head[1], int(port)), (far, int(far_port))


def planned_links(bundle):
    """Port numbers from the names on the faceplate."""

    def end(device, port):
        if cage_and_port := re.fullmatch(r"(?:IB1/|sw)(\d+)[/p]([12])", port):
            return device, 2 * int(cage_and_port[1]) - 2 + int(cage_and_port[2])
        if split := re.fullmatch(r"swp(\d+)s([01])", port):
            return device, 2 * int(split[1]) - 1 + int(split[2])
        return (device, int(port[3:])) if port.startswith("swp") else (f"{device} {port}"[:63], 1)

    for row in table(bundle / "links.csv"):
        a = end(row["a_device"], row["a_port"])
        b = end(row["b_device"], row["b_port"])
        yield from ((a, b), (b, a))


def adapter_lids(simulator):
    found = re.findall(r'^Ca.*# "(.*?)"\n.*# lid (\d+)', simulator.run("ibnetdiscover"), re.M)
    return {name: int(lid) for name, lid in found}


def unreachable_pairs(simulator):
    """Follows the switches' forwarding tables from every leaf to every adapter, in at most five switches."""
    peer = {near: far for near, (far, _) in discovered_links(simulator.run("ibnetdiscover"))}
    tables = {}
    # OpenSM's own dump, because dump_fts leaves out entries for ports above 127.
    for text in (simulator.folder / "opensm-lfts.dump").read_text().split("Unicast lids")[1:]:
        entries = re.findall(r"\n(0x\w+) (\d+)", text)
        tables[re.search(r"\('(.*)'\):", text)[1]] = {int(lid, 16): int(port) for lid, port in entries}
    lids = adapter_lids(simulator)
    assert lids
    unreachable = []
    for leaf in {peer[name, 1] for name in lids}:
        for name, lid in lids.items():
            at = leaf
            for _ in range(5):
                at = peer.get((at, tables[at].get(lid))) if at in tables else at
            if at != name:
                unreachable.append((leaf, name))
    return unreachable


def keys_by_adapter(simulator):
    """Read back from each port, in table order. The top bit means full membership."""
    tables = {name: simulator.run("smpquery", "pkeys", lid) for name, lid in adapter_lids(simulator).items()}
    return {name: [int(key, 16) for key in re.findall(r"0x(?!0000)\w{4}", text)] for name, text in tables.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "engine"), SHAPES.values(), ids=SHAPES)
def test_the_planned_links_are_discovered_and_routed(tmp_path, simulate, keys, engine):
    links = []
    for subnet in build(tmp_path, keys):
        simulator = simulate(subnet / "topology.net")
        log = simulator.opensm(fill(subnet, simulator))
        assert f"{engine} tables configured on all switches" in log
        assert "SUBNET UP" in log
        assert "ERR" not in log
        assert not unreachable_pairs(simulator)
        links += discovered_links((simulator.folder / "found").read_text())
    assert sorted(links) == sorted(planned_links(tmp_path / "bundle"))


@pytest.fixture
def as_installed(tmp_path, simulate):
    """With what the plan leaves out: a manager on a free leaf port, and an aggregation node in every switch."""
    (subnet,) = build(tmp_path, SMALL | {"gpus": 12, "tenants": TENANTS})
    text = (subnet / "topology.net").read_text()
    for name in re.findall(r'^Switch 8 "(.*?)"', text, re.M):
        extra = {9: f"aggregation {name}"} | ({4: "manager"} if name == "leaf003" else {})
        lines = "".join(f'[{port}] "{node}"[1]\n' for port, node in extra.items())
        text = re.sub(f'Switch 8 ("{name}".*\n)', f"Switch 9 \\1{lines}", text)
        text += "".join(f'\nCa 1 "{node}"\n[1] "{name}"[{port}]\n' for port, node in extra.items())
    (tmp_path / "installed.net").write_text(text)
    return subnet, simulate(tmp_path / "installed.net")


def test_ports_get_their_tenants_key_and_only_the_manager_is_a_full_member_of_the_default(as_installed):
    subnet, simulator = as_installed
    log = simulator.opensm(fill(subnet, simulator), host="manager")
    assert "ftree tables configured on all switches" in log
    keys = keys_by_adapter(simulator)
    assert keys.pop("manager") == [0xFFFF]
    # Server 6 is in no tenant's list, so it is in a third.
    for server, key in enumerate([0x8010, 0x8010, 0xFFFE, 0xFFFE, 0x8010, 0x8003], 1):
        for rail in range(2):
            assert keys.pop(f"server{server:04} rail{rail}") == [key, 0x7FFF]
    assert set(map(tuple, keys.values())) == {(0x7FFF,)}


def test_without_the_list_of_server_ports_ftree_declines_and_updn_takes_over(as_installed):
    subnet, simulator = as_installed
    settings = fill(subnet, simulator)
    settings.write_text(re.sub("cn_guid_file.*", "", settings.read_text()))
    log = simulator.opensm(settings, host="manager")
    assert re.findall(r"(\w+) tables configured on all switches", log) == ["updn"]


def test_with_the_leaves_for_roots_some_adapters_are_cut_off(as_installed):
    subnet, simulator = as_installed
    settings = fill(subnet, simulator)
    leaves = re.findall(r'^Switch.*"S-(\w+)".*"leaf', (simulator.folder / "found").read_text(), re.M)
    settings.with_name("root_guid.conf").write_text("".join(f"0x{guid}\n" for guid in leaves))
    simulator.opensm(settings, host="manager")
    assert [pair for pair in unreachable_pairs(simulator) if pair[1].startswith("server")]


def test_without_the_partitions_file_every_port_reaches_every_other(as_installed):
    subnet, simulator = as_installed
    settings = fill(subnet, simulator)
    settings.with_name("partitions.conf").unlink()
    simulator.opensm(settings, host="manager")
    assert set(map(tuple, keys_by_adapter(simulator).values())) == {(0xFFFF,)}


def test_unfilled_settings_do_not_start(as_installed):
    subnet, simulator = as_installed
    log = simulator.opensm(subnet / "opensm.conf.in", check=False)
    assert "Unable to open port 0x1" in log
    assert set(adapter_lids(simulator).values()) == {0}


def test_unfilled_partitions_connect_no_servers(as_installed):
    subnet, simulator = as_installed
    settings = fill(subnet, simulator)
    settings.with_name("partitions.conf").write_text((subnet / "partitions.conf.in").read_text())
    simulator.opensm(settings)
    assert set(map(tuple, keys_by_adapter(simulator).values())) == {(0x7FFF,)}
