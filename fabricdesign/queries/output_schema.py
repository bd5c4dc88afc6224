"""The `schema COMMAND` command: gives the JSON Schema of what a command prints with `--format json`."""

from __future__ import annotations

from fabricdesign.audit.cabling.result import CablingAudit
from fabricdesign.audit.configs.result import ConfigAudit
from fabricdesign.audit.quote.result import QuoteAudit
from fabricdesign.bundle.build import BuildResult
from fabricdesign.diff.result import DesignDiff
from fabricdesign.errors import InputError, suggest
from fabricdesign.existing.configs.result import ConfigReviewResult
from fabricdesign.existing.result import DiscoveredReviewResult
from fabricdesign.explore.result import ExploreResult, PickResult
from fabricdesign.lab.result import LabResult
from fabricdesign.output.error_result import ErrorResult
from fabricdesign.output.json_schema import result_schema
from fabricdesign.queries.catalog import CatalogResult
from fabricdesign.queries.paths import PathsResult
from fabricdesign.queries.rules import RulesResult
from fabricdesign.queries.schema import DIALECT, SchemaResult
from fabricdesign.queries.sonic_platform import PlatformResult
from fabricdesign.report.design_result import DesignReviewResult
from fabricdesign.report.size import SizeResult
from fabricdesign.simulate.result import SimulateResult
from fabricdesign.simulate.tuning.result import TuneResult
from fabricdesign.transports.result import TransportsResult

RESULT_TYPES: dict[str, object] = {
    "size": SizeResult,
    "review": DesignReviewResult,
    "review --cables": DiscoveredReviewResult,
    "review --configs": ConfigReviewResult,
    "build": BuildResult,
    "paths": PathsResult,
    "simulate": SimulateResult,
    "tune": TuneResult,
    "transports": TransportsResult,
    "explore": ExploreResult,
    "explore --pick": PickResult,
    "diff": DesignDiff,
    "audit": CablingAudit,
    "audit --bom": QuoteAudit,
    "audit --configs": ConfigAudit,
    "lab": LabResult,
    "catalog": CatalogResult,
    "catalog --platform": PlatformResult,
    "rules": RulesResult,
    "errors": ErrorResult,
}
"""The result of each command, and of each option that changes it. Any command prints `errors` on bad input."""


def output_schema(command: str) -> SchemaResult:
    """Describe the JSON of a command, which is named as it is typed (`review --cables`) or as `review-cables`."""
    name = " --".join(command.lower().replace("-", " ").split())
    if name not in RESULT_TYPES:
        raise InputError.at((), f"there is no schema for '{command}'", suggest(name, RESULT_TYPES))
    return SchemaResult(dialect=DIALECT, keywords={"title": name, **result_schema(RESULT_TYPES[name])})
