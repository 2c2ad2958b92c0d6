"""The two holders that max-sum needs. Solving on actors and mediating are placements of them.

Vectors here have one number for each value of each issue in turn, as `Space.starts` describes.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout, aligned_zeros, unpadded
from hyperpact.search.kernels.sweep import UpdateRule, sweep_times


class ConstraintGroup:
    """Some constraints and their last messages."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._order = np.arange(len(layout.constraints), dtype=np.uint32)
        self._values = unpadded(layout)
        self._unary = layout.unary[self._values]
        self._messages = aligned_zeros(layout.slots)
        self._summed = np.zeros(len(self._values))
        self._beliefs = aligned_zeros(len(layout.unary))
        self._beliefs[:] = layout.unary

    def sweep(self, outside: Floats, rule: UpdateRule, times: int = 1) -> Floats:
        """This group's messages to each issue, summed, given the sum of all other groups' messages.

        The answer replaces the group's last one, so a repeated or lost answer does no harm. After a sweep
        with an undamped bounding rule by every group, the issues' best beliefs and the layouts' constants add
        up to an upper bound.
        """
        unary = self._unary * rule.weight
        fixed = outside + unary
        self._beliefs[self._values] = fixed + self._summed
        sweep_times(self.layout, self._order, self._messages, self._beliefs, rule, times)
        # A value that is ruled out gets no new messages.
        np.subtract(self._beliefs[self._values], fixed, out=self._summed, where=fixed > -np.inf)
        return self._summed + unary

    def forget(self) -> None:
        self._messages[:] = 0
        self._summed[:] = 0


class IssueGroup:
    """Some issues, and the newest message from each sender about all of them."""

    def __init__(self, sizes: NDArray[np.int32], prior: Floats | None = None) -> None:
        """`prior` is a score that each value starts with, such as noise that breaks ties."""
        self._sizes = sizes
        self._starts = np.cumsum(sizes) - sizes
        self._heard: dict[Hashable, Floats] = {}
        self.beliefs = np.zeros(sizes.sum()) if prior is None else prior.copy()

    def hear(self, sender: Hashable, message: Floats) -> None:
        self.beliefs += message - self._heard.get(sender, 0.0)
        self._heard[sender] = message

    def tell(self, sender: Hashable) -> Floats:
        """What the others have said."""
        return self.beliefs - self._heard.get(sender, 0.0)

    def tops(self) -> Floats:
        """Each issue's best belief."""
        return np.maximum.reduceat(self.beliefs, self._starts)

    def decode(self) -> Point:
        best = np.flatnonzero(self.beliefs == np.repeat(self.tops(), self._sizes))
        return (best[np.searchsorted(best, self._starts)] - self._starts).astype(np.int32)
