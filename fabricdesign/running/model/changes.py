"""The changes that a finding may ask of a switch, which each dialect words in its own commands.

A finding asks for a change only where the configs show the right value. Not every system has lines for every change:
- A BGP password is a placeholder. There are no lines where BGP is in SONiC's tables.
- A switch's own AS is changed on Junos and Cumulus Linux. EOS, NX-OS and FRR must have `router bgp` entered anew, so
  their lines set `local-as` until then, and there are none if another switch has the wrong AS.
- BFD needs `bfdd` running on FRR. On SONiC it has lines only where `frrcfgd` manages BGP.
- Hosts and loopbacks are announced by `network`, but not on Junos, where a policy decides.
- A VRF gets its peers' VNI, unless that takes a new VLAN. Plain FRR also needs its devices.
- The VXLAN port is set on EOS and Cumulus Linux.
- A gateway's or a pair's address and a bond's VLAN are set on EOS, NX-OS and Cumulus Linux, but not for VRRP, HSRP or
  VARP.

No system has lines for a switch with no QoS, queue weights and strictness, load balancing, or ECMP that is wider than
its peers'. Nor has any for what only the user can choose: a new AS, address, VNI or tenant, an undefined name, a leak
or a drain.
"""

from __future__ import annotations

from typing import Literal

from fabricdesign.records import dataclass
from fabricdesign.running.model.qos import Ecn
from fabricdesign.running.model.routing import BgpNeighbor, EvpnInstance, Family, RemoteAs
from fabricdesign.running.model.switch import Fec

SessionOption = Literal[
    "bfd",
    "password",
    "passive",
    "shutdown",
    "local-as",
    "update-source",
    "next-hop-unchanged",
    "multihop",
    "send-community",
    "type",
    "rewrite-evpn-rt-asn",
]
MULTIHOP_TTL = 3
"""Enough for a session between the loopbacks of a leaf and a core switch."""
PASSWORD_PLACEHOLDER = "REPLACE-WITH-PASSWORD"
"""It stands where the user is to type the secret, and needs no quotes in any dialect."""


@dataclass(frozen=True, kw_only=True)
class EnablePort:
    port: str


@dataclass(frozen=True, kw_only=True)
class SetMtu:
    port: str
    ip_mtu: int


@dataclass(frozen=True, kw_only=True)
class SetSpeed:
    port: str
    gbps: float
    lanes: int | None = None


@dataclass(frozen=True, kw_only=True)
class SetFec:
    port: str
    fec: Fec


@dataclass(frozen=True, kw_only=True)
class SetAddress:
    port: str
    address: str
    replaces: str = ""


@dataclass(frozen=True, kw_only=True)
class SetSharedAddress:
    """Replace an anycast gateway's address, or the VTEP address of an MLAG pair."""

    port: str
    address: str
    replaces: str


@dataclass(frozen=True, kw_only=True)
class SetAccessVlan:
    port: str
    vlan: int


@dataclass(frozen=True, kw_only=True)
class SetMlagId:
    port: str
    mlag_id: int


@dataclass(frozen=True, kw_only=True)
class LeaveVrf:
    """Put a port back in the default VRF, with the addresses that it has."""

    port: str


@dataclass(frozen=True, kw_only=True)
class JoinVrf:
    """Move a port to a tenant's VRF, with the addresses that it has."""

    port: str
    vrf: str


@dataclass(frozen=True, kw_only=True)
class RemoveAddress:
    port: str
    address: str


@dataclass(frozen=True, kw_only=True)
class TrustDscp:
    port: str


@dataclass(frozen=True, kw_only=True)
class MapDscp:
    """Send a DSCP that comes in by a port to one of the switch's classes."""

    port: str
    dscp: int
    traffic_class: str


@dataclass(frozen=True, kw_only=True)
class MapQueue:
    """Send a class out by a queue."""

    port: str
    traffic_class: str
    queue: int


@dataclass(frozen=True, kw_only=True)
class MakeLossless:
    """Make a class no-drop on a port, with PFC sent and obeyed on this priority."""

    port: str
    traffic_class: str
    priority: int
    dscp: int | None


@dataclass(frozen=True, kw_only=True)
class SetEcn:
    """Have a class's queue mark. A part that is None, or in a unit that the dialect lacks, is the vendor's."""

    port: str
    traffic_class: str
    ecn: Ecn


