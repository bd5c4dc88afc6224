"""What to buy for a network. Modules are counted by cage, and cables once however many links they carry."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import Assembly, Cable, Part, Switch
from fabricdesign.model import BomLine, Cables, Fabric, Ints, Sizing
from fabricdesign.model.columns import distinct_rows

# Usual practice, with at least one spare of every line.
_SPARE_PERCENT = {"switch": 2, "module": 3, "assembly": 3, "cord": 5}


def _spares(kind: str, quantity: int) -> int:
    return math.ceil(quantity * _SPARE_PERCENT[kind] / 100)


def bill_of_materials(sizing: Sizing, fabric: Fabric, cables: Cables) -> Iterator[BomLine]:
    network, nic_vendor = sizing.spec.network, sizing.spec.host.nic.vendor
    # A border router is the user's, so we don't know what its modules must be coded for.
    hosts = [
        (d.model.vendor if isinstance(d.model, Switch) else d.kind != "border" and nic_vendor) or ""
        for d in fabric.devices
    ]
    vendors, vendor = np.unique(hosts, return_inverse=True)
    yield from _switch_lines(network, fabric)
    yield from _module_lines(network, fabric, cables, vendors.tolist(), vendor)
    yield from _cable_lines(network, fabric, cables, vendors.tolist(), vendor)


def _switch_lines(network: str, fabric: Fabric) -> Iterator[BomLine]:
    models = {device.model.id: device.model for device in fabric.devices if isinstance(device.model, Switch)}
    for id_, count in Counter(device.model.id for device in fabric.switches).items():
        model = models[id_]
        amounts = count, _spares("switch", count), model.price_usd, model.power_w
        yield BomLine(
            network, "switch", id_, None, model.description, model.part_number or "", *amounts, _caution(model)
        )


def _caution(part: Part) -> str:
    return "part number unconfirmed" if "part_number" in part.unconfirmed else ""


def _ordering(part: Part, part_number: str | None, hosts: set[str]) -> tuple[str, str]:
    """Hosts may turn away plugs that are coded for another maker, so only the host maker's number is safe."""
    if part_number and hosts == {part.vendor}:
        return part_number, _caution(part)
    named = " and ".join(sorted(hosts - {""}))
    return "", "order by specification" + (f", coded for {named}" if named else "")


def _module_lines(network: str, fabric: Fabric, cables: Cables, vendors: list[str], vendor: Ints) -> Iterator[BomLine]:
    module = np.concatenate([cables.a_module, cables.b_module])
    cages = distinct_rows(fabric.end_device, fabric.port_cage[fabric.end_port])[0]
    cages = cages[module[cages] >= 0]
    first, kind = distinct_rows(module[cages], vendor[fabric.end_device[cages]])
    for end, count in zip(cages[first], np.bincount(kind).tolist(), strict=True):
        part = cables.modules[module[end]]
        if not part.built_in:
            part_number, note = _ordering(part, part.part_number, {vendors[vendor[fabric.end_device[end]]]})
            amounts = count, _spares("module", count), part.price_usd, part.power_w
            yield BomLine(network, "module", part.id, None, part.description, part_number, *amounts, note)


def _cable_ordering(part: Cable, length_m: float, hosts: set[str]) -> tuple[str, str]:
    if length_m not in part.lengths_m:
        return "", "made to length"
    part_number = part.part_numbers.get(length_m, part.part_number)
    if isinstance(part, Assembly) and part.kind != "twisted pair":
        part_number, note = _ordering(part, part_number, hosts)
    else:
        note = "" if part_number else "order by specification"
    if part_number and length_m not in part.part_numbers:
        note = "the part number is a family: order it in this length"
    return part_number or "", note


def _cable_lines(network: str, fabric: Fabric, cables: Cables, vendors: list[str], vendor: Ints) -> Iterator[BomLine]:
    rows = distinct_rows(cables.cable)[0]
    ends = vendor[fabric.links.a[rows]], vendor[fabric.links.b[rows]]
    first, kind = distinct_rows(cables.part[rows], cables.length_m[rows], *ends)
    counts: Counter[tuple[int, float, str, str]] = Counter()
    for index, count in zip(first, np.bincount(kind).tolist(), strict=True):
        part, length_m = int(cables.part[rows[index]]), float(cables.length_m[rows[index]])
        hosts = {vendors[end[index]] for end in ends}
        counts[part, length_m, *_cable_ordering(cables.cable_parts[part], length_m, hosts)] += count
    for (part, length_m, part_number, note), count in counts.items():
        cable = cables.cable_parts[part]
        spares = _spares("assembly" if isinstance(cable, Assembly) else "cord", count)
        amounts = count, spares, cable.price_at(length_m), cable.total_power_w
        yield BomLine(network, "cable", cable.id, length_m, cable.description, part_number, *amounts, note)
