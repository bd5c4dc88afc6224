"""Arguments in, reports out. No domain logic."""

from __future__ import annotations

import errno
import shlex
import sys
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import FailOption, Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError, suggest
from fabricdesign.resources import shipped_folder

PLACE_HELP = "A switch (leaf001), a GPU (server0001:3), or a GPU's number in the cluster, from 0."


def init(
    path: Annotated[Path, typer.Argument(help="The file to write; - for standard output.")] = Path("intent.yaml"),
    example: Annotated[str | None, typer.Option(help="Start from one of the example designs, by name.")] = None,
) -> None:
    """Write a commented starter intent."""
    with exit_status():
        examples = {file.stem: file for file in sorted(shipped_folder("designs").glob("*.yaml"))}
        if example is not None and example not in examples:
            raise InputError.at((), f"there is no example named '{example}'", suggest(example, examples))
        text = (examples[example] if example else shipped_folder("templates") / "starter.yaml").read_text(
            encoding="utf-8"
        )
        if path == Path("-"):
            sys.stdout.write(text)
            return
        try:
            _create(path, text)
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            fix = "free some space, or write it elsewhere" if is_full else "name a new file, in a folder that exists"
            raise InputError.at((), f"can't be created: {error.strerror}", fix, str(path)) from None
        print(f"Wrote {path}. Next: fabricdesign review {shlex.quote(str(path))}")


def _create(path: Path, text: str) -> None:
    """Whole or not at all, and never over a file that exists."""
    file = path.open("x", encoding="utf-8")
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def size(intent: IntentPath, output_format: FormatOption = Format.TEXT) -> None:
    """Count switches and links, with the reason for each count."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign.compiler import size_networks
        from fabricdesign.intent import load_spec
        from fabricdesign.report import data, terminal

        spec = load_spec(intent)
        sizings = size_networks(spec)
        if output_format is Format.JSON:
            print_json(data.size_data(spec, sizings))
        else:
            terminal.print_size(sizings[NetworkName.GPU], data.size_data(spec, sizings))


def paths(
    intent: IntentPath,
    source: Annotated[str, typer.Argument(metavar="SRC", help=PLACE_HELP)],
    destination: Annotated[str, typer.Argument(metavar="DST", help="The same.")],
    fail: FailOption = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Show the ECMP paths between two GPUs or switches."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign import analysis, compiler
        from fabricdesign.report import data, terminal

        with progress("designing"):
            design = analysis.with_failures(compiler.load(intent), fail or ())
            found = data.paths_data(design, analysis.paths_between(design.fabric, source, destination))
        (print_json if output_format is Format.JSON else terminal.print_paths)(found)


def catalog(
    name: Annotated[
        str | None, typer.Argument(metavar="[KIND|ID]", help="A kind to list, such as switches, or a part to show.")
    ] = None,
    add: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Your own parts; may be repeated.", readable=False)
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """List the parts, or show one with its sources."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign.catalog import builtin_catalog
        from fabricdesign.catalog.user_parts import extended
        from fabricdesign.files import read_file
        from fabricdesign.queries import parts

        known = builtin_catalog()
        for file in add or ():
            known = extended(known, read_file(file))
        (print_json if output_format is Format.JSON else parts.print_parts)(parts.parts_data(known, name))


def rules(
    name: Annotated[str | None, typer.Argument(metavar="[RULE]", help="Just this one.")] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Explain the review's rules."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign.checks import RULES
        from fabricdesign.existing.review import CABLE_RULES
        from fabricdesign.output.terminal import Printer

        known = RULES | CABLE_RULES
        if name is not None and name.lower() not in known:
            raise InputError.at((), f"there is no rule named '{name}'", suggest(name, known))
        rows = [
            {"rule": rule.name, "severity": rule.severity, "explanation": rule.explanation}
            | {"cables_only": rule.name in CABLE_RULES}
            for rule in (known.values() if name is None else [known[name.lower()]])
        ]
        if output_format is Format.JSON:
            print_json({"rules": rows})
            return
        out = Printer()
        for cables_only, own in groupby(rows, lambda row: row["cables_only"]):
            if cables_only:
                out.line("\n" * (name is None) + "Only in review --cables", "bold")
            cells = ([str(row[key]) for key in ("rule", "severity", "explanation")] for row in own)
            out.rows(cells, header=("Rule", "Severity", "Fires when"), indent=0)


def schema(output_format: FormatOption = Format.JSON) -> None:
    """Print the intent's JSON Schema, for editors and other tools."""
    with exit_status():
        from fabricdesign.intent import Intent

        print_json({"$schema": "https://json-schema.org/draft/2020-12/schema"} | Intent.model_json_schema())
