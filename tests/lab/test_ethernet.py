"""Generated configs on real FRR: good designs pass, and each kind of fault is caught."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import BASE, design

from fabricdesign.compiler.stages import compile_spec
from fabricdesign.configs import render_configs
from fabricdesign.errors import InputError
from fabricdesign.intent import load_spec
from fabricdesign.lab import ethernet
from fabricdesign.lab.ethernet import PROGRAMS, ethernet_lab
from fabricdesign.lab.nodes import hosts_of
from fabricdesign.lab.sandbox import require

# Four leaves, each with two links to each of two spines. Tenant a is on the first two leaves, and b on all four.
SMALL = {"gpus": 16, "server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}
TENANTS = [{"name": "a", "servers": "1-2"}, {"name": "b"}]
FEW_UPLINKS = {"gpus": 128, "oversubscription": "8:1", "topology": {"leaves": 8, "spines": 2, "uplinks_per_leaf": 2}}
UNDERLAY = {"BGP peerings", "next hops", "hosts reach"}
OVERLAY = UNDERLAY | {"EVPN peerings", "route targets", "tenant routes"}


@pytest.fixture(autouse=True)
def _root_and_programs():
    try:
        require(PROGRAMS)
    except InputError as error:
        pytest.skip(str(error))


def boot(planned, **options):
    return ethernet_lab(planned, lambda _: None, operations=False, **options)


def faults(outcome):
    return {check.name: check.faults for check in outcome.checks if check.faults}


def edited(planned, switch, old, new):
    (text,) = (text for _, file, text in render_configs(planned, [switch]) if file == "frr.conf")
    text, count = re.subn(old, new, text, count=1)
    assert count
    return {switch: text}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "max_switches", "compared"),
    [
        pytest.param(SMALL | {"tenants": TENANTS}, None, OVERLAY | {"tenants apart"}, id="parallel-links-and-tenants"),
        pytest.param(SMALL | {"gpus": 64, "routing": {"unnumbered": True}}, 9, OVERLAY, id="three-tiers-unnumbered"),
        pytest.param(
            FEW_UPLINKS | {"switch": "7060x6-64pe", "nos": "eos", "routing": {"load_balancing": "flowlet"}},
            4,
            OVERLAY,
            id="loopback-overlay",
        ),
        pytest.param(
            {"gpus": 256, "link_speed": "800G", "server": "dgx-b300", "topology": {"min_spines": 8}},
            8,
            OVERLAY,
            id="dual-plane-sonic",
        ),
        pytest.param(
            SMALL | {"gpus": 32, "topology": {"style": "rail-only"}, "routing": {"overlay": "none", "max_paths": 3}},
            8,
            UNDERLAY,
            id="rail-only-no-overlay-capped",
        ),
    ],
)
def test_a_design_routes_as_predicted_intact_and_after_failures(keys, max_switches, compared):
    outcome = boot(design(**keys), max_switches=max_switches)
    assert faults(outcome) == {}
    intact, link, spine = dict.fromkeys(check.stage for check in outcome.checks)
    assert link.startswith("link leaf001") and spine.startswith("spine")
    for stage in (intact, link, spine):
        assert {check.name for check in outcome.checks if check.stage == stage} >= compared


@pytest.mark.slow
@pytest.mark.parametrize(("load_balancing", "max_switches"), [("ecmp", None), ("weighted", 6)])
def test_a_grown_and_unevenly_striped_fabric_routes_as_predicted(load_balancing, max_switches):
    keys = SMALL | {"gpus": 20, "topology": {"striping": "uneven"}, "routing": {"load_balancing": load_balancing}}
    grown = compile_spec(load_spec(BASE | keys), baseline=design(**SMALL))
    uplinks = Counter((link.a_device, link.b_device) for link in grown.fabric.iter_links() if "leaf" in link.a_device)
    assert len(grown.fabric.spines) == 3 and set(uplinks.values()) == {1, 2}
    outcome = boot(grown, max_switches=max_switches)
    assert faults(outcome) == {}
    assert outcome.passed and {check.name for check in outcome.checks} >= OVERLAY


@pytest.mark.slow
def test_weights_count_the_paths_that_are_left():
    outcome = boot(design(**SMALL, routing={"load_balancing": "weighted", "unnumbered": True, "overlay": "none"}))
    assert faults(outcome) == {}
    # With a link of the first leaf down, three other leaves weigh its loopback and its summary.
    summaries = [check.summary.split(", ")[1] for check in outcome.checks if check.name == "weights"]
    assert summaries == [f"{count} of them with unequal path counts" for count in (0, 6, 0)]


def test_what_could_not_be_compared_is_a_note_and_not_a_pass():
    outcome = boot(design(gpus=32, topology={"style": "tor"}))
    assert outcome.passed and (outcome.switches, outcome.links) == (("leaf001",), 0)
    assert not {"BGP peerings", "next hops", "tenant routes", "tenants apart"} & {c.name for c in outcome.checks}
    assert any("no peerings or next hops to compare" in note for note in outcome.notes)


@pytest.mark.slow
def test_a_wrong_asn_is_caught():
    planned = design(**SMALL)
    found = faults(
        boot(planned, configs=edited(planned, "leaf002", r"remote-as \d+", "remote-as 64999"), max_switches=4)
    )
    assert [fault.split(" (")[0] for fault in found["BGP peerings"]] == [
        "leaf002: the session with spine001:swp3",
        "spine001: the session with leaf002:swp5",
    ]
    assert any(fault.startswith("leaf002 to leaf001") and "missing: swp5" in fault for fault in found["next hops"])


@pytest.mark.slow
def test_a_narrowed_maximum_paths_is_caught():
    planned = design(**SMALL)
    found = faults(
        boot(planned, configs=edited(planned, "leaf001", "maximum-paths 4", "maximum-paths 3"), max_switches=4)
    )
    ((name, (fault,)),) = found.items()
    assert name == "next hops"
    assert fault.startswith("leaf001 to leaf002 (10.0.0.2/32): the kernel has 3 next hops, and 4 are predicted")


@pytest.mark.slow
def test_a_leaked_route_target_is_caught():
    planned = design(**SMALL, tenants=TENANTS)
    leak = edited(planned, "leaf001", "route-target import 65000:10001", r"\g<0>\n  route-target import 65000:10002")
    found = faults(boot(planned, configs=leak))
    assert found["route targets"] == (
        "leaf001: Vrf_a imports 65000:10001 and 65000:10002; its route target is 65000:10001",
    )
    leaked = [fault for fault in found["tenant routes"] if fault.endswith("the design has no route")]
    assert [fault.split(" on ")[0] for fault in leaked] == [f"leaf001: Vrf_a has 10.0.0.{n}" for n in (3, 4)]


@pytest.mark.slow
def test_a_line_that_frr_drops_with_only_a_message_is_caught():
    planned = design(**SMALL)
    malformed = edited(planned, "leaf001", "import 65000:10001", "import 4200000001:100000")
    outcome = boot(planned, configs=malformed, max_switches=4)
    ((name, (fault, *_)),) = faults(outcome).items()
    assert name == "configs" and fault.startswith("leaf001: % Malformed Route Target")
    assert any("later checks were not made" in note for note in outcome.notes)


@pytest.mark.slow
@pytest.mark.parametrize("definition", ["", "route-map OURS permit 10\nexit\n"])
def test_a_route_map_may_be_defined_late_but_not_never(definition):
    use = "router bgp {{ switch.asn }}\n address-family ipv4 unicast\n  neighbor FABRIC route-map OURS in\n"
    extra = f"{use} exit-address-family\nexit\n{definition}"
    found = faults(boot(design(gpus=32, topology={"style": "tor"}, configs={"templates": {"frr/extra.j2": extra}})))
    assert found == ({} if definition else {"configs": ("leaf001: The route-map 'OURS' does not exist.",)})


@pytest.mark.slow
def test_pings_catch_a_short_mtu_and_a_server_in_the_wrong_vrf(monkeypatch):
    planned = design(**SMALL, tenants=TENANTS)
    network = planned.gpu_network
    # One byte short of a host's 9000 and VXLAN's 50.
    mtu = np.minimum(network.routing.links.a_mtu, 9049)
    routing = replace(network.routing, links=replace(network.routing.links, a_mtu=mtu, b_mtu=mtu))

    def with_one_misplaced(part):
        *hosts, last = hosts_of(part)
        return [*hosts, replace(last, tenant=hosts[0].tenant)]

    monkeypatch.setattr(ethernet, "hosts_of", with_one_misplaced)
    found = faults(boot(replace(planned, networks={"gpu": replace(network, routing=routing)}), max_switches=4))
    assert found.keys() == {"hosts reach", "tenants apart"}
    assert any(f.startswith("server0001:rail0 gets no reply from server0001:rail1") for f in found["hosts reach"])


@pytest.mark.slow
def test_an_edit_beyond_the_usual_slice_is_booted_and_caught():
    planned = design(**SMALL)
    outcome = boot(planned, configs=edited(planned, "leaf003", "import 65000:10001", "import x"), max_switches=5)
    assert faults(outcome)["configs"][0].startswith("leaf003: ")
    assert outcome.notes[0] == "Booted with edits: leaf003."


@pytest.mark.slow
def test_an_edit_that_does_not_fit_is_named():
    planned = design(**SMALL)
    configs = {name: text for name, file, text in render_configs(planned, ["leaf002", "leaf004"]) if file == "frr.conf"}
    for name in ("leaf001", "leaf003"):
        configs |= edited(planned, name, "import 65000:10001", "import x")
    assert boot(planned, configs=configs, max_switches=4).notes[:2] == (
        "Edited but NOT booted, so the verdict does not cover: leaf003.",
        "Booted with edits: leaf001.",
    )
