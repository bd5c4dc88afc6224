"""The `init` command: writes a starter intent, or a copy of an example design."""

from __future__ import annotations

import errno
import shlex
import sys
from pathlib import Path

from fabricdesign.errors import InputError, suggest
from fabricdesign.records import dataclass
from fabricdesign.resources import shipped_folder

_OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CHOOSE_ONE = "name one of those below"


class _UnknownExampleError(InputError):
    """An example's name is missing or wrong. The message ends with a line for each example."""

    def __str__(self) -> str:
        examples = example_summaries()
        width = max(map(len, examples))
        lines = [f"  {name:{width}}  {summary}" for name, summary in examples.items()]
        return "\n".join([super().__str__(), "", "Examples", *lines])


@dataclass(frozen=True, kw_only=True)
class InitResult:
    """A new intent, and where it was written."""

    text: str
    """The intent, as YAML."""
    path: Path | None
    """The file that was created, or None where the intent is to be printed."""


def start_intent(path: Path | None, *, example: str | None = None) -> InitResult:
    """Take the starter intent or the named example, and write it to `path` if there is one."""
    text = _source_file(example).read_text(encoding="utf-8")
    if path is not None:
        try:
            _create(path, text)
        except OSError as error:
            if error.errno in _OUT_OF_SPACE:
                fix = "free some space, or write it elsewhere"
            else:
                fix = "name a new file, in a folder that exists"
            raise InputError.at((), f"can't be created: {error.strerror}", fix, str(path)) from None
    return InitResult(text=text, path=path)


def _source_file(example: str | None) -> Path:
    if example is None:
        return shipped_folder("templates") / "starter.yaml"
    examples = _example_files()
    if not example:
        raise _UnknownExampleError.at((), "--example needs a name", _CHOOSE_ONE)
    if example not in examples:
        fix = suggest(example, examples, otherwise=_CHOOSE_ONE)
        raise _UnknownExampleError.at((), f"there is no example named '{example}'", fix)
    return examples[example]


def example_summaries() -> dict[str, str]:
    """Describe each example in a sentence, by its name."""
    return {name: _summary(file) for name, file in _example_files().items()}


def _example_files() -> dict[str, Path]:
    files = sorted(shipped_folder("designs").glob("*.yaml"), key=lambda file: file.stem)
    return {file.stem: file for file in files}


def _summary(example: Path) -> str:
    """Take the first sentence of the comment with which every example starts."""
    first_line = example.read_text(encoding="utf-8").partition("\n")[0]
    return first_line.removeprefix("# ").partition(". ")[0].removesuffix(".")


def _create(path: Path, text: str) -> None:
    """Write the file whole or not at all, and never over one that exists."""
    file = path.open("x", encoding="utf-8")
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def print_init(result: InitResult) -> None:
    if result.path is None:
        sys.stdout.write(result.text)
    else:
        print(f"Wrote {result.path}. Next: fabricdesign review {shlex.quote(str(result.path))}")
