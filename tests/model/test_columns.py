import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import design

from fabricdesign.model.columns import components, distinct_matrix_rows, distinct_rows, ordinals

NUMBERS = st.integers(-3, 3) | st.sampled_from([2**19, -(2**19) + 9, 2**40])


@pytest.mark.slow
@given(st.lists(st.tuples(*[NUMBERS] * 5, st.sampled_from([0.5, 1.5, np.inf]), st.booleans()), min_size=1))
def test_distinct_rows_agrees_with_sorting(rows):
    first, kind = distinct_rows(*map(np.array, zip(*rows, strict=True)))
    expected = sorted(set(rows))
    assert first.tolist() == [rows.index(row) for row in expected]
    assert kind.tolist() == [expected.index(row) for row in rows]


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
