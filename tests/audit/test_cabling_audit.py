import json
from functools import cache

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import design, dumps, intent_file, run

from fabricdesign.analysis import bisection
from fabricdesign.audit.cabling.command import cabling_audit_result
from fabricdesign.audit.cabling.comparison import compare_cabling
from fabricdesign.audit.cabling.planned_links import CablingPlan
from fabricdesign.configs.platforms.sonic import sonic_view
from fabricdesign.configs.view_building import switch_views
from fabricdesign.errors import InputError
from fabricdesign.importers import read_discovered_topology
from fabricdesign.model.discovered import DiscoveredTopology, Interface, ObservedLink
from fabricdesign.output.json_text import json_data

KEYS = {
    "ethernet": {"gpus": 136},
    "infiniband": {"gpus": 136, "transport": "infiniband"},
    "three networks": {"gpus": 64, "frontend": True, "management": True},
    "copper": {"gpus": 64, "server": "hgx-8gpu-hopper-generic", "topology": {"style": "tor"}},
}


@cache
def planned(kind):
    cluster = design(**KEYS[kind])
    links = [link for network in cluster.networks.values() for link in network.fabric.iter_links()]
    return cluster, [((link.a_device, link.a_port), (link.b_device, link.b_port), link.speed_gbps) for link in links]


def free_ports(kind):
    cluster, links = planned(kind)
    names = (f"IB1/{n // 2 + 1}/{n % 2 + 1}" if kind == "infiniband" else f"Ethernet{4 * n}" for n in range(64))
    ends = {(switch.name, name) for name in names for switch in cluster.fabric.switches}
    kept = {(name, port.name) for name, port in cluster.gpu_network.manager_ports}
    return sorted(ends - kept - {end for link in links for end in link[:2]})


def report(cluster, discovered, **options):
    return json_data(cabling_audit_result(compare_cabling(cluster, discovered, **options), discovered.notes))


def audit_of(kind, links, collected=None, unnamed=(), **options):
    cluster = planned(kind)[0]
    switches = {switch.name for network in cluster.networks.values() for switch in network.fabric.switches}
    observed = tuple(
        ObservedLink(a=Interface(*a), b=Interface(*b), speed_gbps=gbps, place="list:1") for a, b, gbps in links
    )
    collected = frozenset(switches if collected is None else collected)
    return report(
        cluster, DiscoveredTopology(links=observed, collected=collected, unnamed=frozenset(unnamed)), **options
    )


def end(data):
    return data["device"], data["port"]


def pairs(tasks):
    return {frozenset((end(task["a"]), end(task["b"]))) for task in tasks}


def moved(tasks):
    return {frozenset((end(move["fixed"]), end(move["to"]))) for task in tasks for move in task["moves"]}


def rotated(links, *rows):
    links = list(links)
    for row, far in zip(rows, [links[row][1] for row in (*rows[1:], rows[0])], strict=True):
        links[row] = links[row][0], far, links[row][2]
    return links


@pytest.mark.slow
@pytest.mark.parametrize("form", ["list", "lldp", "infiniband"])
@settings(max_examples=12, phases=[Phase.generate])
@given(data=st.data())
def test_exactly_the_damage_is_found_and_the_instructions_fix_it(tmp_path_factory, form, data):
    kind = "infiniband" if form == "infiniband" else "ethernet"
    cluster, plan = planned(kind)
    folder = tmp_path_factory.mktemp("dumps")
    random = data.draw(st.randoms(use_true_random=True))
    rows = random.sample(range(len(plan)), 30)
    free = random.sample(free_ports(kind), 20)
    links = list(plan)
    damage = {name: set() for name in ("swapped", "moved", "missing", "unexpected", "wrong_speed")}
    for name in data.draw(st.lists(st.sampled_from(list(damage)), max_size=6)):
        hit = [rows.pop() for _ in range(random.randint(2, 5) if name == "swapped" else name != "unexpected")]
        damage[name] |= {frozenset(plan[row][:2]) for row in hit}
        if name == "swapped":
            links = rotated(links, *hit)
        elif name == "unexpected":
            links.append((free.pop(), free.pop(), 400))
            damage[name].add(frozenset(links[-1][:2]))
        else:
            a, b, gbps = plan[hit[0]]
            links[hit[0]] = {"moved": (a, free.pop(), gbps), "missing": None, "wrong_speed": (a, b, 200)}[name]
    links = list(filter(None, links))
    if form == "lldp":
        damage["wrong_speed"] = set()
        dumps.lldpd(folder, links, [switch.name for switch in cluster.fabric.switches], dumps.sn5600_alias)
    else:
        (dumps.cable_list if form == "list" else dumps.ibnetdiscover)(folder, links)

    found = report(cluster, read_discovered_topology([folder]))
    assert {name: (moved if name in ("swapped", "moved") else pairs)(found[name]) for name in damage} == damage
    assert found["passed"] == (not any(damage.values()))
    assert found["complete"]
    fixed_links = {frozenset(link[:2]) for link in links} - pairs(found["unexpected"]) | pairs(found["missing"])
    for move in (move for fix in found["swapped"] + found["moved"] for move in fix["moves"]):
        fixed_links.remove(frozenset((end(move["fixed"]), end(move["from"]))))
        fixed_links.add(frozenset((end(move["fixed"]), end(move["to"]))))
    assert fixed_links == {frozenset(link[:2]) for link in plan}


