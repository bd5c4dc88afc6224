"""With `grow_to`, a smaller build is a sound design, and a part of the full one."""

import csv
import io
import json
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from support import BASE, EFFORT, design, intent_file, run
from support.fabrics import generic
from tools import check_bundle

import fabricdesign
from fabricdesign.bundle import bundle_files, manifest_head, tables, write_bundle

OTHERS = {"frontend": {"storage": {"nodes": 2}, "border": {"routers": 2}}, "management": True}
THREE_TIERS = {"server": {"gpus": 2}, "switch": generic(8)}
KINDS = [
    THREE_TIERS,
    THREE_TIERS | {"topology": {"rail_pods": True}},
    THREE_TIERS | {"topology": {"style": "tor", "pod_gpus": 8}, "oversubscription": "2:1"},
    {"server": {"gpus": 4}, "switch": generic(16), "link_speed": "800G", "topology": {"planes": 2}},
    {"server": {"gpus": 4}, "switch": generic(8, "800G"), "topology": {"style": "rail-only"}},
    {"switch": "sn4700", "naming": {"server": "r{rack}-{n}", "leaf": "su{unit}-{rail}"}},
]
CORNERS = [
    (THREE_TIERS | OTHERS, 6, 20, 60),
    ({"link_speed": "800G", "topology": {"min_spines": 2}, **OTHERS}, 8, 24, 64),
    ({"transport": "infiniband", "server": "gb200-nvl72", **OTHERS}, 72, 144, 216),
    ({"tenants": [{"name": "a", "servers": "1-2"}, {"name": "b", "servers": "9-20"}]}, 16, 80, 160),
]


@st.composite
def plans(draw):
    keys = draw(st.sampled_from(KINDS)) | {"transport": draw(st.sampled_from(["roce", "infiniband"]))}
    keys |= {name: value for name, value in OTHERS.items() if draw(st.booleans())}
    assume(keys["transport"] == "roce" or keys["switch"] != "sn4700")
    return keys, *sorted(draw(st.lists(st.integers(9, 64), min_size=3, max_size=3, unique=True)))


def with_corners(test):
    for corner in CORNERS:
        test = example(corner)(test)
    return test


@cache
def _built(intent):
    return fabricdesign.load(json.loads(intent))


def built(keys, gpus, grow_to):
    return _built(json.dumps(BASE | keys | {"gpus": gpus, "topology": keys.get("topology", {}) | {"grow_to": grow_to}}))


def contents(design):
    """Every row that someone racks, labels, addresses or buys by."""
    rows = Counter()
    for name, network in design.networks.items():
        texts = tables.devices_csv(design, network), tables.links_csv(network), tables.cables_csv(network, design.floor)
        rows.update((name, *row) for text in texts for row in csv.reader(io.StringIO(text)))
    # A fabric manager's links are left out, since a later build may need their ports.
    for line in design.bom.where(lambda line: line.network in design.networks):
        rows[line.network, line.part, line.length_m, line.part_number] += line.quantity
    rows.update((rack.name, rack.row, rack.column) for rack in design.floor.racks)
    return rows


@pytest.mark.slow
@settings(max_examples=4 * EFFORT)
@given(plans())
@with_corners
def test_each_build_is_a_part_of_the_next(plan):
    keys, *sizes = plan
    small, middle, full = (contents(built(keys, gpus, sizes[-1])) for gpus in sizes)
    assert small - middle == middle - full == Counter()


@pytest.mark.slow
@settings(max_examples=2 * EFFORT)
@given(plans())
@with_corners
def test_a_smaller_build_is_sound_and_as_large_as_it_says(plan):
    keys, gpus, _, grow_to = plan
    review = fabricdesign.review(small := built(keys, gpus, grow_to))
    fabric = small.fabric
    totals = small.gpu_network.sizing.totals()
    assert [str(error) for error in review.errors] == []
    assert 0 < review.bisection.lower_gbps == review.bisection.upper_gbps
    assert 0 <= totals["gpus"] - gpus < small.spec.fabric.rails
    assert all(len(getattr(fabric, key)) == totals[key] for key in ("servers", "leaves", "spines", "cores"))
    assert len(fabric.links) == sum(count for key, count in totals.items() if key.endswith("_links"))
    for network in small.networks.values():
        assert set(network.fabric.end_device.tolist()) == set(range(len(network.fabric.devices)))


@pytest.mark.slow
@pytest.mark.parametrize("plan", CORNERS)
def test_a_smaller_bundle_passes_the_outside_checker(plan):
    checker = check_bundle
    keys, gpus, _, grow_to = plan
    review = fabricdesign.review(built(keys, gpus, grow_to))
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(Path(folder) / "bundle", manifest_head(review.design), bundle_files(review))
        assert checker.main([f"{folder}/bundle"]) == 0


@pytest.mark.slow
def test_what_is_bought_early(tmp_path):
    # 256 GPUs on 32-port switches are 16 leaves and 8 spines. Half of them need 8 and 4, and 16 GPUs one switch.
    keys = {"switch": generic(32), "topology": {"grow_to": 256}}
    for gpus, switches, links in (128, 4, 0), (16, 15, 128):
        grown = design(gpus=gpus, **keys)
        plain = design(gpus=gpus, switch=generic(32))
        costs = [sum(line.quantity * line.unit_price for line in one.bom) for one in (grown, plain)]
        assert (grown.growth.gpus, grown.growth.early_switches, grown.growth.early_links) == (256, switches, links)
        assert grown.growth.early_cost == pytest.approx(costs[0] - costs[1])
    assert "bought early: 15 switches, 128 links" in run("review", intent_file(tmp_path, gpus=16, **keys)).stdout
    assert design(gpus=256, **keys).growth is None


def test_cores_wait_for_the_second_pod():
    assert [len(built(THREE_TIERS, gpus, 64).fabric.cores) for gpus in (16, 18)] == [0, 8]


@pytest.mark.slow
def test_without_it_a_link_that_stays_keeps_its_addresses():
    def addresses(gpus):
        rows = csv.DictReader(io.StringIO(tables.links_csv(design(gpus=gpus, **THREE_TIERS).gpu_network)))
        return {(r["a_device"], r["a_port"], r["b_device"], r["b_port"]): (r["a_ip"], r["b_ip"]) for r in rows}

    seen = {}
    stayed = 0
    for gpus in (8, 12, 18, 32, 34, 64):
        for link, ips in addresses(gpus).items():
            stayed += link in seen
            assert seen.setdefault(link, ips) == ips
    assert stayed > 100
