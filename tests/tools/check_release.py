#!/usr/bin/env python3
"""Hold a newer fabricdesign to what a released one offered. Standard library only.

Usage: check_release.py OLD_BIN NEW_BIN [--identical] [INTENT...]

OLD_BIN and NEW_BIN are the bin folders of two virtual environments. To make the old one, in the project:
    python3 -m venv /tmp/released && /tmp/released/bin/pip install "git+file://$PWD@COMMIT"
The intents default to the released examples, without the two largest.

Checked: commands, flags, rule names, catalog ids and intent keys still exist; JSON fields, bundle files and
CSV columns still exist; an unchanged intent keeps its names, ports and addresses (but for the management network,
which follows the racks); an old manifest's intent keeps those too, and its racks; an old bundle opens; and users' own
templates and catalog entries still work.
With --identical, every byte of every bundle must also be the same: the test of a pure restructuring.
"""

from __future__ import annotations

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TOO_LARGE = ("three-tier-24576", "llama3-405b-16384")
SMALL = "gpus: 256\noversubscription: 1:1\nlink_speed: 400G\n"
LINK = ("a_device", "a_port", "a_ip", "b_device", "b_port", "b_ip", "speed_gbps")
DEVICE = ("name", "role", "model", "nos", "asn", "loopback")
SYSTEMS = ("sonic", "cumulus", "eos", "junos", "frr")
SWITCH_FIELDS = """hostname role nos model asn loopback max_paths ports peers unnumbered load_balancing hash_seed
tenants
summaries overlay_mtu qos overlay overlay_peers gateway host_routes border_peers management options"""
API = """
import fabricdesign as f
from fabricdesign.pytest_plugin import DesignWarning
d = f.load({"gpus": 256, "oversubscription": "1:1", "link_speed": "400G"})
r = f.review(d.without(links=[0], devices=["spine001"]), strict=True)
assert isinstance(d, f.Design) and isinstance(r, f.Review) and isinstance(r.findings[0], f.Finding)
assert f.Severity.ERROR == "error" and issubclass(f.IntentError, Exception)
def has(thing, names): [getattr(thing, name) for name in names.split()]
has(d.bom[0], "network part length_m quantity spares unit_price"); has(d.gpu_network.cables, "length_m")
has(d.fabric, "servers switches leaves spines cores"); has(d.fabric.switches[0], "name role")
has(next(d.fabric.iter_links()), "a_device a_port b_device b_port speed_gbps")
has(r, "passed errors"); has(r.bisection, "lower_gbps upper_gbps exact"); has(r.latency, "total_ns")
has(r.paths, "least most most_hops unreachable_pairs"); has(r.delivered, "mean median slowest")
has(r.failures[0], "kind example gpus_cut_off bisection_lower_gbps bisection_upper_gbps paths")
has(r.findings[0], "rule severity subject message fix")
assert d.fabric.to_networkx().degree("spine001") == 128
"""


