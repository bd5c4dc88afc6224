"""The `audit` command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.import_options import ColumnOption, DeviceOption, FillDownOption, SheetOption, import_options
from fabricdesign.cli.options import Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress
from fabricdesign.errors import InputError, suggest

if TYPE_CHECKING:
    from fabricdesign.audit.quote.columns import QuoteOptions
    from fabricdesign.importers import ImportOptions
    from fabricdesign.model import Design, Network
    from fabricdesign.report.data import Data


def _option(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **more)


def _networks(design: Design, names: Sequence[str]) -> list[Network]:
    for name in names:
        if name not in design.networks:
            raise InputError.at(("--network",), f"the design has no network '{name}'", suggest(name, design.networks))
    return [network for name, network in design.networks.items() if name in names or not names]


def _refuse(options: Mapping[str, object], message: str) -> None:
    if given := next((name for name, value in options.items() if value), None):
        raise InputError.at((given,), message, "leave it out")


def _quote(intent: Path, quote: Path, networks: Sequence[str], options: QuoteOptions) -> Data:
    with progress(f"designing {intent}") as step:
        from fabricdesign import compiler
        from fabricdesign.audit.quote.comparison import audit_quote
        from fabricdesign.audit.quote.lines import read_quote
        from fabricdesign.audit.quote.text import quote_data

        design = compiler.load(intent)
        chosen = _networks(design, networks)
        step(f"checking {quote}")
        found = audit_quote(design, chosen, read_quote(quote, design.spec.catalog, options))
        return quote_data(design, chosen, str(quote), found)


def _cabling(
    intent: Path, files: Sequence[Path], networks: Sequence[str], adapters: Sequence[str], options: ImportOptions
) -> Data:
    with progress("reading the files") as step:
        from fabricdesign import compiler
        from fabricdesign.audit.cabling.comparison import audit_cabling
        from fabricdesign.audit.cabling.result import cabling_data
        from fabricdesign.importers import read_discovered_topology

        survey = read_discovered_topology(files, options)
        step(f"designing {intent}")
        design = compiler.load(intent)
        step("comparing")
        found = audit_cabling(design, survey, [network.name for network in _networks(design, networks)], adapters)
        step("analyzing the fabric as built")
        return cabling_data(found, survey)


def audit(
    intent: IntentPath,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE...",
            help="LLDP tables, ibnetdiscover output, cable lists, or folders of them.",
            readable=False,
        ),
    ] = None,
    bom: Annotated[Path | None, _option("QUOTE", "Check this CSV or xlsx quote instead.", readable=False)] = None,
    network: Annotated[list[str] | None, _option("NAME", "Check only this network. May be repeated.")] = None,
    adapter: Annotated[
        list[str] | None, _option("NAME=PORT", "The planned port of an adapter: mlx5_0=rail0. May be repeated.")
    ] = None,
    same_as: Annotated[
        list[str] | None, _option("NAME=PART", "The catalog part that a quote's name means. May be repeated.")
    ] = None,
    part_column: Annotated[str | None, _option("HEADING", "The quote's column of part numbers.")] = None,
    quantity_column: Annotated[str | None, _option("HEADING", "The quote's column of quantities.")] = None,
    sheet: SheetOption = None,
    device: DeviceOption = None,
    column: ColumnOption = None,
    fill_down: FillDownOption = False,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Check what was cabled, or what was quoted, against the design."""
    as_json = output_format is Format.JSON
    with exit_status(as_json):
        if bool(bom) == bool(files):
            fix = "give files that show the cabling, or a quote with --bom"
            raise InputError.at(
                (), "cabling and a quote are audited apart" if bom else "there is nothing to audit", fix
            )
        if bom:
            from fabricdesign.audit.quote.columns import QuoteOptions
            from fabricdesign.audit.quote.text import print_quote as print_text

            for_cables = {"--adapter": adapter, "--device": device, "--column": column, "--fill-down": fill_down}
            _refuse(for_cables, "is for cabling, not for a quote")
            _refuse({"a second --sheet": (sheet or [])[1:]}, "a quote is read from one sheet")
            options = QuoteOptions(sheet[0] if sheet else None, part_column, quantity_column, tuple(same_as or ()))
            data = _quote(intent, bom, network or (), options)
        else:
            from fabricdesign.audit.cabling.text import print_cabling as print_text

            for_quotes = {"--same-as": same_as, "--part-column": part_column, "--quantity-column": quantity_column}
            _refuse(for_quotes, "is only for a quote, given with --bom")
            reading = import_options(device, sheet, column, fill_down)
            data = _cabling(intent, files or (), network or (), adapter or (), reading)
        (print_json if as_json else print_text)(data)
        if not data["passed"]:
            raise typer.Exit(FINDINGS)
