"""`explore` and `size` on uneven striping, and on intents that name particular devices."""

import json

import pytest
from support import intent_file, run

ONLY_STRIPING = "--keep", "switch,style,fiber,planes,oversubscription"
SMALL = {"gpus": 384, "switch": {"ports": 32, "speed": "400G"}}


def as_json(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("striping", ["even", "uneven"])
def test_both_stripings_are_shown_where_uneven_saves_enough(tmp_path, striping):
    path = intent_file(tmp_path, **SMALL, topology={"striping": striping})
    candidates = {each["striping"]: each for each in as_json("explore", path, *ONLY_STRIPING)["candidates"]}
    assert candidates["uneven"]["name"] == candidates["even"]["name"] + "/uneven"
    assert (candidates["even"]["size"]["spines"], candidates["uneven"]["size"]["spines"]) == (16, 12)
    assert "uneven" in candidates["uneven"]["caveats"]
    assert {candidate["status"] for candidate in candidates.values()} == {"front"}
    trade = as_json("size", path)["striping_trade"]
    assert (trade["even_switches"], trade["uneven_switches"]) == (40, 36)
    kept = as_json("explore", path, *ONLY_STRIPING, "--keep", "striping")["candidates"]
    assert [candidate["striping"] for candidate in kept] == [striping]


@pytest.mark.slow
def test_an_uneven_candidate_can_be_picked(tmp_path):
    path = intent_file(tmp_path, **SMALL)
    name = as_json("explore", path, *ONLY_STRIPING)["as_written"] + "/uneven"
    as_json("explore", path, "--pick", name, "-o", tmp_path / "picked.yaml")
    assert as_json("size", tmp_path / "picked.yaml")["spines"] == 12


def test_no_trade_is_shown_where_there_is_none(tmp_path):
    path = intent_file(tmp_path, **{**SMALL, "gpus": 256})
    assert len(as_json("explore", path, *ONLY_STRIPING)["candidates"]) == 1
    assert as_json("size", path)["striping_trade"] is None


def test_explore_refuses_exceptions_by_name(tmp_path):
    result = run("explore", intent_file(tmp_path, **SMALL, devices={"server0007": {"retired": True}}))
    assert result.exit_code == 2
    assert "devices" in result.output


def test_size_counts_what_is_in_service(tmp_path):
    path = intent_file(tmp_path, **{**SMALL, "gpus": 256}, devices={"server0007": {"retired": True}})
    size = as_json("size", path)
    assert (size["gpus"], size["servers"], size["max_gpus"]) == (248, 31, None)
    assert size["switches"][0]["free_ports_total"] == 8
