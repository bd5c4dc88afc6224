"""Fills the generated parts of the docs from the code. Run as a module, it rewrites them."""

import re

from fabricdesign.checks import RULES
from fabricdesign.errors import key_text
from fabricdesign.intent.keys import described_keys
from support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def markdown_table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def keys():
    described = [(key, text) for key, text in described_keys() if len(key) < 3 or key[0] != "switch"]
    return markdown_table(("Key", "Meaning"), [(f"`{key_text(key)}`", text) for key, text in described])


def rules():
    rows = [(f"`{rule.name}`", rule.severity, rule.explanation) for rule in RULES.values()]
    return markdown_table(("Rule", "Severity", "Fires when"), rows)


def output(command, intent):
    figures = run(command, ROOT / intent).stdout.partition("\nAssumed")[0]
    return f"```text\n{figures.rstrip()}\n```"


GENERATORS = {"keys": keys, "rules": rules, "output": output}


def refreshed(text):
    def fill(match):
        name, _, arguments = match[1].partition(":")
        return f"<!-- {match[1]} -->\n{GENERATORS[name](*arguments.split())}\n<!-- end -->"

    return re.sub(r"<!-- (.+?) -->\n(?s:.*?)<!-- end -->", fill, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
