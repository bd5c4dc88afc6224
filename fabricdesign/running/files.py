"""Finds the configs in files and folders, and reads each switch from them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.files.folders import all_files
from fabricdesign.files.text import decode, read_bytes, with_unix_line_ends
from fabricdesign.importers.names import device_key, is_default_name
from fabricdesign.intent.manifest import MANIFEST
from fabricdesign.records import dataclass
from fabricdesign.running.batches import read_all
from fabricdesign.running.dialects import reader
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place
from fabricdesign.running.naming import device_in_path, distinct_switches
from fabricdesign.running.recognition import KNOWN_FORMATS, TextKind, looks_like_a_config, recognize
from fabricdesign.running.transcripts import captured_texts, without_terminal_marks, without_wrapping

MAX_CONFIG_BYTES = 50_000_000
_FORMATS_FIX = f"give running configs of {KNOWN_FORMATS}"
_COLLECT_AGAIN = "collect that switch's config again"
_FEWEST_LINES = 4
_NOTES_FILE = re.compile(r"(?i)readme|licen[sc]e|notice|notes|todo|hosts|inventory|router\.db|.*lldp")
_SERVICE_FILE = re.compile(r"(?:^|[-_.])(?:vtysh|daemons|support_bundle_commands)\.conf$")
"""FRR's files that hold no routing."""
_DAEMON_FILE = re.compile(r"(?:zebra|(?:bgp|bfd|ospf6?|isis|static|mgmt|pim6?|rip|ripng|ldp|pbr|vrrp)d)\.conf")
"""Those that FRR leaves empty where it keeps everything in frr.conf."""
_ROUTING_BLOCK = re.compile(r"^(?:router|interface) ", re.MULTILINE)
_HOST_NAME = {
    "sonic": re.compile(r'"hostname"\s*:\s*"([^"\n]+)"'),
    "frr": re.compile(r"^ *hostname +(\S+)", re.MULTILINE),
    "interfaces.sh": re.compile(r"^# (\S+): the kernel", re.MULTILINE),
}


@dataclass(frozen=True, kw_only=True)
class ReadSwitches:
    """The switches of a set of files, and what was left out."""

    switches: tuple[RunningSwitch, ...]
    problems: tuple[Problem, ...]
    """Each is a config that was left out, as it is broken or of another OS, or a host name that two switches have."""
    notices: tuple[Problem, ...]
    """Each is a second config of a switch, which was left out."""
    other_files: tuple[Path, ...]
    """The files that hold no switch's config, which may hold its cabling."""
    texts: Mapping[Place, tuple[ConfigText, ...]]
    """The one or two texts that each switch was read from, by its `place`."""


class _Config(NamedTuple):
    kind: TextKind
    text: ConfigText
    is_filtered: bool
    is_startup: bool


class _FileContents(NamedTuple):
    configs: list[_Config]
    unread: list[Problem]
    """The parts that look like the config of an OS that we don't read."""
    has_neighbors: bool
    """Whether it is a session that also asked for LLDP neighbors."""
    is_nearly_empty: bool = False


def read_switches(paths: Sequence[Path], *, allow_other_files: bool = False) -> ReadSwitches:
    """Read files, and all the files in folders.

    A file that is named and can't be read as a config is an error; with `allow_other_files`, only if it looks like one.
    """
    errors: list[Problem] = []
    left_out: list[Problem] = []
    other_files = []
    nearly_empty = []
    configs: list[_Config] = []
    named = {str(path) for path in paths}
    for path in all_files([_configs_of_bundle(path) for path in paths], errors):
        try:
            found, unread, has_neighbors, is_nearly_empty = _configs_in(path)
        except InputError as error:
            (errors if str(path) in named else left_out).extend(error.problems)
            continue
        configs += found
        left_out += unread
        if has_neighbors and found and allow_other_files:
            other_files.append(path)
        if not found and not unread:
            other_files.append(path)
            if is_nearly_empty:
                nearly_empty.append(path)
            if str(path) in named and not allow_other_files:
                errors.append(
                    Problem(
                        (), "is no config that we can read", f"{_FORMATS_FIX}; for cabling, add --cables", str(path)
                    )
                )

    switches = []
    texts = {}
    startup = set()
    pairs = list(_paired(configs))
    for pair, outcome in zip(pairs, read_all([partial(_read, *pair) for pair in pairs]), strict=True):
        if isinstance(outcome, InputError):
            left_out += outcome.problems
        else:
            switches.append(outcome)
            texts[outcome.place] = tuple(part.text for part in pair if part)
            if pair[0].is_startup:
                startup.add(outcome.place)
    errors += [problem for problem in left_out if problem.file in named and problem not in errors]
    if errors or (left_out and not switches):
        raise InputError(*(errors or left_out))
    if not switches:
        raise InputError.at((), "holds no config that we can read", _FORMATS_FIX, ", ".join(map(str, paths)))
    distinct = distinct_switches(switches, startup)
    left_out += _failed_backups(nearly_empty, switches)
    return ReadSwitches(
        switches=distinct.switches,
        problems=(*left_out, *distinct.clashes),
        notices=distinct.repeats,
        other_files=tuple(other_files),
        texts=texts,
    )


