"""The steps and the work order, replayed on the files of two bundles."""

import copy
import csv
import json
import re
import shutil
import subprocess
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pytest
from support import DATA, intent_file, program, run, table
from support.changes import build
from support.work_order import bundle_links, check_steps, sides

import fabricdesign
from fabricdesign.configs.platforms.sonic.live_change import NotLiveError, frr_commands, tables_patch
from fabricdesign.diff.command import difference
from fabricdesign.diff.schedule import schedule_work
from fabricdesign.diff.work_order.config_changes import ConfigChanges
from fabricdesign.diff.work_order.step_configs import ChangedFile


def pins(*names):
    return {"devices": {name: {"rack": "N1"} for name in names}}


OTHERS = {"frontend": True, "management": True}
SMALL = {"switch": "sn4700"}
SPLIT_SWITCHES = {"sonic": "sn5600", "cumulus": "sn5600", "eos": "7060x6-64pe", "junos": "qfx5240-64od"}
NEW_RACK = {"gpus": 128, "site": {"racks": [{"name": "N1", "row": 3}]}}
CROWDED = {"gpus": 128, "version": 1} | SMALL
# Each change has the old keys, the new keys, and whether the old bundle is the new one's baseline.
CHANGES = {
    "growth": ({"gpus": 64} | SMALL, {"gpus": 128}, True),
    "growth that moves uplinks": ({"gpus": 128} | SMALL, {"gpus": 256}, True),
    "growth with no baseline": ({"gpus": 32} | SMALL | OTHERS, {"gpus": 72} | SMALL | OTHERS, False),
    "a retired server": ({"gpus": 32} | OTHERS, {"gpus": 32, "devices": {"server0002": {"retired": True}}}, True),
    "another OS": ({"gpus": 64} | SMALL, {"gpus": 64, "devices": {"spine001": {"nos": "cumulus"}}}, True),
    "another spine": (
        {"gpus": 64, "management": True} | SMALL,
        {"gpus": 64, "devices": {"spine001": {"nos": "cumulus", "switch": "sn5600"}}},
        True,
    ),
    "two spines and a leaf move": (CROWDED, NEW_RACK | pins("spine003", "spine004", "leaf005"), True),
    "half of the switches move": (
        CROWDED,
        NEW_RACK | pins("spine003", "spine004", "leaf005", "leaf006", "leaf007", "leaf008"),
        True,
    ),
    "a spine, a leaf and a server move": (
        CROWDED | {"management": True},
        NEW_RACK | pins("spine001", "leaf001", "server0001", "oob-leaf001"),
        True,
    ),
    "other ASNs": ({"gpus": 32} | SMALL, {"gpus": 32, "routing": {"asn_start": 65000}} | SMALL, False),
    "to InfiniBand": ({"gpus": 16}, {"gpus": 16, "transport": "infiniband"}, False),
    "InfiniBand growth": ({"gpus": 248, "transport": "infiniband"}, {"gpus": 512}, True),
    "only configs": ({"gpus": 16}, {"gpus": 16, "lossless": {"dscp": 24}}, False),
}
# These are too large to be put through every test.
LARGER_CHANGES = {
    "growth of two planes": ({"gpus": 128, "management": True, "topology": {"planes": 2}} | SMALL, {"gpus": 256}, True),
    "a full management leaf": ({"gpus": 160, "management": True} | SMALL, {"gpus": 200}, True),
}


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    """Build each change once, when a test first asks for it."""
    built = {}

    def change(name):
        if name not in built:
            folder = tmp_path_factory.mktemp("change")
            old_keys, new_keys, has_baseline = (CHANGES | LARGER_CHANGES)[name]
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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANGES)
def test_loading_each_steps_files_gives_the_new_configs(changes, name):
    change = changes(name)
    files = device_files(change.old)
    for folder in sorted(change.order.glob("step*")):
        files |= device_files(folder)
    assert device_files(change.new).items() <= files.items()


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["growth", "growth with no baseline"])
def test_recovered_parts_come_from_a_pile_or_a_tag_and_never_by_an_old_label(changes, name):
    change = changes(name)
    old_labels = {link.cable for link in bundle_links(change.old)}
    aside = Counter()
    taken = 0
    for task in table(change.order / "work-order.csv"):
        text = task["instruction"]
        aside.update((*found, task["step"]) for found in re.findall(r"on spares pile (\d+) \((.+?)\)", text))
        aside.update((tag, task["step"]) for tag in re.findall(r"tag its ends (HOLD-\d+)", text))
        from_piles = re.findall(r"From spares pile (\d+): (.+?), taken out in step (\d+)", text)
        for key in from_piles + re.findall(r"tagged (HOLD-\d+) in step (\d+)", text):
            assert aside[key] > 0, task
            aside[key] -= 1
            taken += 1
        assert not old_labels & set(re.findall(r"[\w/-]+", text))
    assert taken
    assert not +aside


