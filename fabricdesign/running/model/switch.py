"""One switch as its running config describes it, in no vendor's terms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.routing import DEFAULT_VRF, Routing
from fabricdesign.running.model.values import Place, Value

Dialect = Literal["eos", "nxos", "junos", "junos-set", "nvue", "nvue-set", "sonic", "frr"]
PortKind = Literal["physical", "lag", "subinterface", "vlan", "loopback", "management", "other"]
Fec = Literal["rs", "fc", "none", "auto"]
SlipKind = Literal["bad-prefix", "map-direction", "feature-off", "other"]


class RunningPort(NamedTuple):
    """An interface. A member of a LAG has the LAG's MTU and QoS where the platform passes those on.

    Junos's unit 0 is part of its port; any other unit is a subinterface.
    """

    name: str
    """As the switch prints it in full: `Ethernet1/1`, not `Et1/1`."""
    kind: PortKind
    place: Place
    alias: str = ""
    """Another name that LLDP may send, such as SONiC's `etp1`."""
    description: str = ""
    enabled: Value[bool] | None = None
    speed_gbps: Value[float] | None = None
    fec: Value[Fec] | None = None
    negotiates: Value[bool] | None = None
    ip_mtu: Value[int] | None = None
    """The largest IP packet that it passes, whatever headers the dialect counts."""
    addresses: tuple[Value[str], ...] = ()
    """Its own IPv4 and global IPv6 addresses, each with its prefix length, as `ipaddress` prints them."""
    shared_addresses: tuple[Value[str], ...] = ()
    """Those that are meant to be on several switches: an anycast gateway's, VRRP's, or an MLAG pair's."""
    vrf: str = DEFAULT_VRF
    is_bridged: bool = False
    parent: str = ""
    """A subinterface's port, or a member's LAG."""
    qos: PortQos | None = None
    """It is None where QoS does not apply, as on a loopback, or where nothing is known of it."""
    access_vlan: Value[int] | None = None
    """The VLAN that a line gives an access port. Beyond EOS and NX-OS, only that of an MLAG's half is read."""
    is_trunk: bool = False
    """Whether a line makes it a trunk, on EOS and NX-OS."""
    lanes: Value[int] | None = None
    """The electrical lanes that its speed names, on EOS."""
    mlag_id: Value[int] | None = None
    """The number that joins a LAG with its other half, on the switch's MLAG peer."""


class NameUse(NamedTuple):
    """A line that defines, or refers to, something by its name."""

    kind: str
    """In the dialect's words, such as `route-map`."""
    name: str
    place: Place


class Slip(NamedTuple):
    """A mistake that only one dialect's reader can see, such as an address of five numbers."""

    place: Place
    message: str
    fix: str
    is_certain: bool = True
    kind: SlipKind = "other"
    commands: tuple[str, ...] = ()
    """The lines that fix it."""


class UnreadLine(NamedTuple):
    """A line that may bear on forwarding or QoS, and that was not understood."""

    place: Place
    keywords: str
    """Its first known-harmless words, never the line itself, which may hold a secret."""


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class RunningSwitch:
    """All that was read of one switch."""

    name: str
    """Its host name, or else a name from its file or its prompt."""
    dialect: Dialect
    files: tuple[str, ...]
    place: Place
    """The line of its host name, or its file's first."""
    is_whole: bool
    """Whether the files are a whole config. In a fragment, what is absent is unknown, not a default or undefined."""
    model: str = ""
    """Its model or SKU, where the config names one."""
    ports: Mapping[str, RunningPort] = field(default_factory=dict)
    """Every interface that the config names, by its name, with ranges written out."""
    unbound_qos: tuple[PortQos, ...] = ()
    """In a fragment with no ports, what a port would get from its maps and profiles."""
    routing: Routing = field(default_factory=Routing)
    lacks_only_addresses: bool = False
    """Whether it is a complete frr.conf, and not whole only since its links get their addresses outside FRR."""
    mlag: Value[str] | None = None
    """Its MLAG or vPC domain, as a text that is the same on the pair's two switches."""
    mlag_peer: str = ""
    """An address of the pair's other switch, on EOS and NX-OS, where several pairs may have one domain."""
    peer_link: str = ""
    """The LAG that joins it to the other switch of that pair, on EOS and NX-OS."""
    undefined: tuple[NameUse, ...] = ()
    """References to what is not defined."""
    unused: tuple[NameUse, ...] = ()
    """QoS maps and profiles that are defined, and bound to no port."""
    slips: tuple[Slip, ...] = ()
    unread: tuple[UnreadLine, ...] = ()
    lines_skipped: int = 0
    """How many lines are about other things, such as logins, NTP and SNMP."""
    names: Mapping[str, str] = field(default_factory=dict)
    """What only its own dialect reads, to word a fix: its release, or the name of a policy."""
