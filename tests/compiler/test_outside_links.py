"""The management network's hand-offs to the site, and the provisioning server's port."""

import csv
import json
from ipaddress import ip_interface, ip_network

import pytest
from support import BASE, design, intent_file, run, table

import fabricdesign
from fabricdesign.bundle.provisioning_files import provisioning_files
from fabricdesign.bundle.tables import links_csv
from fabricdesign.configs import render_configs
from fabricdesign.configs.provisioning import dhcp_server, provisioning_url
from fabricdesign.configs.view_building import switch_views
from fabricdesign.diff.command import difference
from fabricdesign.diff.schedule import schedule_work
from fabricdesign.diff.work_order.interim_design import design_after
from fabricdesign.errors import IntentError


def ends(built):
    return [(str(link), link.far_address, link.far_asn) for link in built.outside_links]


def findings(built, rule):
    return [finding.message for finding in fabricdesign.review(built).findings if finding.rule == rule]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """Two management leaves, of which the second has a few ports left."""
    folder = tmp_path_factory.mktemp("handoff")
    assert run("build", intent_file(folder, gpus=384, management=True), "-o", folder / "bundle").exit_code == 0
    return folder / "bundle"


@pytest.mark.slow
def test_two_leaves_peer_with_the_site_on_ports_and_addresses_that_nothing_else_has(bundle):
    rows = table(bundle / "provisioning/handoff.csv")
    assert [(row["far_device"], row["device"], row["speed_gbps"], row["fec"]) for row in rows] == [
        ("site router", "oob-leaf001", "100", "rs528"),
        ("site router", "oob-leaf002", "100", "rs528"),
        ("provisioning server", "oob-leaf002", "1", "none"),
    ]
    links = table(bundle / "management-links.csv")
    ports = {(link[f"{end}_device"], link[f"{end}_port"]) for link in links for end in "ab"}
    subnets = [ip_interface(link["a_ip"]).network for link in links]
    for row in rows:
        subnet = ip_interface(row["ip"]).network
        assert (row["device"], row["port"]) not in ports
        assert ip_interface(row["far_ip"]).network == subnet and not any(map(subnet.overlaps, subnets))
        ports.add((row["device"], row["port"]))
        subnets.append(subnet)

        folder = bundle / "configs" / row["device"]
        config_db = json.loads((folder / "config_db.json").read_text())
        assert f"{row['port']}|{row['ip']}" in config_db["INTERFACE"]
        assert config_db["PORT"][row["port"]]["admin_status"] == "up"
        routing = f"neighbor {ip_interface(row['far_ip']).ip} remote-as 65534" if row["asn"] else f"network {subnet}"
        assert routing in (folder / "frr.conf").read_text()


def test_a_single_switch_has_one_handoff():
    built = design(gpus=16, management=True)
    assert ends(built) == [
        ("oob-leaf001:Ethernet48", "10.7.255.251", 65534),
        ("oob-leaf001:Ethernet47", "10.7.255.253", 0),
    ]
    assert provisioning_url(built) == "http://10.7.255.253"
    assert not findings(built, "handoff")


def test_the_server_takes_an_uplink_where_every_1g_port_is_in_use():
    built = design(gpus=48, server={"gpus": 1}, topology={"tiers": 1}, management=True, devices=_leaf_without_ports())
    assert [link.port.mode.gbps for link in built.outside_links] == [100, 100, 100]


def _leaf_without_ports():
    """48 servers and a switch leave the second management leaf 47 ports, which are all unusable here."""
    return {"oob-leaf002": {"unusable_ports": [f"Ethernet{number}" for number in range(1, 48)]}}


