"""Adds the user's lines to a config: appended to commands, and merged key by key into JSON and YAML."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

_Path = tuple[str, ...]
# Where NVUE writes a choice as a key, as in `state: {up: {}}`, or has room for one entry only.
_ONE_OF = (("link", "state"), ("link", "breakout"), ("vrr", "vrr-state"), ("action",), ("evpn", "vni"))


class Unreadable(Exception):
    def __init__(self, message: str, fix: str, text: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.message, self.fix = message, fix
        self.lines = [printed.strip() for printed in text.splitlines()[:line]]
        """Up to the one at fault."""


class _Clash(Exception):
    def __init__(self, path: _Path, message: str, fix: str) -> None:
        self.path, self.message, self.fix = path, f"{'.'.join(path)} {message}", fix


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    return yaml


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise Unreadable(f'the JSON has "{key}" twice, and the switch would keep only one', "merge the two")
        table[key] = value
    return table


def _syntax_fix(text: str, otherwise: str) -> str:
    slips = {
        r"^\s*```": "remove the ``` lines",
        r"^ *\t+[\w-]+:": "indent with spaces, not tabs",
        r",\s*[}\]]": "remove the comma before a closing brace",
        r"^\s*(//|/\*)": "write comments as {# ... #}",
    }
    return next((fix for pattern, fix in slips.items() if re.search(pattern, text, re.MULTILINE)), otherwise)


def parsed(text: str, syntax: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if syntax == "json" else _yaml().load(text)
    except json.JSONDecodeError as error:
        fix = _syntax_fix(text, "check its commas, quotes and braces")
        raise Unreadable(f"it prints invalid JSON: {error.msg}", fix, text, error.lineno) from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        fix = _syntax_fix(text, "check its indentation")
        raise Unreadable(f"it prints invalid YAML: {error.problem}", fix, text, line) from None
    except (YAMLError, ValueError, RecursionError) as error:
        raise Unreadable(f"it prints invalid {syntax.upper()}: {error}", "correct it") from None


def _is_choice(path: _Path) -> bool:
    return any(path[-len(end) :] == end for end in _ONE_OF)


def _stated(theirs: dict[Any, Any], path: _Path = ()) -> dict[Any, Any]:
    """Without the empty keys that an `if` or a loop leaves. An address or a choice says something by itself."""
    kept: dict[Any, Any] = {}
    for key, value in theirs.items():
        inner = _stated(value, (*path, str(key))) if isinstance(value, dict) else value
        if inner is not None and (inner != {} or value == {}):
            kept[key] = inner
        elif _is_choice(path) or re.search(r"[.:]", str(key)):
            kept[key] = {}
    if len(kept) > 1 and _is_choice(path):
        raise _Clash(path, f"takes only one of {' and '.join(map(str, kept))}", "keep one")
    return kept


def _typed_like(ours: Any, theirs: Any) -> Any:
    """NVUE wants `mtu` a number, and SONiC wants it text."""
    if type(ours) is int and isinstance(theirs, str) and re.fullmatch(r"[0-9]{1,18}", theirs):
        return int(theirs)
    return str(theirs) if isinstance(ours, str) and type(theirs) is int else theirs


def _merge(ours: dict[Any, Any], theirs: dict[Any, Any], path: _Path = ()) -> None:
    spelled = {str(key): key for key in ours}  # NVUE reads 3 and '3' as one key.
    if theirs and _is_choice(path):
        for other in spelled.keys() - set(map(str, theirs)):
            del ours[spelled[other]]
    for typed, value in theirs.items():
        key, here = spelled.get(str(typed), typed), (*path, str(typed))
        if key not in ours:
            ours[key] = value
        elif not isinstance(ours[key], dict):
            if isinstance(value, dict):
                raise _Clash(here, "takes a value, not keys", f"write it as ours is: {key}: {ours[key]}")
            ours[key] = _typed_like(ours[key], value)
        elif isinstance(value, dict):
            ours[key] = ours[key].copy()  # YAML anchors share one mapping among ports.
            _merge(ours[key], value, here)
        else:
            example = f", such as {next(iter(ours[key]))}" if ours[key] else ""
            raise _Clash(here, "takes keys, and this value would delete ours", f"put keys under it{example}")


def _settings(document: Any) -> Iterator[Any]:
    """Of an NVUE file, or of the part of one under `set`."""
    for step in document if isinstance(document, list) else [document]:
        if not isinstance(step, dict):
            yield step
        elif "unset" in step:
            raise _Clash(("unset",), "can't be merged", "replace the template that sets it")
        else:
            yield step.get("set")
            yield {key: value for key, value in step.items() if key not in ("header", "set")} or None


def _line_of(path: _Path, text: str) -> int:
    at = 0
    for key in path:
        if found := re.compile(rf"""(?<![\w.-])["']?{re.escape(key)}["']?\s*:""").search(text, at):
            at = found.end()
    return text.count("\n", 0, at) + 1


def _merge_tables(ours: dict[Any, Any], part: Any, syntax: str) -> None:
    example = '{"NTP_SERVER": {"10.0.0.1": {}}}' if syntax == "json" else "system: {timezone: Etc/UTC}"
    fix = f"write settings, not commands: {example}"
    if not isinstance(part, dict):
        raise Unreadable(f"it prints no {syntax.upper()} tables", fix)
    for key, value in (stated := _stated(part)).items():
        if not isinstance(value, dict):
            raise _Clash((str(key),), "takes keys, not a value", fix)
    _merge(ours, stated)


def merged(text: str, extra: str, syntax: str) -> str:
    if syntax == "lines":
        return text + extra
    ours, theirs = parsed(text, syntax), parsed(extra, syntax)
    try:
        tables = ours if syntax == "json" else [part for part in _settings(ours) if part is not None][-1]
        for part in [theirs] if syntax == "json" else _settings(theirs):
            if part is not None:
                _merge_tables(tables, part, syntax)
    except _Clash as clash:
        raise Unreadable(clash.message, clash.fix, extra, _line_of(clash.path, extra)) from None
    if syntax == "json":
        return json.dumps(ours, indent=2) + "\n"
    _yaml().dump(ours, stream := io.StringIO())
    return stream.getvalue()
