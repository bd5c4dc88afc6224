"""Ways to damage a design. Each returns a new one."""

from dataclasses import replace

import numpy as np


def _replaced(owner, path, change):
    head, _, rest = path.partition(".")
    value = getattr(owner, head)
    return replace(owner, **{head: _replaced(value, rest, change) if rest else change(value)})


def changed(design, path, change):
    """Passes one field of the GPU network, such as `routing.routers.asn`, through a function."""
    return replace(design, networks={**design.networks, "gpu": _replaced(design.gpu_network, path, change)})


def with_cells(design, path, rows, value):
    def change(column):
        column = column.copy()
        column[rows] = value
        return column

    return changed(design, path, change)


def with_policy(design, switch, **fields):
    return changed(design, "lossless.policies", lambda old: {**old, switch: replace(old[switch], **fields)})


def with_model(design, **fields):
    """Changes the catalog entry of every switch."""

    def change(devices):
        return tuple(replace(d, model=d.model.model_copy(update=fields)) if d.nos else d for d in devices)

    return changed(design, "fabric.devices", change)


def with_upper_port(design, row, **fields):
    """Gives a link's upper end a changed copy of its port."""
    ports = design.fabric.ports
    port = replace(ports[design.fabric.links.b_port[row]], **fields)
    return with_cells(changed(design, "fabric.ports", lambda _: (*ports, port)), "fabric.links.b_port", row, len(ports))


def with_place(design, device, rack, unit):
    return replace(design, floor=replace(design.floor, places={**design.floor.places, device: (rack, unit)}))


def rows_between(design, lower, upper=""):
    """The links whose ends' names start like this."""
    names, links = np.array(design.fabric.names), design.fabric.links
    return np.flatnonzero(np.char.startswith(names, lower)[links.a] & np.char.startswith(names, upper)[links.b])
