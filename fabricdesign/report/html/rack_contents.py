"""Says what each rack holds besides GPU servers, in a few words and in a code that fits the narrowest drawing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Device
from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import GREEN, OLIVE, ROSE, SAND, TEAL, WINE, Paint


class Equipment(NamedTuple):
    """A kind of thing that stands in racks."""

    code: str
    word: str
    description: str


_LEAVES = Equipment("L", "leaves", "GPU leaves")
_SPINES = Equipment("S", "spines", "GPU spines")
_CORES = Equipment("C", "cores", "GPU cores")
_FRONTEND = Equipment("F", "front end", "front-end switches")
_BORDER = Equipment("B", "border", "border routers")
_STORAGE = Equipment("D", "storage", "storage nodes")
_MANAGEMENT = Equipment("M", "mgmt", "management switches")
EQUIPMENT = (_LEAVES, _SPINES, _CORES, _FRONTEND, _BORDER, _STORAGE, _MANAGEMENT)
_GPU_SWITCHES = {"leaf": _LEAVES, "spine": _SPINES, "core": _CORES}
_OTHER_HOSTS = {"border": _BORDER, "storage": _STORAGE}

_LEAF_RACK = "leaf rack"
_SPINE_RACK = "spine rack"
_CORE_RACK = "core rack"
_RACK_OF_SEVERAL_TIERS = "rack of several tiers"
_FRONTEND_RACK = "front-end rack"
_MANAGEMENT_RACK = "management rack"
NETWORK_RACK_PAINTS: dict[str, Paint] = {
    _LEAF_RACK: TEAL,
    _SPINE_RACK: WINE,
    _CORE_RACK: OLIVE,
    _RACK_OF_SEVERAL_TIERS: ROSE,
    _FRONTEND_RACK: GREEN,
    _MANAGEMENT_RACK: SAND,
}
_RACK_OF_ONE_TIER = {_LEAVES: _LEAF_RACK, _SPINES: _SPINE_RACK, _CORES: _CORE_RACK}


@dataclass(frozen=True, kw_only=True)
class RackContents:
    """What one rack holds."""

    equipment: tuple[Equipment, ...]
    planes: tuple[int, ...]
    """The planes of its GPU switches, from 1, if the fabric has several."""
    has_gpu_servers: bool

    @property
    def code(self) -> str:
        """A letter for each kind of equipment, and the planes after those of the GPU fabric, as in `LS2F`."""
        gpu = [each.code for each in self.equipment if each in _RACK_OF_ONE_TIER]
        others = [each.code for each in self.equipment if each not in _RACK_OF_ONE_TIER]
        return "".join([*gpu, self._planes_text, *others])

    @property
    def words(self) -> list[str]:
        """The same in words, as in `["leaves p2", "front end"]`."""
        planes = f" p{self._planes_text}" if self.planes else ""
        return [each.word + planes if each in _RACK_OF_ONE_TIER else each.word for each in self.equipment]

    @property
    def has_switches(self) -> bool:
        """Whether it holds switches of the GPU fabric or the front end."""
        return any(each in _RACK_OF_ONE_TIER or each == _FRONTEND for each in self.equipment)

    @property
    def _planes_text(self) -> str:
        return ",".join(map(str, self.planes))

    @property
    def network_rack_kind(self) -> str | None:
        """A key of `NETWORK_RACK_PAINTS`, or None for a rack of servers or storage."""
        if self.has_gpu_servers or _STORAGE in self.equipment:
            return None
        tiers = [each for each in self.equipment if each in _RACK_OF_ONE_TIER]
        if len(tiers) > 1:
            return _RACK_OF_SEVERAL_TIERS
        if tiers:
            return _RACK_OF_ONE_TIER[tiers[0]]
        return _MANAGEMENT_RACK if self.equipment == (_MANAGEMENT,) else _FRONTEND_RACK


def contents_by_rack(design: Design) -> dict[str, RackContents]:
    """Sum up every rack, by its name."""
    floor = design.floor
    equipment: dict[str, set[Equipment]] = defaultdict(set)
    for device, kind in _equipment(design):
        equipment[floor.rack_of(device.name).name].add(kind)

    plane_count = design.spec.fabric.planes
    planes: dict[str, set[int]] = defaultdict(set)
    if plane_count > 1:
        for switch in design.fabric.switches:
            planes[floor.rack_of(switch.name).name].add(switch.plane % plane_count + 1)

    server_racks = {floor.rack_of(server.name).name for server in design.fabric.servers}
    contents = {}
    for rack in floor.racks:
        held = equipment[rack.name]
        # Management switches stand all over the floor, so they are named only where there is nothing else.
        if len(held) > 1 or rack.name in server_racks:
            held = held - {_MANAGEMENT}
        contents[rack.name] = RackContents(
            equipment=tuple(each for each in EQUIPMENT if each in held),
            planes=tuple(sorted(planes[rack.name])),
            has_gpu_servers=rack.name in server_racks,
        )
    return contents


def _equipment(design: Design) -> Iterator[tuple[Device, Equipment]]:
    for switch in design.fabric.switches:
        yield switch, _GPU_SWITCHES[switch.role]
    if frontend := design.networks.get(NetworkName.FRONTEND):
        for device in frontend.fabric.devices:
            if device.tier != SERVER:
                yield device, _FRONTEND
            elif device.role in _OTHER_HOSTS:
                yield device, _OTHER_HOSTS[device.role]
    if management := design.networks.get(NetworkName.MANAGEMENT):
        for switch in management.fabric.switches:
            yield switch, _MANAGEMENT