@pytest.mark.parametrize("name", ["growth", "growth with no baseline"])
def test_every_change_of_mode_on_a_live_switch_is_a_task(changes, name):
    change = changes(name)
    tasks = table(change.order / "work-order.csv")
    files = device_files(change.old)
    for step in change.data["steps"]:
        loaded = device_files(change.order / f"step{step['number']:02d}")
        changed = set()
        for path in loaded.keys() & files.keys():
            if re.findall(".*brkout_mode.*", files[path]) != re.findall(".*brkout_mode.*", loaded[path]):
                changed.add(path.split("/")[1])
        named = {task["subject"] for task in tasks if (task["step"], task["task"]) == (str(step["number"]), "breakout")}
        assert named == changed - set(step["drain"])
        files |= loaded


@pytest.mark.slow
@pytest.mark.parametrize(
    ("nos", "mode_line"),
    [
        ("sonic", r'"Ethernet\d+": \{"brkout_mode": "2x.*"'),
        ("cumulus", r"swp\d+:\n.*\n.*breakout.*"),
        ("eos", r"interface Ethernet\d+/5\n"),
        ("junos", r"\S+ number-of-sub-ports 2"),
    ],
)
def test_a_cage_that_is_used_again_keeps_its_mode(tmp_path, nos, mode_line):
    keys = {"nos": nos, "switch": SPLIT_SWITCHES[nos], "link_speed": "400G"}
    old = build(tmp_path / "old", gpus=256, **keys)
    new = build(tmp_path / "new", old, gpus=384)
    run("diff", old.folder, new.folder, "--work-order", tmp_path / "order")
    old_files = device_files(old.folder)
    new_files = device_files(new.folder)
    checked = 0
    for folder in tmp_path.glob("order/step*"):
        for path, text in device_files(folder).items():
            lasting = set(re.findall(mode_line, old_files.get(path, ""))) & set(re.findall(mode_line, new_files[path]))
            assert lasting <= set(re.findall(mode_line, text)), (folder.name, path)
            checked += len(lasting)
    assert checked


def test_the_page_and_the_folder_have_the_whole_purchase_list(changes):
    change = changes("growth")
    lines = change.data["buy"]["lines"]
    rows = table(change.order / "purchase.csv")
    listed = [(row["part"], int(row["quantity"]), int(row["spares"])) for row in rows]
    assert listed == [(line["part"], line["quantity"], line["spares"]) for line in lines]
    total = change.data["buy"]["cost"] + change.data["buy"]["spares_cost"]
    assert sum(float(row["total_with_spares"]) for row in rows) == pytest.approx(total)
    assert (change.order / "work-order.html").read_text().count('aria-label="Received"') == len(lines)


@pytest.mark.slow
def test_a_replaced_switch_keeps_its_name_and_is_configured_before_it_is_cabled(changes):
    tasks = table(changes("another spine").order / "work-order.csv")
    of_spine = [task for task in tasks if task["subject"] == "spine001" or " spine001 " in task["far_place"]]
    kinds = list(dict.fromkeys(task["task"] for task in of_spine))
    assert kinds == ["drain", "unplug", "take out", "put in", "set up", "start drained", "plug", "undrain"]
    assert any("takes over the name" in task["instruction"] for task in of_spine)
    management = [task for task in tasks if task["subject"] == "spine001-eth0"]
    assert management
    assert not any("spine001 cage" in task["place"] + task["instruction"] for task in management)


