import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import parse_yaml
from support.exported import KINDS, exported


def groups(kind):
    children = parse_yaml(exported(kind).files["ansible/inventory.yaml"])["all"]["children"]
    return {name: list(group["hosts"]) for name, group in children.items()}


def listed(case, folder):
    command = shutil.which("ansible-inventory", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    if not command:
        pytest.skip("ansible-inventory is not installed (Python package ansible-core)")
    (folder / "inventory.yaml").write_text(case.files["ansible/inventory.yaml"])
    settings = {"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true", "ANSIBLE_HOME": str(folder), "LC_ALL": "C.UTF-8"}
    result = subprocess.run(
        [command, "-i", "inventory.yaml", "--list"],
        cwd=folder,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "WARNING]" not in result.stderr, result.stderr
    return json.loads(result.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "refused"), [("tenants", []), ("odd-names", ["all"])])
def test_ansible_reads_every_device_with_no_warning(kind, refused, tmp_path):
    case = exported(kind)
    hosts = listed(case, tmp_path)["_meta"]["hostvars"]
    assert case.refused("ansible") == refused
    found = {
        name: (variables["fabric_rack"], str(variables.get("fabric_asn", ""))) for name, variables in hosts.items()
    }
    assert found == {name: (row["rack"], row["asn"]) for name, row in case.devices.items() if name not in refused}


def test_logins_are_management_ports_and_own_addresses_but_never_a_bmc():
    case = exported("tenants")
    hosts = parse_yaml(case.files["ansible/inventory.yaml"])["all"]["hosts"]
    ips = {(link["a_device"], link["a_port"]): link["a_ip"].split("/")[0] for link in case.links}
    assert hosts["leaf001"]["ansible_host"] == ips["leaf001", "eth0"]
    assert hosts["oob-leaf001"]["ansible_host"] == case.devices["oob-leaf001"]["loopback"]
    assert hosts["storage001"]["ansible_host"] == case.devices["storage001"]["loopback"]
    assert hosts["server0001"]["fabric_bmc"] == ips["server0001", "bmc"] != hosts["server0001"]["ansible_host"]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("odd-names", "nvl72", "rails")])
def test_roles_divide_the_devices(kind):
    found = groups(kind)
    by_role = [host for role in ("servers", "switches", "storage", "border_routers") for host in found.get(role, ())]
    assert sorted(by_role) == sorted(exported(kind).devices)


def test_tenants_planes_and_rails():
    assert groups("tenants")["tenant_red_team"] == ["server0001", "server0002"]
    assert groups("dual-plane")["plane_2"] == [name for name in exported("dual-plane").devices if name.endswith("p2")]
    leaves = {link["b_device"] for link in exported("rail-only").links if link["a_port"] == "rail3"}
    assert set(groups("rail-only")["rail_3"]) == leaves
    assert not [name for name in groups("rail-only") if name.startswith("plane")]


def test_racks_whose_names_come_out_alike_stay_apart():
    case = exported("odd-names")
    found = groups("odd-names")
    racks = [{case.devices[host]["rack"] for host in hosts} for name, hosts in found.items() if name.startswith("rack")]
    assert sorted(map(list, racks)) == sorted([rack.name] for rack in case.design.floor.racks)
