"""Fills the generated parts of the docs from the code. Run as a module, it rewrites them."""

import re

from fabricdesign.catalog import builtin_catalog
from fabricdesign.checks import RULES
from fabricdesign.configs.platform import FEATURES
from fabricdesign.configs.support import PLATFORMS
from fabricdesign.errors import key_text
from fabricdesign.intent.keys import described_keys
from support import ROOT, run
from support.llama import llama_rows
from support.published import PUBLISHED, our_figures

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def markdown_table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def keys():
    described = [(key, text) for key, text in described_keys() if len(key) < 3 or key[0] != "switch"]
    return markdown_table(("Key", "Meaning"), [(f"`{key_text(key)}`", text) for key, text in described])


def rules():
    rows = [(f"`{rule.name}`", rule.severity, rule.explanation) for rule in RULES.values()]
    return markdown_table(("Rule", "Severity", "Fires when"), rows)


def targets():
    switches = builtin_catalog().switches.values()
    rows = {
        "`nos`": lambda nos, _: f"`{nos}`",
        "Files": lambda _, target: ", ".join(f"`{name}`" for name in target.files),
        "Switches": lambda nos, _: (
            "Any" if nos == "frr" else ", ".join(s.id for s in switches if nos in s.nos and (nos != "sonic" or s.sonic))
        ),
        "Largest IP MTU": lambda nos, _: builtin_catalog().defaults.max_ip_mtu.get(nos, 9216),
        "Widest ECMP": lambda _, target: target.max_paths,
        "Load balancing": lambda _, target: ", ".join(target.load_balancing),
        **{feature: lambda _, target, feature=feature: target.features[feature] for feature in FEATURES},
    }
    header = ("", *(target.title for target in PLATFORMS.values()))
    return markdown_table(header, [(name, *(cell(*item) for item in PLATFORMS.items())) for name, cell in rows.items()])


def _flow(value):
    return (
        f"{{{', '.join(f'{key}: {_flow(inner)}' for key, inner in value.items())}}}"
        if isinstance(value, dict)
        else (str(value).lower() if isinstance(value, bool) else str(value))
    )


def _figure(value):
    if isinstance(value, dict):
        return ", ".join(f"{ratio:g} at {gbps}G" for gbps, ratio in value.items())
    return value if isinstance(value, str) else f"{value:,g}"


def published():
    rows = []
    for row in PUBLISHED.values():
        head = row.source, ", ".join(f"`{key}: {_flow(value)}`" for key, value in row.keys.items())
        for name, ours in our_figures(row).items():
            rows.append((*head, name.replace("_", " "), _figure(row.figures[name]), _figure(ours)))
            head = "", ""
    return markdown_table(("Source", "Our intent, beyond 1:1 and 400G", "Figure", "Published", "Ours"), rows)


def output(command, intent, *options):
    figures = re.split("\n(Assumed|Hottest)", run(command, ROOT / intent, *options).stdout)[0]
    return f"```text\n{figures.rstrip()}\n```"


GENERATORS = {"keys": keys, "rules": rules, "output": output, "published": published, "targets": targets}
GENERATORS["llama"] = lambda: markdown_table(("Figure", "Meta", "Our estimate"), llama_rows())


def refreshed(text):
    def fill(match):
        name, _, arguments = match[1].partition(":")
        return f"<!-- {match[1]} -->\n{GENERATORS[name](*arguments.split())}\n<!-- end -->"

    return re.sub(r"<!-- (.+?) -->\n(?s:.*?)<!-- end -->", fill, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
