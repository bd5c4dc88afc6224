"""Sorts, counts and groups devices, with results that the order of the input's rows can't change."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import numpy as np

from fabricdesign.model.columns import components
from fabricdesign.model.discovered import ObservedLink

T = TypeVar("T", int, str)
Neighbors = Mapping[str, Counter[str]]
"""For each device, how many links it has to each other one."""
NameOrder = tuple[tuple[str, ...], str]
_PADDED_DIGITS = 20


@lru_cache(maxsize=2**16)
def natural_order(name: str) -> NameOrder:
    """Return a sort key that puts port 2 before port 10."""
    pieces = re.split(r"(\d+)", name.lower())
    padded = tuple(piece.zfill(_PADDED_DIGITS) if piece.isdigit() else piece for piece in pieces)
    return padded, name


def link_order(link: ObservedLink) -> tuple[NameOrder, ...]:
    """Return a sort key that orders links by the names at end `a`, and then by those at end `b`."""
    return (
        natural_order(link.a.device),
        natural_order(link.a.port),
        natural_order(link.b.device),
        natural_order(link.b.port),
    )


def commonest(values: Iterable[T]) -> T:
    """Return the most frequent value. The greatest wins a tie, since links go missing more often than they appear."""
    _, value = max((count, value) for value, count in Counter(values).items())
    return value


def neighbors_of(links: Iterable[ObservedLink]) -> defaultdict[str, Counter[str]]:
    far_devices: defaultdict[str, list[str]] = defaultdict(list)
    for link in links:
        far_devices[link.a.device].append(link.b.device)
        far_devices[link.b.device].append(link.a.device)
    return defaultdict(Counter, {device: Counter(far) for device, far in far_devices.items()})


def connected_components(devices: Iterable[str], pairs: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Give each device the number of its connected component. Those of `devices` are numbered by their first names."""
    # A row stands for each device, and for each end of a pair. Rows are joined by their name and by their pair.
    alone = sorted(devices, key=natural_order)
    rows = [*alone, *chain.from_iterable(pairs)]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(rows))}
    by_name = np.array([numbers[name] for name in rows], np.int64)
    by_pair = np.arange(len(rows))
    by_pair[len(alone) + 1 :: 2] -= 1
    return dict(zip(rows, components(by_name, by_pair).tolist(), strict=True))
