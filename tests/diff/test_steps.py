"""The steps and the work order, replayed on the files of two bundles."""

import copy
import csv
import json
import shutil
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pytest
from support import intent_file, run, table
from support.changes import build
from support.work_order import check_steps, sides

OTHERS = {"frontend": True, "management": True}
SMALL = {"switch": "sn4700"}
# Each change has the old keys, the new keys, and whether the old bundle is the new one's baseline.
CHANGES = {
    "growth": ({"gpus": 64} | SMALL, {"gpus": 128}, True),
    "growth with no baseline": ({"gpus": 32} | SMALL | OTHERS, {"gpus": 72} | SMALL | OTHERS, False),
    "a retired server": ({"gpus": 32} | OTHERS, {"gpus": 32, "devices": {"server0002": {"retired": True}}}, True),
    "another OS": ({"gpus": 64} | SMALL, {"gpus": 64, "devices": {"spine001": {"nos": "cumulus"}}}, True),
    "other ASNs": ({"gpus": 32} | SMALL, {"gpus": 32, "routing": {"asn_start": 65000}} | SMALL, False),
    "to InfiniBand": ({"gpus": 16}, {"gpus": 16, "transport": "infiniband"}, False),
    "only configs": ({"gpus": 16}, {"gpus": 16, "lossless": {"dscp": 24}}, False),
}


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    """Build each change once, when a test first asks for it."""
    built = {}

    def change(name):
        if name not in built:
            folder = tmp_path_factory.mktemp("change")
            old_keys, new_keys, has_baseline = CHANGES[name]
            old = build(folder / "old", **old_keys)
            new = build(folder / "new", old if has_baseline else None, **new_keys)
            result = run("diff", old.folder, new.folder, "--format", "json", "--work-order", folder / "order")
            assert result.exit_code == 0, result.output
            data = json.loads(result.stdout)
            built[name] = SimpleNamespace(old=old.folder, new=new.folder, order=folder / "order", data=data)
        return built[name]

    return change


def device_files(folder):
    paths = [*folder.glob("configs/*/*"), *folder.glob("hosts/netplan/*")]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


