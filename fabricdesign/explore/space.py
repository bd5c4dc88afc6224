"""The choices that are open for an intent's GPUs, server and link speed."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from fabricdesign.catalog import Switch
from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.compiler.topology import wire
from fabricdesign.errors import InputError, IntentError, suggest
from fabricdesign.files import read_file
from fabricdesign.intent import Intent, Spec, load_spec
from fabricdesign.intent.servers import host_options
from fabricdesign.units import ratio_text

_STYLES = ("rail-optimized", "tor", "rail-only")
_PLANES = (1, 2, 4)
_RATIOS = tuple(map(Fraction, (1, 2, 3)))
_FIBERS = ("any", "multi-mode", "single-mode")


class Choice(NamedTuple):
    transport: str
    switch: str
    """A catalog id; or the intent's own generic switch, or its mix of switches, joined by `+`."""
    style: str
    planes: int
    ratio: Fraction
    """At the leaves."""
    fiber: str

    @property
    def name(self) -> str:
        return f"{self.switch}/{self.style}/{self.planes}/{ratio_text(self.ratio)}/{self.fiber}"


@dataclass(frozen=True, eq=False)
class Space:
    path: Path
    typed: dict[str, Any]
    written: dict[str, Any]
    """The same keys, in the schema's spelling."""
    spec: Spec

    @classmethod
    def of(cls, path: Path) -> Space:
        spec, typed = load_spec(path), read_file(path).data
        return cls(path, typed, Intent.model_validate(typed).as_data(), spec)

    @property
    def own(self) -> Choice:
        fabric, intent = self.spec.fabric, self.spec.intent
        ids = [tier.switch.id for tier in fabric.tiers]
        switch = "+".join(ids) if len(set(ids)) > 1 else ids[0]
        return Choice(intent.transport, switch, fabric.style, fabric.planes, fabric.leaf.ratio, intent.cabling.fiber)

    def switches(self, choice: Choice) -> tuple[Switch, ...]:
        """From the leaves up."""
        if choice.switch == self.own.switch:
            return tuple(tier.switch for tier in self.spec.fabric.tiers)
        return (self.spec.catalog.switches[choice.switch],) * 3

    def is_co_packaged(self, choice: Choice) -> bool:
        return any(switch.cage.optics for switch in self.switches(choice))

    def choices(self, kept: Collection[str] = ()) -> list[Choice]:
        """The intent's own comes first. `kept` names the fields that stay as it has them."""
        own = self.own
        # A bank of uplinks marks a management switch.
        switches = [
            ("roce" if switch.protocol == "ethernet" else "infiniband", switch.id)
            for switch in self.spec.catalog.switches.values()
            if not switch.uplinks
        ]
        planes = {transport: list(self._planes(transport)) for transport in ("roce", "infiniband")}
        found = [
            Choice(transport, switch, *rest)
            for transport, switch in dict.fromkeys([(own.transport, own.switch), *switches])
            # Where the NIC offers nothing, one try shows the user why.
            for rest in product(_STYLES, planes[transport] or [own.planes], sorted({*_RATIOS, own.ratio}), _FIBERS)
        ]
        return [c for c in dict.fromkeys([own, *found]) if all(getattr(c, key) == getattr(own, key) for key in kept)]

    def _planes(self, transport: str) -> Iterator[int]:
        """Those into which a NIC of this server can split the link speed."""
        intent = self.spec.intent
        for planes in sorted({*_PLANES, self.own.planes}):
            topology = intent.topology.model_copy(update={"planes": planes})
            changes = {"transport": transport, "topology": topology, "nic": self.nic}
            with suppress(IntentError):
                host_options(intent.model_copy(update=changes), self.spec.catalog)
                yield planes

    @property
    def nic(self) -> str | None:
        """Only a NIC that the user named is held to."""
        return self.spec.intent.nic if self.written.get("nic") else None

    @cached_property
    def switch_names(self) -> frozenset[str]:
        """Those of the GPU fabric as written, in lower case. Empty if it is impossible."""
        with suppress(IntentError):
            return frozenset(switch.name.lower() for switch in wire(size_gpu_fabric(self.spec)).switches)
        return frozenset()

    def named(self, name: str) -> Choice:
        by_name = {choice.name: choice for choice in self.choices()}
        if choice := by_name.get(name.strip().lower()):
            return choice
        fix = suggest(name, by_name, f"copy a name that `explore` prints, such as {self.own.name}")
        raise InputError.at(("--pick",), f"there is no candidate '{name}'", fix)
