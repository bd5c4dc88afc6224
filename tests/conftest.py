import gc
import os
import sys
import weakref
from functools import cache

import pytest
import support
import typer.testing
from hypothesis import HealthCheck, settings
from support import NO_REFERENCE, REFERENCE, program

pytest_plugins = ["pytester"]

# As the command itself does.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000, 50, 100)

# Seeded, so that a run depends on the code alone.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def forbid_skip(report):
    """Fail a skipped test in CI, which has every outside validator, so that no check goes unrun unnoticed.

    The one skip that is allowed is for want of upstream's files, where the whole reference folder is absent.
    """
    if not report.skipped or not os.environ.get("FABRICDESIGN_NO_SKIPS"):
        return report
    if NO_REFERENCE in str(report.longrepr) and not REFERENCE.exists():
        return report
    report.outcome = "failed"
    report.longrepr = f"skipped where no test may be: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip((yield))


def pytest_itemcollected(item):
    """Mark as slow every test that drives a browser, and every case of a sweep but its first."""
    drives_browser = "browser" in getattr(item, "fixturenames", ())
    is_later_case = item.get_closest_marker("sweep") and any(item.callspec.indices.values())
    if drives_browser or is_later_case:
        item.add_marker(pytest.mark.slow)


def pytest_collection_modifyitems(items):
    """Start with the packet engine, so that one worker has compiled it into numba's cache before another needs it."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/simulation/packets/"))


def pytest_collection_finish():
    """Keep the collector from walking the modules and the thousands of tests, which live as long as the run."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _no_progress():
    """Whether a step takes a second depends on the machine, and standard error must not."""
    from fabricdesign.cli import progress

    progress._QUIET_S = 3600


@pytest.fixture(autouse=True, scope="session")
def _one_command_tree():
    """Typer's runner would build every command anew for each of thousands of runs."""
    typer.testing._get_command = cache(typer.testing._get_command)


@pytest.fixture(autouse=True)
def _no_shared_designs_under_patches(request):
    """A test that may patch the product builds its own designs, and leaves none for other tests."""
    if "monkeypatch" in request.fixturenames:
        request.getfixturevalue("monkeypatch").setattr(support, "shared_design", support.shared_design.__wrapped__)


@pytest.fixture(autouse=True)
def _no_dying_modules(request):
    """pyavd's Jinja loaders leave weak proxies in sys.modules, and Hypothesis fails if one dies during its scan."""
    is_fuzzed = getattr(request.function, "is_hypothesis_test", False)
    if is_fuzzed and any(type(module) in weakref.ProxyTypes for module in list(sys.modules.values())):
        gc.collect()


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, driven by Playwright."""
    binary = program("chromium", "chromium")
    sync_api = pytest.importorskip("playwright.sync_api")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=binary, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A browser's tab. A script that throws in it fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(60_000)
    tab = context.new_page()
    script_errors = []
    tab.on("pageerror", lambda error: script_errors.append(error))
    yield tab
    context.close()
    assert script_errors == []
