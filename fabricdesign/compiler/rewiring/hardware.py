"""What each kind of switch has ports for, and which of one switch's ports are free."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.catalog.fit import can_join
from fabricdesign.compiler.topology.wiring import switch_port
from fabricdesign.errors import IntentError
from fabricdesign.intent import FabricSpec, Spec, TierSpec
from fabricdesign.model import LEAF, Device, Ints, Port
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div, speed_text

Place = tuple[int, int]
"""A cage, and a slot in it."""


@dataclass(frozen=True, eq=False)
class PortBank:
    """All the ports that a kind of switch has in one mode, along its faceplate."""

    tier: TierSpec
    mode: PortMode

    @cached_property
    def cages(self) -> range:
        mode = self.mode
        count = self.tier.switch.cages_for(mode) // mode.cages_taken
        return range(mode.first_cage, mode.first_cage + count * mode.cages_taken, mode.cages_taken)

    @cached_property
    def ports(self) -> list[Port]:
        return [switch_port(self.tier, self.mode, ordinal) for ordinal in range(len(self.cages) * self.mode.ports)]


@dataclass(frozen=True, eq=False)
class Hardware:
    """A kind of switch: a model and OS in one tier, with the modes of the cages that face down and up."""

    tier: TierSpec

    @cached_property
    def down(self) -> PortBank:
        return PortBank(self.tier, self.tier.down)

    @cached_property
    def up(self) -> PortBank:
        return PortBank(self.tier, self.tier.up)

    @cached_property
    def all_downlinks(self) -> int:
        """How many downlinks it has in the top tier, where no cage faces up."""
        return self.tier.ports(self.tier.down)

    @cached_property
    def needed_uplinks(self) -> Ints:
        """For each number of downlinks, the uplinks that keep it within its ratio. It always needs one."""
        tier = self.tier
        per_downlink = tier.down.gbps / (tier.ratio * tier.up.gbps)
        return np.array([max(1, math.ceil(count * per_downlink)) for count in range(self.most_ports + 1)])

    @cached_property
    def most_uplinks(self) -> Ints:
        """For each number of downlinks, the uplinks that it has ports left for."""
        tier = self.tier
        counts = []
        for downlinks in range(self.most_ports + 1):
            cages = 0 if tier.switch.uplinks else ceil_div(downlinks, tier.down.ports)
            counts.append(tier.ports(tier.up, cages * tier.down.cages_taken, cages * tier.down.ports))
        return np.array(counts)

    @cached_property
    def most_ports(self) -> int:
        """The ports of all cages that can face down, whatever limit the chip sets."""
        return len(self.down.cages) * self.tier.down.ports

    @cached_property
    def most_downlinks(self) -> int:
        """The most downlinks beside which it has ports for the uplinks that they need."""
        fits = (self.needed_uplinks <= self.most_uplinks)[: self.all_downlinks + 1]
        return int(np.flatnonzero(fits).max(initial=0))


class HardwareKinds:
    """The kinds of switch in one network. Alike switches share one `Hardware`, and so its tables."""

    def __init__(self, spec: Spec, network: FabricSpec) -> None:
        self._catalog = spec.catalog
        self._network = network
        self._by_key: dict[tuple[int, str, str, PortMode, PortMode], Hardware] = {}
        self._leaf_by_host_gbps: dict[int, Hardware] = {}

    def of_tier(self, tier: int) -> Hardware:
        """Give the hardware of a new switch."""
        return self._shared(tier, self._network.tiers[tier - LEAF])

    def of_new_leaf(self, host_mode: PortMode) -> Hardware:
        """Give the hardware of a new leaf for hosts with such ports."""
        if host_mode.gbps not in self._leaf_by_host_gbps:
            tier = replace(self._network.leaf, down=self._leaf_mode_for(host_mode))
            self._leaf_by_host_gbps[host_mode.gbps] = self._shared(LEAF, tier)
        return self._leaf_by_host_gbps[host_mode.gbps]

    def of_standing(self, switch: Device, down: PortMode | None, up: PortMode | None) -> Hardware:
        """Give the hardware of a switch that stands, from the modes in which its links run, if it has any."""
        model = switch.model
        assert isinstance(model, Switch)
        tier = self._network.tiers[switch.tier - LEAF]
        down = down or _like_mode(tier.down, model.port_modes(tier.down.gbps))
        up = up or _like_mode(tier.up, model.uplink_modes(tier.up.gbps))
        return self._shared(switch.tier, replace(tier, switch=model, nos=switch.nos, down=down, up=up))

    def _shared(self, number: int, tier: TierSpec) -> Hardware:
        return self._by_key.setdefault((number, tier.switch.id, tier.nos, tier.down, tier.up), Hardware(tier))

    def _leaf_mode_for(self, host_mode: PortMode) -> PortMode:
        network = self._network
        if host_mode.gbps == network.leaf.down.gbps:
            return network.leaf.down
        switch = network.leaf.switch
        for mode in switch.port_modes(host_mode.gbps):
            if can_join(self._catalog, host_mode, mode, network.protocol):
                return mode
        message = f"{switch.id} has no ports for server links of {speed_text(host_mode.gbps)}"
        raise IntentError.at(network.key("switch"), message, "choose a switch with ports of that speed")


def _like_mode(mode: PortMode, offered: list[PortMode]) -> PortMode:
    """Choose among a model's modes of one speed the one that is most like the tier's."""
    if mode in offered or not offered:
        return mode
    return next((other for other in offered if other.ports == mode.ports), offered[0])


@dataclass(eq=False)
class Side:
    """The cages of one switch that face one way."""

    bank: PortBank
    slots_by_cage: dict[int, set[int]] = field(default_factory=dict)
    """The slots that are taken, in each cage that has any."""
    unusable: frozenset[Place] = frozenset()
    freed_cages: set[int] = field(default_factory=set)
    """The cages that links were unplugged from. They are filled first, since their optics and cables are there."""

    @property
    def taken(self) -> int:
        return sum(map(len, self.slots_by_cage.values()))

    @property
    def ports_in_used_cages(self) -> int:
        return len(self.slots_by_cage) * self.bank.mode.ports

    def occupy(self, places: Iterable[Place]) -> None:
        for cage, slot in places:
            self.slots_by_cage.setdefault(cage, set()).add(slot)

    def release(self, cage: int, slot: int) -> None:
        slots = self.slots_by_cage.get(cage, set())
        slots.discard(slot)
        if not slots:
            self.slots_by_cage.pop(cage, None)
            self.freed_cages.add(cage)

    def free_slots(self, cage: int) -> list[Place]:
        taken = self.slots_by_cage.get(cage, ())
        places = ((cage, slot) for slot in range(self.bank.mode.ports) if slot not in taken)
        return [place for place in places if place not in self.unusable]

    def copy(self) -> Side:
        slots_by_cage = {cage: set(slots) for cage, slots in self.slots_by_cage.items()}
        return Side(self.bank, slots_by_cage, self.unusable)


@dataclass(frozen=True, eq=False)
class Faceplate:
    """One switch's cages. A cage faces up or down, never both."""

    hardware: Hardware
    down: Side
    up: Side

    @classmethod
    def empty(cls, hardware: Hardware) -> Faceplate:
        return cls(hardware, Side(hardware.down), Side(hardware.up))

    def copy(self) -> Faceplate:
        return Faceplate(self.hardware, self.down.copy(), self.up.copy())

    def unusable_ports(self, side: Side) -> int:
        """Count the unusable ports among those that could face this way."""
        if not side.unusable:
            return 0
        other = self._other(side)
        return sum(cage not in other.slots_by_cage for cage, _ in side.unusable)

    def free_ports(self, side: Side) -> int:
        """Count the usable ports that are free to face this way."""
        cages = [*side.slots_by_cage, *self._empty_cages(side)]
        return sum(len(side.free_slots(cage)) for cage in cages)

    def take(self, side: Side, count: int) -> list[Place]:
        """Occupy up to so many ports, and list them along the faceplate.

        Cages in use are filled first, and then those that were just freed. After that, downlinks take the first empty
        cages and uplinks the last.
        """
        if not count:
            return []
        empty = self._empty_cages(side)
        if side is self.up:
            empty.reverse()
        empty.sort(key=lambda cage: cage not in side.freed_cages)
        places: list[Place] = []
        for cage in (*sorted(side.slots_by_cage), *empty):
            if len(places) == count:
                break
            places += side.free_slots(cage)[: count - len(places)]
        side.occupy(places)
        return sorted(places)

    def _other(self, side: Side) -> Side:
        return self.up if side is self.down else self.down

    def _empty_cages(self, side: Side) -> list[int]:
        """List the cages that hold no link and that no neighbor disables, as far as the chip has ports for them."""
        covered = _covered_cages(self.down.slots_by_cage, self.down) | _covered_cages(self.up.slots_by_cage, self.up)
        mode = side.bank.mode
        empty = [cage for cage in side.bank.cages if covered.isdisjoint(range(cage, cage + mode.cages_taken))]
        if max_ports := self.hardware.tier.switch.max_ports:
            allowed = max(0, max_ports - self.down.ports_in_used_cages - self.up.ports_in_used_cages) // mode.ports
            return empty[::-1][:allowed][::-1] if side is self.up else empty[:allowed]
        return empty


def _covered_cages(cages: Mapping[int, object], side: Side) -> set[int]:
    return {cage + offset for cage in cages for offset in range(side.bank.mode.cages_taken)}
