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

from negmas.preferences.discounted import DiscountedUtilityFunction

_MOST_NUMBERS = 1001  # A numeric issue with more values is played on a grid of this many.
_MOST_TABLE_CELLS = 500_000
_CLIMBS = 3
_ADDITIVE = (negmas.LinearAdditiveUtilityFunction, negmas.AffineUtilityFunction)

Outcome = tuple[Any, ...]


class Outcomes:
    """Translates between NegMAS's outcomes and positions."""

    def __init__(self, issues: Sequence[negmas.Issue]) -> None:
        self.values = [_values_of(issue) for issue in issues]
        self._positions = [{value: x for x, value in enumerate(values)} for values in self.values]
        self.space = Space({i.name: _labels(values) for i, values in zip(issues, self.values, strict=True)})

    def at(self, positions: Sequence[int]) -> Outcome:
        return tuple(values[x] for values, x in zip(self.values, positions, strict=True))

    def positions(self, outcome: Outcome) -> tuple[int, ...]:
        """A number that is not on the grid counts as the nearest one that is."""
        return tuple(
            known[value] if value in known else int(np.abs(np.subtract(values, value)).argmin())
            for value, values, known in zip(outcome, self.values, self._positions, strict=True)
        )


def party_of(ufun: Any, outcomes: Outcomes, at_deadline: negmas.SAOState) -> Party:
    """A party with the preferences of a NegMAS utility function, on a scale that ends at 1."""
    inner = undiscounted(ufun)
    constraints = _constraints(inner, outcomes)
    least = constraints[0].least_seen() if isinstance(constraints[0], _Opaque) else None
    party = Party("negmas", outcomes.space, constraints, min_value=least)
    if math.isfinite(reserved := reserved_value(ufun)):
        low, high, _ = party.scale
        # If all outcomes are worth the same, their utility is 1, and no deal may still be better.
        party.reservation = party.normalised(reserved) if high > low else 1 + reserved - high
    if inner is not ufun and inner(best := outcomes.at(party.queries.best().positions)) > 0:
        party.discount = float(np.clip(ufun.eval_on_state(best, None, at_deadline) / inner(best), 1e-9, 1))
    return party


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

    def utility(outcome: Outcome) -> float:
        return party.utility(dict(zip(space.names, outcome, strict=True)))

    def uncapped(outcome: Outcome) -> float:
        low, high, _ = party.scale
        value = party.value(dict(zip(space.names, outcome, strict=True)))
        return (value - low) / (high - low) if high > low else 1.0

    if party.graph.arity.max(initial=0) > 1:
        ufun = negmas.MappingUtilityFunction(utility, **common)
    else:
        values = [list(domain) for domain in space.domains]
        least, gains = _one_issue_gains(uncapped, values)
        tables = [
            dict(zip(listed, (gain / (gain.max() or 1)).tolist(), strict=True))
            for listed, gain in zip(values, gains, strict=True)
        ]
        weights = [float(gain.max()) for gain in gains]
        ufun = negmas.LinearAdditiveUtilityFunction(tables, weights, bias=least, **common)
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


def _constraints(ufun: Any, outcomes: Outcomes) -> list[AnyConstraint]:
    space = outcomes.space
    if isinstance(ufun, _ADDITIVE) and not ufun.constraints:
        least, gains = _one_issue_gains(ufun, outcomes.values)
        gains[0] += least
        return [Table(name, gain) for name, gain in zip(space.names, gains, strict=True)]
    if space.contract_count > _MOST_TABLE_CELLS:
        return [_Opaque(ufun, outcomes)]
    cells = np.array([ufun(outcome) for outcome in itertools.product(*outcomes.values)], np.float64)
    allowed = np.isfinite(cells)  # NegMAS gives -inf for an outcome that breaks a constraint.
    cells[~allowed] = cells[allowed].min(initial=0) - np.abs(cells[allowed]).max(initial=0) / 1000
    return [Table(space.names, cells.reshape(space.sizes))]


def _one_issue_gains(
    utility: Callable[[Outcome], float], values: list[list[Any]]
) -> tuple[float, list[Floats]]:
    """An additive function's least value, and what each value of each issue adds to it."""
    first = tuple(listed[0] for listed in values)
    changes = [
        np.array([utility((*first[:i], value, *first[i + 1 :])) for value in listed], np.float64)
        - utility(first)
        for i, listed in enumerate(values)
    ]
    return float(utility(first) + sum(map(np.min, changes))), [change - change.min() for change in changes]


class _Opaque(Constraint):
    """A function that can only be called, on too many outcomes to list. Search tries one change at a time."""

    def __init__(self, ufun: Any, outcomes: Outcomes) -> None:
        self.scope = outcomes.space.names
        self._domains = outcomes.space.domains
        self._worth = functools.lru_cache(100_000)(lambda positions: float(ufun(outcomes.at(positions))))

    def value(self, *values: Any) -> float:
        return self._worth(tuple(d.position(value) for d, value in zip(self._domains, values, strict=True)))

    def least_seen(self) -> float:
        """0, or the lowest value of a sample if that is lower."""
        points = np.random.default_rng(0).integers(list(map(len, self._domains)), size=(200, len(self.scope)))
        return min(0.0, *map(self._worth, map(tuple, points.tolist())))

    def message(self, incoming: list[Floats]) -> list[Floats]:
        held = [int(scores.argmax()) for scores in incoming]
        for _ in range(_CLIMBS):
            for i, scores in enumerate(incoming):
                held[i] = int((self._along(held, i) + scores).argmax())
        total = sum(scores[x] for scores, x in zip(incoming, held, strict=True))
        return [self._along(held, i) + total - scores[held[i]] for i, scores in enumerate(incoming)]

    def _along(self, held: list[int], i: int) -> Floats:
        return np.array([self._worth((*held[:i], x, *held[i + 1 :])) for x in range(len(self._domains[i]))])
