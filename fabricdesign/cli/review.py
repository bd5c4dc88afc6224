"""The `review` and `build` commands."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.import_options import ColumnOption, DeviceOption, FillDownOption, SheetOption, import_options
from fabricdesign.cli.options import FailOption, Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress
from fabricdesign.cli.review_cables import review_cables
from fabricdesign.errors import InputError


class ReviewFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    JUNIT = "junit"
    SARIF = "sarif"


StrictOption = Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")]
VerboseOption = Annotated[bool, typer.Option("-v", "--verbose", help="Add the table of failures, and every default.")]


def review(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INTENT", help="A YAML or JSON intent file; with --cables, the files.", readable=False),
    ] = None,
    cables: Annotated[
        bool, typer.Option("--cables", help="Review cable lists, LLDP or ibnetdiscover output, with no intent.")
    ] = False,
    network: Annotated[
        str | None, typer.Option("--network", metavar="SWITCH", help="With --cables: review this switch's network.")
    ] = None,
    hosts: Annotated[
        list[str] | None,
        typer.Option("--hosts", metavar="PATTERN", help="With --cables: only these are hosts. May be repeated."),
    ] = None,
    device: DeviceOption = None,
    sheet: SheetOption = None,
    column: ColumnOption = None,
    fill_down: FillDownOption = False,
    fail: FailOption = None,
    strict: StrictOption = False,
    verbose: VerboseOption = False,
    output_format: Annotated[
        ReviewFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = ReviewFormat.TEXT,
) -> None:
    """Build the design in memory, run every rule, and print figures and findings.

    With --cables FILE..., review a fabric that exists, inferring its tiers, rails and planes.
    """
    with exit_status(output_format is ReviewFormat.JSON):
        if cables and files:
            options = import_options(device, sheet, column, fill_down)
            raise typer.Exit(
                review_cables(files, options, network, hosts or (), fail or (), strict, verbose, output_format)
            )
        if not files or len(files) > 1 or any((network, hosts, device, sheet, column, fill_down)):
            message = (
                "no file is named" if not files else "several files, and the options for reading them, need --cables"
            )
            raise InputError.at((), message, "write review INTENT, or review --cables FILE...")
        intent = files[0]
        from fabricdesign import analysis, checks, compiler
        from fabricdesign.report import ci, data, terminal

        for_ci = output_format not in (ReviewFormat.TEXT, ReviewFormat.JSON)
        try:
            with progress("designing") as step:
                design = analysis.with_failures(compiler.load(intent), fail or ())
                step("reviewing")
                result = checks.review(design, strict=strict)
                figures = data.review_data(result)
        except InputError as error:
            sys.stdout.write(ci.error_text(output_format, intent, error) if for_ci else "")
            raise
        if for_ci:
            sys.stdout.write(ci.review_text(output_format, result, figures))
        elif output_format is ReviewFormat.JSON:
            print_json(figures)
        else:
            terminal.print_review(result, figures, verbose)
        raise typer.Exit(0 if result.passed else FINDINGS)


def build(
    intent: IntentPath,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The bundle's folder.", readable=False)],
    force: Annotated[
        bool, typer.Option("--force", help="Write despite error findings, and over edited bundle files.")
    ] = False,
    strict: StrictOption = False,
    verbose: VerboseOption = False,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Review the design, then write its bundle: tables, bill of materials and configs."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign import bundle, checks, compiler
        from fabricdesign.report import data, terminal

        with progress("designing") as step:
            design, files = compiler.load(intent), 0
            step("reviewing")
            result = checks.review(design, strict=strict)
            if force or result.passed:
                step("writing the bundle")
                files = bundle.write_bundle(output, bundle.manifest_head(design), bundle.bundle_files(result), force)
            figures = data.review_data(result)
        if output_format is Format.JSON:
            print_json(figures | {"bundle": str(output) if files else None})
        else:
            terminal.print_review(result, figures, verbose)
            refusal = f"Nothing was written: mend the {'errors' if result.errors else 'warnings'}, or pass --force."
            print(f"\nBundle: {output} ({files:,} files)" if files else f"\n{refusal}")
        raise typer.Exit(0 if result.passed else FINDINGS)
