"""The InfiniBand files as text, and the script that fills them in."""

import re
import subprocess

import pytest
from support import design, reference

from fabricdesign.exports import infiniband_files

PLAN = "root spine1\nswitch leaf1\nserver gpu1 2 red 0x0010\nserver gpu10 1 blue 0x0020\n"


def files(**keys):
    return dict(infiniband_files(design(transport="infiniband", **keys)))


def switch(guid, description):
    return f'Switch\t65 "S-{guid:016x}"\t\t# "{description}" enhanced port 0 lid 1 lmc 0\n'


def adapter(guid, description):
    """Its port's GUID is `guid`, and its node's another."""
    return f'Ca\t1 "H-{guid + 256:016x}"\t\t# "{description}"\n[1]({guid:x}) \t"S-02"[1]\t\t# lid 2 lmc 0 "leaf1"\n'


FOUND = {
    "spine1": switch(1, "MF0;SPINE1:MQM9700/U1"),
    "leaf1": switch(2, "MF0;leaf1.example.net:MQM9700/U1"),
    "gpu1 first": adapter(0x11, "gpu1 mlx5_0"),
    "gpu1 second": adapter(0x12, "gpu1.example.net HCA-2"),
    "gpu10": adapter(0x21, "gpu10 mlx5_0"),
    "storage": adapter(0x31, "storage1 mlx5_0"),
}


@pytest.fixture(scope="module")
def shipped():
    return files(gpus=16)


@pytest.fixture
def fill(tmp_path, shipped):
    def fill(found, *options, plan=PLAN, folder="out"):
        for name, text in (shipped | {"planned.txt": plan, "found": "\n".join(found.values())}).items():
            (tmp_path / name).write_text(text)
        command = ["sh", "fill-guids.sh", *options, "found", folder]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return fill


def guids(path):
    return [int(guid, 16) for guid in re.findall(r"^0x\w{16}$", path.read_text(), re.M)]


def members(folder):
    lines = re.findall(r"^(\w+)=.* (0x\w{16})=full", (folder / "partitions.conf").read_text(), re.M)
    return [(tenant, int(guid, 16)) for tenant, guid in lines]


def test_ethernet_has_none():
    assert not list(infiniband_files(design(gpus=16)))


def test_nvidias_manager_routes_adaptively_from_the_spines():
    texts = files(gpus=264)
    assert "\nrouting_engine ar_updn\nroot_guid_file " in texts["opensm.conf.in"]
    roots = re.findall(r"^root (.*)", texts["planned.txt"], re.M)
    assert roots == [spine.name for spine in design(transport="infiniband", gpus=264).fabric.spines]


def test_each_subnet_has_its_own_folder_and_prefix():
    texts = files(gpus=16, topology={"style": "rail-only"})
    prefixes = {re.search("subnet_prefix (.*)", texts[f"subnet{n}/opensm.conf.in"])[1] for n in range(1, 9)}
    assert len(prefixes) == 8


def test_a_switch_with_more_ports_than_can_be_numbered_gets_no_topology():
    texts = files(gpus=16, switch={"ports": 256, "speed": "400G"})
    assert "topology.net" not in texts
    assert "256 ports" in texts["no-topology.txt"]


def test_ports_of_two_speeds_get_numbers_of_their_own():
    keys = {"gpus": 512, "link_speed": "200G", "switch": "qm9700", "topology": {"uplink_speed": "400G"}}
    leaf = files(server={"gpus": 8}, **keys)["topology.net"].split("\n\n")[1]
    assert leaf.startswith("Switch 128 ")
    assert [int(port) for port in re.findall(r"^\[(\d+)\]", leaf, re.M)] == [*range(1, 65), *range(65, 128, 2)]


def test_names_match_whole_in_any_case_and_with_a_domain(fill, tmp_path):
    assert fill(FOUND).returncode == 0
    assert guids(tmp_path / "out/root_guid.conf") == [1]
    assert members(tmp_path / "out") == [("red", 0x11), ("red", 0x12), ("blue", 0x21)]


def test_every_chip_of_a_root_switch_is_a_root(fill, tmp_path):
    assert fill(FOUND | {"chip": switch(3, "MF0;SPINE1:MQM9700/U2")}).returncode == 0
    assert guids(tmp_path / "out/root_guid.conf") == [1, 3]


@pytest.mark.parametrize(
    ("change", "options", "complaint"),
    [
        ({"spine1": ""}, ["--skip-missing"], "spine1 is missing"),
        ({"leaf1": adapter(2, "leaf1 mlx5_0")}, [], "leaf1 is missing"),
        ({"gpu1 first": adapter(0x11, "MT4129 ConnectX7   Mellanox Technologies")}, [], "gpu1 is missing 1 of its 2"),
        ({"namesake": switch(3, "MF0;spine1:MQM9790/U1")}, [], "spine1 is ambiguous"),
        ({"namesake": adapter(0x22, "gpu10 mlx5_0")}, ["--skip-missing"], "gpu10 is ambiguous"),
        ({"gpu10": adapter(0x11, "gpu10 mlx5_0")}, [], "is both gpu1 and gpu10"),
        ({"gpu1 first": "", "gpu1 second": "", "gpu10": ""}, ["--skip-missing"], "no planned server"),
    ],
)
def test_a_refusal_names_the_device_and_keeps_the_earlier_files(fill, tmp_path, change, options, complaint):
    assert fill(FOUND).returncode == 0
    before = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    result = fill(FOUND | change, *options)
    assert result.returncode == 1
    assert complaint in result.stderr
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == before


def test_missing_server_ports_can_be_left_out(fill, tmp_path):
    result = fill(FOUND | {"gpu1 first": ""}, "--skip-missing")
    assert result.returncode == 0
    assert "gpu1 is missing 1 of its 2" in result.stderr
    assert members(tmp_path / "out") == [("red", 0x12), ("blue", 0x21)]


def test_a_sites_own_settings_are_not_overwritten(fill, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/opensm.conf").write_text("sm_priority 15\n")
    assert "was not written by this script" in fill(FOUND).stderr
    assert (tmp_path / "out/opensm.conf").read_text() == "sm_priority 15\n"


def test_a_folder_that_opensm_would_misread_is_refused(fill, tmp_path):
    assert fill(FOUND, folder="a#b").returncode == 2
    assert not (tmp_path / "a#b").exists()


def test_a_real_fabrics_output_is_read(fill, tmp_path):
    found = {"all": reference("field-files/topograph/ibnetdiscover.out").read_text()}
    plan = "root a10-p1-ibspine-02\nserver a08-p1-dgx-04-c17 4 red 0x0010\n"
    result = fill(found, plan=plan)
    assert result.returncode == 0, result.stderr
    assert guids(tmp_path / "out/root_guid.conf") == [0x2C5EAB0300C26280]
    assert ("red", 0xE09D7303007A5A68) in members(tmp_path / "out")
