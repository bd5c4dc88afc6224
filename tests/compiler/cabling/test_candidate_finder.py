"""What placement worked out on the floors that it tried gives the same media as starting afresh."""

from dataclasses import replace

import numpy as np
import pytest
from support import design

from fabricdesign.compiler.cabling import choose_media
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts
from fabricdesign.compiler.cabling.candidates import CandidateFinder
from fabricdesign.compiler.topology import WiredNetwork


def stretched(floor):
    return replace(floor, racks=tuple(replace(rack, x_m=9 * rack.x_m, column=2 * rack.column) for rack in floor.racks))


@pytest.mark.sweep
@pytest.mark.parametrize("cabling", [{}, {"max_part_numbers": 30}, {"structured": "racks"}], ids=str)
@pytest.mark.parametrize("tried_this_floor", [False, True])
def test_the_floors_that_were_tried_do_not_change_the_media(cabling, tried_this_floor):
    built = design(gpus=256, management=True, cabling=cabling)
    networks = [WiredNetwork(network.sizing, network.fabric) for network in built.networks.values()]
    finder = CandidateFinder(AllowedParts.of(built.spec))
    finder.candidates(stretched(built.floor), networks[:1])
    if tried_this_floor:
        finder.candidates(built.floor, networks[:1])

    cables, choice = choose_media(built.spec, built.floor, networks, finder=finder)
    fresh_cables, fresh_choice = choose_media(built.spec, built.floor, networks)
    assert choice == fresh_choice
    for name, fresh in fresh_cables.items():
        for column in ("cable", "part", "length_m"):
            assert np.array_equal(getattr(cables[name], column), getattr(fresh, column))
