"""The QoS scripts, run against mock tools and a mock sysfs, and NCCL's settings."""

import shutil
import subprocess
from functools import cache

import pytest
from support import design, program
from support.mock_server import ionic_dcqcn

from fabricdesign.catalog import builtin_catalog
from fabricdesign.configs.hosts.files import host_files
from fabricdesign.configs.hosts.qos import DRIVERS

NICS = {"mlx5_core": "cx7-osfp", "bnxt_en": "thor2-p1400gd", "ionic": "pollara-400"}
TOOLS = ("mlnx_qos", "cma_roce_tos", "bnxt_setupcc.sh", "nicctl")
AMD_PORT = "04908126-83f8-4242-4242-000011010000"
RAILS = [f"rail{rail}" for rail in range(8)]
# DSCP, priority and CNP DSCP: the defaults, the extremes, and code points that a stock map puts in the wrong class.
POLICIES = [(26, 3, 48), (1, 5, 63), (63, 1, 1), (57, 2, 56), (26, 4, 46)]


@cache
def built(driver="mlx5_core", policy=POLICIES[0], congestion_control="dcqcn"):
    lossless = dict(zip(("dscp", "priority", "cnp_dscp"), policy, strict=True))
    lossless["congestion_control"] = congestion_control
    made = design(gpus=16, server="mi300x-8gpu-generic", nic=NICS[driver], switch="sn5400", lossless=lossless)
    return made, dict(host_files(made))


