"""Ways to damage a design. Each returns a new one."""

from dataclasses import replace

import numpy as np

from fabricdesign.enums import NetworkName


def _replaced(owner, path, change):
    field, _, rest = path.partition(".")
    value = getattr(owner, field)
    new_value = _replaced(value, rest, change) if rest else change(value)
    return replace(owner, **{field: new_value})


def changed(design, path, change):
    """Pass one field of the GPU network, such as `routing.routers.asn`, through a function."""
    network = _replaced(design.gpu_network, path, change)
    return replace(design, networks={**design.networks, NetworkName.GPU: network})


def with_cells(design, path, rows, value):
    """Overwrite some rows of one of the GPU network's columns, such as `cables.length_m`."""

    def change(column):
        column = column.copy()
        column[rows] = value
        return column

    return changed(design, path, change)


def with_policy(design, switch, **fields):
    """Change one switch's QoS policy."""
    return changed(design, "lossless.policies", lambda old: {**old, switch: replace(old[switch], **fields)})


def with_model(design, **fields):
    """Change the catalog entry of every switch."""

    def with_changed_model(device):
        if not device.nos:
            return device
        return replace(device, model=device.model.model_copy(update=fields))

    return changed(design, "fabric.devices", lambda devices: tuple(map(with_changed_model, devices)))


def with_upper_port(design, row, **fields):
    """Give a link's upper end a changed copy of its port."""
    ports = design.fabric.ports
    new_port = replace(ports[design.fabric.links.b_port[row]], **fields)
    with_new_port = changed(design, "fabric.ports", lambda _: (*ports, new_port))
    return with_cells(with_new_port, "fabric.links.b_port", row, len(ports))


def with_place(design, device, rack, unit):
    """Move a device to this rack index and rack unit."""
    places = {**design.floor.places, device: (rack, unit)}
    return replace(design, floor=replace(design.floor, places=places))


def rows_between(design, lower, upper=""):
    """List the links whose lower and upper devices have names that start like this."""
    names = np.array(design.fabric.names)
    links = design.fabric.links
    return np.flatnonzero(np.char.startswith(names, lower)[links.a] & np.char.startswith(names, upper)[links.b])
