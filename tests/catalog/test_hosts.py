"""The servers, NIC modes and breakouts of the catalog, each in a design that is built."""

import json
from collections import Counter

import pytest
import yaml
from support import design, table
from support.bundles import build
from tools import check_bundle

import fabricdesign
from fabricdesign.catalog import builtin_catalog

CATALOG = builtin_catalog()
B300 = {"gpus": 16, "server": "dgx-b300", "link_speed": "800G"}
RUBIN = {"gpus": 16, "server": "dgx-rubin-nvl8", "link_speed": "800G"}
FOUR_PLANES = B300 | {"topology": {"planes": 4, "min_spines": 2}}
SN4700_AT_200G = {"gpus": 32, "server": "mi300x-8gpu-generic", "link_speed": "200G", "switch": "sn4700"}


def server_links(built, network="gpu"):
    """Count the links of the first server by their speed."""
    fabric = built.networks[network].fabric
    ports = fabric.links.a_port[fabric.links.a == fabric.names.index("server0001")]
    return Counter(fabric.ports[port].mode.gbps for port in ports)


def errors(built):
    return [finding for finding in fabricdesign.review(built).findings if finding.severity == "error"]


def cable_parts(bundle):
    return {row["cable_part"] for row in table(bundle / "cables.csv")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "links"),
    [
        (RUBIN, {800: 8}),
        (RUBIN | {"transport": "infiniband", "frontend": {}, "management": {}}, {800: 8}),
        (RUBIN | {"topology": {"planes": 2}}, {400: 16}),
        (RUBIN | {"topology": {"planes": 4}}, {200: 32}),
        (B300 | {"topology": {"planes": 8}}, {100: 64}),
        (B300 | {"link_speed": "400G"}, {400: 8}),
        (B300 | {"link_speed": "400G", "transport": "infiniband"}, {400: 8}),
        ({"gpus": 16, "server": "mi355x-8gpu-liquid-generic", "frontend": {}}, {400: 8}),
        ({"gpus": 16, "server": "mi355x-8gpu-liquid-generic", "topology": {"planes": 4}}, {100: 32}),
    ],
)
def test_each_mode_builds(tmp_path, keys, links):
    assert server_links(design(**keys)) == links
    assert check_bundle.main([str(build(tmp_path, **keys))]) == 0


def test_rubin_has_the_switches_of_nvidias_scalable_unit():
    # The Rubin NVL8 SuperPOD's table gives 8 leaves and 4 spines for 72 servers.
    fabric = design(**RUBIN | {"gpus": 576, "transport": "infiniband"}).fabric
    assert Counter(switch.role for switch in fabric.switches) == {"leaf": 8, "spine": 4}


@pytest.mark.parametrize(("server", "number"), [("dgx-rubin-nvl8", "MMS4C10-XM800"), ("dgx-b300", "MMS4A20-XM800")])
def test_an_xdr_nic_gets_the_transceiver_that_is_documented_for_it(tmp_path, server, number):
    bundle = build(tmp_path, **RUBIN | {"server": server, "transport": "infiniband", "cabling": {"copper": False}})
    (module,) = {row["a_module"] for row in table(bundle / "cables.csv") if row["a_device"].startswith("server")}
    assert number in CATALOG.modules[module].order[0].numbers


@pytest.fixture(scope="module")
def four_planes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("four-planes"), **FOUR_PLANES)


@pytest.mark.slow
def test_four_planes_pass_the_independent_checker(four_planes):
    assert check_bundle.main([str(four_planes)]) == 0


@pytest.mark.slow
def test_the_ports_of_one_nic_share_a_transceiver_and_go_to_a_plane_each(four_planes):
    rows = [row for row in table(four_planes / "cables.csv") if (row["a_device"], row["a_cage"]) == ("server0001", "3")]
    assert [(row["a_port"], row["a_cage_port"], row["b_device"][-2:]) for row in rows] == [
        ("rail2p1", "1", "p1"),
        ("rail2p2", "2", "p2"),
        ("rail2p3", "3", "p3"),
        ("rail2p4", "4", "p4"),
    ]
    assert {row["a_module"] for row in rows} == {"osfp-800g-2vr4-rhs"}


