"""A fixed shape is what gets wired, and what `size` and its refusals say of it is true."""

import re
from collections import Counter
from random import Random

import pytest
from support.fabrics import generic, sized
from support.fixed_shapes import fixed_intent

from fabricdesign import IntentError
from fabricdesign.compiler.topology import explain, wire

SHAPE_KEYS = [
    "tiers",
    "servers_per_leaf",
    "racks_per_leaf",
    "uplinks_per_leaf",
    "spine_multiple",
    "pod_gpus",
    "rail_pods",
    "leaves",
    "spines",
    "cores",
]
NVL72 = {"server": "gb200-nvl72", "transport": "infiniband"}


def outcome(intent):
    try:
        return sized(**intent)
    except IntentError as error:
        return error.problems[0]


def without(intent, keys):
    return intent | {"topology": {key: value for key, value in intent["topology"].items() if key not in keys}}


def counts(text):
    found = {role[0]: int(count) for count, role in re.findall(r"(\d+) (lea|spine|core)", text)}
    return [found.get(initial, 0) for initial in "lsc"]


def switches(sizing):
    return [sizing.totals()[key] for key in ("leaves", "spines", "cores")]


@pytest.fixture(scope="module")
def outcomes():
    random = Random(5)
    return [(intent, outcome(intent)) for intent in (fixed_intent(random) for _ in range(250))]


@pytest.fixture(scope="module")
def sizings(outcomes):
    return [(intent, sizing) for intent, sizing in outcomes if hasattr(sizing, "shape")]


@pytest.mark.slow
def test_the_wired_fabric_has_the_fixed_counts(sizings):
    for intent, sizing in sizings:
        fabric = wire(sizing)
        stated = intent["topology"]
        rails = intent["server"]["gpus"]
        links = fabric.links
        pods = {}
        servers = {}
        for link in (link for link in fabric.iter_links() if link.a_device.startswith("server")):
            leaf = fabric.devices[fabric.index(link.b_device)]
            servers.setdefault(leaf.name, set()).add(link.a_device)
            pods.setdefault(leaf.pod, set()).add((link.a_device, link.a_port[4]))
        wired = {key: len(getattr(fabric, key)) for key in ("leaves", "spines", "cores")}
        wired |= {"tiers": fabric.tier.max(), "uplinks_per_leaf": Counter(links.a.tolist())[len(fabric.servers)]}
        wired["rail_pods"] = all(len({rail for _, rail in gpus}) == 1 for gpus in pods.values())
        assert {key: wired[key] for key in stated if key in wired} == {k: stated[k] for k in stated if k in wired}
        if per_leaf := stated.get("servers_per_leaf") or 2 * stated.get("racks_per_leaf", 0):
            assert max(map(len, servers.values())) == min(per_leaf, len(fabric.servers))
        spines_by_pod = Counter((spine.plane, spine.pod) for spine in fabric.spines)
        assert all(spines % stated.get("spine_multiple", 1) == 0 for spines in spines_by_pod.values())
        if "pod_gpus" in stated:
            assert len({server for server, _ in pods[0]}) * rails == min(stated["pod_gpus"], intent["gpus"])
        assert len(
            set(zip(fabric.end_device, (fabric.ports[p].name for p in fabric.end_port), strict=True))
        ) == 2 * len(links)


@pytest.mark.slow
def test_size_says_what_the_keys_changed(sizings):
    changed = 0
    for intent, sizing in sizings:
        fixes, _, otherwise = explain(sizing).reasons["tiers"].partition(". ")[0].partition("; otherwise")
        assert set(fixes.removeprefix("The intent fixes ").split(", ")) == set(intent["topology"]) & set(SHAPE_KEYS)
        if hasattr(free := outcome(without(intent, SHAPE_KEYS)), "shape"):
            assert switches(free) == (counts(otherwise) if otherwise else switches(sizing))
        changed += bool(otherwise)
    assert changed > 10


@pytest.mark.slow
def test_the_stated_capacity_is_the_last_size_that_fits(sizings):
    for intent, sizing in sizings:
        most = int(re.search(r"up to ([\d,]+) GPUs", explain(sizing).reasons["tiers"])[1].replace(",", ""))
        larger = without(intent, ("leaves", "spines", "cores"))
        larger["topology"]["tiers"] = sizing.shape.tiers
        if sizing.shape.tiers > 1:
            larger["topology"]["min_spines"] = sizing.spec.min_spines
        fits = [hasattr(outcome(larger | {"gpus": gpus}), "shape") for gpus in (most, most + 1)]
        assert fits == [True, False], intent


@pytest.mark.slow
def test_leaving_out_the_blamed_keys_gives_the_promised_counts(outcomes):
    blamed = [(intent, p) for intent, p in outcomes if "has the stated" in getattr(p, "message", "")]
    for intent, problem in blamed:
        keys = problem.message.partition("has the stated ")[2].split(" and ")
        assert problem.key == ("topology", keys[0])
        assert switches(sized(**without(intent, keys))) == counts(problem.fix)
    assert len(blamed) > 50


def test_the_switches_are_blamed_only_where_no_shape_would_do(outcomes):
    blamed = [(intent, p) for intent, p in outcomes if "up to three tiers" in getattr(p, "message", "")]
    assert [outcome(without(intent, SHAPE_KEYS)).message for intent, _ in blamed] == [p.message for _, p in blamed]
    assert blamed


def test_a_count_that_costs_a_tier_says_so():
    reason = explain(sized(gpus=1024, switch=generic(64), topology={"cores": 16})).reasons["tiers"]
    assert reason.startswith("The intent fixes cores; otherwise there would be 32 leaves + 16 spines. ")


def test_the_promised_counts_keep_racks_whole():
    # Three racks need 54 ports down and as many up. One rack to a leaf makes 8 x 4 leaves; 32 trays would make 20.
    assert counts(outcome(NVL72 | {"gpus": 576, "topology": {"racks_per_leaf": 3}}).fix)[0] == 32


def test_counts_are_totals_over_the_planes():
    problem = outcome({"link_speed": "800G", "topology": {"spines": 15}})
    assert (problem.key, problem.fix) == (("topology", "spines"), "use a multiple of 2, such as 16")


@pytest.mark.parametrize(("switch", "racks_per_leaf"), [("qm9700", 1), (generic(128), 3)])
def test_nvl72_is_rounded_to_racks_and_leaves_serve_whole_ones(switch, racks_per_leaf):
    sizing = sized(**NVL72, gpus=500, switch=switch)
    fabric = wire(sizing)
    served = {}
    for row in range(sizing.totals()["host_links"]):
        served.setdefault(fabric.links.b[row], []).append((fabric.links.a[row] // 18, fabric.endpoints.rail[row]))
    assert (sizing.totals()["gpus"], len(fabric.servers), sizing.spec.host.server.scale_up_gpus) == (504, 126, 72)
    assert {count for links in served.values() for count in Counter(links).values()} == {18}
    assert {len({rail for _, rail in links}) for links in served.values()} == {1}
    assert max(map(len, served.values())) == 18 * racks_per_leaf


def test_a_dgx_h100_s_cages_are_not_in_gpu_order():
    fabric = wire(sized(gpus=16))
    ports = [fabric.ports[port] for port in fabric.links.a_port[:8]]
    assert [(port.name, port.cage) for port in ports] == [
        (f"rail{gpu}", cage) for gpu, cage in enumerate([4, 3, 3, 4, 1, 2, 2, 1])
    ]
