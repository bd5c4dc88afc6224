"""Neighbor tables as JSON or XML: lldpd, EOS, Junos and NX-OS."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from fabricdesign.errors import InputError
from fabricdesign.importers.file_links import problem_at
from fabricdesign.importers.neighbors import Neighbor, NeighborTable, junos_detail

_MARK = re.compile(r'"lldp" *:|<lldp[ >/]|lldpNeighbors|lldp-neighbors-information|TABLE_nbor|neigh_count')
_AGAIN = "collect it again, and save the whole output unchanged"


def data_table(text: str, first_line: int, file: str) -> NeighborTable | None:
    start = re.search(r'(?m)^[ \t]{0,20}(?:\{\s*"|\[\s*\{|<[?!A-Za-z])', text)
    if not start or not _MARK.search(text):
        return None
    line = first_line + text.count("\n", 0, start.start())
    text = text[start.start() :].lstrip()
    try:
        tables = list(_tables(_xml(text, line, file) if text.startswith("<") else _json(text, line, file)))
    except RecursionError:
        raise InputError(problem_at(file, line, "is nested too deeply to be a neighbor table", _AGAIN)) from None
    if len(tables) > 1:
        message = f"has {len(tables)} neighbor tables, and does not say whose each is"
        raise InputError(problem_at(file, line, message, "save each in a file named after its device"))
    return replace(tables[0], neighbors=list(_placed(tables[0].neighbors, text, line))) if tables else None


def _json(text: str, line: int, file: str) -> list[Any]:
    documents, end = [], 0
    # Older lldpd repeats a key for each neighbor on a port.
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_keep_repeats, parse_int=str, parse_float=str)
    following = re.compile(r'\s*(?=\{\s*"|\[\s*\{)')
    try:
        while gap := following.match(text, end):
            document, end = decoder.raw_decode(text, gap.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        message = f"is not valid JSON: {error.msg.lower()}"
        raise InputError(problem_at(file, line + error.lineno - 1, message, _AGAIN, error.colno)) from None
    if _MARK.search(text, end):
        message = "another table follows here, and nothing says whose it is"
        raise InputError(problem_at(file, line + text.count("\n", 0, end), message, "save one table in each file"))
    return documents


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, list[Any]] = {}
    for key, value in pairs:
        found.setdefault(key, []).append(value)
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def _xml(text: str, line: int, file: str) -> Any:
    if re.search(r"<!(DOCTYPE|ENTITY)", text):  # Entities can expand without bound, and no switch prints them.
        raise InputError(problem_at(file, line, "declares a document type or entities", _AGAIN))
    body = re.sub(r"<\?xml[^<>]*>|\]\]>\]\]>", "", text[: text.rfind(">") + 1])
    # Output cut from an RPC reply uses prefixes that it no longer declares.
    body = re.sub(
        r"(</?| )[\w-]{1,40}:(?=[\w-]{1,80}(?:=\"|/?>| xmlns))", r"\1", re.sub(r' xmlns\S{0,40}="[^"]*"', "", body)
    )
    try:
        return _as_data(ElementTree.fromstring(f"<all>{body}</all>"))
    except ElementTree.ParseError as error:
        message = f"is not valid XML: {str(error).partition(':')[0]}"
        raise InputError(problem_at(file, line + error.position[0] - 1, message, _AGAIN)) from None


def _as_data(element: ElementTree.Element) -> dict[str, Any]:
    """In the shape of lldpd's json0."""
    children: dict[str, list[Any]] = {}
    for child in element:
        children.setdefault(child.tag.rpartition("}")[2], []).append(_as_data(child))
    return {**element.attrib, "value": (element.text or "").strip(), **children}


def _objects(value: Any) -> list[dict[str, Any]]:
    """These formats write one object where a list would have only one."""
    if isinstance(value, list):
        return [found for item in value for found in _objects(item)]
    return [value] if isinstance(value, dict) else []


def _first(value: Any) -> dict[str, Any]:
    return next(iter(_objects(value)), {})


def _text(record: dict[str, Any], *keys: str) -> str:
    for key in keys:
        value = record.get(key)
        value = value[0] if isinstance(value, list) and value else value
        value = value.get("value", value.get("data")) if isinstance(value, dict) else value
        if isinstance(value, str) and value:
            return value
    return ""


