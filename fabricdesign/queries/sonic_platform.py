"""`catalog --platform`: turns a SONiC `platform.json` into a catalog file."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from pathlib import Path

import yaml

from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.sonic_entry import switch_from_platform
from fabricdesign.catalog.sonic_platform import read_platform_file
from fabricdesign.catalog.user_parts import with_user_parts
from fabricdesign.errors import InputError, Key, suggest
from fabricdesign.files import read_file
from fabricdesign.files.documents import plain_key
from fabricdesign.files.validation import value_text
from fabricdesign.records import dataclass

_WIDTH = 118
_LIST_FIELDS = ("adaptive", "breakouts", "double_modes", "modes", "nos", "sources", "unconfirmed")


@dataclass(frozen=True, kw_only=True)
class PlatformResult:
    """A catalog file with one new switch."""

    catalog: dict[str, object]
    """The file's contents, as `catalog --add` and an intent's `catalog` take them."""
    remarks: tuple[str, ...]
    """What the entry leaves out or copies, and what that means."""


def convert_platform(
    path: Path,
    name: str | None,
    *,
    like: str | None = None,
    settings: Iterable[str] = (),
    user_files: Iterable[Path] = (),
) -> PlatformResult:
    """Make a switch with the id `name`. Each of `settings` is written `key=value`."""
    catalog = builtin_catalog()
    for file in user_files:
        catalog = with_user_parts(catalog, read_file(file))
    if not name:
        raise InputError.at((), "the new switch has no id", "name it, as in `catalog acme-64 --platform FILE`")
    similar = catalog.switches.get(like.lower()) if like else None
    if like and not similar:
        raise InputError.at((), f"--like: '{like}' is not among the switches", suggest(like, catalog.switches))

    converted = switch_from_platform(catalog, read_platform_file(path), name.lower(), similar, _stated(settings))
    return PlatformResult(catalog={"version": 1, "switches": [converted.entry]}, remarks=converted.remarks)


def _stated(settings: Iterable[str]) -> dict[Key, object]:
    """Read the options. Values stay text, which the catalog reads as it does in a file."""
    stated: dict[Key, object] = {}
    for setting in settings:
        path, _, text = setting.partition("=")
        key = tuple(plain_key(name) for name in path.split("."))
        value = text.strip()
        if not value or not all(key):
            raise InputError.at((), f"--set {value_text(setting)} is not key=value", "write it like --set power_w=900")
        if key in stated:
            raise InputError.at((), f"--set {path} is given twice", "keep one of the two")
        stated[key] = value.split() if key[-1] in _LIST_FIELDS else value
    # A cage's form goes first, since a new form drops what was copied with the old one.
    return dict(sorted(stated.items(), key=lambda item: item[0][-1] != "form"))


def catalog_text(result: PlatformResult) -> str:
    """Write the catalog file as YAML, with the remarks as comments above it."""
    comments = []
    for remark in result.remarks:
        printable = "".join(char if char.isprintable() else "?" for char in remark)
        comments += [f"# {line}\n" for line in textwrap.wrap(printable, _WIDTH)]
    text = yaml.safe_dump(result.catalog, sort_keys=False, default_flow_style=None, width=_WIDTH, allow_unicode=True)
    return "".join(comments) + text
