"""Prints lines and tables to the terminal. Text is never read as markup."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Literal

from rich.console import Console
from rich.table import Table
from rich.text import Text

from fabricdesign.model import Finding, Severity
from fabricdesign.units import counted

_SEVERITY_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_PIPE_WIDTH = 10_000
_COLUMN_GAP = 2


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave a closed pipe to the caller. Rich would exit with 1, which is our status for error findings."""
        raise BrokenPipeError


class Printer:
    """Writes to standard output. It wraps text on a terminal, and in a pipe keeps every entry on one line for grep."""

    def __init__(self) -> None:
        colors: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
        self.console = _Console(markup=False, highlight=False, emoji=False, color_system=colors)
        if not self.console.is_terminal:
            self.console.width = _PIPE_WIDTH

    def line(self, text: str | Text = "", style: str = "") -> None:
        self.console.print(text, style=style)

    def rows(self, rows: Iterable[Iterable[str | Text]], header: Iterable[str] = (), indent: int = 2) -> None:
        """Print a table with no borders, whose long cells wrap inside their columns."""
        table = Table(*header, box=None, show_header=bool(header), padding=(0, _COLUMN_GAP, 0, 0), pad_edge=False)
        for row in rows:
            cells = [Text(cell) if isinstance(cell, str) else cell for cell in row]
            table.add_row(*cells)
        for column in table.columns:
            column.overflow = "fold"

        # Rich pads every line of a table to its full width, so each line is rendered first and trimmed.
        options = self.console.options.update(width=self.console.width - indent)
        for segments in self.console.render_lines(table, options, pad=False):
            styled_pieces = [(segment.text, segment.style or "") for segment in segments]
            line = Text.assemble(" " * indent, *styled_pieces)
            line.rstrip()
            self.console.print(line)

    def labeled(self, rows: Iterable[tuple[str, str]]) -> None:
        """Print each text beside its label, which is bold."""
        self.rows((Text(label, "bold"), text) for label, text in rows)

    def findings(
        self, findings: Iterable[Finding], *, with_places: bool = False, most_commands: int | None = None
    ) -> None:
        """Print each finding beside its severity, with its fix or the reason for its waiver underneath."""
        rows: list[tuple[str | Text, str | Text]] = []
        for finding in findings:
            label = Text(finding.label, _SEVERITY_STYLES[finding.severity])
            rows.append((label, f"{finding.rule}: {finding.subject}: {finding.message}"))
            if with_places:
                rows.append(("", f"at {finding.input_place}"))
            rows.append(("", Text(finding.advice, "dim")))
            shown = finding.commands[:most_commands]
            rows += [("", f"    {command}") for command in shown]
            if hidden := len(finding.commands) - len(shown):
                rows.append(("", Text(f"    and {counted(hidden, 'more line')}, which --verbose prints", "dim")))
        self.rows(rows)
