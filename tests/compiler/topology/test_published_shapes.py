import pytest
from support import BASE, ROOT, data_cases
from support.docs import published
from support.published import NOT_LISTED, PUBLISHED, our_figures

from fabricdesign.intent import load_spec


@pytest.mark.parametrize("name", PUBLISHED)
def test_our_counts_are_the_published_ones(name):
    row = PUBLISHED[name]
    assert our_figures(row) == {key: NOT_LISTED if "ufm" in key else value for key, value in row.figures.items()}


@pytest.mark.parametrize("row", data_cases("published/shapes.yaml"))
def test_our_table_holds_the_reference_figures_and_hardware(row):
    ours = PUBLISHED[row["id"]]
    given = row["given"]
    spec = load_spec(BASE | ours.keys)
    leaf = spec.fabric.leaf
    assert ours.figures == row["published"]
    assert (spec.gpus, spec.intent.link_speed) == (given.get("gpus") or given["endpoints"], given["nic_gbps"])
    assert (leaf.ports(leaf.up), spec.fabric.planes) == (given["switch_radix"], given["planes"])
    assert spec.fabric.protocol == given.get("fabric", "ethernet")


def test_the_superpod_row_shows_the_keys_of_its_example_design():
    example, row = (
        load_spec(intent)
        for intent in (ROOT / "designs/h100-1016-infiniband.yaml", BASE | PUBLISHED["nvidia-h100-4su-bom"].keys)
    )
    assert (example.fabric, example.intent.cabling) == (row.fabric, row.intent.cabling)


def test_the_docs_table_says_what_we_do_not_list():
    lines = published().splitlines()
    assert len(lines) == 2 + sum(len(row.figures) for row in PUBLISHED.values())
    assert "|  |  | cables 400g | 2,040 | 2,040 |" in lines
    assert "|  |  | ufm transceivers | 4 | not in our BOM |" in lines
