"""Failed parts and the worst single failures, in words."""

from __future__ import annotations

from fabricdesign.model.design import Failed
from fabricdesign.units import counted


def failed_text(failed: Failed) -> str:
    """Say which parts `--fail` took out, and how many links went down with them."""
    return f"{', '.join(failed.parts)}: {counted(failed.links, 'link')} down"
