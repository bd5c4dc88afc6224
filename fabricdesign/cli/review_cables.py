"""`review --cables`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fabricdesign.cli.exit_status import FINDINGS
from fabricdesign.cli.options import print_json
from fabricdesign.cli.progress import progress
from fabricdesign.errors import InputError

if TYPE_CHECKING:
    from fabricdesign.importers import ImportOptions


def review_cables(
    files: Sequence[Path],
    options: ImportOptions,
    network: str | None,
    hosts: Sequence[str],
    fail: Sequence[str],
    strict: bool,
    verbose: bool,
    form: str,
) -> int:
    """Returns the exit status."""
    from fabricdesign.existing import text
    from fabricdesign.existing.inference import infer
    from fabricdesign.existing.review import review_discovered
    from fabricdesign.importers import read_discovered_topology
    from fabricdesign.report import ci

    for_ci = form not in ("text", "json")
    try:
        with progress("reading") as step:
            inferred = infer(read_discovered_topology(files, options), network, hosts)
            step("reviewing")
            result = review_discovered(inferred, fail, strict=strict)
            data = text.survey_data(result, [file.name for file in files])
    except InputError as error:
        sys.stdout.write(ci.error_text(form, files[0], error) if for_ci else "")
        raise
    if for_ci:
        sys.stdout.write(ci.survey_text(form, result, data, files[0]))
    elif form == "json":
        print_json(data)
    else:
        text.print_survey_review(result, data, verbose)
    return 0 if result.passed else FINDINGS
