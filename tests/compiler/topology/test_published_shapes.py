import networkx as nx
import pytest
from support import BASE, ROOT, data_cases, design
from support.published import PUBLISHED, our_figures

import fabricdesign
from fabricdesign.intent import load_spec


@pytest.mark.sweep
@pytest.mark.parametrize("name", PUBLISHED)
def test_our_counts_are_the_published_ones(name):
    row = PUBLISHED[name]
    ours = our_figures(row)
    for figure, value in row.figures.items():
        assert ours[figure] == ("4 at 400G, one for each link" if figure == "cables_ufm_200g" else value)


@pytest.mark.parametrize("row", data_cases("published/shapes.yaml"))
def test_our_table_holds_the_reference_figures_and_hardware(row):
    ours = PUBLISHED[row["id"]]
    given = row["given"]
    spec = load_spec(BASE | ours.keys)
    leaf = spec.fabric.leaf
    assert ours.figures.items() >= row["published"].items()
    if given["tiers"] == 2:
        assert our_figures(ours)["cores"] == 0
    assert (spec.gpus, spec.intent.link_speed) == (given.get("gpus") or given["endpoints"], given["nic_gbps"])
    assert (leaf.ports(leaf.up), spec.fabric.planes) == (given["switch_radix"], given["planes"])
    assert spec.fabric.protocol == given.get("fabric", "ethernet")


def test_the_superpod_row_shows_the_keys_of_its_example_design():
    example, row = (
        load_spec(intent)
        for intent in (ROOT / "designs/h100-1016-infiniband.yaml", BASE | PUBLISHED["nvidia-h100-4su-bom"].keys)
    )
    assert (example.fabric, example.intent.cabling) == (row.fabric, row.intent.cabling)


def test_one_gb200_unit_is_four_rails_that_never_meet_and_its_review_says_so():
    unit = design(**PUBLISHED["nvidia-gb200-1su-block"].keys)
    switches = unit.fabric.to_networkx().subgraph(switch.name for switch in unit.fabric.switches)
    assert [len(group) for group in nx.connected_components(switches)] == [8 + 6] * 4
    review = fabricdesign.review(unit, strict=True)
    assert review.passed
    assert any("no cores join the 4 rails" in finding.message for finding in review.findings)


def test_rail_pods_are_joined_by_cores_unless_two_tiers_are_stated():
    keys = PUBLISHED["nvidia-gb200-1su-block"].keys
    topology = {key: value for key, value in keys["topology"].items() if key != "tiers"}
    row = PUBLISHED["nvidia-gb200-1su-block"]._replace(keys=keys | {"topology": topology})
    assert our_figures(row) == {"leaves": 32, "spines": 24, "cores": 9}
