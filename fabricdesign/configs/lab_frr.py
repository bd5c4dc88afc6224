"""Any switch's routing as plain FRR, for a lab that can't run the switch's own OS."""

from __future__ import annotations

from collections.abc import Mapping

from fabricdesign.configs.frr import PLATFORM as FRR
from fabricdesign.configs.switch_files import render_switch
from fabricdesign.configs.views import PortView, SwitchView


def lab_frr_files(view: SwitchView, names: Mapping[str, str]) -> dict[str, str]:
    """`names` has the Linux name of each port that the lab has. The other ports are left out."""

    def renamed(ports: list[PortView]) -> list[PortView]:
        return [port._replace(name=names[port.name]) for port in ports if port.name in names]

    as_frr = view._replace(
        nos="frr",
        ports=renamed(view.ports),
        peers=renamed(view.peers),
        border_peers=renamed(view.border_peers),
        host_routes=[(address, own) for address, port in view.host_routes for own in renamed([port])],
        max_paths=min(view.max_paths, FRR.max_paths),
        load_balancing=view.load_balancing if view.load_balancing in FRR.load_balancing else "ecmp",
    )
    return render_switch(as_frr)
