"""The trays of a rack-scale system stand where its vendor builds them."""

import pytest
from support import design
from support.bundles import build

import fabricdesign
from fabricdesign.errors import IntentError

NVL72 = {"gpus": 72, "server": "gb200-nvl72"}
AS_BUILT = [*range(11, 19), *range(28, 38)]
SCHEMATIC = list(range(1, 19))


def tray_units(built):
    return [built.floor.places[server.name][1] for server in built.fabric.servers]


def has_note(built):
    return any(finding.rule == "tray-units" for finding in fabricdesign.review(built).findings)


@pytest.mark.parametrize(("server", "speed"), [("gb200-nvl72", "400G"), ("gb300-nvl72", "800G")])
def test_trays_leave_the_middle_to_the_nvlink_switches(server, speed):
    built = design(gpus=72, server=server, link_speed=speed, transport="infiniband", management={})
    assert tray_units(built) == AS_BUILT
    rack = built.floor.places["server0001"][0]
    others = [unit for name, (index, unit) in built.floor.places.items() if index == rack and "server" not in name]
    assert set(others) <= {47, 48}
    assert not has_note(built)


def test_a_system_comes_in_its_own_rack_where_the_sites_are_lower():
    built = design(**NVL72, site={"rack_units": 30})
    assert tray_units(built) == AS_BUILT
    assert built.floor.rack_of("server0001").units == 48
    with pytest.raises(IntentError, match="needs a rack of 48U"):
        design(**NVL72, site={"rack_units": 42, "racks": [{"name": "A1", "devices": ["server0001"]}]})


def test_a_pin_must_name_the_real_unit():
    with pytest.raises(IntentError, match="built with it at U28"):
        design(**NVL72, devices={"server0009": {"rack": "R01-01", "rack_unit": 9}})


def test_a_system_with_no_layout_that_suits_is_numbered_from_the_bottom():
    half = {"id": "half", "like": "gb200-nvl72", "rack": {"servers": 9}}
    built = design(gpus=36, server="half", catalog={"servers": [half]})
    assert tray_units(built) == SCHEMATIC[:9]
    assert not has_note(built)


def test_a_layout_whose_banks_overlap_is_refused():
    layout = {"units": 48, "servers": [[1, 18]], "parts": [{"name": "shelves", "units": [18, 20]}]}
    with pytest.raises(IntentError, match="overlaps"):
        design(**NVL72, catalog={"servers": [{"id": "gb200-nvl72", "rack": {"layout": layout}}]})


@pytest.mark.slow
def test_what_stands_keeps_its_units_and_a_new_system_gets_the_real_ones(tmp_path):
    bundle = build(
        tmp_path,
        **NVL72 | {"gpus": 216},
        version=1,
        topology={"servers_per_leaf": 18},
        devices={"server0010": {"retired": True}},
    )
    assert "NVLink switch trays" not in (bundle / "report.html").read_text()
    assert has_note(fabricdesign.load(bundle))
    grown = design(gpus=288, baseline=str(bundle), devices={"server0010": {"retired": False}})
    assert tray_units(grown) == 3 * SCHEMATIC + AS_BUILT


def test_the_elevation_shows_the_factorys_parts(tmp_path):
    page = (build(tmp_path, **NVL72) / "report.html").read_text()
    assert "NVLink switch trays: factory part, gb200-nvl72, U19-27" in page
    assert "units are schematic" not in page
