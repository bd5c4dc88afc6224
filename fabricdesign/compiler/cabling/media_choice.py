"""Solves for the intent's objective within its limits, and sets the result beside two simpler rules of choice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fabricdesign.compiler.cabling.allowed_parts import (
    CENTS,
    DECIWATTS,
    MediaRequirement,
    OwnedMedia,
    has_limits,
    objective_scale,
)
from fabricdesign.compiler.cabling.candidates import CageSetClass, MediaCandidates, total_without_limits
from fabricdesign.compiler.cabling.media_solution import MediaSolution, sole_optimum
from fabricdesign.errors import IntentError
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import MediaChoice
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div

if TYPE_CHECKING:
    from fabricdesign.compiler.cabling.solver import MediaModel, SolverOutcome

_MEDIA_BY_REACH = ("twisted pair", "DAC", "ACC", "AEC", "AOC", "multi-mode", "single-mode")
_DECIWATTS_PER_KW = 1000 * DECIWATTS
# Efforts are in CP-SAT's deterministic time, in which one unit is a few seconds.
_EFFORT = 3.0
_PROOF_EFFORT = 0.1
_SIMPLE_RULE_EFFORT = 0.1
_LAST_RESORT_EFFORT = 20.0
_GOOD_ENOUGH_GAP = 0.009
_LAST_RESORT_GAP = 0.01


def solve_media(candidates: MediaCandidates) -> tuple[MediaSolution, MediaChoice]:
    """Find the best media, as counts and as a summary, or raise an `IntentError` if none keep to the limits."""
    policy = candidates.allowed.policy
    classes = candidates.classes
    owned = candidates.allowed.owned
    search = _MediaSearch(candidates.requirements, policy, owned)
    simple_rules = {"greedy": _SimpleRuleResult(), "single_mode": _SimpleRuleResult()}
    # No simple rule says what to do with media that stand.
    if not owned.settled and not owned.stock:
        simple_rules = {
            "greedy": search.simple_rule([search.shortest_reach_only(each) for each in classes]),
            "single_mode": search.simple_rule([each.limited_to("single-mode", "twisted pair") for each in classes]),
        }
    if solution := sole_optimum(candidates):
        bound = search.objective_of(solution)
        bound_cents = solution.cents
    else:
        model = search.model(classes)
        known = search.best_of(*(rule.solution for rule in simple_rules.values()))
        solution, bound = search.best_solution(model, classes, known)
        bound_cents = bound
        if search.minimizes_power:
            solution, bound_cents = search.cheapest_at_same_power(model, solution)
    bound_w = None
    if search.minimizes_power:
        bound_w = (owned.settled_deciwatts + bound) / DECIWATTS
    owned_cents = owned.settled_cents + _cents_taken_from_stock(candidates, solution)
    return solution, MediaChoice(
        objective=policy.objective,
        cost=(owned_cents + solution.cents) / CENTS,
        bound=(owned_cents + bound_cents) / CENTS,
        power_w=(owned.settled_deciwatts + solution.deciwatts) / DECIWATTS,
        bound_w=bound_w,
        savings={name: search.saving(solution, rule) for name, rule in simple_rules.items()},
    )


def _cents_taken_from_stock(candidates: MediaCandidates, solution: MediaSolution) -> int:
    """Total the pieces that a solution takes from stock, at what they would cost to buy."""
    cents_by_sku = {sku.from_stock(): sku.cents for sku in candidates.allowed.owned.stock}
    cents = 0
    for requirement, counts in zip(candidates.requirements, solution.bought, strict=True):
        cents += sum(count * cents_by_sku.get(sku, 0) for sku, count in zip(requirement, counts, strict=True))
    return cents


@dataclass(frozen=True, kw_only=True)
class _SimpleRuleResult:
    """How well a simpler rule of choice could do within the same limits."""

    least: int | None = None
    """The least that the objective can come to, so that no saving is overstated; None if the rule gives no choice."""
    solution: MediaSolution | None = None
    """A solution to start the real search from, where the solver was needed."""


@dataclass(frozen=True)
class _MediaSearch:
    """Builds and solves models for one list of requirements under one cabling policy."""

    requirements: Sequence[MediaRequirement]
    policy: Cabling
    owned: OwnedMedia

    @property
    def minimizes_power(self) -> bool:
        return self.policy.objective == "power"

    @property
    def first_gap(self) -> float:
        """The gap at which a search may stop. Without limits, proving the optimum is quick."""
        return _GOOD_ENOUGH_GAP if has_limits(self.policy) else 0.0

    def objective_of(self, solution: MediaSolution) -> int:
        return solution.deciwatts if self.minimizes_power else solution.cents

    def best_of(self, *solutions: MediaSolution | None) -> MediaSolution | None:
        """Pick the first of the best among the solutions that are there."""
        return min(filter(None, solutions), key=self.objective_of, default=None)

    def saving(self, solution: MediaSolution, rule: _SimpleRuleResult) -> float | None:
        """Give what a solution saves against a simpler rule, in watts or money."""
        if rule.least is None:
            return None
        return max(0, rule.least - self.objective_of(solution)) / objective_scale(self.policy)

    def model(self, classes: Sequence[CageSetClass], *, part_limit: bool = True, power_cap: bool = True) -> MediaModel:
        """Build the model with the policy's limits, less any that is switched off here."""
        from fabricdesign.compiler.cabling.solver import MediaModel

        model = MediaModel(classes, self.requirements, self.owned)
        if part_limit and self.policy.max_part_numbers is not None:
            model.at_most(model.count_part_numbers(), self.policy.max_part_numbers)
        if power_cap and self.policy.max_kw is not None:
            model.at_most(model.deciwatts, round(self.policy.max_kw * _DECIWATTS_PER_KW) - self.owned.settled_deciwatts)
        return model

    def minimize(self, model: MediaModel, effort: float, gap: float) -> SolverOutcome:
        objective = model.deciwatts if self.minimizes_power else model.cents
        return model.minimize(objective, effort, gap)

    def shortest_reach_only(self, cage_set_class: CageSetClass) -> CageSetClass:
        """Apply the greedy rule: keep only the medium of the shortest reach that serves all links of a cage set."""
        working_media = (cage_set_class.medium_by_option[option] for option in cage_set_class.requirements_by_option)
        return cage_set_class.limited_to(min(working_media, key=_MEDIA_BY_REACH.index))

    def simple_rule(self, classes: Sequence[CageSetClass]) -> _SimpleRuleResult:
        """Find how well these classes can do, after a simpler rule has narrowed their options."""
        if not all(cage_set_class.can_be_cabled for cage_set_class in classes):
            return _SimpleRuleResult()
        if not has_limits(self.policy):
            total = total_without_limits(classes, self.requirements, self.policy.objective)
            return _SimpleRuleResult(least=total.objective)
        outcome = self.minimize(self.model(classes), _SIMPLE_RULE_EFFORT, gap=0)
        if outcome.solution is None:
            return _SimpleRuleResult()
        return _SimpleRuleResult(least=outcome.bound, solution=outcome.solution)

    def best_solution(
        self, model: MediaModel, classes: Sequence[CageSetClass], known: MediaSolution | None
    ) -> tuple[MediaSolution, int]:
        """Find a solution that is no worse than the known one, and a lower bound on the objective.

        The first search gets within a small gap, and the second is a short try at a proof. Only if neither finds
        anything is there a long third.
        """
        best = known
        bound = 0
        searches = ((_EFFORT, self.first_gap), (_PROOF_EFFORT, 0.0), (_LAST_RESORT_EFFORT, _LAST_RESORT_GAP))
        for effort, gap in searches:
            if best:
                if self.objective_of(best) == bound or effort == _LAST_RESORT_EFFORT:
                    break
                model.start_from(best)
            outcome = self.minimize(model, effort, gap)
            if outcome.impossible:
                raise self._limits_error(classes)
            best = self.best_of(outcome.solution, best)
            bound = max(bound, outcome.bound)
        if not best:
            message = "the search found no choice within max_part_numbers and max_kw, though it could not rule one out"
            raise IntentError.at(("cabling",), message, "loosen one of the two")
        return best, bound

    def cheapest_at_same_power(self, model: MediaModel, solution: MediaSolution) -> tuple[MediaSolution, int]:
        """Find the cheapest solution that draws no more than this one, and a lower bound on its cents."""
        model.at_most(model.deciwatts, solution.deciwatts)
        model.start_from(solution)
        outcome = model.minimize(model.cents, _EFFORT, self.first_gap)
        return outcome.solution or solution, outcome.bound

    def _limits_error(self, classes: Sequence[CageSetClass]) -> IntentError:
        """Say that the limits can't be kept, with the nearest value of each that works while the other holds."""
        stated: dict[str, float] = {}
        nearest: dict[str, str] = {}
        if self.policy.max_part_numbers is not None:
            stated["max_part_numbers"] = self.policy.max_part_numbers
            model = self.model(classes, part_limit=False)
            if fewest := model.minimize(model.count_part_numbers(), _EFFORT).solution:
                nearest["max_part_numbers"] = str(fewest.part_numbers)
        if self.policy.max_kw is not None:
            stated["max_kw"] = self.policy.max_kw
            model = self.model(classes, power_cap=False)
            if lowest_power := model.minimize(model.deciwatts, _EFFORT).solution:
                hundredths_kw = ceil_div(
                    100 * (self.owned.settled_deciwatts + lowest_power.deciwatts), _DECIWATTS_PER_KW
                )
                nearest["max_kw"] = f"{hundredths_kw / 100:.2f}"
        limits = " and ".join(f"{key}: {value:g}" for key, value in stated.items())
        fix = "; or ".join(f"set cabling.{key}: {value}" for key, value in nearest.items()) or "loosen both"
        blamed_key = next(iter(nearest or stated))
        message = f"no choice of media keeps to {limits}"
        if self.owned.settled:
            message += ", with those that the baseline has installed"
        return IntentError.at(("cabling", blamed_key), message, fix)
