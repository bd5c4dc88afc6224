"""Renders the hosts' files. Only netplan's differs from host to host."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.hosts.nccl import nccl_settings
from fabricdesign.configs.hosts.netplan import host_views, plane_routes
from fabricdesign.configs.hosts.ports import server_interfaces
from fabricdesign.configs.hosts.qos import DRIVERS, qos_views
from fabricdesign.model import Design


def host_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the path below `hosts/` and the text of every file for the hosts."""
    yield from shared_host_files(design)
    yield from netplan_files(design)


def shared_host_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the path and text of the files that are the same on many hosts."""
    yield "nccl.conf", _render("nccl.conf", settings=list(nccl_settings(design)))
    yield "nccl-devices.sh", _render("nccl-devices.sh", interfaces=server_interfaces(design.gpu_network))

    roce_interfaces = []
    for network in design.networks.values():
        for qos in qos_views(network):
            roce_interfaces += qos.interfaces
            if qos.nic.driver in DRIVERS:
                yield f"{qos.name}.sh", _render("qos.sh", qos=qos)
                yield f"{qos.name}.service", _render("qos.service", qos=qos)
            else:
                yield f"{qos.name}.txt", _render("no-qos.txt", qos=qos)
    if roce_interfaces:
        yield "sysctl.conf", _render("sysctl.conf", interfaces=list(dict.fromkeys(roce_interfaces)))

    planes = plane_routes(design)
    if planes:
        yield "netplan-islands.yaml", _render("netplan-islands.yaml", planes=planes)


def netplan_files(design: Design, only: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
    """Yield the path and text of the netplan file of every host, or of `only` these."""
    template = config_environment().get_template("hosts/netplan.yaml.j2")
    for host in host_views(design, only):
        yield f"netplan/{host.name}.yaml", template.render(host=host)


def _render(template: str, **variables: object) -> str:
    return config_environment().get_template(f"hosts/{template}.j2").render(variables)
