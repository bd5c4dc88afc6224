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
    return {
        overflow: root.scrollWidth - root.clientWidth,
        scrolling_tables: all('.table').filter(table => table.scrollWidth > table.clientWidth).length,
        bottoms: ['#verdict', '#tiles', '#findings'].map(selector => box(page.querySelector(selector)).bottom),
        stray_text: [
            ...all('svg text').filter(text => sticksOut(box(text), box(text.ownerSVGElement))),
            ...all('#tiles a > *').filter(text => sticksOut(box(text), box(text.parentElement))),
        ].map(text => text.textContent),
    };
}"""
LAPTOP = (1280, 720)
PHONE = (390, 800)


@pytest.fixture(scope="module")
def pages():
    shipped = (fabricdesign.load(ROOT / "designs" / f"{name}.yaml") for name in ("inference-64", "existing-site-96"))
    return [report(design(gpus=512, switch={"ports": 16, "speed": "400G"})), *map(report, shipped)]


@pytest.fixture(scope="module")
def layouts(pages):
    found = measured([(page, *screen) for screen in (LAPTOP, PHONE) for page in pages], LAYOUT)
    return {LAPTOP: found[: len(pages)], PHONE: found[len(pages) :]}


def test_nothing_overflows_sideways(layouts):
    assert [layout["overflow"] for layout in layouts[LAPTOP] + layouts[PHONE]] == [0] * 6
    assert [(layout["scrolling_tables"], layout["stray_text"]) for layout in layouts[LAPTOP]] == [(0, [])] * 3


def test_the_first_screen_holds_the_verdict_the_tiles_and_the_findings(layouts):
    for layout in layouts[LAPTOP]:
        verdict, tiles, findings = layout["bottoms"]
        assert 0 < verdict < tiles < findings <= LAPTOP[1]


def test_it_prints_on_a_few_landscape_pages(pages, tmp_path):
    chromium(pages[0], f"--print-to-pdf={tmp_path / 'report.pdf'}", "--no-pdf-header-footer")
    sheets = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", (tmp_path / "report.pdf").read_bytes())
    assert 4 <= len(sheets) <= 12
    assert all(float(width) > float(height) for width, height in sheets)