def _failed_backups(nearly_empty: Sequence[Path], switches: Sequence[RunningSwitch]) -> Iterator[Problem]:
    """Find the files with next to nothing in them that are named like the configs beside them."""
    configs = [Path(switch.place.file) for switch in switches]
    folders_and_suffixes = {(path.parent, path.suffix) for path in configs}
    names = {path.name for path in configs}
    for path in nearly_empty:
        is_named_alike = path.name in names or (path.parent, path.suffix) in folders_and_suffixes
        if is_named_alike and not _NOTES_FILE.match(path.name) and not _DAEMON_FILE.fullmatch(path.name):
            yield Problem((), "holds no config, so its backup may have failed", _COLLECT_AGAIN, str(path))


def _configs_of_bundle(path: Path) -> Path:
    """Go into the configs of one of our bundles, whose exports hold copies of them for simulators."""
    is_bundle = os.path.isfile(path / MANIFEST) and os.path.isdir(path / "configs")  # noqa: PTH112, PTH113 (long names)
    return path / "configs" if is_bundle else path


def _configs_in(path: Path) -> _FileContents:
    text = decode(read_bytes(path, MAX_CONFIG_BYTES, "a config, or a folder of them"))
    if text is None or (_SERVICE_FILE.search(path.name) and not _ROUTING_BLOCK.search(text)):
        return _FileContents([], [], has_neighbors=False)
    configs = []
    unread = []
    failures = {}
    has_neighbors = False
    for captured in captured_texts(without_wrapping(with_unix_line_ends(without_terminal_marks(text)))):
        has_neighbors |= captured.shows_neighbors
        if not captured.is_asked_for:
            continue
        if kind := recognize(captured.text):
            has_name = captured.device and not is_default_name(captured.device)
            name = captured.device if has_name else device_in_path(path)
            config_text = ConfigText(str(path), captured.text, name)
            configs.append(_Config(kind, config_text, captured.is_filtered, captured.shows_startup))
        elif captured.has_failed:
            failures[captured.device] = Position(captured.line, 1)
        elif looks_like_a_config(captured.text) and not captured.text.startswith("#!"):
            message = "is the config of an OS that we don't read, or too short to tell which"
            unread.append(Problem((), message, _FORMATS_FIX, str(path), Position(captured.line, 1)))
    answered = {config.text.fallback_name for config in configs}
    for device in failures.keys() - answered:
        message = "has an error in place of the config that was asked for"
        unread.append(Problem((), message, _COLLECT_AGAIN, str(path), failures[device]))
    unread.sort(key=lambda problem: problem.position.line if problem.position else 0)
    is_nearly_empty = not configs and text.strip().count("\n") < _FEWEST_LINES
    return _FileContents(configs, unread, has_neighbors, is_nearly_empty)


def _stated_name(config: _Config) -> str:
    """Give the host name in a file that has a companion, unless it is one that many switches share."""
    found = _HOST_NAME[config.kind].search(config.text.text)
    if not found or is_default_name(found[1]):
        return ""
    return device_key(found[1])


def _paired(configs: Sequence[_Config]) -> Iterator[tuple[_Config, _Config | None]]:
    """Give SONiC's tables their frr.conf, and a plain frr.conf its script of interfaces."""
    routing = [config for config in configs if config.kind == "frr"]
    free_routing = _Companions(routing)
    free_scripts = _Companions([config for config in configs if config.kind == "interfaces.sh"])
    for config in configs:
        if config.kind == "sonic":
            yield config, free_routing.take_for(config)
        elif config.kind not in ("frr", "interfaces.sh"):
            yield config, None
    # NVUE writes its own frr.conf from the config that we have read.
    on_nvue = {config.text.fallback_name for config in configs if config.kind == "nvue"}
    for config in routing:
        if free_routing.is_free(config) and config.text.fallback_name not in on_nvue:
            yield config, free_scripts.take_for(config)


class _Companions:
    """Second files, each of which is given out once: by the host name that it states, or else by where it lies."""

    def __init__(self, configs: Sequence[_Config]) -> None:
        self._taken: set[int] = set()
        self._by_name: dict[str, list[_Config]] = defaultdict(list)
        self._by_place: dict[str, list[_Config]] = defaultdict(list)
        for config in configs:
            self._by_name[_stated_name(config)].append(config)
            self._by_place[config.text.fallback_name].append(config)

    def is_free(self, config: _Config) -> bool:
        return id(config) not in self._taken

    def take_for(self, config: _Config) -> _Config | None:
        name = _stated_name(config)
        beside = self._by_place[config.text.fallback_name]
        of_its_name = self._by_name[name] if name else []
        folder = Path(config.text.file).parent
        candidates = [
            *(other for other in of_its_name if Path(other.text.file).parent == folder),
            *of_its_name,
            *beside,
        ]
        for candidate in candidates:
            if self.is_free(candidate):
                self._taken.add(id(candidate))
                return candidate
        return None


def _read(config: _Config, companion: _Config | None) -> RunningSwitch:
    switch = reader(config.kind).read(config.text, companion.text if companion else None)
    if is_default_name(switch.name):
        switch = replace(switch, name=config.text.fallback_name)
    if config.is_filtered and switch.is_whole:
        message = "shows only part of a config, so its defaults can't be told from what was filtered out"
        raise InputError(Problem((), message, "save the whole running config", config.text.file))
    return switch