@pytest.mark.slow
def test_a_change_to_one_port_in_service_is_shown_and_called_out(tmp_path):
    old = build(tmp_path / "old", gpus=256)
    rows = old.rows("cables.csv")
    link = next(row for row in rows if row["b_device"] == "leaf002")
    for row in rows:
        if row["cable"] == link["cable"]:
            row["length_m"] = "30"
    with (old.folder / "cables.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(link))
        writer.writeheader()
        writer.writerows(rows)
    new = build(tmp_path / "new", old, gpus=256, devices={"server0009": {"retired": True}})
    run("diff", old.folder, new.folder, "--work-order", tmp_path / "order")
    [task] = [task for task in table(tmp_path / "order" / "work-order.csv") if task["task"] == "live port"]
    assert task["subject"] == "leaf002"
    assert f"in service: {link['b_port']}" in task["instruction"]
    assert re.search(r"BUFFER_PG.*_30m_.*port in service", (tmp_path / "order" / "work-order.html").read_text())


@pytest.mark.slow
def test_the_summary_shows_a_dozen_steps(changes):
    change = changes("growth")
    arguments = "diff", change.old, change.new, "--min-bisection", "93%"
    steps = len(json.loads(run(*arguments, "--format", "json").stdout)["steps"])
    assert steps > 6
    assert len(re.findall(r"(?m)^ *\d+ .* Gb/s", run(*arguments).stdout)) == min(steps, 12)


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_higher_floor_takes_more_steps(changes):
    change = changes("growth")
    floor = change.data["bisection_floor"]
    assert min(step["bisection_lower_gbps"] for step in change.data["steps"]) >= 0.75 * floor["intact_gbps"]
    careful = json.loads(run("diff", change.old, change.new, "--min-bisection", "85%", "--format", "json").stdout)
    check_steps(change.old, change.new, careful)
    assert len(careful["steps"]) > len(change.data["steps"])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "percent"), [("two spines and a leaf move", 75), ("half of the switches move", 50)])
def test_switches_that_are_linked_to_each_other_move_in_turn(changes, name, percent):
    change = changes(name)
    data = json.loads(run("diff", change.old, change.new, "--min-bisection", f"{percent}%", "--format", "json").stdout)
    check_steps(change.old, change.new, data)
    for steps in (data["steps"], change.data["steps"]):
        least_gbps = min(step["bisection_lower_gbps"] for step in steps)
        assert 100 * least_gbps >= percent * data["bisection_floor"]["intact_gbps"]
        assert all(set(step["drain"]) == {device["name"] for device in step["taken_out"]} for step in steps)


@pytest.mark.parametrize("typed", ["0.9", "101%", "-5%", "nan%", ""])
def test_a_floor_that_is_no_percentage_is_refused(typed):
    result = run("diff", "old.yaml", "new.yaml", "--min-bisection", typed)
    assert result.exit_code == 2
    assert "write it like 90%" in result.stderr


@pytest.mark.slow
def test_the_summary_says_what_is_disturbed(changes):
    change = changes("to InfiniBand")
    text = run("diff", change.old, change.new).stdout
    assert "The gpu network falls below 75% of the bisection in step" in text
    assert "server0001, server0002." in text
    assert "Plan an outage" in text


