"""The systems that we render for, and what each can't take. What is not supported is refused by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.configs import sonic
from fabricdesign.configs.views import SwitchView
from fabricdesign.model import Network
from fabricdesign.model.columns import distinct_rows, greatest


@dataclass(frozen=True)
class Target:
    files: Mapping[str, str]
    """Each file's template."""
    max_paths: int
    left_out: str = ""
    """What this target's configs do not hold."""
    refusal: Callable[[Switch, PortMode, float], str | None] = lambda *_: None
    """Why a port of this switch, in this mode, on a cable this long, can't be configured."""
    lossless_pool_bytes: Callable[[Switch, int, int], int] = lambda _, free_bytes, __: free_bytes
    """How much lossless traffic this switch can queue, given the buffer that headroom leaves and the ports in use."""
    view: Callable[[SwitchView], object] = lambda _: None


TARGETS = {
    "sonic": Target(
        {"config_db.json": "sonic/config_db.json.j2", "frr.conf": "sonic/frr.conf.j2"},
        max_paths=256,
        refusal=sonic.refusal,
        lossless_pool_bytes=sonic.lossless_pool_bytes,
        view=sonic.sonic_view,
    ),
    "frr": Target(
        {"frr.conf": "frr/frr.conf.j2", "interfaces.sh": "frr/interfaces.sh.j2"},
        max_paths=256,
        left_out="breakout, FEC, QoS, PFC or ECN",
    ),
}


def refusals(network: Network) -> dict[str, str]:
    """The switches that get no config, each with the reason. Switches of one model and OS stand or fall together."""
    fabric, reasons = network.fabric, {}
    first, kind = distinct_rows(fabric.model_number[fabric.end_device], fabric.port_mode[fabric.end_port])
    for end, length_m in zip(first, greatest(kind, np.tile(network.cables.length_m, 2), len(first)), strict=True):
        device, mode = fabric.devices[fabric.end_device[end]], fabric.ports[fabric.end_port[end]].mode
        model, target = device.model, TARGETS.get(device.nos)
        if isinstance(model, Switch) and target and (reason := target.refusal(model, mode, length_m)):
            reasons[model.id, device.nos] = reason
    unknown = {d.name: f"{d.nos} configs are not supported" for d in fabric.switches if d.nos not in TARGETS}
    return unknown | {d.name: reasons[d.model.id, d.nos] for d in fabric.switches if (d.model.id, d.nos) in reasons}
