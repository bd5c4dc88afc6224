"""The Junos reader on whole fabrics: Juniper's against the facts counted for them, and ours against their designs."""

import ipaddress
from collections import Counter, defaultdict
from functools import cache

import pytest
import yaml
from support import design, reference, reference_module
from support.running_junos import meaning, read
from support.switch_configs import rendered

from fabricdesign.configs.view_building import switch_views


@cache
def facts(name):
    return yaml.load(reference("running-configs/facts.yaml").read_bytes(), yaml.CSafeLoader)[f"juniper-jvd/{name}"]


@cache
def fabric(name):
    files = sorted(reference(f"running-configs/juniper-jvd/{name}").glob("*.conf"))
    return {file.name.partition("_")[0]: read(file.read_text(encoding="utf-8")) for file in files}


def link_ends(name):
    """Give the two ends of each /31, as a device and a port."""
    subnets = defaultdict(list)
    for device, switch in fabric(name).items():
        for port in switch.ports.values():
            for address in port.addresses:
                if address.value.endswith("/31"):
                    subnets[ipaddress.ip_interface(address.value).network].append((device, port))
    return list(subnets.values())


def fabric_qos(name):
    return {device: port.qos for ends in link_ends(name) for device, port in ends}


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["ai-backend", "five-stage"])
def test_junipers_counts_come_out(name):
    counted = facts(name)["by_script"]
    switches = fabric(name)
    for device, switch in switches.items():
        expected = counted["devices"][device]
        assert switch.name == (expected["hostname"] or "from-file")
        assert switch.routing.bgp[""].asn.value == expected["asn"]
        assert (switch.is_whole, switch.unread, switch.undefined, switch.slips) == (True, (), (), ())
    links = [ends for ends in link_ends(name) if len(ends) == 2]
    texts = [" -- ".join(f"{device} {port.parent or port.name}" for device, port in ends) for ends in links]
    assert sorted(texts) == counted["links"]
    assert len(link_ends(name)) - len(links) == counted["p2p_subnets_with_one_end"]
    mtus = Counter(port.ip_mtu.value for ends in links for _, port in ends if not port.ip_mtu.is_default)
    assert mtus == {9170: counted["link_mtus"]["9216 (ip 9170)"]}

    asn_of = {
        address.value.partition("/")[0]: switch.routing.bgp[""].asn.value
        for switch in switches.values()
        for port in switch.ports.values()
        for address in port.addresses
        if port.vrf == "" and "." in address.value
    }
    neighbors = [neighbor for switch in switches.values() for neighbor in switch.routing.bgp[""].neighbors]
    assert (
        sum(asn_of.get(each.address) == each.remote_as.value for each in neighbors) == counted["bgp_neighbours_matched"]
    )
    vrfs = {
        (each.name, each.vni.value, *each.imports.value, *each.exports.value)
        for switch in switches.values()
        for each in switch.routing.evpn
        if each.kind == "vrf"
    }
    assert vrfs == {(vrf, vni, target, target) for vrf, [[vni, target]] in counted["vrfs"].items() if vni}


def test_the_ai_back_end_carries_priority_3_in_queue_4():
    for ends in link_ends("ai-backend"):
        for _, port in ends:
            qos = meaning(port.qos)
            roce = qos["classes"][qos["class_by_dscp"][26]]
            cnp = qos["classes"][qos["class_by_dscp"][48]]
            assert (roce["priority"], roce["queue"], roce["no_drop"]) == (3, 4, True)
            assert roce["ecn"] == ((55, "percent"), (90, "percent"), 100)
            assert (cnp["priority"], cnp["queue"], cnp["strict"]) == (None, 3, True)
            assert (qos["sends_pause"], qos["obeys_pause"], qos["watchdog"]) == ({3}, {3}, True)


def test_the_faults_of_the_five_stage_fabric_are_visible():
    switches = fabric("five-stage")
    leaves = {"compute-leaf1", "compute-leaf2", "storage-leaf1", "storage-leaf2"}
    for device, qos in fabric_qos("five-stage").items():
        classes = [qos.class_by_dscp[dscp].value for dscp in (16, 24, 32, 40, 26)]
        if device in leaves:
            assert classes == ["fc1", "fc1", "fc1", "fc1", "fc5"]
        elif "spine" in device:
            assert classes == ["fc3", "fc4", "fc2", "fc3", "fc5"]
        else:
            assert (set(classes), qos.trust.is_default) == ({"best-effort"}, True)
        assert not any(each.no_drop.value for each in qos.classes.values())
        assert qos.sends_pause.value == set()
    unused = {(device, use.name) for device, switch in switches.items() for use in switch.unused}
    assert unused == {(device, "cnp") for device in leaves - {"storage-leaf1"}}
    bound = meaning(switches["storage-leaf1"].ports["et-0/0/2"].qos)
    assert (bound["obeys_pause"], bound["sends_pause"]) == ({3}, set())
    assert (bound["classes"]["fc5"]["priority"], bound["classes"]["fc5"]["rewrites_dscp"]) == (3, 8)


