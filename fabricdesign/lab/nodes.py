"""Each switch and server port of a slice, with its namespace and, for a switch, the frr.conf that it boots."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fabricdesign.configs.frr import PLATFORM as FRR
from fabricdesign.configs.lab_frr import lab_frr_files
from fabricdesign.configs.switch_files import render_configs
from fabricdesign.configs.views import SwitchView, switch_views
from fabricdesign.model import SERVER, Design, Network, TenantVrf, ip_text

_LINUX_NAME_LENGTH = 15


@dataclass(frozen=True)
class Router:
    namespace: str
    view: SwitchView
    """Of the whole design, and so with ports that the slice lacks."""
    devices: Mapping[str, str]
    """The Linux name of each port."""
    config: str
    origin: str
    """`given`, `bundle` or `stand-in`."""

    @property
    def name(self) -> str:
        return self.view.hostname

    @property
    def addresses_itself(self) -> bool:
        """SONiC's addresses are in config_db.json, so the lab must set them."""
        return self.view.nos != "sonic" or self.origin == "stand-in"


class LabHost(NamedTuple):
    name: str
    namespace: str
    address: str
    gateway: str
    mtu: int
    leaf: str
    leaf_port: str
    tenant: TenantVrf | None


def linux_names(ports: list[str]) -> dict[str, str]:
    """Linux takes no slash or colon, and 15 characters at most."""
    names = [re.sub(r"[/:\s]", "_", port) for port in ports]
    if len(set(names)) < len(names) or any(len(name) > _LINUX_NAME_LENGTH for name in names):
        names = [f"port{number}" for number in range(1, len(ports) + 1)]
    return dict(zip(ports, names, strict=True))


def routers_of(design: Design, part: Network, given: Mapping[str, str]) -> dict[str, Router]:
    names = {switch.name for switch in part.fabric.switches}
    bundled = {name: text for name, file, text in render_configs(design, names) if file == "frr.conf"}
    routers = {}
    for number, view in enumerate(switch_views(design, design.gpu_network, names)):
        name, devices = view.hostname, linux_names([port.name for port in view.ports])
        origin = "given" if name in given else "bundle" if name in bundled else "stand-in"
        config = lab_frr_files(view, devices)["frr.conf"] if origin == "stand-in" else {**bundled, **given}[name]
        routers[name] = Router(f"s{number}", view, devices, config, origin)
    return routers


def hosts_of(part: Network) -> list[LabHost]:
    assert part.routing
    fabric, routing, hosts = part.fabric, part.routing, []
    for row in np.flatnonzero(fabric.link_tier == SERVER).tolist():
        link, tenant = fabric.link(row), int(routing.routers.tenant[fabric.links.a[row]])
        hosts.append(
            LabHost(
                name=f"{link.a_device}:{link.a_port}",
                namespace=f"h{row}",
                address=ip_text(int(routing.links.a_ip[row])),
                gateway=ip_text(int(routing.links.b_ip[row])),
                mtu=int(routing.links.a_mtu[row]),
                leaf=link.b_device,
                leaf_port=link.b_port,
                tenant=routing.tenants[tenant] if tenant >= 0 else None,
            )
        )
    return hosts


def config_notes(routers: Mapping[str, Router]) -> Iterator[str]:
    """Where the configs came from, and how what was booted differs from what will be deployed."""
    everyone = list(routers.values())
    for origin, text in (("given", "was given"), ("bundle", "a build writes, unedited")):
        if count := sum(router.origin == origin for router in everyone):
            yield f"{count} of {len(everyone)} switches booted the frr.conf that {text}."
    stand_ins = [router.view for router in everyone if router.origin == "stand-in"]
    if stand_ins:
        systems = " and ".join(sorted({view.nos for view in stand_ins}))
        yield (
            f"{len(stand_ins)} of {len(everyone)} switches have no frr.conf in a bundle ({systems}), and booted the "
            "FRR rendering of the same design. That proves the design, and not their own configs."
        )
    for mode in {view.load_balancing for view in stand_ins}.difference(FRR.load_balancing):
        yield f"FRR has no {mode} load balancing: plain ECMP was booted over the same next hops."
    if any(view.max_paths > FRR.max_paths for view in stand_ins):
        yield f"maximum-paths was lowered to {FRR.max_paths}, the most that FRR takes."
    if renamed := [pair for router in everyone for pair in router.devices.items() if pair[0] != pair[1]]:
        yield f"Ports have names that Linux takes, such as {renamed[0][1]} for {renamed[0][0]}."
    yield (
        "The lab made the ports, MTUs, VRFs and VXLAN devices, and SONiC's addresses, from the design: "
        "config_db.json, interfaces.sh and the hosts' files were not loaded."
    )
