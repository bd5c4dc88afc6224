"""The cables and transceivers of a network's links, with the numbers on their boxes, which `link_view.js` shows."""

from __future__ import annotations

from fabricdesign.catalog import Catalog, PatchCable
from fabricdesign.catalog.fit import links_per_connector
from fabricdesign.model import Ints, Network
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.ordering.box_numbers import cable_box_numbers, patch_box_numbers, transceiver_box_numbers
from fabricdesign.report.html.explorer.packing import JsonObject
from fabricdesign.report.html.lengths import medium_name
from fabricdesign.units import speed_text


def link_media(network: Network, catalog: Catalog) -> tuple[list[JsonObject], Ints]:
    """List the few ways in which the links are made, and give each link's as an index into them."""
    fabric = network.fabric
    cables = network.cables
    link_count = len(fabric.links)
    cable_numbers = cable_box_numbers(network)
    patch_numbers = patch_box_numbers(network, catalog)
    transceiver_numbers = transceiver_box_numbers(network)
    _, kind_of_end = distinct_rows(cables.end_transceiver, transceiver_numbers.index, fabric.port_mode[fabric.end_port])
    sample_links, media_of_link = distinct_rows(
        fabric.links.speed_gbps,
        cables.part,
        cables.length_m,
        cable_numbers.index,
        kind_of_end[:link_count],
        kind_of_end[link_count:],
    )

    media: list[JsonObject] = []
    for link in sample_links.tolist():
        part = cables.cable_parts[cables.part[link]]
        ends = (link, link + link_count)
        media.append(
            {
                "speed": speed_text(int(fabric.links.speed_gbps[link])),
                "length": f"{cables.length_m[link]:.10g} m",
                "medium": medium_name(part),
                "part": part.id,
                "number": cable_numbers.values[cable_numbers.index[link]],
                "patch_number": patch_numbers.values[patch_numbers.index[link]],
                "cords": part.cords if isinstance(part, PatchCable) else 1,
                "is_trunk": isinstance(part, PatchCable) and part.trunk,
                "transceivers": [
                    _transceiver(network, end, transceiver_numbers.values[transceiver_numbers.index[end]])
                    for end in ends
                ],
            }
        )
    return media, media_of_link


def _transceiver(network: Network, end: int, box_number: str) -> JsonObject | None:
    """Describe the transceiver at a link end. A cable with its own plugs has none."""
    fabric = network.fabric
    transceiver = network.cables.transceiver(int(network.cables.end_transceiver[end]))
    if transceiver is None:
        return None
    return {
        "part": transceiver.id,
        "number": box_number,
        "is_built_in": bool(transceiver.built_in),
        "connector": transceiver.connector,
        "connectors": transceiver.connectors,
        "links_per_connector": links_per_connector(transceiver, fabric.ports[fabric.end_port[end]].mode),
    }
