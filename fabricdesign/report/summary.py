"""Wording for the untyped result of `simulate`."""

from fabricdesign.model import Failed
from fabricdesign.report import failures, throughput
from fabricdesign.report.data import Data


def failed_text(data: Data) -> str:
    return failures.failed_text(Failed(**data["failed"]))


def load_balancing_text(data: Data) -> str:
    fields = {key: data[key] for key in ("traffic", "load_balancing", "queue_pairs", "trials", "efficiency")}
    return throughput.load_balancing_text(throughput.Throughput(**fields))


def efficiency_text(efficiency: Data) -> str:
    return throughput.efficiency_text(throughput.Efficiency(**efficiency))
