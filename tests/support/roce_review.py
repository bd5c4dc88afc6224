"""Runs the QoS rules on configs that are held as text, and applies the lines of their fixes."""

import json
import re
import shlex
from functools import cache

from fabricdesign.checks.design_review import rules_in
from fabricdesign.existing.configs import bandwidth, cnps, ecn, input_rules, lossless, peers, watchdog
from fabricdesign.existing.configs.rule import ConfigContext
from fabricdesign.model import Severity
from fabricdesign.running.dialects import reader
from fabricdesign.running.links import link_switches
from fabricdesign.running.model.config_text import ConfigText

QOS_RULES = [rule for topic in (lossless, ecn, cnps, watchdog, bandwidth, peers) for rule in rules_in(topic)]
QOS_RULES.append(input_rules.unread_differs)
_READERS = {
    "frr.conf": "frr",
    "config_db.json": "sonic",
    "startup.yaml": "nvue",
    "startup-config": "eos",
    "junos.set": "junos",
    "nxos.cfg": "nxos",
}


@cache
def read_text(name, file, text, reader_name=None):
    return reader(reader_name or _READERS[file]).read(ConfigText(f"{name}/{file}", text, name))


def main_file(files):
    return next(file for file in reversed(_READERS) if file in files)


def read_bundle(configs):
    """Read each switch's main file, which for SONiC leaves out BGP."""
    return [read_text(name, main_file(files), files[main_file(files)]) for name, files in configs.items()]


def context_of(switches, cabling=None, **stated):
    return ConfigContext(network=link_switches(switches, cabling), **stated)


def qos_findings(switches, cabling=None, **stated):
    context = context_of(switches, cabling, **stated)
    return [finding for rule in QOS_RULES for finding in rule.findings(context)]


def serious(findings):
    return [finding for finding in findings if finding.severity != Severity.NOTE]


def replaced(pattern, new, count=0):
    """Make an edit of a config's text, which must match."""

    def edit(text):
        edited, matches = re.subn(pattern, new, text, count=count, flags=re.MULTILINE)
        assert matches, pattern
        return edited

    return edit


def with_commands(file, text, commands):
    """Give the config that a switch would save after these commands."""
    if file != "config_db.json":
        body, ends = re.subn(r"^end\n", "", text, flags=re.MULTILINE)
        # A last block that nothing closes reads as cut off, and so as unknown.
        closing = ["end"] if ends or text.startswith("!Command") else []
        return body + "\n".join([*commands, *closing]) + "\n"
    tables = json.loads(text)
    for command in commands:
        program, _, verb, *arguments = shlex.split(command)
        if program == "sonic-db-cli":
            assert verb == "hset", command
            table, _, key = arguments[0].partition("|")
            row = tables.setdefault(table, {}).setdefault(key, {})
            row.update(zip(arguments[1::2], arguments[2::2], strict=True))
    return json.dumps(tables, indent=1)
