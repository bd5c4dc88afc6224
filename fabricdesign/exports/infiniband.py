"""The subnet manager's files, which stand in place of switch configs on InfiniBand. Each plane is one subnet."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.exports.subnets import SubnetView, subnet_view
from fabricdesign.model import Design
from fabricdesign.resources import template_environment

_FILES_OF_EVERY_SUBNET = ("opensm.conf.in", "partitions.conf.in", "planned.txt", "fill-guids.sh")


def infiniband_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield each file's path under `exports/infiniband/` and its text. An Ethernet fabric has none."""
    if design.fabric.protocol != "infiniband":
        return
    for plane in range(design.fabric.total_planes):
        subnet = subnet_view(design, plane, design.intent.infiniband.subnet_manager)
        for name, text in subnet_files(subnet):
            yield subnet_folder(design, plane) + name, text


def subnet_folder(design: Design, plane: int) -> str:
    """Name the folder of a plane's files, with its slash. A fabric of one plane needs none."""
    if design.fabric.total_planes == 1:
        return ""
    return f"subnet{plane + 1}/"


def subnet_files(subnet: SubnetView) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each file of one subnet."""
    topology = "topology.net" if subnet.can_be_numbered else "no-topology.txt"
    for name in (*_FILES_OF_EVERY_SUBNET, topology):
        template = template_environment().get_template(f"infiniband/{name}.j2")
        yield name, template.render(subnet=subnet)
