"""What to buy for a network. Modules are counted by cage, and cables once however many links they carry."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import DirectAttachCable, PatchCable, Switch, Transceiver
from fabricdesign.catalog.parts import Accessory, Priced
from fabricdesign.compiler.cabling.part_numbers import (
    BY_SPECIFICATION,
    cable_ordering,
    caution,
    host_vendor,
    plug_ordering,
)
from fabricdesign.intent import Spec
from fabricdesign.model import BomLine, Cables, Fabric, Ints, Sizing
from fabricdesign.model.columns import distinct_rows

# Usual practice, with at least one spare of every line.
_SPARE_PERCENT: dict[type, int] = {Switch: 2, Transceiver: 3, DirectAttachCable: 3, PatchCable: 5, Accessory: 5}


class _Item(NamedTuple):
    kind: str
    part: Priced
    length_m: float | None
    quantity: int
    power_w: float
    part_number: str
    note: str


def bill_of_materials(spec: Spec, sizing: Sizing, fabric: Fabric, cables: Cables) -> Iterator[BomLine]:
    network, hosts = sizing.spec.network, [host_vendor(device, sizing) for device in fabric.devices]
    vendors, vendor = np.unique(hosts, return_inverse=True)
    needed = [
        *_switches(fabric),
        *_modules(fabric, cables, vendors.tolist(), vendor),
        *_cables(fabric, cables, vendors.tolist(), vendor),
    ]
    accessories: Counter[str] = Counter()
    for item in needed:
        accessories.update({id_: each * item.quantity for id_, each in getattr(item.part, "accessories", {}).items()})
    for id_, count in accessories.items():
        part = spec.catalog.accessories[id_]
        needed.append(
            _Item(
                "accessory", part, None, count, 0, part.part_number or "", "" if part.part_number else BY_SPECIFICATION
            )
        )
    for kind, own, length_m, quantity, power_w, part_number, note in needed:
        spares = math.ceil(quantity * _SPARE_PERCENT[type(own)] / 100)
        price, basis = spec.prices.of(own, length_m), spec.prices.basis(own, length_m)
        yield BomLine(
            network=network,
            kind=kind,
            part=own.id,
            length_m=length_m,
            description=own.description,
            part_number=part_number,
            quantity=quantity,
            spares=spares,
            unit_price=price,
            unit_power_w=power_w,
            note=note,
            price_basis=basis,
        )


def _switches(fabric: Fabric) -> Iterator[_Item]:
    models = {device.model.id: device.model for device in fabric.devices if isinstance(device.model, Switch)}
    for id_, count in Counter(device.model.id for device in fabric.switches).items():
        model = models[id_]
        yield _Item("switch", model, None, count, model.power_w, model.part_number or "", caution(model))


def _modules(fabric: Fabric, cables: Cables, vendors: list[str], vendor: Ints) -> Iterator[_Item]:
    module = np.concatenate([cables.a_transceiver, cables.b_transceiver])
    cages = distinct_rows(fabric.end_device, fabric.port_cage[fabric.end_port])[0]
    cages = cages[module[cages] >= 0]
    first, kind = distinct_rows(module[cages], vendor[fabric.end_device[cages]])
    for end, count in zip(cages[first], np.bincount(kind).tolist(), strict=True):
        part = cables.transceivers[module[end]]
        if not part.built_in:
            part_number, note = plug_ordering(part, part.part_number, {vendors[vendor[fabric.end_device[end]]]})
            yield _Item("module", part, None, count, part.power_w, part_number, note)


def _cables(fabric: Fabric, cables: Cables, vendors: list[str], vendor: Ints) -> Iterator[_Item]:
    rows = distinct_rows(cables.cable)[0]
    ends = vendor[fabric.links.a[rows]], vendor[fabric.links.b[rows]]
    first, kind = distinct_rows(cables.part[rows], cables.length_m[rows], *ends)
    counts: Counter[tuple[int, float, str, str]] = Counter()
    for index, count in zip(first, np.bincount(kind).tolist(), strict=True):
        part, length_m = int(cables.part[rows[index]]), float(cables.length_m[rows[index]])
        hosts = {vendors[end[index]] for end in ends}
        counts[part, length_m, *cable_ordering(cables.cable_parts[part], length_m, hosts)] += count
    for (part, length_m, part_number, note), count in counts.items():
        cable = cables.cable_parts[part]
        yield _Item("cable", cable, length_m, count, cable.total_power_w, part_number, note)
