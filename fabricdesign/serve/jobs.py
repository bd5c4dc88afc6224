"""What a worker does with the text in the page: the `review` and `build` commands, with results for a browser."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fabricdesign import analysis, compiler
from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.errors import (
    MAX_PROBLEMS,
    Edits,
    InputError,
    IntentError,
    Key,
    Problem,
    edits_text,
    key_text,
)
from fabricdesign.files import Document
from fabricdesign.files.documents import read_text
from fabricdesign.intent.examples import SMALLEST_INTENT
from fabricdesign.intent.load import catalog_of
from fabricdesign.model import Finding, Severity
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.design_result import DesignReviewResult, review_intent
from fabricdesign.report.failures import failure_effect_text
from fabricdesign.report.figures import design_figures
from fabricdesign.report.html import report_html
from fabricdesign.report.result import FigureRow, verdict_text
from fabricdesign.serve.comparison import ComparedFigure, compared_figures, design_caption
from fabricdesign.serve.controls import Control, intent_controls
from fabricdesign.serve.corrections import can_be_made, problem_edits
from fabricdesign.serve.intent_file import change_stamp, named_paths
from fabricdesign.serve.text_edits import as_written

OnStep = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class Draft:
    """The text in the page, which stands for the file whether or not it is saved."""

    path: Path
    text: str
    strict: bool = False
    fail: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Remedy:
    """A button that makes a fix."""

    label: str
    edits: Edits


@dataclass(frozen=True, kw_only=True)
class Message:
    """An error in the input or a finding, as the page lists it."""

    severity: str
    place: str
    """Its rule, or the file that holds it where that is not the intent."""
    text: str
    advice: str
    line: int | None = None
    column: int | None = None
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ShownDesign:
    """The review of a text that builds."""

    verdict: str
    passed: bool
    report: str
    failed: tuple[str, ...]
    """The parts to fail that this design has."""
    failure_effect: str
    caption: str
    compared: list[ComparedFigure]
    figures: list[FigureRow]


@dataclass(frozen=True, kw_only=True)
class LiveReview:
    """All that the page shows for a text."""

    messages: list[Message]
    """The findings in the report's order, or else the reasons why there is no design."""
    design: ShownDesign | None = None
    controls: dict[str, Control] | None = None
    """There are none where the text is not YAML."""
    stamps: Annotated[dict[str, str] | None, Json.OPTIONAL] = None
    """The state in which each file that the intent names was read, by its path."""


@dataclass(frozen=True, kw_only=True)
class PackedBundle:
    """A bundle's archive, or the reasons why there is none."""

    messages: list[Message]
    archive: Annotated[Path | None, Json.HIDDEN] = None


def warm_up() -> None:
    """Load the libraries, catalog and templates, so that the first edit does not wait for them."""
    text = "".join(f"{key}: {value}\n" for key, value in (SMALLEST_INTENT | {"gpus": 128}).items())
    live_review(Draft(path=Path("intent.yaml"), text=text), on_step=lambda _: None)


def live_review(draft: Draft, *, on_step: OnStep) -> LiveReview:
    on_step("designing")
    try:
        document = read_text(draft.text, str(draft.path))
    except InputError as error:
        return LiveReview(messages=problem_messages(error.problems, draft.path))
    stamps = {str(path): change_stamp(path) for path in named_paths(document)}
    try:
        result = _review_with_failures(draft, document, on_step)
    except InputError as error:
        is_mapping = isinstance(document.data, dict)
        catalog = catalog_of(document if is_mapping else replace(document, data={}))
        messages = problem_messages(error.problems, draft.path, document)
        return LiveReview(messages=messages, controls=intent_controls(document.data, catalog, {}), stamps=stamps)

    on_step("drawing")
    spec = result.overview.design.spec
    fabric = result.overview.design.fabric
    design = ShownDesign(
        verdict=verdict_text(result.review),
        passed=result.passed,
        report=report_html(result),
        failed=result.failed.parts if result.failed else (),
        failure_effect=failure_effect_text(result.failed, gpus_cut_off(fabric)) if result.failed else "",
        caption=design_caption(result),
        compared=compared_figures(result),
        figures=design_figures(result, brief=True),
    )
    return LiveReview(
        messages=[_finding_message(each.finding, document) for each in result.findings],
        design=design,
        controls=intent_controls(document.data, spec.catalog, spec.intent.as_data()),
        stamps=stamps,
    )


