"""A review for a CI system: Markdown for a pull request, JUnit, and SARIF. Bad input is reported in the same forms."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from fabricdesign.checks import RULES, Review
from fabricdesign.checks.rule import Rule
from fabricdesign.errors import InputError, Position, key_text
from fabricdesign.existing import text
from fabricdesign.existing.review import DISCOVERED_RULES, DiscoveredReview
from fabricdesign.model import Finding, Severity
from fabricdesign.output.json_text import json_text
from fabricdesign.report import summary
from fabricdesign.report.data import Data

_BAD_INPUT = "bad-input"
_START = Position(1, 1)


class _Entry(NamedTuple):
    finding: Finding
    file: Path
    position: Position
    fails: bool

    @property
    def place(self) -> str:
        return f"{self.file.as_posix()}:{self.position.line}"

    @property
    def text(self) -> str:
        return ": ".join(filter(None, (self.finding.subject, self.finding.message)))


def _relative(file: str | Path) -> Path:
    """CI systems want paths from the checkout, where their jobs start."""
    path = Path(os.path.abspath(file))  # noqa: PTH100 (resolve would follow links out of the checkout)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def review_text(form: str, review: Review, data: Data) -> str:
    source = review.design.spec.source
    file = _relative(source.file)
    entries = [_Entry(own, file, source.position(own.key) or _START, review.fails_on(own)) for own in review.findings]
    if form == "markdown":
        title = f"{review.design.name}: {summary.verdict(review)}"
        failures = ["", *_table(summary.FAILURE_HEADER, summary.failure_rows(data))]
        figures = ["", *_table(("Figure", "Value"), summary.figures(review, data))]
        return "\n".join([*_markdown(title, entries), *figures, *failures]) + "\n"
    return _sarif(entries) if form == "sarif" else _junit(file, entries, list(RULES))


def survey_text(form: str, review: DiscoveredReview, data: Data, first_file: Path) -> str:
    entries = []
    for finding in review.findings:
        file, _, line = review.place(finding).rpartition(":")
        path, position = (file, Position(int(line), 1)) if line.isdecimal() else (first_file, _START)
        # With no intent key, the subject tells one alert from the next.
        own = replace(finding, key=(finding.subject,))
        entries.append(_Entry(own, _relative(path), position, review.fails_on(finding)))
    if form == "markdown":
        lines = [*_markdown(f"{data['name']}: {summary.verdict(review)}", entries)]
        lines += ["", *_table(("Figure", "Value"), text.figures(data))]
        lines += ["", *_table(summary.FAILURE_HEADER, text.failure_rows(data))]
        return "\n".join(lines) + "\n"
    if form == "sarif":
        return _sarif(entries, DISCOVERED_RULES.values())
    return _junit(_relative(first_file), entries, list(DISCOVERED_RULES))


def error_text(form: str, intent: Path, error: InputError) -> str:
    entries = [
        _Entry(
            Finding(_BAD_INPUT, Severity.ERROR, key_text(problem.key), problem.message, problem.fix, problem.key),
            _relative(problem.file or intent),
            problem.position or _START,
            True,
        )
        for problem in error.problems
    ]
    if form == "markdown":
        return "\n".join(_markdown(f"{intent.name}: FAIL: bad input", entries)) + "\n"
    return _sarif(entries) if form == "sarif" else _junit(_relative(intent), entries, [_BAD_INPUT])


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _escaped(text: str) -> str:
    """Also against what a forge makes of plain text: mentions, issue numbers, links and formulas."""
    text = re.sub(r"[\\`*_\[\]<>|~$&]", r"\\\g<0>", _printable(text))
    return re.sub(r"(@|#|:(?=//)|(?<=www)\.)", r"\1&#8203;", text)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(map(_escaped, row))} |"


def _markdown(title: str, entries: list[_Entry]) -> Iterator[str]:
    yield f"## {_escaped(title)}"
    if entries:
        rows = ((e.finding.label, e.finding.rule, e.text, e.finding.advice, e.place) for e in entries)
        yield from ("", *_table(("Severity", "Rule", "Finding", "Fix or reason", "Place"), rows))


def _junit(file: Path, entries: list[_Entry], rules: list[str]) -> str:
    """A case for each rule. JUnit has no warnings, so what does not fail is a case's output, and a waiver skips it."""
    suite, name = ElementTree.Element("testsuite"), _printable(file.as_posix())
    for rule in rules:
        case = ElementTree.SubElement(suite, "testcase", name=rule, classname=name)
        if own := [entry for entry in entries if entry.finding.rule == rule]:
            lines = (f"{e.place}: {e.finding.label}: {e.text}; {e.finding.advice}" for e in own)
            tag = "failure" if any(e.fails for e in own) else "skipped" if own[0].finding.waiver else "system-out"
            detail = ElementTree.SubElement(case, "error" if rule == _BAD_INPUT else tag)
            detail.text = "\n".join(map(_printable, lines))
            if tag != "system-out":
                detail.set("message", detail.text.partition("\n")[0])
    tags = Counter(detail.tag for case in suite for detail in case)
    counts = {"tests": len(rules), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    suite.attrib = {"name": name} | {key: str(count) for key, count in counts.items()}
    (root := ElementTree.Element("testsuites")).append(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root).decode()}\n'


def _sarif(entries: list[_Entry], known: Iterable[Rule[Any]] = RULES.values()) -> str:
    results, seen = [], Counter[str]()
    for entry in entries:
        finding, file = entry.finding, entry.file
        # Neither lines nor figures go in, so that an alert outlives edits to the intent.
        seen[identity := f"{finding.rule} {key_text(finding.key)}"] += 1
        fingerprint = f"{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:16]}:{seen[identity]}"
        place = {
            "artifactLocation": {"uri": file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))},
            "region": {"startLine": entry.position.line, "startColumn": entry.position.column},
        }
        result: Data = {
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": {"text": re.sub(r"[][\\]", r"\\\g<0>", f"{entry.text}; {finding.advice}")},
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        }
        if finding.waiver:
            result["suppressions"] = [{"kind": "inSource", "justification": finding.waiver.reason}]
        results.append(result)
    described = [(rule.name, rule.severity, rule.explanation) for rule in known]
    rules = [
        {"id": name, "shortDescription": {"text": text}, "defaultConfiguration": {"level": severity}}
        for name, severity, text in (*described, (_BAD_INPUT, Severity.ERROR, "The input is bad or impossible."))
    ]
    driver = {"name": "fabricdesign", "version": version("fabricdesign"), "rules": rules}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text(
        {"$schema": schema, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}
    )