class Server:
    """Its tools log their arguments, and fail on any that hold the word in $FAIL."""

    def __init__(self, folder, driver):
        self.folder = folder
        for number, rail in enumerate(RAILS):
            for path in (f"device/infiniband/rdma{number}", "ecn/roce_np/enable", "ecn/roce_rp/enable"):
                (self.port(rail) / path).mkdir(parents=True)
            (folder / f"sys/class/infiniband/rdma{number}/tc/1").mkdir(parents=True)
            (folder / f"sys/kernel/config/rdma_cm/rdma{number}/ports/1").mkdir(parents=True)
            (self.port(rail) / "device/driver").symlink_to(f"../drivers/{driver}")
        (folder / "bin").mkdir()
        (folder / "log").touch()
        for tool in TOOLS:
            (folder / "bin" / tool).write_text(
                f'#!/bin/sh\ncase "$*" in *"$FAIL"*) exit 1;; esac\necho "{tool} $*" >>log\n'
                f'[ "$*" != "show port" ] || printf "NIC  : 42\\n\\nPort : {AMD_PORT} (eth1/1)\\n  Port type : x\\n"\n'
                '[ "$*" != "show dcqcn" ] || cat dcqcn\n'
            )
            (folder / "bin" / tool).chmod(0o755)
        for tool in ("readlink", "sed", "mkdir", "awk", "cat"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def port(self, name):
        return self.folder / "sys/class/net" / name

    def run(self, script, *arguments, fail="nothing", wait_s=0):
        (self.folder / "script.sh").write_text(script)
        environment = {"PATH": str(self.folder / "bin"), "SYSFS": str(self.folder / "sys"), "FAIL": fail}
        environment["WAIT_S"] = str(wait_s)
        command = ["/bin/sh", "script.sh", *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def calls(self, start):
        """The options of each call that starts so, in order."""
        lines = (self.folder / "log").read_text().splitlines()
        calls = [line.removeprefix(start).split() for line in lines if line.startswith(f"{start} -")]
        return [dict(zip(words[::2], words[1::2], strict=True)) for words in calls]


def applied(folder, driver, policy):
    made, files = built(driver, policy)
    server = Server(folder, driver)
    result = server.run(files["qos-gpu.sh"])
    assert (result.returncode, result.stderr) == (0, "")
    return server, made.gpu_network.lossless.policies["leaf001"]


def nccl(files):
    return dict(line.split("=", 1) for line in files["nccl.conf"].splitlines() if "=" in line)


@pytest.mark.sweep
@pytest.mark.parametrize("policy", POLICIES)
def test_nvidia_matches_the_switches(policy, tmp_path):
    server, switch = applied(tmp_path, "mlx5_core", policy)
    made, files = built("mlx5_core", policy)
    longest_m = made.gpu_network.cables.length_m[made.fabric.link_tier == 0].max()
    for rail in RAILS:
        trust, *maps, pfc = server.calls(f"mlnx_qos -i {rail}")
        assert trust == {"--trust": "dscp"}
        priorities = [dscp // 8 for dscp in range(64)]
        for call in maps:
            _, dscp, priority = call["--dscp2prio"].split(",")
            priorities[int(dscp)] = int(priority)
        paused = [dscp for dscp, priority in enumerate(priorities) if pfc["--pfc"].split(",")[priority] == "1"]
        assert paused == [switch.dscp]
        assert all(priorities[dscp] == switch.class_by_dscp[dscp] for dscp in (switch.dscp, switch.cnp_dscp))
        assert longest_m <= int(pfc["--cable_len"]) < longest_m + 1
        ecn = server.port(rail) / "ecn"
        assert {str(file.relative_to(ecn)): int(file.read_text()) for file in ecn.rglob("*") if file.is_file()} == {
            f"roce_np/enable/{switch.priority}": 1,
            f"roce_rp/enable/{switch.priority}": 1,
            "roce_np/cnp_dscp": switch.cnp_dscp,
        }
    traffic_class = nccl(files)["NCCL_IB_TC"]
    assert divmod(int(traffic_class), 4) == (switch.dscp, 0b10)
    assert server.calls("cma_roce_tos") == [{"-d": f"rdma{number}", "-t": traffic_class} for number in range(8)]
    assert [file.read_text() for file in tmp_path.glob("sys/class/infiniband/*/tc/1/*")] == [f"{traffic_class}\n"] * 8


@pytest.mark.sweep
@pytest.mark.parametrize("policy", POLICIES)
def test_broadcom_matches_the_switches(policy, tmp_path):
    server, switch = applied(tmp_path, "bnxt_en", policy)
    wanted = {"-m": 3, "-s": switch.dscp, "-r": switch.priority, "-p": switch.cnp_dscp}
    wanted |= {"-c": switch.class_by_dscp[switch.cnp_dscp], "-b": dict(switch.weights)[switch.priority]}
    wanted = {option: str(value) for option, value in wanted.items()}
    assert server.calls("bnxt_setupcc.sh") == [wanted | {"-i": f"rail{n}", "-d": f"rdma{n}"} for n in range(8)]


@pytest.mark.sweep
@pytest.mark.parametrize("policy", POLICIES)
def test_amd_matches_the_switches(policy, tmp_path):
    server, switch = applied(tmp_path, "ionic", policy)
    pause = {"-p": AMD_PORT, "--pause-type": "pfc", "--rx-pause": "enable", "--tx-pause": "enable"}
    assert server.calls("nicctl update port") == [pause, {"-p": AMD_PORT, "--admin-state": "up"}]
    assert server.calls("nicctl update qos")[-1] == {"--classification-type": "dscp"}
    assert [
        (call["--dscp"], int(call["--priority"])) for call in server.calls("nicctl update qos dscp-to-priority")
    ] == [
        ("0-63", 0),
        *((str(dscp), switch.class_by_dscp[dscp]) for dscp in (switch.dscp, switch.cnp_dscp)),
    ]
    no_drop = {int(call["--priority"]): call["--no-drop"] for call in server.calls("nicctl update qos pfc")}
    assert no_drop == {0: "disable", switch.priority: "enable"}
    (scheduling,) = server.calls("nicctl update qos scheduling")
    queues, weights = (map(int, scheduling[option].split(",")) for option in ("--priority", "--dwrr"))
    assert dict(zip(queues, weights, strict=True)) == dict(switch.weights) | {switch.class_by_dscp[switch.cnp_dscp]: 0}
    dcqcn = {call["-r"]: int(call["--cnp-dscp"]) for call in server.calls("nicctl update dcqcn")}
    assert dcqcn == {f"rdma{number}": switch.cnp_dscp for number in range(8)}
    classes = [int(file.read_text()) for file in tmp_path.glob("sys/kernel/config/rdma_cm/*/ports/1/default_roce_tos")]
    assert classes == [switch.dscp * 4 + 2] * 8


def script_for(driver, congestion_control):
    return built(driver, POLICIES[0], congestion_control)[1]["qos-gpu.sh"]


def test_nvidia_goes_to_pfc_alone_and_back(tmp_path):
    server = Server(tmp_path, "mlx5_core")
    for congestion_control, flag in (("none", "0\n"), ("dcqcn", "1\n")):
        assert server.run(script_for("mlx5_core", congestion_control), "rail0").returncode == 0
        assert [file.read_text() for file in server.port("rail0").glob("ecn/*/enable/3")] == [flag, flag]
        assert server.calls("mlnx_qos -i rail0")[-1]["--pfc"] == "0,0,0,1,0,0,0,0"


def test_broadcom_goes_to_pfc_alone_and_back(tmp_path):
    server = Server(tmp_path, "bnxt_en")
    for congestion_control in ("none", "dcqcn"):
        assert server.run(script_for("bnxt_en", congestion_control), "rail0").returncode == 0
    alone, with_dcqcn = server.calls("bnxt_setupcc.sh")
    assert alone == with_dcqcn | {"-m": "1"}


def test_amd_with_pfc_alone_names_each_port_whose_dcqcn_is_not_off(tmp_path):
    server = Server(tmp_path, "ionic")
    (tmp_path / "dcqcn").write_text(ionic_dcqcn({"rdma0": False, "rdma1": True}))
    result = server.run(script_for("ionic", "none"), "rail0", "rail1", "rail2")
    assert result.returncode == 1 and result.stderr.endswith("not set: rail1 rail2\n")
    assert "DCQCN is on for rdma1" in result.stderr and "whether DCQCN is off for rdma2" in result.stderr
    assert server.calls("nicctl update dcqcn") == []
    assert {"--priority": "3", "--no-drop": "enable"} in server.calls("nicctl update qos pfc")


@pytest.mark.parametrize("policy", POLICIES[:2])
def test_libraries_that_ignore_nccl_conf_get_the_class_too(policy):
    lines = built("ionic", policy)[1]["roce.env"].splitlines()
    variables = dict(line.split("=") for line in lines if not line.startswith("#"))
    names = ("NVSHMEM_IB_TRAFFIC_CLASS", "ROCSHMEM_GDA_TRAFFIC_CLASS", "UCX_IB_TRAFFIC_CLASS")
    assert variables == dict.fromkeys(names, str(policy[0] * 4 + 2))


def test_a_late_port_is_waited_for_and_a_missing_one_delays_no_other(tmp_path):
    server = Server(tmp_path, "mlx5_core")
    shutil.rmtree(server.port("rail0"))
    (server.port("rail1") / "device/infiniband/rdma1").rmdir()
    sleep = tmp_path / "bin/sleep"
    sleep.write_text(f"#!/bin/sh\necho sleep >>log\nmkdir -p {server.port('rail1')}/device/infiniband/rdma1\n")
    sleep.chmod(0o755)
    result = server.run(built()[1]["qos-gpu.sh"], "rail0", "rail1", "rail2", wait_s=2)
    steps = [line.split()[:3][-1] for line in (tmp_path / "log").read_text().splitlines() if "mlnx_qos" not in line]
    assert steps == ["rdma2", "sleep", "rdma1", "sleep"]
    assert result.returncode == 1 and result.stderr.endswith("not set: rail0\n")


def test_bad_ports_are_named_and_the_rest_are_set(tmp_path):
    server = Server(tmp_path, "mlx5_core")
    shutil.rmtree(server.port("rail0"))
    shutil.rmtree(server.port("rail1") / "ecn")
    shutil.rmtree(server.port("rail2") / "device/infiniband")
    (server.port("rail3") / "device/driver").unlink()
    (server.port("rail3") / "device/driver").symlink_to("../drivers/ice")
    result = server.run(built()[1]["qos-gpu.sh"], fail="rail4 --trust")
    assert result.returncode == 1
    reasons = ["no interface rail0", "rail1/ecn is missing", "rail2 has no RDMA device", "rail3 is driven by ice"]
    assert all(reason in result.stderr for reason in reasons)
    assert result.stderr.endswith("not set: rail0 rail1 rail2 rail3 rail4\n")
    assert [call["-d"] for call in server.calls("cma_roce_tos")] == ["rdma5", "rdma6", "rdma7"]


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_missing_or_failing_tool_fails_the_script(driver, tmp_path):
    server = Server(tmp_path, driver)
    script = built(driver, POLICIES[0])[1]["qos-gpu.sh"]
    assert server.run(script, "rail0", fail="rdma1").returncode == 0
    assert server.run(script, "rail1", fail="rdma1").returncode == 1
    for tool in TOOLS:
        (tmp_path / "bin" / tool).unlink()
    result = server.run(script)
    assert result.returncode == 1 and "is not installed" in result.stderr


def test_nccl_is_given_exactly_the_fabric_nics(tmp_path):
    server = Server(tmp_path, "mlx5_core")
    script = built()[1]["nccl-devices.sh"]
    assert server.run(script).stdout == f"NCCL_IB_HCA=={','.join(f'rdma{number}' for number in range(8))}\n"
    result = server.run(script, "rail0", "rail9")
    assert (result.returncode, result.stdout) == (1, "")


def test_shellcheck_passes_every_script():
    def passes(text):
        return not subprocess.run([program("shellcheck", "shellcheck"), "-"], input=text, text=True).returncode

    scripts = [built(driver, POLICIES[0])[1]["qos-gpu.sh"] for driver in DRIVERS] + [built()[1]["nccl-devices.sh"]]
    assert all(map(passes, [*scripts, script_for("ionic", "none")]))
    assert not passes(scripts[0].replace('-i "$1"', "-i $1"))


def test_systemd_takes_the_unit(tmp_path):
    def complaints(text):
        (tmp_path / "qos-gpu.service").write_text(text)
        command = [program("systemd-analyze", "systemd"), "verify", "--man=no", tmp_path / "qos-gpu.service"]
        lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
        return [line for line in lines if "qos-gpu" in line]

    unit = built()[1]["qos-gpu.service"]
    assert "/qos-gpu.sh\n" in unit and not complaints(unit)
    assert not [line for line in unit.splitlines() if "network-online" in line and not line.startswith("#")]
    assert complaints(unit.replace("oneshot", "once"))


def test_each_network_gets_its_own_nic_and_ports():
    frontend = {"nic": "thor2-p2200g", "storage": {"nodes": 1, "links": 4}}
    files = dict(host_files(design(gpus=16, frontend=frontend)))
    assert "mlnx_qos" in files["qos-gpu.sh"] and "bnxt_setupcc.sh" in files["qos-frontend.sh"]
    assert "set -- fe1 fe2\n" in files["qos-frontend.sh"] and "set -- fe1 fe2 fe3 fe4\n" in files["qos-storage.sh"]
    assert nccl(files)["NCCL_SOCKET_IFNAME"] == "=fe1,fe2"


def test_a_nic_without_a_script_is_refused_by_name():
    files = dict(host_files(design(gpus=16, catalog={"nics": [{"id": "cx7-dgx", "driver": "ice"}]})))
    assert [path for path in files if path.startswith("qos-")] == ["qos-gpu.txt"]
    assert "no script for cx7-dgx" in files["qos-gpu.txt"] and "DSCP 26 (traffic class 106)" in files["qos-gpu.txt"]


def test_every_nic_of_the_catalog_has_a_script():
    assert {nic.driver for nic in builtin_catalog().nics.values()} == set(DRIVERS)


ROCE = {"IB_TC": "106", "IB_QPS_PER_CONNECTION": "4", "CROSS_NIC": "2", "IB_ADAPTIVE_ROUTING": "0"}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"routing": {"queue_pairs": 16}}, ROCE | {"IB_QPS_PER_CONNECTION": "16"}),
        ({"topology": {"style": "tor"}}, ROCE | {"CROSS_NIC": "1"}),
        ({"topology": {"style": "rail-only"}}, ROCE | {"CROSS_NIC": "0", "PXN_DISABLE": "0"}),
        ({"topology": {"style": "tor"}, "server": "dgx-b300", "link_speed": "800G"}, ROCE | {"CROSS_NIC": "0"}),
        ({"routing": {"load_balancing": "spray"}}, ROCE | {"IB_ADAPTIVE_ROUTING": "1"}),
        ({"routing": {"load_balancing": "flowlet"}}, ROCE),
        ({"transport": "infiniband"}, {"CROSS_NIC": "2", "IB_ADAPTIVE_ROUTING": "1"}),
        (
            {"transport": "infiniband", "infiniband": {"subnet_manager": "opensm"}},
            {"CROSS_NIC": "2", "IB_ADAPTIVE_ROUTING": "0"},
        ),
    ],
)
def test_nccl_suits_the_fabric(keys, expected):
    assert nccl(dict(host_files(design(gpus=16, **keys)))) == {
        f"NCCL_{name}": value for name, value in expected.items()
    }
