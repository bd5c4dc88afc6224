"""Rules on the bundle that a design, or its baseline, was read from."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.model import Severity


@rule("edited-bundle", Severity.NOTE, once)
def edited_bundle(context: RuleContext) -> Iterator[Violation]:
    """A table of the bundle, or of the baseline, was edited since it was built. The edits count as what stands, and
    the other rules check them."""
    design = context.design
    if not design.stored:
        return
    for edit in design.stored.edits:
        table = Path(edit.file).name
        if design.change:
            fix = "check that the cluster was changed in the same way"
            yield Violation(f"the baseline's {table}", edit.message, fix, ("baseline",))
        else:
            line = edit.position.line if edit.position else 1
            yield Violation(Subject(table, input_place=f"{edit.file}:{line}"), edit.message, edit.fix)
