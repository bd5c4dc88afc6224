"""Works out from cabling alone what a fabric is: its hosts, networks, tiers, planes and rails."""

from fabricdesign.existing.inference.inferred import Inferred, infer

__all__ = ["Inferred", "infer"]
