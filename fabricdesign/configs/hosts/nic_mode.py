"""The firmware settings that give each NIC the link type and the ports that the design plans."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from fabricdesign.catalog import Nic, Server
from fabricdesign.catalog.parts import Protocol
from fabricdesign.configs.hosts.ports import host_links
from fabricdesign.enums import NetworkName
from fabricdesign.files import Section
from fabricdesign.model import Ints, Network
from fabricdesign.model.columns import distinct_rows
from fabricdesign.records import dataclass
from fabricdesign.units import speed_text

_FACTS_FILE = Path(__file__).with_name("nic_firmware.yaml")
_LINK_TYPES = {"infiniband": 1, "ethernet": 2}
_PROTOCOL_TITLES = {"infiniband": "InfiniBand", "ethernet": "Ethernet"}
_CAGE_LANES = 8
_LOGICAL_LANES = 16
_UNUSED_LANE = 0xFF
_XDR_GBPS = 800
_XDR_LANES = 4
_XDR_PLANES = 4


class FirmwareFacts(Section):
    """The modes of one NIC for which we know the settings."""

    pci_id: str = ""
    needs_only_link_type: bool = False
    """Whether it has one port in a cage, of either protocol."""
    ethernet_splits: tuple[tuple[int, int], ...] = ()
    """Each way in which its firmware shares a cage's eight lanes out, as the number of ports and their Gb/s."""
    has_xdr: bool = False
    """Whether we know its settings for one 800G InfiniBand port."""
    shipped_gbps: tuple[int, ...] = ()
    """The speeds at which an Ethernet-only NIC has the ports that it is shipped with, one in each cage."""


@cache
def _facts_by_nic() -> dict[str, FirmwareFacts]:
    entries = yaml.load(_FACTS_FILE.read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {nic_id: FirmwareFacts.model_validate(entry) for nic_id, entry in entries.items()}


class Firmware(NamedTuple):
    """What `mlxconfig` must set. For a NIC that is right as it is shipped, every field is empty."""

    pci_id: str = ""
    port_link_type: int | None = None
    """The link type of just the port that is cabled, where a card's other port may serve something else."""
    card_settings: tuple[str, ...] = ()
    """Settings of the whole card, each written `NAME=VALUE`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class NicUse:
    """One model of NIC in one mode, with the links that end on it."""

    nic: Nic
    protocol: Protocol
    split: int
    """How many ports it has in one cage."""
    gbps: int
    rows: Ints

    @property
    def key(self) -> str:
        """The word by which the table of ports and the scripts know it."""
        return f"{self.nic.id}:{self.split}x{self.gbps}:{self.protocol}"

    @property
    def mode_text(self) -> str:
        return f"{self.split} x {speed_text(self.gbps)} {_PROTOCOL_TITLES[self.protocol]} in a cage"

    @property
    def firmware(self) -> Firmware | None:
        """Its settings, or None if we have no source for them."""
        facts = _facts_by_nic().get(self.nic.id, FirmwareFacts())
        is_ethernet = self.protocol == "ethernet"
        if facts.needs_only_link_type and self.split == 1:
            return Firmware(pci_id=facts.pci_id, port_link_type=_LINK_TYPES[self.protocol])
        if is_ethernet and (self.split, self.gbps) in facts.ethernet_splits:
            settings = _cage_settings(self.protocol, ports=self.split, lanes=_CAGE_LANES, planes=0)
            return Firmware(pci_id=facts.pci_id, card_settings=tuple(settings))
        if facts.has_xdr and not is_ethernet and (self.split, self.gbps) == (1, _XDR_GBPS):
            settings = _cage_settings(self.protocol, ports=1, lanes=_XDR_LANES, planes=_XDR_PLANES)
            return Firmware(pci_id=facts.pci_id, card_settings=tuple(settings))
        if is_ethernet and self.split == 1 and self.gbps in facts.shipped_gbps:
            return Firmware()
        return None


def _cage_settings(protocol: Protocol, *, ports: int, lanes: int, planes: int) -> Iterator[str]:
    """Share the first `lanes` of a cage out among ports. Every lane is stated, so that an earlier split is undone."""
    for port in range(1, ports + 1):
        yield f"LINK_TYPE_P{port}={_LINK_TYPES[protocol]}"
    yield f"NUM_OF_PLANES_P1={planes}"
    yield f"NUM_OF_PF={ports}"
    for lane in range(_LOGICAL_LANES):
        port = lane * ports // lanes + 1 if lane < lanes else _UNUSED_LANE
        yield f"MODULE_SPLIT_M0[{lane}]={port:#x}"


def nic_uses(network: Network) -> list[NicUse]:
    """Group the links of a network's hosts by their NIC and its mode."""
    fabric = network.fabric
    rows = host_links(network)
    hosts = fabric.links.a[rows]
    nic_ids = [device.nic.id if device.nic else "" for device in fabric.devices]
    _, nic_by_device = np.unique(nic_ids, return_inverse=True)
    modes = fabric.port_mode[fabric.links.a_port[rows]]
    samples, group_by_link = distinct_rows(fabric.model_number[hosts], nic_by_device[hosts], modes)
    uses = []
    for group, row in enumerate(rows[samples].tolist()):
        host = fabric.devices[fabric.links.a[row]]
        assert host.nic
        mode = fabric.ports[fabric.links.a_port[row]].mode
        nics_in_cage = 1
        if network.name == NetworkName.GPU and isinstance(host.model, Server) and host.model.gpus_by_cage:
            nics_in_cage = len(host.model.gpus_by_cage[0])
        use = NicUse(
            nic=host.nic,
            protocol=fabric.protocol,
            split=mode.ports // nics_in_cage,
            gbps=mode.gbps,
            rows=rows[group_by_link == group],
        )
        uses.append(use)
    return uses
