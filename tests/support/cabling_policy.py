"""The `cabling` keys as typed, checked link by link and in the bill of materials."""

from typing import NamedTuple

import pytest

from fabricdesign.catalog import fit


class Cabled(NamedTuple):
    network: str
    tiers: str
    devices: tuple
    modes: tuple
    racks: tuple
    modules: tuple
    cable: object
    route_m: float
    length_m: float


def cabled_links(design):
    for name, network in design.networks.items():
        fabric, links, cables = network.fabric, network.fabric.links, network.cables
        for row in range(len(links)):
            devices = fabric.devices[links.a[row]], fabric.devices[links.b[row]]
            yield Cabled(
                name,
                ("server-leaf", "leaf-spine", "spine-core")[devices[0].tier],
                devices,
                (fabric.ports[links.a_port[row]].mode, fabric.ports[links.b_port[row]].mode),
                tuple(design.floor.rack_of(device.name) for device in devices),
                (cables.transceiver(cables.a_transceiver[row]), cables.transceiver(cables.b_transceiver[row])),
                cables.cable_parts[cables.part[row]],
                cables.route_m[row],
                cables.length_m[row],
            )


def _check_pin(design, link, pin):
    named = "devices" not in pin or {device.name for device in link.devices} & set(pin["devices"])
    if not named or link.network != pin.get("network", "gpu") or link.tiers != pin.get("links", link.tiers):
        return
    if pinned := design.spec.catalog.modules.get(pin["part"]):
        protocol = design.networks[link.network].fabric.protocol
        fitting = [not fit.transceiver_mismatch(pinned, mode, protocol) for mode in link.modes]
        assert any(fitting) and [module == pinned for module in link.modules] == fitting
    else:
        assert link.cable.id == pin["part"]


def check_policy(design, policy):
    for link in cabled_links(design):
        kind, (a, b) = getattr(link.cable, "kind", "fiber"), link.racks
        for module, device in zip(link.modules, link.devices, strict=True):
            assert not module or policy.get("fiber", module.fiber) == module.fiber
            assert not (module and module.linear) or device.model.id in policy.get("linear_optics", ())
        assert policy.get("copper", True) or kind in ("fiber", "AOC", "twisted pair")
        leaves = {"racks": a != b, "rows": a.row != b.row, None: False}[policy.get("structured")]
        if leaves and kind != "twisted pair":
            assert kind == "fiber" and link.cable.panel_connections == 2
        for pin in policy.get("pins", ()):
            _check_pin(design, link, pin)
    lines = [line for line in design.bom if line.kind in ("module", "cable")]
    parts = {line.part for line in lines}
    assert parts <= set(policy.get("allowed_parts", parts)) - set(policy.get("excluded_parts", ()))
    assert len({(line.part, line.length_m, line.part_number, line.note) for line in lines}) <= policy.get(
        "max_part_numbers", len(lines)
    )
    power_w = sum(line.quantity * line.unit_power_w for line in lines)
    assert power_w == pytest.approx(design.media.power_w)
    assert power_w <= 1000 * policy.get("max_kw", power_w) + 0.01
