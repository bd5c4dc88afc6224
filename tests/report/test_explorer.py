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
        assert all(row[0] == cage_by_port[row[1]] for row in linked if len(row) == 6)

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
