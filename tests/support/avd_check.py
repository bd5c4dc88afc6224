"""Checks an EOS config against what Arista's pyavd renders from a structured config of the same switch."""

from dataclasses import dataclass

import pytest

from support.readers.eos import tree


@dataclass(frozen=True, kw_only=True)
class AvdComparison:
    """The lines that only one side has. Each is given with the lines above it, as `router bgp 1 > vrf red`."""

    only_ours: set[str]
    only_pyavds: set[str]


def compare_with_pyavd(structured_config, text):
    """Have pyavd validate and render a structured config, and compare the result with our text, in any order."""
    pyavd = pytest.importorskip("pyavd")
    validation = pyavd.validate_structured_config(structured_config)
    assert validation.validated_data is not None, validation.validation_result.violations
    assert not validation.validation_result.violations
    assert not validation.validation_result.deprecations
    theirs = set(_nested_lines(tree(pyavd.get_device_config(validation.validated_data))))
    ours = set(_nested_lines(tree(text)))
    return AvdComparison(only_ours=ours - theirs, only_pyavds=theirs - ours)


def _nested_lines(block, above=""):
    for line, below in block.items():
        yield above + line
        yield from _nested_lines(below, f"{above}{line} > ")
