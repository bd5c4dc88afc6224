"""The fewest spines and moves equal those found by listing every wiring of a small fabric."""

from collections import Counter
from itertools import product
from random import Random

import pytest
from support.fabrics import generic
from support.rewired import changed, fresh, link_counts

from fabricdesign.errors import IntentError
from fabricdesign.model import LEAF, SERVER


def _even_rows(standing, needed, most):
    spines = len(standing)
    return [(each,) * spines for each in range(1, most + 1) if needed <= each * spines <= most]


def _uneven_rows(standing, needed, most):
    """List a leaf's link counts that the rules in rewiring/striping.py allow, with two shared spines."""
    needed = max(needed, 2)
    share_down, left_over = divmod(needed, len(standing))
    share_up = share_down + bool(left_over)
    gains = needed > sum(standing)
    choices = [range(share_down if gains else min(now, share_down), max(now, share_up) + 1) for now in standing]
    return [row for row in product(*choices) if needed <= sum(row) <= most and row[0] and row[1]]


def _fewest_moves(leaves, spines, spine_ports, rows_of):
    """Try every row for every leaf, keeping the fewest moves for each load of the spines; None if nothing fits."""
    moves_by_load = {(0,) * spines: 0}
    for standing, needed, most in leaves:
        standing = (*standing, *[0] * (spines - len(standing)))
        after = {}
        for row in rows_of(standing, needed, most):
            unplugged = sum(max(0, now - then) for now, then in zip(standing, row, strict=True))
            for load, moves in moves_by_load.items():
                new_load = tuple(map(sum, zip(load, row, strict=True)))
                if max(new_load) <= spine_ports:
                    after[new_load] = min(moves + unplugged, after.get(new_load, moves + unplugged))
        moves_by_load = after
    return min(moves_by_load.values(), default=None)


def _leaves(before, after, ports, ratio):
    """Give each leaf's standing links to the standing spines, the uplinks that it needs, and its ports for them."""
    uplinks = link_counts(before, LEAF)
    downlinks = Counter(leaf for counts in link_counts(after, SERVER).values() for leaf in counts.elements())
    leaves = []
    for leaf in after.leaves:
        standing = [uplinks[leaf.name][spine.name] for spine in before.spines]
        leaves.append((standing, max(1, -(-downlinks[leaf.name] // ratio)), ports - downlinks[leaf.name]))
    return leaves


@pytest.mark.slow
@pytest.mark.parametrize(("striping", "rows_of"), [("even", _even_rows), ("uneven", _uneven_rows)])
def test_two_tiers_equal_brute_force(striping, rows_of):
    random = Random(15)
    with_moves = 0
    for _ in range(30):
        ports = random.choice([6, 8, 10])
        ratio = random.choice([1, 1, 2])
        intent = {
            "gpus": random.randint(ports + 1, 2 * ports),
            "server": {"gpus": 1},
            "link_speed": "400G",
            "oversubscription": f"{ratio}:1",
            "switch": generic(ports),
            "topology": {"striping": striping, "tiers": 2},
        }
        before = fresh(intent)
        for _ in range(2):
            intent["gpus"] += random.randint(1, ports)
            try:
                after, proof = changed(before, intent)
            except IntentError:
                break
            leaves = _leaves(before, after, ports, ratio)
            for spines in range(len(before.spines), len(after.spines)):
                assert _fewest_moves(leaves, spines, ports, rows_of) is None
            assert proof.moved_links == proof.bound == _fewest_moves(leaves, len(after.spines), ports, rows_of)
            with_moves += proof.moved_links > 0
            before = after
    assert with_moves >= 10


def _core_layers(spines_by_pod, cores):
    """List every way to put so many cores and each pod's spines in equal groups, as a group for each."""
    spines = [spine for pod in spines_by_pod for spine in pod]
    for groups in range(1, len(spines_by_pod[0]) + 1):
        if cores % groups or len(spines_by_pod[0]) % groups:
            continue
        of_pods = [_equal_groups(len(pod), groups) for pod in spines_by_pod]
        for of_cores, *choice in product(_equal_groups(cores, groups), *of_pods):
            yield groups, dict(zip(spines, sum(choice, ()), strict=True)), of_cores


def _equal_groups(things, groups):
    equal = Counter(dict.fromkeys(range(groups), things // groups))
    return [each for each in product(range(groups), repeat=things) if Counter(each) == equal]


def test_a_third_pod_moves_as_few_core_links_as_any_grouping():
    # Pods of two leaves and two spines, whose two uplinks each fill two cores. A third pod takes four.
    intent = {"server": {"gpus": 1}, "link_speed": "400G", "oversubscription": "1:1", "switch": generic(4)}
    intent["topology"] = {"tiers": 3}
    before = fresh(intent | {"gpus": 8})
    after, proof = changed(before, intent | {"gpus": 12})
    standing = link_counts(before, LEAF + 1)
    pods = [[spine.name for spine in after.spines if spine.pod == pod] for pod in range(3)]
    options = []
    for cores in range(len(before.cores), 5):
        for groups, group_of_spine, group_of_core in _core_layers(pods, cores):
            each, left_over = divmod(2, cores // groups)
            if left_over or each * len(group_of_spine) // groups > 4:
                continue
            kept = 0
            for (spine, group), (core, core_group) in product(
                group_of_spine.items(), zip(before.cores, group_of_core, strict=False)
            ):
                if group == core_group:
                    kept += min(each, standing[spine][core.name])
            options.append((cores, sum(counts.total() for counts in standing.values()) - kept))
    assert (len(after.cores), proof.moved_links) == min(options)
    assert proof.status == "optimal"
