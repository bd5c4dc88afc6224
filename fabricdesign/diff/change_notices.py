"""Names the changes that move no cable and no device, which the rest of a diff therefore does not show."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.model import Design, Network
from fabricdesign.units import some

_NAMES_SHOWN = 8


def change_notices(old: Design, new: Design) -> Iterator[str]:
    taken = [f"{leaf}:{port.name}" for leaf, port in new.fabric.cabled_among(old.gpu_network.manager_ports)]
    if taken:
        yield (
            f"cables ports that were kept for the fabric manager: {some(taken, _NAMES_SHOWN)}. "
            "Move the manager off them first, or keep them by setting infiniband.manager_ports beside a baseline"
        )
    if switches := _switches_in_another_pod(old.gpu_network, new.gpu_network):
        yield f"has these switches in another pod: {some(switches, _NAMES_SHOWN)}"


def _switches_in_another_pod(old: Network, new: Network) -> list[str]:
    old_pods = {switch.name: switch.pod for switch in old.fabric.switches}
    return [switch.name for switch in new.fabric.switches if old_pods.get(switch.name, switch.pod) != switch.pod]
