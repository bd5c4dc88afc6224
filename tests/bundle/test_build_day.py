"""Labels, pull sheets and racks, recounted from the bundle's other tables."""

import csv
import io
import json
from collections import Counter, defaultdict
from itertools import groupby

import pytest
from support import design

import fabricdesign
from fabricdesign.bundle import bundle_files, contents

SPLIT = {"gpus": 40, "server": "mi300x-8gpu-generic", "frontend": {"storage": {"nodes": 2}}, "management": True}
FAST_UPLINKS = {"gpus": 136, "topology": {"uplink_speed": "800G"}, "site": {"rack_kw": 25}}
INTENTS = {
    "breakouts": {"gpus": 16, "server": "mi300x-8gpu-generic", "nic": "cx7-osfp"},
    "splitters": SPLIT | {"cabling": {"copper": False, "fiber": "single-mode"}},
    "shuffles": SPLIT | {"cabling": {"structured": "racks"}, "site": {"rack_kw": 11}},
    "sets": FAST_UPLINKS | {"cabling": {"fiber": "single-mode", "copper": False}},
    "trunks": FAST_UPLINKS | {"cabling": {"structured": "racks"}, "site": {"rack_kw": 11}},
}


class Bundle:
    def __init__(self, case):
        self.case = case
        built = design(**INTENTS[case])
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(contents, "configs_and_snippets", lambda *_: ())
            self.files = dict(bundle_files(fabricdesign.review(built)))
        self.parts = {**built.spec.catalog.assemblies, **built.spec.catalog.cords}
        self.links = self.rows("cables.csv")
        self.bom = [line for line in self.rows("bom.csv") if line["network"] != "fabric-manager"]
        self.labels = self.rows("labels/")
        self.steps = self.rows("pull-sheets/")
        self.units = {device["name"]: device["rack_unit"] for device in self.rows("devices.csv")}

    def rows(self, name):
        texts = [text for path, text in self.files.items() if name in path and not path.startswith("exports/")]
        return [row for text in texts for row in csv.DictReader(io.StringIO(text))]

    def cords(self, part):
        return getattr(self.parts[part], "cords", 1)

    def bought(self):
        """Single cords and cables."""
        counts = Counter()
        for line in self.bom:
            if line["kind"] == "cable":
                counts[line["network"], line["part"], line["length_m"]] += int(line["quantity"]) * self.cords(
                    line["part"]
                )
        return counts


@pytest.fixture(scope="module", params=INTENTS)
def bundle(request):
    return Bundle(request.param)


@pytest.mark.sweep
def test_each_case_has_the_cables_it_is_named_for(bundle):
    is_wanted = {
        "breakouts": lambda part: part.legs > 1 and hasattr(part, "kind"),
        "splitters": lambda part: part.legs > 1 and hasattr(part, "fiber"),
        "shuffles": lambda part: getattr(part, "shuffle", False),
        "sets": lambda part: getattr(part, "cords", 1) == 2 and not part.trunk,
        "trunks": lambda part: getattr(part, "cords", 1) == 2 and part.trunk,
    }[bundle.case]
    assert any(is_wanted(bundle.parts[link["cable_part"]]) for link in bundle.links)


@pytest.mark.sweep
def test_what_is_bought_is_pulled_once(bundle):
    pulls = [step for step in bundle.steps if step["action"] in ("pull", "patch")]
    assert Counter((step["network"], step["part"], step["length_m"]) for step in pulls) == bundle.bought()
    assert len({step["label"] for step in pulls}) == len(pulls)
    cages = {(step["network"], step["device"], step["cage"], step["module"]) for step in bundle.steps}
    cages |= {(step["network"], step["far_device"], step["far_cage"], step["far_module"]) for step in bundle.steps}
    transceivers = (
        line["part"] for line in bundle.bom if line["kind"] == "module" for _ in range(int(line["quantity"]))
    )
    assert Counter(cage[-1] for cage in cages if cage[-1]) == Counter(transceivers)


def test_each_link_is_once_on_the_sheet_of_each_of_its_racks(bundle):
    wanted = Counter()
    found = Counter()
    keys = ("rack", "device", "module")
    for link in bundle.links:
        ends = frozenset(
            (*(link[f"{end}_{key}"] for key in keys), bundle.units[link[f"{end}_device"]], link[f"{end}_port"])
            for end in "ab"
        )
        for rack in {link["a_rack"], link["b_rack"]}:
            wanted[rack, link["cable"], link["cable_part"], link["length_m"], ends] += bundle.cords(link["cable_part"])
    for step in bundle.steps:
        for ports in zip(step["port"].split(), step["far_port"].split(), strict=True):
            ends = frozenset(
                (*(step[far + key] for key in (*keys, "unit")), port)
                for far, port in zip(("", "far_"), ports, strict=True)
            )
            found[step["rack"], step["label"].partition("#")[0], step["part"], step["length_m"], ends] += 1
    assert found == wanted


