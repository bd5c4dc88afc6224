"""Builds a refused intent with some keys changed, and keeps the work within bounds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fabricdesign.catalog.fit import can_join
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.compiler import baseline_of
from fabricdesign.compiler.cabling.diagnosis import media_suspects
from fabricdesign.compiler.fixes.edits import edited
from fabricdesign.compiler.stages import compile_spec, follows_formulas, size_networks
from fabricdesign.compiler.steering import steered
from fabricdesign.errors import Conflict, Edit, Edits, InputError, IntentError, Problem
from fabricdesign.files import Document
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.load import resolve_document
from fabricdesign.records import dataclass

MOST_GPUS_TO_BUILD = 4096
"""A larger cluster is only sized, and its ports checked against the optics, where that tells as much."""
_MOST_TRIALS = 500
_MOST_SIZINGS = 60
_MOST_BUILDS = 8


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What became of a changed intent."""

    works: bool = False
    problems: tuple[Problem, ...] = ()
    """These are the reasons why it is refused. There are none where it was not tried."""
    is_what_if: bool = False
    """Whether it resolves to generic hardware that the intent does not ask for."""


class Trials:
    """Tries changes to one intent, each once, until a fixed amount of work is spent."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._outcomes: dict[frozenset[Edit], Outcome] = {}
        self._sizings = 0
        self._builds = 0

    def data(self, edits: Edits) -> Any:
        """Give the intent's data with these changes."""
        data = self._document.data
        for edit in edits:
            data = edited(data, edit.key, edit.value)
        return data

    def outcome(self, edits: Edits, *, with_what_ifs: bool) -> Outcome:
        """Try these changes. Unless `with_what_ifs`, those that bring generic hardware are not built."""
        known = self._outcomes.get(frozenset(edits))
        if known and not (with_what_ifs and known.is_what_if):
            return known
        if len(self._outcomes) >= _MOST_TRIALS:
            return Outcome()
        try:
            spec = resolve_document(replace(self._document, data=self.data(edits)))
            if _has_unasked_generic_parts(spec) and not with_what_ifs:
                outcome = Outcome(is_what_if=True)
            else:
                outcome = Outcome(works=self._builds_whole(spec))
        except InputError as error:
            outcome = Outcome(problems=error.problems)
        self._outcomes[frozenset(edits)] = outcome
        return outcome

    def _builds_whole(self, spec: Spec) -> bool:
        """Run the cheap checks first, and raise what refuses the spec. Return False if no more work may be done."""
        for network in _networks(spec):
            _refuse_unjoined(spec, network, tiers=1)
        if spec.baseline is None and follows_formulas(spec, None):
            self._sizings += 1
            if self._sizings > _MOST_SIZINGS:
                return False
            for sizing in size_networks(spec).values():
                _refuse_unjoined(spec, sizing.spec, (sizing.full or sizing).shape.tiers)
            full_gpus = spec.fabric.servers * spec.fabric.host.server.gpus
            if full_gpus > MOST_GPUS_TO_BUILD and "cabling" not in self._document.data:
                return True
        self._builds += 1
        if self._builds > _MOST_BUILDS:
            return False
        baseline = baseline_of(spec)
        compile_spec(steered(spec, baseline), baseline)
        return True


def _networks(spec: Spec) -> Iterator[FabricSpec]:
    """Yield the networks whose hosts are joined by optics. Those of the management network use twisted pair."""
    yield spec.fabric
    if spec.frontend:
        yield spec.frontend


def _refuse_unjoined(spec: Spec, network: FabricSpec, tiers: int) -> None:
    """Refuse a network in whose lowest tiers no optics join some ports. It takes no floor plan to see that."""
    links = [(network.leaf.up, network.spine.down), (network.spine.up, network.core.down)][: tiers - 1]
    if network.network != "management":
        links.append((network.host.mode, network.leaf.down))
    if not all(can_join(spec.catalog, lower, upper, network.protocol) for lower, upper in links):
        key = network.key("switch")
        raise IntentError(Conflict(key, "no optics join its ports", "", suspects=media_suspects(network)))


def _has_unasked_generic_parts(spec: Spec) -> bool:
    if "server" in spec.assumed and spec.fabric.host.server.id.startswith(GENERIC_PREFIX):
        return True
    tiers = [tier for network in _networks(spec) for tier in network.tiers]
    return any(tier.is_default and tier.switch.id.startswith(GENERIC_PREFIX) for tier in tiers)
