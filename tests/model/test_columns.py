from dataclasses import fields

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import design

from fabricdesign.model import Rack
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import components, distinct_matrix_rows, distinct_rows, least_few, ordinals
from fabricdesign.model.texts import joined_lines

NUMBERS = st.integers(-3, 3) | st.sampled_from([2**19, -(2**19) + 9, 2**40])


@pytest.mark.slow
@given(st.lists(st.tuples(*[NUMBERS] * 5, st.sampled_from([0.5, 1.5, np.inf]), st.booleans()), min_size=1))
def test_distinct_rows_agrees_with_sorting(rows):
    first, kind = distinct_rows(*map(np.array, zip(*rows, strict=True)))
    expected = sorted(set(rows))
    assert first.tolist() == [rows.index(row) for row in expected]
    assert kind.tolist() == [expected.index(row) for row in rows]


@pytest.mark.parametrize("spread", [3, 40, 5000], ids=["no gaps", "counted", "sorted"])
@pytest.mark.parametrize("in_order", [False, True])
def test_each_way_to_group_rows_agrees_with_numpy(spread, in_order):
    rows = np.random.default_rng(spread).integers(spread, size=(500, 2))
    rows = np.concatenate([rows, rows[::3]])
    if in_order:
        rows = rows[np.lexsort(rows.T[::-1])]
    _, first, group = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    assert [each.tolist() for each in distinct_rows(*rows.T)] == [first.tolist(), group.ravel().tolist()]


@given(st.lists(st.integers(0, 5)), st.integers(1, 8))
def test_the_least_few_are_the_start_of_a_stable_sort(values, count):
    expected = sorted(range(len(values)), key=values.__getitem__)[:count]
    assert least_few(np.array(values), count).tolist() == expected


@pytest.mark.parametrize("lines", [0, 1, 2048, 5000])
def test_lines_are_joined_as_a_loop_would(lines):
    names = np.array([f"leaf{number}" for number in range(lines)], object)
    speeds = CodedTexts.picked(["400G", "800G"], np.arange(lines) % 2)
    expected = "".join(f"leaf{number},{400 + number % 2 * 400}G\n" for number in range(lines))
    assert joined_lines(names, ",", speeds, "\n", head="name,speed\n") == "name,speed\n" + expected


def test_a_moved_rack_keeps_every_other_field():
    rack = Rack(**{field.name: object() for field in fields(Rack)})
    place = {"name": "R02-03", "row": 1, "column": 2, "x_m": 1.5, "y_m": 2.4}
    moved = rack.moved(**place)
    for field in fields(Rack):
        assert getattr(moved, field.name) is place.get(field.name, getattr(rack, field.name))


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 255, 256, 257])] * 3), min_size=1))
def test_distinct_matrix_rows_agrees_with_sorting(rows):
    first, kind = distinct_matrix_rows(np.array(rows, np.uint16))
    expected = sorted(set(rows))
    assert first.tolist() == [rows.index(row) for row in expected]
    assert kind.tolist() == [expected.index(row) for row in rows]


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1))
def test_components_agree_with_networkx(edges):
    label = components(*map(np.array, zip(*edges, strict=True)))
    graph = nx.Graph((("a", a), ("b", b)) for a, b in edges)
    for i, (a, _) in enumerate(edges):
        joined = nx.node_connected_component(graph, ("a", a))
        assert (label == label[i]).tolist() == [("a", other) in joined for other, _ in edges]


@given(st.lists(NUMBERS | st.just(2**16 + 1)))
def test_ordinals_count_the_earlier_rows_of_each_group(groups):
    expected = [groups[:row].count(group) for row, group in enumerate(groups)]
    assert ordinals(np.array(groups, np.int64)).tolist() == expected


def test_a_design_cannot_be_changed_in_place():
    with pytest.raises(ValueError, match="read-only"):
        design(gpus=16).fabric.links.speed_gbps[0] = 1


def test_the_graph_has_every_link_with_its_ports():
    graph = design(gpus=256).fabric.to_networkx()
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (32 + 4 + 2, 512)
    assert [edge["ports"]["server0001"] for edge in graph["server0001"]["leaf001"].values()] == ["rail0", "rail1"]
