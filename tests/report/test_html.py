"""What report.html says and draws, read back from the page."""

import html
import re
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import pytest
from support import BASE, DESIGNS, design

import fabricdesign
from fabricdesign.analysis import with_failures
from fabricdesign.model import Finding, Severity
from fabricdesign.model.finding import Waived
from fabricdesign.output.json_text import json_data
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.html import load_balancing, report_html
from fabricdesign.simulation import Experiment, Scenario

SMALL_SWITCH = {"ports": 16, "speed": "400G"}
SHAPES = {
    "three-tiers": {"gpus": 512, "switch": SMALL_SWITCH},
    "two-planes": {"gpus": 128, "link_speed": "800G", "server": "dgx-b300"},
    "rail-only": {"gpus": 512, "switch": SMALL_SWITCH, "topology": {"style": "rail-only"}},
    "rail-pods": {"gpus": 256, "switch": SMALL_SWITCH, "topology": {"rail_pods": True, "tiers": 3}},
    "two-halls": {"gpus": 256, "site": {"halls": 2}},
    "four-planes": {"gpus": 256, "switch": {"ports": 16, "speed": "100G"}, "topology": {"planes": 4}},
    "growing": {
        "gpus": 64,
        "switch": {"ports": 32, "speed": "400G"},
        "management": True,
        "topology": {"grow_to": 256},
        "site": {"phases": [{"gpus": gpus} for gpus in range(64, 257, 32)]},
    },
    "long-row": {"gpus": 1024, "site": {"racks_per_row": 200, "servers_per_rack": 1}},
    "one-server": {"gpus": 8},
}
SHIPPED = {path.stem: path for path in DESIGNS if path.stem in ("existing-site-96", "gb300-1152-xdr", "inference-64")}
every_shape = pytest.mark.parametrize("name", [*SHAPES, *SHIPPED])


def rendered(built):
    review = fabricdesign.review(built)
    result = design_review_result(review)
    return review, json_data(result), report_html(result)


@cache
def case(name):
    return rendered(design(**SHAPES[name]) if name in SHAPES else fabricdesign.load(SHIPPED[name]))


def part(page, name):
    return re.search(rf'<(section|nav) id="{name}".*?</\1>', page, re.DOTALL)[0]


def text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def rows(page, name):
    body = part(page, name).partition("</thead>")[2]
    cells = (re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL) for row in body.split("</tr>")[:-1])
    return [list(map(text, row)) for row in cells]


def number(words):
    return float(re.search(r"\d[\d,.]*", words)[0].replace(",", ""))


