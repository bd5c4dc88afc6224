"""The bill of materials beyond switches and cables, recounted from the bundle's other tables."""

import json
import math
from collections import Counter

import pytest
from support import design, intent_file, run, table
from support.bundles import build, editing

import fabricdesign
from fabricdesign.diff.parts import part_changes

INFINIBAND = {"gpus": 248, "transport": "infiniband"}
STRUCTURED = {"gpus": 128, "frontend": True, "cabling": {"structured": "racks"}}
ROLES = ("leaf", "spine", "core")
SMALL = {"gpus": 96, "frontend": True, "management": True}


@pytest.fixture(scope="module")
def infiniband(tmp_path_factory):
    return build(tmp_path_factory.mktemp("infiniband"), **INFINIBAND, management=True)


@pytest.fixture(scope="module")
def structured(tmp_path_factory):
    return build(tmp_path_factory.mktemp("structured"), **STRUCTURED)


@pytest.fixture(params=["infiniband", "structured"])
def bundle(request):
    return request.getfixturevalue(request.param)


def rows_of_all_networks(bundle, name):
    return [row for path in sorted(bundle.glob(f"*{name}.csv")) for row in table(path)]


def ordered(bundle, *kinds):
    counts = Counter()
    for row in table(bundle / "bom.csv"):
        if row["kind"] in kinds:
            counts[row["part"]] += int(row["quantity"])
    return counts


def manager_lines(built, *kinds):
    counts = Counter()
    for line in built.bom.of_network("fabric-manager").of_kind(*kinds):
        counts[line.part] += line.quantity
    return counts


def test_the_manager_is_that_of_nvidias_parts_list():
    # RA-11333-001 V11, table 8: 4 single-port transceivers for UFM, and none for it beside the switches' 1,536.
    built = design(gpus=1016, transport="infiniband", cabling={"fiber": "multi-mode", "copper": False})
    assert manager_lines(built, "manager", "module", "cable") == {"ufm-ndr": 2, "osfp-400g-vr4-rhs": 4, "mpo12-mm": 4}
    assert built.bom.of_kind("manager")[0].part_number in ("MUA9602H-2SRS", "920-9B020-00RA-0D0")


@pytest.mark.parametrize("gpus", [16, 240, 248])
def test_only_an_empty_cage_gets_a_transceiver_for_the_manager(gpus):
    built = design(gpus=gpus, transport="infiniband", cabling={"copper": False, "fiber": "single-mode"})
    cages = {(leaf, port.name.rpartition("/")[0]) for leaf, port in built.gpu_network.manager_ports}
    for link in built.fabric.iter_links():
        cages.discard((link.b_device, link.b_port.rpartition("/")[0]))
    modules = manager_lines(built, "module")
    assert sum(count for part, count in modules.items() if part.endswith("-ihs")) == len(cages)
    assert modules["osfp-400g-dr4-rhs"] == 4
    assert manager_lines(built, "cable") == {"mpo12-sm": 4}


@pytest.mark.parametrize(
    ("keys", "managers", "links"),
    [
        ({"infiniband": {"manager_ports": 0}}, {}, 0),
        ({"infiniband": {"manager_ports": 1}}, {"ufm-ndr": 1}, 1),
        ({"infiniband": {"manager_ports": 6}}, {"ufm-ndr": 3}, 6),
        ({"infiniband": {"manager": "host"}}, {"manager-host": 2}, 4),
        ({"infiniband": {"subnet_manager": "opensm"}}, {"manager-host": 2}, 4),
        ({"topology": {"style": "rail-only"}}, {"ufm-ndr": 16}, 32),
        ({"gpus": 256}, {"ufm-ndr": 2}, 0),
        ({"gpus": 288, "server": "gb300-nvl72", "link_speed": "800G"}, {"ufm-xdr": 2}, 4),
        ({"transport": "roce"}, {}, 0),
    ],
)
def test_managers_follow_the_intent(keys, managers, links):
    built = design(**{"gpus": 32, "transport": "infiniband", "cabling": {"copper": False}} | keys)
    assert manager_lines(built, "manager") == managers
    assert manager_lines(built, "cable").total() == links
    assert bool(built.bom.of_network("fabric-manager")) == bool(managers)


