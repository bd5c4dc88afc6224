"""The configs pass SONiC's own models and FRR's own parser."""

import copy
import subprocess

import pytest
from support.switch_configs import FRR, LARGE_SONIC, SONIC, case, config_db, configs, first_of_each_role, strict_json
from support.validators import dry_run, yang_errors


@pytest.mark.parametrize("name", SONIC | LARGE_SONIC | FRR)
def test_each_case_has_the_tiers_that_its_name_says(name):
    tiers = 2
    if "one-tier" in name:
        tiers = 1
    elif "three-tier" in name:
        tiers = 3
    assert len(first_of_each_role(name)) == case(name).gpu_network.sizing.shape.tiers == tiers


@pytest.mark.parametrize("name", [*SONIC, *LARGE_SONIC, "sonic-copper"])
def test_config_db_of_every_role_fits_the_yang_models(name):
    for switch in first_of_each_role(name):
        assert yang_errors(config_db(name, switch)) == [], switch


@pytest.mark.parametrize(
    ("table", "key", "field", "value"),
    [("PORT", "Ethernet0", "mtu", "9217"), ("BUFFER_PG", "Ethernet0|0", "profile", "absent")],
)
def test_the_yang_models_reject_a_damaged_config(table, key, field, value):
    config = copy.deepcopy(config_db("sn4700-one-tier", "leaf001"))
    config[table][key][field] = value
    assert value in " ".join(yang_errors(config))


@pytest.mark.parametrize("name", [*FRR, *(name for name in SONIC | LARGE_SONIC if name.startswith("sn5600-2x400"))])
def test_frr_parses_the_config_of_every_role(name, tmp_path):
    for switch in first_of_each_role(name):
        assert dry_run(configs(name)[switch]["frr.conf"], tmp_path) == (0, ""), switch


@pytest.mark.parametrize("name", ["frr-one-tier", "sn4700-one-tier"])
def test_frr_rejects_a_damaged_config(name, tmp_path):
    status, output = dry_run(configs(name)["leaf001"]["frr.conf"].replace("maximum-paths", "most-paths"), tmp_path)
    assert status and "most-paths" in output


def test_the_interface_script_is_valid_shell():
    script = configs("frr-two-tier")["leaf001"]["interfaces.sh"]
    assert subprocess.run(["sh", "-n"], input=script, text=True, check=False).returncode == 0


def test_the_reader_of_these_tests_rejects_duplicate_keys():
    with pytest.raises(ValueError, match="duplicate"):
        strict_json('{"PORT": {"Ethernet0": {}, "Ethernet0": {}}}')
