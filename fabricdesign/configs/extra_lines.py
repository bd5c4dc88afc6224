"""Adds the user's extra lines to a config: they follow a list of commands, and merge key by key into JSON and YAML.

What is wrong with them is raised as an `InputError` whose position, if it has one, is in the text that was printed.
"""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from fabricdesign.errors import BadValueError, InputError, Key, Position, Problem

_Settings = dict[Any, Any]
"""A tree of settings, as JSON or YAML gives it."""

# Where NVUE writes a choice as a key, as in `state: {up: {}}`, or has room for one entry only.
_CHOICE_KEYS = (("link", "state"), ("link", "breakout"), ("vrr", "vrr-state"), ("action",), ("evpn", "vni"))
_FIXES_FOR_COMMON_SLIPS = {
    r"^\s*```": "remove the ``` lines",
    r"^ *\t+[\w-]+:": "indent with spaces, not tabs",
    r",\s*[}\]]": "remove the comma before a closing brace",
    r"^\s*(//|/\*)": "write comments as {# ... #}",
}
_EXAMPLES = {"json": '{"NTP_SERVER": {"10.0.0.1": {}}}', "yaml": "system: {timezone: Etc/UTC}"}
_UNWRAPPED_WIDTH = 4096


def merge_extra_lines(text: str, extra: str, syntax: str) -> str:
    """Add the user's `extra` to the `text` of a config whose syntax is `lines`, `json` or `yaml`."""
    if syntax == "lines":
        return text + extra
    config = parse_config(text, syntax)
    additions = parse_config(extra, syntax)
    try:
        if syntax == "json":
            return _merged_json(config, additions)
        return _merged_nvue(config, additions)
    except BadValueError as clash:
        message = f"{'.'.join(map(str, clash.key))} {clash.message}"
        raise _printed_error(message, clash.fix, _line_of_key(clash.key, extra)) from None


def parse_config(text: str, syntax: str) -> Any:
    """Parse the JSON or YAML that a template printed."""
    try:
        if syntax == "json":
            return json.loads(text, object_pairs_hook=_refuse_repeated_keys)
        return _round_trip_yaml().load(text)
    except json.JSONDecodeError as error:
        fix = _syntax_fix(text, "check its commas, quotes and braces")
        raise _printed_error(f"it prints invalid JSON: {error.msg}", fix, error.lineno) from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        fix = _syntax_fix(text, "check its indentation")
        raise _printed_error(f"it prints invalid YAML: {error.problem}", fix, line) from None
    except (YAMLError, ValueError, RecursionError) as error:
        raise _printed_error(f"it prints invalid {syntax.upper()}: {error}", "correct it") from None


def _printed_error(message: str, fix: str, line: int | None = None) -> InputError:
    position = Position(line, 1) if line else None
    return InputError(Problem(key=(), message=message, fix=fix, position=position))


def _round_trip_yaml() -> YAML:
    """Make a reader and writer that keeps comments, quotes and long lines as they are."""
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = _UNWRAPPED_WIDTH
    return yaml


def _refuse_repeated_keys(pairs: Iterable[tuple[str, Any]]) -> _Settings:
    table: _Settings = {}
    for key, value in pairs:
        if key in table:
            raise _printed_error(f'the JSON has "{key}" twice, and the switch would keep only one', "merge the two")
        table[key] = value
    return table


def _syntax_fix(text: str, otherwise: str) -> str:
    for pattern, fix in _FIXES_FOR_COMMON_SLIPS.items():
        if re.search(pattern, text, re.MULTILINE):
            return fix
    return otherwise


def _line_of_key(path: Key, text: str) -> int:
    """Find the line of a nested key, by looking for each of its parts after the one before."""
    offset = 0
    for key in path:
        pattern = re.compile(rf"""(?<![\w.-])["']?{re.escape(str(key))}["']?\s*:""")
        found = pattern.search(text, offset)
        if found:
            offset = found.end()
    return text.count("\n", 0, offset) + 1


def _merged_json(config: Any, additions: Any) -> str:
    if additions is not None:
        _merge_tables(config, additions, "json")
    return json.dumps(config, indent=2) + "\n"


