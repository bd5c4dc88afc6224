"""Drains, BFD, graceful restart and the management routes, on real FRR."""

import json
import re
import shlex
from contextlib import contextmanager
from ipaddress import IPv4Network

import pytest
from support import design, intent_file, run
from support.labs import needs_lab

from fabricdesign.analysis.ethernet_slice import first_uplinks, slice_network
from fabricdesign.configs import render_configs
from fabricdesign.configs.view_building import switch_views
from fabricdesign.lab.drain import drain_checks
from fabricdesign.lab.ethernet import PROGRAMS
from fabricdesign.lab.frr import SwitchVrf, configure, kernel_routes, load_configs, start_frr, vtysh_command
from fabricdesign.lab.kernel_network import Lab, kernel_has_vrfs, wire
from fabricdesign.lab.nodes import hosts_of, routers_of
from fabricdesign.lab.outcome import all_passed
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.sandbox import poll, sandbox
from fabricdesign.lab.silent_link import bfd_down_check, bfd_up_check, lengthen_hold_time, relax_bfd_timers, silence
from fabricdesign.lab.snippets import DrainSnippets, run_snippet, snippets_of
from fabricdesign.lab.underlay import next_hop_checks

pytestmark = [pytest.mark.slow, *needs_lab(PROGRAMS)]

