"""The data with which the scripts in `templates/report/explorer/` make the drawings answer questions."""

from fabricdesign.report.html.explorer.cluster import explorer_json

__all__ = ["explorer_json"]
