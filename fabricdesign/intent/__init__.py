"""The intent: its schema, its loader, and the hardware and defaults that it resolves to."""

from fabricdesign.intent.loading import IntentInput, load_spec, placed_errors
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.spec import FabricSpec, HostSpec, Layout, Notice, Spec, TenantSpec, TierSpec

__all__ = [
    "FabricSpec",
    "HostSpec",
    "Intent",
    "IntentInput",
    "Layout",
    "Notice",
    "Spec",
    "TenantSpec",
    "TierSpec",
    "load_spec",
    "placed_errors",
]
