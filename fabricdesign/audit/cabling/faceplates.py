"""Every name that a switch's front ports go by, planned or free."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.catalog.port_names import switch_port_name
from fabricdesign.configs.sonic.skus import breakout_for
from fabricdesign.exports.subnets import port_number
from fabricdesign.importers import port_key
from fabricdesign.model import Device, Port


def _sonic_aliases(model: Switch, port: Port) -> Iterator[str]:
    """LLDP sends these in place of the port's name."""
    mode, cage, slot = port.mode, port.cage, port.slot
    skus = (model.sonic, *model.sonic.other_skus) if model.sonic else ()
    breakout = next(filter(None, (breakout_for(sku, mode.ports, mode.gbps) for sku in skus)), None)
    lanes = min((breakout and breakout.lanes) or mode.cage.lanes, mode.cage.lanes) // mode.ports
    yield f"etp{cage}{chr(ord('a') + slot) * (mode.ports > 1)}"
    yield f"Ethernet{cage}/{slot * lanes + 1}"


def _other_names(device: Device, port: Port, per_cage: int) -> Iterator[str]:
    model = device.model
    assert isinstance(model, Switch)
    if model.protocol == "infiniband":
        if port.mode.ports <= per_cage:
            yield str(port_number(port, per_cage))
        if port.name.startswith("IB1/"):
            yield port.name.removeprefix("IB")
            yield port.name.removeprefix("IB1/")
    elif device.nos == "sonic":
        yield from _sonic_aliases(model, port)
    elif device.nos == "broadcom-sonic":
        yield f"Eth1/{port.cage}" + f"/{port.slot + 1}" * (port.mode.ports > 1)


def faceplate(device: Device, planned: Collection[Port]) -> dict[str, Port]:
    """By `port_key`. A name means the planned port first, and else a free one in the switch's commonest mode."""
    model = device.model
    assert isinstance(model, Switch)
    modes: list[PortMode] = [mode for mode, _ in Counter(port.mode for port in planned).most_common()]
    per_cage, ports = max((mode.ports for mode in modes), default=1), list(planned)
    for mode in dict.fromkeys([*modes, *model.port_modes(), *model.uplink_modes()]):
        for ordinal in range(model.cages_for(mode) // mode.cages_taken * mode.ports):
            cage, slot = mode.place(ordinal)
            ports.append(Port(switch_port_name(device.nos, cage, slot, mode), cage, slot, mode))
    names: dict[str, Port] = {}
    for port in ports:
        first = names.setdefault(port_key(port.name), port)
        for name in _other_names(device, port, per_cage):
            names.setdefault(port_key(name), first)
    return names
