"""The shell commands that change CONFIG_DB, as words that are yet to be quoted."""

from __future__ import annotations

from collections.abc import Mapping

Words = list[str]


def config(*words: str) -> Words:
    return ["sudo", "config", *words]


def set_fields(key: str, fields: Mapping[str, str]) -> Words:
    return ["sonic-db-cli", "CONFIG_DB", "hset", key, *(word for pair in fields.items() for word in pair)]


def delete(key: str) -> Words:
    return ["sonic-db-cli", "CONFIG_DB", "del", key]


def vtysh(lines: list[str]) -> Words:
    """Enter lines of FRR's config, and save it."""
    command = ["vtysh"]
    for line in ("configure terminal", *lines, "end", "write memory"):
        command += ["-c", line.strip()]
    return command
