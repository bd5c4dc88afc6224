"""Each switch OS's data file is complete, and agrees with the catalog and with the configs."""

import pytest
import yaml
from support import ROOT, design
from support.switch_configs import rendered

from fabricdesign.catalog import builtin_catalog
from fabricdesign.configs.platform import load_platform
from fabricdesign.nos import NosDataError, configured_nos_names, load_nos, loader, nos_names, switch_nos

SWITCHES = builtin_catalog().switches
EOS_FACTS = yaml.safe_load((ROOT / "fabricdesign/nos/data/eos.yaml").read_text())


def validated(folder, facts):
    file = folder / "broken.yaml"
    file.write_text(yaml.safe_dump(facts))
    return loader._validated(file)


@pytest.mark.parametrize("name", nos_names())
def test_every_file_is_valid_and_has_a_buffer_profile_for_any_chip(name):
    assert load_nos(name).buffer_profiles[-1].asic == ""


def test_every_os_in_the_shipped_catalog_has_a_file():
    assert {name for switch in SWITCHES.values() for name in switch.nos} <= set(nos_names())


def test_the_systems_with_configs_are_listed_in_order_and_have_renderers():
    assert configured_nos_names() == ("sonic", "cumulus", "eos", "junos", "frr")
    assert all(load_platform(name) for name in configured_nos_names())


def test_the_list_of_systems_agrees_with_their_validated_files():
    positions = {name: load_nos(name).configs.list_position for name in nos_names() if load_nos(name).configs}
    assert configured_nos_names() == tuple(sorted(positions, key=positions.get))


@pytest.mark.parametrize("fact", [fact for fact in EOS_FACTS if fact != "licensed"])
def test_a_missing_fact_is_an_error_that_names_file_and_fact(fact, tmp_path):
    others = {key: value for key, value in EOS_FACTS.items() if key != fact}
    with pytest.raises(NosDataError, match=rf"broken\.yaml: {fact}: this fact is missing"):
        validated(tmp_path, others)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"port_names": {"whole_cage": "e{cage_from_1}"}}, "port_names.split_in_two: this fact is missing"),
        ({"max_ip_mtu": "9000"}, "max_ip_mtu: Input should be a valid integer"),
        ({"max_mtu": 9000}, "max_mtu: Extra inputs are not permitted"),
    ],
)
def test_a_nested_mistyped_or_unknown_fact_is_an_error(change, complaint, tmp_path):
    with pytest.raises(NosDataError, match=complaint):
        validated(tmp_path, EOS_FACTS | change)


def test_an_unknown_os_is_an_error():
    with pytest.raises(NosDataError, match="'acmeos' is not a known switch OS"):
        load_nos("acmeos")
    with pytest.raises(NosDataError, match="'acmeos' is not a known switch OS"):
        switch_nos(SWITCHES["sn5600"], "acmeos")


def test_an_os_without_a_renderer_is_an_error():
    with pytest.raises(NosDataError, match=r"no renderer fabricdesign\.configs\.platforms\.nxos"):
        load_platform("nxos")


def test_an_os_that_only_the_users_catalog_names_gets_linux_names_and_no_configs():
    nos = switch_nos(SWITCHES["sn5600"].model_copy(update={"nos": ("acmeos",)}), "acmeos")
    assert (nos.management_port, nos.loopback_interface, nos.configs) == ("eth0", "lo", None)


@pytest.mark.parametrize(
    ("name", "whole", "second_of_two", "last_of_four"),
    [
        ("sonic", "Ethernet16", "Ethernet20", "Ethernet22"),
        ("cumulus", "swp3", "swp3s1", "swp3s3"),
        ("eos", "Ethernet3/1", "Ethernet3/5", "Ethernet3/7"),
        ("junos", "et-0/0/2", "et-0/0/2:1", "et-0/0/2:3"),
        ("nxos", "Ethernet1/3", "Ethernet1/3/2", "Ethernet1/3/4"),
        ("mlnx-os", "IB1/3/1", "IB1/3/2", "IB1/3/2/2"),
        ("nvos", "sw3p1", "sw3p2", "sw3p4"),
    ],
)
def test_the_ports_of_the_third_cage(name, whole, second_of_two, last_of_four):
    modes = {mode.ports: mode for mode in SWITCHES["sn5600"].port_modes()}
    names = [load_nos(name).port_name(3, ports - 1, modes[ports]) for ports in (1, 2, 4)]
    assert names == [whole, second_of_two, last_of_four]


@pytest.mark.parametrize("name", configured_nos_names())
def test_the_configs_use_the_interface_names_that_the_exports_use(name):
    catalog = {"switches": [{"id": model, "nos": [name]} for model in ("sn2201", "sn4700")]}
    built = design(gpus=8, catalog=catalog, management={"nos": name})
    leaf = built.networks["management"].fabric.leaves[0].name
    text = "".join(rendered(built, only=[leaf])[leaf].values())
    nos = load_nos(name)
    assert nos.loopback_interface in text
    assert nos.gateway_interface in text
    # FRR leaves a management port that has no fixed address to Linux.
    assert nos.management_port in text or name == "frr"
