"""What each operating system calls a port."""

from __future__ import annotations

from fabricdesign.catalog.parts import PortMode


def switch_port_name(nos: str, cage: int, slot: int, mode: PortMode) -> str:
    """`cage` counts from 1, and `slot`, the port within the cage, from 0."""
    first_lane, split = slot * mode.cage.lanes // mode.ports, mode.ports > 1
    match nos:
        case "sonic" | "broadcom-sonic":
            return f"Ethernet{mode.first_cage - 1 + (cage - mode.first_cage) * mode.cage.lanes + first_lane}"
        case "eos":
            return f"Ethernet{cage}" + (f"/{first_lane + 1}" if mode.cage.lanes > 1 else "")
        case "junos":
            return f"et-0/0/{cage - 1}" + (f":{slot}" if split else "")
        case "nxos":
            return f"Ethernet1/{cage}" + (f"/{slot + 1}" if split else "")
        case "mlnx-os":
            return f"IB1/{cage}/{slot + 1}" if mode.ports <= 2 else f"IB1/{cage}/{slot // 2 + 1}/{slot % 2 + 1}"
        case "nvos":
            return f"sw{cage}p{slot + 1}"
        case _:
            return f"swp{cage}" + (f"s{slot}" if split else "")


def management_port_name(nos: str) -> str:
    return {"eos": "Management1", "junos": "re0:mgmt-0", "nxos": "mgmt0", "mlnx-os": "mgmt0"}.get(nos, "eth0")
