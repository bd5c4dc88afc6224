"""The command line, with a module for each command that parses its arguments and sets its exit status.

A command imports what it needs when it runs, so that `--help` and `size` start fast.
"""

from __future__ import annotations

import atexit
import copy
import gc
import io
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from fabricdesign.cli.audit import audit
from fabricdesign.cli.build import build
from fabricdesign.cli.catalog import catalog
from fabricdesign.cli.diff import diff
from fabricdesign.cli.explore import explore
from fabricdesign.cli.init import InitCommand, init
from fabricdesign.cli.lab import lab
from fabricdesign.cli.paths import paths
from fabricdesign.cli.review import review
from fabricdesign.cli.rules import rules
from fabricdesign.cli.schema import schema
from fabricdesign.cli.serve import serve
from fabricdesign.cli.simulate import simulate
from fabricdesign.cli.size import size
from fabricdesign.cli.transports import transports
from fabricdesign.cli.tune import tune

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


# `--help` lists the commands in this order.
app.command(cls=InitCommand)(init)
for _command in (
    size,
    review,
    serve,
    build,
    paths,
    simulate,
    tune,
    transports,
    explore,
    diff,
    audit,
    lab,
    catalog,
    rules,
):
    app.command()(_command)
# In `schema review --cables`, the option is part of the name.
app.command(context_settings={"ignore_unknown_options": True})(schema)


def main() -> None:
    """Run the `fabricdesign` program."""
    _tune_for_speed()
    _print_utf8()
    _app_for(sys.argv[1:])(prog_name="fabricdesign")


def _app_for(arguments: list[str]) -> typer.Typer:
    """Leave out the commands other than the one that is named, since Typer would build a parser for each."""
    for command in app.registered_commands:
        if command.callback and arguments[:1] == [command.callback.__name__]:
            narrowed = copy.copy(app)
            narrowed.registered_commands = [command]
            return narrowed
    return app


def _tune_for_speed() -> None:
    # Our matrices are small, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would search every installed package for plugins, which have no business with our input.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # OR-tools links dozens of libraries, and we call few of their functions. Each is looked up when it is first called.
    if sys.platform != "win32":
        sys.setdlopenflags(os.RTLD_LAZY)
    # Collecting garbage often, or once more at exit, would rescan millions of live objects.
    gc.set_threshold(1_000_000, 50, 100)
    atexit.register(gc.freeze)
    # A thread takes in a worker's results in small pieces, and would keep the worker waiting 5 ms for each.
    sys.setswitchinterval(0.0005)
    # Once it has freed a block this large, glibc reuses smaller ones and no longer maps fresh pages for each array.
    # See M_MMAP_THRESHOLD in mallopt(3), whose limit is 32 MiB. The block's pages are never touched.
    with suppress(MemoryError):
        bytes(31 * 2**20)


def _print_utf8() -> None:
    """Print the same bytes in any locale. A path that is not UTF-8 goes to standard output as it came."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
