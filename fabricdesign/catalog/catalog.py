"""The catalog, which holds every part by its id, and the reader of the data files that we ship."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import yaml
from pydantic import Field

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
from fabricdesign.records import dataclass

KINDS: dict[str, type[Part]] = {
    "switches": Switch,
    "nics": Nic,
    "servers": Server,
    "modules": Transceiver,
    "assemblies": DirectAttachCable,
    "cords": PatchCable,
    "accessories": Accessory,
}
"""This gives the model of each kind of part, by the key that lists such parts in a catalog file."""


class Defaults(Section):
    """The hardware that an intent gets where it names none. data/defaults.yaml explains each field."""

    default_servers: tuple[str, ...]
    default_switches: tuple[str, ...]
    default_frontend_nics: tuple[str, ...]
    default_management_leaf: str
    default_management_spine: str
    vendor_systems: dict[str, str] = Field(default_factory=dict)
    generic_server_like: str
    generic_switch_like: dict[int, str]
    generic_switch_cages: dict[int, Cage]
    generic_split_cages: dict[int, Cage]
    generic_nic_cages: tuple[Cage, ...]
    spectrum_buffer_profile: BufferProfile


@dataclass(frozen=True, eq=False, kw_only=True)
class Catalog:
    """Every known part, by its kind and its id. No two parts share an id, even across kinds."""

    switches: Mapping[str, Switch]
    nics: Mapping[str, Nic]
    servers: Mapping[str, Server]
    modules: Mapping[str, Transceiver]
    assemblies: Mapping[str, DirectAttachCable]
    """These are the DACs, AOCs and other cables that need no transceivers."""
    cords: Mapping[str, PatchCable]
    accessories: Mapping[str, Accessory]
    sources: Mapping[str, str]
    """These are the documents that the parts' `sources` refer to, by their short names."""
    defaults: Defaults

    def parts(self, kind: str) -> Mapping[str, Part]:
        """Give the parts of one of the `KINDS`, by id."""
        parts: Mapping[str, Part] = getattr(self, kind)
        return parts


def read_shipped_data(name: str) -> Any:
    """Read one of our data files. Every command does, so libyaml is used. As in `read_file`, scalars stay text."""
    text = (files("fabricdesign.catalog") / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # `yaml.load` takes twice as long, over tags and anchors that these files don't have.
    events = yaml.parse(text, loader)
    root = next(event for event in events if isinstance(event, yaml.NodeEvent))
    return _plain_data(root, events)


def _plain_data(start: yaml.Event, events: Iterator[yaml.Event]) -> Any:
    """Build the text, list or dict that begins with `start`, taking the rest of its events."""
    if isinstance(start, yaml.ScalarEvent):
        return start.value
    if isinstance(start, yaml.AliasEvent):
        raise ValueError(f"a data file of the catalog may not use the alias *{start.anchor}")
    items = []
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            break
        items.append(_plain_data(event, events))
    if isinstance(start, yaml.SequenceStartEvent):
        return items
    return dict(zip(items[::2], items[1::2], strict=True))


@cache
def builtin_catalog() -> Catalog:
    """Load the catalog that we ship, once."""
    parts_by_kind: dict[str, Any] = {}
    for kind, model in KINDS.items():
        entries = read_shipped_data(kind)[kind]
        parts_by_kind[kind] = {entry["id"]: model.model_validate(entry) for entry in entries}
    sources = read_shipped_data("sources")["sources"]
    defaults = Defaults.model_validate(read_shipped_data("defaults"))
    return Catalog(**parts_by_kind, sources=sources, defaults=defaults)
