"""Reference pages, made from the code so that they can't drift from it."""

from __future__ import annotations

from fabricdesign.checks import RULES
from fabricdesign.errors import key_text
from fabricdesign.intent.keys import described_keys


def intent_keys_table() -> str:
    rows = [f"| `{key_text(key)}` | {text} |" for key, text in described_keys() if len(key) < 3 or key[0] != "switch"]
    return "\n".join(["| Key | Meaning |", "|---|---|", *rows])


def rules_table() -> str:
    rows = [f"| `{rule.name}` | {rule.severity} | {rule.explanation} |" for rule in RULES.values()]
    return "\n".join(["| Rule | Severity | Fires when |", "|---|---|---|", *rows])
