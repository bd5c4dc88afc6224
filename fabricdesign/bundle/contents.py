"""The files of a bundle."""

from __future__ import annotations

import json
from collections.abc import Iterator

from fabricdesign.checks import Review
from fabricdesign.configs import render_configs
from fabricdesign.exports import infiniband_files
from fabricdesign.model import Design
from fabricdesign.report import tables
from fabricdesign.report.data import Data, json_text, review_data, witness_data
from fabricdesign.report.html import report_html

FORMAT_VERSION = 1


def manifest_head(design: Design) -> Data:
    return {"version": FORMAT_VERSION, "intent": design.intent.as_data()}


def bundle_files(review: Review) -> Iterator[tuple[str, str]]:
    """Relative path and text, one at a time, since a large fabric's configs would not fit in memory together."""
    design, data = review.design, review_data(review)
    yield "review.json", json_text(data)
    yield "report.html", report_html(review, data)
    yield "bisection-witness.json", json.dumps(witness_data(review)) + "\n"
    yield "bom.csv", tables.bom_csv(design.bom)
    for name, network in design.networks.items():
        prefix = "" if network is design.gpu_network else f"{name}-"
        yield f"{prefix}devices.csv", tables.devices_csv(design, network)
        yield f"{prefix}links.csv", tables.links_csv(network)
        yield f"{prefix}cables.csv", tables.cables_csv(network, design.floor)
    for switch, file, text in render_configs(design):
        yield f"configs/{switch}/{file}", text
    for file, text in infiniband_files(design):
        yield f"exports/infiniband/{file}", text
