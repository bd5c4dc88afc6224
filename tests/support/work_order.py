"""Replays the steps of `diff --format json` on a bundle's CSV files, with none of the product's code."""

import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from support import table

PREFIXES = {"gpu": "", "frontend": "frontend-", "management": "management-"}
_RANDOM_HALVINGS = 2


class CabledLink(NamedTuple):
    """A link, in the columns that a bundle's tables and a row of the cable work share."""

    network: str
    cable: str
    cable_part: str
    length_m: float
    speed_gbps: int
    a_rack: str
    a_device: str
    a_cage: int
    a_port: str
    a_module: str
    b_rack: str
    b_device: str
    b_cage: int
    b_port: str
    b_module: str

    def port(self, end):
        return self.network, getattr(self, f"{end}_device"), getattr(self, f"{end}_port")

    def cage(self, end):
        return self.network, f"{getattr(self, f'{end}_device')}:cage{getattr(self, f'{end}_cage')}"


def _link(network, cells, prefix=""):
    values = {name: cells[prefix + name] for name in CabledLink._fields[1:]}
    numbers = {"length_m": float, "speed_gbps": int, "a_cage": int, "b_cage": int}
    return CabledLink(network, **{name: numbers[name](v) if name in numbers else v or "" for name, v in values.items()})


def _rows(folder, network, name):
    path = Path(folder, f"{PREFIXES[network]}{name}.csv")
    return table(path) if path.exists() else []


def bundle_links(folder):
    """Map each link of all networks to its two addresses."""
    addresses = {}
    for network in PREFIXES:
        cables = {(row["a_device"], row["a_port"]): row for row in _rows(folder, network, "cables")}
        for row in _rows(folder, network, "links"):
            addresses[_link(network, row | cables[row["a_device"], row["a_port"]])] = row["a_ip"], row["b_ip"]
    return addresses


def _places(folder):
    rows = [row for network in PREFIXES for row in _rows(folder, network, "devices")]
    return {row["name"]: (row["rack"], int(row["rack_unit"])) for row in rows}


def sides(step, side):
    """List a step's rows that have an `old` or a `new` side, each with that link."""
    return [(row, _link(row["network"], row, f"{side}_")) for row in step["rows"] if row[f"{side}_cable"]]


def check_steps(old_bundle_folder, new_bundle_folder, diff_json):
    """Assert that the steps lead from one bundle to the other, can be done in order, and claim no more than is so.

    Return the links that stand after each step.
    """
    old_addresses = bundle_links(old_bundle_folder)
    new_addresses = bundle_links(new_bundle_folder)
    places = _places(old_bundle_folder)
    new_places = _places(new_bundle_folder)
    planes = _staying_endpoints(old_addresses, _gpu_servers(old_bundle_folder) & _gpu_servers(new_bundle_folder))
    still_old = set(old_addresses)
    plugged = set()
    parts = _FreedParts()
    after_each_step = []

    for step in diff_json["steps"]:
        assert step["links"] == len(step["rows"])
        unplugged = sides(step, "old")
        for _, link in unplugged:
            assert link in still_old, f"step {step['number']} unplugs {link}, which is not there"
            still_old.remove(link)
        relabeled = {link for row, link in unplugged if row["action"] == "relabel"}
        _check_bisection(step, still_old | plugged | relabeled, planes)
        parts.free(unplugged, still_old)
        _change_devices(step, places, still_old | plugged)

        taken_ports = {link.port(end) for link in still_old | plugged for end in "ab"}
        old_cages = {link.cage(end) for link in still_old for end in "ab"}
        for row, link in sides(step, "new"):
            for end in "ab":
                assert link.port(end) not in taken_ports, f"step {step['number']} needs {link.port(end)}"
                taken_ports.add(link.port(end))
                assert places[row[f"new_{end}_device"]] == (row[f"new_{end}_rack"], row[f"new_{end}_unit"])
                if row[f"new_{end}_module_source"] in ("buy", "recover"):
                    assert link.cage(end) not in old_cages, f"step {step['number']} needs {link.cage(end)}"
            parts.use(row, link)
            plugged.add(link)
        after_each_step.append(still_old | plugged)

    assert still_old | plugged == new_addresses.keys()
    assert places == new_places
    for link in still_old:
        assert old_addresses[link] == new_addresses[link], f"{link} changes address in no step"
    return after_each_step


