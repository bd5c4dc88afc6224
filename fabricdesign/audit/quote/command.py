"""The `audit --bom` command: checks a reseller's quote against the design's bill of materials."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from fabricdesign import compiler
from fabricdesign.audit import chosen_networks
from fabricdesign.audit.quote.columns import QuoteOptions
from fabricdesign.audit.quote.comparison import compare_quote
from fabricdesign.audit.quote.lines import read_quote
from fabricdesign.audit.quote.result import QuoteAudit


def audit_quote(
    intent: Path,
    quote: Path,
    *,
    network_names: Sequence[str] = (),
    options: QuoteOptions | None = None,
    on_step: Callable[[str], None] = lambda step: None,
) -> QuoteAudit:
    """Design the cluster, and check the quote against the parts of the named networks, or of all."""
    design = compiler.load(intent)
    networks = chosen_networks(design, network_names)
    on_step(f"checking {quote}")
    lines = read_quote(quote, design.spec.catalog, options or QuoteOptions())
    return compare_quote(design, networks, lines, file=str(quote))
