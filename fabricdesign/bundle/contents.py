"""Lists the files of a bundle, each with its path and its content.

The larger packages are imported by the batch that needs them, so that this too is shared among the cores.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import partial

from fabricdesign.bundle import tables
from fabricdesign.bundle.file_writer import FileBatches, Files
from fabricdesign.checks import Review
from fabricdesign.compiler.bill.fabric_manager import manager_links
from fabricdesign.compiler.stored.facts import facts_json
from fabricdesign.compiler.stored.folder import FACTS_FILE, FORMAT_VERSION, PANELS_FILE, RACKS_FILE
from fabricdesign.configs.scripts import configs_and_snippets, loading_scripts
from fabricdesign.model import Design
from fabricdesign.output.json_text import json_text
from fabricdesign.report.bisection import minimum_cut_data
from fabricdesign.report.design_result import DesignReviewResult, design_review_result

_LINKS_WORTH_SEVERAL_PROCESSES = 4096
_LEAST_SWITCHES_IN_A_BATCH = 256
_MOST_CONFIG_BATCHES = 4


def manifest_head(design: Design) -> dict[str, object]:
    """Give what the manifest holds besides its list of files: the format's version, and the intent in full."""
    return {"version": FORMAT_VERSION, "intent": design.intent.as_data()}


def bundle_files(review: Review, review_result: Callable[[], DesignReviewResult] | None = None) -> FileBatches:
    """Give every file lazily, in independent batches, since a large fabric's configs would not fit in memory.

    A caller that needs the review's figures too passes a `review_result` that keeps them.
    """
    design = review.design
    # The slowest batches come first, so that no core is left alone with one at the end.
    batches = [
        _review_files(review, review_result or partial(design_review_result, review)),
        _installer_files(design),
        _workbook(review),
        *_config_batches(design),
        _host_files(design),
        _export_files(design),
        _cvt_workbooks(design),
        *_table_batches(design),
        _telemetry_files(design),
        _perftest_pairs(design),
        loading_scripts(design),
        _provisioning_files(design),
    ]
    return FileBatches(batches, is_large=len(design.fabric.links) > _LINKS_WORTH_SEVERAL_PROCESSES)


def _review_files(review: Review, review_result: Callable[[], DesignReviewResult]) -> Files:
    from fabricdesign.report.html import report_html

    result = review_result()
    yield "review.json", json_text(result)
    yield "report.html", report_html(result)
    yield "bisection-witness.json", json.dumps(minimum_cut_data(review)) + "\n"


def _workbook(review: Review) -> Files:
    from fabricdesign.bundle.workbook import workbook_bytes

    yield "workbook.xlsx", workbook_bytes(review)


def _perftest_pairs(design: Design) -> Files:
    from fabricdesign.bundle.perftest_pairs import perftest_pairs_csv

    yield "operations/perftest-pairs.csv", perftest_pairs_csv(design)


def _host_files(design: Design) -> Files:
    from fabricdesign.configs.hosts.files import host_files

    yield from _in_folder("hosts", host_files(design))


def _export_files(design: Design) -> Files:
    from fabricdesign.exports import export_files

    yield from _in_folder("exports", export_files(design))


def _cvt_workbooks(design: Design) -> Files:
    from fabricdesign.exports import cvt_workbooks

    yield from _in_folder("exports", cvt_workbooks(design))


def _telemetry_files(design: Design) -> Files:
    from fabricdesign.configs.telemetry import telemetry_files

    yield from _in_folder("telemetry", telemetry_files(design))


def _provisioning_files(design: Design) -> Files:
    from fabricdesign.bundle.provisioning_files import provisioning_files

    yield from provisioning_files(design)


def _installer_files(design: Design) -> Files:
    """Make what the installers carry: a pull sheet for each rack, labels for each row, and the manager's sheet."""
    from fabricdesign.bundle.cable_runs import cable_runs
    from fabricdesign.bundle.labels import label_files
    from fabricdesign.bundle.manager_sheet import manager_sheet
    from fabricdesign.bundle.pull_sheets import pull_sheets

    runs = cable_runs(design)
    for rack, text in pull_sheets(runs, design.floor):
        yield f"pull-sheets/{rack}.csv", text
    for row, text in label_files(runs, design.floor):
        yield f"labels/row{row:02d}.csv", text
    if links := manager_links(design.spec, design.floor, design.gpu_network):
        yield "fabric-manager.csv", manager_sheet(links, design.floor)


def _table_batches(design: Design) -> Iterator[Files]:
    """Give each of the long tables a batch of its own."""
    for network in design.networks.values():
        yield _one_file(tables.file_name(network, "cables"), partial(tables.cables_csv, network, design.floor))
        yield _one_file(tables.file_name(network, "links"), partial(tables.links_csv, network))
        if network.lossless:
            yield _one_file(tables.file_name(network, "headroom"), partial(tables.headroom_csv, network))
    yield _short_tables(design)


def _one_file(path: str, content: Callable[[], str | bytes]) -> Files:
    yield path, content()


def _short_tables(design: Design) -> Files:
    yield "bom.csv", tables.bom_csv(design)
    yield FACTS_FILE, facts_json(design)
    yield RACKS_FILE, tables.racks_csv(design)
    if design.panels:
        yield PANELS_FILE, tables.panels_csv(design)
    if design.trunks:
        yield "trunks.csv", tables.trunks_csv(design)
    for network in design.networks.values():
        yield tables.file_name(network, "devices"), tables.devices_csv(design, network)


def _config_batches(design: Design) -> Iterator[Files]:
    """Share the switches out among a few batches, so that several processes can render their configs."""
    switches = [switch.name for network in design.networks.values() for switch in network.fabric.switches]
    batch_size = max(_LEAST_SWITCHES_IN_A_BATCH, len(switches) // _MOST_CONFIG_BATCHES + 1)
    for start in range(0, len(switches), batch_size):
        yield configs_and_snippets(design, set(switches[start : start + batch_size]))


def _in_folder(folder: str, files: Files) -> Files:
    return ((f"{folder}/{name}", content) for name, content in files)
