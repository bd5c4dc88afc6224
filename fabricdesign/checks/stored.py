"""Rules on the bundle that a design, or its baseline, was read from."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.model import Design, Severity
from fabricdesign.units import some

_NAMES_SHOWN = 2


@rule("edited-bundle", Severity.NOTE, once)
def edited_bundle(context: RuleContext) -> Iterator[Violation]:
    """A bundle or baseline was edited since it was built.

    A table of the bundle, or of the baseline, was edited since it was built. The edits count as what stands, and the
    other rules check them. Edits to the bundle's configs are named too, but only `audit --configs` reads them.
    """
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
    yield from edited_configs(design)


def edited_configs(design: Design) -> Iterator[Violation]:
    """Name the configs that differ from those built, in the bundle that the design was read from."""
    if not design.stored or design.change:
        return
    folder = design.stored.folder
    names = design.stored.edited_configs
    if names:
        message = "edited since the build; these results come from the bundle's tables, and ignore such edits"
        command = shlex.join(["fabricdesign", "audit", str(folder), "--configs", str(folder / "configs")])
        yield Violation(some(names, _NAMES_SHOWN), message, f"check them with `{command}`")
