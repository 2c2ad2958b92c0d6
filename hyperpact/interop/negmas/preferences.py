"""Preferences in NegMAS's terms and in ours."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hyperpact.errors import InputError
from hyperpact.model.constraints import AnyConstraint, Constraint, Table
from hyperpact.model.graph import Floats
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party

try:
    import negmas
except ModuleNotFoundError:
    raise InputError("this needs NegMAS: pip install negmas") from None

from negmas.outcomes.outcome_space import SubsetCartesianOutcomeSpace
from negmas.preferences.discounted import DiscountedUtilityFunction

_MOST_NUMBERS = 1001  # A numeric issue with more values is played on a grid of this many.
_MOST_TABLE_CELLS = 500_000
_SAMPLE = 2000  # Outcomes that show the range of a function on more than that.
_CLIMBS = 3
_LARGEST_WEIGHT = 100  # A value that costs more utility than this is a penalty.
_ADDITIVE = (negmas.LinearAdditiveUtilityFunction, negmas.AffineUtilityFunction)

NegmasOutcome = tuple[Any, ...]


class OutcomeGrid:
    """A NegMAS outcome space as a `Space`, with the translation between its outcomes and positions."""

    def __init__(self, outcome_space: Any) -> None:
        issues, self._outcome_space = outcome_space.issues, outcome_space
        self._is_subset = isinstance(outcome_space, SubsetCartesianOutcomeSpace)
        self.is_restricted = self._is_subset or bool(outcome_space.constraints)
        self.values = [_values_of(issue) for issue in issues]
        self._positions = [{value: x for x, value in enumerate(values)} for values in self.values]
        self.space = Space({i.name: _labels(values) for i, values in zip(issues, self.values, strict=True)})

    def at(self, positions: Sequence[int]) -> NegmasOutcome:
        return tuple(values[x] for values, x in zip(self.values, positions, strict=True))

    def allows(self, outcome: NegmasOutcome) -> bool:
        """For values that the issues have. A Cartesian space's `is_valid` ignores its constraints."""
        space = self._outcome_space
        return space.is_valid(outcome) if self._is_subset else space.satisfies_constraints(outcome)

    def positions(self, outcome: NegmasOutcome) -> tuple[int, ...]:
        """A number that is not on the grid counts as the nearest one that is."""
        return tuple(
            known[value] if value in known else int(np.abs(np.subtract(values, value)).argmin())
            for value, values, known in zip(outcome, self.values, self._positions, strict=True)
        )


def party_of(ufun: Any, outcomes: OutcomeGrid, at_deadline: negmas.SAOState) -> Party:
    """A party with the preferences of a NegMAS utility function, on a scale that ends at 1."""
    inner = undiscounted(ufun)
    reserved = reserved_value(ufun)
    constraints, low, best = _constraints(ufun, outcomes)
    party = Party("negmas", outcomes.space, constraints, min_value=low)
    if party.function.value(party.optimum.point) <= low:  # Search has found no outcome that is allowed.
        party = Party("negmas", outcomes.space, constraints, min_value=low, max_value=best)
    if math.isfinite(reserved):
        party.reservation = party.capped(reserved - party.function.origin)
    if inner is not ufun and worth(ufun, outcomes, top := outcomes.at(party.queries.best().positions)) > 0:
        party.discount = float(np.clip(ufun.eval_on_state(top, None, at_deadline) / inner(top), 1e-9, 1))
    return party


def worth(ufun: Any, outcomes: OutcomeGrid, outcome: NegmasOutcome) -> float:
    """The utility before discounting, or -inf for an outcome that the space or the function forbids."""
    if not (outcomes.allows(outcome) and ufun.satisfies_constraints(outcome)):
        return -math.inf
    value = float(undiscounted(ufun)(outcome))
    return value if math.isfinite(value) else -math.inf


def undiscounted(ufun: Any) -> Any:
    return undiscounted(ufun.ufun) if isinstance(ufun, DiscountedUtilityFunction) else ufun


def reserved_value(ufun: Any) -> float:
    """A discounted function may leave it to the function inside."""
    values = (ufun.reserved_value, undiscounted(ufun).reserved_value)
    return float(max(-math.inf if value is None else value for value in values))


def ufun_of(party: Party) -> negmas.UtilityFunction:
    """The party's utility before discounting. An additive one stays additive, and has no cap."""
    space = party.space
    issues = negmas.make_os([negmas.make_issue(list(domain), name) for name, domain in space.items()])
    common = {"outcome_space": issues, "reserved_value": party.reservation}

    def utility(outcome: NegmasOutcome) -> float:
        return party.utility(dict(zip(space.names, outcome, strict=True)))

    def uncapped(outcome: NegmasOutcome) -> float:
        scale, value = party.scale, party.value(dict(zip(space.names, outcome, strict=True)))
        span = scale.max_value - scale.min_value
        return (value - scale.min_value) / span if span > 0 else 1.0

    if party.graph.arity.max(initial=0) > 1:
        ufun = negmas.MappingUtilityFunction(utility, **common)
    else:
        values = [list(domain) for domain in space.domains]
        best, losses = _one_issue_losses(uncapped, values, party.queries.best().positions)
        # A penalty goes far below 0 in its table. As a weight, it would round the other values away.
        weights = [float(loss[loss <= _LARGEST_WEIGHT].max() or loss.any()) for loss in losses]
        tables = [
            dict(zip(listed, ((weight - loss) / (weight or 1)).tolist(), strict=True))
            for listed, loss, weight in zip(values, losses, weights, strict=True)
        ]
        ufun = negmas.LinearAdditiveUtilityFunction(tables, weights, bias=best - sum(weights), **common)
    ufun.discount_factor = party.discount  # Where the ports of Genius's agents look for it.
    return ufun


