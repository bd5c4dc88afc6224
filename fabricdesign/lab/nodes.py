"""Describes each switch and server port of a slice, with its namespace and, for a switch, the frr.conf to boot."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto

import numpy as np

from fabricdesign.configs.lab_frr import lab_frr_files
from fabricdesign.configs.switch_files import render_configs
from fabricdesign.configs.view_building import switch_views
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.model import SERVER, Design, Network, TenantVrf, ip_text
from fabricdesign.nos import load_nos, switch_nos
from fabricdesign.records import dataclass

_MAX_LINUX_NAME_LENGTH = 15


class ConfigOrigin(Enum):
    """Where the frr.conf that a switch boots comes from."""

    GIVEN = auto()
    """It was read from the user's bundle, and may be edited."""
    BUILT = auto()
    """It is the one that a build writes."""
    SUBSTITUTE = auto()
    """The switch's OS has no frr.conf, so the same design was rendered for FRR."""


@dataclass(frozen=True, kw_only=True)
class Router:
    """A switch in the lab: a network namespace that runs FRR."""

    namespace: str
    view: SwitchView
    """The switch as the whole design has it, and so with ports that the slice lacks."""
    linux_names: Mapping[str, str]
    """The name of each port's Linux device, by the port's name in the design."""
    config: str
    origin: ConfigOrigin

    @property
    def name(self) -> str:
        return self.view.hostname

    @property
    def config_sets_addresses(self) -> bool:
        """Whether frr.conf has the addresses. SONiC's are in config_db.json, so the lab must set them."""
        if self.origin is ConfigOrigin.SUBSTITUTE:
            return True
        return not switch_nos(self.view.model, self.view.nos).addresses_outside_frr_conf

    def port(self, name: str) -> PortView:
        return next(port for port in self.view.ports if port.name == name)


@dataclass(frozen=True, kw_only=True)
class LabHost:
    """One port of a server in the lab: a network namespace that sends and answers pings."""

    name: str
    namespace: str
    address: str
    gateway: str
    mtu: int
    leaf: str
    leaf_port: str
    tenant: TenantVrf | None


def linux_names(ports: list[str]) -> dict[str, str]:
    """Give each port a name that Linux takes, which has no slash, colon or space, and 15 characters at most."""
    names = [re.sub(r"[/:\s]", "_", port) for port in ports]
    collide = len(set(names)) < len(names)
    if collide or any(len(name) > _MAX_LINUX_NAME_LENGTH for name in names):
        names = [f"port{number}" for number in range(1, len(ports) + 1)]
    return dict(zip(ports, names, strict=True))


def built_frr_configs(design: Design, switches: Collection[str]) -> dict[str, str]:
    """Render the frr.conf that a build writes for each of these switches, leaving out those whose OS has none."""
    return {switch: text for switch, file, text in render_configs(design, switches) if file == "frr.conf"}


def routers_of(design: Design, booted: Network, given: Mapping[str, str]) -> dict[str, Router]:
    """Describe each switch of a slice, by name. `given` has, by switch, the frr.conf files that the user brought."""
    switches = {switch.name for switch in booted.fabric.switches}
    built = built_frr_configs(design, switches)
    routers = {}
    for number, view in enumerate(switch_views(design, design.gpu_network, switches)):
        name = view.hostname
        devices = linux_names([port.name for port in view.ports])
        if name in given:
            origin = ConfigOrigin.GIVEN
            config = given[name]
        elif name in built:
            origin = ConfigOrigin.BUILT
            config = built[name]
        else:
            origin = ConfigOrigin.SUBSTITUTE
            config = lab_frr_files(view, devices)["frr.conf"]
        routers[name] = Router(namespace=f"s{number}", view=view, linux_names=devices, config=config, origin=origin)
    return routers


def hosts_of(booted: Network) -> list[LabHost]:
    """Describe each server port of a slice."""
    fabric = booted.fabric
    routing = booted.routing
    assert routing
    hosts = []
    for row in np.flatnonzero(fabric.link_tier == SERVER).tolist():
        link = fabric.link(row)
        tenant_index = int(routing.routers.tenant[fabric.links.a[row]])
        hosts.append(
            LabHost(
                name=f"{link.a_device}:{link.a_port}",
                namespace=f"h{row}",
                address=ip_text(int(routing.links.a_ip[row])),
                gateway=ip_text(int(routing.links.b_ip[row])),
                mtu=int(routing.links.a_mtu[row]),
                leaf=link.b_device,
                leaf_port=link.b_port,
                tenant=routing.tenants[tenant_index] if tenant_index >= 0 else None,
            )
        )
    return hosts


def config_notes(routers: Mapping[str, Router]) -> Iterator[str]:
    """Say where the configs came from, and how what was booted differs from what will be deployed."""
    origins = [router.origin for router in routers.values()]
    if count := origins.count(ConfigOrigin.GIVEN):
        yield f"{count} of {len(routers)} switches booted the frr.conf that was given."
    if count := origins.count(ConfigOrigin.BUILT):
        yield f"{count} of {len(routers)} switches booted the frr.conf that a build writes, unedited."
    yield from _substitute_notes(routers.values())
    yield from _renamed_port_note(routers.values())
    yield (
        "The lab made the ports, MTUs, VRFs and VXLAN devices, and SONiC's addresses, from the design: "
        "config_db.json and interfaces.sh were not loaded, nor the hosts' files on these ports."
    )


def _substitute_notes(routers: Collection[Router]) -> Iterator[str]:
    """Say which switches booted FRR in place of their own OS, and what FRR could not do for them."""
    views = [router.view for router in routers if router.origin is ConfigOrigin.SUBSTITUTE]
    if not views:
        return
    systems = " and ".join(sorted({view.nos for view in views}))
    yield (
        f"{len(views)} of {len(routers)} switches have no frr.conf in a bundle ({systems}), and booted the "
        "FRR rendering of the same design. That proves the design, and not their own configs."
    )
    frr = load_nos("frr").configs
    assert frr
    for mode in {view.load_balancing for view in views}.difference(frr.load_balancing):
        yield f"FRR has no {mode} load balancing: plain ECMP was booted over the same next hops."
    if any(view.max_paths > frr.max_ecmp_paths for view in views):
        yield f"maximum-paths was lowered to {frr.max_ecmp_paths}, the most that FRR takes."


def _renamed_port_note(routers: Collection[Router]) -> Iterator[str]:
    for router in routers:
        for port, linux_name in router.linux_names.items():
            if linux_name != port:
                yield f"Ports have names that Linux takes, such as {linux_name} for {port}."
                return
