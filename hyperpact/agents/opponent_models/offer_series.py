"""The time series that forecasts are fitted to."""

import numpy as np
from numpy.typing import ArrayLike

from hyperpact.model.graph import Floats, Indices


class OfferSeries:
    """Our utility of what each opponent has offered or accepted, in equal intervals of time."""

    def __init__(self, opponents: int, intervals: int) -> None:
        self.centres = (np.arange(intervals) + 0.5) / intervals
        self.closed = 0  # How many intervals have ended.
        self._counts, self._sums, self._peaks = np.zeros((3, opponents, intervals))
        self.pending: list[tuple[int, float, float]] = []  # Append each offer's row, time and utility.

    def interval(self, times: ArrayLike) -> Indices:
        return np.minimum(np.multiply(times, len(self.centres)), len(self.centres) - 1).astype(np.int64)

    def advance(self, now: float) -> bool:
        """Returns whether an interval has ended since the last call, and if so counts the pending offers."""
        before, self.closed = self.closed, int(now * len(self.centres))
        if self.closed > before and self.pending:
            rows, times, utilities = map(np.array, zip(*self.pending, strict=True))
            cells, self.pending = (rows, self.interval(times)), []
            np.add.at(self._counts, cells, 1.0)
            np.add.at(self._sums, cells, utilities)
            np.maximum.at(self._peaks, cells, utilities)
        return self.closed > before

    def filled(self, row: int) -> Indices:
        """The ended intervals in which an opponent moved."""
        return self._counts[row, : self.closed].nonzero()[0]

    def means(self, row: int) -> tuple[Floats, Floats]:
        """The middle of each such interval, and the mean utility in it."""
        filled = self.filled(row)
        return self.centres[filled], self._sums[row][filled] / self._counts[row][filled]

    def toughest(self) -> tuple[Floats, Floats]:
        """The middle of each ended interval, and the best offer of the least generous opponent."""
        peaks = np.where(self._counts > 0, self._peaks, np.inf)[:, : self.closed].min(axis=0)
        filled = np.flatnonzero(peaks < np.inf)
        return self.centres[filled], peaks[filled]