def _values_of(issue: negmas.Issue) -> list[Any]:
    if not issue.is_numeric() or issue.cardinality <= _MOST_NUMBERS:
        return list(issue.all)
    if issue.is_continuous():
        return np.linspace(issue.min_value, issue.max_value, _MOST_NUMBERS).tolist()
    return [
        issue.value_at(x) for x in np.linspace(0, issue.cardinality - 1, _MOST_NUMBERS, dtype=int).tolist()
    ]


def _labels(values: list[Any]) -> list[Any]:
    return [value if type(value) in (int, float) else str(value) for value in values]


def _constraints(ufun: Any, outcomes: OutcomeGrid) -> tuple[list[AnyConstraint], float, float]:
    """Constraints that sum to the function, the value that counts as utility 0, and the best value seen."""
    space, inner, reserved = outcomes.space, undiscounted(ufun), reserved_value(ufun)
    worth_of = functools.partial(worth, ufun, outcomes)
    if isinstance(inner, _ADDITIVE) and not (inner.constraints or ufun.constraints or outcomes.is_restricted):
        with np.errstate(invalid="ignore"):
            best, losses = _one_issue_losses(inner, outcomes.values, [0] * len(space))
        if math.isfinite(worst := best - sum(loss.max() for loss in losses)):
            losses[0] -= best
            tables = [Table(name, -loss) for name, loss in zip(space.names, losses, strict=True)]
            return [*tables], _zero(worst, best, reserved), best
    is_listed = space.contract_count <= _MOST_TABLE_CELLS
    sample = map(outcomes.at, np.random.default_rng(0).integers(space.sizes, size=(_SAMPLE, len(space))))
    cells = np.fromiter(map(worth_of, itertools.product(*outcomes.values) if is_listed else sample), float)
    allowed = cells[np.isfinite(cells)]
    worst, best = (float(allowed.min()), float(allowed.max())) if len(allowed) else (0.0, 0.0)
    low = _zero(worst, best, reserved)
    # A forbidden outcome is worth less than any other, and less than no deal.
    forbidden = min(worst, low, reserved if math.isfinite(reserved) else low) - (best - low)
    if is_listed:
        cells[~np.isfinite(cells)] = forbidden
        return [Table(space.names, cells.reshape(space.sizes))], low, best
    return [_Opaque(space, lambda positions: max(worth_of(outcomes.at(positions)), forbidden))], low, best


def _zero(worst: float, best: float, reserved: float) -> float:
    """NegMAS's own 0, unless an acceptable outcome is worth less. It is always below `best`."""
    low = min(0.0, max(worst, reserved))
    return low if low < best else best - max(1.0, abs(best))


def _one_issue_losses(
    utility: Callable[[NegmasOutcome], float], values: list[list[Any]], start: Sequence[int]
) -> tuple[float, list[Floats]]:
    """An additive function's best value, and what each value of each issue takes from it.

    They are measured from the best outcome, since beside a huge penalty small differences are rounded away.
    """
    for _ in range(_CLIMBS):
        held = tuple(listed[x] for listed, x in zip(values, start, strict=True))
        rows = [
            np.array([utility((*held[:i], value, *held[i + 1 :])) for value in listed], np.float64)
            for i, listed in enumerate(values)
        ]
        value, start = utility(held), [int(row.argmax()) for row in rows]
        if not (gain := sum(row.max() - value for row in rows)):
            break
    return float(value + gain), [row.max() - row for row in rows]


class _Opaque(Constraint):
    """A function that can only be called, on too many outcomes to list. Search tries one change at a time."""

    def __init__(self, space: Space, worth_at: Callable[[tuple[int, ...]], float]) -> None:
        self.scope, self._domains = space.names, space.domains
        self._worth = functools.lru_cache(100_000)(worth_at)

    def value(self, *values: Any) -> float:
        return self._worth(tuple(d.position(value) for d, value in zip(self._domains, values, strict=True)))

    def message(self, incoming: list[Floats]) -> list[Floats]:
        held = [int(scores.argmax()) for scores in incoming]
        for _ in range(_CLIMBS):
            for i, scores in enumerate(incoming):
                held[i] = int((self._along(held, i) + scores).argmax())
        total = sum(scores[x] for scores, x in zip(incoming, held, strict=True))
        return [self._along(held, i) + total - scores[held[i]] for i, scores in enumerate(incoming)]

    def _along(self, held: list[int], i: int) -> Floats:
        return np.array([self._worth((*held[:i], x, *held[i + 1 :])) for x in range(len(self._domains[i]))])
