"""`pytest --design 'designs/*.yaml'`: every rule as one test per design, and a `design` fixture for your own tests.

Without `--design` this imports nothing but pytest.
"""

from __future__ import annotations

import glob
import os
import warnings
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from fabricdesign import Design, Review

_INTENT_SUFFIXES = (".yaml", ".yml", ".json")


class DesignWarning(UserWarning):
    """A finding of severity `warning`."""


class _Intent:
    """One file, compiled at most once."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path, self.name = path, Path(os.path.relpath(path, root)).as_posix()

    @cached_property
    def _outcome(self) -> Design | str:
        import fabricdesign

        try:
            return fabricdesign.load(self.path)
        except fabricdesign.IntentError as error:
            return str(error)

    @property
    def design(self) -> Design:
        if isinstance(self._outcome, str):
            pytest.fail(self._outcome, pytrace=False)
        return self._outcome

    @cached_property
    def review(self) -> Review:
        import fabricdesign

        return fabricdesign.review(self.design)


_INTENTS = pytest.StashKey[list[_Intent]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fabricdesign").addoption(
        "--design",
        action="append",
        default=[],
        metavar="GLOB",
        help="intent files, or a folder of them, to check against every rule; may be repeated",
    )


def _matches(pattern: str, start: Path) -> list[Path]:
    found = [pattern] if (start / pattern).exists() else glob.glob(pattern, root_dir=start, recursive=True)  # noqa: PTH207
    paths = [start / name for name in sorted(found)]
    in_folders = [
        file for path in paths if path.is_dir() for file in sorted(path.iterdir()) if file.suffix in _INTENT_SUFFIXES
    ]
    return [path for path in (*paths, *in_folders) if path.is_file()]


def pytest_configure(config: pytest.Config) -> None:
    paths: dict[Path, None] = {}
    for pattern in config.getoption("design"):
        if not (found := _matches(pattern, config.invocation_params.dir)):
            raise pytest.UsageError(f"--design {pattern}: matches no file")
        paths |= dict.fromkeys(path.resolve() for path in found)
    config.stash[_INTENTS] = [_Intent(path, config.rootpath) for path in paths]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "_design_intent" in metafunc.fixturenames and (intents := metafunc.config.stash[_INTENTS]):
        metafunc.parametrize(
            "_design_intent", intents, ids=[intent.name for intent in intents], indirect=True, scope="session"
        )


@pytest.fixture(scope="session")
def _design_intent(request: pytest.FixtureRequest) -> _Intent:
    if not hasattr(request, "param"):
        pytest.skip("needs --design")
    return request.param  # type: ignore[no-any-return]


@pytest.fixture(scope="session")
def design(_design_intent: _Intent) -> Design:
    """Each design that `--design` names."""
    return _design_intent.design


class DesignFile(pytest.File):
    def __init__(self, *, intent: _Intent, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.intent = intent

    def collect(self) -> Iterator[RuleItem]:
        from fabricdesign.checks import RULES

        return (RuleItem.from_parent(self, name=name, intent=self.intent) for name in RULES)


class RuleItem(pytest.Item):
    def __init__(self, *, intent: _Intent, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.intent = intent

    def runtest(self) -> None:
        findings = [finding for finding in self.intent.review.findings if finding.rule == self.name]
        for finding in findings:
            if finding.severity == "warning":
                position = self.intent.design.spec.source.position(finding.key)
                warnings.warn_explicit(str(finding), DesignWarning, str(self.path), position.line if position else 1)
        if errors := [str(finding) for finding in findings if finding.severity == "error"]:
            pytest.fail("\n".join(errors), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.intent.name}: {self.name}"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """Adds the rule tests before `-k` and other plugins choose among the items."""
    for intent in session.config.stash[_INTENTS]:
        file = DesignFile.from_parent(session, path=intent.path, nodeid=intent.name, intent=intent)
        items.extend(session.genitems(file))
    return (yield)
