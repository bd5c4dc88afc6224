"""The catalog against the reference data that it was compiled from."""

import re
from functools import cache

import pytest
from support import DATA, REFERENCE, ROOT, parse_yaml, reference

from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.catalog import read_shipped_data
from fabricdesign.files import read_file

CATALOG = builtin_catalog()
KINDS = ("switches", "nics", "servers", "modules", "assemblies", "cords")
PARTS = [part for kind in KINDS for part in getattr(CATALOG, kind).values()]
HEATSINKS = {"IHS": "finned", "RHS": "flat-top"}


@cache
def reference_parts(file, section):
    return {part["id"]: part for part in parse_yaml(reference(f"hardware/{file}.yaml").read_text())[section]}


def test_ids_are_unique_and_references_resolve():
    assert len({part.id for part in PARTS}) == len(PARTS)
    for part in PARTS:
        assert set(part.sources) <= CATALOG.sources.keys()
        assert set(part.unconfirmed) <= type(part).model_fields.keys()
        assert part.sources or part.unconfirmed, f"{part.id} has no source, yet claims to be confirmed"
    assert {nic for server in CATALOG.servers.values() for nic in server.nics} <= CATALOG.nics.keys()


def test_no_part_number_is_invented():
    reference("hardware")
    known = "".join(file.read_text() for file in (REFERENCE / "hardware").glob("*.yaml"))
    known += (DATA / "switch-numbers.yaml").read_text()
    known += (DATA / "media-numbers.yaml").read_text()
    for part in PARTS:
        assert (part.part_number or "").removeprefix("2 x ") in known
        for length_m, number in getattr(part, "part_numbers", {}).items():
            assert number in known or number == part.part_number.replace("xxx", f"{length_m:03.0f}")


def test_switches_match():
    for id_, their in reference_parts("switches", "switches").items():
        if ours := CATALOG.switches.get(id_):
            assert (ours.cages, ours.cage.lanes) == (their["cage_count"], their["lanes_per_cage"])
            assert (ours.cage.lane_gbps, ours.max_ports) == (their["lane_gbps"], their["max_logical_ports"])
            # SONiC's platform files list an unsplit 100G port as a speed of the 1x400G mode.
            slowed = {"1x100G"} if ours.sonic and "100G" in ours.sonic.breakouts[0] else set()
            modes = {f"{mode.ports}x{mode.gbps}G" for mode in ours.port_modes() if not mode.is_fallback}
            assert modes - slowed <= set(their["breakouts"] or ["1x1G"])
            assert ours.power_w == their["typical_w"] or "power_w" in ours.unconfirmed


def test_transceivers_match():
    for id_, their in reference_parts("media", "transceivers").items():
        ours = CATALOG.modules[id_]
        assert (ours.plug.form, ours.plug.heatsink) == (their["form_factor"], HEATSINKS.get(their["heatsink"]))
        assert (ours.family, ours.reach_m) == (their["interop_group"], their["reach_m"])
        assert (ours.connectors, ours.protocols) == (their["optical_ports"], tuple(their["protocols"]))
        assert ours.built_in or ours.power_w == their["max_w"] or (ours.power_w > 0 and "power_w" in ours.unconfirmed)


@pytest.mark.parametrize("section", ["cable_assemblies", "passive_cabling"])
def test_cables_come_in_the_same_lengths(section):
    for id_, their in reference_parts("media", section).items():
        if (ours := CATALOG.assemblies.get(id_) or CATALOG.cords.get(id_)) and their["lengths_m"]:
            assert list(ours.lengths_m) == their["lengths_m"]
            assert ours.discontinued == (their.get("status") == "discontinued")


@pytest.mark.slow
def test_no_model_name_appears_in_code():
    code = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "fabricdesign").rglob("*.py")).lower()
    assert [part.id for part in PARTS if part.id in code and re.search(rf"\b{re.escape(part.id)}\b", code)] == []


@pytest.mark.sweep
@pytest.mark.parametrize(
    "path", sorted((ROOT / "fabricdesign/catalog/data").glob("*.yaml")), ids=lambda path: path.stem
)
def test_the_fast_parser_reads_our_files_as_a_users_are_read(path):
    document = read_file(path)
    assert (document.data, document.problems) == (read_shipped_data(path.stem), ())