@pytest.mark.parametrize("switch", ["sn5600", "sn4700", "7060x6-64pe"])
def test_a_port_is_known_by_the_alias_in_its_own_config(switch):
    cluster = design(gpus=64, switch=switch, nos="sonic", management=True)
    plan = CablingPlan(cluster)
    views = [view for network in cluster.networks.values() for view in switch_views(cluster, network)]
    rows = [(view.hostname, row) for view in views for row in sonic_view(view).port_rows if row.admin_status == "up"]
    assert rows
    assert [plan.find_interface(name, row.alias) for name, row in rows] == [(name, row.name) for name, row in rows]


def test_two_crossed_rails_are_swapped_at_the_server():
    (swap,) = audit_of("ethernet", rotated(planned("ethernet")[1], 0, 7))["swapped"]
    assert {end(move["from"]) for move in swap["moves"]} == {("server0001", "rail0"), ("server0001", "rail7")}
    assert swap["instruction"].startswith("Swap these two: the plug in server0001 rail")


def test_a_plug_with_two_links_is_swapped_once():
    cluster, links = planned("copper")
    cables = cluster.gpu_network.cables
    a, b, c, d = sorted(cables.direct_copper().nonzero()[0], key=lambda row: cables.cable[row])[:4]
    (swap,) = audit_of("copper", rotated(rotated(links, a, c), b, d))["swapped"]
    assert len(swap["moves"]) == 4
    assert swap["instruction"].count("the plug in") == 2


def test_links_with_no_collected_end_are_not_missing():
    links = [link for link in planned("ethernet")[1] if "leaf001" in (link[0][0], link[1][0])]
    found = audit_of("ethernet", links, {"leaf001"})
    unseen = len(planned("ethernet")[1]) - len(links)
    assert (found["passed"], found["complete"], found["missing"]) == (True, False, [])
    assert sum(len(device["links"]) for device in found["uncollected"]) == unseen
    assert found["networks"][0]["as_built"]["assumed_links"] == unseen
    assert found["verdict"].startswith(f"Only {len(links)} of")


def test_a_list_of_one_network_says_nothing_of_the_others():
    cluster, links = planned("three networks")
    found = audit_of("three networks", links[: len(cluster.fabric.links)], cluster.fabric.names)
    assert found["passed"]
    assert [network["links"]["uncollected"] > 0 for network in found["networks"]] == [False, True, True]
    assert len(audit_of("three networks", links[:-1])["missing"]) == 1
    assert audit_of("three networks", links[:-1], networks=["gpu"])["passed"]


def test_files_of_another_site_check_nothing():
    found = audit_of("ethernet", [(("sw1", "swp1"), ("sw2", "swp1"), 400)], {"sw1"})
    assert not found["passed"]
    assert found["verdict"].startswith("Nothing was checked")
    assert found["networks"][0]["as_built"] is None


def test_what_the_design_does_not_plan_is_ignored_with_a_note():
    extra = [(("leaf001", "eth0"), ("oob1", "swp1"), 1), (("server0001", "eno1"), ("oob1", "swp2"), 1)]
    found = audit_of("ethernet", [*planned("ethernet")[1], *extra])
    assert found["passed"]
    assert len(found["ignored"]) == 2
    assert any("management port" in note for note in found["notes"])


def test_hosts_that_name_no_port_are_checked_by_device(tmp_path):
    cluster, links = planned("ethernet")
    switches = [switch.name for switch in cluster.fabric.switches]
    dumps.lldpd(tmp_path, rotated(links, 0, 8), switches, lambda end: end[1] if end[0] in switches else None)
    found = report(cluster, read_discovered_topology([tmp_path]))
    assert moved(found["swapped"]) == {frozenset(links[row][:2]) for row in (0, 8)}
    assert not found["missing"]
    assert any("only the device is known" in note for note in found["notes"])


def test_a_nameless_neighbor_is_neither_right_nor_missing():
    (_, leaf, gbps), *links = planned("ethernet")[1]
    found = audit_of("ethernet", [(leaf, ("02:00:00:00:00:01", ""), gbps), *links], unnamed={"02:00:00:00:00:01"})
    assert (len(found["unidentified"]), found["missing"], found["complete"]) == (1, [], False)


