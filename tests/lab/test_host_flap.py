"""A server's own files under the real systemd-networkd: flaps, failover, the boot's wait, LLDP and accept.sh."""

import json
from functools import cache

import pytest
from support import design, intent_file, run
from support.labs import needs_lab

from fabricdesign.configs.hosts.files import host_files
from fabricdesign.configs.hosts.netplan import host_views
from fabricdesign.lab import host_flap, infiniband
from fabricdesign.lab.host_flap import LEAVES, booted_host, flap_checks, host_network_files
from fabricdesign.lab.outcome import LabOutcome
from fabricdesign.lab.sandbox import FOLDER, poll

pytestmark = [pytest.mark.slow, *needs_lab(host_flap.PROGRAMS)]
KEYS = {
    "gpus": 4,
    "nos": "cumulus",
    "server": {"gpus": 2},
    "frontend": {"links": 2},
    "topology": {"style": "rail-only"},
}


@cache
def server():
    made = design(**KEYS)
    host = next(host_views(made))
    return made, host, host_network_files(made, host.name)


def faults(old="", new=""):
    _, host, files = server()
    assert any(old in text for text in files.values())
    checks = flap_checks(host, {path: text.replace(old, new) for path, text in files.items()})
    return {check.name: check.faults for check in checks}


def test_the_files_as_built_pass_and_both_controls_go_wrong():
    assert faults() == {"addresses kept": (), "front end fails over": ()}


def test_without_ignore_carrier_every_port_loses_its_address():
    found = faults("ignore-carrier: true", "ignore-carrier: false")
    assert [fault.split()[0] for fault in found["addresses kept"]] == ["rail0", "rail1", "fe1", "fe2"]
    assert not found["front end fails over"]


def test_without_the_sysctl_the_front_end_stays_on_its_dead_link():
    found = faults("ignore_routes_with_linkdown = 1", "ignore_routes_with_linkdown = 0")
    assert found == {
        "addresses kept": (),
        "front end fails over": ("with fe1 down, traffic does not move to another link",),
    }


def test_a_file_that_netplan_refuses_is_a_fault():
    assert "unknown key 'rules'" in faults("routing-policy", "rules")["host files"][0]


def test_without_the_files_or_the_programs_a_note_says_that_nothing_was_checked(tmp_path, monkeypatch):
    before = LabOutcome(software="", switches=(), hosts=(), links=0, checks=(), notes=())
    after = host_flap.with_host_checks(before, server()[0], tmp_path, print)
    assert after.checks == () and "no hosts/netplan/server0001.yaml" in after.notes[0]
    monkeypatch.setenv("FABRICDESIGN_LAB_PATH", str(tmp_path))
    after = host_flap.with_host_checks(before, server()[0], None, print)
    assert after.checks == () and "netplan.io" in after.notes[0]


@pytest.mark.parametrize("_", [pytest.param(None, marks=needs_lab(infiniband.PROGRAMS), id="opensm")])
def test_the_command_boots_the_bundles_own_files(tmp_path, _):
    intent = intent_file(tmp_path, gpus=16, transport="infiniband", frontend={"links": 2})
    run("build", intent, "-o", tmp_path / "out")
    netplan = tmp_path / "out/hosts/netplan/server0001.yaml"
    netplan.write_text(netplan.read_text().replace("      ignore-carrier: true\n", "", 1))
    result = run("lab", intent, "--bundle", tmp_path / "out", "--format", "json")
    (fault,) = [fault for check in json.loads(result.stdout)["checks"] for fault in check["faults"]]
    assert result.exit_code == 1 and fault.startswith("fe1 does not have")


def test_a_dead_rail_or_one_dead_front_end_link_does_not_hold_the_boot():
    made, host, files = server()
    rail0, _, fe1, fe2 = host.interfaces
    drop_in = dict(host_files(made))["wait-online.conf"].splitlines()[-1].removeprefix("ExecStart=")
    stock = drop_in.split()[0]
    with booted_host(host, files) as booted:

        def is_online(command, timeout_s):
            return booted.box.run_each({0: f"{command} --timeout {timeout_s}"})[0].status == 0

        booted.set_far_ends("down", rail0)
        assert is_online(stock, 60)
        booted.set_far_ends("down", fe1)
        assert is_online(drop_in, 60)
        booted.set_far_ends("down", fe2)
        assert not is_online(drop_in, 1), "a rail must not stand in for the front end"


