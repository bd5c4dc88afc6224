"""Writes a candidate as an intent of its own."""

from __future__ import annotations

import io
import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from fabricdesign.errors import InputError
from fabricdesign.explore.space import Choice, Space
from fabricdesign.explore.variants import moved, variant
from fabricdesign.files.documents import plain_key


def write_intent(space: Space, choice: Choice, path: Path) -> None:
    """Never over another file."""
    own, yaml, text = variant(space, choice), YAML(), io.StringIO()
    text.write(f"# {choice.name}, from `fabricdesign explore`.\n")
    if own.dropped_keys:
        text.write(f"# Left out, as they do not apply to it: {', '.join(own.dropped_keys)}.\n")
    yaml.width, yaml.default_flow_style = 120, None
    yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        typed = {plain_key(key): value for key, value in space.typed.items()}
        keys = moved(space, own.intent, path.parent).items()
        document = CommentedMap(
            {k: _unquoted(_as_typed(v, space.written.get(k), typed.get(k))) for k, v in keys if v is not None}
        )
        document.fa.set_block_style()
        yaml.dump(document, text)
        with path.open("x", encoding="utf-8") as file:
            file.write(text.getvalue())
    except OSError as error:
        fix = "name a new file, in a folder that exists"
        raise InputError.at((), f"can't be created: {error.strerror}", fix, str(path)) from None


def _as_typed(value: Any, written: Any, typed: Any) -> Any:
    """What has not changed keeps the user's spelling, as the schema's lists `gpu[1-512]` name by name."""
    if typed is not None and value == written:
        return typed
    if isinstance(value, dict) and isinstance(written, dict) and isinstance(typed, dict):
        typed = {plain_key(key): inner for key, inner in typed.items()}
        return {key: _as_typed(inner, written.get(key), typed.get(key)) for key, inner in value.items()}
    if all(isinstance(own, list) and len(own) == len(value) for own in (value, written, typed)):
        return list(map(_as_typed, value, written, typed))
    return value


def _unquoted(value: Any) -> Any:
    """Our reader keeps every value as text, which would be written in quotes."""
    if isinstance(value, dict):
        return {key: _unquoted(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_unquoted(inner) for inner in value]
    if isinstance(value, str) and re.fullmatch(r"true|false|(0|[1-9]\d{0,9})(\.\d{0,2}[1-9])?", value, re.ASCII):
        return json.loads(value)
    return value
