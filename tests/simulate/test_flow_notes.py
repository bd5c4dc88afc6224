import pytest
from support import intent_file

from fabricdesign.enums import LoadBalancing
from fabricdesign.simulate.command import simulate
from fabricdesign.simulation import Scenario

TOR = {"topology": {"style": "tor"}}
INFINIBAND = {"transport": "infiniband"}
PFC_ALONE = {"lossless": {"congestion_control": "none"}}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "options", "expected"),
    [
        ({}, {"traffic": "incast"}, ["and pauses; pauses slow other traffic"]),
        ({}, {"traffic": "incast", "senders": 2}, ["no pause, and all else to that GPU waits"]),
        ({}, {"traffic": "incast", "senders": 1}, []),
        (INFINIBAND, {"traffic": "incast"}, ["credits"]),
        (INFINIBAND, {"traffic": "all-to-all", "gpus": 32}, ["score alike"]),
        (INFINIBAND, {}, []),
        ({}, {}, ["DCQCN cuts deep"]),
        ({}, {"gpus": 16, "traffic": "all-reduce"}, []),
        (TOR, {"traffic": "all-reduce", "scattered": True, "size_bytes": 2**26}, ["this collective is short"]),
        (PFC_ALONE, {}, ["with PFC alone"]),
        (
            {"server": {"gpus": 8}, "nic": "thor2-p1400gd"},
            {"load_balancing": LoadBalancing.SPRAY},
            ["goes back"],
        ),
    ],
)
def test_only_the_notes_that_apply_are_given(tmp_path, keys, options, expected):
    result = simulate(intent_file(tmp_path, gpus=136, **keys), Scenario(trials=1, **options))
    notes = [note for note in result.notes if "`simulate --packets" in note]
    assert len(notes) == len(expected)
    for note, words in zip(notes, expected, strict=True):
        assert words in note


def test_the_command_repeats_the_options(tmp_path):
    scenario = Scenario(traffic="incast", senders=40, queue_pairs=2, trials=1)
    (note,) = simulate(intent_file(tmp_path, gpus=64), scenario).notes
    assert note.endswith("`simulate --packets --traffic incast --queue-pairs 2 --senders 40`")
