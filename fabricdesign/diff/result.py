"""The result of `diff`. Its fields are those of `diff --format json`, and a promise to other programs."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

from fabricdesign.diff.figures import FigureChanges
from fabricdesign.diff.step_result import BisectionFloor, SwitchOutage, WorkStep
from fabricdesign.diff.work_row import CableAction, CableWorkRow
from fabricdesign.enums import NetworkName, PriceBasis
from fabricdesign.output.json_text import Json, JsonName
from fabricdesign.records import dataclass
from fabricdesign.report.findings import FindingResult


@dataclass(frozen=True, kw_only=True)
class DiffSide:
    """One of the two designs."""

    path: str
    """The intent or bundle, as it was given."""
    name: str
    """The design's name."""
    verdict: str
    """The verdict of its review: `pass` or `fail`."""
    currency: str
    """The currency of its prices."""
    prices: PriceBasis
    """Whether its prices are estimates, come from the price list, or are a mix of both."""
    notices: tuple[str, ...]
    """Where a bundle's files are not what it gives today. The new side also has the changes that no list shows."""


@dataclass(frozen=True, kw_only=True)
class FindingChanges:
    """The findings that only one design has, told apart by rule, subject and severity."""

    new: tuple[FindingResult, ...]
    """The findings of the new design alone."""
    gone: tuple[FindingResult, ...]
    """The findings of the old design alone."""


@dataclass(frozen=True, kw_only=True)
class PartsLine:
    """One part, in one length, over all networks."""

    kind: str
    """Its kind, as in bom.csv."""
    part: str
    """The part's id in the catalog."""
    length_m: float | None
    """A cable's length."""
    description: str
    """The part's description in the catalog."""
    part_number: str
    """The vendor's ordering number, or empty where the line is a specification to be quoted."""
    note: str
    """What to know when ordering it."""
    quantity: int
    """How many, spares apart."""
    spares: int
    """How many spares."""
    unit_price: float
    """The price of one."""
    price_basis: PriceBasis
    """Whether that price is an estimate or comes from the price list, or is 0 because the line is `unpriced` or
    `included`."""
    cost: Annotated[float, Json.HIDDEN]
    """What the line costs, spares apart."""
    coded_for: Annotated[str, Json.HIDDEN]
    """The vendors whose hosts its plugs must be coded for."""


@dataclass(frozen=True, kw_only=True)
class PartsList:
    """The parts that one design has more of than the other, at that design's prices."""

    currency: str
    """The currency of these amounts."""
    prices: PriceBasis
    """Whether the prices are estimates, come from the price list, or are a mix of both."""
    cost: float
    """What the parts cost, spares apart."""
    estimated_cost: float
    """The part of `cost` that rests on estimated prices."""
    spares_cost: float
    """What the spares cost."""
    unpriced_lines: int
    """How many of the lines have no price, and so are in none of these amounts."""
    lines: tuple[PartsLine, ...]
    """The parts: switches first, and licenses and support last."""


@dataclass(frozen=True, kw_only=True)
class RackChanges:
    """The racks that only one design has."""

    added: tuple[str, ...]
    """The names of the new design's."""
    removed: tuple[str, ...]
    """The names of the old design's."""


class DeviceChangeKind(StrEnum):
    """One way in which a device differs."""

    ADDED = "added"
    """Only the new design has it."""
    REMOVED = "removed"
    """Only the old design has it."""
    REPLACED = "replaced"
    """It is another model, or a server with another NIC in the GPU fabric."""
    MOVED = "moved"
    """It is in another rack, or its rack stands in another row or position."""
    SHIFTED = "shifted"
    """It is in another unit of the same rack."""
    REINSTALLED = "reinstalled"
    """It is the same switch with another OS."""


@dataclass(frozen=True, kw_only=True, slots=True)
class InstalledDevice:
    """What a device is in one design, and where it stands."""

    role: str
    """Its role, such as `server` or `leaf`."""
    model: str
    """Its model's id in the catalog."""
    nic: str
    """A GPU server's NIC for the GPU fabric, or empty for other devices."""
    protocol: str
    """A switch's protocol, or empty for a host."""
    nos: str
    """A switch's OS, or empty for a host."""
    rack: str
    """The name of its rack."""
    row: int
    """The row of its rack, from 1."""
    position: int
    """The position of its rack in that row, from 1."""
    unit: int
    """Its lowest rack unit."""

    @property
    def hardware(self) -> tuple[str, str, str]:
        """All that can't change without replacing the device."""
        return self.model, self.nic, self.protocol

    @property
    def rack_location(self) -> tuple[str, int, int]:
        """The rack and where it stands, since a rack may keep its name and not its place."""
        return self.rack, self.row, self.position


@dataclass(frozen=True, kw_only=True, slots=True)
class DeviceChange:
    """A device that differs."""

    name: str
    """The device's name, by which it is known in both designs."""
    changes: tuple[DeviceChangeKind, ...]
    """The ways in which it differs."""
    old: InstalledDevice | None
    """The device in the old design, or null if it is added."""
    new: InstalledDevice | None
    """The device in the new design, or null if it is removed."""


