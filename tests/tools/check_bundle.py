#!/usr/bin/env python3
"""Check a fabricdesign bundle from its files alone. Needs networkx and PyYAML.

Usage: check_bundle.py BUNDLE...

Shares no code with the product: it recomputes what it can from the CSV files, and holds the
parts against the reference folder's hardware/. Parts that it lacks (all, if it is absent) are counted, not judged,
and a claimed bisection is checked only against one easy cut.
"""

from __future__ import annotations

import csv
import hashlib
import ipaddress
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx
import yaml

Row = dict[str, str]
HARDWARE = Path(__file__).parents[2] / os.environ.get("FABRICDESIGN_REFERENCE_DATA", "../shared") / "hardware"
TIER = {"server": 0, "leaf": 1, "spine": 2, "core": 3}
FIBRE = {"SMF": "OS2", "MMF": "MMF|OM4"}
ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+")


@cache
def parts(file: str, section: str) -> dict[str, Any]:
    if not HARDWARE.exists():
        return {}
    return {part["id"]: part for part in yaml.load((HARDWARE / file).read_text(), yaml.CSafeLoader)[section]}


def ends(row: Row) -> tuple[str, str, str, str]:
    return row["a_device"], row["a_port"], row["b_device"], row["b_port"]


def repeated(items: Iterator[Any]) -> list[Any]:
    return [item for item, count in Counter(items).items() if count > 1]


