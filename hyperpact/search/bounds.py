"""Upper bounds from the dual of the messages (MPLP). See docs/mathematics/search.md."""

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats
from hyperpact.search.layout import Layout, aligned_zeros
from hyperpact.search.standing import Standing
from hyperpact.search.sweeps import Order, Rule, sweep, top_score


class Dual:
    """Messages that share each constraint out among its issues, whose best beliefs then add up to a bound."""

    def __init__(self, standing: Standing) -> None:
        self._standing = standing
        self._order = np.arange(len(standing.layout.constraints), dtype=np.uint32)
        self._beliefs = aligned_zeros(len(standing.layout.unary))
        self._beliefs[:] = standing.layout.unary
        self.messages = aligned_zeros(standing.layout.slots)

    def tighten(self, sweeps: int) -> None:
        standing = self._standing
        for part in standing.budget.slices(sweeps):
            standing.limit(self.after(len(part)))
            standing.count(len(part))

    def after(self, sweeps: int) -> float:
        """The bound after at least one more sweep."""
        return _bound_after(self._standing.layout, self._order, self.messages, self._beliefs, sweeps)


@kernel
def _bound_after(layout: Layout, order: Order, messages: Floats, beliefs: Floats, sweeps: int) -> float:
    for _ in range(sweeps):
        sweep(layout, order, messages, beliefs, beliefs, Rule(0.0, 1.0, True, 0))
    bound = layout.constant
    for issue in layout.issues:
        bound += top_score(beliefs, issue.at, issue.width)
    return bound
