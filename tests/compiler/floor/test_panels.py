"""Patch panels have rack units and ports, which installers' files show and which later changes keep."""

import re
import shutil
from collections import Counter, defaultdict
from itertools import groupby

import pytest
from support import design, intent_file, run, table
from support.bundles import build, editing, tables_on_disk, written_tables
from support.rack_recount import Tables, check_panels, check_racks

import fabricdesign
from fabricdesign.compiler.floor.panel_room import PanelRoom
from fabricdesign.errors import IntentError

RACKS = {"structured": "racks"}
SMALL = {"gpus": 128, "cabling": RACKS, "site": {"leaves_with_servers": False}}
CASES = {
    "all networks": {"gpus": 256, "cabling": RACKS, "frontend": {}, "management": {}},
    "sets of two, odd panels": {"gpus": 128, "link_speed": "800G", "cabling": RACKS | {"panel_ports": 13}},
    "two fibers": {"gpus": 512, "cabling": {"structured": "rows"}, "site": {"halls": 2, "hall_distance_m": 120}},
    "shuffles": {"gpus": 256, "link_speed": "200G", "cabling": RACKS},
    "factory racks": {"gpus": 144, "server": "gb200-nvl72", "cabling": RACKS},
    "full racks": SMALL | {"version": 1, "site": {"rack_units": 32}},
}


def findings(built, rule):
    return [finding for finding in fabricdesign.review(built).findings if finding.rule == rule]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return build(tmp_path_factory.mktemp("panels"), **SMALL, frontend={})


@pytest.mark.sweep
@pytest.mark.parametrize("keys", CASES.values(), ids=CASES)
def test_every_trunk_end_has_a_port_within_the_room_that_is_kept(keys):
    built = design(**keys)
    tables = Tables(built)
    assert tables.panels
    check_panels(tables)
    check_racks(tables)
    link_ends = Counter(end["rack"] for end in tables.ends())
    room = PanelRoom(built.spec)
    speeds = {int(gbps) for network in built.networks.values() for gbps in network.fabric.links.speed_gbps}
    most_ports_for_a_link = max(map(room.ports, speeds))
    for rack, panels in Counter(panel["rack"] for panel in tables.panels.values()).items():
        assert panels <= room.units(link_ends[rack] * most_ports_for_a_link)


def test_the_room_that_is_kept_follows_what_the_policy_allows():
    # 96 ends fill two panels. Each further kind may leave one more nearly empty.
    only_one_kind = RACKS | {"fiber": "multi-mode", "excluded_parts": ["shuffle-mm"]}
    assert PanelRoom(design(gpus=8, cabling=only_one_kind).spec).units(96) == 2
    assert PanelRoom(design(gpus=8, cabling=RACKS).spec).units(96) == 6
    assert PanelRoom(design(gpus=8, cabling=RACKS).spec).units(0) == 0
    assert PanelRoom(design(gpus=8).spec).units(96) == 0


def test_trunks_to_one_rack_lie_side_by_side_and_in_one_order_at_both_ends():
    built = design(**SMALL)
    ends_by_rack = defaultdict(list)
    for end in Tables(built).ends():
        if end["panel"]:
            ends_by_rack[end["rack"]].append((end["panel"], int(end["panel_port"]), end["far_rack"], end["cable"]))
    looms = {}
    for rack, ends in ends_by_rack.items():
        for far_rack, loom in groupby(sorted(ends), key=lambda end: end[2]):
            assert (rack, far_rack) not in looms
            looms[rack, far_rack] = [end[3] for end in loom]
    assert all(cables == looms[far_rack, rack] for (rack, far_rack), cables in looms.items())
    server_racks = {built.floor.rack_of(server.name).name for server in built.fabric.servers}
    assert {panel.rack_unit for panel in built.panels if panel.rack in server_racks} == {48}
    assert not findings(built, "panel-room") + findings(built, "panel-reach")


def test_a_panel_takes_the_gap_under_a_switch_only_in_a_rack_that_is_otherwise_full():
    def units_of_the_switchs_panels(panel_ports):
        site = {"rack_units": 9, "leaves_with_servers": False}
        built = design(gpus=56, version=1, cabling=RACKS | {"panel_ports": panel_ports}, site=site)
        (switch,) = built.fabric.switches
        assert built.floor.places[switch.name][1] == 8
        return [panel.rack_unit for panel in built.panels if panel.rack == built.floor.rack_of(switch.name).name]

    assert units_of_the_switchs_panels(10) == [6, 5, 4, 3, 2, 1]
    assert units_of_the_switchs_panels(8) == [7, 6, 5, 4, 3, 2, 1]
    assert units_of_the_switchs_panels(7) == [7, 6, 5, 4, 3, 2, 1, None]


def test_in_a_tall_rack_panels_stay_within_reach_of_the_patch_cables():
    built = design(**SMALL | {"site": {"rack_units": 60}})
    rack = built.floor.rack_of("server0001").name
    assert 50 <= max(panel.rack_unit for panel in built.panels if panel.rack == rack) < 55
    assert not findings(built, "panel-reach")


