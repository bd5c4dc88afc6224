"""The power figures, recomputed from a bundle's own tables."""

import json
from collections import Counter

import pytest
from support import intent_file, run, table

from fabricdesign.catalog import builtin_catalog


def test_power_and_energy_follow_from_the_tables(tmp_path):
    keys = {"gpus": 256, "frontend": True, "management": True, "site": {"pue": 1.2, "energy_price": 0.25}}
    bundle = tmp_path / "bundle"
    catalog = builtin_catalog()
    assert run("build", intent_file(tmp_path, **keys), "-o", bundle).exit_code == 0
    devices = {
        row["name"]: row for path in bundle.glob("*devices.csv") for row in table(path) if row["role"] != "switch"
    }
    plugs_w = {
        (row[f"{end}_device"], path, row[f"{end}_cage"]): (
            catalog.modules.get(row[f"{end}_module"]) or catalog.assemblies[row["cable_part"]]
        ).power_w
        for path in bundle.glob("*cables.csv")
        for row in table(path)
        for end in "ab"
    }
    rack_w = Counter()
    switches_w = 0
    for row in devices.values():
        switch = catalog.switches.get(row["model"])
        rack_w[row["rack"]] += switch.power_w if switch else 10_200
        switches_w += switch.power_w if switch else 0
    for (device, _, _), power_w in plugs_w.items():
        # A server's rating includes its plugs.
        if devices[device]["role"] != "server":
            rack_w[devices[device]["rack"]] += power_w
    power = json.loads((bundle / "review.json").read_text(encoding="utf-8"))["power"]
    assert power["rack_kw"] == pytest.approx({rack: power_w / 1000 for rack, power_w in rack_w.items()}, abs=0.001)
    assert power["network_kw"] == pytest.approx((switches_w + sum(plugs_w.values())) / 1000, abs=0.001)
    assert power["facility_kw"] == pytest.approx(1.2 * rack_w.total() / 1000, abs=0.001)
    assert power["yearly_energy_cost"] == pytest.approx(1.2 * rack_w.total() / 1000 * 8760 * 0.25)