def test_a_leaf_in_four_planes_gives_each_port_two_lanes_as_the_nic_does(four_planes):
    ports = json.loads((four_planes / "configs/leaf001-p4/config_db.json").read_text())["PORT"]
    to_servers = [port for port in ports.values() if port.get("description", "").startswith("server")]
    assert len(to_servers) == 16
    assert {(port["speed"], port["lanes"].count(",") + 1, port["fec"]) for port in to_servers} == {("200000", 2, "rs")}
    assert all(port["description"].endswith("p4") for port in to_servers)


def test_a_server_in_four_planes_routes_each_port_to_its_own_leaf(four_planes):
    ethernets = yaml.safe_load((four_planes / "hosts/netplan/server0002.yaml").read_text())["network"]["ethernets"]
    links = [row for row in table(four_planes / "links.csv") if row["a_device"] == "server0002"]
    assert len(ethernets) == len(links) == 32
    tables_by_plane = {}
    for link in links:
        port = ethernets[link["a_port"]]
        bound, unbound = port["routes"]
        assert port["addresses"] == [link["a_ip"]]
        assert bound["via"] == unbound["via"] == link["b_ip"].removesuffix("/31")
        tables_by_plane.setdefault(link["b_device"][-2:], set()).add(unbound["table"])
    assert tables_by_plane == {"p1": {301}, "p2": {302}, "p3": {303}, "p4": {304}}
    assert len({port["routes"][0]["table"] for port in ethernets.values()}) == 32


@pytest.mark.sweep
@pytest.mark.parametrize(
    "server", ["dgx-h100", "dgx-b200", "dgx-b300", "mi300x-8gpu-generic", "mi355x-8gpu-liquid-generic"]
)
def test_a_100g_front_end_runs_on_the_servers_own_nic(server):
    built = design(gpus=16, server=server, frontend={"link_speed": "100G"})
    assert built.spec.frontend.host.nic.id == CATALOG.servers[server].frontend_nic
    assert server_links(built, "frontend") == {100: 2}
    assert errors(built) == []


@pytest.mark.parametrize("planes", [4, 8])
def test_a_mode_on_request_does_not_choose_the_server(planes):
    built = design(gpus=16, link_speed="800G", topology={"planes": planes})
    assert built.spec.fabric.host.server.id == "generic-8gpu"


def test_a_mode_on_request_does_not_choose_the_front_end_nic():
    built = design(gpus=16, server={"gpus": 8}, frontend={"link_speed": "100G"})
    assert built.spec.frontend.host.nic.id == "thor2-p1400gd"


@pytest.mark.parametrize(("server", "mode"), [("dgx-h100", "2x400G"), ({"gpus": 8}, "4x400G")])
def test_a_fallback_mode_is_only_for_nics_that_join_no_other(server, mode):
    assert str(design(gpus=16, server=server, switch="sn6600").spec.fabric.leaf.down) == mode


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cabling", "part"),
    [({}, "dac-400g-qsfpdd-2xqsfp56"), ({"copper": False}, "mpo16-2xmpo12-mm")],
)
def test_200g_nics_take_stock_breakouts(tmp_path, cabling, part):
    keys = SN4700_AT_200G | {"topology": {"style": "tor", "servers_per_leaf": 2}, "cabling": cabling}
    bundle = build(tmp_path, **keys)
    assert part in cable_parts(bundle)
    assert check_bundle.main([str(bundle)]) == 0


@pytest.mark.slow
def test_an_intent_of_version_1_takes_newer_cables_only_by_name(tmp_path):
    keys = SN4700_AT_200G | {"version": 1}
    newer = {"dac-400g-qsfpdd-2xqsfp56", "mpo16-2xmpo12-mm"}
    assert not newer & cable_parts(build(tmp_path, **keys))
    allowed = ["qsfpdd-400g-sr8", "qsfp56-200g-sr4", "mpo16-2xmpo12-mm"]
    assert "mpo16-2xmpo12-mm" in cable_parts(build(tmp_path, **keys, cabling={"allowed_parts": allowed}))


@pytest.mark.parametrize(
    ("part", "kin"),
    [
        ("qsfp112-400g-fr4", "qsfpdd-400g-fr4"),
        ("dac-400g-qsfpdd-2xqsfp56", "dac-400g-ihs-2xqsfp56"),
        ("mpo16-2xmpo12-mm", "mpo16-mm"),
    ],
)
def test_no_estimate_undercuts_the_part_that_it_follows(part, kin):
    parts = {**CATALOG.modules, **CATALOG.assemblies, **CATALOG.cords}
    assert parts[part].price_usd >= parts[kin].price_usd