def drawings(markup):
    return [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", markup, re.DOTALL)]


@every_shape
def test_the_page_needs_nothing_else(name):
    page = case(name)[2]
    assert not re.search(r"<(link|img|iframe|object|use)\b|\bsrc=|url\(|@import|https?:", page)
    assert set(re.findall(r'href="([^"]*)"', page)) <= {f"#{name}" for name in re.findall(r' id="(\w+)"', page)}


def test_the_first_page_names_a_part_that_may_be_end_of_life():
    *_, page = rendered(design(gpus=64))
    assert "one unconfirmed source calls sn5600 end of life" in text(part(page, "phases"))
    *_, page = rendered(design(gpus=64, switch="7060x6-64pe"))
    assert "end of life" not in text(part(page, "phases"))


def tiles_of(page, name):
    return dict(re.findall(r'"kicker">([^<]*?) ?<.*?<b>(.*?)</b>', part(page, name)))


@every_shape
def test_the_tiles_hold_the_figures_of_the_json(name):
    _, data, page = case(name)
    tiles = tiles_of(page, "fabric_tiles")
    delivered = data["delivered"]
    throughput = tiles.pop("Throughput")
    if delivered:
        mean = delivered["efficiency"]["mean"]
        assert throughput == ("99%" if 0.99 < mean < 1 else f"{mean:.0%}")
    else:
        assert throughput == "n/a"
    assert {label: number(value) for label, value in tiles.items()} == {
        "GPUs": data["size"]["gpus"],
        "Switches": data["size"]["leaves"] + data["size"]["spines"] + data["size"]["cores"],
        "Bisection": data["bisection"]["lower_gbps"] / 1000,
    }
    cost, power, energy, failure = map(number, tiles_of(page, "tiles").values())
    assert cost == pytest.approx(data["totals"]["cost"] + data["totals"]["spares_cost"], rel=0.007)
    assert power == float(f"{data['power']['network_kw']:.3g}")
    assert energy == float(f"{data['power']['network_yearly_energy_cost']:.3g}")
    assert failure == max(failure["servers_affected"] for failure in data["failures"])


@every_shape
def test_the_table_of_phases_adds_up_as_it_is_shown(name):
    _, data, page = case(name)
    columns = len(data["phases"][0]["networks"]) + 2
    table = [[number(cell) for cell in row[1 : columns + 1]] for row in rows(page, "phases")]
    assert [sum(row[:-1]) for row in table] == [row[-1] for row in table]
    if len(data["phases"]) > 1:
        assert [sum(column) for column in zip(*table[:-1], strict=True)] == table[-1]
    assert table[-1][-1] == pytest.approx(sum(phase["cost_with_spares"] for phase in data["phases"]), rel=0.007)


def test_phases_that_do_not_fit_the_first_page_are_in_the_cost_breakdown():
    page = case("growing")[2]
    assert [row[0] for row in rows(page, "phases")][-2:] == ["To 256 GPUs (3 phases)", "All phases"]
    assert all(f"To {gpus} GPUs" in part(page, "cost") for gpus in range(96, 257, 32))


def test_totals_at_the_users_prices_are_exact():
    estimated = design(gpus=16)
    listed = [{"part": line.part, "length_m": line.length_m, "price": line.unit_price + 1} for line in estimated.bom]
    parts = [line.part for line in estimated.bom if line.kind in ("module", "cable")]
    _, data, page = rendered(design(gpus=16, cabling={"allowed_parts": parts}, prices={"listed": listed}))
    totals = data["totals"]
    assert totals["prices"] == "price list"
    assert f"${round(totals['cost']) + round(totals['spares_cost']):,}" in rows(page, "phases")[0]


@every_shape
def test_the_tables_add_up_to_the_json(name):
    review, data, page = case(name)
    *shares, total = rows(part(page, "cost").partition("</table>")[0] + "</section>", "cost")
    for column in (3, 4, 5):
        assert sum(number(share[column]) for share in shares) == pytest.approx(number(total[column]))
    assert total[3] == f"about ${float(format(data['totals']['cost'], '.3g')):,.0f}"
    lines = [line for line in rows(page, "bom") if len(line) == 7]
    assert sum(number(line[6]) for line in lines) == pytest.approx(data["totals"]["cost"])
    gpu_rows = rows(page, "failures")[: len(data["failures"])]
    assert [(row[0], *(number(row[column]) for column in (1, 4, 7, 8))) for row in gpu_rows] == [
        (
            failure["kind"].replace("module", "transceiver"),
            failure["servers_affected"],
            failure["gpus_cut_off"],
            failure["bisection_lower_gbps"],
            failure["paths"],
        )
        for failure in data["failures"]
    ]
    links = sum(len(network.fabric.links) for network in review.design.networks.values())
    bars = re.findall(r'middle strong"[^>]*>([\d,]+)<', part(page, "lengths"))
    assert sum(number(row[1]) for row in rows(page, "lengths")) == sum(map(number, bars)) == links


def assert_all_is_drawn(built, page):
    for network, svg in zip(built.networks.values(), drawings(page), strict=False):
        assert sum(int(path.get("data-links")) for path in svg.iter("path")) == len(network.fabric.links)
        assert sum(int(box.get("data-devices")) for box in svg.iter("g")) == len(network.fabric.devices)


@every_shape
def test_collapsing_loses_no_device_and_no_link(name):
    review, _, page = case(name)
    assert_all_is_drawn(review.design, page)


def test_failed_parts_are_named_and_marked_where_they_stand():
    intact = design(gpus=256)
    rack = intact.floor.rack_of("server0032").name
    review, _, page = rendered(with_failures(intact, ["leaf001", "spine001", rack]))
    assert f"Failed: leaf001, spine001, {rack}" in page
    assert_all_is_drawn(intact, page)
    svg = drawings(page)[0]
    failed_boxes = [box.findtext("title").split()[0] for box in svg.iter("g") if box.get("class") == "box failed"]
    assert sorted(failed_boxes) == sorted(name for name in review.design.down_devices if "server" not in name)
    marked_lines = [path.findtext("title") for path in svg.iter("path") if path.get("class")]
    failed_links = sum(number(title.partition(";")[2]) for title in marked_lines)
    assert failed_links == len(intact.fabric.links) - len(review.design.fabric.links)
    marked_racks = {name: mark for mark, name in re.findall(r'class="(\w+)"><title>(\S+):', part(page, "floor"))}
    assert marked_racks == {intact.floor.rack_of(name).name: "degraded" for name in ("leaf001", "spine001")} | {
        rack: "failed"
    }


def test_failures_change_no_figure_of_power_or_cost():
    intact = design(gpus=256, frontend=True)
    _, before, intact_page = rendered(intact)
    _, after, page = rendered(with_failures(intact, ["spine001", intact.floor.rack_of("leaf001").name]))
    for key in ("power", "totals", "phases", "placement", "cabling"):
        assert after[key] == before[key]
    for section in ("cost", "bom", "elevations", "lengths"):
        assert part(page, section) == part(intact_page, section)
    assert re.findall(r"<title>.*? kW", part(page, "floor")) == re.findall(r"<title>.*? kW", part(intact_page, "floor"))


def test_what_is_collapsed_is_said():
    # 16-port switches make 8 pods of 8 leaves and 8 spines, under 32 cores.
    assert "Folded: pods 2 to 8, to a box for each tier." in case("three-tiers")[2]
    assert "Folded" not in case("inference-64")[2]


def test_in_a_rail_only_fabric_every_line_has_a_rail_and_each_rail_its_own_color():
    paths = list(drawings(case("rail-only")[2])[0].iter("path"))
    pairs = {(path.findtext("title").partition(", ")[2], path.get("stroke")) for path in paths}
    assert sorted(rail for rail, _ in pairs) == [f"rail {rail}" for rail in range(8)]
    assert len({color for _, color in pairs}) == 8


@every_shape
def test_every_rack_is_on_the_floor_with_its_power_and_in_an_elevation(name):
    _, data, page = case(name)
    shown = re.findall(r"<title>(\S+): ([\d.]+) of", part(page, "floor"))
    assert sorted(shown) == sorted((rack, f"{kw:.1f}") for rack, kw in data["power"]["rack_kw"].items())
    left_out = re.search(r"Not drawn: (\d+) rack", page)
    drawn = sum(map(int, re.findall(r'data-racks="(\d+)"', page)))
    assert drawn + (int(left_out[1]) if left_out else 0) == data["floor"]["racks"]


@every_shape
def test_every_rack_is_named_where_it_is_drawn(name):
    _, data, page = case(name)
    names = re.findall(r"</title><rect[^>]*>(?:<path[^>]*>)?<text[^>]*>([^< ]+)", part(page, "floor"))
    assert sorted(names) == sorted(data["power"]["rack_kw"])


def test_a_long_row_is_cut_into_sheets_and_halls_are_labeled():
    assert part(case("long-row")[2], "floor").count("m along the rows") == 2
    assert "<h3>Hall 2, 50 m from hall 1: " in case("two-halls")[2]


def test_rows_are_numbered_within_their_hall_as_the_racks_names_are():
    built = design(gpus=256, site={"halls": 2, "racks_per_row": 4})
    floor = part(rendered(built)[2], "floor")
    labeled = {}
    for row, markup in re.findall(r">row (\d+)</text>(.*?)(?=>row \d|</svg>)", floor, re.DOTALL):
        labeled |= dict.fromkeys(re.findall(r"<title>(H\d-R\d+-\d+):", markup), int(row))
    assert "H2-R02-01" in labeled
    assert labeled == {rack.name: int(rack.name.split("-")[1][1:]) for rack in built.floor.racks}


@pytest.mark.parametrize("name", ["two-halls", "rail-only", "two-planes", "four-planes"])
def test_what_a_job_loses_follows_from_the_links_that_a_gpu_has(name):
    review, data, page = case(name)
    server_links = sum(link.a_device == "server0001" for link in review.design.fabric.iter_links())
    links_per_gpu = server_links // 8
    (leaf,) = (failure for failure in data["failures"] if failure["kind"] == "leaf")
    for section in ("risks", "failures"):
        words = text(part(page, section))
        assert ("loses each affected server whole" in words) == (leaf["gpus_cut_off"] > 0) == (links_per_gpu == 1)
        if links_per_gpu > 1:
            assert f"one of its {links_per_gpu} planes keeps {1 - 1 / links_per_gpu:.0%} of its rate" in words


def test_a_network_rack_says_what_it_holds():
    review, _, page = case("three-tiers")
    titles = dict(re.findall(r"<title>(\S+): (.*?)</title>", part(page, "floor")))
    for switch in review.design.fabric.switches:
        assert switch.role[:3] in titles[review.design.floor.rack_of(switch.name).name]


@pytest.mark.parametrize(("name", "planes"), [("two-planes", 2), ("four-planes", 4), ("rail-only", 8)])
def test_each_plane_has_a_frame_that_holds_its_switches_and_their_links(name, planes):
    review, _, page = case(name)
    fabric = review.design.fabric
    svg = drawings(page)[0]
    frames = [rect for rect in svg.iter("rect") if rect.get("class") == "plane"]
    assert len(frames) == planes

    def frame_at(x):
        (index,) = (
            i for i, rect in enumerate(frames) if 0 <= float(x) - float(rect.get("x")) <= float(rect.get("width"))
        )
        return index

    plane_by_name = {switch.name: switch.plane for switch in fabric.switches}
    for box in svg.iter("g"):
        for word in box.findtext("title").split():
            if word in plane_by_name:
                assert frame_at(re.search(r"[\d.]+", box.get("transform"))[0]) == plane_by_name[word]
    for path in svg.iter("path"):
        lower_x, upper_x = re.findall(r"[ML]([\d.]+)", path.get("d"))
        assert frame_at(lower_x) == frame_at(upper_x)


def test_each_mode_has_the_figure_that_simulate_gives():
    review, data, page = case("three-tiers")
    one_pair, configured, flowlet, spray = rows(page, "bandwidth")
    assert configured[0].endswith("this design")
    assert configured[3] == f"{data['delivered']['efficiency']['mean']:.1%}"
    for row, mode, queue_pairs in (one_pair, "ecmp", 1), (flowlet, "flowlet", 4), (spray, "spray", 4):
        result = Experiment(review.design, Scenario(load_balancing=mode, queue_pairs=queue_pairs, trials=3)).run()
        assert row[3:] == [f"{result.mean:.1%}", f"{result.median:.1%}", f"{result.slowest:.1%}", "3"]
    assert flowlet[1].startswith("what-if not known on generic")


def test_infiniband_is_never_hashed():
    modes = [row[0] for row in rows(case("gb300-1152-xdr")[2], "bandwidth")]
    assert modes == ["By destination", "Adaptive by packet this design"]


def test_a_mode_with_too_many_flows_is_left_out_and_says_so(monkeypatch):
    monkeypatch.setattr(load_balancing, "_MOST_FLOWS", 1500)
    review, _, _ = case("three-tiers")
    modes = rows(report_html(design_review_result(review)), "bandwidth")
    assert [len(row) for row in modes] == [7, 7, 3, 7]
    assert modes[2][2] == "Not run at this size: use simulate --load-balancing flowlet"


def test_a_waived_finding_shows_its_reason_and_all_user_text_is_escaped():
    marked = "x<script>\"'&</script>"
    catalog = {"switches": [{"id": "sn5600", "description": f"{marked} switch"}]}
    review = fabricdesign.review(design(gpus=16, catalog=catalog))
    error = Finding(rule="a-rule", severity=Severity.ERROR, subject=marked, message=marked, fix=marked)
    review.findings = error, replace(error, severity=Severity.NOTE, waiver=Waived(f"{marked} why", Severity.WARNING))
    page = report_html(design_review_result(review))
    assert "x<script" not in page
    assert f"{marked} switch" in text(part(page, "bom"))
    assert f"waived warning a-rule {marked} : {marked} Reason: {marked} why" in text(part(page, "findings"))
    assert '<p id="verdict" class="fail"><b>FAIL</b> 1 error, 1 waived</p>' in page


def test_the_same_design_gives_the_same_bytes():
    assert rendered(fabricdesign.load(BASE | SHAPES["two-halls"]))[2] == case("two-halls")[2]


@pytest.mark.slow
def test_the_largest_fabric_would_stay_under_5_mb():
    # The floor plan grows without limit, and spends most on a rack where each has a label, as here.
    _, data, page = case("three-tiers")
    floor_bytes = len(part(page, "floor").encode()) * 131_072 / data["size"]["gpus"]
    # So does the data of the drawings, though more slowly than the GPUs.
    explorer_data = re.search(r'id="explorer-data".*', rendered(design(gpus=4096))[2])[0]
    assert len(page.encode()) + floor_bytes + len(explorer_data) * 131_072 / 4096 < 5_000_000


def test_a_floor_with_one_server_to_a_rack_leaves_half_of_the_5_mb_to_the_rest():
    _, data, page = rendered(design(gpus=2048, site={"servers_per_rack": 1, "racks_per_row": 132}))
    sheets = "".join(re.findall(r"<figure.*?</figure>", part(page, "floor"), re.DOTALL))
    racks_at_131_072_gpus = 18_000
    assert len(sheets.encode()) / data["floor"]["racks"] * racks_at_131_072_gpus < 2_500_000


def test_a_rack_over_its_power_stays_so_when_parts_of_it_fail():
    intact = design(gpus=64)
    rack = intact.floor.rack_of("leaf001")
    limit_kw = intact.rack_power_w()[intact.floor.racks.index(rack)] / 1000 - 0.01
    racks = tuple(replace(each, power_kw=limit_kw) if each is rack else each for each in intact.floor.racks)
    overloaded = replace(intact, floor=replace(intact.floor, racks=racks))
    review = fabricdesign.review(with_failures(overloaded, ["leaf001"]))
    assert "rack-capacity" in {finding.rule for finding in review.findings}
