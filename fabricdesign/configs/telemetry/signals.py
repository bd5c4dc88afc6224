"""The signals that we watch, and where each OS keeps them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from fabricdesign.files import read_text

SIGNALS = {
    "PFC": ("fabric_pfc_received_frames_total", "fabric_pfc_sent_frames_total"),
    "PFC watchdog": ("fabric_pfc_watchdog_storms_total",),
    "ECN": ("fabric_ecn_marked_packets_total",),
    "drops": ("fabric_ingress_drops_total", "fabric_egress_drops_total"),
    "FEC": (
        "fabric_fec_uncorrectable_codewords_total",
        "fabric_fec_corrected_codewords_total",
        "fabric_fec_corrected_bits_total",
    ),
    "optical power": ("fabric_optic_rx_power_dbm", "fabric_optic_tx_power_dbm"),
    "optical power limits": ("fabric_optic_rx_low_limit_dbm",),
}
LOSSLESS_METRICS = frozenset(SIGNALS["PFC"] + SIGNALS["PFC watchdog"] + SIGNALS["ECN"])
OPTICAL_METRICS = frozenset(SIGNALS["optical power"] + SIGNALS["optical power limits"])


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Leaf(_Data):
    metric: str
    path: str = ""
    subscribe: str = ""
    row: str = ""
    field: str = ""
    cumulus_versions: tuple[str, ...] = ()
    """Empty for all."""


class SignalGroup(_Data):
    """Subscribed to by itself, so that a path that a switch rejects does not cost the other groups."""

    leaves: tuple[Leaf, ...]
    database: str = ""


class System(_Data):
    encoding: str
    tls: bool
    subscriptions: Mapping[str, SignalGroup]
    not_on_spectrum: tuple[int, ...] = ()
    """The chip generations on which the OS has no gNMI server."""
    omits_zeros: bool = False
    """Whether a counter is left out of the stream while it is 0."""


@cache
def systems() -> Mapping[str, System]:
    file = files("fabricdesign.configs.telemetry") / "paths.yaml"
    data = read_text(file.read_text(encoding="utf-8"), file.name).data
    return {nos: System.model_validate(entry) for nos, entry in data.items()}


def missing_signals(nos: str) -> tuple[str, ...]:
    """Those of SIGNALS for which we know no documented gNMI path on this OS."""
    groups = systems()[nos].subscriptions.values() if nos in systems() else ()
    found = {leaf.metric for group in groups for leaf in group.leaves}
    return tuple(signal for signal, metrics in SIGNALS.items() if found.isdisjoint(metrics))
