"""A graph's values and its maximum, right for any mix of magnitudes. See docs/mathematics/search.md."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hyperpact.model.graph import Floats, Graph, Kind, with_constant
from hyperpact.model.space import Point
from hyperpact.search.incumbent import SearchResult
from hyperpact.search.kernels.layout import Layout, custom_rounding, lay_out
from hyperpact.search.kernels.magnitudes import centred, compressed, extremes
from hyperpact.search.kernels.scoring import all_values, exact_values, value_of, values_of
from hyperpact.search.queries.k_best import points_at
from hyperpact.search.solver import search, search_by_annealing

MAX_LISTED_CONTRACTS = 250_000
_MAX_LISTING_STEPS, _QUICK_LISTING_STEPS = 30_000_000, 50_000  # The second takes as long as a search.
_WORTH_COMPRESSING = 2**12  # The largest loss, as a multiple of the depth.
_CUSTOM_TOLERANCE = 1e-11
_FURTHER_SEARCHES = 4
_VISIBLE = 1000  # A proof counts if each payment that matters is so many times the rounding.


class ValueFunction:
    """A contract's *score* is its value less `origin`, so that a huge constant costs no precision."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.magnitudes = centred(graph)
        self.constant = math.fsum(self.magnitudes.constant[self.magnitudes.constant.nonzero()].tolist())
        self._is_wide = self.magnitudes.is_wide
        # `unless` is laid out as a constant and a box that takes it back.
        self._may_cancel = self._is_wide or bool(graph.customs) or Kind.UNLESS in graph.kind.tobytes()

    def __getstate__(self) -> dict[str, Any]:
        # Layouts are large, quick to rebuild, and hold keys that only this process knows.
        return {name: value for name, value in vars(self).items() if not isinstance(value, Layout)}

    @cached_property
    def origin(self) -> float:
        if not self._is_wide:
            return self.constant
        best = self.value(self._pilot[0])
        return best if best >= self.constant else min(0.0, self.constant, key=lambda x: abs(best - x))

    def value(self, point: Point, score: float | None = None) -> float:
        """A `score` that is known saves laying out a graph that only shards hold."""
        if self._may_cancel:
            return float(self._exact(point[None], self.magnitudes.constant)[0])
        return self.constant + (value_of(self.layout, point) if score is None else score)

    def score(self, point: Point) -> float:
        return float(self.scores(point[None])[0]) if self._may_cancel else value_of(self.layout, point)

    def scores(self, points: Point) -> Floats:
        if self._may_cancel:
            return exact_values(self._unfolded, points, self._score_constants)
        return values_of(self.layout, points)

    def all_scores(self) -> Floats:
        """With the last issue changing fastest."""
        count = math.prod(self.graph.sizes.tolist())
        if self._may_cancel:
            return self.scores(points_at(self.graph.sizes, np.arange(count)))
        return all_values(self.layout, count)

    @property
    def is_listable(self) -> bool:
        return self._listing_steps <= _MAX_LISTING_STEPS

    @cached_property
    def _listing_steps(self) -> float:
        sizes = self.graph.sizes
        if self.graph.customs or np.log(sizes).sum() >= math.log(MAX_LISTED_CONTRACTS + 0.5):
            return math.inf
        return math.prod(sizes.tolist()) * (len(sizes) + len(self.layout.edges))

    @cached_property
    def search_graph(self) -> Graph:
        """It pays no contract less than its score, and the best ones just that."""
        return self._with_depth(self._pilot[1]) if self._is_wide else self.graph

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.search_graph)

    def graph_above(self, floor: float, margin: float) -> Graph:
        """A graph that pays the score, but with losses that end far below `floor` made smaller.

        Such a contract still lies `margin` times as far below the ceiling as the floor does.
        """
        least, most = extremes(self.graph, self.magnitudes)
        depth = margin * (math.fsum([*most.tolist(), self.constant, -self.origin]) - floor)
        if 0 < depth < (most - least).max(initial=0) and not self.graph.customs:
            return self._with_depth(depth)
        return self._with_depth(math.inf) if self._is_wide else self.graph

    @property
    def is_plain(self) -> bool:
        """Whether the graph as it was given, constants and all, can be searched just as precisely."""
        constants, sizes = np.abs(self.magnitudes.constant).sum(), np.abs(self.magnitudes.most).sum()
        return not self._is_wide and constants <= sizes

    def maximum(self) -> SearchResult:
        """The best contract that a fixed effort finds."""
        return self.verified(search(self.layout))

    def improved(self, found: SearchResult) -> SearchResult:
        """Try harder, by annealing. It often clears huge penalties on which max-sum is stuck."""
        for seed in range(_FURTHER_SEARCHES):
            if not found.proved:
                annealed = self.verified(search_by_annealing(self.layout, seed=seed))
                found = max(annealed, found, key=lambda each: each.value)
        return found

    def minimum(self) -> SearchResult:
        """The maximum of `negated`, up to a constant. A tiny space is listed, which is quicker."""
        if self._listing_steps > _QUICK_LISTING_STEPS:
            return self.negated().maximum()
        point = points_at(self.graph.sizes, np.asarray(self.all_scores().argmin()))
        return SearchResult(point, 0.0, 0.0, True, 0.0, ())

    def negated(self) -> "ValueFunction":
        return ValueFunction(self.graph.scaled(-1))

    def verified(self, found: SearchResult) -> SearchResult:
        """A result on `search_graph`, with its exact score, and a proof only if rounding allows one."""
        if not self._may_cancel:
            return found
        point, proved, bound = found.point, found.proved, found.bound + self.layout.rounding
        if self.graph.customs:
            rounding = custom_rounding(self.layout)
            proved, bound = (
                proved and rounding <= _CUSTOM_TOLERANCE * max(abs(found.value), 1),
                bound + rounding,
            )
        if self._is_wide:
            point = max(point, self._pilot[0], key=self.score)
            negligible = math.ulp(self.value(point) - self.constant) / 2
            proved &= not self.magnitudes.has_sizes_between(negligible, _VISIBLE * self.layout.rounding)
            proved &= found.value - self.score(point) <= self.layout.rounding
            if not proved and self.is_listable:
                point, proved = points_at(self.graph.sizes, np.asarray(self.all_scores().argmax())), True
        score = self.score(point)
        last = found.trace[-1]._replace(value=score, bound=score if proved else bound)
        return SearchResult(point, score, last.bound, proved, found.sweeps, (*found.trace[:-1], last))

    @cached_property
    def _pilot(self) -> tuple[Point, float]:
        """A good contract, and a depth of loss that no better one has.

        Each search settles the largest payments, which can then be compressed so that the next sees more.
        """
        least, most = extremes(self.graph, self.magnitudes)
        graph, largest, smallest = self.graph, (most - least).max(), 2.0 ** self.magnitudes.exponents[0]
        best, depth = np.zeros(0, np.int32), math.inf
        while True:
            point = search(lay_out(graph)).point
            needed = max(-2 * self._exact(point[None], -most)[0], smallest)
            if needed < depth:
                best, depth = point, needed
            if self.graph.customs:  # Nothing says what those pay at most.
                return best, math.inf
            if depth * _WORTH_COMPRESSING > largest:
                return best, depth
            graph, largest = compressed(self.graph, self.magnitudes, depth)[0], depth

    def _with_depth(self, depth: float) -> Graph:
        graph, constants = self.graph, np.zeros(0)
        if depth < math.inf:
            graph, constants = compressed(self.graph, self.magnitudes, depth)
        return with_constant(graph, math.fsum([*constants, *self.magnitudes.constant, -self.origin]))

    @cached_property
    def _unfolded(self) -> Layout:
        return lay_out(self.graph, folded=False)

    @cached_property
    def _score_constants(self) -> Floats:
        return self._with_unless(np.append(self.magnitudes.constant, -self.origin))

    def _exact(self, points: Point, constants: Floats) -> Floats:
        return exact_values(self._unfolded, points, self._with_unless(constants))

    def _with_unless(self, constants: Floats) -> Floats:
        """A few numbers whose exact sum is that of these and of the heights of the `unless` cubes."""
        terms = [*constants[constants != 0].tolist(), *self.graph.height[self.graph.kind == Kind.UNLESS]]
        parts: list[float] = []
        while rest := math.fsum(terms):
            parts.append(rest)
            terms.append(-rest)
        return np.array(parts, np.float64)
