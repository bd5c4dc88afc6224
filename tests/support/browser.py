"""Headless Chromium on a page of ours. Run as a module, it renews the live review's picture in the docs."""

import html
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import yaml

import fabricdesign
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.html import report_html
from support import BASE, ROOT, program
from support.live_server import live_server, settled

_QUIET = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


def chromium(page, *flags):
    """Open the page in Chromium, and return what Chromium prints."""
    binary = program("chromium", "chromium")
    # Chromium won't start its sandbox as root.
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = Path(folder, "page.html")
        file.write_text(page, encoding="utf-8")
        command = [binary, *_QUIET, *as_root, f"--user-data-dir={folder}/profile", *flags, file.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout


def measured(views, function):
    """Call a JavaScript function on the document of each page, width and height. One browser shows them all."""
    frames = "".join(
        f'<iframe width="{width}" height="{height}" srcdoc="{html.escape(page)}"></iframe>'
        for page, width, height in views
    )
    results = f"[...document.querySelectorAll('iframe')].map(frame => ({function})(frame.contentDocument))"
    script = f"<script>onload = () => {{ document.body.textContent = JSON.stringify({results}) }}</script>"
    dom = chromium(f'<!DOCTYPE html><meta charset="utf-8">{script}<body>{frames}</body>', "--dump-dom")
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))


def report(design):
    return report_html(design_review_result(fabricdesign.review(design)))


def photograph_live_review():
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        intent = Path(folder, "intent.yaml")
        intent.write_text(yaml.safe_dump(BASE, sort_keys=False).replace("'", ""))
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 806})
        with live_server(intent) as server:
            page.goto(server.url)
            settled(page)
            page.screenshot(path=ROOT / "docs" / "serve.png")


if __name__ == "__main__":
    photograph_live_review()
