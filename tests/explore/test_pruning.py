from support import intent_file

from fabricdesign.explore.candidates import Candidate
from fabricdesign.explore.pruning import needless_cores, outdone_switches, tiers
from fabricdesign.explore.result import Figures, Reason
from fabricdesign.explore.space import DesignSpace


def candidate(space, switch, cost, throughput=0.8, **fields):
    figures = Figures(cost=cost, power_w=1, throughput=throughput, gpus_cut_off=8, bisection_kept=0.9)
    return Candidate(choice=space.named(f"{switch}/rail-optimized/1/1:1/any"), figures=figures, **fields)


def test_a_switch_loses_only_to_one_of_its_kind_that_is_nowhere_worse(tmp_path):
    space = DesignSpace.of(intent_file(tmp_path))
    candidates = [
        candidate(space, "ds5000", 1, reasons=(Reason("route-scale", "too many"),)),
        candidate(space, "7060x6-64pe", 2),
        candidate(space, "z9864f-on", 3),
        candidate(space, "sn5610", 4, throughput=1),
        *(candidate(space, switch, 9) for switch in ("sn5600", "sn4700", "micas-m2-w6940-128x1-fr4", "qm9700")),
    ]
    assert outdone_switches(space, candidates) == {("z9864f-on", 1)}


def test_a_fixed_shape_outdoes_no_switch(tmp_path):
    for keys, losers in (({}, {("sn5610", 1)}), ({"topology": {"spines": 8}}, set())):
        space = DesignSpace.of(intent_file(tmp_path, **keys))
        assert outdone_switches(space, [candidate(space, "sn5600", 1), candidate(space, "sn5610", 2)]) == losers


def test_three_tiers_are_skipped_only_where_two_pass_in_the_same_transport(tmp_path):
    space = DesignSpace.of(intent_file(tmp_path, gpus=4096))
    deep = [space.named(f"{switch}/rail-optimized/1/1:1/any") for switch in ("sn4700", "qm9700")]
    assert [tiers(space, choice) for choice in (space.as_written, *deep)] == [2, 3, 3]
    for reasons, skipped in (((), deep[:1]), ((Reason("budget", "too expensive"),), [])):
        flat = candidate(space, "sn5600", 1, size={"tiers": 2}, reasons=reasons)
        assert list(needless_cores(space, deep, {flat.choice: flat})) == skipped
