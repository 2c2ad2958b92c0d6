"""Several good contracts of one party."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from hyperpact.model.space import Contract, Point
from hyperpact.preferences.party import Party
from hyperpact.preferences.queries import ListedQueries
from hyperpact.search.budget import Budget
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.scoring import value_of, values_of
from hyperpact.search.queries.diverse import other_local_optima, tries_apart
from hyperpact.search.queries.k_best import descending, first_apart

T = TypeVar("T")

_LISTING_SECONDS = 0.2  # With less time than this, even a small space is searched.
_PEAK_SLOTS = 2_000_000  # The messages of all the searches for further peaks.


def bundle(party: Party, top: int, apart: int = 1) -> list[Contract]:
    """Up to `top` distinct contracts, best first, none below the reservation value."""
    points = best_points(party, party.optimum.point, top, apart, Budget(None))
    return [party.space.contract_at(point) for point in points[party.utilities(points) >= party.reservation]]


def best_points(party: Party, best: Point, top: int, apart: int, budget: Budget) -> Point:
    """Up to `top` contracts, best first, of which any two differ in `apart` issues or more."""
    layout = party.layout
    if (
        party.function.is_listable
        and budget.left > _LISTING_SECONDS
        and isinstance(party.queries, ListedQueries)
    ):
        ranked = party.queries.points_best_first
        points = first_apart(ranked, top, apart) if apart > 1 else ranked[:top]
    else:
        points = (
            _spread(layout, best, top, apart, budget) if apart > 1 else _nearest(layout, best, top, budget)
        )
    return points[np.argsort(-party.function.scores(points), kind="stable")]


def _nearest(layout: Layout, best: Point, top: int, budget: Budget) -> Point:
    """Down from the best contract, and again with the other peaks that stand above where that ended."""
    started = budget.elapsed
    points = np.array(list(itertools.islice(descending(layout, [best]), top)))
    least, descent_seconds = values_of(layout, points).min(), budget.elapsed - started
    peaks = other_local_optima(layout, best, value_of(layout, best) - least)
    tried = _in_time(itertools.islice(peaks, _PEAK_SLOTS // (layout.slots + 1)), budget, descent_seconds)
    higher = [peak for peak in tried if value_of(layout, peak) > least]
    return np.array(list(itertools.islice(descending(layout, [best, *higher]), top))) if higher else points


def _spread(layout: Layout, best: Point, top: int, apart: int, budget: Budget) -> Point:
    chosen = best[None]
    while len(chosen) < top:
        tries = tries_apart(layout, chosen, apart)
        for_the_rest = budget.left * (1 - 1 / (top - len(chosen))) if budget.left < np.inf else 0.0
        value, point = max((next(tries), *_in_time(tries, budget, for_the_rest)), key=lambda tried: tried[0])
        if value == -np.inf:
            break
        chosen = np.vstack((chosen, point))
    return chosen


def _in_time(searches: Iterable[T], budget: Budget, spare: float) -> Iterator[T]:
    """As many of the searches as leave `spare` seconds."""
    pending, longest = iter(searches), 15 * budget.sweep_seconds
    while (left := budget.left) > spare + longest and (result := next(pending, None)) is not None:
        longest = max(longest, left - budget.left) if left < np.inf else 0.0
        yield result
