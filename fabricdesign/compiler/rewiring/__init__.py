"""Changes a fabric that stands so that it serves other hosts, with the fewest moves."""

from __future__ import annotations

from collections.abc import Sequence

from fabricdesign.compiler.topology.hosts import Host
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.model import Fabric, Floor
from fabricdesign.model.change import MoveProof


def rewire(
    spec: Spec, network: FabricSpec, standing: Fabric, hosts: Sequence[Host], *, floor: Floor | None = None
) -> tuple[Fabric, MoveProof]:
    """Give the fabric that serves these hosts and keeps as much of `standing` as it can."""
    raise NotImplementedError