@dataclass(frozen=True, kw_only=True)
class EnableWatchdog:
    port: str
    traffic_class: str


@dataclass(frozen=True, kw_only=True)
class DisableLinkPause:
    """Turn off link-level flow control (802.3x), which only EOS's and NX-OS's readers find."""

    port: str


@dataclass(frozen=True, kw_only=True)
class WidenEcmp:
    """Install this many next hops."""

    vrf: str
    paths: int
    is_ibgp: bool = False
    across_asns: bool = True
    """Whether paths through neighbors of different ASNs must count as equal."""


@dataclass(frozen=True, kw_only=True)
class SetRemoteAs:
    vrf: str
    neighbor: BgpNeighbor
    remote_as: RemoteAs


@dataclass(frozen=True, kw_only=True)
class AddNeighbor:
    """Add a session, to an address or else over a port, in the group of a like session if there is one."""

    vrf: str
    address: str
    port: str
    remote_as: RemoteAs
    like: BgpNeighbor | None
    replaces: BgpNeighbor | None = None
    needs_group: bool = False
    """Whether it must have a group's settings, so that a new, bare group won't do."""


@dataclass(frozen=True, kw_only=True)
class ActivateFamily:
    vrf: str
    neighbor: BgpNeighbor
    family: Family


@dataclass(frozen=True, kw_only=True)
class SetAsn:
    """Give BGP another AS. A dialect that must remove its whole router for that has no lines."""

    vrf: str
    asn: int


@dataclass(frozen=True, kw_only=True)
class SetRouterId:
    vrf: str
    router_id: str


@dataclass(frozen=True, kw_only=True)
class SetSessionOption:
    """State an option on a session, or on its group."""

    vrf: str
    neighbor: BgpNeighbor
    option: SessionOption
    value: str = ""
    """The AS of a `local-as`, which then hides the router's; the address of an `update-source`; or a `type`."""
    on_group: bool = False


@dataclass(frozen=True, kw_only=True)
class RemoveSessionOption:
    """Take back an option that a session, or its group, states."""

    vrf: str
    neighbor: BgpNeighbor
    option: SessionOption
    on_group: bool = False


@dataclass(frozen=True, kw_only=True)
class AnnounceNetwork:
    vrf: str
    prefix: str

    @property
    def family(self) -> Family:
        return "ipv6" if ":" in self.prefix else "ipv4"


@dataclass(frozen=True, kw_only=True)
class ExportToEvpn:
    """Send a VRF's routes of one family into EVPN."""

    vrf: str
    family: Family


@dataclass(frozen=True, kw_only=True)
class ExportHosts:
    """Send the MAC addresses that a VLAN learns into EVPN."""

    vlan: str


@dataclass(frozen=True, kw_only=True)
class SetVtepSource:
    address: str


@dataclass(frozen=True, kw_only=True)
class SetUdpPort:
    """Send and receive VXLAN on this UDP port."""

    udp_port: int


@dataclass(frozen=True, kw_only=True)
class SetVni:
    """Change an instance's VNI, or give one to a VRF that has none."""

    instance: EvpnInstance
    vni: int


@dataclass(frozen=True, kw_only=True)
class SetRouteTargets:
    """Replace all of an instance's route targets."""

    instance: EvpnInstance
    imports: frozenset[str]
    exports: frozenset[str]


SessionChange = SetSessionOption | RemoveSessionOption
Change = (
    EnablePort
    | SetMtu
    | SetSpeed
    | SetFec
    | SetAddress
    | SetSharedAddress
    | SetAccessVlan
    | SetMlagId
    | LeaveVrf
    | JoinVrf
    | RemoveAddress
    | TrustDscp
    | MapDscp
    | MapQueue
    | MakeLossless
    | SetEcn
    | EnableWatchdog
    | DisableLinkPause
    | WidenEcmp
    | SetRemoteAs
    | AddNeighbor
    | ActivateFamily
    | SetAsn
    | SetRouterId
    | SessionChange
    | AnnounceNetwork
    | ExportToEvpn
    | ExportHosts
    | SetVtepSource
    | SetUdpPort
    | SetVni
    | SetRouteTargets
)
