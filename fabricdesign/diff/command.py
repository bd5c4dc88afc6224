"""The `diff` command: designs or reads both sides, and compares them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fabricdesign import checks, compiler
from fabricdesign.diff.addresses import address_changes
from fabricdesign.diff.bundle_notices import bundle_notices
from fabricdesign.diff.cable_work import CableWork, cable_work
from fabricdesign.diff.change_notices import change_notices
from fabricdesign.diff.config_files import RenderedFiles, file_changes, file_patches, rendered_files
from fabricdesign.diff.devices import device_changes
from fabricdesign.diff.figures import figure_changes
from fabricdesign.diff.numbered_links import numbered_links
from fabricdesign.diff.parts import PartChanges, part_changes, parts_list
from fabricdesign.diff.result import (
    AddressChange,
    AddressChangeKind,
    AddressChanges,
    AddressKind,
    CableChanges,
    DesignDiff,
    DeviceChange,
    DeviceChangeKind,
    DeviceChanges,
    DiffSide,
    FindingChanges,
    RackChanges,
)
from fabricdesign.diff.schedule import schedule_work
from fabricdesign.diff.step_result import BisectionFloor
from fabricdesign.diff.steps import work_steps
from fabricdesign.diff.work_order.files import WorkOrder
from fabricdesign.diff.work_order.folder import check_replaceable, write_folder
from fabricdesign.diff.work_order.interim_design import outage_reason
from fabricdesign.diff.work_table import work_rows, work_totals, write_work_csv
from fabricdesign.errors import InputError, Problem
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.report.design_result import DesignReviewResult, design_review_result
from fabricdesign.report.findings import FindingResult

DEFAULT_MIN_SHARE = 0.75


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Difference:
    """How two designs differ, apart from their files, which take longer to render than all of this to work out."""

    parts: PartChanges
    devices: list[DeviceChange]
    cables: CableWork
    addresses: list[AddressChange]

    @property
    def is_empty(self) -> bool:
        has_parts = self.parts.buy or self.parts.left_over
        return self.cables.is_empty and not (has_parts or self.devices or self.addresses)


class _LoadedSide(NamedTuple):
    """A design, with the path of the intent or bundle that gave it."""

    path: Path
    design: Design


@dataclass(frozen=True, eq=False, kw_only=True)
class _ReviewedSide:
    """A design, with all that is compared of it."""

    design: Design
    review: DesignReviewResult
    files: RenderedFiles
    summary: DiffSide


def parse_min_share(text: str) -> float:
    """Read `--min-bisection` as a share of 1. It needs its percent sign, since `0.9` or `1` has two readings."""
    percent = re.fullmatch(r"\s*([0-9]{1,3}(?:\.[0-9]{1,6})?)\s*%\s*", text)
    if not percent or float(percent[1]) > 100:
        raise InputError.at(("--min-bisection",), f"'{text}' is no percentage from 0% to 100%", "write it like 90%")
    return float(percent[1]) / 100


def diff_designs(
    old_path: Path,
    new_path: Path,
    *,
    show: Sequence[str] = (),
    csv_path: Path | None = None,
    work_order: Path | None = None,
    min_share: float = DEFAULT_MIN_SHARE,
    most_rows: int | None = None,
    on_step: Callable[[str], None] = lambda step: None,
) -> DesignDiff:
    """Compare two designs, each given as an intent, a bundle's folder or its manifest.

    `show` holds the patterns of the files to make patches of, and `csv_path` is where to write the cable work.
    `work_order` is the folder to write the steps to, each of which is to keep `min_share` of the bisection.
    `most_rows` shortens the list of addresses, and each action's list of links, but leaves totals and CSV whole.
    """
    if work_order:
        check_replaceable(work_order)
    old_loaded, new_loaded = _load_all([old_path, new_path], on_step)
    old = _reviewed(old_loaded, show, on_step)
    new = _reviewed(new_loaded, show, on_step)
    on_step("comparing")
    patches = file_patches(old.files, new.files, show)
    files = file_changes(old.files, new.files)
    found = difference(old.design, new.design)
    files_differ = bool(files.changed or files.removed or files.added)
    on_step("ordering the work")
    schedule = schedule_work(old.design, new.design, found.cables, min_share)
    diff = DesignDiff(
        old=old.summary,
        new=replace(new.summary, notices=(*new.summary.notices, *change_notices(old.design, new.design))),
        same_build=found.is_empty and not files_differ,
        figures=figure_changes(old.review, new.review),
        findings=_finding_changes(old.review, new.review),
        buy=parts_list(found.parts.buy, new.summary.currency),
        left_over=parts_list(found.parts.left_over, old.summary.currency),
        racks=_rack_changes(old.design, new.design),
        devices=_devices_with_totals(found.devices),
        cables=_cables_with_totals(schedule.work, most_rows),
        addresses=_addresses_with_totals(found.addresses, most_rows),
        files=files,
        patches=patches,
        bisection_floor=BisectionFloor(
            min_share=min_share, intact_gbps=schedule.intact_gbps, required_gbps=schedule.required_gbps
        ),
        outage=outage_reason(old.design, new.design),
        steps=work_steps(schedule, found.devices, files_differ=files_differ, most_rows=most_rows),
    )
    if work_order:
        on_step("writing the work order")
        order = WorkOrder(diff, old.design, new.design, schedule)
        write_folder(work_order, order.files())
        diff = order.diff_with_outages()
    if csv_path:
        write_work_csv(csv_path, schedule.work)
    return diff


def difference(old: Design, new: Design) -> Difference:
    """Compare the parts, devices, cables and addresses of all networks."""
    old_links, new_links = numbered_links(old, new)
    return Difference(
        parts=part_changes(old, new),
        devices=device_changes(old, new),
        cables=cable_work(old_links, new_links),
        addresses=address_changes(old_links, new_links),
    )


def _load_all(paths: Sequence[Path], on_step: Callable[[str], None]) -> list[_LoadedSide]:
    """Load every side before giving up, so that one run reports the errors of both."""
    sides = []
    problems: list[Problem] = []
    for path in paths:
        on_step(f"designing {path}")
        try:
            design = compiler.load(path)
        except InputError as error:
            problems += error.problems
        else:
            sides.append(_LoadedSide(path, design))
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return sides


def _reviewed(side: _LoadedSide, show: Sequence[str], on_step: Callable[[str], None]) -> _ReviewedSide:
    on_step(f"rendering the configs of {side.path}")
    files = rendered_files(side.design, show)
    on_step(f"reviewing {side.path}")
    notices: tuple[str, ...] = ()
    if side.design.stored and not side.design.change:
        notices = tuple(bundle_notices(side.design.stored, files.sha256))
    review = design_review_result(checks.review(side.design))
    summary = DiffSide(
        path=str(side.path),
        name=review.name,
        verdict=review.verdict,
        currency=review.details.totals.currency,
        prices=review.details.totals.prices,
        notices=notices,
    )
    return _ReviewedSide(design=side.design, review=review, files=files, summary=summary)


def _finding_changes(old: DesignReviewResult, new: DesignReviewResult) -> FindingChanges:
    return FindingChanges(new=_findings_only_in(new, other=old), gone=_findings_only_in(old, other=new))


def _findings_only_in(review: DesignReviewResult, *, other: DesignReviewResult) -> tuple[FindingResult, ...]:
    in_other = {_finding_identity(finding) for finding in other.findings}
    return tuple(finding for finding in review.findings if _finding_identity(finding) not in in_other)


def _finding_identity(finding: FindingResult) -> tuple[str, ...]:
    """Tell findings apart by their wording too, as one rule may find several things. Figures and plurals may differ."""
    wording = re.sub(r"\d+(?:[.,]\d+)*|s\b", "", finding.message)
    return finding.rule, finding.subject, finding.severity, wording


def _rack_changes(old: Design, new: Design) -> RackChanges:
    return RackChanges(added=_racks_only_in(new, other=old), removed=_racks_only_in(old, other=new))


def _racks_only_in(design: Design, *, other: Design) -> tuple[str, ...]:
    in_other = {rack.name for rack in other.floor.racks}
    return tuple(rack.name for rack in design.floor.racks if rack.name not in in_other)


def _devices_with_totals(devices: list[DeviceChange]) -> DeviceChanges:
    counts = Counter(change for device in devices for change in device.changes)
    return DeviceChanges(totals={change: counts[change] for change in DeviceChangeKind}, rows=tuple(devices))


def _cables_with_totals(work: CableWork, most_rows: int | None) -> CableChanges:
    rows = tuple(work_rows(work, most_rows))
    return CableChanges(untouched_links=work.untouched_links, totals=work_totals(work), rows=rows)


def _addresses_with_totals(addresses: list[AddressChange], most_rows: int | None) -> AddressChanges:
    counts = Counter((address.kind, address.change) for address in addresses)
    totals = {kind: {change: counts[kind, change] for change in AddressChangeKind} for kind in AddressKind}
    return AddressChanges(totals=totals, rows=tuple(addresses[:most_rows]))
