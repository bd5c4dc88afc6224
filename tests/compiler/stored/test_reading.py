"""A bundle gives back the design that wrote it, with no solver and whatever the catalog has become."""

import json
import shutil
from dataclasses import replace

import pytest
from support import DATA, intent_file, run
from support.bundles import build, editing, tables_on_disk, written_tables

import fabricdesign
from fabricdesign.bundle import bundle_files
from fabricdesign.catalog import builtin_catalog
from fabricdesign.compiler.stored.rack_offsets import fitted_floor

SMALL_SWITCH = {"server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}
KINDS = {
    "all networks": {"gpus": 32, "frontend": {"storage": {"nodes": 1}}, "management": True},
    "growing to three tiers": {"gpus": 16, "topology": {"grow_to": 64}, "management": True, **SMALL_SWITCH},
    "infiniband": {"gpus": 32, "transport": "infiniband", "topology": {"min_spines": 2}},
    "exceptions": {
        "gpus": 32,
        "topology": {"min_spines": 2},
        "devices": {"server0002": {"retired": True}, "leaf001": {"unusable_ports": ["Ethernet0"]}},
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("keys", KINDS.values(), ids=KINDS)
def test_a_bundle_gives_the_same_files_and_review_again(tmp_path, monkeypatch, keys):
    bundle = build(tmp_path, **keys)
    for stage in ("topology.size", "stages.choose_media", "stages.place_devices"):
        monkeypatch.setattr(f"fabricdesign.compiler.{stage}", None)
    design = fabricdesign.load(bundle)
    assert design.stored.edits == ()

    files = dict(bundle_files(fabricdesign.review(design)))
    reviews = [json.loads(text) for text in (files.pop("review.json"), (bundle / "review.json").read_text())]
    for review in reviews:
        del review["cabling"]["covers"]
        # A bundle is never placed again, so the other placement is not priced.
        review["placement"] = review["placement"]["chosen"]
    assert reviews[0] == reviews[1]
    assert json.loads(files.pop("design.json")) == json.loads((bundle / "design.json").read_text())
    del files["report.html"]
    for name, content in files.items():
        assert (content.encode() if isinstance(content, str) else content) == (bundle / name).read_bytes(), name


@pytest.mark.parametrize("name", ["ethernet", "infiniband"])
def test_format_1_opens_whole(name):
    bundle = DATA / "bundles" / name
    design = fabricdesign.load(bundle / "manifest.json")
    assert (design.stored.format_version, design.media.status) == (1, "optimal")
    written = written_tables(design)
    # The counts of cables and DACs are columns that format 1 did not have.
    written["racks.csv"] = "".join(line.rsplit(",", 2)[0] + "\n" for line in written["racks.csv"].splitlines())
    for table, text in tables_on_disk(bundle).items():
        # Part numbers and prices follow today's catalog.
        assert table == "bom.csv" or written[table] == text, table
    assert json.loads(run("diff", bundle, bundle, "--format", "json").stdout)["same_build"]


def test_format_1_keeps_its_positions_when_its_rows_are_sorted(tmp_path):
    bundle = shutil.copytree(DATA / "bundles/infiniband", tmp_path / "bundle")
    before = fabricdesign.load(bundle)
    with editing(bundle / "devices.csv") as rows:
        rows.reverse()
    assert fabricdesign.load(bundle).fabric.devices == before.fabric.devices


def test_racks_behind_a_free_place_are_found_from_the_routes():
    keys = {"version": 1, "gpus": 96, "oversubscription": 1, "link_speed": "400G", "topology": {"grow_to": 1024}}
    design = fabricdesign.load(keys)
    floor = design.floor
    # As if every free place were for a server rack.
    racks = tuple(replace(rack, x_m=rack.x_m - 0.2) if rack.row and rack.column else rack for rack in floor.racks)
    guess = replace(floor, racks=racks)
    routes_m = design.gpu_network.cables.route_m
    assert (guess.routes_m(design.fabric) != routes_m).any()
    fitted = fitted_floor(design.spec, guess, {"gpu": design.fabric}, {"gpu": routes_m})
    assert (fitted.routes_m(design.fabric) == routes_m).all()


def test_a_later_catalog_changes_nothing(tmp_path, monkeypatch):
    bundle = build(tmp_path, gpus=32, cabling={"copper": False})
    before = fabricdesign.load(bundle)
    today = builtin_catalog()
    bought = {line.part for line in before.bom}
    later = replace(
        today,
        switches={id_: part for id_, part in today.switches.items() if id_ not in bought},
        modules={id_: part.model_copy(update={"power_w": 1, "price_usd": 1}) for id_, part in today.modules.items()},
        cords={id_: part for id_, part in today.cords.items() if id_ not in bought},
    )
    for module in ("intent.resolve", "compiler.stored.stored_spec"):
        monkeypatch.setattr(f"fabricdesign.{module}.builtin_catalog", lambda: later)
    assert written_tables(fabricdesign.load(bundle)) == tables_on_disk(bundle)

    unchanged = written_tables(fabricdesign.load(intent_file(tmp_path, gpus=32, baseline="bundle")))
    for table in ("devices.csv", "links.csv", "cables.csv"):
        assert unchanged[table] == (bundle / table).read_text()


@pytest.mark.parametrize("command", ["review", "size", "simulate", "paths 0 9", "audit links.csv"])
def test_commands_take_a_bundle(command):
    bundle = DATA / "bundles/ethernet"
    name, *words = command.split()
    arguments = [bundle / word if word.endswith(".csv") else word for word in words]
    result = run(name, bundle, *arguments)
    assert result.exit_code == 0, result.output