def test_a_manager_port_that_no_part_fits_is_a_line_to_quote():
    # The leaf's other ports run at 800G, and the manager's at 400G.
    keys = {"gpus": 72, "server": "gb300-nvl72", "link_speed": "800G", "infiniband": {"manager_ports": 2}}
    built = design(transport="infiniband", **keys)
    assert manager_lines(built, "cable").total() == 1
    assert manager_lines(built, "accessory") == {"manager-link": 1}
    assert "manager-link" in [line.part for line in built.bom.unpriced]


@pytest.mark.slow
def test_trunks_hold_every_position_between_their_racks(structured):
    rack = {row["name"]: row["rack"] for row in rows_of_all_networks(structured, "devices")}
    needed = Counter()
    for row in rows_of_all_networks(structured, "cables"):
        if "trunk" in row["cable_part"]:
            racks = sorted((rack[row["a_device"]], rack[row["b_device"]]))
            needed[*racks, row["length_m"]] += 2 if row["cable_part"].endswith("-pair") else 1
    trunks = table(structured / "trunks.csv")
    legs = Counter()
    for row in trunks:
        legs[row["a_rack"], row["b_rack"], row["length_m"]] += int(row["part"].rpartition("-x")[2])
    assert legs == needed
    assert len(trunks) < needed.total() / 4

    bought = Counter()
    for row in table(structured / "bom.csv"):
        if row["kind"] == "trunk":
            bought[row["network"], row["part"], row["length_m"]] += int(row["quantity"])
    assert bought == Counter((row["network"], row["part"], row["length_m"]) for row in trunks)


@pytest.mark.slow
def test_every_panel_is_bought_once_and_no_position_twice(structured):
    panels = Counter(row["use"] for row in table(structured / "panels.csv"))
    assert ordered(structured, "panel") == {"panel-mpo12-48": panels["trunk"], "panel-mm-shuffle-48": panels["shuffle"]}
    positions = [row for row in table(structured / "bom.csv") if row["part"] in ("mpo12-trunk-mm", "adapter-mpo12")]
    assert {(row["price_basis"], row["unit_price"], row["spares"]) for row in positions} == {("included", "0.00", "0")}


def test_one_size_of_trunk_leaves_dark_legs_which_a_quote_may_have(tmp_path):
    bundle = build(tmp_path, gpus=64, cabling={"structured": "racks", "trunk_legs": [18]})
    trunks = table(bundle / "trunks.csv")
    assert {row["legs"] for row in trunks} == {"18"}
    positions = sum("trunk" in row["cable_part"] for row in table(bundle / "cables.csv"))
    assert sum(int(row["legs_used"]) for row in trunks) == positions < 18 * len(trunks)
    assert run("audit", bundle, "--bom", bundle / "bom.csv").exit_code == 0


@pytest.mark.slow
def test_growth_from_a_baseline_exchanges_no_trunk(tmp_path):
    keys = {"cabling": {"structured": "racks"}}
    before = build(tmp_path, gpus=40, **keys)
    (tmp_path / "after").mkdir()
    after = build(tmp_path / "after", gpus=64, baseline=str(before), **keys)
    kept = Counter(tuple(row.values()) for row in table(before / "trunks.csv"))
    assert kept < Counter(tuple(row.values()) for row in table(after / "trunks.csv"))
    assert list(fabricdesign.load(after).bom.of_kind("trunk")) == list(
        design(gpus=64, baseline=str(before), **keys).bom.of_kind("trunk")
    )


def test_a_later_phase_exchanges_no_trunk():
    keys = {"cabling": {"structured": "racks"}, "topology": {"grow_to": 64}}
    changes = part_changes(design(gpus=40, **keys), design(gpus=64, **keys))
    assert changes.buy.of_kind("trunk")
    assert not changes.left_over.of_kind("trunk", "panel")


