"""Text for people uses the field's words and gives units, while files and JSON keep their released spellings."""

import json
import re

import pytest
from support import intent_file, run


def words(*args):
    """Run a command, and give its output on one line."""
    return " ".join(run(*args).output.split())


def test_every_size_in_the_lossless_row_has_a_unit(tmp_path):
    text = words("review", intent_file(tmp_path, gpus=256))
    assert re.search(r"headroom \d+ of \d+ MB; ECN at [\d,-]+ KB; 16:1 incast .* \d+ MB.*, PFC at \d+ MB", text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("requirement", "ending"),
    [
        ({"min_bisection": "200T"}, "and 200,000 Gb/s is required"),
        ({"budget": 5000}, "the budget is 5,000 USD"),
        ({"max_power_kw": 1}, "kW is allowed"),
        ({"max_latency_us": 1}, "and 1 us is allowed"),
    ],
)
def test_a_missed_requirement_has_its_unit(tmp_path, requirement, ending):
    assert ending in words("review", intent_file(tmp_path, gpus=256, requirements=requirement))


def test_a_collective_has_a_unit_on_both_bandwidths(tmp_path):
    text = words("simulate", intent_file(tmp_path, gpus=64), "--traffic", "all-reduce")
    assert re.search(r"busbw [\d.]+ GB/s, algbw [\d.]+ GB/s", text)


def test_a_later_version_is_for_a_newer_release(tmp_path):
    assert "this file is for a newer release" in words("size", intent_file(tmp_path, version=3))
    assert "0 is out of range" in words("size", intent_file(tmp_path, version=0))


@pytest.mark.slow
def test_a_failed_transceiver_is_a_module_only_in_json(tmp_path):
    intent = intent_file(tmp_path, gpus=256, cabling={"copper": False})
    text = words("review", intent, "--verbose")
    assert "leaf-spine transceiver" in text
    assert "module" not in text
    review = json.loads(run("review", intent, "--format", "json").stdout)
    assert "leaf-spine module" in [failure["kind"] for failure in review["failures"]]


@pytest.mark.slow
@pytest.mark.parametrize("word", ["module", "transceiver"])
def test_either_word_names_a_transceiver(tmp_path, word):
    requirements = {"min_after_failure": "100%", "failures": [word]}
    intent = intent_file(tmp_path, gpus=256, cabling={"copper": False}, requirements=requirements)
    assert re.search(r"worst failure of a \S+ transceiver", words("review", intent))
    assert "2 links down" in words("review", intent, "--fail", f"{word}:leaf001:Ethernet260")
    drawn = run("simulate", intent, "--fail-random", f"2:{word}s", "--draws", 2, "--format", "json")
    assert json.loads(drawn.stdout)["random_failures"]["kind"] == "module"
    for kind in (word, f"{word}s"):
        assert words("catalog", kind).startswith("Transceivers (modules)")
