"""Chooses one spelling for each device, which takes all the names of a survey together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from fabricdesign.errors import Problem
from fabricdesign.importers.file_links import Reading, Sighting
from fabricdesign.importers.names import device_key, is_domain, plain_device, port_key, split_suffix
from fabricdesign.units import some

_DETAIL = "collect show lldp neighbors detail, which has whole names"


def device_spellings(names: Iterable[str], notes: list[Problem]) -> dict[str, str]:
    """Domains go, unless they are all that tells two devices apart."""
    parts = {name: split_suffix(plain_device(name) or name) for name in names}
    hosts: dict[str, str] = {}
    suffixes: dict[str, set[str]] = defaultdict(set)
    for host, suffix in parts.values():
        hosts.setdefault(host.casefold(), host)
        suffixes[host.casefold()].add(suffix)
    # `leaf1.dc1` is `leaf1.dc1.example.com` as a shorter search path gives it.
    whole = {key: _longest(found - {""}) for key, found in suffixes.items()}
    telling = {suffix for found in whole.values() if len(found) > 1 for suffix in found}
    spellings = {}
    for name, (host, suffix) in parts.items():
        key = host.casefold()
        is_start = suffix and suffix not in whole[key]
        fitting = [full for full in whole[key] if full.startswith(f"{suffix}.")] if is_start else []
        suffix = fitting[0] if len(fitting) == 1 else suffix
        is_needed = len(whole[key]) > 1 or (suffix in telling and not is_domain(suffix) and "" not in suffixes[key])
        # `device_key` would take a domain off again, so it is joined with an @.
        spellings[name] = hosts[key] + (f"{'@' if is_domain(suffix) else '.'}{suffix}" if is_needed and suffix else "")
    for key, found in whole.items():
        if len(found) > 1 and ("" in suffixes[key] or any(map(is_domain, found))):
            listed = some([f"{hosts[key]}.{suffix}".rstrip(".") for suffix in sorted(suffixes[key])], 5)
            notes.append(
                Problem((), f"these are read as different devices: {listed}", "if they are one, spell it one way")
            )
    return spellings


def _longest(suffixes: set[str]) -> set[str]:
    starts = {suffix[:index] for suffix in suffixes for index, char in enumerate(suffix) if char == "."}
    return suffixes - starts


def with_whole_names(readings: list[Reading], notes: list[Problem]) -> list[Sighting]:
    """All sightings, with each name that a narrow column cut completed from the other files, where they can tell."""
    sightings = [link for reading in readings for link in reading.sightings]
    cut = {name for reading in readings for name in reading.cut_names}
    if not cut:
        return sightings
    facing: dict[tuple[str, str], set[str]] = defaultdict(set)
    known = {name for reading in readings for name in reading.collected | reading.listed}
    for link in sightings:
        known.add(link.a_device)
        facing[device_key(link.b_device), port_key(link.b_port)].add(link.a_device)
        if link.b_device not in cut:
            known.add(link.b_device)
            facing[device_key(link.a_device), port_key(link.a_port)].add(link.b_device)
    longer = {name: sorted(other for other in known if other.casefold().startswith(name.casefold())) for name in cut}
    for index, link in enumerate(sightings):
        if (name := link.b_device) not in cut:
            continue
        peers = facing[device_key(link.a_device), port_key(link.a_port)]
        fitting = [other for other in longer[name] if other in peers] or longer[name]
        if len({device_key(other) for other in fitting}) == 1:
            sightings[index] = link._replace(b_device=fitting[0])
            if device_key(fitting[0]) != device_key(name) and fitting[0] not in peers:
                notes.append(link.problem(f"{name} fills its column, and is read as {fitting[0]}", _DETAIL))
        elif "." in name:
            sightings[index] = link._replace(b_device=name if _is_whole(name) else name.rpartition(".")[0])
        else:
            maybe = f": it could be {some(fitting, 5)}" if fitting else ""
            notes.append(link.problem(f"{name} fills its column, and may be cut short{maybe}", _DETAIL))
    return sightings


def _is_whole(name: str) -> bool:
    """Whether nothing would be gained by dropping its last label, as it has no domain to cut."""
    return not split_suffix(name.rstrip("."))[1] and not name.endswith(".")
