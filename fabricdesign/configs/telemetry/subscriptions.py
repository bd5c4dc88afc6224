"""Works out what gnmic asks a switch for, and how its processor recognizes the answers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from fabricdesign.configs.platform import gnmi_facts
from fabricdesign.configs.telemetry.signals import LOSSLESS_METRICS
from fabricdesign.nos.facts import GnmiLeaf, GnmiTableCell
from fabricdesign.records import dataclass

_PATH_KEY = re.compile(r"\[([^=]+)=([^]]+)\]")
_LABEL_KEY = re.compile(r"\[([^=]+)=\{\w+\}\]")
_TRANSCEIVER_LANES = range(1, 9)


@dataclass(frozen=True, kw_only=True)
class PathMatch:
    """A leaf as gnmic presents it: a path without keys, and a tag named `element_key` for each key."""

    path: str
    metric: str
    labels: dict[str, str]
    """The label that each of these tags becomes."""
    required: dict[str, str]
    """The value that each of these tags must have."""


@dataclass(frozen=True, kw_only=True)
class FieldMatch:
    """A column of a SONiC table. gnmic presents a cell as a path that ends in its row and field."""

    field: str
    metric: str
    row_label: str
    row_suffix: str
    labels: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Subscription:
    """One of gnmic's subscriptions, with the means to recognize each metric in it."""

    name: str
    database: str | None
    encoding: str
    paths: list[str]
    metrics: frozenset[str]
    path_matches: list[PathMatch]
    field_matches: list[FieldMatch]


@cache
def subscriptions(nos: str, priority: int | None, release: str) -> tuple[Subscription, ...]:
    """List the subscriptions for a switch. `priority` is its lossless priority, or None if it has none."""
    gnmi = gnmi_facts(nos)
    found = []
    for group in gnmi.groups:
        if group.releases is not None and release not in group.releases:
            continue
        sources = list(group.metrics)
        if priority is None:
            sources = [source for source in sources if source.metric not in LOSSLESS_METRICS]
        else:
            sources = [_at_priority(source, priority) for source in sources]
        if not sources:
            continue

        path_matches = []
        field_matches: list[FieldMatch] = []
        for source in sources:
            if isinstance(source, GnmiLeaf):
                path_matches.append(_path_match(source))
            else:
                field_matches.extend(_field_matches(source))
        subscription = Subscription(
            name=f"{nos}-{group.name}",
            database=group.database,
            encoding=gnmi.encoding,
            paths=list(dict.fromkeys(_subscribed_path(source) for source in sources)),
            metrics=frozenset(source.metric for source in sources),
            path_matches=path_matches,
            field_matches=field_matches,
        )
        found.append(subscription)
    return tuple(found)


def _at_priority(source: GnmiLeaf | GnmiTableCell, priority: int) -> GnmiLeaf | GnmiTableCell:
    """Put the lossless priority in place of `{priority}`, in every field."""
    filled = {name: text.replace("{priority}", str(priority)) for name, text in dict(source).items() if text}
    return source.model_copy(update=filled)


def _subscribed_path(source: GnmiLeaf | GnmiTableCell) -> str:
    """Give the path to ask for. Unless one is stated, it is the leaf's, with `*` for each key that becomes a label."""
    if isinstance(source, GnmiTableCell):
        return source.subscribe
    return source.subscribe or _LABEL_KEY.sub(r"[\1=*]", source.path)


def _path_match(leaf: GnmiLeaf) -> PathMatch:
    labels = {}
    required = {}
    for element in leaf.path.split("/"):
        element_name = element.partition("[")[0]
        for key, value in _PATH_KEY.findall(element):
            tag = f"{element_name}_{key}"
            if value.startswith("{"):
                labels[tag] = value.strip("{}")
            else:
                required[tag] = value
    return PathMatch(path=_PATH_KEY.sub("", leaf.path), metric=leaf.metric, labels=labels, required=required)


def _field_matches(cell: GnmiTableCell) -> Iterator[FieldMatch]:
    """Yield the match for a column, or one for each lane where a transceiver has a column for each."""
    row_label, _, row_suffix = cell.row.removeprefix("{").partition("}")
    label_sets: list[dict[str, str]] = [{}]
    if "{lane}" in cell.field:
        label_sets = [{"lane": str(lane)} for lane in _TRANSCEIVER_LANES]
    for labels in label_sets:
        yield FieldMatch(
            field=cell.field.format_map(labels),
            metric=cell.metric,
            row_label=row_label,
            row_suffix=row_suffix,
            labels=labels,
        )
