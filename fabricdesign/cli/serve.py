"""The arguments of the `serve` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import StrictOption


def serve(
    intent: Annotated[
        Path, typer.Argument(metavar="INTENT", help="An intent file, which need not exist yet.", readable=False)
    ] = Path("intent.yaml"),
    port: Annotated[
        int, typer.Option("--port", min=0, max=65535, metavar="N", help="The port on 127.0.0.1; 0 takes a free one.")
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the address, and open nothing.")] = False,
    strict: StrictOption = False,
) -> None:
    """Open the review in a browser, and keep it current while you edit the intent."""
    with exit_status():
        from fabricdesign.serve.command import serve_intent

        serve_intent(intent, port=port, strict=strict, open_browser=not no_browser)
