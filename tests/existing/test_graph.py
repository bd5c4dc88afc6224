"""Inference groups devices as networkx does."""

import networkx as nx
import pytest

from fabricdesign.existing.inference.graph import connected_components


@pytest.mark.parametrize(("links", "listed"), [(0, 0), (0, 5), (12, 0), (25, 9), (25, 40), (80, 7)])
def test_components_are_numbered_by_their_first_devices(links, listed):
    pairs = [(f"sw{a}", f"sw{b}") for a, b in nx.gnm_random_graph(40, links, seed=links).edges]
    devices = [f"sw{number}" for number in range(listed)]
    graph = nx.Graph()
    graph.add_nodes_from(devices)
    graph.add_edges_from(pairs)
    expected = {device: number for number, members in enumerate(nx.connected_components(graph)) for device in members}
    assert connected_components(reversed(devices), pairs) == expected
