"""Where one choice of media is plainly the best, it is found without the solver, and is the solver's own."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import design

from fabricdesign.compiler.cabling import media_choice
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, OwnedMedia, Sku
from fabricdesign.compiler.cabling.candidates import CageSetClass, LinkGroupCandidates, MediaCandidates
from fabricdesign.compiler.cabling.media_solution import sole_optimum


def sku(part, cents, deciwatts):
    return Sku(part=part, length_m=1, cents=cents, deciwatts=deciwatts, coded_for="")


def cage_set_class(cage_sets, requirements_by_option):
    return CageSetClass(
        cage_sets=np.arange(cage_sets), requirements_by_option=requirements_by_option, medium_by_option=("AOC",) * 3
    )


def allowed_parts(**cabling):
    return AllowedParts.of(design(gpus=8, cabling=cabling).spec)


def candidates(allowed, requirements, classes):
    group = LinkGroupCandidates(group=None, options=[], classes=classes)
    return MediaCandidates(allowed=allowed, by_network={"gpu": [group]}, requirements=requirements)


def random_candidates(allowed, random):
    """Make two classes with two options each. There are so few prices and powers that many tie."""
    requirements = []
    for number in range(3):
        requirements.append(tuple(sku(f"{number}{letter}", *random.integers(1, 9, 2).tolist()) for letter in "ab"))
    classes = []
    for cage_sets in random.integers(1, 9, 2):
        options = {option: Counter(random.integers(0, 3, 3).tolist()) for option in (0, 2)}
        classes.append(cage_set_class(cage_sets, options))
    return candidates(allowed, requirements, classes)


@pytest.mark.parametrize("objective", ["cost", "power"])
def test_it_equals_the_solvers_choice_and_bounds(objective, monkeypatch):
    random = np.random.default_rng(0)
    allowed = allowed_parts(objective=objective)
    problems = [random_candidates(allowed, random) for _ in range(60)]
    assert 10 < sum(sole_optimum(problem) is not None for problem in problems) < 60
    found = [media_choice.solve_media(problem) for problem in problems]
    monkeypatch.setattr(media_choice, "sole_optimum", lambda _: None)
    assert found == [media_choice.solve_media(problem) for problem in problems]


def test_a_limit_or_stock_leaves_the_choice_to_the_solver():
    cable = sku("cable", cents=100, deciwatts=10)
    free = candidates(allowed_parts(), [(cable,)], [cage_set_class(3, {0: Counter({0: 2})})])
    assert sole_optimum(free).cents == 3 * 2 * 100
    assert sole_optimum(replace(free, allowed=allowed_parts(max_kw=5))) is None
    with_stock = replace(free.allowed, owned=OwnedMedia(stock={cable: 1}))
    assert sole_optimum(replace(free, allowed=with_stock)) is None
