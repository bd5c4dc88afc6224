"""Renders the hosts' files. Only netplan's differs from host to host.

BMCs, DPUs' management ports and border routers get no files.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.hosts.nccl import nccl_settings
from fabricdesign.configs.hosts.netplan import host_views, plane_routes
from fabricdesign.configs.hosts.nic_mode import nic_uses
from fabricdesign.configs.hosts.port_table import port_table
from fabricdesign.configs.hosts.ports import host_networks, server_interfaces
from fabricdesign.configs.hosts.qos import DRIVERS, qos_views, server_policy, traffic_class
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design


def host_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the path below `hosts/` and the text of every file for the hosts."""
    yield from shared_host_files(design)
    yield from netplan_files(design)


def shared_host_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the path and text of the files that are the same on many hosts."""
    yield "nccl.conf", _render("nccl.conf", settings=list(nccl_settings(design)))
    yield "nccl-devices.sh", _render("nccl-devices.sh", interfaces=server_interfaces(design.gpu_network))
    yield from _bring_up_files(design)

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

    if design.gpu_network.lossless:
        yield "roce.env", _render("roce.env", traffic_class=traffic_class(server_policy(design.gpu_network)))
    if NetworkName.FRONTEND in design.networks:
        yield "wait-online.conf", _render("wait-online.conf")
    yield from plane_route_files(design)


def plane_route_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the file that tells every GPU server which plane each leaf is in, if there are several."""
    planes = plane_routes(design)
    if planes:
        yield "netplan-islands.yaml", _render("netplan-islands.yaml", planes=planes)


def _bring_up_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield the scripts that set a host's NICs up and check it, and the table of ports that both read."""
    networks = host_networks(design)
    uses = {use.key: use for network in networks for use in nic_uses(network)}
    nics = list(uses.values())
    yield "ports.tsv", port_table(design)
    yield "nic-mode.sh", _render("nic-mode.sh", nics=nics)
    policies = {network.name: server_policy(network) for network in networks if network.lossless}
    protocols = {network.fabric.protocol for network in networks}
    yield "accept.sh", _render("accept.sh", nics=nics, policies=policies, protocols=protocols)


def netplan_files(design: Design, only: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
    """Yield the path and text of the netplan file of every host, or of `only` these."""
    template = config_environment().get_template("hosts/netplan.yaml.j2")
    for host in host_views(design, only):
        yield f"netplan/{host.name}.yaml", template.render(host=host)


def _render(template: str, **variables: object) -> str:
    return config_environment().get_template(f"hosts/{template}.j2").render(variables)
