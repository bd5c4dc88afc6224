"""What the stages build, and everything else reads."""

from fabricdesign.model.bom import Bom, BomLine
from fabricdesign.model.columns import Bools, Floats, Ints, take
from fabricdesign.model.design import Design, Failed, Growth, Network
from fabricdesign.model.fabric import CORE, LEAF, ROLES, SERVER, SPINE, Device, Endpoints, Fabric, Link, Links, Port
from fabricdesign.model.finding import Finding, Severity
from fabricdesign.model.floor import Floor, Rack
from fabricdesign.model.lossless import LosslessPlan, Marking, QosPolicy
from fabricdesign.model.media import Cables, MediaChoice
from fabricdesign.model.routing import RoutingPlan, TenantVrf, ip_text
from fabricdesign.model.sizing import Shape, Sizing

__all__ = [
    "CORE",
    "LEAF",
    "ROLES",
    "SERVER",
    "SPINE",
    "Bom",
    "BomLine",
    "Bools",
    "Cables",
    "Design",
    "Device",
    "Endpoints",
    "Fabric",
    "Failed",
    "Finding",
    "Floats",
    "Floor",
    "Growth",
    "Ints",
    "Link",
    "Links",
    "LosslessPlan",
    "Marking",
    "MediaChoice",
    "Network",
    "Port",
    "QosPolicy",
    "Rack",
    "RoutingPlan",
    "Severity",
    "Shape",
    "Sizing",
    "TenantVrf",
    "ip_text",
    "take",
]
