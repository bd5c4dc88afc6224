"""Writes a candidate as an intent file of its own."""

from __future__ import annotations

import io
import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from fabricdesign.errors import InputError
from fabricdesign.explore.space import Choice, DesignSpace
from fabricdesign.explore.variants import Variant, variant, with_paths_from
from fabricdesign.files.documents import plain_key

_READS_BACK_UNQUOTED = re.compile(r"true|false|(0|[1-9]\d{0,9})(\.\d{0,2}[1-9])?", re.ASCII)


def write_intent(space: DesignSpace, choice: Choice, path: Path) -> None:
    """Write the intent for a choice to a new file. An existing file is never replaced."""
    write_variant(space, variant(space, choice), f"{choice.name}, from `fabricdesign explore`", path)


def write_variant(space: DesignSpace, changed: Variant, title: str, path: Path) -> None:
    """Write a changed intent to a new file, under a comment with this title."""
    try:
        text = _intent_text(space, changed, title, path.parent)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        fix = "name a new file, in a folder that exists"
        raise InputError.at((), f"can't be created: {error.strerror}", fix, str(path)) from None


def _intent_text(space: DesignSpace, changed: Variant, title: str, folder: Path) -> str:
    text = io.StringIO()
    text.write(f"# {title}.\n")
    if changed.dropped_keys:
        text.write(f"# Left out, as they do not apply to it: {', '.join(changed.dropped_keys)}.\n")
    intent = with_paths_from(folder, space, changed.intent)
    document = CommentedMap(_unquoted(_keys_as_typed(intent, space.normalized, space.typed)))
    document.fa.set_block_style()
    yaml = YAML()
    yaml.width = 120
    yaml.default_flow_style = None
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    return text.getvalue()


def _keys_as_typed(section: dict[str, Any], normalized: dict[str, Any], typed: dict[str, Any]) -> dict[str, Any]:
    typed_by_key = {plain_key(key): value for key, value in typed.items()}
    return {key: _as_typed(value, normalized.get(key), typed_by_key.get(key)) for key, value in section.items()}


def _as_typed(value: Any, normalized: Any, typed: Any) -> Any:
    """Restore the user's spelling of whatever has not changed, since the schema lists `gpu[1-512]` name by name."""
    if typed is not None and value == normalized:
        return typed
    versions = (value, normalized, typed)
    if all(isinstance(version, dict) for version in versions):
        return _keys_as_typed(value, normalized, typed)
    if all(isinstance(version, list) and len(version) == len(value) for version in versions):
        return list(map(_as_typed, value, normalized, typed))
    return value


def _unquoted(value: Any) -> Any:
    """Turn numbers and flags back from text. Our reader keeps every value as text, which would be written in quotes."""
    if isinstance(value, dict):
        return {key: _unquoted(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_unquoted(item) for item in value]
    if isinstance(value, str) and _READS_BACK_UNQUOTED.fullmatch(value):
        return json.loads(value)
    return value
