"""When `tune` names a winner, on figures that are made up for each case."""

from types import SimpleNamespace

import numpy as np
import pytest

from fabricdesign.simulate.tuning.comparison import preferences, trades
from fabricdesign.simulate.tuning.outcomes import tuned_setting
from fabricdesign.simulate.tuning.runs import RunFigures
from fabricdesign.simulate.tuning.scatter import is_lower
from fabricdesign.simulate.tuning.verdict import verdict
from fabricdesign.simulate.tuning.wording import verdict_sentences

SLOW = [200, 210, 190]
FAST = [100, 105, 95]
NEARLY_FAST = [102, 107, 97]
FASTER = [50, 52, 48]


def row(number, first_model_us, second_model_us, paused_us=0, drops=0, shares=(0.9, 0.9, 0.9)):
    """Row 1 is the present setting."""
    setting = SimpleNamespace(
        name="none", markings=(), queue_pairs=number, is_present=number == 1, findings=(), intent_lines=("lines",)
    )
    others = {"pauses_reach_nics": False, "peak_queue_bytes": 1, "marks": 0, "paused_us": paused_us, "drops": drops}
    runs = [
        [
            [RunFigures(completion_us=time_us, bystander_share=share, **others)]
            for time_us, share in zip(times_us, shares, strict=True)
        ]
        for times_us in (first_model_us, second_model_us)
    ]
    return tuned_setting(number, setting, ("first", "second"), runs)


@pytest.mark.parametrize(
    ("rows", "winner", "words"),
    [
        ([row(1, SLOW, SLOW), row(2, FAST, FAST)], 2, "by 50%"),
        ([row(1, SLOW, FAST), row(2, FAST, SLOW)], None, "under second, nothing is clearly faster"),
        ([row(1, SLOW, SLOW), row(2, FAST, SLOW), row(3, SLOW, FAST)], None, "don't agree"),
        ([row(1, SLOW, SLOW), row(2, FAST, FASTER), row(3, FASTER, FAST)], 2, "by 50-75%"),
        ([row(1, SLOW, SLOW), row(2, FAST, SLOW)], None, "Gives up nothing: row 2"),
        ([row(1, SLOW, SLOW), row(2, [20, 300, 100], [20, 300, 100])], None, "too few trials to tell"),
        ([row(1, SLOW, SLOW), row(2, [199, 209, 189], [199, 209, 189])], None, "nothing is clearly faster"),
        ([row(1, SLOW, SLOW), row(2, FASTER, FASTER, drops=1), row(3, FAST, FAST)], 3, "row 2: it drops"),
        ([row(1, FAST, FAST, drops=1), row(2, SLOW, SLOW)], 2, "present setting, which is not offered"),
        ([row(1, FAST, FAST, drops=1)], None, "no setting can be offered"),
        ([row(1, SLOW, SLOW), row(2, FAST, [1, 1, np.inf])], None, "did not finish under second"),
        ([row(1, SLOW, SLOW), row(2, FAST, FAST, shares=[0.3] * 3)], None, "but bystanders get 30% instead of 90%"),
        ([row(1, SLOW, SLOW), row(2, FAST, FAST, shares=[0.9, 0.9, 0.1])], None, "keep the present setting"),
        ([row(1, SLOW, SLOW), row(2, FAST, FAST, shares=[0.95, 0.9, 0.76])], 2, "Winner"),
        ([row(1, SLOW, SLOW), row(2, FAST, FAST), row(3, FASTER, FASTER, paused_us=900)], 2, "A trade: row 3"),
        ([row(1, SLOW, SLOW, 900), row(2, FAST, FAST, 900), row(3, NEARLY_FAST, NEARLY_FAST, 300)], 3, "pauses less"),
        ([row(1, SLOW, SLOW, 900), row(2, NEARLY_FAST, NEARLY_FAST, 310), row(3, FAST, FAST, 300)], 2, "fewer queue"),
    ],
)
def test_verdict(rows, winner, words):
    model_preferences = preferences(rows)
    named = verdict(rows, model_preferences)
    assert named.winner == winner
    result = SimpleNamespace(settings=rows, present=rows[0], preferences=model_preferences, verdict=named)
    assert words in " ".join(verdict_sentences(result))


def test_a_trade_stands_beside_the_row_that_gives_up_nothing():
    rows = [row(1, SLOW, SLOW), row(2, FAST, SLOW), row(3, FASTER, FASTER, shares=[0.3] * 3)]
    named = verdict(rows, preferences(rows))
    assert (named.winner, named.harmless, named.trade) == (None, 2, 3)


def test_of_two_trades_that_are_about_as_fast_the_less_paused_is_named():
    rows = [row(1, SLOW, FAST), row(2, FAST, FAST, paused_us=300), row(3, FAST, [98, 103, 93], paused_us=900)]
    assert verdict(rows, preferences(rows)).trade == 2


def test_a_much_slower_row_with_a_wide_scatter_is_not_about_equal():
    first, _ = preferences([row(1, FAST, FAST), row(2, NEARLY_FAST, FAST), row(3, [101, 260, 101], FAST)])
    assert (first.fastest, first.about_equal, first.undecided) == (1, (2,), (3,))


def test_a_choice_says_what_it_trades():
    present = row(1, SLOW, FAST, paused_us=10)
    assert list(trades(row(2, FAST, FAST, paused_us=10), present, ["incast"])) == []
    assert list(trades(row(2, FAST, SLOW, paused_us=30), present, ["incast"])) == [
        "the incast takes 200 us instead of 100 us, under second",
        "a port is paused for 30 us instead of 10 us, under first",
    ]


@pytest.mark.sweep
@pytest.mark.parametrize("trials", [2, 5, 10])
def test_chance_alone_makes_one_of_two_like_settings_faster_one_time_in_40(trials):
    draws = np.random.default_rng(0).normal(size=(2000, 2, trials)).tolist()
    assert np.mean([is_lower(first, second, 0) for first, second in draws]) == pytest.approx(0.025, abs=0.01)
