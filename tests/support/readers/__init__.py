"""Configs read back as a switch would read them. Each OS has a module with `read(files) -> Reading`.

A reader sees only the text, and asserts that every name it follows (profile, map, VRF, policy, group) is defined.
"""

from dataclasses import dataclass, field
from importlib import import_module


@dataclass(kw_only=True)
class Qos:
    """What one port does, with every reference followed."""

    lossless_dscps: set
    """The code points that reach a queue that is paused rather than dropped from."""
    pfc_priorities: set
    strict_dscps: set
    ecn: tuple
    """The lossless queue's minimum, maximum and probability: in bytes, or in percent where the OS counts so."""
    watchdog: bool


@dataclass(kw_only=True)
class Interface:
    """One front-panel port."""

    address: str
    """The address and prefix length, or empty where the port has none."""
    mtu: int
    """The largest IP packet, whatever the OS counts."""
    vrf: str
    gbps: int | None = None
    """None, like `fec` and `qos`, where the config does not say."""
    fec: str | None = None
    """`rs` or `none`."""
    qos: Qos | None = None
    negotiates: bool | None = None


@dataclass(kw_only=True)
class Vrf:
    """One tenant's VRF."""

    vni: int
    networks: list
    imports: list
    """Route targets, as `65000:10001`."""
    exports: list


@dataclass(kw_only=True)
class Reading:
    """What a switch would do with its config."""

    hostname: str
    asn: int
    router_id: str
    loopback: str
    """The loopback address, with its /32."""
    networks: list
    """The prefixes announced in the underlay, the loopback first."""
    max_paths: int
    neighbors: dict
    """The ASN of each underlay peer, by its address, or by our port where the link is unnumbered."""
    evpn_neighbors: dict
    """The ASN of each peer whose session carries EVPN."""
    vrfs: dict
    """The tenants' VRFs, by name."""
    load_balancing: str
    """`ecmp`, `weighted`, `flowlet` or `spray`."""
    interfaces: dict = field(default_factory=dict)
    """The front-panel ports that are up."""


def read(nos, files):
    return import_module(f"support.readers.{nos}").read(files)
