"""What a violation concerns: all its devices and links, and the words that stand for them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY
from typing import overload

from fabricdesign.model import Fabric, Ints, Link
from fabricdesign.records import dataclass
from fabricdesign.units import counted, some

_MOST_NAMED = 3


def names_text(names: Sequence[str]) -> str:
    """List up to three names in full, and more as `a, b and 5 more`."""
    if len(names) <= _MOST_NAMED:
        return some(names, _MOST_NAMED)
    return some(names, _MOST_NAMED - 1)


class FabricLinks(Sequence[Link]):
    """Some links of a fabric. Each `Link` is made only when it is read, since a finding may touch 100,000 of them."""

    def __init__(self, fabric: Fabric, rows: Ints) -> None:
        self.fabric = fabric
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Link: ...

    @overload
    def __getitem__(self, index: slice) -> FabricLinks: ...

    def __getitem__(self, index: int | slice) -> Link | FabricLinks:
        if isinstance(index, slice):
            return FabricLinks(self.fabric, self.rows[index])
        return self.fabric.link(int(self.rows[index]))


@dataclass(frozen=True)
class Subject:
    """The devices and links that a violation concerns. The class methods word `text` from them in the usual way."""

    text: str
    _: KW_ONLY
    devices: Sequence[str] = ()
    links: Sequence[Link] = ()
    input_place: str = ""
    """For a row of an input file, that row as `file:line`."""

    @classmethod
    def of_devices(cls, names: Iterable[str]) -> Subject:
        """Name the first few of these devices, and count the rest."""
        devices = tuple(names)
        return cls(names_text(devices), devices=devices)

    @classmethod
    def of_links(cls, links: Sequence[Link]) -> Subject:
        """Name the first of these links, and count the rest."""
        text = str(links[0])
        if len(links) > 1:
            text += f" and {counted(len(links) - 1, 'more link')}"
        return cls(text, links=links)
