"""An estimate never undercuts the user's price for a shorter cable. All prices here are made up."""

import pytest
from support import design

from fabricdesign.bundle.tables import bom_csv
from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.derived import trunk_of
from fabricdesign.prices.prices import Prices

CORD = builtin_catalog().cords["mpo12-sm"]
FIBER = {"gpus": 128, "cabling": {"allowed_parts": [CORD.id, "osfp-800g-2dr4-100m-ihs", "osfp-800g-2dr4-100m-rhs"]}}


def priced(lengths_m):
    return {"listed": [{"part": CORD.id, "length_m": length_m, "price": 300 + length_m} for length_m in lengths_m]}


def cords(built):
    return {line.length_m: line.quantity for line in built.bom if line.part == CORD.id}


@pytest.mark.parametrize("per_usd", [None, 0.5])
def test_an_unlisted_length_costs_more_than_any_shorter_listed_one(per_usd):
    prices = Prices(per_usd=per_usd, listed={(CORD.id, 5): 400, (CORD.id, 15): 95})
    assert prices.of(CORD, 20) == 400 + 15 * CORD.price_usd_per_m * (per_usd or 1)
    assert prices.basis(CORD, 20) == "estimate"
    assert prices.of(CORD, 15) == 95
    assert prices.of(CORD, 3) == Prices(per_usd=per_usd).of(CORD, 3)


def test_a_low_price_lowers_no_estimate():
    assert Prices(listed={(CORD.id, 5): 1}).of(CORD, 20) == Prices().of(CORD, 20)


def test_a_trunk_costs_more_than_its_shorter_positions():
    position = next(cord for cord in builtin_catalog().cords.values() if cord.trunk and cord.cords == 1)
    assert Prices(listed={(position.id, 10): 900}).of(trunk_of(position, 8), 20) > 8 * 900


@pytest.mark.sweep
@pytest.mark.parametrize("limit", [{}, {"max_part_numbers": 30}], ids=str)
def test_a_list_of_the_lengths_in_use_changes_no_length(limit):
    keys = FIBER | {"cabling": FIBER["cabling"] | limit}
    plain = cords(design(**keys))
    assert cords(design(**keys, prices=priced(plain))) == plain


def test_a_raised_estimate_is_still_one_when_the_bill_comes_back_as_a_list(tmp_path):
    first = design(**FIBER, prices=priced([min(cords(design(**FIBER)))]))
    assert any(line.unit_price > 300 for line in first.bom.estimated.of_kind("cable"))
    (tmp_path / "bom.csv").write_text(bom_csv(first))
    second = design(**FIBER, prices=str(tmp_path / "bom.csv"))
    assert second.bom == first.bom
    assert not second.intent.prices.notes
