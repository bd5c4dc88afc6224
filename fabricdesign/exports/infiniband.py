"""Prints the files that stand in place of switch configs on InfiniBand."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.exports.subnets import subnet_views
from fabricdesign.model import Design
from fabricdesign.resources import template_environment

_FILES = ("opensm.conf.in", "partitions.conf.in", "planned.txt", "fill-guids.sh")


def infiniband_files(design: Design) -> Iterator[tuple[str, str]]:
    """Relative path and text. Nothing on Ethernet."""
    if design.fabric.protocol != "infiniband":
        return
    environment = template_environment()
    for subnet in subnet_views(design):
        folder = f"subnet{subnet.number}/" if design.fabric.islands > 1 else ""
        for file in (*_FILES, "topology.net" if subnet.can_be_numbered else "no-topology.txt"):
            yield folder + file, environment.get_template(f"infiniband/{file}.j2").render(subnet=subnet)
