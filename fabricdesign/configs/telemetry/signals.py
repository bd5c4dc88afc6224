"""The signals that we watch, and the metrics that stand for each. Each OS's data file says where it keeps them.

SONiC names a counter's port by its alias, such as `etp1a`, and a transceiver by its first port, such as `Ethernet0`.
"""

from __future__ import annotations

from fabricdesign.nos import load_nos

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


def missing_signals(nos: str) -> tuple[str, ...]:
    """List the signals for which we know no documented gNMI path on this OS."""
    gnmi = load_nos(nos).gnmi
    if gnmi is None:
        return tuple(SIGNALS)
    known_metrics = {source.metric for group in gnmi.groups for source in group.metrics}
    return tuple(signal for signal, metrics in SIGNALS.items() if known_metrics.isdisjoint(metrics))
