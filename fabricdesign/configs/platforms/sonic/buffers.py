"""Works out SONiC's buffer profiles, and which port takes which."""

from __future__ import annotations

import math
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from fabricdesign.catalog.parts.sonic import SonicFacts, SonicProfile, SonicSharedPool, SonicSku, SonicSpectrumProfiles
from fabricdesign.configs.platforms.sonic.skus import stock_headroom
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.model import QosPolicy

_QUEUES = 8
_what_profile_depends_on = attrgetter("gbps", "length_m", "mtu", "headroom_bytes", "xon_bytes", "xoff_bytes")
# Every other Spectrum profile draws on the pool of its own name.
_SPECTRUM_POOLS = {"ingress_lossy_port": "ingress_lossy", "q_lossy": "egress_lossy"}


class PortBuffer(NamedTuple):
    """A port's lossless profile, and the cable length that SONiC is told for it."""

    name: str
    cable_m: int
    profile: str


class LosslessRow(NamedTuple):
    """A lossless row of BUFFER_PROFILE, with SONiC's names for its fields."""

    size: int
    xon: int
    xoff: int
    dynamic_th: int = 0
    xon_offset: int = 0


class ProfileRow(NamedTuple):
    """A row of BUFFER_PROFILE that has no PFC thresholds."""

    name: str
    pool: str
    size: int
    threshold_key: str
    threshold: int


class SonicBuffers(NamedTuple):
    """The contents of SONiC's buffer tables."""

    ports: list[PortBuffer]
    lossless_profiles: dict[str, LosslessRow]
    other_profiles: list[ProfileRow]
    port_profile_lists: dict[str, str]
    """Spectrum's limits for a port as a whole, by direction."""
    lossy_queues: list[str]
    """The ranges of queues below and above the lossless one, such as `0-2` and `4-7`."""


class _LosslessProfile(NamedTuple):
    """A lossless profile, with its fields in the order that profiles are sorted by."""

    cable_m: int
    name: str
    row: LosslessRow


def sonic_buffers(switch: SwitchView, qos: QosPolicy, platform: SonicFacts, sku: SonicSku) -> SonicBuffers:
    """Work out the buffer tables: from the SKU's fixed pools on Broadcom, and in the dynamic model on Spectrum."""
    profiles: dict[object, _LosslessProfile] = {}
    ports = []
    for port in switch.ports:
        kind = _what_profile_depends_on(port)
        if kind not in profiles:
            profiles[kind] = _lossless_profile(sku, port)
        profile = profiles[kind]
        ports.append(PortBuffer(port.name, profile.cable_m, profile.name))

    if sku.shared_pool:
        other_profiles = _shared_pool_rows(sku.shared_pool)
        port_profile_lists = {}
    else:
        spectrum = platform.spectrum_profiles or _stock_spectrum_profiles()
        other_profiles = _spectrum_rows(spectrum)
        port_profile_lists = _spectrum_port_profile_lists(spectrum)

    return SonicBuffers(
        ports=ports,
        # Cables that round up to one length share a name, so the largest headroom comes last and stays.
        lossless_profiles={profile.name: profile.row for profile in sorted(profiles.values())},
        other_profiles=other_profiles,
        port_profile_lists=port_profile_lists,
        lossy_queues=[_queue_range(0, qos.priority - 1), _queue_range(qos.priority + 1, _QUEUES - 1)],
    )


def _lossless_profile(sku: SonicSku, port: PortView) -> _LosslessProfile:
    length_m = math.ceil(port.length_m)
    if not sku.shared_pool:
        row = LosslessRow(size=port.headroom_bytes, xon=port.xon_bytes, xoff=port.xoff_bytes)
        return _LosslessProfile(cable_m=length_m, name=f"roce_{port.gbps}g_{length_m}m_mtu{port.mtu}", row=row)

    stock = stock_headroom(sku.shared_pool, port.gbps, length_m)
    assert stock
    row = LosslessRow(
        size=stock.size, xon=stock.xon, xoff=stock.xoff, dynamic_th=stock.dynamic_th, xon_offset=stock.xon_offset
    )
    # In the traditional model buffermgrd binds a profile of this very name, so ours must be the same one.
    name = f"pg_lossless_{port.gbps * 1000}_{stock.length_m}m_profile"
    return _LosslessProfile(cable_m=stock.length_m, name=name, row=row)


def _shared_pool_rows(pool: SonicSharedPool) -> list[ProfileRow]:
    return [
        _profile_row("ingress_lossy", "ingress_lossless", pool.ingress_lossy),
        _profile_row("egress_lossless", "egress_lossless", pool.egress_lossless),
        _profile_row("q_lossy", "egress_lossless", pool.egress_lossy),
    ]


@cache
def _stock_spectrum_profiles() -> SonicSpectrumProfiles:
    return SonicSpectrumProfiles()


def _spectrum_rows(spectrum: SonicSpectrumProfiles) -> list[ProfileRow]:
    rows = []
    for name, profile in dict(spectrum).items():
        if profile:
            rows.append(_profile_row(name, _SPECTRUM_POOLS.get(name, name), profile))
    return rows


def _spectrum_port_profile_lists(spectrum: SonicSpectrumProfiles) -> dict[str, str]:
    ingress_lossy = "ingress_lossy_port_profile" if spectrum.ingress_lossy_port else "ingress_lossy_profile"
    return {
        "INGRESS": f"ingress_lossless_profile,{ingress_lossy}",
        "EGRESS": "egress_lossless_profile,egress_lossy_profile",
    }


def _profile_row(name: str, pool: str, profile: SonicProfile) -> ProfileRow:
    if profile.static_th_bytes:
        threshold_key = "static_th"
        threshold = profile.static_th_bytes
    else:
        threshold_key = "dynamic_th"
        threshold = int(profile.dynamic_th or 0)
    return ProfileRow(
        name=f"{name}_profile",
        pool=f"{pool}_pool",
        size=profile.size_bytes,
        threshold_key=threshold_key,
        threshold=threshold,
    )


def _queue_range(first: int, last: int) -> str:
    if last > first:
        return f"{first}-{last}"
    return str(first)
