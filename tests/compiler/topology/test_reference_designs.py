"""The vendors' reference designs in designs/, against the tables that they cite."""

from collections import Counter

import pytest
import yaml
from support import run
from support.published import superpod_parts
from support.reference_designs import REFERENCE_DESIGNS, example_intent, example_text, published_rows, sized_example

import fabricdesign
from fabricdesign import IntentError
from fabricdesign.compiler.topology import explain, wire
from fabricdesign.compiler.topology.manager_ports import manager_ports

ROWS = [
    pytest.param(name, row, id=f"{name}-{row['gpus']}")
    for name, tables in REFERENCE_DESIGNS.items()
    for table in tables
    for row in published_rows(table)
]


def spines_by_plane(design):
    return sorted(Counter(spine.plane for spine in design.fabric.spines).values())


@pytest.mark.parametrize(("name", "row"), ROWS)
def test_changing_only_gpus_gives_the_published_row(name, row):
    sizing = sized_example(name, row["gpus"])
    ours = sizing.totals()
    ours["switches"] = ours["leaves"] + ours["spines"] + ours["cores"]
    ours["host_links_per_plane"] = ours["host_links"] / ours["planes"]
    ours["leaf_spine_links_per_plane"] = ours["leaf_spine_links"] / ours["planes"]
    if "host_and_manager_links" in row:
        ours["host_and_manager_links"] = ours["host_links"] + len(list(manager_ports(sizing, wire(sizing))))
    assert {figure: ours[figure] for figure in row} == row
    assert ours["cores"] == row.get("cores", 0)


@pytest.mark.parametrize("name", REFERENCE_DESIGNS)
def test_an_example_cites_its_source_and_fixes_no_number_of_switches(name):
    text = example_text(name)
    for part in ("# Source: ", "https://docs.nvidia.com/", "# Sizes: ", "# Differs: ", "# Leaves out: "):
        assert part in text
    assert example_intent(name).get("topology", {}).keys().isdisjoint({"leaves", "spines", "cores", "min_spines"})


@pytest.mark.sweep
@pytest.mark.parametrize("name", REFERENCE_DESIGNS)
def test_an_example_passes_a_strict_review_as_init_writes_it(name, tmp_path):
    assert run("init", tmp_path / "pod.yaml", "--example", name).exit_code == 0
    result = run("review", tmp_path / "pod.yaml", "--strict")
    assert result.exit_code == 0, result.output


def test_four_h100_units_buy_the_parts_of_tables_7_and_8():
    bought = superpod_parts(fabricdesign.load(example_intent("superpod-h100", gpus=1016)))
    # The tables join the manager's four links with two cables, and we buy one for each.
    assert bought.pop("cables_ufm_200g") == 4
    assert bought == {
        "switches": 48,
        "switch_transceivers": 1536,
        "server_transceivers": 508,
        "ufm_transceivers": 4,
        "cables_400g": 2040,
    }


def test_a_gb200_unit_has_8_leaves_and_6_spines_for_each_rail():
    fabric = fabricdesign.load(example_intent("superpod-gb200")).fabric
    assert list(Counter(leaf.pod for leaf in fabric.leaves).values()) == [8] * 4
    assert list(Counter(spine.pod for spine in fabric.spines).values()) == [6] * 4
    assert len(fabric.cores) == 18 // 2


def test_a_gb300_leaf_serves_two_racks_and_has_as_many_uplinks():
    design = fabricdesign.load(example_intent("nvl72-gb300"))
    links = list(design.fabric.iter_links())
    downlinks = Counter(link.b_device for link in links if link.b_device.startswith("leaf"))
    uplinks = Counter(link.a_device for link in links if link.a_device.startswith("leaf"))
    assert list(downlinks.values()) == list(uplinks.values()) == [2 * 18] * 32
    assert spines_by_plane(design) == [6, 6]


def test_size_names_the_pairs_as_the_cause_of_a_fourth_spine():
    # 8 leaves of 36 uplinks fill 288 ports, which 3 spines have.
    reasons = explain(sized_example("nvl72-gb300", 288)).reasons
    assert "need 3 spines of 128 ports, but" in reasons["spines"]
    assert "in multiples of 2 spines, need 4" in reasons["spines"]


@pytest.mark.parametrize(("multiple", "spines"), [(1, 5), (2, 6), (4, 8)])
def test_uneven_striping_keeps_the_multiple(multiple, spines):
    # 16 leaves of 36 uplinks fill 4.5 spines.
    topology = {"planes": 2, "racks_per_leaf": 2, "striping": "uneven", "spine_multiple": multiple}
    design = fabricdesign.load(example_intent("nvl72-gb300", topology=topology))
    assert spines_by_plane(design) == [spines, spines]


def test_a_number_of_spines_that_is_no_multiple_is_refused():
    topology = {"planes": 2, "racks_per_leaf": 2, "spine_multiple": 2, "spines": 10}
    with pytest.raises(IntentError, match="spine_multiple, which gives 32 leaves"):
        fabricdesign.load(example_intent("nvl72-gb300", topology=topology))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "before", "after", "switches"),
    [("nvl72-gb300", 144, 288, (16, 8, 0)), ("superpod-gb200", 576, 1152, (64, 48, 18))],
)
def test_growth_from_a_bundle_gives_the_next_published_row(name, before, after, switches, tmp_path):
    (tmp_path / "today.yaml").write_text(yaml.safe_dump(example_intent(name, gpus=before)), encoding="utf-8")
    assert run("build", tmp_path / "today.yaml", "-o", tmp_path / "today").exit_code == 0
    fabric = fabricdesign.load(example_intent(name, gpus=after, baseline=str(tmp_path / "today"))).fabric
    assert (len(fabric.leaves), len(fabric.spines), len(fabric.cores)) == switches
