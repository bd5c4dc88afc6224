"""The `build` command: reviews a design, and writes its bundle if it passes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Annotated

from fabricdesign import checks, compiler
from fabricdesign.bundle.contents import bundle_files, manifest_head
from fabricdesign.bundle.head_start import HeadStart
from fabricdesign.bundle.kept_layout import refuse_moves_by_default
from fabricdesign.bundle.moves import BundleMoves, count_moves
from fabricdesign.bundle.swap import write_bundle
from fabricdesign.intent import IntentInput
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.design_result import DesignReviewResult
from fabricdesign.report.terminal import print_design_review
from fabricdesign.units import counted


@dataclass(frozen=True, kw_only=True)
class BuildResult:
    """A design's review, and where its bundle was written."""

    review: Annotated[DesignReviewResult, Json.INLINE]
    bundle: str | None
    """The bundle's folder, or null where nothing was written."""
    moved: BundleMoves | None = None
    """What moves against the bundle that was replaced. It is null where there was none, or its tables can't be read."""
    file_count: Annotated[int, Json.HIDDEN]
    has_baseline: Annotated[bool, Json.HIDDEN] = False


def build_bundle(
    intent: IntentInput,
    folder: Path,
    *,
    force: bool = False,
    strict: bool = False,
    on_step: Callable[[str], None] = lambda _: None,
) -> BuildResult:
    """Design, review and write. With `force`, write even if the review fails, over edits, and over an older layout."""
    with ExitStack() as stack:
        head_start = HeadStart(stack)
        design = compiler.load_announcing(intent, on_spec=head_start.on_other_placement)
        if not force:
            refuse_moves_by_default(design, folder)
        on_step("reviewing")
        head_start.on_worst_failures(design)
        review = checks.review(design, strict=strict)

        # The figures are worked out once, while other processes write their share of the files.
        review_result = cache(partial(head_start.review_result, review))
        if not review.passed and not force:
            return BuildResult(review=review_result(), bundle=None, file_count=0)
        on_step("writing the bundle")
        return _write(review, review_result, folder, force=force)


def _write(
    review: checks.Review, review_result: Callable[[], DesignReviewResult], folder: Path, *, force: bool
) -> BuildResult:
    design = review.design
    moved = None

    def compare(old_bundle: Path, new_bundle: Path) -> None:
        nonlocal moved
        moved = count_moves(old_bundle, new_bundle)

    file_count = write_bundle(
        folder,
        manifest_head(design),
        bundle_files(review, review_result),
        overwrite_edits=force,
        edits_taken_in=design.stored.tables_read if design.stored else None,
        on_replace=compare,
    )
    return BuildResult(
        review=review_result(),
        bundle=str(folder),
        moved=moved,
        file_count=file_count,
        has_baseline=design.stored is not None,
    )


def print_build(result: BuildResult, verbose: bool = False) -> None:
    print_design_review(result.review, verbose)
    if result.bundle is not None:
        print(f"\nBundle: {result.bundle} ({result.file_count:,} files)")
        if result.moved and (result.moved.devices or result.moved.links):
            print(_moves_text(result.moved, result.has_baseline))
    else:
        obstacles = "errors" if result.review.has_errors else "warnings"
        print(f"\nNothing was written: fix the {obstacles}, or pass --force.")


def _moves_text(moved: BundleMoves, has_baseline: bool) -> str:
    counts = f"{counted(moved.devices, 'device')} and {counted(moved.links, 'link')}"
    text = f"Against the bundle that it replaced, {counts} move."
    if has_baseline:
        return text
    return f"{text}\nIf that one stands, build its intent again, and name that bundle as `baseline:` to keep them."
