"""The design space: the choices that are open for an intent's GPUs, server and link speed."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from fabricdesign.catalog import Switch
from fabricdesign.compiler import size_gpu_fabric, tried_fixes
from fabricdesign.compiler.topology import wire
from fabricdesign.enums import Striping
from fabricdesign.errors import InputError, IntentError, Problem, suggest
from fabricdesign.files import read_file
from fabricdesign.intent import Intent, Spec, load_spec, placed_errors
from fabricdesign.intent.default_switches import vendor_preference
from fabricdesign.intent.servers import host_options
from fabricdesign.records import dataclass
from fabricdesign.units import ratio_text

TRANSPORTS = ("roce", "infiniband")
_STYLES = ("rail-optimized", "tor", "rail-only")
_PLANES = (1, 2, 4)
_RATIOS = (Fraction(1), Fraction(2), Fraction(3))
_FIBERS = ("any", "multi-mode", "single-mode")
_FIX_BY_REFUSED_KEY = {
    "baseline": "leave it out to compare new fabrics, or use `diff` to weigh one change to the fabric that stands",
    "server_groups": "state one `server` in its place, and add the groups to the candidate that you pick",
    "devices": "leave it out, and add the exceptions to the candidate that you pick",
}
"""These keys tie an intent to particular devices, which another candidate would not have."""

IntentData = dict[str, Any]
"""An intent as the nested dicts and lists of its YAML."""


class Choice(NamedTuple):
    """One point in the design space. Its fields are the names that `--keep` takes."""

    transport: str
    switch: str
    """A catalog id; or the intent's generic switch, or its mix of switches, joined by `+`."""
    style: str
    planes: int
    oversubscription: Fraction
    """The oversubscription at the leaves."""
    fiber: str
    striping: Striping = Striping.EVEN

    @property
    def name(self) -> str:
        name = f"{self.switch}/{self.style}/{self.planes}/{ratio_text(self.oversubscription)}/{self.fiber}"
        return name if self.striping == Striping.EVEN else f"{name}/{self.striping}"

    def with_other_striping(self) -> Choice:
        return self._replace(striping=Striping.UNEVEN if self.striping == Striping.EVEN else Striping.EVEN)

    def with_fiber(self, fiber: str) -> Choice:
        return self._replace(fiber=fiber)

    def agrees_with(self, other: Choice, keys: Collection[str]) -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in keys)


@dataclass(frozen=True, eq=False, kw_only=True)
class DesignSpace:
    """The user's intent, and the alternatives to it."""

    path: Path
    typed: IntentData
    """The intent as the user typed it."""
    normalized: IntentData
    """The same keys, with their values in the schema's spelling."""
    spec: Spec

    @classmethod
    def of(cls, path: Path, command: str = "explore") -> DesignSpace:
        with tried_fixes(path):
            spec = load_spec(path)
        _refuse_particular_devices(spec, command)
        typed = read_file(path).data
        return cls(path=path, typed=typed, normalized=Intent.model_validate(typed).as_data(), spec=spec)

    @cached_property
    def as_written(self) -> Choice:
        """The choice that the intent itself makes."""
        fabric = self.spec.fabric
        switch_ids = [tier.switch.id for tier in fabric.tiers]
        is_mix = len(set(switch_ids)) > 1
        return Choice(
            transport=self.spec.intent.transport,
            switch="+".join(switch_ids) if is_mix else switch_ids[0],
            style=fabric.style,
            planes=fabric.planes,
            oversubscription=fabric.leaf.ratio,
            fiber=self.spec.intent.cabling.fiber,
            striping=fabric.striping,
        )

    def switches(self, choice: Choice) -> tuple[Switch, ...]:
        """Give the models of a choice's leaves, spines and cores."""
        if choice.switch == self.as_written.switch:
            return tuple(tier.switch for tier in self.spec.fabric.tiers)
        model = self.spec.catalog.switches[choice.switch]
        return model, model, model

    def is_co_packaged(self, choice: Choice) -> bool:
        return any(switch.cage.optics for switch in self.switches(choice))

    def changes_shape(self, choice: Choice) -> bool:
        """Tell whether a choice differs from the intent in more than its fiber, and so may have other switches."""
        return choice.with_fiber(self.as_written.fiber) != self.as_written

    def choices(self, kept: Collection[str] = ()) -> list[Choice]:
        """List every choice with the intent's striping, its own first. The fields in `kept` stay as they are."""
        as_written = self.as_written
        ratios = sorted({*_RATIOS, as_written.oversubscription})
        # Where the NIC offers nothing in a transport, one try shows the user why.
        planes = {transport: list(self.planes_offered(transport)) or [as_written.planes] for transport in TRANSPORTS}
        choices = [as_written]
        for transport, switch in self._transports_and_switches():
            for shape in product(_STYLES, planes[transport], ratios, _FIBERS):
                choices.append(Choice(transport, switch, *shape, as_written.striping))
        return [choice for choice in dict.fromkeys(choices) if choice.agrees_with(as_written, kept)]

    def _transports_and_switches(self) -> Iterator[tuple[str, str]]:
        yield self.as_written.transport, self.as_written.switch
        vendor = vendor_preference(self.spec.intent, self.spec.catalog).vendor
        for switch in self.spec.catalog.switches.values():
            if vendor and switch.vendor != vendor:
                continue
            is_management_switch = bool(switch.uplinks)  # Only those have a bank of uplinks.
            # A switch for a DC busbar needs other racks, whose cost the comparison lacks.
            if not is_management_switch and not switch.is_dc_only and switch.status != "prototype":
                yield "roce" if switch.protocol == "ethernet" else "infiniband", switch.id

    def planes_offered(self, transport: str) -> Iterator[int]:
        """List the numbers of planes into which a NIC of this server can split the link speed."""
        intent = self.spec.intent
        # Only a NIC that the user named is kept.
        nic = intent.nic if self.normalized.get("nic") else None
        for planes in sorted({*_PLANES, self.as_written.planes}):
            topology = intent.topology.model_copy(update={"planes": planes})
            changed = intent.model_copy(update={"transport": transport, "topology": topology, "nic": nic})
            try:
                host_options(changed, self.spec.catalog)
            except IntentError:
                continue
            yield planes

    @cached_property
    def switch_names(self) -> frozenset[str]:
        """The names of the GPU fabric's switches as written, in lower case. There are none if it is impossible."""
        try:
            fabric = wire(size_gpu_fabric(self.spec))
        except IntentError:
            return frozenset()
        return frozenset(switch.name.lower() for switch in fabric.switches)

    def named(self, name: str) -> Choice:
        """Find the choice that `--pick` names."""
        choices = self.choices()
        by_name = {choice.name: choice for choice in (*choices, *map(Choice.with_other_striping, choices))}
        if choice := by_name.get(name.strip().lower()):
            return choice
        fix = suggest(name, by_name, f"copy a name that `explore` prints, such as {self.as_written.name}")
        raise InputError.at(("--pick",), f"there is no candidate '{name}'", fix)


def _refuse_particular_devices(spec: Spec, command: str) -> None:
    is_stated = {"baseline": spec.baseline, "server_groups": spec.fabric.server_groups, "devices": spec.devices}
    problems = [
        Problem((key,), f"`{command}` designs each candidate afresh, so it can't keep the intent's {key}", fix)
        for key, fix in _FIX_BY_REFUSED_KEY.items()
        if is_stated[key]
    ]
    if problems:
        with placed_errors(spec.source):
            raise IntentError(*problems)
