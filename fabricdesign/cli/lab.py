"""The `lab` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.options import DesignPath, Format, FormatOption, print_json
from fabricdesign.cli.progress import progress


def lab(
    intent: DesignPath,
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
        from fabricdesign.lab.run import run_lab
        from fabricdesign.lab.text import print_lab

        with progress("designing") as step:
            result = run_lab(intent, bundle=bundle, max_switches=switches, progress=step)
        if output_format is Format.JSON:
            print_json(result)
        else:
            print_lab(result)
        if not result.passed:
            raise typer.Exit(FINDINGS)