# The slice of four has two leaves, each with two links to each of two spines.
SMALL = {"gpus": 16, "server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}
HOST_POOL = IPv4Network("10.128.0.0/9")
# This is less than the 240 s for which graceful restart would keep a leaf's routes.
PATIENCE_S = 120


@contextmanager
def booted(planned, before_start=lambda lab: None):
    part = slice_network(planned.gpu_network, 4)
    with sandbox() as box:
        routers = routers_of(planned, part, {})
        lab = Lab(
            box=box, fabric=part.fabric, routers=routers, hosts=hosts_of(part), has_kernel_vrfs=kernel_has_vrfs(box)
        )
        wire(lab)
        before_start(lab)
        start_frr(lab)
        assert load_configs(lab, "intact").faults == ()
        relax_bfd_timers(lab)
        assert converges(lab)
        yield lab


def converges(lab, rows_down=()):
    predicted = Prediction("", lab.fabric.without(rows_down))
    return poll(lambda: all_passed(next_hop_checks(lab, predicted, HOST_POOL)), bool, PATIENCE_S)


def vtysh(lab, switch, *commands):
    return lab.box.run("sh", "-c", vtysh_command(lab.routers[switch], commands))


def routes(lab, switch, vrf=""):
    return kernel_routes(lab, [SwitchVrf(switch, vrf)])[switch, vrf]


def test_the_command_drains_with_the_bundles_snippet_and_sees_bfd_withdraw_a_silent_link(tmp_path):
    intent = intent_file(tmp_path, **SMALL)
    assert run("build", intent, "-o", tmp_path / "out").exit_code == 0
    assert " bgp graceful-restart\n" in (tmp_path / "out/configs/leaf001/frr.conf").read_text()
    result = run("lab", intent, "--bundle", tmp_path / "out", "--switches", 4, "--format", "json")
    checks = json.loads(result.stdout)["checks"]
    assert [check for check in checks if check["faults"]] == []
    drained = {check["name"] for check in checks if check["stage"].endswith("drained")}
    silent = {check["name"] for check in checks if check["stage"].endswith("silent")}
    assert drained == {"detours", "drain", "undrain", "no loss"}
    assert silent >= {"BFD up", "BFD down", "next hops", "hosts reach"}


def test_a_drain_that_moves_nothing_or_drops_packets_is_caught():
    planned = design(**SMALL, routing={"overlay": "none"})
    with booted(planned) as lab:
        shipped = snippets_of(planned, lab.routers, None)

        def faults(edit, timeout_s):
            snippets = {switch: edit(pair) for switch, pair in shipped.items()}
            checks = drain_checks(lab, snippets, HOST_POOL, lambda _: None, timeout_s, lambda: None)
            return {check.name: check.faults for check in checks if check.faults}

        def of_an_unused_route_map(pair):
            return DrainSnippets(pair.drain.replace("TO_FABRIC_V4", "UNUSED"), "")

        found = faults(of_an_unused_route_map, 8)
        assert found.keys() == {"detours", "drain", "undrain"}
        assert re.fullmatch(r"spine00\d still forwarded [\d,]+ packets", found["drain"][0])
        assert found["undrain"][0].endswith("running config is not what it was before the drain")

        def that_stops_forwarding_first(pair):
            stop = "vtysh -c 'configure terminal' -c 'no ip forwarding'\n"
            return DrainSnippets(stop + pair.drain, stop.replace("no ip", "ip") + pair.undrain)

        found = faults(that_stops_forwarding_first, PATIENCE_S)
        assert found.keys() == {"no loss"}
        assert re.fullmatch(r"\S+ lost [\d,]+ pings to \S+", found["no loss"][0])

        spine = lab.routers["spine001"]
        assert "Unknown command" in run_snippet(lab, spine, "vtysh -c 'drain please'", "drain")[0]
        assert "no closing quotation" in run_snippet(lab, spine, "vtysh -c 'show", "drain")[0]
        assert "runs only `vtysh -c`" in run_snippet(lab, spine, "vtysh -f other", "drain")[0]
        assert run_snippet(lab, spine, "touch made", "drain") == []
        assert not lab.box.path("made").exists()


def test_without_bfd_a_silent_link_lasts_for_the_hold_time_and_graceful_restart_adds_nothing():
    with booted(design(**SMALL, routing={"overlay": "none", "bfd": False})) as lab:
        ordinary, *_, patient = first_uplinks(lab.fabric).tolist()
        neighbor = lab.routers["leaf001"].port(lab.fabric.link(patient).a_port).peer_address

        def is_up_with_the_long_hold_time():
            session = json.loads(vtysh(lab, "leaf001", f"show bgp neighbors {neighbor} json"))[neighbor]
            return session["bgpState"] == "Established" and session["bgpTimerHoldTimeMsecs"] == 3_600_000

        lengthen_hold_time(lab, patient)
        vtysh(lab, "leaf001", f"clear bgp {neighbor}")
        assert poll(is_up_with_the_long_hold_time, bool, PATIENCE_S)
        assert converges(lab)
        assert [fault.split(" is ")[1] for fault in bfd_up_check(lab, patient, "").faults] == ["not configured"] * 2

        def is_withdrawn(switch, port):
            return all(hop.device != port for hops in routes(lab, switch).values() for hop in hops)

        # The ordinary session's hold timer is the clock: it runs out no sooner than the lab's BFD would have.
        silence(lab, patient)
        silence(lab, ordinary)
        link = lab.fabric.link(ordinary)
        assert poll(lambda: is_withdrawn(link.a_device, link.a_port), bool, PATIENCE_S)
        assert poll(lambda: is_withdrawn(link.b_device, link.b_port), bool, PATIENCE_S)
        assert not is_withdrawn("leaf001", lab.fabric.link(patient).a_port)
        assert len(bfd_down_check(lab, patient, "").faults) == 2


def traffic_shift(lab, switch, away):
    """Do to a running config what SONiC's TSA or TSB does, by managers_device_global.py and bgpd/tsa/ in its source."""
    outbound = re.findall(r"neighbor \S+ route-map (\S+) out$", vtysh(lab, switch, "show running-config"), re.M)
    lines = []
    for name in {name for name in outbound if "V4" in name}:
        if away:
            lines += [f"route-map {name} permit 20", "match ip address prefix-list PL_LoopbackV4"]
            lines += [f"route-map {name} permit 30", "match tag 201", f"route-map {name} deny 40", "exit"]
        else:
            lines += [f"no route-map {name} {entry}" for entry in ("permit 20", "permit 30", "deny 40")]
    configure(lab, {switch: lines})


def test_sonics_tsa_withdraws_all_but_the_loopback_and_tsb_brings_it_back():
    topology = {"leaves": 2, "spines": 2, "uplinks_per_leaf": 2, "servers_per_leaf": 2}
    with booted(design(gpus=4, server={"gpus": 1}, switch="sn5600", nos="sonic", topology=topology)) as lab:
        leaf, other_leaf, spine = (lab.routers[name].view for name in ("leaf001", "leaf002", "spine001"))
        (vrf,) = (tenant.vrf for tenant in leaf.tenants)
        to_spine = {port.name for port in leaf.peers if port.description.startswith("spine001:")}

        def ports_to(switch):
            return {hop.device for hop in routes(lab, "leaf001").get(f"{switch.loopback}/32", ())}

        assert poll(lambda: routes(lab, "leaf001", vrf), bool, PATIENCE_S)
        traffic_shift(lab, "spine001", away=True)
        assert poll(lambda: not ports_to(other_leaf) & to_spine, bool, PATIENCE_S)
        assert ports_to(spine) == to_spine
        assert ports_to(other_leaf)

        traffic_shift(lab, "leaf002", away=True)
        assert poll(lambda: not routes(lab, "leaf001", vrf), bool, PATIENCE_S)
        assert ports_to(other_leaf)

        traffic_shift(lab, "spine001", away=False)
        traffic_shift(lab, "leaf002", away=False)
        assert converges(lab)
        assert poll(lambda: routes(lab, "leaf001", vrf), bool, PATIENCE_S)


def test_a_leafs_snippets_run_as_scripts_save_their_work_and_refuse_another_switch():
    planned = design(**SMALL)
    with booted(planned) as lab:
        leaf = lab.routers["leaf002"]
        snippets = snippets_of(planned, lab.routers, None)
        saved = lab.box.path(f"{leaf.namespace}/frr.conf")

        def on_the_leaf(script):
            its_vtysh = f'vtysh() {{ command {vtysh_command(leaf, [])} "$@"; }}\n'
            return lab.box.run_each({"script": f"sh -c {shlex.quote(its_vtysh + script)}"})["script"]

        def as_path_lengths():
            (summary,) = leaf.view.summaries
            route = json.loads(vtysh(lab, "leaf001", f"show bgp vrf Vrf_gpu ipv4 unicast {summary} json"))
            return {path["aspath"]["length"] for path in route.get("paths", ())}

        refused = on_the_leaf(snippets["leaf001"].drain)
        assert refused.status == 1 and "run this on leaf001" in refused.output
        assert on_the_leaf(snippets["leaf002"].drain).status == 0
        assert saved.read_text().count("set as-path prepend") == 2
        assert poll(as_path_lengths, {5}.__eq__, PATIENCE_S) == {5}
        assert on_the_leaf(snippets["leaf002"].undrain).status == 0
        assert "prepend" not in saved.read_text()
        assert poll(as_path_lengths, {2}.__eq__, PATIENCE_S) == {2}

        unbind = [f"router bgp {leaf.view.asn}", "address-family ipv4", "no neighbor FABRIC route-map TO_FABRIC_V4 out"]
        configure(lab, {"leaf002": unbind})
        refused = on_the_leaf(snippets["leaf002"].drain)
        assert refused.status == 1 and "lacks 'route-map TO_FABRIC_V4 out'" in refused.output


def test_only_the_switchs_own_packets_take_the_management_default_route():
    planned = design(**SMALL, routing={"overlay": "none"}, management={})
    files = {file: text for _, file, text in render_configs(planned, ["leaf001"])}

    def run_interfaces_script(lab):
        leaf = lab.routers["leaf001"]
        for port in ["eth0", *leaf.linux_names]:
            add = f"link add name {port} type veth peer name far-{port}"
            lab.box.run("ip", "-n", leaf.namespace, *add.split(), check=False)  # The slice has some already.
        lab.box.run("ip", "-n", leaf.namespace, "link", "set", "far-eth0", "up")
        lab.box.run("ip", "netns", "exec", leaf.namespace, "sh", stdin=files["interfaces.sh"])

    with booted(planned, run_interfaces_script) as lab:
        leaf = lab.routers["leaf001"]
        host = lab.hosts[0]

        def route_to_the_site(*selectors):
            return lab.box.run("ip", "-n", leaf.namespace, "route", "get", "192.0.2.1", *selectors, check=False)

        default = f"via {leaf.view.management.gateway} dev eth0"
        assert poll(lambda: default in route_to_the_site(), bool, PATIENCE_S)
        assert "unreachable" in route_to_the_site("from", host.address, "iif", host.leaf_port)
        assert "unreachable" in route_to_the_site("from", leaf.view.loopback)


def test_a_management_switch_speaks_from_its_loopback(monkeypatch):
    def in_band_views(*arguments):
        return (view._replace(in_band=True) for view in switch_views(*arguments))

    # The lab boots only a GPU network, so its switches play the part.
    monkeypatch.setattr("fabricdesign.configs.switch_files.switch_views", in_band_views)
    with booted(design(**SMALL, routing={"overlay": "none"})) as lab:
        leaf = lab.routers["leaf001"]
        other_leaf = lab.routers["leaf002"]

        def route():
            return lab.box.run("ip", "-n", leaf.namespace, "route", "get", other_leaf.view.loopback)

        assert poll(lambda: f"src {leaf.view.loopback} " in route(), bool, PATIENCE_S)
