from support import intent_file

from fabricdesign.explore import Candidate, Figures, Space
from fabricdesign.explore.pruning import needless_cores, outdone_switches, tiers
from fabricdesign.explore.trial import Reason


def trial(space, switch, cost, delivered=0.8, **fields):
    return Candidate(
        space.named(f"{switch}/rail-optimized/1/1:1/any"), (), Figures(cost, 1, delivered, 8, 0.9), **fields
    )


def test_a_switch_loses_only_to_one_of_its_kind_that_is_nowhere_worse(tmp_path):
    space = Space.of(intent_file(tmp_path))
    trials = [
        trial(space, "ds5000", 1, reasons=(Reason("route-scale", "too many"),)),
        trial(space, "7060x6-64pe", 2),
        trial(space, "z9864f-on", 3),
        trial(space, "sn5610", 4, delivered=1),
        *(trial(space, switch, 9) for switch in ("sn5600", "sn4700", "micas-m2-w6940-128x1-fr4", "qm9700")),
    ]
    assert outdone_switches(space, trials) == {("z9864f-on", 1)}


def test_a_fixed_shape_outdoes_no_switch(tmp_path):
    for keys, losers in (({}, {("sn5610", 1)}), ({"topology": {"spines": 8}}, set())):
        space = Space.of(intent_file(tmp_path, **keys))
        assert outdone_switches(space, [trial(space, "sn5600", 1), trial(space, "sn5610", 2)]) == losers


def test_three_tiers_are_passed_over_only_where_two_pass_in_the_same_transport(tmp_path):
    space = Space.of(intent_file(tmp_path, gpus=4096))
    deep = [space.named(f"{switch}/rail-optimized/1/1:1/any") for switch in ("sn4700", "qm9700")]
    assert [tiers(space, choice) for choice in (space.own, *deep)] == [2, 3, 3]
    for reasons, passed_over in (((), deep[:1]), ((Reason("budget", "too dear"),), [])):
        flat = trial(space, "sn5600", 1, size={"tiers": 2}, reasons=reasons)
        assert list(needless_cores(space, deep, {flat.choice: flat})) == passed_over
