"""The site, its racks and devices, and all that NetBox wants to exist before them."""

from __future__ import annotations

import json

from fabricdesign.catalog import Server, Switch
from fabricdesign.exports.cluster import Cluster, ExportFile, Output, Refusal
from fabricdesign.exports.netbox.batches import row_batches
from fabricdesign.exports.slugs import slugs

_LONGEST_NAME, _LONGEST_PART_NUMBER = 100, 50
_NO_MAKER = "Generic"
_COLORS = {"server": "4caf50", "leaf": "2196f3", "spine": "3f51b5", "core": "9c27b0", "storage": "ff9800"}
_OTHER_COLOR = "607d8b"


def _makers(models: dict[str, Server | Switch]) -> dict[str, str]:
    """By model. A maker that is written in two ways keeps the first."""
    spellings: dict[str, str] = {}
    names = {key: (model.vendor or _NO_MAKER)[:_LONGEST_NAME].strip() for key, model in models.items()}
    return {key: spellings.setdefault(name.lower(), name) for key, name in names.items()}


def _device_types(models: dict[str, Server | Switch], makers: dict[str, str]) -> Output:
    """With no interfaces: a cage's ports depend on how each device splits it."""
    entries = []
    for key, slug in slugs(models).items():
        model, number = models[key], models[key].part_number or ""
        if len(model.vendor or "") > _LONGEST_NAME:
            yield Refusal(key, f"its maker's name is cut to NetBox's {_LONGEST_NAME} characters")
        if len(number) > _LONGEST_PART_NUMBER:
            yield Refusal(key, f"its part number is left out: NetBox takes {_LONGEST_PART_NUMBER} characters")
            number = ""
        fields = {"manufacturer": makers[key], "model": key, "slug": slug, "u_height": model.rack_units}
        fields |= {"part_number": number, "description": model.description}
        lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
        entries.append("---\n" + "".join(lines))
    yield ExportFile("07-device-types.yaml", "".join(entries))


def equipment_files(cluster: Cluster) -> Output:
    site, nodes = cluster.design.name, cluster.nodes
    models = {node.device.model.id: node.device.model for node in nodes}
    makers = _makers(models)
    colors = {node.role: _COLORS.get(node.device.role, _OTHER_COLOR) for node in nodes}
    racks = (
        (
            *(site, rack.name, "active" if rack.kind == "existing" else "planned", 19, rack.units),
            f"Hall {rack.hall + 1} row {rack.row + 1} position {rack.column + 1}",
        )
        for rack in cluster.design.floor.racks
    )
    devices = (
        (
            *(node.name, node.role, makers[node.device.model.id], node.device.model.id, "planned", site),
            *(node.rack.name, node.unit, "front", node.device.nos, node.tenant, f"AS {node.asn}" * bool(node.asn)),
        )
        for node in nodes
    )
    yield from row_batches("01-sites", "name,slug,status", [(site, slugs([site])[site], "planned")])
    yield from row_batches("02-tenants", "name,slug", slugs(node.tenant for node in nodes if node.tenant).items())
    yield from row_batches("03-racks", "site,name,status,width,u_height,description", racks)
    yield from row_batches("04-manufacturers", "name,slug", slugs(makers.values()).items())
    yield from row_batches("05-device-roles", "name,slug,color", ((role, role, c) for role, c in colors.items()))
    yield from row_batches("06-platforms", "name,slug", slugs(n.device.nos for n in nodes if n.device.nos).items())
    yield from _device_types(models, makers)
    header = "name,role,manufacturer,device_type,status,site,rack,position,face,platform,tenant,description"
    yield from row_batches("08-devices", header, devices)
