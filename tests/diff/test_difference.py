import numpy as np
import pytest
from support import design

from fabricdesign.diff.command import difference
from fabricdesign.diff.reuse import ABSENT, KEPT, RECOVERED, UNMATCHED, IndexPairs, reuse
from fabricdesign.diff.work_table import work_rows, work_totals


def actions(found):
    return {action: total.links for action, total in work_totals(found.cables).items() if total.links}


@pytest.fixture(scope="module")
def doubled():
    return design(gpus=2048)


def test_doubling_moves_the_uplinks_whose_far_end_differs(doubled):
    old = design()
    before, after = (
        {(k.a_device, k.a_port): (k.b_device, k.b_port) for k in d.fabric.iter_links()} for d in (old, doubled)
    )
    moves = [row for row in work_rows(difference(old, doubled).cables) if row.action == "move"]
    assert {(row.old_a_device, row.old_a_port) for row in moves} == {a for a in before if before[a] != after[a]}
    assert {row.tiers for row in moves} == {"leaf-spine"}
    assert len(moves) >= 512  # Half of each old leaf's uplinks must reach the new spines.


@pytest.mark.sweep
@pytest.mark.parametrize(("placement", "grow_to"), [("resilient", 2048), ("cheapest", 2048), ("cheapest", None)])
def test_doubling_within_grow_to_only_adds(placement, grow_to):
    site = {"placement": placement}
    first = design(site=site, topology={"grow_to": 2048})
    found = difference(first, design(gpus=2048, site=site, topology={"grow_to": grow_to}))
    assert actions(found) == {"add": 2048}
    assert {device.changes for device in found.devices} == {("added",)}
    assert {address.change for address in found.addresses} == {"added"}
    assert found.parts.buy
    assert not found.parts.left_over


def test_another_os_renames_ports_and_moves_no_cable():
    found = difference(design(gpus=64), design(gpus=64, nos="cumulus"))
    assert (set(actions(found)), found.parts.left_over, found.addresses) == ({"relabel"}, (), [])
    assert [line.kind for line in found.parts.buy] == ["license"]
    assert {device.changes for device in found.devices} == {("reinstalled",)}


def test_transceivers_coded_for_another_vendor_are_not_reused():
    found = difference(design(gpus=128, switch="sn5600"), design(gpus=128, switch="7060x6-64pe"))
    rows = [row for row in work_rows(found.cables) if row.old_b_module and row.new_b_module]
    assert {(row.old_b_module_fate, row.new_b_module_source) for row in rows} == {("left over", "buy")}


def test_a_renamed_server_keeps_the_upper_end_of_its_cables():
    found = difference(design(gpus=16), design(gpus=16, naming={"server": "gpu{n}"}))
    assert {(r.action, r.kept_end, r.new_cable_source) for r in work_rows(found.cables)} == {("move", "b", "keep")}


def test_an_item_that_two_claim_serves_the_first_and_the_other_takes_a_free_one():
    in_place = IndexPairs(old=np.array([1, 1, 2, 3]), new=np.array([2, 0, 1, 3]))
    found = reuse(np.array([7, 7, 8, -1]), np.array([7, 7, 7, -1]), in_place)
    assert found.source.tolist() == [0, -1, 1, -1]
    assert found.new_state.tolist() == [RECOVERED, UNMATCHED, KEPT, ABSENT]
    assert found.old_state.tolist() == [RECOVERED, KEPT, UNMATCHED, ABSENT]
