"""The work order that a crew carries: a printable page, the same tasks as CSV, and each step's config files."""
