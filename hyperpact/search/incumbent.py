"""The incumbent (the best contract so far), the upper bound, and the history of both."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from hyperpact.compiled import kernel
from hyperpact.model.space import Point
from hyperpact.search.budget import Budget
from hyperpact.search.kernels.factor_scale import ceiling, factor_scale_of
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.sweep import decode

_SWEEP_COST = 4  # A first guess at a sweep's time, against that of the first incumbent.


class Progress(NamedTuple):
    seconds: float
    value: float
    bound: float


class SearchResult(NamedTuple):
    point: Point
    value: float
    bound: float
    proved: bool
    sweeps: float
    trace: tuple[Progress, ...]

    def shifted(self, by: float) -> "SearchResult":
        """The result with a constant added to every value and bound."""
        if not by:
            return self
        trace = tuple(Progress(seconds, value + by, bound + by) for seconds, value, bound in self.trace)
        return self._replace(value=self.value + by, bound=self.bound + by, trace=trace)


@register_jitable
def to_beat(value: float, rounding: float, whole: bool) -> float:
    """The highest bound that still proves `value` optimal."""
    return value + (max(0.99 - rounding, rounding) if whole else rounding)


@kernel
def _first_incumbent(layout: Layout, point: Point) -> tuple[float, float, float]:
    decode(layout, layout.unary, point)
    return score(layout, point), ceiling(layout), factor_scale_of(layout)


class Incumbent:
    def __init__(self, layout: Layout, budget: Budget) -> None:
        self.layout = layout
        self.budget = budget
        started = budget.elapsed
        self.point = np.empty(len(layout.issues), np.int32)
        self.value, self.bound, self.factor_scale = _first_incumbent(layout, self.point)
        self.updates = 0  # Of single constraints.
        self._trace = [Progress(budget.elapsed, self.value, self.bound)]
        budget.sweep_seconds = max(_SWEEP_COST * (self._trace[0].seconds - started), 1e-7)

    @property
    def sweeps(self) -> float:
        return self.updates / max(len(self.layout.constraints), 1)

    def count(self, sweeps: int) -> None:
        self.updates += sweeps * len(self.layout.constraints)

    @property
    def proved(self) -> bool:
        return self.bound <= to_beat(self.value, self.layout.rounding, self.layout.whole)

    @property
    def goes_on(self) -> bool:
        return self.budget.affordable(1) > 0 and not self.proved

    def offer(self, point: Point, value: float) -> None:
        """Keep a copy of the contract if it is the best yet."""
        if value > self.value:
            self.point, self.value = point.copy(), value
            self._trace.append(Progress(self.budget.elapsed, value, self.bound))

    def limit(self, bound: float) -> None:
        """Keep the upper bound if it is the lowest yet."""
        if bound < self.bound:
            self.bound = bound
            self._trace.append(Progress(self.budget.elapsed, self.value, bound))

    def found(self) -> SearchResult:
        proved = self.proved
        bound = self.value if proved else self.bound + self.layout.rounding
        trace = (*self._trace, Progress(self.budget.elapsed, self.value, bound))
        return SearchResult(self.point, self.value, bound, proved, self.sweeps, trace)
