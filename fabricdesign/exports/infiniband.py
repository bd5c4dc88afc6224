"""Prints the files that stand in place of switch configs on InfiniBand."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.exports.subnets import SubnetView, subnet_view
from fabricdesign.model import Design
from fabricdesign.resources import template_environment

_FILES = ("opensm.conf.in", "partitions.conf.in", "planned.txt", "fill-guids.sh")


def infiniband_files(design: Design) -> Iterator[tuple[str, str]]:
    """Relative path and text. Nothing on Ethernet."""
    if design.fabric.protocol != "infiniband":
        return
    for island in range(design.fabric.total_planes):
        subnet = subnet_view(design, island, design.intent.infiniband.subnet_manager)
        yield from ((subnet_folder(design, island) + file, text) for file, text in subnet_files(subnet))


def subnet_folder(design: Design, island: int) -> str:
    return f"subnet{island + 1}/" if design.fabric.total_planes > 1 else ""


def subnet_files(subnet: SubnetView) -> Iterator[tuple[str, str]]:
    for file in (*_FILES, "topology.net" if subnet.can_be_numbered else "no-topology.txt"):
        yield file, template_environment().get_template(f"infiniband/{file}.j2").render(subnet=subnet)
