"""The `audit` command: what was cabled, or what was quoted, against the design."""
