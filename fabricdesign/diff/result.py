"""The JSON document of `diff`. Its fields are a promise to other programs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from fabricdesign.checks import Review
from fabricdesign.diff.addresses import ADDRESS_KINDS
from fabricdesign.diff.config_files import Rendered, file_changes
from fabricdesign.diff.devices import DEVICE_CHANGES
from fabricdesign.diff.difference import Difference
from fabricdesign.diff.parts import PartChange
from fabricdesign.diff.work_table import work_rows, work_totals
from fabricdesign.model import Design
from fabricdesign.report.data import Data, review_data

MONEY_FIGURES = ("cost", "cost_per_gpu", "spares_cost")


@dataclass(frozen=True, eq=False)
class DiffSide:
    path: str
    review: Review
    files: Rendered
    notices: Sequence[str]


def _figures(data: Data) -> dict[str, float | None]:
    size, delivered = data["size"], data["delivered"]
    switch_failures = [own for own in data["failures"] if own["kind"] in ("leaf", "spine", "core")]
    return {
        **{key: size[key] for key in ("gpus", "servers", "tiers", "planes", "leaves", "spines", "cores")},
        "links": size["host_links"] + size["leaf_spine_links"] + size["spine_core_links"],
        "bisection_gbps": data["bisection"]["lower_gbps"],
        "bisection_after_switch_failure_gbps": min((f["bisection_lower_gbps"] for f in switch_failures), default=None),
        "least_paths": data["paths"]["least"],
        "most_hops": data["paths"]["most_hops"],
        "delivered_share": delivered["efficiency"]["mean"] if delivered else None,
        "latency_ns": data["latency"]["total_ns"],
        "racks": data["floor"]["racks"],
        **{key: data["totals"][key] for key in MONEY_FIGURES},
        **{key: data["power"][key] for key in ("network_kw", "facility_kw")},
    }


def _figure_changes(old: Data, new: Data) -> Data:
    before, after, changes = _figures(old), _figures(new), {}
    apart = MONEY_FIGURES if old["totals"]["currency"] != new["totals"]["currency"] else ()
    for name, was in before.items():
        now = after[name]
        change = None if was is None or now is None or name in apart else round(now - was, 6)
        changes[name] = {"old": was, "new": now, "change": change}
    return changes


def _parts(changes: Sequence[PartChange], design: Design) -> Data:
    lines = [
        {
            **{
                key: getattr(own.line, key)
                for key in ("kind", "part", "length_m", "description", "part_number", "note")
            },
            "quantity": abs(own.quantity),
            "spares": abs(own.spares),
            "unit_price": own.line.unit_price,
            "price_basis": own.line.price_basis,
        }
        for own in changes
    ]
    estimated = [line for line in lines if line["price_basis"] == "estimate"]
    return {
        "currency": design.spec.prices.currency,
        "prices": "estimate" if len(estimated) == len(lines) else "mixed" if estimated else "price list",
        "cost": round(sum(line["quantity"] * line["unit_price"] for line in lines), 2),
        "estimated_cost": round(sum(line["quantity"] * line["unit_price"] for line in estimated), 2),
        "spares_cost": round(sum(line["spares"] * line["unit_price"] for line in lines), 2),
        "lines": lines,
    }


def _findings_only_in(data: Data, other: Data) -> list[Data]:
    known = {(own["rule"], own["subject"], own["severity"]) for own in other["findings"]}
    return [own for own in data["findings"] if (own["rule"], own["subject"], own["severity"]) not in known]


def _head(side: DiffSide, data: Data) -> Data:
    return {
        "path": side.path,
        "name": data["name"],
        "verdict": data["verdict"],
        "currency": data["totals"]["currency"],
        "prices": data["totals"]["prices"],
        "notices": list(side.notices),
    }


def diff_data(old: DiffSide, new: DiffSide, found: Difference, most_of_each: int | None = None) -> Data:
    """`most_of_each` shortens the two longest lists, of links and addresses, and leaves their totals whole."""
    before, after = review_data(old.review), review_data(new.review)
    old_racks, new_racks = (dict.fromkeys(rack.name for rack in side.review.design.floor.racks) for side in (old, new))
    devices = Counter(change for device in found.devices for change in device.changes)
    addresses = Counter((own.kind, own.change) for own in found.addresses)
    files = file_changes(old.files.sha256, new.files.sha256)
    return {
        "old": _head(old, before),
        "new": _head(new, after),
        "same_build": not (
            found.parts or found.devices or len(found.cables.action) or addresses or any(files.values())
        ),
        "figures": _figure_changes(before, after),
        "findings": {"new": _findings_only_in(after, before), "gone": _findings_only_in(before, after)},
        "buy": _parts([own for own in found.parts if own.quantity + own.spares > 0], new.review.design),
        "left_over": _parts([own for own in found.parts if own.quantity + own.spares < 0], old.review.design),
        "racks": {
            "added": [name for name in new_racks if name not in old_racks],
            "removed": [name for name in old_racks if name not in new_racks],
        },
        "devices": {
            "totals": {change: devices[change] for change in DEVICE_CHANGES},
            "rows": [asdict(device) for device in found.devices],
        },
        "cables": {
            "untouched_links": found.cables.untouched_links,
            "totals": work_totals(found.cables),
            "rows": work_rows(found.cables, most_of_each),
        },
        "addresses": {
            "totals": {
                kind: {change: addresses[kind, change] for change in ("changed", "removed", "added")}
                for kind in ADDRESS_KINDS
            },
            "rows": [own._asdict() for own in found.addresses[:most_of_each]],
        },
        "files": files,
    }


def diff_json(value: object, indent: str = "") -> str:
    """A line for each row of a list, which suits grep, and is many times faster than indenting the rows too."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        entries, (opening, closing) = (f"{json.dumps(k)}: {diff_json(v, inner)}" for k, v in value.items()), ("{", "}")
    elif isinstance(value, list) and value:
        entries, (opening, closing) = (json.dumps(row) for row in value), ("[", "]")
    else:
        return json.dumps(value)
    return f"{opening}\n{inner}" + f",\n{inner}".join(entries) + f"\n{indent}{closing}"