def _merged_nvue(config: Any, additions: Any) -> str:
    last_settings = list(_nvue_settings(config))[-1]
    for settings in _nvue_settings(additions):
        _merge_tables(last_settings, settings, "yaml")
    stream = io.StringIO()
    _round_trip_yaml().dump(config, stream)
    return stream.getvalue()


def _nvue_settings(document: Any) -> Iterator[Any]:
    """Yield the trees of settings in a whole NVUE file, or in a file that holds only the part under `set`."""
    steps = document if isinstance(document, list) else [document]
    for step in steps:
        if step is None:
            continue
        if not isinstance(step, dict):
            yield step
            continue
        if "unset" in step:
            raise BadValueError("can't be merged", "replace the template that sets it", ("unset",))
        if step.get("set") is not None:
            yield step["set"]
        bare_settings = {key: value for key, value in step.items() if key not in ("header", "set")}
        if bare_settings:
            yield bare_settings


def _merge_tables(config: _Settings, additions: Any, syntax: str) -> None:
    """Merge the top level, where every key must hold a table of further keys."""
    fix = f"write settings, not commands: {_EXAMPLES[syntax]}"
    if not isinstance(additions, dict):
        raise _printed_error(f"it prints no {syntax.upper()} tables", fix)
    tables = _without_empty_keys(additions)
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise BadValueError("takes keys, not a value", fix, (str(name),))
    _merge(config, tables)


def _is_choice(path: Key) -> bool:
    return any(path[-len(ending) :] == ending for ending in _CHOICE_KEYS)


def _without_empty_keys(settings: _Settings, path: Key = ()) -> _Settings:
    """Drop the keys that an `if` or a loop left empty. An address or a choice says something by itself, and stays."""
    kept: _Settings = {}
    for key, value in settings.items():
        is_empty = value is None
        if isinstance(value, dict) and value:
            value = _without_empty_keys(value, (*path, str(key)))
            is_empty = not value
        elif isinstance(value, dict):
            value = {}  # The user wrote `{}`, which is an entry.

        is_address = re.search(r"[.:]", str(key)) is not None
        if not is_empty:
            kept[key] = value
        elif is_address or _is_choice(path):
            kept[key] = {}
    if len(kept) > 1 and _is_choice(path):
        raise BadValueError(f"takes only one of {' and '.join(map(str, kept))}", "keep one", path)
    return kept


def _merge(ours: _Settings, theirs: _Settings, path: Key = ()) -> None:
    """Merge the user's settings into ours, in place."""
    our_keys = {str(key): key for key in ours}  # NVUE reads 3 and '3' as one key.
    if theirs and _is_choice(path):
        for not_chosen in our_keys.keys() - set(map(str, theirs)):
            del ours[our_keys[not_chosen]]

    for their_key, value in theirs.items():
        key = our_keys.get(str(their_key), their_key)
        key_path = (*path, str(their_key))
        if key not in ours:
            ours[key] = value
        elif isinstance(ours[key], dict) and isinstance(value, dict):
            ours[key] = ours[key].copy()  # YAML anchors share one mapping among ports.
            _merge(ours[key], value, key_path)
        elif isinstance(ours[key], dict):
            fix = "put keys under it"
            if ours[key]:
                fix += f", such as {next(iter(ours[key]))}"
            raise BadValueError("takes keys, and this value would delete ours", fix, key_path)
        elif isinstance(value, dict):
            raise BadValueError("takes a value, not keys", f"write it as ours is: {key}: {ours[key]}", key_path)
        else:
            ours[key] = _typed_like(ours[key], value)


def _typed_like(ours: Any, theirs: Any) -> Any:
    """Give the user's value the type of ours: NVUE wants `mtu` as a number, and SONiC wants it as text."""
    if type(ours) is int and isinstance(theirs, str) and re.fullmatch(r"[0-9]{1,18}", theirs):
        return int(theirs)
    if isinstance(ours, str) and type(theirs) is int:
        return str(theirs)
    return theirs