@pytest.mark.slow
def test_the_page_is_offline_and_keeps_text_as_text(tmp_path):
    folder = tmp_path / "<img src=x>"
    folder.mkdir()
    run("diff", intent_file(tmp_path, gpus=8), intent_file(folder, gpus=16), "--work-order", tmp_path / "order")
    page = (tmp_path / "order" / "work-order.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert not any(text in page for text in ("<img", "<script", "<link", "http"))


def tasks_of(change, kind):
    return [task for task in table(change.order / "work-order.csv") if task["task"] == kind]


@pytest.mark.slow
def test_a_switch_is_drained_by_its_old_os_s_snippet_and_undrained_by_its_new_one_s(changes):
    change = changes("another OS")
    for kind, bundle, action in (
        ("drain", change.old, "drain"),
        ("start drained", change.new, "drain"),
        ("undrain", change.new, "undrain"),
    ):
        (task,) = tasks_of(change, kind)
        snippet = (change.order / task["instruction"]).read_text()
        assert snippet == (bundle / "operations" / action / "spine001.sh").read_text()
        assert task["instruction"] in (change.order / "work-order.html").read_text()
    assert not tasks_of(change, "prepare")


@pytest.mark.slow
def test_a_drained_switch_that_gets_a_config_is_drained_again(changes):
    change = changes("growth that moves uplinks")

    def switches(kind):
        return {(task["step"], task["subject"]) for task in tasks_of(change, kind)}

    assert switches("drain again") == switches("drain") & switches("load") != set()


@pytest.mark.slow
def test_switches_of_a_bundle_without_snippets_first_get_the_policies_that_a_drain_edits(tmp_path):
    old = DATA / "bundles" / "ethernet"
    gpus = json.loads((old / "manifest.json").read_text())["intent"]["gpus"]
    new = intent_file(tmp_path, gpus=gpus, baseline=str(old), devices={"spine001": {"nos": "cumulus"}})
    assert run("diff", old, new, "--work-order", tmp_path / "order").exit_code == 0
    change = SimpleNamespace(order=tmp_path / "order")
    (task,) = tasks_of(change, "prepare")
    assert task["subject"] == "spine001"
    assert all((change.order / path).is_file() for path in task["instruction"].split(". ")[0].split(", "))


@pytest.mark.slow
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


@pytest.mark.parametrize("name", ["growth", "growth with no baseline"])
def test_the_table_drains_links_before_it_unplugs_them_and_undrains_them_after_the_audit(changes, name):
    tasks = table(changes(name).order / "work-order.csv")
    unplugging_steps = {task["step"] for task in tasks if task["task"] == "unplug"}
    assert unplugging_steps
    for step in unplugging_steps:
        kinds = [task["task"] for task in tasks if task["step"] == step]
        assert kinds.index("drain links") < kinds.index("unplug") < kinds.index("verify") < kinds.index("undrain links")
    assert "subnet manager" not in {task["task"] for task in tasks}


@pytest.mark.slow
def test_infiniband_growth_updates_the_subnet_manager_in_every_step(changes):
    change = changes("InfiniBand growth")
    tasks = [task for task in table(change.order / "work-order.csv") if task["task"] == "subnet manager"]
    assert [int(task["step"]) for task in tasks] == [step["number"] for step in change.data["steps"]]
    assert ["fill-guids.sh" in task["instruction"] for task in tasks] == [False] * (len(tasks) - 1) + [True]
    page = (change.order / "work-order.html").read_text()
    assert page.count("Update the subnet manager") == len(tasks)


@pytest.mark.slow
def test_a_managers_port_that_a_server_takes_is_named_and_the_named_key_keeps_it(changes, tmp_path):
    change = changes("InfiniBand growth")
    [notice] = change.data["new"]["notices"]
    named = set(re.findall(r"leaf\d+:[\w/]+", notice))
    assert named
    assert named <= {f"{link.b_device}:{link.b_port}" for link in bundle_links(change.new)}
    assert notice in (change.order / "work-order.html").read_text()

    findings = json.loads((change.new / "review.json").read_text())["findings"]
    [warning] = [finding for finding in findings if "the baseline kept" in finding["message"]]
    assert min(named) in warning["subject"]

    old = SimpleNamespace(folder=change.old)
    kept = build(tmp_path / "kept", old, gpus=512, infiniband={"manager_ports": len(named)})
    assert "the baseline kept" not in json.dumps(kept.result)
    assert not named & {f"{link.b_device}:{link.b_port}" for link in bundle_links(kept.folder)}
    assert not json.loads(run("diff", change.old, kept.folder, "--format", "json").stdout)["new"]["notices"]


@pytest.mark.slow
def test_leaves_that_become_another_pod_are_named(tmp_path):
    old = build(tmp_path / "old", gpus=512, **SMALL)
    new = build(tmp_path / "new", old, gpus=768)
    old_pods = {row["name"]: row["pod"] for row in table(old.folder / "devices.csv")}
    new_pods = {row["name"]: row["pod"] for row in table(new.folder / "devices.csv")}
    moved = [name for name in old_pods if old_pods[name] != new_pods[name]]
    assert f"in another pod: {moved[0]}" in run("diff", old.folder, new.folder).stdout


@pytest.mark.slow
def test_a_change_of_mode_is_optional_only_in_a_cage_that_ends_up_empty(tmp_path):
    old = build(tmp_path / "old", gpus=256, nos="sonic", switch="sn5600", link_speed="400G")
    groups = [{"server": "dgx-h100", "gpus": 256}, {"server": {"gpus": 8}, "gpus": 64, "link_speed": "200G"}]
    new = build(tmp_path / "new", old, gpus=320, server_groups=groups)
    run("diff", old.folder, new.folder, "--work-order", tmp_path / "order")
    links = bundle_links(new.folder)
    cabled = {(link.a_device, link.a_cage) for link in links} | {(link.b_device, link.b_cage) for link in links}
    optional = set()
    for task in table(tmp_path / "order/work-order.csv"):
        for cages in re.findall(r"Cages? ([\d, ]+): [^.]*can be left out", task["instruction"]):
            optional |= {(task["subject"], int(cage)) for cage in cages.split(", ")}
    assert optional
    assert not optional & cabled


def live_loads(change):
    """Yield each task that runs SONiC's live load, with the two folders that it names."""
    for task in tasks_of(change, "load"):
        if folders := re.search(r"load.sh --live (\S+) (\S+)$", task["instruction"]):
            yield task, change.order / folders[1], change.order / folders[2]


@pytest.mark.slow
def test_sonic_moves_uplinks_live_from_the_files_that_it_has(changes):
    change = changes("growth that moves uplinks")
    assert change.data["switch_outages"] == []
    assert (change.order / "provisioning/sonic/load.sh").is_file()
    loads = list(live_loads(change))
    assert len(loads) == sum("configs/" in task["instruction"] for task in tasks_of(change, "load")) > 0
    files = device_files(change.old)
    for step in change.data["steps"]:
        for task, before, after in loads:
            if task["step"] != str(step["number"]):
                continue
            for name in ("config_db.json", "frr.conf"):
                assert (before / name).read_text() == files[f"configs/{task['subject']}/{name}"]
                assert (after / name).is_file()
            old, new, running = (json.loads((each / "config_db.json").read_text()) for each in (before, after, before))
            for _, link in sides(step, "old"):
                for _, device, port in (link.port("a"), link.port("b")):
                    if device == task["subject"]:
                        running["PORT"][port]["admin_status"] = "down"
            assert tables_patch(old, new, running)
        files |= device_files(change.order / f"step{step['number']:02d}")


BGPD = """
set -e
/usr/lib/frr/bgpd --no_zebra --skip_runas --vty_socket "$0" --vty_port 0 -i "$0/pid" -f /dev/null >/dev/null 2>&1 &
trap "kill -KILL $!; wait" EXIT
until vtysh --vty_socket "$0" -c 'show version' >/dev/null 2>&1; do kill -0 $!; sleep 0.1; done
vtysh --vty_socket "$0" -f "$1" >&2
shift
vtysh --vty_socket "$0" "$@" -c end -c 'show running-config'
"""


def bgpd_config(folder, file, commands=()):
    """Give the lines that a real bgpd runs after it reads a file and then takes some commands."""
    program("vtysh", "frr")
    unshare = [program("unshare", "util-linux"), "--net"]
    if subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("needs root for a network namespace")
    arguments = [word for command in commands for word in ("-c", command)]
    result = subprocess.run([*unshare, "bash", "-c", BGPD, folder, file, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.splitlines()


@pytest.mark.slow
def test_a_real_bgpd_ends_up_as_if_it_had_read_the_next_file(changes, tmp_path):
    loads = live_loads(changes("growth that moves uplinks"))
    before, after = next((old, new) for task, old, new in loads if task["subject"] == "spine001")
    old, new = ((folder / "frr.conf").read_text() for folder in (before, after))
    commands = frr_commands(old, new, old)
    assert commands
    assert bgpd_config(tmp_path, before / "frr.conf", commands) == bgpd_config(tmp_path, after / "frr.conf")
    with pytest.raises(NotLiveError, match="timers"):
        frr_commands(old, new.replace("timers 3 9", "timers 1 3"), old)


@pytest.mark.parametrize(
    ("nos", "reason"), [("sonic", "its DSCP_TO_TC_MAP table changes"), ("frr", "load script reboots")]
)
def test_a_load_that_stops_a_switch_is_an_outage_at_the_head_of_the_order(tmp_path, nos, reason):
    keys = {"gpus": 16, "nos": nos} | SMALL
    changed = {"lossless": {"dscp": 24}} if nos == "sonic" else {"site": {"ntp": ["192.0.2.1"]}}
    (tmp_path / "new").mkdir()
    files = intent_file(tmp_path, **keys), intent_file(tmp_path / "new", **keys | changed)
    summary = run("diff", *files, "--work-order", tmp_path / "order").stdout
    tasks = table(tmp_path / "order" / "work-order.csv")
    assert (tasks[0]["task"], tasks[0]["subject"]) == ("outage", "leaf001")
    assert reason in tasks[0]["instruction"]
    assert not any("--live" in task["instruction"] for task in tasks)
    head = (tmp_path / "order" / "work-order.html").read_text().partition("<table")[0]
    for text in (summary, head):
        assert "Step 1 needs an outage of leaf001" in text
        assert "Every step keeps" not in text


@pytest.mark.slow
def test_shared_files_come_before_the_new_servers_are_cabled(changes):
    change = changes("growth of two planes")
    tasks = table(change.order / "work-order.csv")
    first_plug = next(index for index, task in enumerate(tasks) if task["task"] == "plug")
    early = {task["subject"]: task["instruction"] for task in tasks[:first_plug]}
    assert "Copy step01/configs/ over" in early["configs/"]
    for path in (
        "provisioning/kea-dhcp4.conf",
        "provisioning/sonic/ztp.sh",
        "hosts/ports.tsv",
        "hosts/netplan-islands.yaml",
    ):
        assert f"step01/{path}" in early[path]
        assert (change.order / "step01" / path).read_text() == (change.new / path).read_text()
    assert not re.search(r"\.(csv|conf|yaml)/", (change.order / "work-order.html").read_text())


@pytest.mark.slow
def test_a_new_server_is_not_in_service_and_an_old_one_is(changes):
    change = changes("growth that moves uplinks")
    old, new = fabricdesign.load(change.old), fabricdesign.load(change.new)
    schedule = schedule_work(old, new, difference(old, new).cables, 0.75)
    last_step = ConfigChanges(len(schedule.steps), schedule, drained=set())
    for server in ("server0001", "server0032"):
        netplan = "ethernets:\n  rail0:\n" + "".join(f"    key{number}: VALUE\n" for number in range(50))
        assert "rail0" in last_step.standing_ports[server]
        last_step.add(ChangedFile(device=server, path="", before=netplan, after=netplan.lower()))
    instructions = last_step.live_port_instructions()
    assert list(instructions) == ["server0001"]
    assert len(instructions["server0001"]) < 200


@pytest.mark.slow
def test_the_provisioning_servers_cable_moves_before_its_port_is_taken(changes):
    change = changes("a full management leaf")
    old, new = (table(folder / "provisioning/handoff.csv")[-1] for folder in (change.old, change.new))
    tasks = table(change.order / "work-order.csv")
    kinds_and_subjects = [(task["task"], task["subject"]) for task in tasks]
    unplugged = kinds_and_subjects.index(("unplug outside", f"{old['device']}:{old['port']}"))
    plugged = kinds_and_subjects.index(("plug outside", f"{new['device']}:{new['port']}"))
    place = f"{old['device']} cage {old['cage']} {old['port']}"
    taken = next(index for index, task in enumerate(tasks) if task["task"] == "plug" and place in task["far_place"])
    assert unplugged < taken
    assert unplugged < plugged


@pytest.mark.slow
def test_retiring_a_server_leaves_its_cages_split_and_needs_no_outage(changes):
    change = changes("a retired server")
    assert change.data["switch_outages"] == []
    before, after = next((old, new) for task, old, new in live_loads(change) if task["subject"] == "leaf001")
    old, new = (json.loads((folder / "config_db.json").read_text()) for folder in (before, after))
    joined = old["PORT"].keys() - new["PORT"].keys()
    assert joined
    patch = tables_patch(old, new, old)
    assert not any("lanes" in operation["path"] or "BREAKOUT" in operation["path"] for operation in patch)
    for port in joined:
        assert {"op": "replace", "path": f"/PORT/{port}/admin_status", "value": "down"} in patch
