import json
from functools import cache

import numpy as np
import pytest
from support import design, intent_file, run
from support.damage import rows_between
from support.fabrics import generic
from support.labs import needs_lab
from support.output_schemas import schema_errors

from fabricdesign.exports import infiniband_files
from fabricdesign.lab.infiniband import PROGRAMS, infiniband_lab

pytestmark = needs_lab(PROGRAMS)
SMALL = {"transport": "infiniband", "server": {"gpus": 2}, "switch": generic(8)}
PLAIN = SMALL | {"infiniband": {"subnet_manager": "opensm"}}


def faults(outcome):
    return {check.name: check.faults for check in outcome.checks if check.faults}


@cache
def two_tiers():
    return design(gpus=24, topology={"min_spines": 4}, **PLAIN)


def edited(built, file, old, new):
    text = dict(infiniband_files(built))[file]
    assert old in text
    return {file: text.replace(old, new)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "subnets"),
    [
        (PLAIN | {"gpus": 42, "tenants": [{"name": "a", "servers": "1-4", "pkey": "0x10"}, {"name": "b"}]}, 1),
        (SMALL | {"gpus": 18, "topology": {"planes": 2}}, 2),
    ],
)
def test_a_healthy_fabric_passes(tmp_path, keys, subnets):
    result = run("lab", intent_file(tmp_path, **keys), "--format", "json")
    data = json.loads(result.stdout)
    assert (result.exit_code, len(data["checks"])) == (0, 4 * subnets), data["checks"]
    assert data["checks"][0]["summary"].startswith("ftree on")
    assert schema_errors("lab", data) == []
    assert data["booted"]["roles"] == data["planned"]["roles"]
    assert any("ar_updn" in note for note in data["notes"]) == ("infiniband" not in keys)


def test_a_slice_has_every_tier_and_says_what_it_holds(tmp_path):
    result = run("lab", intent_file(tmp_path, gpus=128, **PLAIN), "--switches", 12)
    assert result.exit_code == 0, result.stdout
    assert "4 of 32 leaves, 4 of 32 spines, 4 of 16 cores" in result.stdout
    assert "leaf001, leaf002, leaf005, leaf006" in result.stdout


@pytest.mark.slow
def test_an_edited_bundle_that_loses_fat_tree_routing_is_caught(tmp_path):
    intent = intent_file(tmp_path, gpus=24, **PLAIN)
    settings = tmp_path / "out/exports/infiniband/opensm.conf.in"
    run("build", intent, "-o", tmp_path / "out")
    settings.write_text(settings.read_text().replace("ftree,updn", "minhop"))
    result = run("lab", intent, "--bundle", tmp_path / "out")
    assert result.exit_code == 1
    assert "OpenSM routed with minhop" in result.stdout


@pytest.mark.slow
def test_a_credit_loop_is_caught():
    # Four leaves and four spines in a ring, which minhop routes all the way round.
    built = design(gpus=16, topology={"min_spines": 4}, **PLAIN)
    cut = [rows_between(built, f"leaf00{n + 1}", f"spine00{(n + step) % 4 + 1}") for n in range(4) for step in (2, 3)]
    settings = edited(built, "opensm.conf.in", "ftree,updn", "minhop")
    assert "credit loops" in faults(infiniband_lab(built.without(np.concatenate(cut)), print, settings))


@pytest.mark.slow
def test_leaves_that_meet_only_through_a_third_are_caught():
    built = two_tiers()
    cut = [rows_between(built, f"leaf00{1 + n // 2}", f"spine00{n + 1}") for n in range(4)]
    assert faults(infiniband_lab(built.without(np.concatenate(cut)), print))


@pytest.mark.slow
def test_a_partition_open_to_all_is_caught():
    settings = edited(two_tiers(), "partitions.conf.in", "ALL=limited", "ALL=full")
    assert list(faults(infiniband_lab(two_tiers(), print, settings))) == ["partitions"]


@pytest.mark.slow
def test_a_bundle_s_settings_are_never_skipped_in_silence(tmp_path):
    intent = intent_file(tmp_path, gpus=8, topology={"planes": 2}, **SMALL)
    folder = tmp_path / "out"
    run("build", intent, "-o", folder)
    settings = folder / "exports/infiniband/subnet2/opensm.conf.in"
    settings.write_text("routing_engine minhop\n")
    arguments = "lab", intent, "--bundle", folder, "--format", "json"
    settings.with_name("partitions.conf.in").rename(tmp_path / "aside")
    result = run(*arguments)
    assert result.exit_code == 2 and "has no exports/infiniband/subnet2/partitions.conf.in" in result.stdout
    (tmp_path / "aside").rename(settings.with_name("partitions.conf.in"))
    notes = json.loads(run(*arguments).stdout)["notes"]
    assert [note for note in notes if "dit" in note] == ["Booted with edits: subnet2/opensm.conf.in."]
