"""The keys that shape the GPU fabric and its routing."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from fabricdesign.enums import LoadBalancing, Striping
from fabricdesign.errors import BadValueError, Correction
from fabricdesign.intent.schema.hardware import MAX_GPUS, MIN_GPUS, Keys
from fabricdesign.intent.schema.nic_model import NIC_MODELS, NicModelChoice
from fabricdesign.intent.values import (
    Asn,
    EcnThreshold,
    Flag,
    MaxPaths,
    Name,
    Prefix,
    QueueTime,
    Ranges,
    Speed,
    Vni,
    Window,
    choice,
    enum_choice,
    parse_percent,
    parse_pkey,
    whole_number,
)

BGP_DSCP = 48
CONTROL_DSCP = 56
_RESERVED_DSCPS = {BGP_DSCP: "BGP", CONTROL_DSCP: "network control"}
_STYLE_SPELLINGS = {"railoptimised": "rail-optimized", "topofrack": "tor"}
_OVERLAY_SPELLINGS = {
    "false": "none",
    "off": "none",
    "no": "none",
    "true": "evpn",
    "on": "evpn",
    "yes": "evpn",
    "vxlan": "evpn",
}
# Routing by destination is not among these: it follows from InfiniBand's subnet manager.
_LOAD_BALANCING_CHOICE = enum_choice(
    LoadBalancing.ECMP,
    LoadBalancing.WEIGHTED,
    LoadBalancing.ADAPTIVE,
    LoadBalancing.FLOWLET,
    LoadBalancing.SPRAY,
    also={"wecmp": LoadBalancing.WEIGHTED, "ucmp": LoadBalancing.WEIGHTED},
)


class Topology(Keys):
    style: Annotated[str, choice("rail-optimized", "tor", "rail-only", also=_STYLE_SPELLINGS)] = "rail-optimized"
    """`rail-optimized` (a leaf per rail), `tor` (a server's NICs share a leaf) or `rail-only` (a network per rail).
    Default: `rail-optimized`."""
    planes: Annotated[int, whole_number(1, 8)] | None = None
    """Separate networks over which each NIC is split. Default: what the NIC needs."""
    uplink_speed: Speed | None = None
    """Speed of the links between switches. Default: that of a server link."""
    min_spines: Annotated[int, whole_number(1, 1024)] | None = None
    """Fewest spines in a pod, and fewest cores, in each plane. Default: 2, and none where one switch is enough."""
    striping: Annotated[Striping, enum_choice(*Striping)] = Striping.EVEN
    """`even` gives a leaf equally many links to every spine; `uneven` buys only the switches that the ports need.
    Default: `even`."""
    grow_to: Annotated[int, whole_number(MIN_GPUS, MAX_GPUS)] | None = None
    """Lay out for this many GPUs now, so that growing to it moves no cable. Fixed counts are for this size."""
    racks_per_leaf: Annotated[int, whole_number(1, 1024)] | None = None
    """Each leaf serves this many whole racks: 1 is a leaf per rack, or per rack and rail."""
    servers_per_leaf: Annotated[int, whole_number(1, 8192)] | None = None
    """The same, in servers."""
    uplinks_per_leaf: Annotated[int, whole_number(1, 8192)] | None = None
    """Fixes a leaf's uplinks."""
    spine_multiple: Annotated[int, whole_number(1, 1024)] | None = None
    """The spines of a pod, in each plane, come in multiples of this: 2 buys them in pairs."""
    pod_gpus: Annotated[int, whole_number(1, MAX_GPUS)] | None = None
    """GPUs in a full pod. A larger cluster has three tiers."""
    rail_pods: Flag | None = None
    """`true` gives each rail its own spines, so that rails meet only at the cores. With `tiers: 2` there are none, and
    the fabric is rail-only."""
    tiers: Annotated[int, whole_number(1, 3)] | None = None
    """Fixes the number of tiers."""
    leaves: Annotated[int, whole_number(1, MAX_GPUS)] | None = None
    """Fixes the leaves, over all planes. Servers are spread evenly over them."""
    spines: Annotated[int, whole_number(1, MAX_GPUS)] | None = None
    """Fixes the spines, over all planes."""
    cores: Annotated[int, whole_number(1, MAX_GPUS)] | None = None
    """Fixes the cores, over all planes."""

    @model_validator(mode="after")
    def _leaf_size_is_stated_once(self) -> Self:
        if self.racks_per_leaf and self.servers_per_leaf:
            raise BadValueError("says again what racks_per_leaf says", "keep one of the two", ("servers_per_leaf",))
        return self


class Routing(Keys):
    asn_start: Asn = 4_200_000_000
    """The first spine's ASN, plain or dotted. Default: 4200000000."""
    mtu: Annotated[int, whole_number(1500, 9216)] = 9216
    """IP MTU of the links between switches. Default: 9216, or the most that their systems take."""
    max_paths: MaxPaths = "auto"
    """ECMP width. Default: `auto`, as wide as the fabric."""
    load_balancing: Annotated[LoadBalancing, _LOAD_BALANCING_CHOICE] = LoadBalancing.ECMP
    """How flows spread over equal paths: `ecmp`, `weighted`, `flowlet`, `spray` (each packet), or `adaptive`, which is
    whichever of the last two the switch has. Default: `ecmp`; InfiniBand's is `adaptive`."""
    queue_pairs: Annotated[int, whole_number(1, 128)] = 4
    """Flows that NCCL opens between two GPUs; more of them hash more evenly. Default: 4."""
    unnumbered: Flag = False
    """`true` peers the switches over IPv6 link-local addresses, with no /31s between them. Default: `false`."""
    overlay: Annotated[str, choice("evpn", "none", also=_OVERLAY_SPELLINGS)] = "evpn"
    """`evpn`, or `none` for plain routing without VXLAN or tenants. Default: `evpn`."""
    bfd: Flag | None = None
    """Finds a silently dead link before BGP's hold time ends. Default: on in a network whose every OS has it."""
    graceful_restart: Flag | None = None
    """Keeps forwarding while a neighbor's BGP restarts. Default: on where the OS has it."""
    link_damping: Flag | None = None
    """Keeps a flapping link down. Default: on where the OS has it."""
    hash_queue_pair: Flag = False
    """`true` adds RoCE's destination queue pair to the ECMP hash. Default: `false`."""


class Addressing(Keys):
    prefix: Prefix | None = None
    """One block that supplies every pool of every network that is not stated."""
    loopbacks: Prefix | None = None
    """Pool for router ids and VTEPs. Default: 10.0.0.0/14."""
    fabric_links: Prefix | None = None
    """Pool for /31s between switches. Default: 10.64.0.0/10."""
    host_links: Prefix | None = None
    """Pool for /31s to servers. Default: 10.128.0.0/9."""


class Tenant(Keys):
    name: Name
    """Names the tenant's VRF or partition."""
    servers: Ranges | None = None
    """Server numbers, from 1: `1-64`, or `'1-32, 65-96'`. One tenant may leave it out, and gets the rest."""
    vni: Vni | None = None
    """Default: 10001 for the first tenant, 10002 for the second, and so on."""
    pkey: Annotated[int, whole_number(1, 0x7FFE, parse_pkey)] | None = None
    """On InfiniBand, in place of `vni`: the partition key, such as `0x10`. Default: 1, 2, and so on."""
    planned: Flag | None = None
    """`true` lets it list servers that are not built yet, and have none today. Default: `false`."""


class Ecn(Keys):
    min: EcnThreshold | None = None
    """Queue depth at which marking starts: bytes, as `150KB`, or time at each port's speed, as `4us`. Default: by
    platform and port speed."""
    max: EcnThreshold | None = None
    """Queue depth from which every packet is marked. Default: the same."""
    probability: Annotated[int, whole_number(1, 100, parse_percent)] | None = None
    """Percentage of packets marked just below `max`. Default: 100 with stated thresholds, otherwise by platform."""

    @model_validator(mode="after")
    def _min_is_below_max(self) -> Self:
        if isinstance(self.min, int) and isinstance(self.max, int):
            if self.min >= self.max:
                message = f"min ({self.min:,} bytes) is not below max ({self.max:,} bytes)"
                raise BadValueError(message, "lower min, or raise max")
        elif isinstance(self.min, QueueTime) and isinstance(self.max, QueueTime):
            if self.min.nanoseconds >= self.max.nanoseconds:
                raise BadValueError(f"min ({self.min}) is not below max ({self.max})", "lower min, or raise max")
        elif self.min and self.max:
            message = "one threshold is a time and the other a size, so their order would depend on a port's speed"
            raise BadValueError(message, "give both as times, or both as sizes")
        return self

    @property
    def is_in_time(self) -> bool:
        """Whether the stated thresholds are times."""
        return isinstance(self.min or self.max, QueueTime)


class Lossless(Keys):
    dscp: Annotated[int, whole_number(1, 63)] = 26
    """DSCP of RoCE traffic. Default: 26."""
    priority: Annotated[int, whole_number(1, 5)] = 3
    """Its PFC priority and queue; 0 is best effort, and 6 and 7 carry CNPs and control traffic. Default: 3."""
    cnp_dscp: Annotated[int, whole_number(1, 63)] = 48
    """DSCP of congestion notifications. Default: 48."""
    ecn: Ecn = Field(default_factory=Ecn.model_construct)
    """Marking thresholds of the RoCE queue."""
    incast: Annotated[int, whole_number(2, 100_000)] = 16
    """Senders to one port in the incast that the review reckons with. Default: 16."""
    congestion_control: Annotated[str, choice("dcqcn", "none")] = "dcqcn"
    """`none` is PFC alone: no switch marks, and no NIC slows down. Default: `dcqcn`."""
    nic_model: NicModelChoice = NIC_MODELS[0]
    """How DCQCN reacts, in the review's incast and in `simulate --packets`: an id from `catalog nic_models`, or the
    keys below. It describes your NICs, and sets nothing. Default: `nvidia`."""
    window: Window | None = None
    """The most that a queue pair keeps in flight, as `512KiB`, or `none`. It describes your traffic, and sets nothing.
    Default: as NCCL does for a collective, and `none` for other traffic."""

    @model_validator(mode="after")
    def _roce_has_its_dscp_to_itself(self) -> Self:
        if reserved_for := _RESERVED_DSCPS.get(self.dscp):
            message = f"{self.dscp} is {reserved_for}'s, which must not be paused"
            raise BadValueError(message, "use another, such as 26", ("dscp",), correction=Correction.of(self.dscp, 26))
        if self.dscp == self.cnp_dscp:
            raise BadValueError(
                f"dscp and cnp_dscp are both {self.dscp}, so CNPs would wait behind the congestion they report",
                "give them different values, such as 26 and 48",
            )
        return self

    @property
    def marks_ecn(self) -> bool:
        """Whether switches mark RoCE with ECN and NICs react to it. If not, PFC alone slows a sender."""
        return self.congestion_control == "dcqcn"


class Infiniband(Keys):
    subnet_manager: Annotated[str, choice("nvidia", "opensm", also={"ufm": "nvidia"})] = "nvidia"
    """`nvidia` (UFM, or NVIDIA's OpenSM: adaptive routing) or `opensm` (plain: routes by destination).
    Default: `nvidia`."""
    manager: Annotated[str, choice("appliance", "host")] = "appliance"
    """What the bill of materials buys to run NVIDIA's manager: UFM's `appliance`, or a `host` of your choice. Plain
    OpenSM always gets hosts. Default: `appliance`."""
    manager_ports: Annotated[int, whole_number(0, 16)] | None = None
    """Leaf ports kept for the fabric manager in each plane, even if that takes more switches. With 0, it runs
    elsewhere and is not bought. Default: 4, where that many are free."""
