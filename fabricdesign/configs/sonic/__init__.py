"""Community SONiC: `config_db.json`, and `frr.conf` for routing."""

from __future__ import annotations

from typing import NamedTuple

from fabricdesign.catalog.sonic import SonicFacts, SonicSku
from fabricdesign.configs.platform import ConfigFile, Platform
from fabricdesign.configs.sonic.buffers import SonicBuffers, buffers
from fabricdesign.configs.sonic.ports import SonicPort, breakout_names, cage_modes, port_rows
from fabricdesign.configs.sonic.skus import caveats, refusals, sku_of
from fabricdesign.configs.views import PortView, SwitchView

# SONiC has no key for the hash seed, but takes it from the type: 0, 10 and 25.
_DEVICE_TYPES = {"leaf": "ToRRouter", "spine": "LeafRouter", "core": "SpineRouter"}
_GNMI_PORT = 8080


class SonicView(NamedTuple):
    platform: SonicFacts
    sku: SonicSku
    device_type: str
    buffer_model: str
    port_rows: list[SonicPort]
    breakouts: dict[str, str]
    routed_ports: list[PortView]
    bridged_ports: list[PortView]
    buffers: SonicBuffers | None
    gnmi_port: int


def sonic_view(switch: SwitchView) -> SonicView:
    platform, sku = switch.model.sonic, sku_of(switch)
    assert platform
    modes = cage_modes(switch, sku)
    return SonicView(
        platform=platform,
        sku=sku,
        device_type=_DEVICE_TYPES[switch.role],
        buffer_model="dynamic" if switch.qos and not sku.shared_pool else "traditional",
        port_rows=list(port_rows(switch, platform, sku, modes)),
        breakouts=breakout_names(sku, modes),
        routed_ports=[port for port in switch.ports if not port.bridged],
        bridged_ports=[port for port in switch.ports if port.bridged],
        buffers=buffers(switch, switch.qos, platform, sku) if switch.qos else None,
        gnmi_port=_GNMI_PORT,
    )


PLATFORM = Platform(
    "SONiC",
    {
        "config_db.json": ConfigFile("sonic/config_db.json.j2", "json", "sonic/extra.j2"),
        "frr.conf": ConfigFile("sonic/frr.conf.j2", extra="frr/extra.j2"),
    },
    max_paths=256,
    load_balancing=("ecmp", "weighted"),
    weights_from="frr",
    gnmi_port=_GNMI_PORT,
    features={
        "Breakout, FEC": "From the SKU's lane map, or yours",
        "Hashing": "5-tuple; SONiC's seed for each tier",
        "DSCP and ECN through VXLAN": "No setting; SAI's default copies both",
        "Headroom": "Spectrum: for each cable. Others: the SKU's table",
        "ECN unit": "Bytes",
        "Telemetry": "gNMI, with your certificate",
        "Checked by": "SONiC's YANG models, FRR's parser",
    },
    refusals=refusals,
    caveats=caveats,
    view=sonic_view,
)
