"""Small designs of every kind, with their exports and the bundle's tables to check them against."""

import csv
from functools import cache
from typing import NamedTuple

from fabricdesign.bundle import tables
from fabricdesign.exports import export_files
from fabricdesign.model import Design
from support import design

OTHERS = {"frontend": {"storage": {"nodes": 1}, "border": {"routers": 1}}, "management": True}
NVL72 = {"link_speed": "800G", "server": "gb300-nvl72", "transport": "infiniband"}
KINDS = {
    "tenants": {"gpus": 32, "topology": {"leaves": 2}, **OTHERS}
    | {"tenants": [{"name": "red.team", "servers": "1-2"}, {"name": "frontend", "servers": "3"}]},
    "rails": {"gpus": 512, "switch": "sn4700"},
    "dual-plane": {"gpus": 32, "link_speed": "800G", "server": "dgx-b300"},
    "rail-only": {"gpus": 96, "server": {"gpus": 4}, "switch": {"ports": 16, "speed": "400G"}}
    | {"topology": {"style": "rail-only"}},
    "three-tiers": {"gpus": 96, "server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}},
    "nvl72": {"gpus": 576, **NVL72},
    "infiniband": {"gpus": 16, "transport": "infiniband", "management": True},
    "eos": {"gpus": 32, "switch": "7060x6-64pe", "nos": "eos", "topology": {"leaves": 2}, "management": True},
    "junos": {"gpus": 16, "switch": "qfx5240-64od", "nos": "junos", "management": True},
    "odd-names": {"gpus": 64, "name": "Hall_A.", "management": True}
    | {"naming": {"server": ["007", "no", "GPU-9", "GPU-10", "a_b", "all", "servers", "n1.example"]}}
    | {"site": {"racks": [{"name": name} for name in ("A-1", "A.1", "010", "off")]}},
}


class Exported(NamedTuple):
    design: Design
    files: dict[str, str]
    links: list[dict[str, str]]
    """Of all networks, each with its `network`."""
    devices: dict[str, dict[str, str]]
    """Each as its first network lists it."""

    def refused(self, folder):
        return [line.split(": ")[0] for line in self.files.get(f"{folder}/refused.txt", "").splitlines()]

    @property
    def ethernet_links(self):
        return [link for link in self.links if self.design.networks[link["network"]].fabric.protocol == "ethernet"]

    @property
    def servers(self):
        return [name for name, row in self.devices.items() if row["role"] == "server"]


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def ends(link):
    return link["a_device"], link["a_port"], link["b_device"], link["b_port"]


def export(**keys):
    made = design(**keys)
    links = []
    devices = {}
    for name, network in made.networks.items():
        links += [row | {"network": name} for row in rows(tables.links_csv(network))]
        for row in rows(tables.devices_csv(made, network)):
            devices.setdefault(row["name"], row)
    return Exported(made, dict(export_files(made)), links, devices)


@cache
def exported(kind):
    return export(**KINDS[kind])
