"""The `lab` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.options import Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress


def lab(
    intent: IntentPath,
    bundle: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Boot this bundle's files, with your edits.", readable=False)
    ] = None,
    switches: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="About how many to boot. Default: what two cores manage.")
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Boot the configs on FRR, or the fabric on ibsim and OpenSM, and test them. Needs root on Linux."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign import compiler
        from fabricdesign.intent import load_spec
        from fabricdesign.lab import text
        from fabricdesign.lab.boot import boot, require_programs

        with progress("designing") as step:
            require_programs(load_spec(intent).fabric.protocol)
            design = compiler.load(intent)
            outcome = boot(design, step, bundle, switches)
        (print_json if output_format is Format.JSON else text.print_lab)(text.lab_data(design, outcome))
        raise typer.Exit(0 if outcome.passed else FINDINGS)
