"""Media under a baseline and with mixed hardware, checked link by link and against the review's own rules."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import yaml
from support import BASE, design

import fabricdesign
from fabricdesign.compiler.cabling import media_choice
from fabricdesign.compiler.stages import compile_spec
from fabricdesign.errors import IntentError
from fabricdesign.intent import load_spec

MEDIA_RULES = {"optics-fit", "breakout", "cable-reach"}
SMALL_SWITCHES = {"switch": {"ports": 16, "speed": "800G"}, "server": {"gpus": 2}}
ONE_RACK = {"server": {"gpus": 1}, "nic": "cx7-osfp"}


def changed(baseline, **keys):
    return compile_spec(load_spec(BASE | keys), baseline)


@cache
def two_tiers():
    return design(gpus=256)


def media_by_link(built):
    """Map each link, by the places of its ends, to its label, cable, length and two transceivers."""
    media = {}
    for network in built.networks.values():
        fabric = network.fabric
        cables = network.cables
        for row, label in enumerate(network.cable_labels()):
            a = fabric.ports[fabric.links.a_port[row]]
            b = fabric.ports[fabric.links.b_port[row]]
            link = (
                fabric.names[fabric.links.a[row]],
                a.cage,
                a.slot,
                fabric.names[fabric.links.b[row]],
                b.cage,
                b.slot,
            )
            ends = [cables.transceiver(column[row]) for column in (cables.a_transceiver, cables.b_transceiver)]
            part = cables.cable_parts[cables.part[row]]
            media[network.name, *link] = (label, part.id, cables.length_m[row], *(end and end.id for end in ends))
    return media


def recabled(before, after):
    """List the links that stay in their ports, but not with their media."""
    new = media_by_link(after)
    return [link for link, media in media_by_link(before).items() if new.get(link, media) != media]


def pieces(built):
    counts = Counter()
    for line in built.bom.media:
        if line.kind in ("module", "cable"):
            counts[line.part, line.length_m, line.part_number, line.note] += line.quantity
    return counts


def check_sound(built):
    assert [finding for finding in fabricdesign.review(built).findings if finding.rule in MEDIA_RULES] == []
    media = built.bom.media
    assert built.media.cost == pytest.approx(media.media_cost)
    assert built.media.power_w == pytest.approx(media.power_w)
    assert built.media.bound <= built.media.cost
    for network in built.networks.values():
        labels = network.cable_labels().tolist()
        numbers = network.cables.cable.tolist()
        assert len(set(labels)) == len(set(numbers)) == len(set(zip(labels, numbers, strict=True)))


def test_with_nothing_changed_the_media_are_the_same_and_nothing_is_solved(monkeypatch):
    keys = {"gpus": 136, "frontend": True, "management": True}
    before = design(**keys)
    monkeypatch.delattr(media_choice, "solve_media")
    after = changed(before, **keys)
    assert media_by_link(after) == media_by_link(before)
    assert list(after.bom) == list(before.bom)
    assert (after.media.cost, after.media.power_w) == (before.media.cost, before.media.power_w)
    assert after.media.savings["greedy"] is None


@pytest.mark.sweep
@pytest.mark.parametrize(
    "policy",
    [{}, {"fiber": "single-mode", "copper": False}, {"structured": "racks"}, {"objective": "power"}],
    ids=str,
)
def test_links_that_stay_keep_their_media_under_any_policy(policy):
    before = design(gpus=42, **SMALL_SWITCHES)
    for gpus in (44, 70, 128):
        after = changed(before, gpus=gpus, cabling=policy, **SMALL_SWITCHES)
        assert recabled(before, after) == []
        check_sound(after)
        before = after


def test_a_new_server_takes_the_free_legs_of_standing_breakouts_even_if_they_are_excluded():
    before = design(gpus=3, **ONE_RACK)
    parts = {part for _, part, *_ in media_by_link(before).values()}
    assert all(before.spec.catalog.assemblies[part].legs == 2 for part in parts)
    after = changed(before, gpus=4, cabling={"excluded_parts": sorted(parts)}, **ONE_RACK)
    assert recabled(before, after) == []
    assert pieces(after) == pieces(before)
    check_sound(after)


@pytest.mark.parametrize("is_listed", [True, False], ids=["discontinued", "gone"])
def test_a_cable_that_is_no_longer_sold_stays_and_is_not_bought(is_listed):
    before = design(gpus=3, **ONE_RACK)
    (part,) = {part for _, part, *_ in media_by_link(before).values()}
    spec = load_spec(BASE | ONE_RACK | {"gpus": 6})
    cables = dict(spec.catalog.assemblies)
    discontinued = cables.pop(part).model_copy(update={"discontinued": True})
    if is_listed:
        cables[part] = discontinued
    after = compile_spec(replace(spec, catalog=replace(spec.catalog, assemblies=cables)), before)
    assert recabled(before, after) == []
    assert sum(line.quantity for line in after.bom if line.part == part) == 2
    check_sound(after)


def test_a_moved_server_gets_longer_cables_and_keeps_its_transceivers():
    before = two_tiers()
    far_rack = before.floor.rack_of("server0032").name
    devices = {"server0032": {"retired": True}, "server0020": {"rack": far_rack}}
    after = changed(before, gpus=256, devices=devices)
    check_sound(after)
    old = media_by_link(before)
    new = media_by_link(after)
    assert {link[1] for link in recabled(before, after)} == {"server0020"}
    for link in recabled(before, after):
        assert new[link][2] > old[link][2]
        assert new[link][3:] == old[link][3:]


def test_a_spine_of_another_vendor_gets_its_own_transceivers_and_nothing_else_changes():
    before = design(gpus=256, cabling={"copper": False, "fiber": "single-mode"})
    after = changed(before, gpus=256, devices={"spine002": {"switch": "7060x6-64pe"}})
    check_sound(after)
    assert {link[4] for link in recabled(before, after)} <= {"spine002"}
    bought = pieces(after) - pieces(before)
    assert bought.total() == 64
    assert all(length_m is None for _, length_m, *_ in bought)


def test_what_a_dead_port_frees_is_used_again():
    before = design(gpus=136)
    port = next(link.b_port for link in before.fabric.iter_links() if link.b_device == "spine001")
    after = changed(before, gpus=136, devices={"spine001": {"unusable_ports": [port]}})
    assert media_by_link(after).keys() != media_by_link(before).keys()
    assert pieces(after) == pieces(before)
    check_sound(after)


def test_no_cable_is_bought_while_a_freed_one_of_its_part_is_long_enough():
    before = two_tiers()
    after = changed(before, gpus=512)
    assert recabled(before, after) == []
    check_sound(after)
    assert after.media.status == "optimal"
    left_over = pieces(before) - pieces(after)
    for part, length_m, *_ in pieces(after) - pieces(before):
        assert not any(old[0] == part and (length_m is None or old[1] >= length_m) for old in left_over)


@pytest.mark.sweep
@pytest.mark.parametrize("gpus", [42, 70])
def test_the_limits_count_what_stands(gpus):
    before = design(gpus=42, **SMALL_SWITCHES)
    for key, too_little in (("max_part_numbers", len(pieces(before)) - 2), ("max_kw", before.media.power_w / 2000)):
        with pytest.raises(IntentError, match="that the baseline has installed") as refusal:
            changed(before, gpus=gpus, cabling={key: too_little}, **SMALL_SWITCHES)
        nearest = yaml.safe_load(refusal.value.problems[0].fix.rpartition(" ")[2])
        after = changed(before, gpus=gpus, cabling={key: nearest}, **SMALL_SWITCHES)
        used = len(pieces(after)) if key == "max_part_numbers" else after.media.power_w / 1000
        assert nearest - 0.01 <= used <= nearest
        assert recabled(before, after) == []


def test_a_label_that_stands_is_not_given_twice():
    network = two_tiers().gpu_network
    labels = network.cable_labels()
    standing = np.full(len(labels), "", object)
    standing[1] = labels[0]
    relabeled = replace(network, cables=replace(network.cables, label=standing)).cable_labels()
    assert relabeled[:3].tolist() == [f"{labels[0]}-2", labels[0], labels[2]]


@pytest.mark.parametrize("model", ["qfx5240-64qd", "7060x6-64pe", "sn5400"])
def test_a_cage_that_leads_to_two_models_of_spine_gets_one_transceiver(model):
    # Each leaf has one link to each spine, so that its twin-port cages lead to two.
    topology = {"leaves": 8, "spines": 4, "uplinks_per_leaf": 4}
    check_sound(design(gpus=32, topology=topology, devices={"spine002": {"switch": model}}))


def test_each_server_gets_plugs_for_its_own_nic():
    groups = [{"server": "dgx-h100", "gpus": 24}, {"server": {"gpus": 8}, "nic": "thor2-p1400gd", "gpus": 24}]
    built = design(gpus=48, server_groups=groups, topology={"servers_per_leaf": 8})
    check_sound(built)
    assert sum(line.quantity for line in built.bom if line.coded_for == "Broadcom") == 24
