"""The command line. Commands import what they need when they run, so that `--help` and `size` start fast."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from fabricdesign.cli import commands
from fabricdesign.cli.audit import audit
from fabricdesign.cli.diff import diff
from fabricdesign.cli.explore import explore
from fabricdesign.cli.lab import lab
from fabricdesign.cli.review import build, review
from fabricdesign.cli.simulate import simulate

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"fabricdesign {version('fabricdesign')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Design and validate the network of a GPU training cluster.

    Exit status: 0 clean, 1 error findings, 2 bad or impossible input, 3 a bug of ours.
    """


for _command in (
    commands.init,
    commands.size,
    review,
    build,
    commands.paths,
    simulate,
    explore,
    diff,
    audit,
    lab,
    commands.catalog,
    commands.rules,
    commands.schema,
):
    app.command()(_command)


def main() -> None:
    # Our matrices are small, and BLAS threads would only spin. Collecting often would rescan millions of live objects.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    # The same bytes in any locale. A path that is not UTF-8 is printed as it came.
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    app(prog_name="fabricdesign")
