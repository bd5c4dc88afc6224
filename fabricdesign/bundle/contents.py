"""The files of a bundle."""

from __future__ import annotations

import json
from collections.abc import Iterator

from fabricdesign.bundle import tables
from fabricdesign.bundle.cable_runs import cable_runs
from fabricdesign.bundle.file_writer import FileBatches, Files
from fabricdesign.bundle.labels import label_files
from fabricdesign.bundle.pull_sheets import pull_sheets
from fabricdesign.bundle.workbook import workbook_bytes
from fabricdesign.checks import Review
from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts import host_files
from fabricdesign.configs.telemetry import telemetry_files
from fabricdesign.exports import export_files
from fabricdesign.model import Design
from fabricdesign.output.json_text import json_text
from fabricdesign.report.data import Data, minimum_cut_data, review_data
from fabricdesign.report.html import report_html

FORMAT_VERSION = 1
_LINKS_WORTH_A_FORK = 4096
_SWITCHES_IN_A_BATCH = 256


def manifest_head(design: Design) -> Data:
    return {"version": FORMAT_VERSION, "intent": design.intent.as_data()}


def _cabling_files(design: Design) -> Iterator[tuple[str, str]]:
    runs = cable_runs(design)
    for rack, text in pull_sheets(runs, design.floor):
        yield f"pull-sheets/{rack}.csv", text
    for row, text in label_files(runs, design.floor):
        yield f"labels/row{row:02d}.csv", text


def _review_files(review: Review) -> Files:
    data = review_data(review)
    yield "review.json", json_text(data)
    yield "report.html", report_html(review, data)
    yield "bisection-witness.json", json.dumps(minimum_cut_data(review)) + "\n"
    yield "workbook.xlsx", workbook_bytes(review, data)


def _table_files(design: Design) -> Files:
    yield "bom.csv", tables.bom_csv(design)
    yield "racks.csv", tables.racks_csv(design)
    for network in design.networks.values():
        yield tables.file_name(network, "devices"), tables.devices_csv(design, network)
        yield tables.file_name(network, "links"), tables.links_csv(network)
        yield tables.file_name(network, "cables"), tables.cables_csv(network, design.floor)
        if network.lossless:
            yield tables.file_name(network, "headroom"), tables.headroom_csv(network)


def _under(folder: str, files: Files) -> Files:
    return ((f"{folder}/{name}", content) for name, content in files)


def _config_files(design: Design, switches: list[str]) -> Files:
    return ((f"configs/{switch}/{name}", text) for switch, name, text in render_configs(design, set(switches)))


def bundle_files(review: Review) -> FileBatches:
    """Relative path and content, one at a time, since a large fabric's configs would not fit in memory together."""
    design = review.design
    switches = [switch.name for network in design.networks.values() for switch in network.fabric.switches]
    batch = max(_SWITCHES_IN_A_BATCH, len(switches) // 4 + 1)
    # The longest come first, so that no core is left alone with one at the end.
    parts = [
        _review_files(review),
        _cabling_files(design),
        _under("exports", export_files(design)),
        _table_files(design),
        _under("hosts", host_files(design)),
        *(_config_files(design, switches[start : start + batch]) for start in range(0, len(switches), batch)),
        _under("telemetry", telemetry_files(design)),
    ]
    return FileBatches(parts, len(design.fabric.links) > _LINKS_WORTH_A_FORK)
