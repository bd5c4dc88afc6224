"""The pages of `simulate --packets --html` and `tune --html`."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from support import intent_file, run

from fabricdesign.simulate.command import simulate
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.page.simulation import simulation_html
from fabricdesign.simulation import Scenario

SMALL = {"gpus": 12, "server": {"gpus": 1}, "topology": {"servers_per_leaf": 4, "uplinks_per_leaf": 4}}
TUNING = (
    "--size",
    "1MiB",
    "--duration",
    "1ms",
    "--trials",
    2,
    "--ecn",
    "none",
    "--queue-pairs",
    4,
    "--nic-model",
    "nvidia,paper",
)


def page(folder, command, *arguments, **keys):
    path = folder / "page.html"
    result = run(command, intent_file(folder, **SMALL | keys), *arguments, "--html", path, "--format", "json")
    assert result.exit_code == 0, result.output
    return path.read_text(encoding="utf-8"), json.loads(result.stdout)


def charts(html, title):
    drawings = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", html, re.DOTALL)]
    return [drawing for drawing in drawings if drawing.get("aria-label", "").startswith(title)]


def read_off(chart, heights):
    """Read heights as a person would, against the labels of the vertical axis."""
    labels = chart.findall("text[@class='label end']")[::-1]
    label_heights = [float(label.get("y")) for label in labels]
    if "log scale" not in chart.get("aria-label"):
        return np.interp(heights, label_heights, [float(label.text.replace(",", "")) for label in labels])
    exponents = [np.log10(float(label.text[:-3])) + {"KB": 3, "MB": 6}[label.text[-2:]] for label in labels]
    return 10 ** np.interp(heights, label_heights, exponents)


def curve(chart):
    return read_off(chart, [float(point.split(",")[1]) for point in chart.find("polyline").get("points").split()])


def test_the_charts_of_an_incast_show_its_figures(tmp_path):
    html, result = page(tmp_path, "simulate", "--packets", "--traffic", "incast", "--duration", "2ms")
    (queue,) = charts(html, "Longest queue")
    assert curve(queue).max() == pytest.approx(result["packets"]["peak_queue_bytes"], rel=0.01)
    top = float(queue.find("rect").get("y"))
    bottom = top + float(queue.find("rect").get("height"))
    assert read_off(queue, [bottom, top]) == pytest.approx([150_000, 1_500_000], rel=0.01)
    (rate,) = charts(html, "Delivered, Gb/s")
    assert curve(rate).mean() == pytest.approx(400 * result["packets"]["delivered"]["mean"], rel=0.02)
    (pauses,) = charts(html, "Paused ports")
    assert curve(pauses).any() == bool(result["packets"]["pauses"])


def test_an_incast_shows_where_pfc_starts_and_what_bystanders_get(tmp_path):
    options = ("--packets", "--traffic", "incast", "--senders", 4, "--duration", "4ms", "--nic-model", "none")
    html, result = page(tmp_path, "simulate", *options)
    (queue,) = charts(html, "Longest queue")
    height = float(re.search(r" ([\d.]+)H", queue.find("path[@class='pfc']").get("d"))[1])
    # Under PFC alone, the queue grows until the pauses stop it.
    assert read_off(queue, height) == pytest.approx(result["packets"]["peak_queue_bytes"], rel=0.1)
    (rate,) = charts(html, "Bystanders")
    gbps = curve(rate)
    scale = 1000 if "Tb/s" in rate.get("aria-label") else 1
    expected_gbps = sum(group["gbps"] * group["pairs"] for group in result["packets"]["bystanders"])
    assert scale * gbps[len(gbps) // 2 :].mean() == pytest.approx(expected_gbps, rel=0.05)


def test_infiniband_has_credits_and_no_thresholds(tmp_path):
    html, _ = page(tmp_path, "simulate", "--packets", "--duration", "100us", transport="infiniband")
    assert len(charts(html, "Ports out of credits")) == 1
    assert "ECN thresholds" not in html
    assert "PFC starts" not in html


def test_a_tuning_draws_each_row_and_both_settings_under_each_model(tmp_path):
    html, result = page(tmp_path, "tune", *TUNING, "--pick", 2)
    for model, chart in enumerate(charts(html, "Completion time, us")):
        points = {circle.findtext("title"): float(circle.get("cy")) for circle in chart.findall("circle[title]")}
        for row in result["settings"]:
            drawn_us = read_off(chart, points[f"Row {row['row']}"])
            assert drawn_us == pytest.approx(row["outcomes"][model]["completion_us"], rel=0.01)
    assert model == 1
    # Three patterns under two models, each with the present and the picked setting.
    assert [len(chart.findall("polyline")) for chart in charts(html, "Longest queue")] == [2] * 6
    assert "congestion_control: none" in html
    assert not re.search(r"<script|<link|<img|src=|href=|url\(", html)


def test_users_text_stays_text(tmp_path):
    result = simulate(intent_file(tmp_path, **SMALL), Scenario(), packets=PacketOptions(duration_ns=20_000))
    html = simulation_html(replace(result, name="<b>R&D", packets=replace(result.packets, notes=("a `<u>part`",))))
    assert "&lt;b&gt;R&amp;D" in html
    assert "A <code>&lt;u&gt;part</code>." in html
    assert not re.search("<b>R|<u>", html)


def test_a_page_replaces_only_an_earlier_one(tmp_path):
    first, _ = page(tmp_path, "simulate", "--packets", "--duration", "20us")
    assert page(tmp_path, "simulate", "--packets", "--duration", "40us")[0] != first
    intent = tmp_path / "intent.yaml"
    before = intent.read_bytes()
    for path, words in ((intent, "is there already"), (tmp_path / "no" / "a.html", "can't be written"), (tmp_path, "")):
        result = run("tune", intent, "--html", path)
        assert result.exit_code == 2
        assert words in result.stderr
    assert intent.read_bytes() == before
    assert "add --packets" in run("simulate", intent, "--html", tmp_path / "b.html").stderr
