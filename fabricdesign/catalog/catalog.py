"""The catalog: every part by its id."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from fabricdesign.catalog.buffers import BufferProfile
from fabricdesign.catalog.parts import (
    Accessory,
    Cage,
    DirectAttachCable,
    Nic,
    Part,
    PatchCable,
    Server,
    Switch,
    Transceiver,
)
from fabricdesign.files import Section

KINDS: dict[str, type[Part]] = {
    "switches": Switch,
    "nics": Nic,
    "servers": Server,
    "modules": Transceiver,
    "assemblies": DirectAttachCable,
    "cords": PatchCable,
    "accessories": Accessory,
}


class Defaults(Section):
    default_servers: tuple[str, ...]
    default_switches: tuple[str, ...]
    default_frontend_nics: tuple[str, ...]
    default_management_leaf: str
    default_management_spine: str
    generic_server_like: str
    generic_switch_like: dict[int, str]
    generic_switch_cages: dict[int, Cage]
    generic_split_cages: dict[int, Cage]
    generic_nic_cages: tuple[Cage, ...]
    max_ip_mtu: dict[str, int]
    buffer_profiles: tuple[BufferProfile, ...]


@dataclass(frozen=True, eq=False)
class Catalog:
    switches: Mapping[str, Switch]
    nics: Mapping[str, Nic]
    servers: Mapping[str, Server]
    modules: Mapping[str, Transceiver]
    assemblies: Mapping[str, DirectAttachCable]
    cords: Mapping[str, PatchCable]
    accessories: Mapping[str, Accessory]
    sources: Mapping[str, str]
    defaults: Defaults

    def parts(self, kind: str) -> Mapping[str, Part]:
        parts: Mapping[str, Part] = getattr(self, kind)
        return parts


def _shipped(name: str) -> Any:
    """Every command reads these, so libyaml does. Like our own reader, it leaves scalars as text."""
    text = (files("fabricdesign.catalog") / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


@cache
def builtin_catalog() -> Catalog:
    parts: dict[str, Any] = {
        kind: {entry["id"]: model.model_validate(entry) for entry in _shipped(kind)[kind]}
        for kind, model in KINDS.items()
    }
    return Catalog(
        **parts, sources=_shipped("sources")["sources"], defaults=Defaults.model_validate(_shipped("defaults"))
    )
