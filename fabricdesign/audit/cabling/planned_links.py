"""The links of all a design's networks, to be found by any name of either end."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from fabricdesign.audit.cabling.faceplates import faceplate
from fabricdesign.enums import NetworkName
from fabricdesign.importers import device_key, port_key
from fabricdesign.model import SERVER, Design, Device, Port

_BMC = re.compile(r"(.+)[-_.](?:bmc|ipmi|idrac|ilo)|(?:bmc|ipmi|idrac|ilo)[-_](.+)")
_MANAGEMENT_PORT = re.compile(r"eth0|management[\d/]+|(?:em|me|fxp)\d|re\d:mgmt-\d")


class PlannedInterface(NamedTuple):
    """A port, by the design's names where it has any. The port is empty where it is not known."""

    device: str
    port: str

    def __str__(self) -> str:
        return f"{self.device}:{self.port or '?'}"


class PlannedLink(NamedTuple):
    network: NetworkName
    row: int
    a: PlannedInterface
    b: PlannedInterface
    speed_gbps: int
    label: str


class Plan:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.links: list[PlannedLink] = []
        self.at: dict[PlannedInterface, PlannedLink] = {}
        self.spots: dict[str, list[PlannedInterface]] = defaultdict(list)
        self.devices: dict[str, Device] = {}
        self.switch_network: dict[str, str] = {}
        self.reserved = {
            PlannedInterface(name, p.name) for own in design.networks.values() for name, p in own.manager_ports
        }
        self._cages: dict[PlannedInterface, int] = {}
        self._faceplates: dict[str, dict[str, Port]] = {}
        self._read_networks()
        self._names = {device_key(name): name for name in self.devices}
        self._ports = {(spot.device, port_key(spot.port)): spot for spot in self.at}

    def _read_networks(self) -> None:
        for network in self.design.networks.values():
            fabric, links = network.fabric, network.fabric.links
            used: dict[int, list[int]] = defaultdict(list)
            columns = links.a, links.a_port, links.b, links.b_port, links.speed_gbps, network.cable_labels()
            for row, (a, a_port, b, b_port, gbps, label) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
                ends = (
                    PlannedInterface(fabric.names[a], fabric.ports[a_port].name),
                    PlannedInterface(fabric.names[b], fabric.ports[b_port].name),
                )
                self.links.append(link := PlannedLink(network.name, row, *ends, gbps, label))
                for spot, device, port in zip(ends, (a, b), (a_port, b_port), strict=True):
                    self.at[spot] = link
                    self.spots[spot.device].append(spot)
                    used[device].append(port)
                    if network.name != NetworkName.MANAGEMENT or fabric.devices[device].tier != SERVER:
                        self._cages[spot] = fabric.devices[device].faceplate_number(fabric.ports[port].cage)
            alike: dict[tuple[object, ...], dict[str, Port]] = {}
            for index, own in enumerate(fabric.devices):
                self.devices.setdefault(own.name, own)
                if own.tier != SERVER:
                    if (key := (own.model.id, own.nos, *sorted(used[index]))) not in alike:
                        alike[key] = faceplate(own, [fabric.ports[port] for port in used[index]])
                    self._faceplates[own.name], self.switch_network[own.name] = alike[key], network.name

    def device(self, name: str) -> str | None:
        key = device_key(name)
        return self._names.get(key) or self._names.get(key.partition(".")[0])

    def bmc(self, name: str) -> PlannedInterface | None:
        """A server's BMC announces a name of its own."""
        named = _BMC.fullmatch(device_key(name))
        return self._ports.get((self.device(named[1] or named[2]) or "", "bmc")) if named else None

    def spot(self, device: str, port: str) -> PlannedInterface | None:
        """None where the device has no port that we know by this name."""
        key = port_key(port)
        if planned := self._ports.get((device, key)):
            return planned
        if front := self._faceplates.get(device, {}).get(key):
            return PlannedInterface(device, front.name)
        if self.is_management_port(PlannedInterface(device, port)):
            return next((own for own in self.spots[device] if self.is_management_port(own)), None)
        return None

    def is_management_port(self, spot: PlannedInterface) -> bool:
        return spot.device in self.switch_network and bool(_MANAGEMENT_PORT.fullmatch(port_key(spot.port)))

    def peer(self, spot: PlannedInterface) -> PlannedInterface | None:
        link = self.at.get(spot)
        return (link.b if link.a == spot else link.a) if link else None

    def network_of(self, spot: PlannedInterface) -> str | None:
        return self.at[spot].network if spot in self.at else self.switch_network.get(spot.device)

    def cage(self, spot: PlannedInterface) -> int | None:
        """As the faceplate numbers it."""
        front = self._faceplates.get(spot.device, {}).get(port_key(spot.port))
        return self._cages.get(spot, self.devices[spot.device].faceplate_number(front.cage) if front else None)

    def rack(self, device: str) -> str | None:
        return self.design.floor.rack_of(device).name if device in self.devices else None
