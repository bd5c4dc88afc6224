"""Host files and exports of clusters with several kinds of server, shared NICs or retired servers."""

import yaml
from support import design

import fabricdesign
from fabricdesign.configs.hosts.files import host_files
from fabricdesign.exports import export_files

THREE_DRIVERS = [
    {"server": "dgx-h100", "gpus": 16},
    {"server": "mi300x-8gpu-generic", "nic": "thor2-p1400gd", "gpus": 16},
    {"server": "mi300x-8gpu-generic", "nic": "pollara-400", "gpus": 8},
    {"server": "hgx-8gpu-hopper-generic", "nic": "cx7-osfp", "gpus": 8},
]


def test_each_nic_driver_gets_a_script_that_names_its_servers():
    files = dict(host_files(design(gpus=48, server_groups=THREE_DRIVERS)))
    expected = {
        "qos-gpu.sh": ("mlnx_qos", "server0001 server0002 server0006"),
        "qos-gpu-bnxt_en.sh": ("bnxt_setupcc.sh", "server0003 server0004"),
        "qos-gpu-ionic.sh": ("nicctl", "server0005"),
    }
    assert {name for name in files if name.startswith("qos") and name.endswith(".sh")} == set(expected)
    for name, (tool, servers) in expected.items():
        assert tool in files[name]
        assert f"# For {servers}" in files[name].splitlines()
        assert name in files[name.replace(".sh", ".service")]


def test_the_review_names_the_file_of_a_nic_that_has_no_script():
    built = design(gpus=32, server_groups=[THREE_DRIVERS[0], {"server": {"gpus": 8}, "gpus": 16}])
    (path,) = (path for path, _ in host_files(built) if path.endswith(".txt"))
    (finding,) = (finding for finding in fabricdesign.review(built).findings if finding.rule == "host-qos")
    assert f"hosts/{path}" in finding.fix


def test_gpus_that_share_nics_get_one_interface_for_each_nic():
    files = dict(host_files(design(gpus=32, server={"gpus": 8, "nics": 4})))
    interfaces = yaml.safe_load(files["netplan/server0004.yaml"])["network"]["ethernets"]
    assert list(interfaces) == ["rail0", "rail1", "rail2", "rail3"]
    assert "set -- rail0 rail1 rail2 rail3\n" in files["nccl-devices.sh"]


def test_a_retired_server_leaves_a_gap_and_changes_no_other_servers_file_or_tenant():
    keys = {"gpus": 64, "tenants": [{"name": "red", "servers": "1-4"}, {"name": "blue"}], "frontend": True}
    whole = dict(host_files(design(**keys)))
    built = design(**keys, devices={"server0002": {"retired": True}})
    netplans = {path: text for path, text in host_files(built) if path.startswith("netplan/")}
    assert len(netplans) == 7 and netplans.items() < whole.items()
    exported = dict(export_files(built))
    assert not any("server0002" in text for text in exported.values())
    assert "PartitionName=red Nodes=server[0001,0003-0004]" in exported["slurm/partitions.conf"]


def test_a_rack_that_has_lost_a_tray_is_named_as_no_block():
    exported = dict(export_files(design(gpus=144, server="gb200-nvl72", devices={"server0001": {"retired": True}})))
    blocks = [line.split()[1] for line in exported["slurm/topology-block.conf"].splitlines() if "BlockName" in line]
    assert blocks == ["Nodes=server[0019-0036]"]
    assert "17 of 18 servers: server[0002-0018]" in exported["slurm/refused.txt"]
