from functools import cache

import pytest
from support import design

from fabricdesign.errors import InputError
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario
from fabricdesign.simulation.matrix import read_matrix

EXPECTED = {(0, 8): 100, (0, 17): 12.5, (8, 0): 400}


@cache
def built():
    return design(gpus=64, tenants=[{"name": "a", "servers": "1-7"}, {"name": "b"}])


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "m.csv").write_text(text, encoding=encoding, newline="")
    pairs = read_matrix(tmp_path / "m.csv", built().fabric, FlowSimulator.of(built()).gpus)
    return dict(zip(zip(pairs.source, pairs.destination, strict=True), pairs.wanted_gbps, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "source,destination,gbps\n0,8,100\n0,17,12.5\n8,0,400\n",
        "Job 7\r\n\r\nTo;From;Rate (Gb/s)\r\n8;0;100\r\n17;0;12,5\r\n0;8;400\r\nTotal;;512,5\r\n",
        "src,dst,bandwidth,note\nSERVER0001:0,server0002:gpu0,60G,\n0,8,40,again\ngpu0,server0003/1,12.5,\n8,0,400\n",
        "source,destination,gbps\n0,8,100\n0,17,12.5\n8,0,400\n0,1,50\n0,63,0\n",
        "source,destination,gbps\n0,8,1.000000000000000000e+02\n0,17,1.25E+01\n8,0,4e2\n",
        ",0,8,17\n0,-,100,12.5\n8,400,0,\n17,,,\n",
        "from/to\t0\t8\t17\n0\t0\t100\t12.5\n8\t400\t0\t0\n17\t0\t0\t0\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_matrix_reads_the_same_however_it_is_kept(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,destination\n0,64\n", "m.csv:2:2: there is no GPU 64"),
        ("source,destination\nleaf001,8\n", "m.csv:2:1: leaf001 is a switch"),
        ("source,destination\n0,63\n", "m.csv:2:2: 0 and 63 belong to different tenants"),
        ("source,destination,gbps\n0,8,\n", "m.csv:2:3: the rate is missing"),
        ("source,destination,gbps\n0,8,-1\n", "m.csv:2:3: -1 is negative"),
        ("source,destination,GB/s\n0,8,1\n", "m.csv:1:3: 'GB/s' is not in Gb/s"),
        ("source,destination,bytes\n0,8,1\n", "m.csv:1:3: 'bytes' is not in Gb/s"),
        ("source,destination,load\n0,8,1\n", "m.csv:1:3: 'load' is not in Gb/s"),
        ("source,destination\n0,1\n", "has no traffic between scale-up domains"),
        ("0,8,100\n", "no row has headings for source and destination"),
    ],
)
def test_a_fault_has_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_pair_gets_what_it_wants_and_the_rest_is_shared(tmp_path):
    (tmp_path / "m.csv").write_text("source,destination,gbps\n8,0,50\n16,0,400\n24,0,400\n32,40,30\n")
    result = Experiment(built(), Scenario(traffic="matrix", matrix=tmp_path / "m.csv")).run()
    assert (result.gbps, result.mean) == pytest.approx((430, 1))