@pytest.mark.parametrize(
    "_", [pytest.param(None, marks=needs_lab({"lldpd": "lldpd", "dbus-daemon": "dbus-daemon"}), id="lldpd")]
)
def test_lldp_goes_both_ways_and_accept_reads_the_real_tools(_):
    made, host, files = server()
    link = next(link for link in made.fabric.iter_links() if (link.a_device, link.a_port) == (host.name, "rail0"))
    with booted_host(host, files) as booted:
        box = booted.box
        for name, text in host_files(made):
            if "/" not in name:
                box.path(name).write_text(text)
        box.path("lldpd.conf").write_text(
            f"configure system hostname {link.b_device}.example.com\nconfigure lldp tx-interval 1\n"
            "configure lldp tx-hold 100\nconfigure system description 'An OS, release 1'\n"
            f"configure ports far0 lldp portidsubtype local {link.b_port} description 'to a server'\n"
            f"configure ports far1 lldp portidsubtype local elsewhere\n"
        )
        # networkctl wants a system bus. This one is on the sandbox's own /run.
        box.run("sh", "-ec", "mkdir /run/dbus; dbus-daemon --system --fork --nopidfile >/dev/null 2>&1")
        in_leaves = ("ip", "netns", "exec", LEAVES)
        box.run(*in_leaves, "sh", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward")
        box.start(*in_leaves, "lldpd", "-d", "-u", "/run/lldpd.socket", "-O", f"{FOLDER}/lldpd.conf", log="lldpd.log")
        assert "elsewhere" in poll(
            lambda: box.run("networkctl", "lldp", "--full"), lambda text: "elsewhere" in text, 60
        )

        # A port that comes up sends its first frames at once.
        booted.set_far_ends("down", host.interfaces[0])
        booted.set_far_ends("up", host.interfaces[0])
        show = ("lldpcli", "-u", "/run/lldpd.socket", "-f", "keyvalue", "show", "neighbors")
        assert "lldp.far0.port.ifname=rail0" in poll(lambda: box.run(*show), lambda text: "far0" in text, 60)
        poll(lambda: box.run("networkctl", "lldp", "--full", "rail0"), lambda text: link.b_device in text, 60)

        # A veth is no PCI device, so only sysfs is a mock. rail1's leaf takes smaller packets than it should.
        for number, port in enumerate(("rail0", "rail1")):
            card = box.path(f"sys/bus/pci/devices/0000:0{number}:00.0")
            (card / f"infiniband/rdma{number}").mkdir(parents=True)
            (card / "vendor").touch()
            box.path(f"sys/class/infiniband/rdma{number}/ports/1").mkdir(parents=True)
            box.path(f"sys/class/infiniband/rdma{number}/ports/1/link_layer").write_text("Ethernet\n")
            box.path(f"sys/class/net/{port}").mkdir(parents=True)
            box.path(f"sys/class/net/{port}/device").symlink_to(f"../../../bus/pci/devices/{card.name}")
        peer = next(other for other in host_views(made) if other.name != host.name).interfaces[0].address
        box.run("ip", "-n", LEAVES, "address", "add", f"{peer}/32", "dev", "lo")
        box.run("ip", "-n", LEAVES, "link", "set", "far1", "mtu", "1500")
        output = box.run("env", f"SYSFS={FOLDER}/sys", "sh", "accept.sh", "--host", host.name, check=False)

    def statuses(port, check):
        return [line.split()[0] for line in output.splitlines() if line[11:].startswith(f"{port:10}  {check} ")]

    for check in ("LLDP neighbor", "address", "route", "failover"):
        assert statuses("rail0", check) == ["ok"], output
    assert statuses("rail0", "ping") == ["ok", "ok"], output
    assert statuses("rail1", "LLDP neighbor") == ["FAIL"]
    assert statuses("rail1", "ping") == ["FAIL", "FAIL"]