def test_cords_and_support_follow_the_devices(infiniband):
    models = Counter(row["model"] for row in rows_of_all_networks(infiniband, "devices") if row["role"] in ROLES)
    # Both have two supplies in NetBox's device types, which give only the QM9700's inlet.
    assert ordered(infiniband, "power-cord") == {
        "power-cord-c14": 2 * models["qm9700"],
        "power-cord": 2 * models["sn2201"],
        "power-cord-set": 2,
    }
    assert ordered(infiniband, "support") == {
        "support-qm9700": models["qm9700"],
        "support-sn2201": models["sn2201"],
        "support-ufm-ndr": 2,
    }
    assert ordered(infiniband, "license") == {"license-ufm": 31}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"switch": "sn5610"}, {"power-cord": 4, "license-sn5610-cumulus": 1}),
        ({"switch": "sn5610", "nos": "sonic"}, {"power-cord": 4}),
        ({"switch": "qfx5240-64od"}, {"power-cord-set": 1, "license-qfx5240-64od-junos": 1}),
        ({"switch": "ds5000"}, {"power-cord-set": 1, "license-ds5000-broadcom-sonic": 1}),
        ({"switch": "sn5600d", "nos": "cumulus"}, {"license-sn5600d-cumulus": 1}),
    ],
)
def test_a_switchs_cords_and_license_can_be_priced(keys, expected):
    built = design(gpus=16, **keys, prices={"listed": [{"part": part, "price": 7} for part in expected]})
    lines = built.bom.of_kind("power-cord", "license")
    assert {line.part: line.quantity for line in lines} == expected
    assert lines.cost == 7 * sum(expected.values())
    assert [line.kind for line in built.bom.unpriced] == ["support"]


def test_totals_add_up_and_count_the_unpriced_lines(bundle):
    rows = table(bundle / "bom.csv")
    review = json.loads((bundle / "review.json").read_text())
    cost = sum(int(row["quantity"]) * float(row["unit_price"]) for row in rows)
    spares_cost = sum(int(row["spares"]) * float(row["unit_price"]) for row in rows)
    (phase,) = review["phases"]
    for totals in (review["totals"], phase):
        assert (totals["cost"], totals["spares_cost"]) == pytest.approx((cost, spares_cost))
    assert list(phase["networks"]) == list(dict.fromkeys(row["network"] for row in rows))

    unpriced = [row for row in rows if not float(row["unit_price"]) and row["price_basis"] != "included"]
    assert {row["price_basis"] for row in unpriced} == {"unpriced"}
    assert review["totals"]["unpriced_lines"] == len(unpriced)
    assert f"; {len(unpriced)} unpriced lines" in (bundle / "report.html").read_text()
    assert f"; {len(unpriced)} unpriced lines" in run("review", bundle).stdout
    assert {"licenses", "power_cords"} <= {exclusion["item"] for exclusion in review["not_included"]}


def test_a_stored_bundle_has_the_same_bill_and_passes_its_audit(bundle):
    stored = [(line.network, line.part, line.quantity, line.spares) for line in fabricdesign.load(bundle).bom]
    rows = table(bundle / "bom.csv")
    assert stored == [(row["network"], row["part"], int(row["quantity"]), int(row["spares"])) for row in rows]
    assert run("audit", bundle, "--bom", bundle / "bom.csv").exit_code == 0


@pytest.mark.parametrize("kind", ["trunk", "panel"])
def test_the_included_positions_do_not_pass_for_trunks_or_panels(structured, tmp_path, kind):
    quote = tmp_path / "quote.csv"
    quote.write_bytes((structured / "bom.csv").read_bytes())
    with editing(quote) as rows:
        rows[:] = [row for row in rows if row["kind"] != kind]
    assert run("audit", structured, "--bom", quote).exit_code == 1


