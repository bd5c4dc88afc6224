"""The former home of `amount_text`."""

from fabricdesign.report.totals import amount_text

__all__ = ["amount_text"]
