"""Addresses, AS numbers and tenants, all from position: adding servers renumbers no link that stays."""

from fabricdesign.compiler.addressing.addresses import pool_problems
from fabricdesign.compiler.addressing.plan import plan_routing

__all__ = ["plan_routing", "pool_problems"]