def test_the_bill_comes_back_as_a_price_list(structured, tmp_path):
    typed = {"support-sn5600": 3000, "panel-mpo12-48": 555, "power-cord": 0}
    prices = tmp_path / "prices.csv"
    prices.write_bytes((structured / "bom.csv").read_bytes())
    with editing(prices) as rows:
        for row in rows:
            if row["part"] in typed:
                row.update(unit_price=typed[row["part"]], price_basis="price list")
    bom = fabricdesign.load(intent_file(tmp_path, **STRUCTURED, prices=str(prices))).bom
    assert {line.part: line.unit_price for line in bom.listed} == typed
    assert [line.part for line in bom.unpriced] == ["panel-mm-shuffle-48"]


def test_trunks_and_panels_cost_what_their_listed_positions_do():
    listed = [{"part": "mpo12-trunk-mm", "length_m": length_m, "price": 7} for length_m in (5, 10)]
    listed.append({"part": "adapter-mpo12", "price": 3})
    bom = design(gpus=64, cabling={"structured": "racks"}, prices={"listed": listed}).bom
    assert bom.of_kind("trunk").cost == 32 * 7  # Four of the eight servers share the switch's rack.
    assert bom.of_kind("panel").cost == bom.of_kind("panel").quantity * 48 * 3
    assert not bom.of_kind("trunk", "panel").estimated


def test_a_budget_says_what_it_leaves_out():
    listed = [{"part": line.part, "length_m": line.length_m, "price": line.unit_price} for line in design(gpus=16).bom]
    for priced, is_noted in ((listed[:-1], True), (listed, False)):
        built = design(gpus=16, prices={"listed": priced}, requirements={"budget": "1M"})
        findings = {finding.rule: finding for finding in fabricdesign.review(built).findings}
        assert ("budget" in findings) == ("prices" in findings) == is_noted
        assert not is_noted or "1 unpriced line" in findings["budget"].message


@pytest.mark.slow
def test_a_small_cluster_has_few_spares_and_says_which_it_lacks(tmp_path):
    built = design(**SMALL)
    assert 0 < built.bom.spares_cost < 0.03 * built.bom.cost
    assert not built.bom.of_kind("switch").spares_cost
    left_out = json.loads(run("review", intent_file(tmp_path, **SMALL), "--format", "json").stdout)["not_included"]
    assert "sn5600" in next(exclusion["text"] for exclusion in left_out if exclusion["item"] == "spare_switches")


def test_a_model_gets_one_spare_for_all_networks():
    switches = design(**SMALL, spares={"min_switches": 1}).bom.of_kind("switch")
    models = Counter(line.part for line in switches)
    assert models["sn5600"] == 2
    assert {model: sum(line.spares for line in switches if line.part == model) for model in models} == dict.fromkeys(
        models, 1
    )


def test_every_cable_and_transceiver_has_a_spare_that_can_stand_in():
    bom = design(gpus=512, frontend=True, management=True).bom
    for line in bom.of_kind("module", "cable"):
        spares_m = [other.length_m or 0 for other in bom if other.part == line.part and other.spares]
        length_m = line.length_m or 0
        assert any(length_m <= spare_m <= max(10, 3 * length_m) for spare_m in spares_m), line
    for part in {line.part for line in bom.of_kind("module")}:
        lines = bom.where(lambda line, part=part: line.part == part)
        assert sum(line.spares for line in lines) == math.ceil(lines.quantity * 3 / 100)


def test_the_intent_states_the_spares():
    none = {"switch_percent": 0, "transceiver_percent": 0, "cable_percent": 0, "min_switches": 1}
    assert not any(line.spares for line in design(**SMALL, spares=none).bom)
    assert not all(line.spares for line in design(gpus=64).bom.of_kind("cable"))
    for line in design(gpus=64, spares={"pool_lengths": False, "cable_percent": 10}).bom.of_kind("cable"):
        assert line.spares == math.ceil(line.quantity * (10 if line.part.startswith("mpo") else 3) / 100)
