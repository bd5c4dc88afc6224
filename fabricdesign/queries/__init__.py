"""The small commands that answer one question: `size`, `paths`, `catalog`, `rules`, `schema` and `init`."""
