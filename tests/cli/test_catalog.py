import json

import pytest
from support import run

from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.catalog import KINDS


def as_json(*arguments):
    return json.loads(run("catalog", *arguments, "--format", "json").stdout)


def test_every_part_is_listed_and_marked_unless_confirmed():
    parts = as_json()["parts"]
    words = run("catalog").stdout.split()
    assert [part["id"] for part in parts] == [id_ for kind in KINDS for id_ in builtin_catalog().parts(kind)]
    labels = [part["id"] if part["confirmed"] else f"{part['id']}*" for part in parts]
    assert [label for label in labels if label not in words] == []
    assert {part["confirmed"] for part in parts} == {True, False}


@pytest.mark.parametrize("typed", ["nics", "NIC"])
def test_one_kind(typed):
    assert [part["id"] for part in as_json(typed)["parts"]] == list(builtin_catalog().nics)


def test_a_part_is_shown_with_its_sources_and_doubts():
    part = as_json("NVIDIA SN4700")["part"]
    assert (part["id"], part["modes"][0], part["confirmed"]) == ("sn4700", "1x400G", False)
    assert builtin_catalog().sources["sonic"] in part["sources"]
    assert "power_w 630 (unconfirmed)" in " ".join(run("catalog", "sn4700").stdout.split())


def test_a_user_s_part_is_shown(tmp_path):
    (tmp_path / "parts.yaml").write_text("switches: [{id: big, like: sn4700, price_usd: 1234567}]")
    assert "price_usd 1234567 " in " ".join(run("catalog", "big", "--add", tmp_path / "parts.yaml").stdout.split())


@pytest.mark.parametrize(
    ("typed", "fix"),
    [("nvl72", "gb200-nvl72 or gb300-nvl72"), ("swiches", "did you mean switches"), ("cables", "assemblies, cords")],
)
def test_an_unknown_name_exits_2(typed, fix):
    result = run("catalog", typed)
    assert (result.exit_code, fix in result.stderr) == (2, True)
