"""The buffer profiles, and which port takes which."""

from __future__ import annotations

import math
from operator import attrgetter
from typing import NamedTuple

from fabricdesign.catalog.sonic import SonicFacts, SonicProfile, SonicSku, SonicSpectrumProfiles
from fabricdesign.configs.sonic.skus import stock_headroom
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.model import QosPolicy

_QUEUES = 8
# All that a port's lossless profile depends on.
_PROFILE_FACTS = attrgetter("gbps", "length_m", "mtu", "headroom_bytes", "xon_bytes", "xoff_bytes")


class PortBuffer(NamedTuple):
    name: str
    cable_m: int
    profile: str


class LosslessRow(NamedTuple):
    size: int
    xon: int
    xoff: int
    dynamic_th: int = 0
    xon_offset: int = 0


class ProfileRow(NamedTuple):
    name: str
    pool: str
    size: int
    threshold_key: str
    threshold: int


class SonicBuffers(NamedTuple):
    ports: list[PortBuffer]
    lossless_profiles: dict[str, LosslessRow]
    other_profiles: list[ProfileRow]
    port_profile_lists: dict[str, str]
    """Spectrum's limits for a port as a whole, by direction."""
    lossy_queues: list[str]


def buffers(switch: SwitchView, qos: QosPolicy, platform: SonicFacts, sku: SonicSku) -> SonicBuffers:
    kinds = list(map(_PROFILE_FACTS, switch.ports))
    samples = dict(zip(kinds, switch.ports, strict=True))
    profiles = {kind: _lossless_profile(sku, port) for kind, port in samples.items()}
    chosen = [profiles[kind] for kind in kinds]
    if pool := sku.shared_pool:
        lists = {}
        others = [
            _row("ingress_lossy", "ingress_lossless", pool.ingress_lossy),
            _row("egress_lossless", "egress_lossless", pool.egress_lossless),
            _row("q_lossy", "egress_lossless", pool.egress_lossy),
        ]
    else:
        own = platform.spectrum_profiles or SonicSpectrumProfiles()
        lists = {
            "INGRESS": f"ingress_lossless_profile,ingress_lossy{'_port' if own.ingress_lossy_port else ''}_profile",
            "EGRESS": "egress_lossless_profile,egress_lossy_profile",
        }
        pools = {"ingress_lossy_port": "ingress_lossy", "q_lossy": "egress_lossy"}
        others = [_row(name, pools.get(name, name), profile) for name, profile in own if profile]
    return SonicBuffers(
        [PortBuffer(port.name, cable_m, name) for port, (name, cable_m, _) in zip(switch.ports, chosen, strict=True)],
        # Cables that round up to one length share a profile, so the largest headroom comes last and stays.
        {name: row for _, name, row in sorted((cable_m, name, row) for name, cable_m, row in profiles.values())},
        others,
        lists,
        [_span(0, qos.priority - 1), _span(qos.priority + 1, _QUEUES - 1)],
    )


def _row(name: str, pool: str, profile: SonicProfile) -> ProfileRow:
    key, threshold = "dynamic_th", int(profile.dynamic_th or 0)
    if profile.static_th_bytes:
        key, threshold = "static_th", profile.static_th_bytes
    return ProfileRow(f"{name}_profile", f"{pool}_pool", profile.size_bytes, key, threshold)


def _span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def _lossless_profile(sku: SonicSku, port: PortView) -> tuple[str, int, LosslessRow]:
    """Its name, and the cable length that it is for."""
    length_m = math.ceil(port.length_m)
    if sku.shared_pool:
        # In the traditional model buffermgrd binds a profile of this very name, so ours must be the same one.
        stock = stock_headroom(sku.shared_pool, port.gbps, length_m)
        assert stock
        return f"pg_lossless_{port.gbps * 1000}_{stock.length_m}m_profile", stock.length_m, LosslessRow(*stock[2:])
    row = LosslessRow(port.headroom_bytes, port.xon_bytes, port.xoff_bytes)
    return f"roce_{port.gbps}g_{length_m}m_mtu{port.mtu}", length_m, row
