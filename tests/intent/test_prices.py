"""The user's prices reach the solver, the totals and the manifest. All prices here are made up."""

import csv
import json

import pytest
from support import design, intent_file, run, table

import fabricdesign


def build(folder, **keys):
    folder.mkdir(exist_ok=True)
    result = run("build", intent_file(folder, gpus=16, **keys), "-o", folder / "out")
    assert result.exit_code == 0, result.output
    return folder / "out", " ".join(result.output.split())


def findings(built):
    return [f"{f.severity} {f.subject}: {f.message}" for f in fabricdesign.review(built).findings if f.rule == "prices"]


def totals(bundle):
    return json.loads((bundle / "review.json").read_text())["totals"]


@pytest.fixture(scope="module")
def estimated(tmp_path_factory):
    return build(tmp_path_factory.mktemp("estimated"))[0]


def save(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.slow
def test_an_unchanged_bom_stays_an_estimate(estimated, tmp_path):
    bundle, _ = build(tmp_path, prices=str(estimated / "bom.csv"))
    assert table(bundle / "bom.csv") == table(estimated / "bom.csv")
    assert totals(bundle)["prices"] == "estimate"
    assert "Prices are round planning estimates in US dollars, not quotes." in (bundle / "report.html").read_text()


@pytest.mark.parametrize("fiber", ["single-mode", "multi-mode"])
def test_a_bom_with_patch_cables_reads_back(tmp_path, fiber):
    keys = {"cabling": {"structured": "racks", "fiber": fiber}, "site": {"leaves_with_servers": False}}
    first, _ = build(tmp_path / "first", **keys)
    assert any(row["part"].startswith("patch-") for row in table(first / "bom.csv"))
    again, _ = build(tmp_path, **keys, prices=str(first / "bom.csv"))
    assert table(again / "bom.csv") == table(first / "bom.csv")


def test_a_bom_carries_its_currency(tmp_path):
    first, _ = build(tmp_path / "first", prices={"currency": "EUR", "per_usd": 0.9})
    again, _ = build(tmp_path, prices={"file": str(first / "bom.csv"), "per_usd": 0.9})
    assert (totals(again)["currency"], totals(again)["prices"]) == ("EUR", "estimate")
    assert table(again / "bom.csv") == table(first / "bom.csv")


def test_a_filled_in_bom_is_a_price_list(estimated, tmp_path):
    rows = [row | {"unit_price": f"{float(row['unit_price']) / 2 + 1:.2f}"} for row in table(estimated / "bom.csv")]
    estimates = [row for row in rows if row["price_basis"] == "estimate"]
    save(tmp_path / "ours.csv", rows)
    bundle, output = build(tmp_path, prices="ours.csv")
    assert table(bundle / "bom.csv") == [row | {"price_basis": "price list"} for row in rows]
    assert (totals(bundle)["prices"], totals(bundle)["estimated_cost"]) == ("price list", 0)
    assert "prices from your list" in output
    assert f"{len(estimates)} rows marked `estimate` taken as your prices" in output
    assert "Prices are from your list, in USD. The first page" in (bundle / "report.html").read_text()


@pytest.mark.slow
def test_a_partial_list_says_so_everywhere_and_the_manifest_needs_no_file(tmp_path):
    (tmp_path / "ours.csv").write_text("part;price\nsn5600;41.250,13 €\nMCP4Y10-N01A;1,125\nkit;5\n", encoding="utf-8")
    bundle, output = build(tmp_path, prices={"file": "ours.csv", "per_usd": 1.085, "unknown_parts": "skip"})
    bases = {(row["kind"] == "switch", row["price_basis"]) for row in table(bundle / "bom.csv")}
    assert bases == {(True, "price list"), (False, "estimate"), (False, "unpriced")}
    total = totals(bundle)
    assert (total["currency"], total["prices"]) == ("EUR", "mixed")
    assert total["cost"] - total["estimated_cost"] == pytest.approx(41_250.13)
    assert "EUR of it at estimated prices" in output
    assert "estimates in US dollars at 1.085 EUR each" in (bundle / "report.html").read_text()

    (tmp_path / "ours.csv").unlink()
    (tmp_path / "again.json").write_text(json.dumps(json.loads((bundle / "manifest.json").read_text())["intent"]))
    again = run("build", tmp_path / "again.json", "-o", tmp_path / "again")
    assert "1 row of unknown parts skipped: 'kit' on line 4" in " ".join(again.output.split())
    assert table(tmp_path / "again/bom.csv") == table(bundle / "bom.csv")
    assert totals(tmp_path / "again") == total


def test_prices_change_the_choice():
    def transceivers(**keys):
        return {line.part for line in design(gpus=16, cabling={"copper": False}, **keys).bom if line.kind == "module"}

    cheap = {"osfp-800g-2dr4-500m-ihs", "osfp-800g-2dr4-500m-rhs"}
    assert transceivers().isdisjoint(cheap)
    assert transceivers(prices={"listed": [{"part": part, "price": 200} for part in cheap]}) == cheap


@pytest.mark.parametrize(
    ("prices", "warning"),
    [
        ({"currency": "JPY"}, "prices.per_usd: our estimates and the default energy price are in US dollars"),
        ({"listed": [{"part": "sn5400", "price": 41.2}]}, "sn5400: priced over 30 times above or below"),
        ({"currency": "JPY", "per_usd": 150, "listed": [{"part": "sn5400", "price": 6_000_000}]}, None),
    ],
)
def test_doubtful_amounts_are_warnings(prices, warning):
    estimates, *others = (text for text in findings(design(gpus=16, prices=prices)) if "no price at all" not in text)
    assert "with no price of yours" in estimates
    if warning:
        (found,) = others
        assert found.startswith(f"warning {warning}")
    else:
        assert not others


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        ("absent.csv", "prices: there is no file"),
        (["a.csv", "b.csv"], "prices: expected the path of one file"),
        ({"per_usd": 0.9}, "prices.per_usd: is given, but the prices are in US dollars"),
        ({"currency": "EUR", "per_usd": "1,085"}, "prices.per_usd: '1,085' is not a rate"),
        ({"sheet": "A"}, "prices.sheet: is for reading a file"),
        ({"listed": [{"part": "cat6a", "price": 1}]}, r"listed\[0\].length_m: is not a length of cat6a"),
        ({"listed": [{"part": "dgx-h100", "price": 1}]}, r"listed\[0\].part: 'dgx-h100' is no switch"),
    ],
)
def test_bad_keys_are_named(prices, message):
    with pytest.raises(fabricdesign.IntentError, match=message):
        design(prices=prices)


def test_problems_of_the_list_and_of_the_intent_come_together(tmp_path):
    (tmp_path / "ours.csv").write_text("part,price\nsn5600,1.200\n")
    result = run("review", intent_file(tmp_path, prices="ours.csv", switch="sn560"))
    assert result.exit_code == 2
    assert "ours.csv:2:2: '1.200' could be" in result.output
    assert "intent.yaml:5:9: switch" in result.output
