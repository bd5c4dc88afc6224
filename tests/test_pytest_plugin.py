import pytest
from support import design

import fabricdesign
from fabricdesign.checks import RULES

GOOD = "gpus: 64\noversubscription: 1:1\nlink_speed: 400G\ntopology: {min_spines: 2}\n"


@pytest.fixture(scope="module", autouse=True)
def _solvers_loaded():
    # pytester unloads what an inner run imported, and compiled modules can't be loaded twice.
    fabricdesign.review(design(gpus=64, topology={"min_spines": 2}))


@pytest.fixture
def folder(pytester):
    pytester.makefile(".yaml", good=GOOD, narrow=GOOD + "routing: {max_paths: 1}")
    return pytester


@pytest.mark.slow
def test_every_rule_runs_in_a_folder_with_no_tests(folder):
    result = folder.runpytest("--design", "good.yaml", "--design", "g*.yaml")
    result.assert_outcomes(passed=len(RULES))
    assert result.ret == pytest.ExitCode.OK


@pytest.mark.slow
def test_a_finding_fails_only_its_own_design(folder):
    result = folder.runpytest("--design", ".")
    outcomes = result.parseoutcomes()
    assert outcomes["passed"] + outcomes["failed"] == 2 * len(RULES)
    result.stdout.fnmatch_lines(["*max_paths*", "FAILED narrow.yaml::*"])
    result.stdout.no_fnmatch_line("FAILED good.yaml*")


@pytest.mark.slow
def test_a_bad_intent_fails_with_its_place(folder):
    folder.makefile(".yaml", bad=GOOD.replace("400G", "fast"))
    result = folder.runpytest("--design", "bad.yaml")
    result.assert_outcomes(failed=len(RULES))
    result.stdout.fnmatch_lines(["*bad.yaml:3:13: link_speed: *"])


def test_a_warning_is_shown_and_passes(folder):
    folder.makefile(".yaml", part=GOOD + "tenants: [{name: a, servers: 1-4}]")
    result = folder.runpytest("--design", "part.yaml", "-k", "tenant-coverage")
    result.assert_outcomes(passed=1, deselected=len(RULES) - 1)
    result.stdout.fnmatch_lines(["*part.yaml:5: DesignWarning*"])


def test_a_pattern_that_matches_nothing_is_an_error(folder):
    assert folder.runpytest("--design", "designs/*.yaml").ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.slow
def test_the_design_fixture_gives_each_design(folder):
    folder.makepyfile("def test_mine(design): assert design.intent.routing.max_paths == 'auto'")
    result = folder.runpytest("--design", "*.yaml", "-k", "test_mine")
    result.assert_outcomes(passed=1, failed=1, deselected=2 * len(RULES))
    result.stdout.fnmatch_lines(["FAILED *test_mine?narrow.yaml?*"])


@pytest.mark.slow
def test_xdist_runs_every_rule_once(folder):
    folder.runpytest_subprocess("--design", "good.yaml", "-n", "2").assert_outcomes(passed=len(RULES))


@pytest.mark.slow
def test_without_the_option_nothing_heavy_is_imported(folder):
    folder.makepyfile("""
        import sys

        def test_light():
            assert "fabricdesign.pytest_plugin" in sys.modules
            assert not {"numpy", "pydantic", "ortools", "networkx", "jinja2", "netaddr", "typer"} & set(sys.modules)

        def test_needs_a_design(design):
            raise AssertionError
    """)
    folder.runpytest_subprocess().assert_outcomes(passed=1, skipped=1)
