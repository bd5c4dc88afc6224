"""What `tune` prints in the terminal."""

from __future__ import annotations

from rich.text import Text

from fabricdesign.output.terminal import Printer
from fabricdesign.simulate.tuning import wording
from fabricdesign.simulate.tuning.result import TuneResult


def print_tuning(result: TuneResult) -> None:
    printer = Printer()
    printer.line(f"{result.name}  tuning: a simulation, packet by packet\n", "bold")
    printer.labeled(wording.summary_rows(result))
    printer.line("\nCompletion time against pauses", "bold")
    columns = wording.table_columns(result)
    columns[""] = [", ".join(wording.row_marks(result, setting)) for setting in result.settings]
    printer.rows(zip(*columns.values(), strict=True), header=tuple(columns))
    printer.rows([[Text(wording.table_caption(result), "dim")]])
    if result.preferences:
        printer.line("\nWhat each NIC model prefers", "bold")
        printer.rows(wording.preference_rows(result), header=wording.PREFERENCE_HEADER)

    verdict, *details = wording.verdict_sentences(result)
    printer.line(f"\n{verdict}", "bold")
    printer.rows([sentence] for sentence in details)
    if result.choice:
        printer.line(f"\nIf you take {wording.setting_text(result.settings[result.choice.row - 1])}", "bold")
        printer.rows([sentence] for sentence in wording.trade_sentences(result))
        printer.line("\n# Merge these keys into the intent:", "dim")
        for line in result.choice.intent_lines:
            printer.line(line)
    elif result.preferences:
        printer.line("  For a row's intent lines, and what it trades, add --pick ROW.")
    for note in result.notes:
        printer.line(f"\n  note: {note}")
