"""Lists what to buy for a network. Transceivers are counted by cage, and a cable once however many links it carries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Catalog, PatchCable, Switch, Transceiver
from fabricdesign.catalog.parts import Accessory, Priced
from fabricdesign.enums import BomNetwork, PriceBasis
from fabricdesign.intent import Spec
from fabricdesign.model import BomLine, Fabric, Ints, Network
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.ordering.part_numbers import (
    OrderedAs,
    accessory_ordering,
    cable_ordering,
    host_vendor,
    switch_ordering,
    transceiver_ordering,
)
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class CountedPart:
    """A line of the bill of materials, before its price and spares are added."""

    kind: str
    part: Priced
    quantity: int
    ordered_as: OrderedAs
    unit_power_w: float = 0
    length_m: float | None = None
    is_included: bool = False
    """Whether other lines hold it, so that it is not ordered."""


class _HostVendors(NamedTuple):
    """The vendors for which a network's plugs must be coded."""

    names: list[str]
    of_device: Ints
    """Each device's vendor, as an index into `names`."""


def link_parts(spec: Spec, network: Network) -> list[CountedPart]:
    """Count a network's switches, transceivers, cables and their accessories, in that order."""
    vendor_by_device = [host_vendor(device) for device in network.fabric.devices]
    vendor_names, vendor_of_device = np.unique(vendor_by_device, return_inverse=True)
    vendors = _HostVendors(vendor_names.tolist(), vendor_of_device)
    main_parts = [*_switches(spec, network.fabric), *_transceivers(network, vendors), *_cables(network, vendors)]
    return [*main_parts, *_accessories(spec.catalog, main_parts)]


def bom_line(spec: Spec, network: BomNetwork, counted: CountedPart) -> BomLine:
    """Price a counted part. Its spares are added once all lines are known."""
    part = counted.part
    price = spec.prices.of(part, counted.length_m)
    line = BomLine(
        network=network,
        kind=counted.kind,
        part=part.id,
        length_m=counted.length_m,
        description=part.description,
        part_number=counted.ordered_as.part_number,
        quantity=counted.quantity,
        spares=0,
        unit_price=price,
        unit_power_w=counted.unit_power_w,
        note=counted.ordered_as.note,
        coded_for=counted.ordered_as.coded_for,
        price_basis=spec.prices.basis(part, counted.length_m),
    )
    if counted.is_included:
        return replace(line, unit_price=0, included_price=price, price_basis=PriceBasis.INCLUDED)
    return line


def counted_transceiver(part: Transceiver, host_vendor: str, quantity: int) -> CountedPart:
    ordered_as = transceiver_ordering(part, host_vendor)
    return CountedPart(kind="module", part=part, quantity=quantity, ordered_as=ordered_as, unit_power_w=part.power_w)


def counted_cable(part: PatchCable, length_m: float) -> CountedPart:
    ordered_as = cable_ordering(part, length_m, set())
    return CountedPart(kind="cable", part=part, quantity=1, ordered_as=ordered_as, length_m=length_m)


def counted_accessory(part: Accessory, quantity: int, note: str = "") -> CountedPart:
    """Count an accessory of any kind. The note follows what its ordering has to say."""
    ordered_as = accessory_ordering(part)
    ordered_as = ordered_as._replace(note="; ".join(filter(None, (ordered_as.note, note))))
    return CountedPart(kind=part.kind, part=part, quantity=quantity, ordered_as=ordered_as)


def _switches(spec: Spec, fabric: Fabric) -> Iterator[CountedPart]:
    model_by_id = {device.model.id: device.model for device in fabric.devices if isinstance(device.model, Switch)}
    for model_id, count in Counter(switch.model.id for switch in fabric.switches).items():
        model = model_by_id[model_id]
        ordered_as = switch_ordering(model, spec.intent.site.airflow)
        yield CountedPart(kind="switch", part=model, quantity=count, ordered_as=ordered_as, unit_power_w=model.power_w)


def _transceivers(network: Network, vendors: _HostVendors) -> Iterator[CountedPart]:
    """Count the cages by their transceiver and their host's vendor. Built-in optics are not bought."""
    fabric = network.fabric
    cables = network.cables
    end_transceiver = cables.end_transceiver
    # One link end stands for each cage, and cages without a transceiver are dropped.
    cage_ends = fabric.cages.first_end
    cage_ends = cage_ends[end_transceiver[cage_ends] >= 0]
    transceiver = end_transceiver[cage_ends]
    vendor = vendors.of_device[fabric.end_device[cage_ends]]
    examples, kind = distinct_rows(transceiver, vendor)
    for cage, count in zip(examples, np.bincount(kind).tolist(), strict=True):
        part = cables.transceivers[transceiver[cage]]
        if part.built_in:
            continue
        ordered_as = transceiver_ordering(part, vendors.names[vendor[cage]])
        yield CountedPart(kind="module", part=part, quantity=count, ordered_as=ordered_as, unit_power_w=part.power_w)


def _cables(network: Network, vendors: _HostVendors) -> Iterator[CountedPart]:
    """Count the cables by part, length and how they are ordered."""
    links = network.fabric.links
    cables = network.cables
    # One link stands for each cable.
    rows, _ = distinct_rows(cables.cable)
    part = cables.part[rows]
    length_m = cables.length_m[rows]
    a_vendor = vendors.of_device[links.a[rows]]
    b_vendor = vendors.of_device[links.b[rows]]
    examples, kind = distinct_rows(part, length_m, a_vendor, b_vendor)
    # Cables between different vendors' hosts may still be ordered alike, and are then one line.
    count_by_line: Counter[tuple[int, float, OrderedAs]] = Counter()
    for cable, count in zip(examples, np.bincount(kind).tolist(), strict=True):
        host_vendors = {vendors.names[a_vendor[cable]], vendors.names[b_vendor[cable]]}
        ordered_as = cable_ordering(cables.cable_parts[part[cable]], float(length_m[cable]), host_vendors)
        count_by_line[int(part[cable]), float(length_m[cable]), ordered_as] += count
    for (part_index, line_length_m, ordered_as), count in count_by_line.items():
        yield CountedPart(
            kind="cable",
            part=cables.cable_parts[part_index],
            quantity=count,
            ordered_as=ordered_as,
            unit_power_w=cables.cable_parts[part_index].total_power_w,
            length_m=line_length_m,
        )


def _accessories(catalog: Catalog, main_parts: Iterable[CountedPart]) -> Iterator[CountedPart]:
    """Count what the other parts need with them, such as a trunk's adapters."""
    count_by_id: Counter[str] = Counter()
    for counted in main_parts:
        for accessory_id, per_part in getattr(counted.part, "accessories", {}).items():
            count_by_id[accessory_id] += per_part * counted.quantity
    for accessory_id, count in count_by_id.items():
        part = catalog.accessories[accessory_id]
        ordered_as = accessory_ordering(part)
        yield CountedPart(kind="accessory", part=part, quantity=count, ordered_as=ordered_as)