@pytest.mark.parametrize("path", ["ai-backend/leaf1_qfx5240-64od.conf", "five-stage/storage-leaf1_qfx5130-32cd.conf"])
def test_braces_and_set_lines_give_one_model(path):
    text = reference(f"running-configs/juniper-jvd/{path}").read_text(encoding="utf-8")
    statements = reference_module("nos/junos/validate.py").statements(text)
    braces = read(text)
    commands = read("".join(f"set {' '.join(words)}\n" for _, words in statements))
    assert (braces.dialect, commands.dialect) == ("junos", "junos-set")
    assert meaning(braces) == meaning(commands)


SWITCH = "qfx5240-64od"
SMALL = {"switch": SWITCH, "server": {"gpus": 1}, "gpus": 24, "catalog": {"switches": [{"id": SWITCH, "cages": 8}]}}
DESIGNS = {
    "tenants": {
        "tenants": [{"name": "red", "servers": "1-2"}, {"name": "rest"}],
        "lossless": {"dscp": 40, "priority": 5},
    },
    "unnumbered": {"routing": {"unnumbered": True, "load_balancing": "flowlet", "mtu": 9000}},
    "every-network": {
        "server": "dgx-h100",
        "gpus": 16,
        "catalog": {
            "switches": [
                {"id": SWITCH, "cages": 8},
                {"id": "sn2201", "nos": ["junos"]},
                {"id": "sn4700", "nos": ["junos"]},
            ]
        },
        "frontend": {"storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}, "switch": "qfx5230-64cd"},
        "management": {"switch": "sn2201", "nos": "junos"},
    },
}


@pytest.mark.parametrize("name", DESIGNS)
def test_our_own_configs_read_back_as_their_design(name):
    built = design(**SMALL | DESIGNS[name])
    views = {(each.name, view.role): view for each in built.networks.values() for view in switch_views(built, each)}
    files = rendered(built, only={view.hostname for view in views.values()})
    for view in views.values():
        text = files[view.hostname]["junos.set"]
        switch = read(text)
        assert (switch.name, switch.is_whole) == (view.hostname, True)
        assert (switch.unread, switch.undefined, switch.unused, switch.slips) == ((), (), (), ())
        for planned in view.ports:
            port = switch.ports[planned.name]
            assert (port.ip_mtu.value, port.vrf, port.is_bridged) == (planned.mtu, planned.vrf, planned.bridged)
            assert [address.value for address in port.addresses] == ([planned.address] if planned.address else [])
            assert text.splitlines()[port.ip_mtu.line - 1].startswith(f"set interfaces {planned.name} mtu ")
            assert port.speed_gbps.value == planned.gbps
            assert port.fec.value in ("auto", planned.fec.removesuffix("528"))
            if view.qos:
                roce = port.qos.classes[port.qos.class_by_dscp[view.qos.dscp].value]
                assert (roce.priority.value, roce.no_drop.value, port.qos.watchdog.value) == (
                    view.qos.priority,
                    True,
                    True,
                )
                assert port.qos.sends_pause.value == port.qos.obeys_pause.value == {view.qos.priority}
                assert roce.ecn.value == ((55, "percent"), (90, "percent"), 100)
        assert [(each.name, each.vni.value, each.imports.value) for each in switch.routing.evpn] == [
            (tenant.vrf, tenant.vni, {tenant.route_target}) for tenant in view.tenants
        ]
        if not view.peers:
            continue
        router = switch.routing.bgp[""]
        assert (router.asn.value, switch.routing.load_balancing.value) == (view.asn, view.load_balancing)
        assert view.max_paths <= router.max_paths.value < view.max_paths + 32
        sessions = {peer.peer_address or peer.name: peer.peer_asn for peer in view.peers}
        sessions |= {peer.loopback: peer.asn for peer in view.overlay_peers}
        assert {each.address or each.port: each.remote_as.value for each in router.neighbors} == sessions