def _change_devices(step, places, links):
    cabled = {device for link in links for device in (link.a_device, link.b_device)}
    for device in step["taken_out"]:
        assert device["name"] not in cabled, f"step {step['number']} takes out {device['name']} with cables in it"
        assert places.pop(device["name"]) == (device["rack"], device["unit"])
    for device in step["put_in"]:
        place = device["rack"], device["unit"]
        assert device["name"] not in places
        assert place not in places.values(), f"step {step['number']} needs {place}"
        places[device["name"]] = place


class _FreedParts:
    """The cables and transceivers that are out, by label or by cage, and what each was used for."""

    def __init__(self):
        self._free = Counter()
        self._served = set()

    def free(self, unplugged, still_old):
        in_use = {link.cable for link in still_old} | {link.cage(end) for link in still_old for end in "ab"}
        freed = set()
        for row, link in unplugged:
            if row["old_cable_fate"] == "recover" and link.cable not in in_use:
                freed.add((link.network, link.cable, (link.cable_part, link.length_m)))
            for end in "ab":
                if row[f"old_{end}_module_fate"] == "recover" and link.cage(end) not in in_use:
                    freed.add((*link.cage(end), row[f"old_{end}_module"]))
        self._free.update((name, part) for _, name, part in freed)

    def use(self, row, link):
        if row["new_cable_source"] == "recover":
            self._take(row["new_cable_from"], (link.cable_part, link.length_m), (link.network, link.cable))
        for end in "ab":
            if row[f"new_{end}_module_source"] == "recover":
                self._take(row[f"new_{end}_module_from"], row[f"new_{end}_module"], link.cage(end))

    def _take(self, name, part, purpose):
        if purpose not in self._served:
            assert self._free[name, part] > 0, f"{purpose} needs the {part} of {name}, which is not free"
            self._free[name, part] -= 1
            self._served.add(purpose)


def _gpu_servers(folder):
    return {row["name"] for row in _rows(folder, "gpu", "devices") if row["role"] == "server"}


def _staying_endpoints(old_links, staying_servers):
    """List the ports of the servers that stay, for each plane of the old fabric, in the order of their leaves."""
    links = sorted(link for link in old_links if link.network == "gpu")
    switches = {link.b_device for link in links}
    graph = nx.Graph((link.a_device, link.b_device) for link in links if link.a_device in switches)
    graph.add_nodes_from(switches)
    by_leaf = sorted((link for link in links if link.a_device in staying_servers), key=lambda link: link.b_device)
    planes = sorted(nx.connected_components(graph), key=min)
    return [[link.port("a") for link in by_leaf if link.b_device in plane] for plane in planes]


def _check_bisection(step, in_service, planes):
    """The stated bisection holds for every halving, so it is at most the max-flow across any that we try."""
    links = [link for link in in_service if link.network == "gpu"]
    switches = {link.b_device for link in links}
    capacity = Counter()
    for link in links:
        if link.a_device not in step["drain"] and link.b_device not in step["drain"]:
            lower = link.a_device if link.a_device in switches else link.port("a")
            capacity[lower, link.b_device] += link.speed_gbps
    chance = random.Random(step["number"])
    flow_gbps = 0
    for endpoints in planes:
        shuffled = [chance.sample(endpoints, len(endpoints)) for _ in range(_RANDOM_HALVINGS)]
        quarter = len(endpoints) // 4
        orders = [endpoints, endpoints[quarter:] + endpoints[:quarter], *shuffled]
        flow_gbps += min(_max_flow(capacity, order) for order in orders)
    assert step["bisection_lower_gbps"] <= flow_gbps, f"step {step['number']} has at most {flow_gbps} Gb/s"


def _max_flow(capacity, endpoints):
    """Find the flow from the first half of the endpoints to the second, with each half merged into one node."""
    half = len(endpoints) // 2
    node = dict.fromkeys(endpoints[:half], "source") | dict.fromkeys(endpoints[half:], "sink")
    merged = Counter()
    for (lower, upper), gbps in capacity.items():
        merged[node.get(lower, lower), upper] += gbps
    graph = nx.Graph()
    graph.add_nodes_from(["source", "sink"])
    graph.add_edges_from((lower, upper, {"capacity": gbps}) for (lower, upper), gbps in merged.items())
    return nx.maximum_flow_value(graph, "source", "sink")