class Bundle:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.devices = {row["name"]: row for row in self.table("devices")}
        self.links = self.table("links")
        self.cables = self.table("cables")
        self.review = json.loads((root / "review.json").read_text())

    def table(self, name: str) -> list[Row]:
        with (self.root / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def role(self, device: str) -> str:
        return self.devices[device]["role"]


def wiring(bundle: Bundle) -> Iterator[str]:
    used = ((link[f"{end}_device"], link[f"{end}_port"]) for link in bundle.links for end in "ab")
    yield from (f"port used twice: {port}" for port in repeated(used))
    stripes: dict[str, Counter[str]] = defaultdict(Counter)
    for link in bundle.links:
        low, high = link["a_device"], link["b_device"]
        if TIER[bundle.role(high)] != TIER[bundle.role(low)] + 1:
            yield f"{low} to {high} does not go up one tier"
        if bundle.role(low) != "server":
            stripes[low][high] += 1
    intent = json.loads((bundle.root / "manifest.json").read_text())["intent"]
    if intent.get("topology", {}).get("striping") != "uneven" and not intent.get("devices"):
        yield from (f"{name} is striped unevenly" for name, up in stripes.items() if len(set(up.values())) > 1)
    roles = Counter(device["role"] for device in bundle.devices.values())
    tiers = Counter(bundle.role(link["b_device"]) for link in bundle.links)
    counted = {"servers": roles["server"], "leaves": roles["leaf"], "spines": roles["spine"], "cores": roles["core"]}
    counted |= {"host_links": tiers["leaf"], "leaf_spine_links": tiers["spine"], "spine_core_links": tiers["core"]}
    for key, count in counted.items():
        if bundle.review["size"][key] != count:
            yield f"review.json says {bundle.review['size'][key]} {key}; the files hold {count}"


def addresses(bundle: Bundle) -> Iterator[str]:
    found = [device["loopback"].split("/")[0] for device in bundle.devices.values() if device["loopback"]]
    for link in bundle.links:
        if link["a_ip"] and link["b_ip"]:
            a, b = (ipaddress.ip_interface(link[f"{end}_ip"]) for end in "ab")
            found += [str(a.ip), str(b.ip)] if a.network.num_addresses == 2 else [str(a.ip)]
            if a.network != b.network:
                yield f"{ends(link)}: the two ends are in different subnets"
    yield from (f"address used twice: {address}" for address in repeated(iter(found)))
    leaf_asns = (d["asn"] for d in bundle.devices.values() if d["role"] == "leaf" and d["asn"])
    yield from (f"two leaves share ASN {asn}" for asn in repeated(leaf_asns))


def configs(bundle: Bundle) -> Iterator[str]:
    """Each switch's config must hold its own link addresses, and those of the switches it peers with."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for link in bundle.links:
        if link["a_ip"] and link["b_ip"]:
            a, b = link["a_ip"].split("/")[0], link["b_ip"].split("/")[0]
            wanted[link["b_device"]].add(b)
            if bundle.role(link["a_device"]) != "server":
                wanted[link["a_device"]] |= {a, b}
                wanted[link["b_device"]].add(a)
    for switch, needed in wanted.items():
        if not bundle.devices[switch]["nos"]:
            continue
        text = "".join(file.read_text() for file in (bundle.root / "configs" / switch).glob("*") if file.is_file())
        if missing := {ip for ip in needed if ":" not in ip} - set(ADDRESS.findall(text)):
            yield f"{switch}: its config lacks {len(missing)} link addresses, such as {min(missing)}"


def bisection(bundle: Bundle) -> Iterator[str]:
    """No bisection may carry less than the claimed lower bound, and the upper bound must find this easy one."""
    graph: nx.DiGraph = nx.DiGraph()
    attached: dict[str, list[float]] = defaultdict(list)
    for link in bundle.links:
        low, high, speed = link["a_device"], link["b_device"], float(link["speed_gbps"])
        graph.add_node(high)
        if bundle.role(low) == "server":
            attached[high].append(speed)
            continue
        for u, v in ((low, high), (high, low)):
            graph.add_edge(u, v, capacity=speed + graph.get_edge_data(u, v, {"capacity": 0})["capacity"])
    carried = 0.0
    for plane in nx.weakly_connected_components(graph):
        flows = graph.subgraph(plane).copy()
        ports = [(leaf, speed) for leaf in sorted(plane) for speed in attached[leaf]]
        for index, (leaf, speed) in enumerate(ports):
            u, v = (0, leaf) if index < len(ports) // 2 else (leaf, 1)
            flows.add_edge(u, v, capacity=speed + flows.get_edge_data(u, v, {"capacity": 0})["capacity"])
        carried += nx.maximum_flow_value(flows, 0, 1) if len(ports) > 1 else 0
    claim = bundle.review["bisection"]
    if not 0 < claim["lower_gbps"] <= claim["upper_gbps"] <= carried + 1e-6:
        yield f"bisection is given as {claim}, but bisecting the leaves in name order carries {carried:g} Gb/s"


def media(bundle: Bundle) -> Iterator[str]:
    """Each link, taken alone, must light up."""
    optics, cords = parts("media.yaml", "transceivers"), parts("media.yaml", "passive_cabling")
    assemblies = parts("media.yaml", "cable_assemblies")
    if Counter(map(ends, bundle.links)) != Counter(map(ends, bundle.cables)):
        yield "cables.csv and links.csv do not list the same links"
    for row in bundle.cables:
        length, label = float(row["length_m"]), row["cable"]
        if length < float(row["route_m"]):
            yield f"{label}: {length} m of cable on a {row['route_m']} m route"
        if length > max(assemblies.get(row["cable_part"], {}).get("lengths_m") or [length]):
            yield f"{label}: {row['cable_part']} is not made in {length} m"
        modules = [optics[row[f"{end}_module"]] for end in "ab" if row[f"{end}_module"] in optics]
        if len({module["interop_group"] for module in modules}) > 1:
            yield f"{label}: {row['a_module']} does not link to {row['b_module']}"
        for module in modules:
            if length > max(module["reach_m"].values()):
                yield f"{label}: {length} m is past the reach of {module['id']}"
            cord = cords.get(row["cable_part"])
            if cord and not re.search(FIBRE[module["fibre"]], cord["fibre"]):
                yield f"{label}: {row['cable_part']} is the wrong fibre for {module['id']}"


def cage_contents(bundle: Bundle) -> dict[tuple[str, str], Counter[str]]:
    """For each cage, the links carried by each thing that is plugged into it."""
    plugged: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in bundle.cables:
        for end in "ab":
            plugged[row[f"{end}_device"], row[f"{end}_cage"]][row[f"{end}_module"] or f"cable {row['cable']}"] += 1
    return plugged


def cages(bundle: Bundle) -> Iterator[str]:
    optics = parts("media.yaml", "transceivers")
    hosts = parts("switches.yaml", "switches") | parts("servers.yaml", "servers")
    slowest_gbps = min((float(link["speed_gbps"]) for link in bundle.links), default=0)
    plugged = cage_contents(bundle)
    for (device, cage), held in plugged.items():
        if len(held) > 1:
            yield f"{device} cage {cage} holds {sorted(held)}"
        host = hosts.get(bundle.devices[device]["model"], {})
        heatsink = host.get("heatsink") or host.get("backend_heatsink")
        for module in (optics[part] for part in held if part in optics and not part.startswith("cpo-")):
            if heatsink in ("IHS", "RHS") and module.get("heatsink") in {"IHS", "RHS"} - {heatsink}:
                yield f"{device} cage {cage}: {module['id']} does not fit a {host['id']}"
            if held[module["id"]] * slowest_gbps > module["host_lanes"] * module["host_lane_gbps"]:
                yield f"{device} cage {cage}: {module['id']} cannot carry {held[module['id']]} links"
    for device, used in Counter(device for device, _ in plugged).items():
        if used > hosts.get(bundle.devices[device]["model"], {}).get("cage_count", used):
            yield f"{device} uses {used} cages, more than it has"


def bom(bundle: Bundle) -> Iterator[str]:
    """Every switch, module and cable in use is ordered, in its length, and no more of it than is used."""
    plugs = (part for held in cage_contents(bundle).values() for part in held)
    needed = Counter((part, 0.0) for part in plugs if not part.startswith(("cable ", "cpo-")))
    needed.update({row["cable"]: (row["cable_part"], float(row["length_m"])) for row in bundle.cables}.values())
    needed.update((device["model"], 0.0) for device in bundle.devices.values() if device["role"] != "server")
    ordered: Counter[tuple[str, float]] = Counter()
    for row in bundle.table("bom"):
        if row["network"] == "gpu":
            ordered[row["part"], float(row["length_m"] or 0)] += int(row["quantity"])
    yield from (
        f"{part}: {count} used, {ordered[part]} ordered" for part, count in needed.items() if ordered[part] != count
    )


def manifest(bundle: Bundle) -> Iterator[str]:
    listed = json.loads((bundle.root / "manifest.json").read_text())["files"]
    for file in bundle.root.rglob("*"):
        name = file.relative_to(bundle.root).as_posix()
        if (
            file.is_file()
            and name != "manifest.json"
            and listed.pop(name, "") != hashlib.sha256(file.read_bytes()).hexdigest()
        ):
            yield f"{name} is not listed with its hash"
    yield from (f"{name} is listed but absent" for name in listed)


def main(roots: list[str]) -> int:
    failed = not roots
    for root in roots:
        bundle = Bundle(Path(root))
        checks = (wiring, addresses, configs, bisection, media, cages, bom, manifest)
        faults = [f"{check.__name__}: {fault}" for check in checks for fault in islice(check(bundle), 5)]
        if not bundle.links:
            faults.append("links.csv is empty")
        print("\n".join(f"{root}: {line}" for line in faults or [f"ok, {len(bundle.links)} links"]))
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