def _review_with_failures(draft: Draft, document: Document, on_step: OnStep) -> DesignReviewResult:
    """Review the design without the failed parts. Those that an edit has since done away with are passed over."""
    try:
        return review_intent(document, fail=draft.fail, strict=draft.strict, on_step=on_step)
    except InputError as error:
        if isinstance(error, IntentError) or not draft.fail:
            raise
    design = compiler.load(document)
    present = []
    for part in draft.fail:
        try:
            analysis.with_failures(design, [part])
        except InputError:
            continue
        present.append(part)
    return review_intent(document, fail=present, strict=draft.strict, on_step=on_step)


def packed_bundle(draft: Draft, folder: Path, *, on_step: OnStep) -> PackedBundle:
    """Build the bundle in this empty folder, as `build` would, and pack it as a zip file."""
    from fabricdesign.bundle.build import build_bundle  # Most reviews end with no download.

    name = f"{draft.path.stem}-bundle"
    on_step("designing")
    try:
        document = read_text(draft.text, str(draft.path))
        result = build_bundle(document, folder / name, strict=draft.strict, on_step=on_step)
    except InputError as error:
        return PackedBundle(messages=problem_messages(error.problems, draft.path))
    if result.bundle is None:
        obstacles = "errors" if result.review.has_errors else "warnings"
        problem = Problem((), "the review fails", f"fix or waive its {obstacles}")
        return PackedBundle(messages=problem_messages([problem], draft.path))

    on_step("packing the bundle")
    archive = shutil.make_archive(str(folder / name), "zip", root_dir=folder, base_dir=name)
    shutil.rmtree(folder / name)
    return PackedBundle(messages=[], archive=Path(archive))


def problem_messages(problems: Iterable[Problem], intent: Path, document: Document | None = None) -> list[Message]:
    messages = []
    for problem in list(problems)[:MAX_PROBLEMS]:
        position = problem.position if problem.file == str(intent) else None
        place = ""
        if problem.file not in ("", str(intent)):
            place = f"{problem.file}:{problem.position.line}" if problem.position else problem.file
        remedies: tuple[Remedy, ...] = ()
        if document and not place:
            remedies = _remedies(problem_edits(problem, document.data), document)
        message = Message(
            severity=Severity.ERROR,
            place=place,
            text=f"{key_text(problem.key)}: {problem.message}" if problem.key else problem.message,
            advice=f"fix: {problem.fix}",
            line=position.line if position else None,
            column=position.column if position else None,
            remedies=remedies,
        )
        messages.append(message)
    return messages


def _finding_message(finding: Finding, document: Document) -> Message:
    position = document.source.position(finding.key) if _is_stated(finding.key, document) else None
    alternatives = () if finding.waiver else (finding.edits, *finding.other_edits)
    return Message(
        severity=finding.label,
        place=finding.rule,
        text=f"{finding.subject}: {finding.message}",
        advice=finding.advice,
        line=position.line if position else None,
        column=position.column if position else None,
        remedies=_remedies(alternatives, document),
    )


def _is_stated(key: Key, document: Document) -> bool:
    return key[:1] in document.source.keys


def _remedies(alternatives: Iterable[Edits], document: Document) -> tuple[Remedy, ...]:
    return tuple(_remedy(edits, document) for edits in alternatives if can_be_made(edits, document.data))


def _remedy(edits: Edits, document: Document) -> Remedy:
    written = tuple(as_written(replace(edit, remark=""), document.data) for edit in edits)
    label = edits_text(written)
    return Remedy(label=label[0].upper() + label[1:], edits=written)
