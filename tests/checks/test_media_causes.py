"""Causes of the rules on media and port modes that take particular hardware."""

from dataclasses import replace

import numpy as np
import pytest
from support import design
from support.damage import changed, with_cells, with_model, with_place

import fabricdesign
from fabricdesign.catalog.parts import Pipelines

HOPPER = {"server": "hgx-8gpu-hopper-generic"}


def errors(built, rule=None):
    return " | ".join(error.message for error in fabricdesign.review(built).errors if rule in (None, error.rule))


def number(parts, id_):
    return [part.id for part in parts].index(id_)


def test_a_breakout_with_more_ends_than_legs():
    built = design(gpus=8, **HOPPER)
    assert errors(built) == ""
    damaged = with_cells(built, "cables.cable", slice(None), 0)
    assert "has one head and 2 legs, but its links join 8 and 4 places" in errors(damaged, "breakout")


def test_a_breakout_whose_legs_end_far_apart():
    built = design(gpus=8, server={"gpus": 1}, nic="cx7-osfp", switch="sn5600")
    cables = built.gpu_network.cables
    links = built.fabric.links
    legs = next(rows for cable in cables.cable if len(rows := np.flatnonzero(cables.cable == cable)) == 2)
    first, second = (built.fabric.names[device] for device in links.a[legs])

    def apart(rows, columns):
        rack = built.floor.rack_of(first)
        beside = replace(rack, name="beside", row=rack.row + rows, column=rack.column + columns)
        floor = replace(built.floor, racks=(*built.floor.racks, beside))
        return errors(with_place(replace(built, floor=floor), second, len(built.floor.racks), 1), "breakout")

    assert apart(0, 1) == ""
    assert apart(0, 2) == apart(1, 0) == "its cable's legs end in racks that are not side by side"


def test_a_splitter_beside_a_straight_patch_cable():
    built = design(gpus=8, **HOPPER, link_speed="200G", switch="sn5600", site={"rack_kw": 11})
    cables = built.gpu_network.cables
    assert errors(built) == ""
    damaged = with_cells(built, "cables.part", cables.cable == cables.cable[0], number(cables.cable_parts, "mpo12-mm"))
    assert "can't take mpo12-mm beside mpo12-mm-split" in errors(damaged, "breakout")


@pytest.mark.parametrize("end", [0, 1])
def test_the_wrong_fec_at_one_end(end):
    damaged = with_cells(design(gpus=16), "cables.fec", (5, end), "rs528")
    assert errors(damaged, "optics-fit") == "FEC is rs528 at one end, but its lanes need rs544"


def test_a_switch_of_the_other_protocol():
    assert "an ethernet port does not link to an infiniband one" in errors(
        with_model(design(gpus=16), protocol="infiniband"), "optics-fit"
    )


def test_a_module_for_the_other_protocol():
    built = design(gpus=8, **HOPPER, nic="bf3-b3140h-supernic", transport="infiniband", cabling={"copper": False})
    damaged = with_cells(
        built, "cables.a_transceiver", 0, number(built.gpu_network.cables.transceivers, "qsfp112-400g-sr4")
    )
    assert errors(damaged, "optics-fit") == "qsfp112-400g-sr4 is listed for ethernet only"


def test_linear_optics_in_a_host_that_is_not_qualified():
    def with_linear(**cabling):
        built = design(gpus=16, cabling={"fiber": "single-mode", **cabling})
        linear = number(built.gpu_network.cables.transceivers, "osfp-800g-2dr4-lpo")
        return errors(changed(built, "cables.b_transceiver", lambda column: np.full_like(column, linear)), "optics-fit")

    assert with_linear() == "osfp-800g-2dr4-lpo is linear, and sn5600 is not listed in cabling.linear_optics"
    assert with_linear(linear_optics=["sn5600"]) == ""


@pytest.mark.parametrize("ratio", ["1:1", "3:1", "7:1"])
def test_a_ds5000_keeps_within_its_pipelines(ratio):
    keys = {"switch": "ds5000", "link_speed": "100G", "server": {"gpus": 8}, "topology": {"uplink_speed": "200G"}}
    built = design(gpus=320, oversubscription=ratio, **keys)
    assert errors(built) == ""
    tighter = with_model(built, pipelines=Pipelines(pattern=(1, 2, 2, 1), max_ports=7))
    assert "cages 1 and 4 share a pipeline of 7 ports, but have 8" in errors(tighter)
