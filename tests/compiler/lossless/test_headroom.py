import csv
import re

import pytest
from support import design, reference

from fabricdesign.analysis.buffers import buffers
from fabricdesign.bundle.tables import headroom_csv
from fabricdesign.compiler.lossless.headroom import port_headroom, xoff_bytes
from fabricdesign.configs import render_configs

PLATFORMS = "nos/sonic/data/platforms"


def switch(part):
    return design(gpus=16, switch=part).fabric.leaves[0].model


def stock_rows(sku):
    """Speed, length, size, xon and xoff, for 100G and up."""
    lines = reference(f"{PLATFORMS}/{sku}/pg_profile_lookup.ini").read_text().splitlines()
    rows = [[int(word.removesuffix("m")) for word in line.split()[:5]] for line in lines if line.strip()[:1].isdigit()]
    return [(mbps // 1000, *rest) for mbps, *rest in rows if mbps >= 100_000]


def test_headroom_is_that_of_the_sn5600_table():
    sn5600, rows = switch("sn5600"), stock_rows("x86_64-nvidia_sn5600-r0/ACS-SN5600")
    assert len(rows) == 12
    for gbps, length_m, size, xon, xoff in rows:
        ours = port_headroom(sn5600, sn5600.port_modes(gbps)[0], length_m, 9216)
        assert ours[:2] == (xoff, xon)
        # Two of the table's 800G sizes are a KiB below the sum of their parts.
        assert ours[2] - size in ((0, 1024) if gbps == 800 else (0,))


def test_headroom_is_never_below_the_sn4700_table():
    sn4700, rows = switch("sn4700"), stock_rows("x86_64-mlnx_msn4700-r0/ACS-MSN4700")
    assert rows
    for gbps, length_m, _, _, xoff in rows:
        assert xoff_bytes(sn4700, gbps, length_m, 9216) >= xoff


@pytest.mark.parametrize("gbps", [100, 200, 400, 800, 1600])
def test_headroom_holds_a_round_trip_of_the_cable_and_a_packet(gbps):
    round_trip_bytes = 2 * 500 * 5e-9 * gbps * 1e9 / 8
    assert xoff_bytes(switch("7060x6-64pe"), gbps, 500, 9216) > round_trip_bytes + 9216


def test_each_end_of_a_link_is_sized_for_its_own_switch():
    built = design(gpus=128, switch={"leaf": "sn4700", "spine": "sn5400"})
    network, fabric = built.gpu_network, built.fabric
    for row, (a, b) in enumerate(zip(fabric.links.a, fabric.links.b, strict=True)):
        length_m, mtu = network.cables.length_m[row], network.routing.links.b_mtu[row]
        ends = fabric.devices[a], fabric.devices[b]
        expected = [0 if end.role == "server" else xoff_bytes(end.model, 400, length_m, mtu) for end in ends]
        assert network.lossless.headroom.xoff_bytes[row].tolist() == expected
        assert expected[0] != expected[1]


@pytest.mark.parametrize(("part", "basis"), [("sn5600", "computed"), ("7060x6-64pe", "estimate")])
def test_the_table_has_every_switch_port_and_says_how_sure_it_is(part, basis):
    built = design(gpus=136, switch=part)
    rows = list(csv.DictReader(headroom_csv(built.gpu_network).splitlines()))
    assert len({(row["device"], row["port"]) for row in rows}) == 2 * len(built.fabric.links) - 136
    for row in rows:
        expected = xoff_bytes(built.fabric.leaves[0].model, 400, float(row["length_m"]), int(row["mtu"]))
        assert (int(row["xoff_bytes"]), row["basis"]) == (expected, basis)


def test_the_junos_partitions_that_are_checked_are_those_that_the_config_sets():
    built = design(gpus=16, switch="qfx5240-64od")
    own, text = buffers(built.gpu_network, 16), next(render_configs(built))[2]
    for name, size_bytes in (("lossless", own.pool_bytes[0]), ("lossless-headroom", own.partition_bytes[0])):
        percent = int(re.search(rf"ingress buffer-partition {name} percent (\d+)", text)[1])
        assert size_bytes == pytest.approx(own.buffer_bytes[0] * percent / 100, abs=1)
