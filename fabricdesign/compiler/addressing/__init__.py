"""Gives out addresses, AS numbers and tenants, all from position, so that adding servers renumbers no link."""

from fabricdesign.compiler.addressing.addresses import pool_problems
from fabricdesign.compiler.addressing.plan import plan_routing

__all__ = ["plan_routing", "pool_problems"]
