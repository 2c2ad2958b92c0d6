"""What the other seats' moves have shown. A seat *backs* a contract by offering or accepting it.

Arrays have a row for each opponent, in the order of their seats. A *table* has a number for each value of
each issue in turn, as `Queries.best_by` takes them, and is worth the sum of a contract's numbers.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Contract, Point, Space
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.strategy import View


@dataclass(slots=True)
class Backed:
    contract: Contract
    utility: float  # To us.
    backers: int = 0  # A bit for each row.


class News(NamedTuple):
    """The contracts that opponents have backed since our last move, at most one each."""

    rows: Indices
    times: Floats
    utilities: Floats
    points: Point


class Opponents:
    """The contracts that each opponent has backed, and how often each value was in them."""

    def __init__(self, view: View) -> None:
        self.space = space = view.party.space
        self.seats = [seat for seat in range(view.seats) if seat != view.seat]
        self.best = np.zeros(len(self.seats))  # The most that each has been willing to give us.
        self.distinct = [0] * len(self.seats)  # How many different contracts each has backed.
        # What all have backed at some time, if it meets our reservation value.
        self.unanimous: list[Backed] = []
        self.surest: Backed | None = None  # The best of the contracts with the most backers, likewise.
        self.counts = np.zeros((len(self.seats), space.starts[-1]))
        self._issue_of = np.repeat(np.arange(len(space)), space.sizes)
        self._backed: dict[Contract, Backed] = {}

    def read(self, view: View) -> News:
        """Take in the moves since our last. Call it once a turn."""
        rows, times, utilities, positions = [], [], [], []
        for turn in view.news:
            if turn.contract is not None:
                rows.append(turn.seat - (turn.seat > view.seat))
                times.append(turn.time)
                utilities.append(self._back(view, turn.contract, rows[-1]))
                positions.append(turn.contract.positions)
        points = np.array(positions, np.int32).reshape(-1, len(self.space))
        news = News(np.array(rows, np.int64), np.array(times), floored(view.party, utilities), points)
        self.best[news.rows] = np.maximum(self.best[news.rows], news.utilities)
        self.counts[news.rows[:, None], points + self.space.starts[:-1]] += 1
        return news

    def frequencies(self) -> Floats:
        """A table for each opponent, by which the contract of its most frequent values is worth 1.

        An issue counts for more the more its commonest value dominates.
        """
        peaks = np.maximum.reduceat(self.counts, self.space.starts[:-1], axis=1)
        return self.counts / np.maximum(peaks.sum(axis=1, keepdims=True), 1)

    def ranks(self) -> Floats:
        """For each opponent and value, r / K: its rank by frequency among its issue's K. Ties share."""
        ranks = self.counts + self._issue_of * (self.counts.max() + 1)
        for keys in ranks:
            ordered = np.sort(keys)
            keys[:] = (ordered.searchsorted(keys) + ordered.searchsorted(keys, "right") + 1) / 2
        return (ranks - self.space.starts[self._issue_of]) / self.space.sizes[self._issue_of]

    def _back(self, view: View, contract: Contract, row: int) -> float:
        if (backed := self._backed.get(contract)) is None:
            backed = self._backed[contract] = Backed(contract, view.party.utility(contract))
        if not backed.backers >> row & 1:
            backed.backers |= 1 << row
            self.distinct[row] += 1
            if backed.utility >= view.party.reservation:
                self.surest = max(self.surest or backed, backed, key=_sureness)
                if backed.backers.bit_count() == len(self.seats):
                    self.unanimous.append(backed)
        return backed.utility


def floored(party: Party, utilities: ArrayLike) -> Floats:
    """Utilities for a model to learn from. One contract with a huge penalty would swamp any average."""
    return np.maximum(utilities, min(party.reservation, 0.0))


def _sureness(backed: Backed) -> tuple[int, float]:
    return backed.backers.bit_count(), backed.utility


def worths(space: Space, tables: Floats, points: Point) -> Floats:
    """What each contract is worth by one table, or by each row of several."""
    return tables.take((points + space.starts[:-1]).T, axis=-1).sum(axis=-2)


class Timeline:
    """The utilities that each opponent has offered us, gathered into equal intervals of time."""

    def __init__(self, opponents: int, intervals: int) -> None:
        self.centres = (np.arange(intervals) + 0.5) / intervals
        self.closed = 0  # How many intervals have ended.
        self._counts, self._sums, self._peaks = np.zeros((3, opponents, intervals))

    def interval(self, times: Floats) -> Indices:
        return np.minimum(times * len(self.centres), len(self.centres) - 1).astype(np.int64)

    def add(self, news: News, now: float) -> bool:
        """Returns whether an interval has ended since the last call."""
        cells = news.rows, self.interval(news.times)
        self._counts[cells] += 1
        self._sums[cells] += news.utilities
        self._peaks[cells] = np.maximum(self._peaks[cells], news.utilities)
        before, self.closed = self.closed, int(now * len(self.centres))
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
