import csv
import re
from typing import NamedTuple

import pytest
from support import design, reference

from fabricdesign.analysis.buffers import buffers
from fabricdesign.analysis.headroom import port_headroom, xoff_bytes
from fabricdesign.bundle.tables import headroom_csv
from fabricdesign.configs import render_configs


class StockProfile(NamedTuple):
    """One row of a SKU's pg_profile_lookup.ini."""

    gbps: int
    length_m: int
    size_bytes: int
    xon_bytes: int
    xoff_bytes: int


# These are the rows for 100G and up of device/mellanox/<platform>/<SKU>/pg_profile_lookup.ini in
# sonic-net/sonic-buildimage.
SN5600_SKU = "x86_64-nvidia_sn5600-r0/ACS-SN5600"
SN4700_SKU = "x86_64-mlnx_msn4700-r0/ACS-MSN4700"
STOCK_ROWS = {
    SN5600_SKU: [
        (100, 5, 133_120, 19_456, 113_664),
        (200, 5, 150_528, 19_456, 131_072),
        (400, 5, 250_880, 19_456, 231_424),
        (800, 5, 304_128, 38_912, 257_024),
        (100, 40, 146_432, 19_456, 126_976),
        (200, 40, 177_152, 19_456, 157_696),
        (400, 40, 303_104, 19_456, 283_648),
        (800, 40, 410_624, 38_912, 362_496),
        (100, 300, 244_736, 19_456, 225_280),
        (200, 300, 374_784, 19_456, 355_328),
        (400, 300, 697_344, 19_456, 677_888),
        (800, 300, 1_198_080, 38_912, 1_150_976),
    ],
    SN4700_SKU: [
        (100, 5, 53_248, 19_456, 33_792),
        (200, 5, 55_296, 19_456, 35_840),
        (400, 5, 86_016, 37_888, 38_912),
        (100, 40, 63_488, 19_456, 44_032),
        (200, 40, 74_752, 19_456, 55_296),
        (400, 40, 124_928, 37_888, 77_824),
        (100, 300, 137_216, 19_456, 117_760),
        (200, 300, 223_232, 19_456, 203_776),
        (400, 300, 420_864, 37_888, 373_760),
    ],
}
STOCK_PROFILES = {sku: [StockProfile(*row) for row in rows] for sku, rows in STOCK_ROWS.items()}
STOCK_MTU = 9216


def switch(part):
    return design(gpus=16, switch=part).fabric.leaves[0].model


@pytest.mark.parametrize("sku", STOCK_ROWS)
def test_the_stated_tables_are_those_of_upstream(sku):
    rows = []
    for line in reference(f"nos/sonic/data/platforms/{sku}/pg_profile_lookup.ini").read_text().splitlines():
        if line.strip()[:1].isdigit():
            mbps, *figures = (int(word.removesuffix("m")) for word in line.split()[:5])
            if mbps >= 100_000:
                rows.append((mbps // 1000, *figures))
    assert STOCK_ROWS[sku] == rows


def test_headroom_is_that_of_the_sn5600_table():
    sn5600 = switch("sn5600")
    for stock in STOCK_PROFILES[SN5600_SKU]:
        ours = port_headroom(sn5600, sn5600.port_modes(stock.gbps)[0], stock.length_m, STOCK_MTU)
        assert (ours.xoff_bytes, ours.xon_bytes) == (stock.xoff_bytes, stock.xon_bytes)
        # Two of the table's 800G sizes are a KiB below the sum of their parts.
        allowed_excess_bytes = (0, 1024) if stock.gbps == 800 else (0,)
        assert ours.size_bytes - stock.size_bytes in allowed_excess_bytes


def test_headroom_is_never_below_the_sn4700_table():
    sn4700 = switch("sn4700")
    for stock in STOCK_PROFILES[SN4700_SKU]:
        assert xoff_bytes(sn4700, stock.gbps, stock.length_m, STOCK_MTU) >= stock.xoff_bytes


@pytest.mark.parametrize("gbps", [100, 200, 400, 800, 1600])
def test_headroom_holds_a_round_trip_of_the_cable_and_a_packet(gbps):
    round_trip_bytes = 2 * 500 * 5e-9 * gbps * 1e9 / 8
    assert xoff_bytes(switch("7060x6-64pe"), gbps, 500, 9216) > round_trip_bytes + 9216


def test_each_end_of_a_link_is_sized_for_its_own_switch():
    built = design(gpus=128, switch={"leaf": "sn4700", "spine": "sn5400"})
    network = built.gpu_network
    fabric = built.fabric
    for row, (a, b) in enumerate(zip(fabric.links.a, fabric.links.b, strict=True)):
        length_m = network.cables.length_m[row]
        mtu = network.routing.links.b_mtu[row]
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
    figures = buffers(built.gpu_network)
    text = next(render_configs(built))[2]
    for name, size_bytes in (("lossless", figures.pool_bytes[0]), ("lossless-headroom", figures.partition_bytes[0])):
        percent = int(re.search(rf"ingress buffer-partition {name} percent (\d+)", text)[1])
        assert size_bytes == pytest.approx(figures.buffer_bytes[0] * percent / 100, abs=1)