def test_rails_crossed_on_every_server_show_only_with_stated_adapters():
    crossed = dumps.ADAPTERS | {"rail0": "mlx5_3", "rail1": "mlx5_0"}
    links = [((a[0], crossed.get(a[1], a[1])), b, gbps) for a, b, gbps in planned("infiniband")[1]]
    assert "mlx5_0=rail1" in audit_of("infiniband", links)["notes"][0]
    assert len(audit_of("infiniband", links, adapters=["mlx5_0=rail0,mlx5_3=rail1"])["swapped"]) == 17
    with pytest.raises(InputError, match="--adapter"):
        audit_of("infiniband", links, adapters=["mlx5_0=rail9"])


def test_each_server_model_has_its_own_names_for_adapters():
    cluster = design(gpus=64, server_groups=[{"server": "dgx-h100", "gpus": 32}, {"server": "dgx-b200", "gpus": 32}])
    links = []
    for link in cluster.fabric.iter_links():
        port = link.a_port
        if port.startswith("rail"):
            rail = int(port.removeprefix("rail"))
            port = f"mlx5_{rail if link.a_device <= 'server0004' else 7 - rail}"
        a = Interface(link.a_device, port)
        links.append(ObservedLink(a=a, b=Interface(link.b_device, link.b_port), speed_gbps=400, place="list:1"))
    discovered = DiscoveredTopology(links=tuple(links), collected=frozenset())

    def audited(*adapters):
        return cabling_audit_result(compare_cabling(cluster, discovered, adapters=adapters), discovered.notes)

    assert audited().passed and "dgx-b200:mlx5_0=rail7" in audited().notes[0]
    assert audited("mlx5_0=rail0", "dgx-b200:mlx5_0=rail7").passed
    assert not audited("mlx5_0=rail0,mlx5_7=rail7").passed


def test_files_that_disagree_give_no_move():
    links = planned("ethernet")[1]
    found = audit_of("ethernet", [*links, (links[0][0], links[1][1], 400)])
    assert [task["disputed"] for task in found["unexpected"]] == [True]
    assert not found["moved"]


def test_as_built_figures_leave_out_a_leaf_cabled_to_a_leaf():
    cluster, links = planned("ethernet")
    rows = [next(r for r, link in enumerate(links) if link[0][0] == leaf) for leaf in ("leaf001", "leaf002")]
    kept = [link for row, link in enumerate(links) if row not in rows]
    (network,) = audit_of("ethernet", [*kept, (links[rows[0]][0], links[rows[1]][0], 400)])["networks"]
    expected = bisection(cluster.fabric.without(rows))
    assert network["as_built"]["bisection"] == {"lower_gbps": expected.lower_gbps, "upper_gbps": expected.upper_gbps}
    assert network["as_built"]["paths"]["least"] < network["planned"]["paths"]["least"]
    assert [link["reason"] for link in network["as_built"]["left_out"]] == ["it joins a leaf to a leaf"]


def test_the_command_prints_the_work_by_rack(tmp_path):
    intent = intent_file(tmp_path, **KEYS["ethernet"])
    links = planned("ethernet")[1]
    dumps.cable_list(tmp_path, links)
    result = run("audit", intent, tmp_path / "list.csv", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["complete"]) == (0, True)
    dumps.cable_list(tmp_path, rotated(links, 0, 1)[:-1])
    result = run("audit", intent, tmp_path / "list.csv")
    assert result.exit_code == 1
    assert all(text in result.stdout for text in ("Rack ", "Swap these two", "Connect or reseat", "As built"))
    assert run("audit", intent, tmp_path / "list.csv", "--network", "storage").exit_code == 2


@pytest.mark.parametrize("transport", ["roce", "infiniband"])
def test_management_cables_say_nothing_of_a_switchs_other_ports(tmp_path, transport):
    cluster = design(gpus=16, transport=transport, management=True)
    links = cluster.networks["management"].fabric.iter_links()
    dumps.cable_list(tmp_path, [((x.a_device, x.a_port), (x.b_device, x.b_port), x.speed_gbps) for x in links])
    data = report(cluster, read_discovered_topology([tmp_path]))
    assert (data["passed"], data["complete"], data["missing"]) == (True, False, [])


def test_lldp_says_nothing_of_an_infiniband_switchs_ports(tmp_path):
    dumps.lldpd(tmp_path, [(("leaf001", "mgmt0"), ("oob1", "swp1"), 1)], ["leaf001"])
    assert report(planned("infiniband")[0], read_discovered_topology([tmp_path]))["missing"] == []


def test_the_verdict_does_not_vouch_for_ports_that_were_not_named():
    (a, b, gbps), *rest = planned("ethernet")[1]
    verdict = audit_of("ethernet", [((a[0], ""), b, gbps), *rest])["verdict"]
    assert verdict.endswith("as planned. On 1 of them a port was not named, so crossed ports can't be ruled out.")
