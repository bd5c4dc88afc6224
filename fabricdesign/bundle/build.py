"""The `build` command: reviews a design, and writes its bundle if it passes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fabricdesign import checks, compiler
from fabricdesign.bundle.contents import bundle_files, manifest_head
from fabricdesign.bundle.swap import write_bundle
from fabricdesign.output.json_text import Json
from fabricdesign.report.design_result import DesignReviewResult, design_review_result
from fabricdesign.report.terminal import print_design_review


@dataclass(frozen=True, kw_only=True)
class BuildResult:
    """A design's review, and where its bundle was written."""

    review: Annotated[DesignReviewResult, Json.INLINE]
    bundle: str | None
    """The bundle's folder, or null where nothing was written."""
    file_count: Annotated[int, Json.HIDDEN]


def build_bundle(
    intent: Path,
    folder: Path,
    *,
    force: bool = False,
    strict: bool = False,
    on_step: Callable[[str], None] = lambda _: None,
) -> BuildResult:
    """Design, review and write. With `force`, write even if the review fails, and over files that were edited."""
    design = compiler.load(intent)
    on_step("reviewing")
    review = checks.review(design, strict=strict)
    if not review.passed and not force:
        return BuildResult(review=design_review_result(review), bundle=None, file_count=0)

    on_step("writing the bundle")
    file_count = write_bundle(folder, manifest_head(design), bundle_files(review), overwrite_edits=force)
    # The figures were worked out, and kept, while other processes wrote their share of the files.
    return BuildResult(review=design_review_result(review), bundle=str(folder), file_count=file_count)


def print_build(result: BuildResult, verbose: bool = False) -> None:
    print_design_review(result.review, verbose)
    if result.bundle is not None:
        print(f"\nBundle: {result.bundle} ({result.file_count:,} files)")
    else:
        obstacles = "errors" if result.review.has_errors else "warnings"
        print(f"\nNothing was written: fix the {obstacles}, or pass --force.")
