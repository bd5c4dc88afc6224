"""Search, faceplates, elevations and failures in report.html, against the tables of its bundle."""

import json
import re
from functools import cache

import numpy as np
import pytest
from support import design, table
from support.browser import report
from support.bundles import build, editing
from support.explorer import details, found, paths_shown, replace_body

import fabricdesign
from fabricdesign.analysis import with_failures
from fabricdesign.report.html.explorer import packing

EVERYTHING = {
    "gpus": 32,
    "link_speed": "800G",
    "cabling": {"structured": "racks"},
    "frontend": {"storage": {"nodes": 2}},
    "management": True,
}
TWO_PLANES = {"gpus": 32, "link_speed": "800G", "server": "dgx-b300", "nos": "sonic", "frontend": True}
FOLDED = {"gpus": 64, "server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return build(tmp_path_factory.mktemp("explorer"), **EVERYTHING)


@cache
def folded_report(*failed):
    return report(with_failures(design(**FOLDED), failed))


def rows_of(bundle, name):
    """Give the rows of a table of every network."""
    return [row for path in sorted(bundle.glob(f"*{name}.csv")) for row in table(path)]


def link_title(row):
    return f"{row['a_device']}:{row['a_port']} to {row['b_device']}:{row['b_port']}"


def assert_finds_cables(page, cables, labels):
    for label, shown in zip(labels, found(page, labels), strict=True):
        cable = re.sub(r"(#\d)?(\+P\d)?$", "", label)
        row = next(row for row in cables if row["cable"] == cable)
        facts = dict(shown["facts"])
        assert (shown["problem"], shown["title"], facts["Cable"]) == ("", link_title(row), cable)
        assert facts["Length"] == f"{row['length_m']} m"
        assert facts["Media"].endswith(row["cable_part"])
        assert set(shown["racks"]) >= {row["a_rack"], row["b_rack"]}
        assert shown["lines"]
        panels = [text.replace(" ports ", " port ") for name, text in shown["facts"] if name == "Patch panel"]
        assert [re.sub(r"-\d+$", "", text) for text in panels] == [
            f"{row[f'{end}_panel']} port {row[f'{end}_panel_port']}" for end in "ab" if row.get(f"{end}_panel")
        ]


def test_every_label_of_the_bundle_finds_its_cable(page, bundle):
    page.goto((bundle / "report.html").as_uri())
    cables = rows_of(bundle, "cables")
    printed = {row["label"] for path in bundle.glob("labels/*.csv") for row in table(path)}
    assert any(label.endswith("#2+P1") for label in printed)
    assert_finds_cables(page, cables, sorted(printed | {row["cable"] for row in cables}))
    (unknown,) = found(page, [cables[-1]["cable"] + "#9"])
    assert unknown["problem"].startswith("No device, rack or cable label")


def card_parts(shown):
    """Split a link's facts into those of its cable, and those of each end by its device."""
    cable = facts = {}
    ends = {}
    for name, text in shown["facts"]:
        if name == "Device":
            facts = ends.setdefault(text, {})
        facts[name] = text
    return cable, ends


@pytest.mark.parametrize("keys", [EVERYTHING, TWO_PLANES], ids=["trunks", "twin-ports"])
def test_cards_and_port_tables_agree_with_the_printed_labels_and_the_bill(page, tmp_path, keys):
    bundle = build(tmp_path, **keys)
    page.goto((bundle / "report.html").as_uri())
    printed = {}
    for row in (row for path in bundle.glob("labels/*.csv") for row in table(path)):
        if place := re.fullmatch(r"\S+ U\d+ (\S+) cage (\S+) (.+)", row["here"].partition(" via ")[0]):
            device, cage, ports = place.groups()
            for port in ports.split():
                printed.setdefault(f"{device}:{port}", set()).add(cage)
    assert any(cage.endswith("/2") for end, cages in printed.items() for cage in cages if end.startswith("server"))
    billed = {}
    for line in table(bundle / "bom.csv"):
        number = line["part_number"].rpartition(" x ")[2] or "none: ordered by specification"
        billed.setdefault((line["part"], line["length_m"]), set()).add(number)

    for end, shown in zip(printed, found(page, list(printed)), strict=True):
        cable, ends = card_parts(shown)
        facts = ends[end.partition(":")[0]]
        assert facts["Cage"] == ", ".join(sorted(printed[end]))
        connectors = re.findall(r"/(\d)", facts["Cage"])
        assert not connectors or facts["Connector"].startswith(" and ".join(connectors) + " of 2, ")
        assert cable["Part number"] in billed[cable["Media"].rpartition(", ")[2], cable["Length"].removesuffix(" m")]
        if facts.get("Transceiver", "built in") != "built in":
            assert facts["Part number"] in billed[facts["Transceiver"], ""]

    devices = sorted({end.partition(":")[0] for end in printed})
    views = zip(devices, found(page, devices), strict=True)
    listed = {f"{device}:{row[1]}": row[0] for device, shown in views for row in shown["rows"] if len(row) > 3}
    assert {end: set(cages.split(", ")) for end, cages in listed.items() if cages} == printed


def test_a_card_has_the_numbers_on_the_boxes(page):
    page.set_content(report(design(**TWO_PLANES)))
    cable, ends = card_parts(*found(page, ["server0001-rail0p2"]))
    assert cable["Part number"].startswith("MFP7E10-N0")
    assert [(end["Cage"], end["Connector"], end["Part number"]) for end in ends.values()] == [
        ("1/2", "2 of 2, MPO-12/APC", "MMA4Z00-NS-FLT"),
        ("1/1", "1 of 2, MPO-12/APC", "MMA4Z00-NS"),
    ]


def test_find_passes_over_zeros_and_punctuation_but_not_over_digits(page):
    page.set_content(report(design(**TWO_PLANES | {"gpus": 272, "site": {"racks_per_row": 8}})))
    name_by_typed = {
        "server33": "server0033",
        "Server 3": "server0003",
        "R02-8": "R02-08",
        "r1 1": "R01-01",
        "leaf001-p1 Ethernet4": "leaf001-p1:Ethernet4",
        "leaf1 p2 ethernet 4": "leaf001-p2:Ethernet4",
        "leaf001-p1-Ethernet4": "leaf001-p1:Ethernet4",
        "server2 rail0p2": "server0002-rail0p2",
    }
    for typed, name in name_by_typed.items():
        exact, loose = found(page, [name, typed])
        assert (loose["problem"], loose["title"]) == ("", exact["title"])
        assert page.input_value("#find") == name
    # There is an Ethernet12, but no Ethernet1.
    for typed in ("server35", "leaf1-p1 Ethernet1", "?"):
        _, missed = found(page, ["server0001-rail0p2", typed])
        assert missed["problem"].startswith("No device")
        assert page.locator("#details").is_hidden()
        assert (missed["racks"], missed["lines"]) == ([], 0)


def test_a_label_that_was_changed_on_site_is_found_in_columns_that_are_packed_deeply(page, tmp_path, monkeypatch):
    bundle = build(tmp_path, **FOLDED)
    with editing(bundle / "cables.csv") as cables:
        cables[5]["cable"] = "OLD-0005"
    monkeypatch.setattr(packing, "_MOST_ROWS_LEFT_PLAIN", 2)
    page.set_content(report(fabricdesign.load(bundle)))
    assert_finds_cables(page, cables, [row["cable"] for row in cables[::5]])


def test_every_device_shows_the_ports_of_the_tables(page, bundle):
    page.goto((bundle / "report.html").as_uri())
    speeds = {link_title(row): row["speed_gbps"] for row in rows_of(bundle, "links")}
    ports = {}
    for row in rows_of(bundle, "cables"):
        for own, far in ("ab", "ba"):
            peer = f"{row[f'{far}_device']} {row[f'{far}_port']}"
            cells = [row[f"{own}_port"], peer, f"{speeds[link_title(row)]}G", row["cable"], row["length_m"]]
            ports.setdefault(row[f"{own}_device"], []).append((cells, row[f"{own}_cage"]))
    for name, shown in zip(ports, found(page, list(ports)), strict=True):
        linked = [row for row in shown["rows"] if len(row) > 3]
        assert sorted([*row[-5:-1], row[-1].split()[0]] for row in linked) == sorted(cells for cells, _ in ports[name])
        cage_by_port = {cells[0]: cage for cells, cage in ports[name]}
        assert all(row[0].partition("/")[0] == cage_by_port[row[1]] for row in linked if row[0])

    unlinked = [row for shown in found(page, list(ports)) for row in shown["rows"] if len(row) == 3]
    outside = list(fabricdesign.load(bundle).outside_links)
    assert outside
    assert sorted(row[1] for row in unlinked if not row[2].startswith("free")) == sorted(
        link.port.name for link in outside
    )


@pytest.mark.parametrize(
    ("keys", "cages", "states"),
    [
        # 24 ports take 12 cages of two, and the rest are free.
        ({"gpus": 24}, range(1, 65), {"downlink": 24, "free": 52}),
        # Each cage of eight ports disables the next, and the second has four ports left.
        (
            {"gpus": 12, "server": {"gpus": 1}, "switch": "sn5600", "link_speed": "100G", "nos": "cumulus"},
            range(1, 65),
            {"downlink": 12, "unusable": 2, "free": 64},
        ),
        (
            {"gpus": 8, "switch": "7804r3"},
            [100 * slot + cage for slot in range(3, 7) for cage in range(1, 37)],
            {"downlink": 8, "free": 136},
        ),
    ],
    ids=["breakout", "double-mode", "line-cards"],
)
def test_a_faceplate_has_every_cage(page, keys, cages, states):
    page.set_content(report(design(**keys)))
    (shown,) = found(page, ["leaf001"])
    assert page.locator(".cage").all_text_contents() == [str(cage) for cage in cages]
    assert {state: shown["states"].count(state) for state in shown["states"]} == states


def test_every_rack_shows_its_own_devices(page, bundle):
    page.goto((bundle / "report.html").as_uri())
    mounted = {(row["rack"], row["name"], row["rack_unit"]) for row in rows_of(bundle, "devices")}
    mounted |= {(row["rack"], row["panel"], row["rack_unit"]) for row in table(bundle / "panels.csv")}
    racks = [row["rack"] for row in table(bundle / "racks.csv")]
    shown = set()
    for rack, view in zip(racks, found(page, racks), strict=True):
        assert view["racks"] == [rack]
        shown |= {(rack, *re.match(r"(\S+):.* U?(\d+|overhead)\S*$", front).groups()) for front in view["fronts"]}
    assert shown == mounted


def test_clicks_lead_from_a_box_to_a_switch_its_link_its_peer_and_its_rack(page):
    page.set_content(folded_report())
    title = page.locator("#details-title")
    page.locator(".box", has_text=re.compile(r"\d+ leaves")).last.click()
    page.locator(".names button").last.click()
    assert title.text_content() == "leaf016"
    page.locator('.faceplate [data-state="uplink"]').first.click()
    link = next(link for link in design(**FOLDED).fabric.iter_links() if link.a_device == "leaf016")
    assert title.text_content() == str(link)
    page.get_by_role("button", name=link.b_device, exact=True).click()
    page.locator("#details dd button").click()
    assert page.locator(".pointed-out b").text_content() == link.b_device
    page.get_by_role("button", name="Back").click()
    assert title.text_content() == link.b_device


def test_a_narrow_window_is_used_by_keyboard_alone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(folded_report())
    press = page.keyboard.press
    page.focus("#find")
    page.keyboard.type("SPINE00")
    suggested = [text.split()[0] for text in page.get_by_role("option").all_text_contents()]
    assert suggested[:9] == [f"spine00{number}" for number in range(1, 10)]
    assert suggested[9].startswith("spine001-")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        press(key)
    assert details(page)["boxes"] == ["spine002 (generic-8x400g)"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for key in ("Escape", "Tab", "0", "Tab", "9", "Enter"):
        press(key)
    assert details(page)["title"] == "4 paths of 4 hops"
    # The focus returns to the second GPU, after which come the button and the topology, whose first box is a core.
    for key in ("Escape", "Tab", "Tab", "ArrowRight", "ArrowRight", "Enter"):
        press(key)
    assert details(page)["title"] == "core002"
    press("Escape")
    assert page.locator("#details").is_hidden()
    focused = page.locator(":focus")
    assert focused.text_content().startswith("core002")
    assert focused.evaluate("box => getComputedStyle(box).outlineStyle") == "solid"


def test_parts_are_failed_and_restored_while_the_body_is_replaced(page):
    page.set_content(folded_report())
    found(page, ["spine001"])
    assert page.locator("#details-fail").is_hidden()
    replace_body(page, folded_report(), [])
    fail = page.locator("#details-fail")
    fail.click()
    page.locator("#floor [data-rack]").first.click()
    fail.click()
    page.locator("#topology path[data-links='16']").last.dispatch_event("click")
    page.locator("#details tbody button").last.click()
    link = details(page)["title"]
    fail.click()
    failed = page.evaluate("asked")
    rack = design(**FOLDED).floor.racks[0].name
    assert failed[:2] == ["spine001", f"rack:{rack}"]
    assert failed[2] in link.split(" to ")

    replace_body(page, folded_report(*failed), failed)
    assert (details(page)["title"], page.input_value("#find")) == (link, "spine001")
    assert page.locator(":focus").text_content() == "Restore"
    for target in failed:
        found(page, [target.removeprefix("rack:")])
        assert page.locator("#details-failed").is_visible()
        page.get_by_role("button", name="Restore").click()
    assert page.evaluate("asked") == failed + failed

    paths_shown(page, [("40", "63")])
    replace_body(page, folded_report(), [])
    assert details(page)["title"] == "32 paths of 6 hops"
    # What a smaller design lacks is closed, back to the last thing that it has.
    replace_body(page, report(design(gpus=8)), [])
    assert details(page)["title"] == rack


def open_line(page, title):
    """Click the topology's lines until the details' title matches."""
    assert page.locator("#topology path").evaluate_all(
        """(lines, title) => lines.some(line => {
            line.dispatchEvent(new MouseEvent('click', {bubbles: true}));
            return document.getElementById('details-title').textContent.match(title);
        })""",
        title,
    )


def test_the_links_between_two_switches_are_failed_and_restored_together(page):
    intact = design(gpus=256)
    between = [link for link in intact.fabric.iter_links() if (link.a_device, link.b_device) == ("leaf001", "spine001")]
    fail = page.locator("#details-fail")

    def toggled(failed):
        replace_body(page, report(with_failures(intact, failed)), failed)
        fail.click()
        return fail.text_content(), page.evaluate("asked.pop()")

    page.set_content(report(intact))
    open_line(page, "leaf001 to spine001")
    verb, targets = toggled([])
    assert verb == "Fail all"
    left = set(map(str, with_failures(intact, targets).fabric.iter_links()))
    assert set(map(str, intact.fabric.iter_links())) - left == set(map(str, between))
    by_its_far_end = f"spine001:{between[0].b_port}"
    assert toggled([by_its_far_end]) == ("Fail all", targets[1:])
    assert toggled([by_its_far_end, *targets[1:]]) == ("Restore all", [by_its_far_end, *targets[1:]])
    assert page.locator("#details-failed").inner_text() == "failed"

    open_line(page, r"^\d+ links$")
    assert fail.is_hidden()


def test_a_line_of_200_links_is_failed_only_link_by_link(page):
    wide = report(design(gpus=1600, server={"gpus": 2}, switch={"ports": 800, "speed": "400G"}))
    page.set_content(wide)
    replace_body(page, wide, [])
    open_line(page, "leaf001 to spine001")
    assert details(page)["title"] == "200 links, leaf001 to spine001"
    assert page.locator("#details-fail").is_hidden()


def test_without_scripts_and_in_print_there_are_no_controls(page, browser):
    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.set_content(folded_report())
        text = plain.inner_text("body")
        assert plain.locator("input:visible, button:visible").count() == 0
    page.set_content(folded_report())
    found(page, ["leaf001"])
    page.emulate_media(media="print")
    assert page.inner_text("body") == text
    assert page.locator(".box").last.evaluate("box => getComputedStyle(box).opacity") == "1"


def test_a_description_stays_text(page):
    marked = "x<b>x</b></script><!-- \"'&"
    page.set_content(report(design(gpus=8, catalog={"switches": [{"id": "sn5600", "description": marked}]})))
    (shown,) = found(page, ["leaf001"])
    assert dict(shown["facts"])["Model"] == f"sn5600: {marked}"


def test_a_column_that_repeats_with_any_period_packs_to_little():
    leaf_of_link = np.arange(400_000) % 18 + np.arange(400_000) // (18 * 72) * 18
    assert len(json.dumps(packing.packed_steps(leaf_of_link))) < 30_000
