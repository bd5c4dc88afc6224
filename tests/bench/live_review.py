"""How long an edit at about 1,024 GPUs takes to show in the page of `serve`, as a ratio to importing the libraries."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from commands import ROOT, measured
from media import LIBRARIES
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(ROOT / "tests"))
from support.live_server import live_server, settled

THREE_LINES = "gpus: 1024\noversubscription: 1:1\nlink_speed: 400G\n"
# No design comes twice, and each changes one thing in the three lines.
EDITS = {
    "1,008 GPUs": THREE_LINES.replace("1024", "1008"),
    "2:1": THREE_LINES.replace("1:1", "2:1"),
    "3:1": THREE_LINES.replace("1:1", "3:1"),
    "200G": THREE_LINES.replace("400G", "200G"),
    "800G": THREE_LINES.replace("400G", "800G"),
    "Another server": THREE_LINES + "server: dgx-b200\n",
    "Another switch": THREE_LINES + "switch: 7060x6-64pe\n",
    "InfiniBand": THREE_LINES + "transport: infiniband\n",
    "Top of rack": THREE_LINES + "topology: {style: tor}\n",
}
# From the keystroke's event until the frame with the new report has been drawn.
TIMED_EDIT = """text => new Promise(resolve => {
    const review = document.getElementById("review");
    const editor = document.getElementById("text");
    const start = performance.now();
    new MutationObserver((_, observer) => {
        if (review.ariaBusy === "true") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    }).observe(review, {attributeFilter: ["aria-busy"]});
    editor.value = text;
    editor.dispatchEvent(new Event("input"));
})"""
PAUSE_MS = 500


def edit_times_s(intent):
    with live_server(intent) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.url)
        settled(page)
        times_s = {}
        for label, text in EDITS.items():
            page.wait_for_timeout(PAUSE_MS)
            times_s[label] = page.evaluate(TIMED_EDIT, text)
            if page.is_visible("#outdated"):
                sys.exit(f"{label} gave no design: {page.inner_text('#messages')}")
        return times_s


def main(intent):
    intent.write_text(THREE_LINES)
    import_s = min(measured("-c", LIBRARIES).wall_s for _ in range(5))
    runs = [edit_times_s(intent) for _ in range(3)]
    best_s = {label: min(run[label] for run in runs) for label in EDITS}
    best_s["Median"] = statistics.median(best_s.values())
    print(f"Importing takes {import_s:.2f} s.\n\n| Edit | Seconds | Ratio to importing |\n|---|---|---|")
    for label, time_s in best_s.items():
        print(f"| {label} | {time_s:.2f} | {time_s / import_s:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "intent.yaml"))
