"""Keeps the DACs and ACCs of each rack within `site.dacs_per_rack`, by taking copper from the choices of the rest.

The room goes first to the cables that stand or have no other choice, and then to those that save most for the room
that they take. Equal ones come in the order of their links, so alike racks come out alike.

The default limits are planning figures. NVIDIA's "DGX SuperPOD: Data Center Design Featuring NVIDIA DGX H100 Systems",
table 18, plans with 9.43 mm for a copper cable and 3 mm for an optical one. 128 of the first and 672 of the second have
a cross-section of 137 cm2, which fills 46% of two vertical managers of 10 by 15 cm. That size is our assumption, for a
rack 800 mm wide.

The solver chooses within this allocation, so its proof of the optimum holds only there.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog.parts.media import THICK_COPPER
from fabricdesign.compiler.cabling.allowed_parts import MediaRequirement
from fabricdesign.compiler.cabling.candidates import (
    CageSetClass,
    LinkGroupCandidates,
    MediaCandidates,
    best_option_total,
)
from fabricdesign.compiler.cabling.standing_media import StandingMedia
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.model import Bools, Floor, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.rack_cables import cables_by_rack

_OPTICS = ("AOC", "multi-mode", "single-mode")


class _CopperClaims(NamedTuple):
    """The cage sets of one class that copper may serve. Each would be one cable."""

    cage_set_class: CageSetClass
    saving: float
    """What copper saves one of them against optics, in the objective's unit. It is infinite if optics won't do."""
    claim: Ints
    """With `rack`, this lists each rack that a cage set ends in. It is an index into the class's cage sets."""
    rack: Ints


def within_copper_room(
    candidates: MediaCandidates,
    networks: Sequence[WiredNetwork],
    floor: Floor,
    standing: Mapping[NetworkName, StandingMedia],
) -> MediaCandidates:
    """Split each class of cage sets into those that may take copper, and those that are left with optics."""
    objective = candidates.allowed.policy.objective
    room = np.full(len(floor.racks), candidates.allowed.dacs_per_rack)
    claims: list[_CopperClaims] = []
    for network in networks:
        end_rack = floor.rack_indexes(network.fabric)[network.fabric.end_device].reshape(2, -1)
        if network.name in standing:
            room -= _settled_copper(standing[network.name], end_rack, len(room))
        for each in candidates.by_network[network.name]:
            claims += _claims(each, end_rack[:, each.group.rows], candidates.requirements, objective)
    granted = dict(zip((each.cage_set_class for each in claims), _grant(claims, room), strict=True))
    by_network = {
        name: [replace(each, classes=list(_split_classes(each.classes, granted))) for each in groups]
        for name, groups in candidates.by_network.items()
    }
    return replace(candidates, by_network=by_network)


def _settled_copper(standing: StandingMedia, end_rack: Ints, racks: int) -> Ints:
    is_copper = np.array([getattr(owned.part, "kind", "") in THICK_COPPER for owned in standing.parts])
    links = standing.is_settled & is_copper[standing.cable_part]
    return cables_by_rack(standing.cable[links], end_rack[:, links], racks)


def _claims(
    candidates: LinkGroupCandidates, end_rack: Ints, requirements: Sequence[MediaRequirement], objective: str
) -> Iterator[_CopperClaims]:
    for cage_set_class in candidates.classes:
        copper = cage_set_class.limited_to(*THICK_COPPER)
        if not copper.can_be_cabled:
            continue
        optics = cage_set_class.limited_to(*_OPTICS)
        saving = inf
        if optics.can_be_cabled:
            optics_total = best_option_total(optics, requirements, objective)
            saving = optics_total.objective - best_option_total(copper, requirements, objective).objective
        links = np.isin(candidates.group.cage_set, cage_set_class.cage_sets)
        claim = np.tile(np.searchsorted(cage_set_class.cage_sets, candidates.group.cage_set[links]), 2)
        rack = end_rack[:, links].ravel()
        rows, _ = distinct_rows(claim, rack)
        yield _CopperClaims(cage_set_class, saving, claim[rows], rack[rows])


def _grant(claims: Sequence[_CopperClaims], room: Ints) -> list[Bools]:
    """Tell, for the cage sets of each class, which may take copper. `room` is how many more each rack takes."""
    if not claims:
        return []
    counts = [len(each.cage_set_class.cage_sets) for each in claims]
    firsts = np.cumsum([0, *counts])
    claim = np.concatenate([first + each.claim for first, each in zip(firsts, claims, strict=False)])
    rack = np.concatenate([each.rack for each in claims])
    saving = np.repeat([each.saving for each in claims], counts)

    is_contested = (np.bincount(rack, minlength=len(room)) > room)[rack]
    racks_by_claim: dict[int, list[int]] = {}
    for number, contested_rack in zip(claim[is_contested].tolist(), rack[is_contested].tolist(), strict=True):
        racks_by_claim.setdefault(number, []).append(contested_rack)
    left = room.tolist()
    savings = saving.tolist()
    is_granted = np.ones(len(saving), bool)
    for number in sorted(racks_by_claim, key=lambda number: -savings[number] / len(racks_by_claim[number])):
        racks = racks_by_claim[number]
        if savings[number] == inf or all(left[each] > 0 for each in racks):
            for each in racks:
                left[each] -= 1
        else:
            is_granted[number] = False
    return np.split(is_granted, firsts[1:-1])


def _split_classes(classes: Sequence[CageSetClass], granted: Mapping[CageSetClass, Bools]) -> Iterator[CageSetClass]:
    for cage_set_class in classes:
        is_granted = granted.get(cage_set_class)
        if is_granted is None or is_granted.all():
            yield cage_set_class
            continue
        if is_granted.any():
            yield replace(cage_set_class, cage_sets=cage_set_class.cage_sets[is_granted])
        yield replace(cage_set_class.limited_to(*_OPTICS), cage_sets=cage_set_class.cage_sets[~is_granted])
