"""The intent: its schema, its loader, and the hardware and defaults that it resolves to."""

from fabricdesign.errors import Problem
from fabricdesign.intent.load import IntentInput, load_spec, placed_errors
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.spec import FabricSpec, HostSpec, ShapeConstraints, Spec, TenantSpec, TierSpec

__all__ = [
    "FabricSpec",
    "HostSpec",
    "Intent",
    "IntentInput",
    "Problem",
    "ShapeConstraints",
    "Spec",
    "TenantSpec",
    "TierSpec",
    "load_spec",
    "placed_errors",
]