@pytest.mark.parametrize("nos", ["frr", "cumulus", "eos"])
def test_stated_ports_addresses_and_server(nos):
    port = {"frr": "swp40", "cumulus": "swp40", "eos": "Ethernet40"}[nos]
    handoff = {"ports": [f"OOB-leaf001:{port.upper()}"], "asn": 64900, "addresses": "172.20.0.0/30"}
    provisioning = {"server": "172.20.1.5", "url": "HTTP://172.20.1.5:8080/hall-a/"}
    built = design(gpus=16, management={"nos": nos, "handoff": handoff, "provisioning": provisioning})
    assert ends(built) == [(f"oob-leaf001:{port}", "172.20.0.1", 64900)]
    assert (dhcp_server(built), provisioning_url(built)) == ("172.20.1.5", "http://172.20.1.5:8080/hall-a")
    text = "".join(text for _, _, text in render_configs(built, ["oob-leaf001"]))
    assert all(value in text for value in ("172.20.0.0/31", "172.20.0.1", "64900"))


def test_the_sites_default_asn_is_none_of_ours():
    assert design(gpus=16, management={"asn_start": 65534}).outside_links.handoffs[0].far_asn == 65533


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"handoff": {"ports": "oob-leaf001:Ethernet0"}}, "oob-leaf001 has no free port Ethernet0"),
        ({"handoff": {"ports": ["oob-leaf001:Ethernet48"] * 2}}, "has no free port Ethernet48"),
        ({"handoff": {"ports": "oob-leaf01:Ethernet48"}}, "did you mean oob-leaf001"),
        ({"handoff": {"ports": "Ethernet48"}}, "is not a switch's port"),
        ({"handoff": {"asn": 4220000000}}, "is also the AS of oob-leaf001"),
        ({"handoff": {"addresses": "10.8.0.0/30"}}, "overlaps management.addressing.host_links"),
        ({"handoff": {"addresses": "172.20.0.0/32"}}, "has too few addresses for 1 link"),
        ({"provisioning": {"server": "10.8.0.9"}}, "10.8.0.9 overlaps management.addressing.host_links"),
        ({"provisioning": {"url": "http://a/$(reboot)"}}, "is not a plain HTTP or HTTPS URL"),
        ({"provisioning": {"url": "http://a:99999"}}, "is not a plain HTTP or HTTPS URL"),
        ({"provisioning": {"url": "http://me:word@a"}}, "holds a login"),
        ({"provisioning": {"url": "http://localhost:8080/a"}}, "each switch itself"),
        ({"provisioning": {"url": "http://127.0.0.1"}}, "no server's address"),
        ({"provisioning": {"url": "http://172.20.1.256"}}, "not an IPv4 address"),
        ({"handoff": {"addresses": "172.20.0.0/30"}, "provisioning": {"server": "172.20.0.0"}}, "of the hand-off"),
        ({"handoff": {"addresses": "172.20.0.0/30"}, "provisioning": {"server": "172.20.0.1"}}, "of the hand-off"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(IntentError, match=message):
        design(gpus=16, management=keys)


def test_a_pool_with_no_room_still_builds_and_warns():
    built = design(gpus=16, management={"addressing": {"fabric_links": "10.6.0.0/31"}})
    assert len(findings(built, "handoff")) == 2 and not dhcp_server(built)


def test_one_way_in_to_several_switches_warns():
    built = design(gpus=384, management={"handoff": {"ports": "oob-leaf001:Ethernet48"}})
    assert findings(built, "handoff") == ["is the only way in from the site"]


def test_a_stored_bundle_has_the_same_links(bundle):
    assert ends(fabricdesign.load(bundle)) == ends(design(gpus=384, management=True))


@pytest.mark.sweep
@pytest.mark.parametrize("gpus", [512, 768])
def test_growth_keeps_the_ports_of_the_handoffs_and_the_server(bundle, gpus):
    assert ends(design(gpus=gpus, baseline=str(bundle))) == ends(fabricdesign.load(bundle))


@pytest.mark.sweep
@pytest.mark.parametrize("gpus", [64, 768])
def test_no_step_of_a_change_gives_a_port_two_uses_or_loses_the_server(bundle, gpus):
    old = fabricdesign.load(bundle)
    new = design(gpus=gpus, baseline=str(bundle))
    schedule = schedule_work(old, new, difference(old, new).cables, 0.5)
    for step in range(len(schedule.steps) + 1):
        interim = design_after(step, old, new, schedule)
        assert dhcp_server(interim) == "10.7.255.253" and interim.outside_links.handoffs
        for switch in switch_views(interim, interim.networks["management"]):
            assert len({port.name for port in switch.ports}) == len(switch.ports)


@pytest.mark.slow
def test_every_phase_of_growth_has_a_way_in_on_switches_that_are_built():
    phases = [design(gpus=gpus, topology={"grow_to": BASE["gpus"]}, management=True) for gpus in (32, 512)]
    for built in phases:
        assert built.outside_links.handoffs and dhcp_server(built) == "10.7.255.253"
        assert all(link.switch in built.networks["management"].fabric for link in built.outside_links)
        assert all(ip_network(link.prefix).subnet_of(ip_network("10.6.0.0/15")) for link in built.outside_links)
    assert set(phases[0].outside_links.handoffs) <= set(phases[1].outside_links.handoffs)


def test_audit_takes_the_sites_router_for_no_stray_cable(bundle, tmp_path):
    links = table(bundle / "management-links.csv")
    lines = [",".join(link[name] for name in ("a_device", "a_port", "b_device", "b_port")) for link in links]

    def audit(port):
        cables = ["a_device,a_port,b_device,b_port", *lines, f"oob-leaf001,{port},core-router,xe-0/0/1"]
        (tmp_path / "cables.csv").write_text("\n".join(cables))
        return run("audit", bundle, tmp_path / "cables.csv", "--format", "json").output

    assert "kept for the site" in audit("Ethernet48")
    assert "kept for the site" not in audit("Ethernet52")


def test_the_sheet_warns_of_a_second_cluster_and_of_no_filter(bundle):
    row = table(bundle / "provisioning/handoff.csv")[0]
    asns = sorted(device["asn"] for device in table(bundle / "management-devices.csv") if device["asn"])
    assert all(text in row["check_first"] for text in ("10.8.0.0/13", f"AS {asns[0]} to {asns[-1]}", "asn_start"))
    assert row["inbound_filter"].startswith("none")


@pytest.mark.sweep
@pytest.mark.parametrize("nos", ["sonic", "cumulus", "eos", "junos"])
def test_border_links_are_on_the_sheet_without_a_management_network(nos):
    built = design(gpus=16, frontend={"nos": nos, "border": {"routers": 2}})
    rows = list(csv.DictReader(dict(provisioning_files(built))["provisioning/handoff.csv"].splitlines()))
    links = csv.DictReader(links_csv(built.networks["frontend"]).splitlines())
    columns = {"far_device": "a_device", "far_port": "a_port", "far_ip": "a_ip", "device": "b_device", "port": "b_port"}
    columns |= {"ip": "b_ip", "speed_gbps": "speed_gbps", "mtu": "mtu", "fec": "a_fec"}
    expected = [[link[name] for name in columns.values()] for link in links if link["a_device"].startswith("border")]
    assert len(rows) == 4 and [[row[name] for name in columns] for row in rows] == expected

    row = rows[0]
    config = "".join(text for _, _, text in render_configs(built, [row["device"]]))
    only_listens = "bgp listen range" in config or "dynamic-neighbor" in config
    assert row["asn"] in config and row["opens_session"].startswith("your router") == only_listens
    assert row["inbound_filter"].startswith("none") and "frontend.asn_start" in row["check_first"]


def test_all_switches_on_one_of_several_management_leaves_are_noted_and_a_pin_ends_that():
    keys = {"gpus": 384, "management": True}
    built = design(**keys)
    links = list(csv.DictReader(links_csv(built.networks["management"]).splitlines()))
    (leaf,) = {link["b_device"] for link in links if link["a_device"].startswith(("leaf", "spine"))}
    assert len(findings(built, "switch-management")) == 1
    elsewhere = [link["a_device"] for link in links if link["a_port"] == "bmc" and link["b_device"] != leaf]
    rack = built.floor.rack_of(elsewhere[len(elsewhere) // 2]).name
    assert not findings(design(**keys, devices={"spine001": {"rack": rack}}), "switch-management")
    assert not findings(design(gpus=128, management=True), "switch-management")
