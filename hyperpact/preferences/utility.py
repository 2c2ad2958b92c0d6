"""A party's utility function: the sum of its constraints, on a normalised scale."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numba.extending import register_jitable

from hyperpact.compiled import kernel
from hyperpact.errors import InputError, at, finite
from hyperpact.model.graph import Floats, Graph
from hyperpact.model.space import Contract, Point, Space
from hyperpact.preferences.scale import Scale, ScaleSearch
from hyperpact.search.incumbent import SearchResult
from hyperpact.search.kernels.layout import Layout, lay_out
from hyperpact.search.value_function import ValueFunction

Scores = TypeVar("Scores", float, Floats)

_ROUNDING, _STORED_ROUNDING = 1e-12, 1e-10  # In utility.
_DEEPEST_LOSS = 8  # In `search_graph`, as a multiple of the losses that are still on the scale.


class UtilityFunction:
    """Utility is linear in the *score*, which is a contract's value less `function.origin`."""

    def __init__(
        self,
        name: str,
        space: Space,
        graph: Graph,
        reservation: float,
        min_value: float | None,
        max_value: float | None,
        cap: bool,
    ) -> None:
        self.name, self.space, self.graph, self.cap = name, space, graph, cap
        with at("reservation"):
            self.reservation = finite(reservation, "the reservation value")
        with at("min_value"):
            self.given_min = None if min_value is None else finite(min_value, "it")
        with at("max_value"):
            self.given_max = None if max_value is None else finite(max_value, "it")
            if min_value is not None and max_value is not None and max_value < min_value:
                raise InputError(f"{max_value} is below min_value {min_value}")

    @cached_property
    def function(self) -> ValueFunction:
        return ValueFunction(self.graph)

    @cached_property
    def scale_search(self) -> ScaleSearch:
        return ScaleSearch(self.name, self.function, self.given_min, self.given_max)

    @property
    def optimum(self) -> SearchResult:
        """The best contract that a fixed, seeded effort finds, and its score."""
        return self.scale_search.optimum

    @property
    def scale(self) -> Scale:
        return self.find_scale()

    def find_scale(self) -> Scale:
        """The values of utility 0 and 1. The first call may search, and refuses a scale that is empty."""
        low, high = self.scale_search.ends
        return Scale(low.value, high.value, low.exact and high.exact)

    def ends_to_store(self) -> tuple[float | None, float | None]:
        """`min_value` and `max_value` for a file. Ends that a huge constant would round are found anew."""
        ends, origin = self.scale_search.ends, self.function.origin
        if any(abs(end.value - origin - end.score) > _STORED_ROUNDING * self.span for end in ends):
            return self.given_min, self.given_max
        return float(ends[0].value), float(ends[1].value)

    @cached_property
    def span(self) -> float:
        """How much value makes a unit of utility. It is 0 for an indifferent party."""
        return self.scale_search.span(*self.scale_search.ends)

    @cached_property
    def search_graph(self) -> Graph:
        """The graph to search: it pays each contract's score, but with huge penalties made smaller."""
        floor = self.score_at(min(self.reservation, 0.0))
        return self.function.graph_above(floor, _DEEPEST_LOSS)

    @cached_property
    def layout(self) -> Layout:
        graph = self.search_graph
        return self.function.layout if graph is self.function.search_graph else lay_out(graph)

    def capped(self, score: Scores) -> Scores:
        """The utility of a score, or of each of an array of them."""
        utility = self.uncapped(score)
        if not self.cap:
            return utility
        return np.minimum(utility, 1.0) if isinstance(utility, np.ndarray) else min(utility, 1.0)

    def uncapped(self, score: Scores) -> Scores:
        """The same before any cap."""
        if not isinstance(score, np.ndarray):
            return _utility_of(score, self._zero, self.span, self.reservation)
        utilities = np.array(score, np.float64, order="C")
        _to_utilities(utilities.ravel(), self._zero, self.span, float(self.reservation))
        return utilities

    def score_at(self, utility: float) -> float:
        """The score that has this utility, before any cap."""
        return self._zero + utility * self.span

    def value(self, contract: Mapping[str, object]) -> float:
        """The sum of the constraints."""
        return self._interpolated(self.function.value, self.space.contract(contract))

    def utility(self, contract: Mapping[str, object]) -> float:
        checked, score = self.space.contract(contract), self.function.score
        return self.capped(self._interpolated(score, checked) if checked.between else score(checked.point))

    def utilities(self, contracts: Point | Iterable[Mapping[str, object]]) -> Floats:
        """The utilities of contracts, or of the rows of an array of positions."""
        if not isinstance(contracts, np.ndarray):
            return np.array([self.utility(contract) for contract in contracts], np.float64)
        sizes = self.space.sizes
        fits = contracts.shape[1:] == sizes.shape and (contracts.dtype.kind in "iu" or not contracts.size)
        if not fits or np.count_nonzero(contracts.astype(np.uint64) >= sizes.view(np.uint32)):
            raise InputError("each row must give every issue the position of one of its values")
        points = np.ascontiguousarray(contracts, np.int32)
        return self.capped(self.function.scores(points))

    @cached_property
    def _zero(self) -> float:
        return self.scale_search.ends[0].score

    def _interpolated(self, function: Callable[[Point], float], contract: Contract) -> float:
        """Only tables on that one issue mention a real issue, so the steps between points add up."""
        result = at_points = function(contract.point)
        for index, value in contract.between:
            points: Any = self.space.domains[index]
            x, above = contract.positions[index], contract.point
            above[index] += 1
            result += (function(above) - at_points) * (value - points[x]) / (points[x + 1] - points[x])
        return result


@register_jitable
def _utility_of(score: float, zero: float, span: float, reservation: float) -> float:
    utility = (score - zero) / span if span else 1.0
    # Rounding must not decide a deal: 0.7 + 0.1 meets a reservation value of 0.8.
    return reservation if abs(utility - reservation) <= _ROUNDING else utility


@kernel
def _to_utilities(scores: Floats, zero: float, span: float, reservation: float) -> None:
    for k in range(len(scores)):
        scores[k] = _utility_of(scores[k], zero, span, reservation)
