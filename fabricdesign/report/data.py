"""What is left of the untyped results, for the commands that have no typed result yet."""

from typing import Any

from fabricdesign.checks import Review
from fabricdesign.model import Design
from fabricdesign.output.json_text import json_data
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.throughput import Throughput
from fabricdesign.simulation import Simulation

Data = dict[str, Any]


def review_data(review: Review) -> Data:
    return dict(json_data(design_review_result(review)))


def rounded(data: Data) -> Data:
    return dict(json_data(data, rounded=True))


def failed_data(design: Design) -> Data | None:
    return dict(json_data(design.failed)) if design.failed else None


def delivery_data(simulation: Simulation) -> Data:
    return dict(json_data(Throughput.of(simulation)))
