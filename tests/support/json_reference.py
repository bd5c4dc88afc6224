"""Describes each command's JSON from its result type, for docs/commands.md."""

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from fabricdesign.audit.cabling.result import CablingAudit
from fabricdesign.audit.configs.result import ConfigAudit
from fabricdesign.audit.quote.result import QuoteAudit
from fabricdesign.bundle.build import BuildResult
from fabricdesign.diff.result import DesignDiff
from fabricdesign.existing.configs.result import ConfigReviewResult
from fabricdesign.existing.result import DiscoveredReviewResult
from fabricdesign.explore.result import ExploreResult, PickResult
from fabricdesign.intent.schema.docstrings import field_docstrings
from fabricdesign.lab.result import LabResult
from fabricdesign.output.error_result import ErrorResult
from fabricdesign.output.json_text import Json, json_fields
from fabricdesign.queries.catalog import CatalogResult
from fabricdesign.queries.paths import PathsResult
from fabricdesign.queries.rules import RulesResult
from fabricdesign.queries.sonic_platform import PlatformResult
from fabricdesign.report.design_result import DesignReviewResult
from fabricdesign.report.size import SizeResult
from fabricdesign.simulate.result import SimulateResult
from fabricdesign.simulate.tuning.result import TuneResult
from fabricdesign.transports.result import TransportsResult

RESULT_TYPES = {
    "size": SizeResult,
    "review": DesignReviewResult,
    "review-cables": DiscoveredReviewResult,
    "review-configs": ConfigReviewResult,
    "build": BuildResult,
    "paths": PathsResult,
    "simulate": SimulateResult,
    "tune": TuneResult,
    "transports": TransportsResult,
    "explore": ExploreResult,
    "explore-pick": PickResult,
    "diff": DesignDiff,
    "audit": CablingAudit,
    "audit-bom": QuoteAudit,
    "audit-configs": ConfigAudit,
    "lab": LabResult,
    "catalog": CatalogResult,
    "catalog-platform": PlatformResult,
    "rules": RulesResult,
    "errors": ErrorResult,
}
SCALARS = {bool: "boolean", int: "integer", float: "number", str: "text", NoneType: "null"}


def alternatives(annotation):
    """List the types that a field may have, without markers."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for argument in get_args(annotation) for each in alternatives(argument)]
    return [annotation]


def is_a(annotation, base):
    origin = get_origin(annotation) or annotation
    return isinstance(origin, type) and issubclass(origin, base)


def type_text(annotation):
    if annotation in SCALARS:
        return SCALARS[annotation]
    if get_origin(annotation) is Literal:
        return ", ".join(f"`{value}`" for value in get_args(annotation))
    if is_a(annotation, Enum):
        return ", ".join(f"`{member.value}`" for member in annotation)
    if is_dataclass(get_origin(annotation) or annotation) or is_a(annotation, Mapping):
        return "object"
    if is_a(annotation, Sequence):
        return "list"
    return "any"


def nested_results(annotation, path):
    """Find the result types inside a field, each with the path that leads to its fields."""
    for each in alternatives(annotation):
        if is_dataclass(get_origin(each) or each):
            yield each, f"{path}."
        elif is_a(each, Mapping) and get_args(each):
            yield from nested_results(get_args(each)[1], f"{path}.*")
        elif is_a(each, Sequence) and get_args(each):
            yield from nested_results(get_args(each)[0], f"{path}[]")


def field_rows(result_type, prefix, described):
    """Give the path, type and meaning of every field. A type that is in `described` already points to its place."""
    owner = get_origin(result_type) or result_type
    type_arguments = dict(zip(getattr(owner, "__parameters__", ()), get_args(result_type), strict=False))
    for field in json_fields(owner):
        field_types = [type_arguments.get(each, each) for each in alternatives(field.annotation)]
        path = prefix + field.name
        inner_results = [found for each in field_types for found in nested_results(each, path)]
        if Json.INLINE in field.markers:
            for inner_type, _ in inner_results:
                yield from field_rows(inner_type, prefix, described)
            continue
        meaning = " ".join(field_docstrings(owner).get(field.attribute, "").split())
        assert meaning, f"{owner.__name__}.{field.attribute} is in JSON, and needs a docstring"
        type_names = dict.fromkeys(type_text(each) for each in field_types)
        if Json.OPTIONAL in field.markers:
            type_names = ["absent" if name == "null" else name for name in type_names]
        rows_below = []
        for inner_type, inner_prefix in inner_results:
            if inner_type in described:
                meaning += f" Its fields are as in {described[inner_type]}."
            else:
                described[inner_type] = f"`{inner_prefix.removesuffix('.')}`"
                rows_below += field_rows(inner_type, inner_prefix, described)
        yield f"`{path}`", " or ".join(type_names), meaning
        yield from rows_below


def command_fields(command):
    """Give the rows of one command's table. What `size` and `review` describe is not described again after them."""
    described = {}
    for earlier in ("size", "review"):
        if earlier == command:
            break
        known = dict(described)
        earlier_rows = list(field_rows(RESULT_TYPES[earlier], "", described))
        described = {result: f"{place} of [`{earlier}`](#{earlier})" for result, place in described.items()} | known
    command_rows = list(field_rows(RESULT_TYPES[command], "", described))
    if command == "build":
        review_paths = {path for path, _, _ in earlier_rows}
        return [row for row in command_rows if row[0] not in review_paths]
    return command_rows
