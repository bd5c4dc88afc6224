"""The paths that report.html works out, against the `paths` command and against paths listed one by one."""

import json
from random import Random

import pytest
from support import design, intent_file, run
from support.browser import report
from support.explorer import paths_shown
from support.listed_paths import Enumeration, PathVector

from fabricdesign.analysis import paths_between, with_failures
from fabricdesign.model import SERVER

SMALL = {"gpus": 64, "server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}
SHAPES = {
    "three-tiers": SMALL,
    "max-paths": SMALL | {"routing": {"max_paths": 3}},
    "infiniband": SMALL | {"transport": "infiniband"},
    "two-planes": {"gpus": 64, "switch": {"ports": 32, "speed": "200G"}, "topology": {"planes": 2}},
    "rail-only": SMALL | {"gpus": 32, "topology": {"style": "rail-only"}},
}


def worn(built, random):
    """Fail a switch, a server's link and a third of the links between switches."""
    fabric = built.fabric
    uplinks = [row for row, tier in enumerate(fabric.link_tier) if tier != SERVER]
    rows = [*random.sample(uplinks, len(uplinks) // 3), fabric.link_tier.tolist().index(SERVER)]
    return with_failures(built, [fabric.spines[-1].name, *map(fabric.end_name, rows)])


def listed_paths(built, source, destination):
    """List each plane's paths between two GPUs of single NICs, as the rows of their links."""
    fabric = built.fabric
    routing = built.gpu_network.routing
    lister = PathVector(fabric, routing.routers.asn, routing.routers.max_paths) if routing else Enumeration(fabric)

    def links_of(gpu):
        server, rail = divmod(gpu, fabric.rails)
        rows = [row for row, lower in enumerate(fabric.links.a) if lower == fabric.gpu_servers[server]]
        return [row for row in rows if fabric.endpoints.rail[fabric.links.endpoint[row]] == rail]

    by_plane = {}
    for first in links_of(source):
        for last in links_of(destination):
            leaves = fabric.links.b[[first, last]].tolist()
            if paths := lister.paths(*leaves):
                by_plane[fabric.plane[leaves[0]]] = [[first, *path, last] for path in paths]
    return [by_plane[plane] for plane in sorted(by_plane)]


def hops_of(fabric, paths):
    """Give, for each hop of these paths, the number of links and the devices that it leads to."""
    hops = [(set(), set()) for _ in paths[0]]
    for path in paths:
        device = fabric.links.a[path[0]]
        for row, (rows, receivers) in zip(path, hops, strict=True):
            device = fabric.links.a[row] + fabric.links.b[row] - device
            rows.add(row)
            receivers.add(device)
    return [[len(rows), [fabric.names[device] for device in sorted(receivers)]] for rows, receivers in hops]


@pytest.mark.parametrize("keys", SHAPES.values(), ids=SHAPES)
def test_the_paths_of_a_worn_fabric_are_those_listed_one_by_one(page, keys):
    random = Random(1)
    built = worn(design(**keys), random)
    fabric = built.fabric
    routing = built.gpu_network.routing
    routers = routing.routers if routing else None
    page.set_content(report(built))

    pairs = [[0, 1], *(random.sample(range(built.gpus), 2) for _ in range(40))]
    counts = set()
    for pair, shown in zip(pairs, paths_shown(page, [list(map(str, pair)) for pair in pairs]), strict=True):
        planes = listed_paths(built, *pair)
        count = sum(map(len, planes))
        counts.add(count)
        assert count == paths_between(fabric, *map(str, pair), routers).count
        assert shown["title"].startswith(f"{count} path" if count else "No path")
        assert shown["planes"] == [hops_of(fabric, paths) for paths in planes]
        on_paths = {name for plane in shown["planes"] for _, names in plane for name in names}
        assert set(shown["racks"]) >= {built.floor.rack_of(name).name for name in on_paths}
        assert bool(shown["lines"]) == bool(count)
    assert len(counts) > 2

    switches = [random.sample([switch.name for switch in fabric.switches], 2) for _ in range(40)]
    for pair, shown in zip(switches, paths_shown(page, switches), strict=True):
        expected = paths_between(fabric, *pair, routers)
        assert shown["title"].startswith(f"{expected.count} path" if expected.count else "No path")
        assert [[links for links, _ in plane] for plane in shown["planes"]] == [
            [len(step) for step in plane.steps] for plane in expected.planes
        ]


def test_gpus_are_named_and_refused_as_the_command_does(page, tmp_path):
    keys = {"gpus": 144, "server": "gb200-nvl72"}
    built = design(**keys)
    page.set_content(report(built))
    tray = built.fabric.servers[20].name
    pairs = [("0", "1"), ("gpu0", "71"), ("rank 1", f"{tray.upper()}:3"), (tray, "leaf001"), ("0", "0"), ("0", "144")]
    answers = paths_shown(page, pairs)
    for pair, shown in zip(pairs, answers, strict=True):
        result = run("paths", intent_file(tmp_path, **keys), *pair, "--format", "json")
        assert bool(result.exit_code) == bool(shown["problem"])
        if not result.exit_code:
            expected = json.loads(result.stdout)
            assert shown["title"].split()[::3] == [str(expected["paths"]), str(expected["hops"])]
    assert "share a server" in answers[0]["notes"][0]
    assert "share a scale-up domain" in answers[1]["notes"][0]
    assert answers[2]["notes"] == []
    assert answers[-1]["problem"] == "There is no GPU 144. Use 0 to 143."


@pytest.mark.parametrize("transport", ["roce", "infiniband"])
def test_leaves_that_only_a_third_leaf_joins_have_no_path(page, transport):
    built = design(**SMALL | {"gpus": 16, "transport": transport})
    assert len(built.fabric.spines) == 2
    page.set_content(report(with_failures(built, ["leaf001:spine001", "leaf002:spine002"])))
    over_a_valley, over_one_spine = paths_shown(page, [("leaf001", "leaf002"), ("leaf001", "leaf003")])
    assert over_a_valley["title"] == "No path"
    assert over_a_valley["notes"] == ["No route between them is left with these parts failed."]
    assert over_one_spine["title"] == "4 paths of 2 hops"
