"""Changes keys of a design's intent, as its user would, and sizes the result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

from ruamel.yaml import YAML

from fabricdesign.compiler import size_networks
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.intent import Spec, load_spec
from fabricdesign.model import Sizing
from fabricdesign.records import dataclass

Changes = Mapping[str, str | None]
"""Dotted keys, each with its new value as YAML, or with None where the key is to be left out."""

_FIXED_COUNTS = ("leaves", "spines", "cores", "tiers", "uplinks_per_leaf", "servers_per_leaf", "racks_per_leaf")
_KEYS_OF_A_SHAPE = (*(f"topology.{name}" for name in _FIXED_COUNTS), "topology.pod_gpus")
_KEYS_OF_A_SWITCH = ("nos", "topology.uplink_speed")
_KEYS_OF_A_TRANSPORT = ("infiniband", "routing", "lossless")


@dataclass(frozen=True, kw_only=True)
class SizedIntent:
    """An intent with some changes, and the size of each network that the quote is checked against."""

    changes: Changes
    spec: Spec
    sizings: Mapping[NetworkName, Sizing]

    @property
    def gpu_sizing(self) -> Sizing:
        return self.sizings[NetworkName.GPU]

    @cached_property
    def switches(self) -> Counter[str]:
        """The switches of all networks, by model."""
        counts: Counter[str] = Counter()
        for sizing in self.sizings.values():
            for tier, count in zip(sizing.spec.tiers, sizing.switches_by_tier, strict=True):
                counts[tier.switch.id] += count
        return +counts

    @staticmethod
    def tier_gbps(sizing: Sizing) -> list[int]:
        """Add up the speeds of a network's host links, its leaf-spine links and its spine-core links."""
        tiers = zip(sizing.spec.tiers, sizing.downlinks_by_tier, strict=True)
        return [links * tier.down.gbps for tier, links in tiers if links] or [0]

    @property
    def links(self) -> int:
        return sum(sum(sizing.downlinks_by_tier) for sizing in self.sizings.values())

    @property
    def outline(self) -> object:
        """What two intents have in common if they give the same networks."""
        networks = [(name, sizing.switches_by_tier, sizing.downlinks_by_tier) for name, sizing in self.sizings.items()]
        fabric = self.spec.fabric
        return (*networks, *sorted(self.switches.items()), fabric.host.server.id, fabric.planes, fabric.style)


class ChangedIntent:
    """Applies changes to the keys that the user stated, so that defaults follow them as they would in the file."""

    def __init__(self, spec: Spec, gpu_fabric_only: bool) -> None:
        self.gpu_fabric_only = gpu_fabric_only
        self._server = spec.fabric.host.server.id
        self._stated = spec.intent.as_data()
        self._server_value = str(self._stated.get("server", "")).replace("'", "")
        for key in spec.assumed:
            if not key.startswith("prices."):  # The listed prices are in that currency.
                _set(self._stated, key, None)
        self._stated = _without_empty_sections(self._stated)
        self._sized: dict[object, SizedIntent | None] = {}

    @property
    def sizings_done(self) -> int:
        return len(self._sized)

    def data(self, changes: Changes) -> dict[str, Any]:
        """Give the intent with these changes."""
        data = deepcopy(self._stated)
        for key, text in changes.items():
            is_collection = text and text[0] in "[{"
            _set(data, key, YAML(typ="base").load(text) if is_collection else text)
        return data

    def sized(self, changes: Changes) -> SizedIntent | None:
        """Size the intent with these changes, and without the stated keys that would hold it to the old shape."""
        stale = list(_KEYS_OF_A_SHAPE)
        if "switch" in changes:
            stale += _KEYS_OF_A_SWITCH
        if "transport" in changes:
            stale += _KEYS_OF_A_TRANSPORT
        changes = {**dict.fromkeys(self._stated_among(stale)), **changes}
        sized = self.sized_exactly(changes)
        if sized and sized.spec.fabric.host.server.id != self._server:
            # The default server follows other keys, and a quote for a network says nothing against the planned one.
            return self.sized_exactly({**changes, "server": self._server_value})
        return sized

    def sized_exactly(self, changes: Changes) -> SizedIntent | None:
        """Size the intent with just these changes, or return None if it is refused."""
        key = frozenset(changes.items())
        if key not in self._sized:
            try:
                spec = load_spec(self.data(changes))
                sizings = size_networks(spec)
            except InputError:
                self._sized[key] = None
                return None
            if self.gpu_fabric_only:
                sizings = {NetworkName.GPU: sizings[NetworkName.GPU]}
            self._sized[key] = SizedIntent(changes=changes, spec=spec, sizings=sizings)
        return self._sized[key]

    def simplest(self, sized: SizedIntent) -> SizedIntent:
        """Drop every change without which the networks are the same."""
        for key in list(sized.changes):
            simpler = self.sized_exactly({other: value for other, value in sized.changes.items() if other != key})
            if simpler and simpler.outline == sized.outline:
                sized = simpler
        return sized

    def _stated_among(self, keys: Collection[str]) -> list[str]:
        stated = []
        for key in keys:
            section, _, name = key.rpartition(".")
            siblings = self._stated.get(section, {}) if section else self._stated
            if siblings.get(name):
                stated.append(key)
        return stated


def _without_empty_sections(data: dict[str, Any]) -> dict[str, Any]:
    """Drop the sections whose keys were all assumed. The other networks stay, since theirs is what asks for them."""
    return {key: value for key, value in data.items() if value != {} or key in tuple(NetworkName)}


def _set(data: dict[str, Any], key: str, value: object) -> None:
    """Set a dotted key, or remove it if the value is None."""
    *sections, name = key.split(".")
    for section in sections:
        if not isinstance(data.get(section), dict):
            if value is None:
                return
            data[section] = {}
        data = data[section]
    if value is None:
        data.pop(name, None)
    else:
        data[name] = value