@dataclass(frozen=True, kw_only=True)
class DeviceChanges:
    """The devices that differ."""

    totals: dict[DeviceChangeKind, int]
    """How many devices have each kind of change."""
    rows: tuple[DeviceChange, ...]
    """Each device that differs."""


@dataclass(frozen=True, kw_only=True)
class LinksBetweenTiers:
    """An action's links between two tiers of one network."""

    network: NetworkName
    """The network's name."""
    tiers: str
    """The roles of the links' ends, as in `leaf-spine`."""
    links: int
    """How many links."""


@dataclass(frozen=True, kw_only=True)
class ReuseCounts:
    """Where an action's cables or transceivers come from, or for `remove` what becomes of them."""

    keep: int
    """How many stay in their cage, or with one of their links."""
    recover: int
    """How many are taken out and serve elsewhere."""
    buy: Annotated[int | None, Json.OPTIONAL] = None
    """How many are bought, for every action but `remove`."""
    left_over: Annotated[int | None, Json.OPTIONAL] = None
    """How many are left over, for `remove`."""


@dataclass(frozen=True, kw_only=True)
class ActionTotals:
    """All the work of one action. A part that two actions share counts in both."""

    links: int
    """How many links it concerns."""
    by_tiers: tuple[LinksBetweenTiers, ...]
    """Those links, by network and tiers."""
    cables: ReuseCounts
    """Their cables."""
    transceivers: Annotated[ReuseCounts, JsonName("modules")]
    """Their transceivers."""


@dataclass(frozen=True, kw_only=True)
class CableChanges:
    """The work on cables. Its rows are in no order that keeps traffic flowing; `steps` gives them one."""

    untouched_links: int
    """How many links need no work."""
    totals: dict[CableAction, ActionTotals]
    """The totals of each action."""
    rows: tuple[CableWorkRow, ...]
    """Each link that differs, action by action."""


class AddressKind(StrEnum):
    """What kind of number an address is."""

    ASN = "asn"
    LOOPBACK = "loopback"
    LINK = "link"


class AddressChangeKind(StrEnum):
    """How an address differs."""

    CHANGED = "changed"
    REMOVED = "removed"
    ADDED = "added"


@dataclass(frozen=True, kw_only=True)
class AddressChange:
    """An ASN, loopback or link address that differs."""

    change: AddressChangeKind
    """Whether it changes, goes or comes."""
    kind: AddressKind
    """Whether it is an ASN, a loopback or a link address."""
    network: NetworkName
    """The network that it belongs to."""
    device: str
    """The device that has it."""
    port: str | None
    """The port that a link address belongs to."""
    old: str | int | None
    """Its value in the old design, or null if it is added."""
    new: str | int | None
    """Its value in the new design, or null if it is removed."""


@dataclass(frozen=True, kw_only=True)
class AddressChanges:
    """The addresses that differ."""

    totals: dict[AddressKind, dict[AddressChangeKind, int]]
    """How many of each kind change, go and come."""
    rows: tuple[AddressChange, ...]
    """Each address that differs, with those that change first."""


@dataclass(frozen=True, kw_only=True)
class FileChanges:
    """The paths that differ under `configs/`, `hosts/`, `telemetry/`, `exports/` and `provisioning/`."""

    changed: tuple[str, ...]
    """The files that both designs have, with different content."""
    removed: tuple[str, ...]
    """The files of the old design alone."""
    added: tuple[str, ...]
    """The files of the new design alone."""


@dataclass(frozen=True, kw_only=True)
class DesignDiff:
    """All that it takes to turn one design into another, over all networks."""

    old: DiffSide
    """The design to start from."""
    new: DiffSide
    """The design to arrive at."""
    same_build: bool
    """Whether parts, devices, cables, addresses and files are all the same, though prices may differ."""
    figures: FigureChanges
    """The main figures of both reviews."""
    findings: FindingChanges
    """The findings that come and go."""
    buy: PartsList
    """The new bill of materials less the old one, at the new prices."""
    left_over: PartsList
    """The old bill of materials less the new one, at the old prices, which are no resale value."""
    racks: RackChanges
    """The racks that come and go."""
    devices: DeviceChanges
    """The devices that differ."""
    cables: CableChanges
    """The work on cables."""
    addresses: AddressChanges
    """The ASNs, loopbacks and link addresses that differ."""
    files: FileChanges
    """The config files that differ."""
    patches: dict[str, str]
    """A unified diff for each path that `--show` names and that differs."""
    bisection_floor: BisectionFloor
    """The bisection that the steps are to keep."""
    outage: str | None
    """A change to a whole network that stops its traffic whatever the steps state, or null if there is none."""
    steps: tuple[WorkStep, ...]
    """The work in the order to do it. No step needs a port or a part that a later one frees."""
    switch_outages: tuple[SwitchOutage, ...] | None = None
    """The switches that need an outage, whatever the steps state. Only `--work-order` works it out; else it is null."""
