"""Compiles an intent into a `Design`. `stages.py` runs the stages in order, and is the place to start reading."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from fabricdesign.compiler.fixes import tried_fixes
from fabricdesign.compiler.growth import cut_to_present_size
from fabricdesign.compiler.other_placement import advising_cheapest
from fabricdesign.compiler.stages import compile_spec, size_gpu_fabric, size_networks
from fabricdesign.compiler.steering import steered
from fabricdesign.compiler.stored import is_bundle, read_bundle
from fabricdesign.files import Document
from fabricdesign.intent import IntentInput, Spec, load_spec
from fabricdesign.model import Design

__all__ = [
    "baseline_of",
    "compile_intent",
    "is_bundle",
    "load",
    "load_announcing",
    "size_gpu_fabric",
    "size_networks",
    "steered",
    "tried_fixes",
]


def baseline_of(spec: Spec) -> Design | None:
    """Read the bundle that the intent names as its baseline, if it names one."""
    if spec.baseline is None:
        return None
    return read_bundle(spec.baseline)


def load(intent: IntentInput) -> Design:
    """Builds the design for an intent, given as the path of a YAML or JSON file, or as a dict.

    Given a bundle's folder or manifest, reads the design that it holds. Raises `IntentError` if the intent or the
    bundle is bad, or if no fabric satisfies the intent.
    """
    return load_announcing(intent, on_spec=lambda _: None)


def load_announcing(intent: IntentInput, on_spec: Callable[[Spec], None]) -> Design:
    """Do what `load` does, and hand an intent's spec to `on_spec` before the stages run."""
    if not isinstance(intent, Mapping | Document) and is_bundle(Path(intent)):
        return read_bundle(Path(intent))
    with tried_fixes(intent):
        spec = load_spec(intent)
        on_spec(spec)
        return _design_for(spec)


def compile_intent(intent: IntentInput) -> Design:
    """Build an intent's design. A refusal comes at once, with no search for fixes."""
    return _design_for(load_spec(intent))


def _design_for(spec: Spec) -> Design:
    baseline = baseline_of(spec)
    with advising_cheapest(spec, baseline):
        design = compile_spec(steered(spec, baseline), baseline)
    if spec.servers < spec.fabric.servers:
        design = cut_to_present_size(design)
    if spec.templates:
        from fabricdesign.configs.switch_files import try_user_templates

        try_user_templates(design)
    return design
