"""What `diff` prints: about one screen, with the totals and the first of each list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from fabricdesign.diff.config_files import FOLDERS
from fabricdesign.diff.result import MONEY_FIGURES
from fabricdesign.output.terminal import Printer
from fabricdesign.report.costs import amount_text
from fabricdesign.report.data import Data
from fabricdesign.units import counted

SHOWN = 2
_PARTS_SHOWN = 4
_Rows = Iterator[tuple[str, str]]
_FIGURES = {
    "gpus": ("GPUs", "{:,}"),
    "tiers": ("Tiers", "{}"),
    "planes": ("Planes", "{}"),
    "leaves": ("Leaves", "{:,}"),
    "spines": ("Spines", "{:,}"),
    "cores": ("Cores", "{:,}"),
    "bisection_gbps": ("Bisection", "{:,} Gb/s"),
    "delivered_share": ("Delivered (simulated)", "{:.0%}"),
    "latency_ns": ("Latency (estimate)", "{:,.0f} ns"),
    "network_kw": ("Network power", "{:,.1f} kW"),
    "cost": ("Cost", ""),
    "cost_per_gpu": ("Cost a GPU", ""),
}
_BASES = {"estimate": "estimated prices", "mixed": "partly estimated prices", "price list": "prices from your list"}
_DEVICE_WORDS = {"moved": "moved to another rack", "shifted": "shifted in their rack", "reinstalled": "with another OS"}
_STATE_WORDS = {"keep": "kept", "recover": "recovered", "buy": "bought", "left_over": "left over"}
_ADDRESS_WORDS = {"asn": "ASNs", "loopback": "loopbacks", "link": "on links"}


def _tally(counts: Mapping[str, int], words: Mapping[str, str] | None = None) -> str:
    return ", ".join(f"{count:,} {(words or {}).get(key, key)}" for key, count in counts.items() if count)


def _figure_rows(data: Data) -> Iterator[list[str]]:
    def text(name: str, side: str) -> str:
        value = data["figures"][name][side]
        if name in MONEY_FIGURES:
            mark = {"estimate": " (estimate)", "mixed": " (part estimate)", "price list": ""}[data[side]["prices"]]
            return amount_text(value, data[side]["currency"]) + mark
        return "none" if value is None else _FIGURES[name][1].format(value)

    for name, (title, _) in _FIGURES.items():
        figure, (old, new) = data["figures"][name], (text(name, side) for side in ("old", "new"))
        if old != new:
            change = f"{figure['change'] / figure['old']:+.1%}" if figure["change"] and figure["old"] else ""
            yield [title, old, new, f"{100 * figure['change']:+.1f} points" if change and "%" in old else change]


def _part_text(line: Data) -> str:
    length = f" {line['length_m']:g} m" if line["length_m"] else ""
    coded = line["note"].partition(", coded")[1:]
    spares = f" + {line['spares']:,} spare" if line["spares"] else ""
    return f"{line['quantity']:,}{spares} x {line['part']}{length}{''.join(coded)}"


def _part_rows(title: str, parts: Data, shown: int) -> _Rows:
    lines = sorted(parts["lines"], key=lambda line: -line["quantity"] * line["unit_price"])
    if not lines:
        yield title, "nothing"
        return
    cost, spares = (amount_text(parts[key], parts["currency"]) for key in ("cost", "spares_cost"))
    yield title, f"{cost}, plus {spares} of spares, in {counted(len(lines), 'line')}; {_BASES[parts['prices']]}"
    more = f"; and {len(lines) - shown:,} more" * (len(lines) > shown)
    yield "", "; ".join(map(_part_text, lines[:shown])) + more


def _reuse_rows(cables: Data) -> _Rows:
    if any(total["links"] for action, total in cables["totals"].items() if action not in ("add", "relabel")):
        yield "", "assumes that freed parts are recovered and reused; order more if old links stay in place or in use"


def _device_text(row: Data) -> str:
    old, new = row["old"], row["new"]
    if not old or not new:
        return f"{row['name']} {row['changes'][0]}, {(old or new)['rack']}"
    keys = [key for key in ("model", "nic", "protocol", "nos") if old[key] != new[key]]
    before, after = ([side[key] for key in keys if side[key]] for side in (old, new))
    if {"moved", "shifted"} & set(row["changes"]):
        for words, side in (before, old), (after, new):
            place = f" (row {side['row']}, place {side['position']})" * (
                old["rack"] == new["rack"] and "moved" in row["changes"]
            )
            words.append(f"{side['rack']}{place} U{side['unit']}")
    return f"{row['name']} {' '.join(before) or 'none'} -> {' '.join(after) or 'none'}"


def _device_rows(data: Data) -> _Rows:
    devices, racks = data["devices"], _tally({change: len(names) for change, names in data["racks"].items()})
    yield "Devices", (_tally(devices["totals"], _DEVICE_WORDS) or "no change") + f"; racks: {racks}" * bool(racks)
    if rows := sorted(devices["rows"], key=lambda row: not (row["old"] and row["new"]))[:SHOWN]:
        yield "", "; ".join(map(_device_text, rows))


def _link_text(row: Data) -> str:
    def end(side: str, which: str) -> str:
        return "{} U{} {}:{}".format(*(row[f"{side}_{which}_{key}"] for key in ("rack", "unit", "device", "port")))

    def cable(side: str) -> str:
        return f"{row[f'{side}_cable_part']} {row[f'{side}_length_m']:g} m"

    def both(old: str | None, new: str | None) -> str:
        return f"{old}" if old == new else f"{old or 'none'} -> {new or 'none'}"

    if row["action"] in ("add", "remove"):
        side = "new" if row["action"] == "add" else "old"
        return f"{row[f'{side}_cable']}: {end(side, 'a')} to {end(side, 'b')}, {cable(side)}"
    ends = [both(end("old", own), end("new", own)) for own in "ab" if end("old", own) != end("new", own)]
    modules = [(row[f"old_{own}_module"], row[f"new_{own}_module"]) for own in "ab"]
    swaps = dict.fromkeys(both(*pair) for pair in modules if pair[0] != pair[1] and row["action"] == "replace")
    shown = ends[::-1] if row["kept_end"] == "a" else ends
    return f"{both(row['old_cable'], row['new_cable'])}: " + ", ".join(
        [*shown[:1], both(cable("old"), cable("new")), *swaps]
    )


def _cable_rows(cables: Data) -> _Rows:
    totals = {action: total for action, total in cables["totals"].items() if total["links"]}
    untouched = f"{counted(cables['untouched_links'], 'link')} untouched"
    yield "Cables", untouched + "; none moves" * (totals.keys() <= {"add"})
    for action, total in totals.items():
        tiers: Counter[str] = Counter()
        for own in total["by_tiers"]:
            tiers[own["tiers"] if own["network"] == "gpu" else own["network"]] += own["links"]
        parts = [f"{kind} {text}" for kind in ("cables", "modules") if (text := _tally(total[kind], _STATE_WORDS))]
        yield f"  {action}", "; ".join([f"{_tally(tiers)} {'link' if total['links'] == 1 else 'links'}", *parts])
        yield from (("", _link_text(row)) for row in cables["rows"] if row["action"] == action)


def _address_rows(addresses: Data) -> _Rows:
    tallies = [f"{_ADDRESS_WORDS[kind]} {text}" for kind, own in addresses["totals"].items() if (text := _tally(own))]
    yield "Addresses", "; ".join(tallies) or "no change"
    for row in addresses["rows"]:
        if row["change"] == "changed":
            holder = f"{row['device']}:{row['port']}" if row["port"] else f"{row['device']} {row['kind']}"
            yield "", f"{holder} {row['old']} -> {row['new']}"


def _file_rows(files: Data) -> _Rows:
    tallies = {
        folder: _tally({change: sum(p.startswith(f"{folder}/") for p in paths) for change, paths in files.items()})
        for folder in FOLDERS
    }
    yield "Files", "; ".join(f"{folder} {text}" for folder, text in tallies.items() if text) or "no change"
    if files["changed"]:
        yield "", "changed: " + ", ".join(files["changed"][:SHOWN]) + ", ..." * (len(files["changed"]) > SHOWN)


def _finding_rows(findings: Data) -> _Rows:
    if tally := _tally({change: len(own) for change, own in findings.items()}):
        yield "Findings", tally
        for own in findings["new"][:SHOWN]:
            yield "", f"{own['severity']} {own['rule']}: {own['subject']}: {own['message']}"


def print_diff(data: Data) -> None:
    out, old, new = Printer(), data["old"], data["new"]
    out.line(f"{old['path']} -> {new['path']}", "bold")
    for side in (old, new):
        if side["verdict"] == "fail":
            out.line(f"{side['path']} fails its review; `fabricdesign review` says why", "bold red")
        for notice in side["notices"]:
            out.line(f"{side['path']}: {notice}", "yellow")
    if old["currency"] != new["currency"]:
        out.line(f"Prices are in {old['currency']} and in {new['currency']}, so costs are not compared.", "yellow")
    if figures := list(_figure_rows(data)):
        out.line()
        out.rows(figures, header=("", "Old", "New", "Change"))
    out.line()
    if data["same_build"]:
        out.labeled(
            [("Build", "the same parts, devices, cables, addresses and files"), *_finding_rows(data["findings"])]
        )
        return
    out.labeled(
        [
            *_part_rows("Buy", data["buy"], _PARTS_SHOWN),
            *_reuse_rows(data["cables"]),
            *_part_rows("Left over", data["left_over"], _PARTS_SHOWN),
            *_device_rows(data),
            *_cable_rows(data["cables"]),
            *_address_rows(data["addresses"]),
            *_file_rows(data["files"]),
            *_finding_rows(data["findings"]),
        ]
    )
    out.line(
        "\n--format json lists everything, --csv FILE writes the cable work, --show DEVICE prints changed lines.", "dim"
    )
