"""What a design needs bought, with the ports and routes that decide what else would serve."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, Catalog, Part, PatchCable, PortMode
from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.catalog.parts import Accessory, Protocol
from fabricdesign.compiler.cabling.part_numbers import host_vendor
from fabricdesign.model import Design, Network
from fabricdesign.model.columns import components, distinct_rows, greatest


class Item(NamedTuple):
    """What is counted: a pair of cords is two of these."""

    part: str
    length_m: float | None = None

    def __str__(self) -> str:
        return f"{self.part} of {self.length_m:g} m" if self.length_m else self.part


class Socket(NamedTuple):
    mode: PortMode
    host: str
    maker: str
    module: str
    """Empty where the cable has its own plug."""


@dataclass(frozen=True)
class Need:
    kind: str
    item: Item
    count: int
    protocol: Protocol
    span: tuple[str, int] = ("", 0)
    """Its network, and a number for links that share no cage with others."""
    socket: Socket | None = None
    """A module's."""
    cords: tuple[tuple[str, float], ...] = ()
    """What plugs into that module, and how long."""
    ends: tuple[tuple[Socket, Socket], ...] = ()
    """A cable's."""
    route_m: float = 0
    cords_per_link: int = 1
    planned: Item | None = None
    """What the design has, where a quote changes the optics of a whole span."""

    @property
    def makers(self) -> set[str]:
        return {socket.maker for socket in (self.socket, *(own for pair in self.ends for own in pair)) if socket}


class Items:
    """One item for all the catalog's names of a thing."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._index = catalog, PartIndex(catalog)

    def part(self, id_: str) -> Part:
        part = self._index.by_id(id_)
        assert part, id_
        return part

    def of(self, part: Part, length_m: float | None) -> tuple[Item, int]:
        """The item, and how many of it make one of the part."""
        if isinstance(part, PatchCable) and part.cords > 1:
            for cord in self._catalog.cords.values():
                if cord.cords == 1 and _build(cord) == _build(part):
                    return Item(cord.id, length_m), part.cords
        if isinstance(part, Accessory) and part.part_number:
            for match in self._index.by_number(part.part_number):
                if isinstance(match.part, Cable) and match.copies == 1:
                    return Item(match.part.id, match.length_m), 1
        return Item(part.id, length_m), 1


def _build(cord: PatchCable) -> tuple[object, ...]:
    return cord.fiber, cord.grade, cord.head, cord.leg, cord.legs, cord.patch_m, cord.pinned, cord.polarity


def design_needs(design: Design, networks: Iterable[Network], items: Items) -> list[Need]:
    needs = []
    for network in networks:
        for line in design.bom:
            if line.network == network.name and line.kind in ("switch", "accessory"):
                item = items.of(items.part(line.part), None)[0]
                needs.append(Need(line.kind, item, line.quantity, network.fabric.protocol))
        needs += _media(network, items)
    return needs


def _media(network: Network, items: Items) -> Iterator[Need]:
    fabric, cables = network.fabric, network.cables
    module, count = np.concatenate([cables.a_transceiver, cables.b_transceiver]), len(fabric.links)
    makers = [host_vendor(device, network.sizing) for device in fabric.devices]
    maker, device = np.unique(makers, return_inverse=True)[1], fabric.end_device
    first, kind = distinct_rows(fabric.port_mode[fabric.end_port], fabric.model_number[device], maker[device], module)
    sockets = [
        Socket(
            fabric.ports[fabric.end_port[end]].mode,
            fabric.devices[device[end]].model.id,
            makers[device[end]],
            own.id if (own := cables.transceiver(module[end])) else "",
        )
        for end in first
    ]
    cage = distinct_rows(device, fabric.port_cage[fabric.end_port])[1]
    span = components(cage, np.tile(np.arange(count), 2), np.tile(fabric.link_tier, 2))[:count].tolist()
    cable = distinct_rows(cables.cable)[1]
    route_m = greatest(cable, cables.route_m, count)[cable].tolist()
    parts, lengths = cables.part.tolist(), cables.length_m.tolist()

    pairs, cords = defaultdict(set), defaultdict(set)
    for own_cable, a, b in zip(cable.tolist(), *kind.reshape(2, -1).tolist(), strict=True):
        pairs[own_cable].add((a, b))
    for end in np.flatnonzero(module >= 0).tolist():
        cords[int(cage[end])].add((parts[end % count], lengths[end % count]))

    cages = Counter(
        (span[end % count], int(kind[end]), tuple(sorted(cords[int(cage[end])])))
        for end in distinct_rows(cage)[0].tolist()
        if (own := cables.transceiver(module[end])) and not own.built_in
    )
    for (own_span, number, plugged), total in cages.items():
        socket, held = sockets[number], tuple((cables.cable_parts[part].id, length_m) for part, length_m in plugged)
        yield Need("module", Item(socket.module), total, fabric.protocol, (network.name, own_span), socket, held)
    runs = Counter(
        (span[row], parts[row], lengths[row], route_m[row], tuple(sorted(pairs[number])))
        for number, row in enumerate(distinct_rows(cable)[0].tolist())
    )
    for (own_span, part, length_m, longest_m, joined), total in runs.items():
        item, copies = items.of(cables.cable_parts[part], length_m)
        yield Need(
            "cable",
            item,
            total * copies,
            fabric.protocol,
            (network.name, own_span),
            ends=tuple((sockets[a], sockets[b]) for a, b in joined),
            route_m=longest_m,
            cords_per_link=copies,
        )
