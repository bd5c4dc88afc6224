"""The `explore` command: alternatives to an intent, each built and reviewed in full, and the best trade-offs."""