def test_without_structured_cabling_a_shuffle_has_panels_where_there_is_room_and_is_a_harness_elsewhere():
    keys = {"version": 1, "gpus": 128, "frontend": {"switch": "sn4700"}}
    roomy = design(**keys)
    assert {panel.kind.use for panel in roomy.panels} == {"shuffle"}
    check_panels(Tables(roomy))
    full = design(**keys, site={"rack_units": 32})
    assert not full.panels
    assert not findings(full, "panel-room")


@pytest.mark.slow
def test_pull_sheets_and_labels_name_the_ports_of_the_tables(bundle):
    ports = Tables(fabricdesign.load(bundle)).ports()
    on_sheets = {}
    every_cord = set()
    for sheet in bundle.glob("pull-sheets/*.csv"):
        for row in table(sheet):
            for side in ("", "far_"):
                if row[f"{side}panel"]:
                    cells = (row[f"{side}panel"], row[f"{side}panel_unit"], row[f"{side}panel_port"])
                    every_cord.add(cells)
                    if row["label"].endswith("#2"):
                        # The tables name the first port of a set of two.
                        cells = (*cells[:2], str(int(cells[2]) - 1))
                    for port in row[f"{side}port"].split():
                        assert on_sheets.setdefault((row[f"{side}device"], port), cells) == cells
    assert on_sheets == ports
    labels = "".join(path.read_text() for path in bundle.glob("labels/*.csv"))
    assert set(re.findall(r"U(\d+) (\S+-panel\d+) port (\d+)", labels)) == {(u, p, n) for p, u, n in every_cord}
    panel = table(bundle / "panels.csv")[0]["panel"]
    for path in ("report.html", "exports/netbox/08-devices.csv", "workbook.xlsx"):
        assert panel.encode() in (bundle / path).read_bytes()


def test_a_stored_bundle_and_a_change_of_nothing_give_the_same_tables(bundle):
    assert written_tables(fabricdesign.load(bundle)) == tables_on_disk(bundle)
    assert written_tables(design(gpus=128, baseline=str(bundle))) == tables_on_disk(bundle)


def test_a_smaller_build_has_the_ports_of_the_full_one():
    small = Tables(design(gpus=256, topology={"grow_to": 512}, cabling=RACKS))
    full = Tables(design(gpus=512, cabling=RACKS, topology={"grow_to": 512}))
    check_panels(small)
    assert small.ports().items() < full.ports().items()


@pytest.mark.slow
def test_growth_keeps_standing_ports_and_the_work_order_names_the_new_ones(tmp_path_factory, tmp_path):
    bundle = build(tmp_path_factory.mktemp("standing"), **SMALL | {"gpus": 208})
    before = Tables(fabricdesign.load(bundle))
    grown = build(tmp_path, gpus=256, baseline=str(bundle))
    after = Tables(fabricdesign.load(grown))
    check_panels(after)
    check_racks(after)
    kept = before.ports().keys() & after.ports().keys()
    assert len(kept) >= 128
    assert all(before.ports()[end] == after.ports()[end] for end in kept)
    assert run("diff", bundle, grown, "--work-order", tmp_path / "work").exit_code in (0, 1)
    tasks = table(tmp_path / "work/work-order.csv")
    assert {task["subject"] for task in tasks} & after.panels.keys() == after.panels.keys() - before.panels.keys()
    places = " ".join(f"{task['place']} {task['far_place']} " for task in tasks)
    for end in after.ports().keys() - kept:
        assert "U{1} {0} port {2} ".format(*after.ports()[end]) in places


def test_a_pin_to_a_standing_panels_unit_is_refused(bundle):
    rack = fabricdesign.load(bundle).floor.rack_of("server0001").name
    with pytest.raises(IntentError, match=r"panel0\d stands there"):
        design(gpus=128, baseline=str(bundle), devices={"server0001": {"rack": rack, "rack_unit": 41}})


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("file", "cells", "message"),
    [
        ("cables.csv", {"a_panel": "nowhere"}, "is not in panels.csv"),
        ("cables.csv", {"a_panel_port": "49"}, "has ports 1 to 48"),
        ("cables.csv", {"a_panel_port": "2"}, "is taken"),
        ("panels.csv", {"rack_unit": "49"}, "which has 48"),
        ("panels.csv", {"rack_unit": "1"}, "and so does server"),
        ("panels.csv", {"fiber": "single-mode"}, "this cable needs a multi-mode"),
    ],
)
def test_an_impossible_edit_is_refused(bundle, tmp_path, file, cells, message):
    edited = shutil.copytree(bundle, tmp_path / "edited")
    with editing(edited / file) as rows:
        next(row for row in rows if row.get("a_panel_port") != "2").update(cells)
    with pytest.raises(IntentError, match=message):
        fabricdesign.load(edited)


def test_trunks_with_no_port_on_record_get_none_made_up(bundle, tmp_path):
    edited = shutil.copytree(bundle, tmp_path / "edited")
    for name in ("cables.csv", "frontend-cables.csv"):
        with editing(edited / name) as rows:
            for row in rows:
                row.update(a_panel="", b_panel="")
    changed = fabricdesign.load(intent_file(tmp_path, gpus=128, baseline=str(edited)))
    assert not changed.panels
    assert {finding.severity for finding in findings(changed, "panel-reach")} == {"note"}
