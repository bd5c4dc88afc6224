"""The renderer for community SONiC, which gets `config_db.json`, and `frr.conf` for routing.

These differ from SONiC's own templates on purpose:
- FRR's config is ours, since the tables have no place for route targets. `maximum-paths` is the design's widest route
  and not 514, since it must fit the SKU. `wcmp_enabled` stays off, as it edits only SONiC's own route maps.
- One priority is lossless and not both 3 and 4, which matches the servers and reserves headroom once.
- CNPs and control traffic are strict, since a congestion notice must not wait behind data.
- ECN thresholds grow with a port's speed, so that they stand for the same delay.
- There are no ACLs, which are the site's policy, and no SNMP community, which is a secret.

Sources:
- sonic-buildimage 086b03bd: `device/`, the YANG models, `switch.json.j2` (seeds), `gnmi-native.sh`, `lldpmgrd`,
  `interfaces.j2`, `qos_config.j2`, `copp_cfg.j2`, `docker-fpm-frr/`, `docker-dhcp-relay/`, and pull request 22221.
- sonic-utilities 691b1bbc: `config/main.py`, `db_migrator.py`.
- sonic-ztp 036c8ea: `ztp-engine.py`, `ztp-profile.sh`.
- sonic-swss e6b0c5b5: `vxlanorch.cpp`, `switchorch.cpp`, `routeorch.cpp`, `flexcounterorch.cpp`.
- SAI 91e6b860: `saitunnel.h`.
"""

from __future__ import annotations

from typing import NamedTuple

from fabricdesign.catalog.parts.sonic import SonicFacts, SonicSku
from fabricdesign.configs.platform import Platform, gnmi_facts
from fabricdesign.configs.platforms.sonic.buffers import SonicBuffers, sonic_buffers
from fabricdesign.configs.platforms.sonic.ports import SonicPort, breakout_names, cage_modes, port_rows
from fabricdesign.configs.platforms.sonic.skus import caveats, refusals, sku_of
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.intent.schema.services import is_host_name

# SONiC has no key for the hash seed, but takes it from the type: 0, 10 and 25.
_DEVICE_TYPES = {"leaf": "ToRRouter", "spine": "LeafRouter", "core": "SpineRouter"}


class SonicView(NamedTuple):
    """What templates know as `sonic`. Users' templates rely on the names and order of these records' fields."""

    platform: SonicFacts
    sku: SonicSku
    device_type: str
    buffer_model: str
    port_rows: list[SonicPort]
    breakouts: dict[str, str]
    """The breakout mode of each cage, by the name of its first port."""
    routed_ports: list[PortView]
    bridged_ports: list[PortView]
    buffers: SonicBuffers | None
    gnmi_port: int
    forced_routes: tuple[str, ...] = ()
    """These leave by eth0 whatever BGP learns. Its default route is only a last resort."""


def sonic_view(switch: SwitchView) -> SonicView:
    """Work out what the SONiC templates need beyond the neutral view."""
    platform = switch.model.sonic
    assert platform
    sku = sku_of(switch)
    modes = cage_modes(switch, sku)
    return SonicView(
        platform=platform,
        sku=sku,
        device_type=_DEVICE_TYPES[switch.role],
        buffer_model="dynamic" if switch.qos and not sku.shared_pool else "traditional",
        port_rows=port_rows(switch, platform, sku, modes),
        breakouts=breakout_names(switch, platform, sku, modes),
        routed_ports=[port for port in switch.ports if not port.bridged],
        bridged_ports=[port for port in switch.ports if port.bridged],
        buffers=sonic_buffers(switch, switch.qos, platform, sku) if switch.qos else None,
        gnmi_port=gnmi_facts("sonic").port,
        forced_routes=_forced_routes(switch),
    )


def _forced_routes(switch: SwitchView) -> tuple[str, ...]:
    """List the NTP and DNS servers that have an address. SONiC does this itself for those of syslog."""
    servers = dict.fromkeys((*switch.site.ntp, *switch.site.dns))
    return tuple(f"{server}/32" for server in servers if not is_host_name(server))


def port_aliases(switch: SwitchView) -> dict[str, str]:
    """Give each port's alias, as the config's PORT table has it."""
    return {row.name: row.alias for row in sonic_view(switch).port_rows}


PLATFORM = Platform(refusals=refusals, caveats=caveats, view=sonic_view, port_aliases=port_aliases)
