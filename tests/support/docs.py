"""Fills the generated parts of the docs from the code. Run as a module, it rewrites them."""

import re

from fabricdesign.catalog import builtin_catalog
from fabricdesign.checks import RULES
from fabricdesign.existing.configs.review import CONFIG_RULES
from fabricdesign.existing.review import CABLE_RULES
from fabricdesign.model import Severity
from fabricdesign.nos import configured_nos_names, load_nos
from support import ROOT, run
from support.intent_reference import key_reference
from support.llama import llama_rows
from support.reference_designs import REFERENCE_DESIGNS, published_rows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def markdown_table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def rule_list(rules):
    lists = []
    for severity in (Severity.ERROR, Severity.WARNING, Severity.NOTE):
        items = [f"- `{rule.name}`: {rule.summary}" for rule in rules.values() if rule.severity is severity]
        if items:
            lists.append(f"### {severity.capitalize()}s\n\n" + "\n".join(items))
    return "\n\n".join(lists)


def yes_or_no(fact):
    return "Yes" if fact else "No"


def platforms():
    names = configured_nos_names()
    systems = [load_nos(name) for name in names]
    cells = {
        "Largest IP MTU": lambda nos: nos.max_ip_mtu,
        "Widest ECMP": lambda nos: nos.configs.max_ecmp_paths,
        "Load balancing": lambda nos: ", ".join(nos.configs.load_balancing),
        "BFD": lambda nos: yes_or_no(nos.configs.operations.bfd),
        "Graceful restart": lambda nos: yes_or_no(nos.configs.operations.graceful_restart),
        "Link damping": lambda nos: yes_or_no(nos.configs.operations.link_damping),
        "Announces a route once the chip holds it": lambda nos: yes_or_no(nos.configs.operations.waits_for_chip),
        "Hashing on the queue pair": lambda nos: yes_or_no(nos.configs.operations.queue_pair_hash),
        "Zero touch": lambda nos: yes_or_no(nos.configs.scripts.zero_touch),
        "Breakout, FEC": lambda nos: nos.configs.support_table.breakout_and_fec,
        "Hashing": lambda nos: nos.configs.support_table.hashing,
        "DSCP and ECN through VXLAN": lambda nos: nos.configs.support_table.qos_through_vxlan,
        "Headroom": lambda nos: nos.configs.support_table.headroom,
        "ECN unit": lambda nos: nos.configs.support_table.ecn_unit,
        "Telemetry": lambda nos: nos.configs.support_table.telemetry,
        "Checked by": lambda nos: nos.configs.support_table.checked_by,
    }
    header = ("", *(nos.title for nos in systems))
    rows = [
        ("`nos`", *(f"`{name}`" for name in names)),
        ("Files", *(", ".join(f"`{file}`" for file in nos.configs.files) for nos in systems)),
        ("Switches", *map(switches_with_configs, names)),
        *((title, *map(cell, systems)) for title, cell in cells.items()),
    ]
    return markdown_table(header, rows)


def switches_with_configs(name):
    if load_nos(name).runs_on_any_ethernet_switch:
        return "Any"
    switches = [switch for switch in builtin_catalog().switches.values() if name in switch.nos]
    if name == "sonic":
        switches = [switch for switch in switches if switch.sonic]
    return ", ".join(switch.id for switch in switches)


def references():
    rows = []
    for name, tables in REFERENCE_DESIGNS.items():
        sizes = sorted({row["gpus"] for table in tables for row in published_rows(table)})
        rows.append((f"[{name}](../designs/{name}.yaml)", ", ".join(map(str, sizes))))
    return markdown_table(("Example", "`gpus`"), rows)


def output(command, intent, *options):
    figures = re.split("\n(Assumed|Hottest|Packets, from)", run(command, ROOT / intent, *options).stdout)[0]
    return f"```text\n{figures.rstrip()}\n```"


def first_rows(command, intent, *options):
    """Give a command's title and the first table below it."""
    title, table, *_ = run(command, ROOT / intent, *options).stdout.split("\n\n")
    return f"```text\n{title}\n\n{table}\n```"


def headline(intent):
    """The verdict of a review, and the few rows that a first screen has room for."""
    labels = ("Cluster", "Switches", "Bisection", "Throughput", "Floor", "Media")
    verdict, *rows = run("review", ROOT / intent).stdout.splitlines()
    shown = [row for row in rows if row.lstrip().startswith(labels)]
    return "\n".join(["```text", verdict, *shown, "```"])


GENERATORS = {
    "headline": headline,
    "first-rows": first_rows,
    "keys": key_reference,
    "llama": lambda: markdown_table(("Figure", "Meta", "Our estimate"), llama_rows()),
    "output": output,
    "references": references,
    "rules": lambda: rule_list(RULES),
    "cable-rules": lambda: rule_list(CABLE_RULES),
    "config-rules": lambda: rule_list(CONFIG_RULES),
    "targets": platforms,
}


def refreshed(text):
    def fill(match):
        name, _, arguments = match[1].partition(":")
        return f"<!-- {match[1]} -->\n{GENERATORS[name](*arguments.split())}\n<!-- end -->"

    return re.sub(r"<!-- (.+?) -->\n(?s:.*?)<!-- end -->", fill, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
