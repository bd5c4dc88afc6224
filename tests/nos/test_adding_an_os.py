"""A switch OS is one data file, one renderer and one template folder, and nothing else."""

import re

import pytest
import yaml
from support import BASE, ROOT, table
from support.package_copy import PackageCopy

DATA_FILE = "fabricdesign/nos/data/toy.yaml"
FACTS = yaml.safe_load((ROOT / "fabricdesign/nos/data/frr.yaml").read_text())
FACTS |= {
    "title": "Toy OS",
    "runs_on_any_ethernet_switch": False,
    "port_names": dict.fromkeys(FACTS["port_names"], "toy{cage_from_1}x{port_from_1}"),
    "management_port": "toymgmt",
    "loopback_interface": "toyloop",
    "gateway_interface": "toygate",
    "max_ip_mtu": 8888,
    "evpn_sessions": "between-loopbacks",
    "buffer_profiles": [FACTS["buffer_profiles"][0] | {"ecn_bytes": [111_000, 222_000]}],
    "uses_chip_buffer_profile": False,
    "ansible_network_os": "toys.toy.toy",
    "gnmi": yaml.safe_load((ROOT / "fabricdesign/nos/data/eos.yaml").read_text())["gnmi"] | {"port": 7777},
}
FACTS["configs"] |= {
    "list_position": 99,
    "files": {
        "toy.cfg": {"template": "toy/toy.cfg.j2", "syntax": "lines", "extra": "toy/extra.j2", "last_line": "bye"}
    },
}
RENDERER = """
from fabricdesign.configs.platform import Platform

PLATFORM = Platform(view=lambda switch: {"greeting": f"hello {switch.hostname}"})
"""
TEMPLATE = """\
{{ toy.greeting }}
{% for port in switch.ports %}
port {{ port.name }} mtu {{ port.mtu }}
{% endfor %}
{% for peer in switch.overlay_peers %}
evpn {{ peer.loopback }}
{% endfor %}
{% if qos %}
ecn {{ qos.markings[0].min_bytes }}
{% endif %}
"""
INTENT = BASE | {
    "gpus": 136,
    "server": {"gpus": 1},
    "switch": "sn5600",
    "nos": "toy",
    "management": {"nos": "toy"},
    "catalog": {"switches": [{"id": model, "nos": ["toy"]} for model in ("sn5600", "sn2201", "sn4700")]},
    "configs": {"templates": {"toy/extra.j2": "one more line"}},
}


def package_with_toy(folder, facts):
    package = PackageCopy(folder)
    package.add(DATA_FILE, yaml.safe_dump(facts))
    package.add("fabricdesign/configs/platforms/toy.py", RENDERER)
    package.add("templates/toy/toy.cfg.j2", TEMPLATE)
    package.add("intent.yaml", yaml.safe_dump(INTENT))
    return package


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    build = package_with_toy(folder, FACTS).run("build", "intent.yaml", "-o", "bundle")
    assert build.returncode == 0, build.stdout + build.stderr
    return folder / "bundle"


def text_below(folder):
    return "".join(file.read_text() for file in sorted(folder.rglob("*")) if file.is_file())


@pytest.mark.slow
def test_every_switch_gets_the_toys_config(bundle):
    switches = [row["name"] for row in table(bundle / "devices.csv") if row["nos"] == "toy"]
    assert {file.parent.name for file in bundle.glob("configs/*/toy.cfg")} >= set(switches)
    lines = (bundle / "configs/leaf001/toy.cfg").read_text().splitlines()
    assert lines[0] == "hello leaf001"
    assert any(line.startswith("port toy") and line.endswith(" mtu 8888") for line in lines)
    assert any(line.startswith("evpn ") for line in lines)
    assert lines[-3:] == ["ecn 111000", "one more line", "bye"]


@pytest.mark.slow
def test_the_exports_bear_the_toys_names(bundle):
    netbox = text_below(bundle / "exports/netbox")
    assert [name for name in ("toy1x1", "toymgmt", "toyloop", "toygate") if name not in netbox] == []
    assert 'ansible_network_os: "toys.toy.toy"' in text_below(bundle / "exports/ansible")
    assert ":7777" in (bundle / "telemetry/gnmic.yaml").read_text()


@pytest.mark.slow
def test_no_port_falls_back_on_a_linux_name(bundle):
    tables = "".join(file.read_text() for file in bundle.rglob("*.csv"))
    assert "toymgmt" in tables
    assert not re.search(r"\bswp\d|\beth0\b", tables)


@pytest.mark.slow
def test_a_missing_fact_stops_the_build(tmp_path):
    facts = {key: value for key, value in FACTS.items() if key != "management_port"}
    build = package_with_toy(tmp_path, facts).run("build", "intent.yaml", "-o", "bundle")
    assert build.returncode != 0
    assert f"{DATA_FILE}: management_port: this fact is missing" in build.stderr
    assert not (tmp_path / "bundle").exists()