def _tables(data: Any) -> Iterator[NeighborTable]:
    """Wherever an API's reply has wrapped them."""
    for record in _objects(data):
        if "lldp" in record and all(
            found.keys() <= {"interface", "label", "value"} for found in _objects(record["lldp"])
        ):
            yield from (NeighborTable(list(_lldpd(found)), on_switch=False) for found in _objects(record["lldp"]))
        elif isinstance(record.get("lldpNeighbors"), list | dict):
            yield NeighborTable(list(_eos(record["lldpNeighbors"])))
        elif "lldp-neighbors-information" in record:
            for found in _objects(record["lldp-neighbors-information"]):
                table, attributes = NeighborTable(list(_junos(found))), found | _first(found.get("attributes"))
                yield junos_detail(table) if _text(attributes, "style", "junos:style") == "detail" else table
        elif record.keys() & {"TABLE_nbor", "TABLE_nbor_detail", "neigh_count"}:
            yield NeighborTable(list(_nxos(record)))
        else:
            yield from _tables(list(record.values()))


def _lldpd(table: dict[str, Any]) -> Iterator[Neighbor]:
    for group in _objects(table.get("interface")):
        is_json0 = isinstance(group.get("name"), str)
        for local, entries in [(group["name"], group)] if is_json0 else group.items():
            for entry in _objects(entries) or [{}]:
                chassis, port = _first(entry.get("chassis")), _first(entry.get("port"))
                name = _text(chassis, "name")
                if _is_keyed_by_name(chassis):
                    ((name, named),) = chassis.items()
                    chassis = _first(named)
                yield Neighbor(0, local, name, _text(port, "id"), _text(port, "descr"), _text(chassis, "id"))


def _is_keyed_by_name(chassis: dict[str, Any]) -> bool:
    """lldpd's `json` puts a chassis under its name, where it has one. A host may be called `id` or `name`."""
    if len(chassis) != 1:
        return False
    ((key, body),) = chassis.items()
    is_field = key in ("id", "name", "descr", "ttl", "mgmt-ip", "mgmt-iface", "capability")
    return bool(_text(_first(body), "id")) or (isinstance(body, dict) and not is_field)


def _eos(neighbors: Any) -> Iterator[Neighbor]:
    if isinstance(neighbors, list):
        for row in map(_first, neighbors):
            yield Neighbor(0, _text(row, "port"), _text(row, "neighborDevice"), _text(row, "neighborPort"))
        return
    for local, found in neighbors.items():
        for row in _objects(_first(found).get("lldpNeighborInfo", {})):
            port = _first(row.get("neighborInterfaceInfo"))
            ids = _text(port, "interfaceId_v2", "interfaceId"), _text(port, "interfaceDescription")
            yield Neighbor(0, local, _text(row, "systemName"), *ids, _text(row, "chassisId"))


def _junos(table: dict[str, Any]) -> Iterator[Neighbor]:
    for row in _objects(table.get("lldp-neighbor-information")):
        remote = (_text(row, f"lldp-remote-{key}") for key in ("system-name", "port-id", "port-description"))
        name, port, description = remote
        # In the detailed table, the local port id is an SNMP index.
        local = _text(row, "lldp-local-interface", "lldp-local-port-id")
        yield Neighbor(0, local, name, port, description, _text(row, "lldp-remote-chassis-id"))


def _nxos(reply: dict[str, Any]) -> Iterator[Neighbor]:
    for kind in ("nbor", "nbor_detail"):
        for row in _objects([table.get(f"ROW_{kind}") for table in _objects(reply.get(f"TABLE_{kind}"))]):
            # The brief table has the name where the chassis id should be.
            name = _text(row, "sys_name", "chassis_id" if kind == "nbor" else "sys_name")
            chassis = _text(row, "chassis_id")
            yield Neighbor(0, _text(row, "l_port_id"), name, _text(row, "port_id"), _text(row, "port_desc"), chassis)


def _placed(neighbors: list[Neighbor], text: str, line: int) -> Iterator[Neighbor]:
    """The parsers keep no lines, so each entry gets that of the next mention of its port as a local one."""
    mention = re.compile(
        r'"([^"\n]{1,64})" *: *\{'
        r'|(?:"(?:name|port|l_port_id|data)" *: *"| name="|l_port_id>|local-[a-z-]{1,9}>)([^"<\n]+)'
    )
    mentions, start = mention.finditer(text), 0
    for neighbor in neighbors:
        if found := next((match for match in mentions if neighbor.local_port in match.groups()), None):
            line, start = line + text.count("\n", start, found.start()), found.start()
        yield replace(neighbor, line=line)
