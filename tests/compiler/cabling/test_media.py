from collections import Counter

import pytest
from support import design
from support.exhaustive_media import Exhaustive
from support.fabrics import generic

from fabricdesign import IntentError

OSFP = {"link_speed": "800G", "server": {"gpus": 1}, "switch": generic(8, "800G")}
QSFP_DD = {"server": {"gpus": 1}, "nic": "thor2-p1400gd", "switch": "sn4700"}
ONE_TO_A_RACK = {"rack_kw": 11}
SMALL = [
    {"gpus": 16},
    {"gpus": 24, "topology": {"min_spines": 2}, "oversubscription": "3:1", "site": ONE_TO_A_RACK},
    {"gpus": 24, "topology": {"style": "rail-only"}},
    {"gpus": 16, "link_speed": "800G"},
    {"gpus": 24, "server": "hgx-8gpu-hopper-generic", "site": ONE_TO_A_RACK},
    {"gpus": 24, "server": "hgx-8gpu-hopper-generic", "link_speed": "200G", "switch": "sn5600"},
    {"gpus": 9, "link_speed": "100G", "server": {"gpus": 3}, "topology": {"min_spines": 1}},
    {"gpus": 20, "server": {"gpus": 1}, "switch": generic(6), "site": {"rack_kw": 3, "racks_per_row": 1}},
    {"gpus": 40, **QSFP_DD, "site": {"rack_kw": 2, "racks_per_row": 1}},
    {"gpus": 12, **OSFP},
]


@pytest.mark.sweep
@pytest.mark.parametrize("cabling", [{}, {"objective": "power"}, {"fiber": "single-mode"}], ids=str)
@pytest.mark.parametrize("keys", SMALL)
def test_the_choice_equals_exhaustive_search(keys, cabling):
    built = design(**keys, cabling=cabling)
    cost, power_w = Exhaustive(built).best()
    assert (built.media.status, built.media.cost) == ("optimal", pytest.approx(cost))
    if cabling.get("objective"):
        assert built.media.power_w == pytest.approx(power_w)
    lines = built.bom.media
    assert sum(line.quantity * line.unit_price for line in lines) == pytest.approx(cost)
    assert sum(line.quantity * line.unit_power_w for line in lines) == pytest.approx(built.media.power_w)


def media_by_route(built, form):
    """The routes that each kind of medium serves, among links with that form of cage at both ends."""
    fabric = built.fabric
    cables = built.gpu_network.cables
    routes_m = {}
    for row, ports in enumerate(zip(fabric.links.a_port, fabric.links.b_port, strict=True)):
        if all(fabric.ports[port].mode.cage.shell.endswith(form) for port in ports):
            part = cables.cable_parts[cables.part[row]]
            routes_m.setdefault(getattr(part, "kind", None) or part.fiber, []).append(cables.route_m[row])
    return routes_m


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("form", "keys", "reach_m"),
    [
        ("QSFP-DD", {**QSFP_DD, "gpus": 32}, {"DAC": 2}),
        (
            "QSFP-DD",
            {**QSFP_DD, "gpus": 96, "site": {"placement": "cheapest", "rack_kw": 2, "racks_per_row": 1}},
            {"AOC": 30, "multi-mode": 100, "single-mode": 500},
        ),
        ("OSFP", {"gpus": 8, "server": "hgx-8gpu-hopper-generic"}, {"DAC": 3}),
        (
            "finned OSFP",
            {**OSFP, "gpus": 64, "site": {"rack_kw": 2, "racks_per_row": 1}},
            {"AOC": 30, "multi-mode": 50, "single-mode": 500},
        ),
    ],
)
def test_each_medium_wins_where_the_cheaper_ones_end(form, keys, reach_m):
    routes_m = media_by_route(design(**keys), form)
    for (medium, most_m), least_m in zip(reach_m.items(), [0, *reach_m.values()], strict=False):
        assert least_m < min(routes_m[medium]) <= max(routes_m[medium]) <= most_m


def test_a_twin_port_transceiver_is_counted_once():
    # 1,024 server links and 1,024 uplinks have 4,096 ends, two to a cage; a quarter of the cages are in servers.
    built = design(cabling={"copper": False})
    quantities = Counter()
    for line in built.bom.of_kind("switch", "module", "cable"):
        quantities[line.part if line.kind == "module" else line.kind] += line.quantity
    assert quantities == {"switch": 24, "osfp-800g-2vr4-ihs": 1536, "osfp-800g-2vr4-rhs": 512, "cable": 2048}


def test_a_breakout_cable_is_counted_once():
    built = design(gpus=8, server="hgx-8gpu-hopper-generic")
    assert [(line.part, line.quantity) for line in built.bom.media] == [("dac-800g-ihs-2xosfp", 4)]
    assert sorted(Counter(built.gpu_network.cables.cable.tolist()).values()) == [2, 2, 2, 2]


def refusal(**keys):
    with pytest.raises(IntentError) as raised:
        design(**keys)
    return raised.value.problems[0]


def test_a_fiber_policy_that_cannot_reach_is_refused():
    keys = {"gpus": 512, "site": {"rack_kw": 11, "racks_per_row": 1}}
    problem = refusal(**keys, cabling={"fiber": "multi-mode"})
    assert (problem.key, problem.fix) == (("cabling", "fiber"), "set cabling.fiber: any")
    assert problem.message.endswith("they reach 50 m here")
    assert design(**keys).gpu_network.cables.route_m.max() > 50


def test_routes_beyond_all_optics_are_refused():
    keys = {"gpus": 1024, "server": "hgx-8gpu-hopper-generic"}
    problem = refusal(**keys, site={"placement": "cheapest", "rack_kw": 11, "racks_per_row": 1})
    assert problem.message.endswith("the longest that fit these ports reach 100 m")
    assert problem.fix.startswith("shorten those routes by")
    assert design(**keys, site={"rack_kw": 11}).gpu_network.cables.route_m.max() <= 100


def test_ports_that_nothing_joins_are_refused():
    problem = refusal(gpus=16, switch="micas-m2-w6940-128x1-fr4")
    assert problem.key == ("switch",)
    assert problem.message.startswith("no media in the catalog join the default server (flat-top OSFP as 2x400G")
