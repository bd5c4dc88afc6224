"""Two slow and plain ways to list a fabric's paths one by one, against which the analysis is tested."""

import networkx as nx
import numpy as np

from fabricdesign.model import SERVER


class Enumeration:
    """Lists the shortest paths that go up and then down, as the rows of their links."""

    def __init__(self, fabric):
        self.fabric = fabric
        self.upward = nx.MultiDiGraph()
        self.upward.add_nodes_from(range(len(fabric.devices)))
        for row in np.flatnonzero(fabric.link_tier != SERVER).tolist():
            self.upward.add_edge(int(fabric.links.a[row]), int(fabric.links.b[row]), row)
        self.climbs = {
            switch: [
                (top, path)
                for top in nx.descendants(self.upward, switch)
                for path in nx.all_simple_edge_paths(self.upward, switch, top)
            ]
            + [(switch, [])]
            for switch in np.flatnonzero(fabric.tier != SERVER).tolist()
        }

    def paths(self, first, last):
        found = []
        for top, up in self.climbs[first]:
            for down in (path for other, path in self.climbs[last] if other == top):
                route = [*(edge[0] for edge in up), top, *(edge[0] for edge in reversed(down))]
                pods = [self.fabric.pod[switch] for switch in route if self.fabric.devices[switch].role == "spine"]
                # BGP drops a route that holds its own AS number, and a pod's spines share one.
                if self.fabric.protocol != "ethernet" or len(set(pods)) == len(pods):
                    found.append([edge[2] for edge in (*up, *reversed(down))])
        return [path for path in found if len(path) == min(map(len, found))]


class PathVector:
    """Runs BGP a switch at a time, and lists the paths that its next hops make, as the rows of their links."""

    def __init__(self, fabric, asn, max_paths=None):
        self.asn = asn
        self.max_paths = max_paths
        self.graph = nx.MultiGraph()
        self.graph.add_nodes_from(np.flatnonzero(fabric.tier != SERVER).tolist())
        for row in np.flatnonzero(fabric.link_tier != SERVER).tolist():
            self.graph.add_edge(int(fabric.links.a[row]), int(fabric.links.b[row]), row)

    def next_hops(self, origin):
        """Give each switch's installed next hops toward the origin, as its neighbor and the link's row."""
        as_path = {origin: [self.asn[origin]]}
        installed = {}
        while True:
            learned = {}
            for switch in self.graph.nodes - as_path.keys():
                offers = sorted(
                    (neighbor, row)
                    for _, neighbor, row in self.graph.edges(switch, keys=True)
                    if neighbor in as_path and self.asn[switch] not in as_path[neighbor]
                )
                if offers:
                    best_neighbor = offers[0][0]
                    learned[switch] = [self.asn[switch], *as_path[best_neighbor]]
                    installed[switch] = offers[: None if self.max_paths is None else self.max_paths[switch]]
            if not learned:
                return installed
            as_path |= learned

    def paths(self, first, last):
        installed = self.next_hops(last)

        def onward(switch):
            if switch == last:
                return [[]]
            return [[row, *rest] for neighbor, row in installed.get(switch, ()) for rest in onward(neighbor)]

        return onward(first)