def run(home: Path, *args: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([home / "fabricdesign", *map(str, args)], capture_output=True, text=True, check=False)


def answer(home: Path, *args: object) -> Any:
    try:
        return json.loads(run(home, *args, "--format", "json").stdout)
    except ValueError:
        return None


def fields(value: Any, path: str = "") -> set[str]:
    """Every key path; rack names, which are data, are left out."""
    if isinstance(value, list):
        return set().union(*(fields(item, f"{path}[]") for item in value))
    if not isinstance(value, dict) or path.endswith(".rack_kw"):
        return set()
    return set().union(*({f"{path}.{key}"} | fields(item, f"{path}.{key}") for key, item in value.items()))


def emptied(value: Any, path: str = "") -> set[str]:
    """Paths of empty lists and nulls, below which no field can be expected."""
    if value in ([], None):
        return {path}
    items = value.items() if isinstance(value, dict) else ((None, v) for v in value) if isinstance(value, list) else ()
    return set().union(*(emptied(item, f"{path}[]" if key is None else f"{path}.{key}") for key, item in items))


def lost(what: str, old: set[Any], new: set[Any]) -> Iterator[str]:
    if gone := sorted(old - new):
        yield f"{what}: {len(gone)} gone or changed, such as {gone[0]}"


def lost_fields(what: str, old: Any, new: Any) -> Iterator[str]:
    if new is None:
        yield f"{what}: no JSON"
        return
    empty = tuple(f"{path}{mark}" for path in emptied(new) for mark in (".", "[]"))
    yield from lost(f"{what}: JSON fields", {path for path in fields(old) if not path.startswith(empty)}, fields(new))


def values(value: Any, *keys: str) -> set[str]:
    if isinstance(value, dict):
        return {value[key] for key in keys if isinstance(value.get(key), str)} | values(list(value.values()), *keys)
    return set().union(*(values(item, *keys) for item in value)) if isinstance(value, list) else set()


def intent_keys(schema: dict[str, Any]) -> set[str]:
    def below(node: Any, path: str) -> Iterator[str]:
        if isinstance(node, dict):
            node = schema["$defs"][node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node
            for key, child in node.get("properties", {}).items():
                yield f"{path}{key}"
                yield from below(child, f"{path}{key}.")
            for child in [*node.get("anyOf", []), *node.get("oneOf", []), node.get("items")]:
                yield from below(child, path)

    return set(below(schema, ""))


def rows(file: Path, columns: tuple[str, ...]) -> set[tuple[str, ...]]:
    if not file.exists():
        return set()
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {tuple(row.get(column, "") for column in columns) for row in csv.DictReader(text)}


def header(file: Path) -> set[str]:
    return set(file.read_text("utf-8-sig").split("\n", 1)[0].strip().split(",")) if file.exists() else set()


def same_rows(was: Path, now: Path, device_columns: tuple[str, ...], skip: str | tuple[()] = ()) -> Iterator[str]:
    for pattern, columns in (("*links.csv", LINK), ("*devices.csv", device_columns)):
        for file in sorted(was.glob(pattern)):
            if not file.name.startswith(skip):
                yield from lost(f"rows of {file.name}", rows(file, columns), rows(now / file.name, columns))


def interface(old: Path, new: Path, work: Path) -> Iterator[str]:
    for command in re.findall(r"^  ([a-z]+)  ", run(old, "--help").stdout, re.M):
        flags = (
            set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", run(home, command, "--help").stdout)) for home in (old, new)
        )
        yield from lost(f"flags of {command}", *flags)
    yield from lost("rules", *(values(answer(home, "rules"), "rule", "name") for home in (old, new)))
    yield from lost("catalog ids", *(values(answer(home, "catalog"), "id") for home in (old, new)))
    yield from lost("intent keys", *(intent_keys(answer(home, "schema") or {}) for home in (old, new)))
    small, larger, bundle = work / "small.yaml", work / "larger.yaml", work / "small"
    small.write_text(SMALL)
    larger.write_text(SMALL.replace("256", "512"))
    run(old, "build", small, "-o", bundle)
    for args in (
        ("size", small),
        ("review", small, "--fail", "spine001"),
        ("review", "--cables", bundle / "links.csv"),
        ("paths", small, "leaf001", "leaf002"),
        ("simulate", small, "--traffic", "permutation"),
        ("explore", small, "--keep", "switch,style,planes,fiber"),
        ("diff", bundle, larger),
        ("audit", small, bundle / "links.csv"),
        ("audit", small, "--bom", bundle / "bom.csv"),
        ("catalog", "sn5600"),
    ):
        yield from lost_fields(
            " ".join(getattr(arg, "name", arg) for arg in args), answer(old, *args), answer(new, *args)
        )
    api = subprocess.run([new / "python", "-c", API], capture_output=True, text=True, cwd=work, check=False)
    if api.returncode:
        yield f"Python API: {api.stderr.splitlines()[-1]}"


def users_files(old: Path, new: Path, work: Path) -> Iterator[str]:
    """A user's catalog entries, and templates that use every field of `switch` and include ours by name."""
    uses = "".join(
        f"{{% if switch.{name} is undefined %}}{{{{ 1 // 0 }}}}{{% endif %}}" for name in SWITCH_FIELDS.split()
    )
    shipped = next(old.parent.glob("lib/*/site-packages/fabricdesign/templates"))
    catalog = {
        "version": 1,
        "servers": [{"id": "dgx-h100", "power_kw": 9.5}],
        "switches": [{"id": "ours", "like": "qm9700"}],
    }
    for system in SYSTEMS:
        templates = {
            f"{system}/{file.name}": f'{{% include "shipped/{system}/{file.name}" %}}'
            for file in (shipped / system).glob("*.j2")
        }
        templates.pop(f"{system}/extra.j2", None)
        templates |= {"eos/extra.j2": f"{uses}! {{{{ switch.hostname }}}}\n"} if system == "eos" else {}
        intent = {"gpus": 256, "oversubscription": "1:1", "link_speed": "400G", "nos": system}
        file = work / f"own-{system}.json"
        file.write_text(json.dumps(intent | {"catalog": [catalog], "configs": {"templates": templates}}))
        for home, who in ((old, "the release"), (new, "this build")):
            if (result := run(home, "review", file)).returncode:
                yield f"own {system} templates fail in {who}: {(result.stderr or result.stdout).strip()[-200:]}"


def bundles(old: Path, new: Path, intent: Path, work: Path, identical: bool) -> Iterator[str]:
    was, now = work / f"{intent.stem}-old", work / f"{intent.stem}-new"
    if run(old, "build", intent, "-o", was).returncode:
        yield "the release does not build it"
        return
    if status := run(new, "build", intent, "-o", now).returncode:
        yield f"build exits {status}"
        return
    paths = [{str(file.relative_to(root)) for file in root.rglob("*") if file.is_file()} for root in (was, now)]
    if identical:
        yield from lost("new files", paths[1], paths[0])
        same = {path for path in paths[0] & paths[1] if (was / path).read_bytes() == (now / path).read_bytes()}
        yield from lost("bytes", paths[0], same)
    # Sheets are named for racks and rows, which a better placement may change.
    yield from lost("files", {p for p in paths[0] if not p.startswith(("pull-sheets/", "labels/"))}, paths[1])
    for file in sorted(was.glob("*.csv")):
        yield from lost(f"columns of {file.name}", header(file), header(now / file.name))
    yield from same_rows(was, now, DEVICE, skip="management-")
    stored, again = work / f"{intent.stem}.json", work / f"{intent.stem}-again"
    stored.write_text(json.dumps(json.loads((was / "manifest.json").read_text())["intent"]))
    run(new, "build", stored, "-o", again)
    yield from (f"from the manifest, {fault}" for fault in same_rows(was, again, (*DEVICE, "rack")))
    yield from lost_fields("review.json", *(json.loads((root / "review.json").read_text()) for root in (was, now)))
    opened = answer(new, "diff", was, was)
    if not opened or not opened.get("same_build"):
        yield f"the old bundle does not open: {str(opened)[:200]}"


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("old", type=lambda text: Path(text).absolute())
    parser.add_argument("new", type=lambda text: Path(text).absolute())
    parser.add_argument("intents", type=Path, nargs="*")
    parser.add_argument("--identical", action="store_true")
    args = parser.parse_intermixed_args()
    examples = args.old.parent.glob("lib/*/site-packages/fabricdesign/designs/*.yaml")
    intents = args.intents or sorted(path for path in examples if path.stem not in TOO_LARGE)
    if not intents:
        sys.exit("no intents: name some, or install the release as a package")
    with tempfile.TemporaryDirectory() as folder:
        faults = [*interface(args.old, args.new, Path(folder)), *users_files(args.old, args.new, Path(folder))]
        for intent in intents:
            faults += (f"{intent.stem}: {f}" for f in bundles(args.old, args.new, intent, Path(folder), args.identical))
    print(*faults, f"{len(faults)} broken promises over {len(intents)} intents", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