@pytest.mark.parametrize("name", CHANGES)
def test_the_steps_lead_to_the_new_links_and_audit_counts_as_they_say(changes, name, tmp_path):
    change = changes(name)
    assert change.data["steps"]
    for step, links in zip(change.data["steps"], check_steps(change.old, change.new, change.data), strict=True):
        with (tmp_path / "cables.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["a_device", "a_port", "b_device", "b_port"])
            writer.writerows((link.a_device, link.a_port, link.b_device, link.b_port) for link in sorted(links))
        audit = json.loads(run("audit", change.new, tmp_path / "cables.csv", "--format", "json").stdout)
        assert {network["name"]: network["links"]["correct"] for network in audit["networks"]} == step["correct_links"]


@pytest.mark.parametrize("name", CHANGES)
def test_loading_each_steps_files_gives_the_new_configs(changes, name):
    change = changes(name)
    files = device_files(change.old)
    for folder in sorted(change.order.glob("step*")):
        files |= device_files(folder)
    assert device_files(change.new).items() <= files.items()


@pytest.mark.parametrize("name", ["growth", "growth with no baseline", "other ASNs"])
def test_after_each_step_both_ends_of_every_link_are_configured_for_each_other(changes, name):
    change = changes(name)
    files = device_files(change.old)
    for step, links in zip(change.data["steps"], check_steps(change.old, change.new, change.data), strict=True):
        files |= device_files(change.order / f"step{step['number']:02d}")
        tables = {path.split("/")[1]: json.loads(text) for path, text in files.items() if path.endswith("db.json")}
        for link in links:
            if link.network != "gpu":
                continue
            port = tables[link.b_device]["PORT"][link.b_port]
            assert port["description"] == f"{link.a_device}:{link.a_port}"
            if link.a_device in tables:
                for near, port_name, far in (
                    (link.a_device, link.a_port, link.b_device),
                    (link.b_device, link.b_port, link.a_device),
                ):
                    [key] = [key for key in tables[near]["INTERFACE"] if key.startswith(f"{port_name}|")]
                    address = key.split("|")[1].removesuffix("/31")
                    asn = tables[near]["DEVICE_METADATA"]["localhost"]["bgp_asn"]
                    assert f"neighbor {address} remote-as {asn}\n" in files[f"configs/{far}/frr.conf"]


@pytest.mark.parametrize("name", ["growth", "growth with no baseline"])
def test_the_crew_gets_one_line_for_each_cable_and_every_bought_part(changes, name):
    change = changes(name)
    tasks = table(change.order / "work-order.csv")
    for step in change.data["steps"]:
        lines = [task for task in tasks if task["step"] == str(step["number"])]
        labels = Counter(task["subject"] for task in lines if task["task"] in ("unplug", "shut"))
        assert labels == Counter({link.cable for row, link in sides(step, "old") if row["action"] != "relabel"})
    instructions = " ".join(task["instruction"] for task in tasks)
    bought = Counter()
    for line in change.data["buy"]["lines"]:
        if line["kind"] == "module":
            bought[f"New {line['part']} in "] += line["quantity"]
        elif line["kind"] == "cable":
            bought[f"New cable: {line['part']}, {line['length_m']:g} m."] += line["quantity"]
    assert +bought
    assert {text: instructions.count(text) for text in bought} == dict(bought)


def test_cable_ends_read_as_on_the_pull_sheets(tmp_path):
    old = build(tmp_path / "old", gpus=16, management=True)
    new = build(tmp_path / "new", old, gpus=24)
    run("diff", old.folder, new.folder, "--work-order", tmp_path / "order")
    on_sheets = set()
    for sheet in new.folder.glob("pull-sheets/*.csv"):
        for row, end in product(table(sheet), ("", "far_")):
            rack, unit, device, port = (row[end + column] for column in ("rack", "unit", "device", "port"))
            cage = "/".join(filter(None, (row[f"{end}cage"], row[f"{end}connector"])))
            words = rack, f"U{unit}", device, cage and f"cage {cage}", port
            on_sheets.add(" ".join(filter(None, words)))
    plugs = [task for task in table(tmp_path / "order" / "work-order.csv") if task["task"] == "plug"]
    places = {task[column] for task in plugs for column in ("place", "far_place")}
    assert any("/2 " in place for place in places)
    assert places <= on_sheets


def test_the_replay_catches_a_wrong_order_and_a_bisection_that_is_too_high(changes):
    change = changes("growth")
    data = copy.deepcopy(change.data)
    data["steps"].reverse()
    with pytest.raises((AssertionError, KeyError)):
        check_steps(change.old, change.new, data)
    data = copy.deepcopy(change.data)
    data["steps"][-1]["bisection_lower_gbps"] = data["bisection_floor"]["intact_gbps"] + 1
    with pytest.raises(AssertionError, match="has at most"):
        check_steps(change.old, change.new, data)


def test_a_higher_floor_takes_more_steps(changes):
    change = changes("growth")
    floor = change.data["bisection_floor"]
    assert min(step["bisection_lower_gbps"] for step in change.data["steps"]) >= 0.75 * floor["intact_gbps"]
    careful = json.loads(run("diff", change.old, change.new, "--min-bisection", "85%", "--format", "json").stdout)
    check_steps(change.old, change.new, careful)
    assert len(careful["steps"]) > len(change.data["steps"])


@pytest.mark.parametrize("typed", ["0.9", "101%", "-5%", "nan%", ""])
def test_a_floor_that_is_no_percentage_is_refused(typed):
    result = run("diff", "old.yaml", "new.yaml", "--min-bisection", typed)
    assert result.exit_code == 2
    assert "write it like 90%" in result.stderr


def test_the_summary_says_what_is_disturbed(changes):
    change = changes("to InfiniBand")
    text = run("diff", change.old, change.new).stdout
    assert "The gpu network falls below 75% of the bisection in step" in text
    assert "server0001, server0002." in text
    assert "Plan an outage" in text


def test_the_page_is_offline_and_keeps_text_as_text(tmp_path):
    folder = tmp_path / "<img src=x>"
    folder.mkdir()
    run("diff", intent_file(tmp_path, gpus=8), intent_file(folder, gpus=16), "--work-order", tmp_path / "order")
    page = (tmp_path / "order" / "work-order.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert not any(text in page for text in ("<img", "<script", "<link", "http"))
    assert "TSA" in page


def test_a_work_order_replaces_only_an_untouched_one(changes, tmp_path):
    change = changes("only configs")
    order = shutil.copytree(changes("growth").order, tmp_path / "order")
    bundle = shutil.copytree(change.old, tmp_path / "bundle")

    def exit_code(folder):
        return run("diff", change.old, change.new, "--work-order", folder).exit_code

    assert exit_code(order) == 0
    assert [path.name for path in order.glob("step*")] == ["step01"]
    (order / "work-order.csv").write_text("ticked")
    assert [exit_code(path) for path in (order, bundle, bundle / "links.csv")] == [2, 2, 2]
    assert (order / "work-order.csv").read_text() == "ticked"
    assert device_files(bundle) == device_files(change.old)
