"""Builds a chain of bundles through the command line, and compares them by their CSV files alone."""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

from support import BASE, run, table

NETWORK_PREFIXES = ("", "frontend-", "management-")
KEPT_BY_A_DEVICE = ("role", "rack", "rack_unit", "asn", "loopback")
KEPT_BY_A_LINK = ("a_ip", "b_ip", "speed_gbps", "cable", "cable_part", "length_m", "a_module", "b_module")


@dataclass
class Built:
    """A bundle's folder, with what `build` printed as JSON."""

    folder: Path
    result: dict

    def rows(self, name):
        path = self.folder / name
        return table(path) if path.exists() else []

    def devices(self, prefix=""):
        return {row["name"]: row for row in self.rows(f"{prefix}devices.csv")}

    def links(self, prefix=""):
        """Give each link's row of links.csv joined with that of cables.csv, by its two ends."""
        cables = {ends(row): row for row in self.rows(f"{prefix}cables.csv")}
        return {ends(row): row | cables[ends(row)] for row in self.rows(f"{prefix}links.csv")}

    def tables(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("*.csv")}

    def rules(self, severity):
        return {finding["rule"] for finding in self.result["findings"] if finding["severity"] == severity}


def ends(row):
    return row["a_device"], row["a_port"], row["b_device"], row["b_port"]


def try_build(folder, baseline=None, **keys):
    """Build into the folder, even with error findings. Give the command's outcome."""
    if baseline:
        keys["baseline"] = str(baseline.folder)
    intent = folder.with_suffix(".yaml")
    intent.write_text(yaml.safe_dump(BASE | keys), encoding="utf-8")
    return run("build", intent, "-o", folder, "--force", "--format", "json")


def build(folder, baseline=None, **keys):
    outcome = try_build(folder, baseline, **keys)
    assert outcome.exit_code in (0, 1), outcome.output
    return Built(folder, json.loads(outcome.stdout))


def moved_links(old, new, prefix=""):
    """List the old links that are no longer in their ports."""
    return sorted(old.links(prefix).keys() - new.links(prefix).keys())


def check_what_stands_stays(old, new, gone=(), replugged_switch=""):
    """Assert that no device or host link is disturbed, and that every link that stays keeps all that it had."""
    for prefix in NETWORK_PREFIXES:
        old_devices = old.devices(prefix)
        new_devices = new.devices(prefix)
        assert old_devices.keys() - new_devices.keys() <= set(gone)
        for name in old_devices.keys() & new_devices.keys():
            assert cells(new_devices[name], KEPT_BY_A_DEVICE) == cells(old_devices[name], KEPT_BY_A_DEVICE), name
        new_links = new.links(prefix)
        for link, row in old.links(prefix).items():
            if link in new_links:
                assert cells(new_links[link], KEPT_BY_A_LINK) == cells(row, KEPT_BY_A_LINK), link
            elif row["b_device"] != replugged_switch:
                assert row["a_device"] in gone or old_devices[row["a_device"]]["role"] in ("leaf", "spine"), link


def cells(row, columns):
    return {column: row[column] for column in columns}
