"""When `tune` names a winner, on figures that are made up for each case."""

from types import SimpleNamespace

import numpy as np
import pytest

from fabricdesign.simulate.tuning.comparison import preferences, trades, winning_rows
from fabricdesign.simulate.tuning.outcomes import tuned_setting
from fabricdesign.simulate.tuning.runs import RunFigures
from fabricdesign.simulate.tuning.scatter import is_lower
from fabricdesign.simulate.tuning.wording import verdict_sentences

SLOW = [200, 210, 190]
FAST = [100, 105, 95]
FASTER = [50, 52, 48]


def row(number, first_model_us, second_model_us, paused_us=0, drops=0):
    """Row 1 is the present setting."""
    setting = SimpleNamespace(
        name="none", markings=(), queue_pairs=number, is_present=number == 1, findings=(), intent_lines=("lines",)
    )
    others = {"pauses_reach_nics": False, "bystander_share": None, "peak_queue_bytes": 1, "marks": 0}
    runs = [
        [[RunFigures(completion_us=time_us, paused_us=paused_us, drops=drops, **others)] for time_us in times_us]
        for times_us in (first_model_us, second_model_us)
    ]
    return tuned_setting(number, setting, ("first", "second"), runs)


@pytest.mark.parametrize(
    ("rows", "winner", "words"),
    [
        ([row(1, SLOW, SLOW), row(2, FAST, FAST)], 2, "by 50%"),
        ([row(1, SLOW, FAST), row(2, FAST, SLOW)], None, "don't agree"),
        ([row(1, SLOW, SLOW), row(2, FAST, FASTER), row(3, FASTER, FAST)], None, "find rows 2 and 3 faster"),
        ([row(1, SLOW, SLOW), row(2, FAST, SLOW)], None, "under second the gain"),
        ([row(1, SLOW, SLOW), row(2, [20, 300, 100], [20, 300, 100])], None, "nothing is clearly faster"),
        ([row(1, SLOW, SLOW), row(2, [199, 209, 189], [199, 209, 189])], None, "nothing is clearly faster"),
        ([row(1, SLOW, SLOW), row(2, FASTER, FASTER, drops=1), row(3, FAST, FAST)], 3, "row 2: it drops"),
        ([row(1, FAST, FAST, drops=1), row(2, SLOW, SLOW)], 2, "the present setting is not offered"),
        ([row(1, FAST, FAST, drops=1)], None, "no setting can be offered"),
        ([row(1, SLOW, SLOW), row(2, FAST, [1, 1, np.inf])], None, "did not finish under second"),
        ([row(1, SLOW, SLOW), row(2, FAST, FAST, paused_us=9), row(3, FAST, FAST, paused_us=2)], 3, "ties with row 2"),
    ],
)
def test_verdict(rows, winner, words):
    verdicts = preferences(rows)
    assert next(iter(winning_rows(rows, verdicts)), None) == winner
    result = SimpleNamespace(settings=rows, present=rows[0], preferences=verdicts, winner=winner)
    assert words in " ".join(verdict_sentences(result))


def test_a_choice_says_what_it_trades():
    present = row(1, SLOW, FAST, paused_us=10)
    assert list(trades(row(2, FAST, FAST, paused_us=10), present, ["incast"])) == []
    assert list(trades(row(2, FAST, SLOW, paused_us=30), present, ["incast"])) == [
        "the incast takes 200 us instead of 100 us, under second",
        "a port is paused for 30 us instead of 10 us, under first",
    ]


@pytest.mark.parametrize("trials", [2, 5, 10])
def test_chance_alone_makes_one_of_two_like_settings_faster_one_time_in_40(trials):
    draws = np.random.default_rng(0).normal(size=(2000, 2, trials)).tolist()
    assert np.mean([is_lower(first, second, 0) for first, second in draws]) == pytest.approx(0.025, abs=0.01)