def test_cages_are_those_of_the_schedule_and_a_connector_takes_one_cable(bundle):
    cages = {(link[f"{e}_device"], link[f"{e}_port"]): link[f"{e}_cage"] for link in bundle.links for e in "ab"}
    plugged = defaultdict(set)
    for step in bundle.steps:
        for far in ("", "far_"):
            device, cage, port = (step[far + key] for key in ("device", "cage", "port"))
            is_management_port = step["network"] == "management" and not device.startswith("oob-")
            assert cage == ("" if is_management_port else cages[device, port.split()[0]])
            assert step[far + "connector"] in (("1", "2") if "800g-2" in step[far + "module"] else ("",))
            if "shuffle" not in step["part"]:
                plugged[step["network"], device, cage or port, step[far + "connector"]].add(step["label"])
    assert {len(labels) for labels in plugged.values()} == {1}


def test_a_sheet_is_in_working_order(bundle):
    for rack, steps in groupby(bundle.steps, lambda step: step["rack"]):
        steps = list(steps)
        assert f"pull-sheets/{rack}.csv" in bundle.files
        actions = [step["action"] for step in steps if step["action"] != "leg"]
        assert actions == sorted(actions, key=["pull", "patch", "connect"].index)
        assert all(steps[i - 1]["label"] == step["label"] for i, step in enumerate(steps) if step["action"] == "leg")
        plain = [step for step in steps if step["action"] == "pull" and not step["leg"]]
        bundles = [[int(s["unit"]) for s in steps] for _, steps in groupby(plain, lambda step: step["far_rack"])]
        assert len(bundles) == len({step["far_rack"] for step in plain})
        assert all(units == sorted(units, reverse=True) for units in bundles)


def test_every_end_of_what_is_bought_has_one_label(bundle):
    ends = Counter((label["network"], label["part"], label["length_m"]) for label in bundle.labels)
    wanted = Counter({key: count * (1 + bundle.parts[key[1]].legs) for key, count in bundle.bought().items()})
    for line in bundle.bom:
        if line["part"].startswith("patch-"):
            wanted[line["network"], "patch cord", ""] += 2 * int(line["quantity"])
    assert ends == wanted
    assert len({(label["label"], label["end"]) for label in bundle.labels}) == len(bundle.labels)


def test_labels_say_where_each_link_ends(bundle):
    labels = defaultdict(list)
    for label in bundle.labels:
        labels[label["label"].partition("#")[0].partition("+")[0]].append(label)

    def names(text, link, end):
        words = text.split()
        device = link[f"{end}_device"]
        return words[:3] == [link[f"{end}_rack"], f"U{bundle.units[device]}", device] and link[f"{end}_port"] in words

    for link in bundle.links:
        found = sum(
            names(label["here"], link, here) and names(label["there"], link, there)
            for label in labels[link["cable"]]
            for here, there in ("ab", "ba")
        )
        # A breakout's links are told apart on its legs.
        assert found == (1 if bundle.parts[link["cable_part"]].legs > 1 else 2) * bundle.cords(link["cable_part"])


def test_a_leg_has_the_number_of_the_heads_port_that_it_serves():
    bundle = Bundle("splitters")
    slots = {(link["b_device"], link["b_port"]): int(link["b_cage_port"]) for link in bundle.links}
    legs = [step for step in bundle.steps if step["leg"] and step["action"] != "connect"]
    found = {(slots[step["device"], step["port"]], step["connector"], step["leg"]) for step in legs}
    assert found == {(1, "1", "1"), (2, "1", "2"), (3, "2", "1"), (4, "2", "2")}
    assert sum(label["here"] == "unused" for label in bundle.labels) == 2 * len({s["label"] for s in legs}) - len(legs)


def test_a_breakout_is_pulled_from_its_head():
    steps = [step for step in Bundle("breakouts").steps if step["leg"] and step["action"] != "connect"]
    assert {(step["device"], step["plug"], step["far_plug"]) for step in steps} == {
        ("leaf001", "finned OSFP", "flat-top OSFP")
    }


def test_racks_hold_every_device_once_and_the_reviews_power(bundle):
    racks = bundle.rows("racks.csv")
    found = []
    for rack in racks:
        used = []
        for entry in rack["contents"].split(" | "):
            unit_range, name = entry.split()
            units = [int(unit) for unit in unit_range[1:].split("-")]
            used += range(units[0], units[-1] + 1)
            found.append((name, rack["rack"], str(units[0])))
        assert len(set(used)) == len(used) == int(rack["units_used"]) <= int(rack["units"])
        assert rack["rack"] == f"R{int(rack['row']):02}-{int(rack['position']):02}"
        assert 0 < float(rack["kw"]) <= float(rack["limit_kw"])
    devices = {(row["name"], row["rack"], row["rack_unit"]) for row in bundle.rows("devices.csv")}
    panels = {(row["panel"], row["rack"], row["rack_unit"]) for row in bundle.rows("panels.csv")}
    assert sorted(found) == sorted(devices | panels)
    power = json.loads(bundle.files["review.json"])["power"]
    assert {rack["rack"]: float(rack["kw"]) for rack in racks} == power["rack_kw"]
