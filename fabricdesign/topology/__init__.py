"""Sizes a network, says why, and wires it."""

from fabricdesign.topology.explain import Explanation, explain
from fabricdesign.topology.sizing import size
from fabricdesign.topology.wiring import wire

__all__ = ["Explanation", "explain", "size", "wire"]
