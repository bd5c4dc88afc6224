"""Reads a platform's folder of SONiC: its `platform.json`, and beside that the default SKU and its files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from fabricdesign.errors import BadValueError, InputError, Key, Problem
from fabricdesign.files import Document, read_file
from fabricdesign.files.documents import read_plain_text
from fabricdesign.files.validation import value_text
from fabricdesign.records import dataclass

_UNSET_ECMP_MEMBERS = 64
"""What Broadcom's SAI takes where `sai.profile` sets none, by sonic-buildimage pull request 22221."""
_WHERE_IT_IS = "/usr/share/sonic/device/<platform>/platform.json"
_COPY_IT_AGAIN = f"copy the file again from {_WHERE_IT_IS}"
_ONIE_PLATFORM = re.compile(r"(?:x86_64|arm64|armhf)-[\w.-]+", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Interface:
    """One entry under `interfaces`: a cage, or a service port."""

    name: str
    number: int
    """The number in its name."""
    index: int
    """The number of its transceiver."""
    lanes: tuple[int, ...]
    aliases_by_breakout: Mapping[str, tuple[str, ...]]

    @property
    def key(self) -> Key:
        return ("interfaces", self.name)


@dataclass(frozen=True, kw_only=True)
class PlatformFile:
    """What a `platform.json` says."""

    path: Path
    document: Document
    chassis_name: str
    """It is empty where the file has none."""
    interfaces: tuple[Interface, ...]
    """These are in the order of their names' numbers."""

    def error(self, key: Key, message: str, fix: str) -> InputError:
        """Make an error that points at a key of the file."""
        return InputError(*self.document.source.place(Problem(key, message, fix)))

    @property
    def platform(self) -> str | None:
        """The platform's name, which is that of the file's folder, unless the file was copied elsewhere."""
        folder = self.path.absolute().parent.name
        return folder if _ONIE_PLATFORM.fullmatch(folder) else None

    def default_sku(self) -> str | None:
        """Read the SKU's name from `default_sku`, which holds it and a role."""
        file = self.path.parent / "default_sku"
        if not file.is_file():
            return None
        return next(iter(read_plain_text(file).split()), None)

    def shipped_breakouts(self, hwsku: str) -> dict[str, str]:
        """Read each interface's `default_brkout_mode` from the SKU's `hwsku.json`, which some SKUs lack."""
        file = self.path.parent / hwsku / "hwsku.json"
        if not file.is_file():
            return {}
        interfaces = _mapping_at(read_file(file).data, "interfaces")
        breakouts = {name: _mapping_at(interfaces, name).get("default_brkout_mode") for name in interfaces}
        return {name: breakout for name, breakout in breakouts.items() if isinstance(breakout, str)}

    def sku_ecmp_members(self, hwsku: str) -> int | None:
        """Read the widest ECMP of a Broadcom SKU from its `sai.profile`, if that file is there."""
        file = self.path.parent / hwsku / "sai.profile"
        if not file.is_file():
            return None
        found = re.search(r"(?ma)^SAI_NUM_ECMP_MEMBERS=([1-9]\d{0,4})\b", read_plain_text(file))
        return int(found[1]) if found else _UNSET_ECMP_MEMBERS

    def sku_first_lanes(self, hwsku: str) -> dict[str, int]:
        """Read each port's first lane from the SKU's `port_config.ini`, which some SKUs lack."""
        file = self.path.parent / hwsku / "port_config.ini"
        if not file.is_file():
            return {}
        rows = re.findall(r"(?ma)^[ \t]*(Ethernet\d+)[ \t]+(\d{1,5})", read_plain_text(file))
        return {port: int(lane) for port, lane in rows}


def read_platform_file(path: Path) -> PlatformFile:
    """Read a `platform.json`, or raise every problem that its interfaces have."""
    document = read_file(path)
    problems = [problem for problem in document.problems if problem.key[:1] == ("interfaces",)]
    problems += _unsupported_kinds(document.data)
    interfaces = []
    for name, fields in _mapping_at(document.data, "interfaces").items():
        try:
            interfaces.append(_interface(name, fields))
        except BadValueError as error:
            problems.append(Problem(("interfaces", name, *error.key), error.message, error.fix))
    if problems:
        # A fault of one kind is usually in every interface.
        first_by_fault = {(problem.key[2:], problem.fix): problem for problem in reversed(problems)}
        raise InputError(*document.source.place(*first_by_fault.values()))

    chassis_name = _mapping_at(document.data, "chassis").get("name")
    return PlatformFile(
        path=path,
        document=document,
        chassis_name=_plain_words(chassis_name) if isinstance(chassis_name, str) else "",
        interfaces=tuple(sorted(interfaces, key=lambda interface: interface.number)),
    )


def commonest(values: list[str]) -> str | None:
    """Give the value that occurs most often, or None if there are none."""
    return next((value for value, _ in Counter(values).most_common(1)), None)


def _plain_words(text: str) -> str:
    """Keep what a description may hold of a name, since no odd name should stand in the way of the lane map."""
    return " ".join(re.findall(r"\w[\w./+-]*", text))


def _mapping_at(data: object, key: str) -> Mapping[str, object]:
    """Give the group of keys that stands under `key`, or an empty one if there is anything else."""
    value = data.get(key) if isinstance(data, Mapping) else None
    return value if isinstance(value, Mapping) else {}


def _unsupported_kinds(data: object) -> Iterator[Problem]:
    if not _mapping_at(data, "interfaces"):
        fix = f"give {_WHERE_IT_IS}; if that lists none, write the entry by hand from the SKU's port_config.ini"
        yield Problem(("interfaces",), "the file lists no ports here", fix)
    if _mapping_at(data, "DPUS"):
        message = "some of its ports lead to DPUs inside the box, and have no cage"
        yield Problem(("DPUS",), message, "choose another switch: smart switches are not supported")


def _interface(name: str, fields: object) -> Interface:
    number = re.fullmatch(r"Ethernet(\d{1,5})", name, re.ASCII)
    if not number:
        raise BadValueError("is not named like Ethernet0", "choose another switch: other names are not supported")
    breakouts = _mapping_at(fields, "breakout_modes")
    if not isinstance(fields, Mapping) or not breakouts:
        fix = 'give the file of a recent SONiC, in which they are like {"2x400G": ["etp1a", "etp1b"]}'
        raise BadValueError("does not list modes with their aliases", fix, ("breakout_modes",))
    aliases_by_breakout = {}
    for breakout, aliases in breakouts.items():
        if not isinstance(aliases, list) or not aliases or not all(isinstance(alias, str) for alias in aliases):
            raise BadValueError("is not a list of aliases", _COPY_IT_AGAIN, ("breakout_modes", breakout))
        aliases_by_breakout[breakout] = tuple(aliases)
    indexes = set(_numbers(fields, "index"))
    if len(indexes) > 1:
        fix = "choose another switch: an interface must be one cage"
        raise BadValueError("names several transceivers", fix, ("index",))
    return Interface(
        name=name,
        number=int(number[1]),
        index=indexes.pop(),
        lanes=_numbers(fields, "lanes"),
        aliases_by_breakout=aliases_by_breakout,
    )


def _numbers(fields: Mapping[str, object], key: str) -> tuple[int, ...]:
    """Read a text such as `1,2,3,4`."""
    text = fields.get(key)
    if text is None:
        raise BadValueError("is missing", _COPY_IT_AGAIN, (key,))
    if not isinstance(text, str) or not re.fullmatch(r" *\d{1,5} *(?:, *\d{1,5} *)*", text, re.ASCII):
        raise BadValueError(f'expected numbers such as "1,2,3,4", not {value_text(text)}', _COPY_IT_AGAIN, (key,))
    return tuple(int(number) for number in text.split(","))
