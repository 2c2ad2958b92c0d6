"""Upper bounds from the dual of the linear relaxation. See docs/mathematics/search.md."""

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import Layout, aligned_zeros
from hyperpact.search.kernels.sweep import Order, UpdateRule, sweep, top_score


class DualBound:
    """An upper bound by MPLP: each constraint is shared among its issues, whose best beliefs add up to it."""

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        self._order = np.arange(len(incumbent.layout.constraints), dtype=np.uint32)
        self._beliefs = aligned_zeros(len(incumbent.layout.unary))
        self._beliefs[:] = incumbent.layout.unary
        self.messages = aligned_zeros(incumbent.layout.slots)

    def tighten(self, sweeps: int) -> None:
        incumbent = self._incumbent
        for part in incumbent.budget.slices(sweeps):
            incumbent.limit(self.after(len(part)))
            incumbent.count(len(part))

    def after(self, sweeps: int) -> float:
        """The bound after at least one more sweep."""
        return _bound_after(self._incumbent.layout, self._order, self.messages, self._beliefs, sweeps)


@kernel
def _bound_after(layout: Layout, order: Order, messages: Floats, beliefs: Floats, sweeps: int) -> float:
    for _ in range(sweeps):
        sweep(layout, order, messages, beliefs, beliefs, UpdateRule(0.0, 1.0, True, 0))
    bound = layout.constant
    for issue in layout.issues:
        bound += top_score(beliefs, issue.at, issue.width)
    return bound
