"""How report.html lays out and prints, in headless Chromium."""

import re

import pytest
from support import ROOT, design
from support.browser import chromium, measured, report

import fabricdesign

LAYOUT = """page => {
    const root = page.documentElement, box = element => element.getBoundingClientRect();
    const all = selector => [...page.querySelectorAll(selector)];
    const sticksOut = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
    const isInside = (inner, outer) =>
        !sticksOut(inner, outer) && inner.top > outer.top - 1 && inner.bottom < outer.bottom + 1;
    return {
        overflow: root.scrollWidth - root.clientWidth,
        scrolling_tables: all('.table').filter(table => table.scrollWidth > table.clientWidth).length,
        bottoms: ['#verdict', '#tiles', '#summary'].map(selector => box(page.querySelector(selector)).bottom),
        stray_text: [
            ...all('svg text').filter(text => sticksOut(box(text), box(text.ownerSVGElement))),
            ...all('.sheet g g text').filter(text => !isInside(box(text), box(text.parentElement.children[1]))),
            ...all('.tiles a > *').filter(text => sticksOut(box(text), box(text.parentElement))),
        ].map(text => text.textContent),
    };
}"""
LAPTOP = (1280, 720)
PHONE = (390, 800)
PRINTED = [(1039, 710), (972, 732)]
"""What the page's margins leave of A4 and of Letter, in CSS pixels."""
CROWDED = {
    "gpus": 64,
    "transport": "infiniband",
    "topology": {"grow_to": 256},
    "frontend": {"storage": {"nodes": 2}, "border": {"routers": 2}},
    "management": True,
    "cabling": {"structured": "racks"},
    "prices": {"currency": "JPY", "per_usd": 150},
    "requirements": {"budget": "1M", "max_power_kw": 1, "max_latency_us": 1},
    "site": {"halls": 2, "phases": [{"gpus": gpus} for gpus in range(64, 257, 32)]},
}
"""A design with as much on its first page as there can be."""


@pytest.fixture(scope="module")
def pages():
    shipped = (fabricdesign.load(ROOT / "designs" / f"{name}.yaml") for name in ("inference-64", "existing-site-96"))
    return [
        report(design(gpus=512, switch={"ports": 16, "speed": "400G"})),
        *map(report, shipped),
        report(design(**CROWDED)),
    ]


@pytest.fixture(scope="module")
def layouts(pages):
    found = measured([(page, *screen) for screen in (LAPTOP, PHONE) for page in pages], LAYOUT)
    return {LAPTOP: found[: len(pages)], PHONE: found[len(pages) :]}


@pytest.mark.slow
def test_nothing_overflows_sideways(layouts):
    assert [layout["overflow"] for layout in layouts[LAPTOP] + layouts[PHONE]] == [0] * 8
    assert [(layout["scrolling_tables"], layout["stray_text"]) for layout in layouts[LAPTOP]] == [(0, [])] * 4


def test_the_first_screen_holds_the_whole_first_page(layouts):
    for layout in layouts[LAPTOP]:
        verdict, tiles, summary = layout["bottoms"]
        assert 0 < verdict < tiles < summary <= LAPTOP[1]


def test_the_first_page_fits_a4_and_letter(pages):
    as_printed = pages[-1].replace("@media print", "@media all")
    for layout, (_, height) in zip(measured([(as_printed, *paper) for paper in PRINTED], LAYOUT), PRINTED, strict=True):
        assert layout["overflow"] == 0
        assert layout["bottoms"][-1] <= height


def test_it_prints_on_a_few_landscape_pages(pages, tmp_path):
    chromium(pages[0], f"--print-to-pdf={tmp_path / 'report.pdf'}", "--no-pdf-header-footer")
    sheets = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", (tmp_path / "report.pdf").read_bytes())
    assert 4 <= len(sheets) <= 14
    assert all(float(width) > float(height) for width, height in sheets)
