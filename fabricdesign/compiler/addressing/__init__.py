"""Gives out addresses, AS numbers and tenants: what stands keeps its own, and the rest follow from position."""

from fabricdesign.compiler.addressing.addresses import pool_problems
from fabricdesign.compiler.addressing.plan import plan_networks, plan_routing

__all__ = ["plan_networks", "plan_routing", "pool_problems"]
