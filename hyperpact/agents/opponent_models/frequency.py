"""The frequency model of opponents, from the contracts that they *back*: offer or accept.

Arrays have a row for each opponent, in the order of their seats. A *table* has a number for each value of
each issue in turn, as `Queries.best_by` takes them, and is worth the sum of a contract's numbers.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hyperpact.agents.opponent_models.offer_series import OfferSeries
from hyperpact.model.graph import Floats
from hyperpact.model.space import Contract, Point, Space
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.strategy import View


@dataclass(slots=True)
class Backed:
    contract: Contract
    utility: float  # To us.
    backers: int = 0  # A bit for each row.


class OpponentHistory:
    """The contracts that each opponent has backed, and how often each value was in them."""

    def __init__(self, view: View, intervals: int) -> None:
        self.space = space = view.party.space
        self.seats = [seat for seat in range(view.seats) if seat != view.seat]
        self.best = np.zeros(len(self.seats))  # The most that each has been willing to give us.
        self.worst = np.inf  # The least that any has offered us.
        self.series = OfferSeries(len(self.seats), intervals)
        self.moved = np.zeros(0, np.int64)  # The rows of the moves since our last.
        self.latest = np.zeros((len(self.seats), len(space)), np.int32)  # What each backed last.
        self.distinct = [0] * len(self.seats)  # How many different contracts each has backed.
        # What all have backed at some time, if it meets our reservation value.
        self.unanimous: list[Backed] = []
        self.most_backed: Backed | None = None  # The best of those with most backers, likewise.
        self.counts = np.zeros((len(self.seats), space.starts[-1]))
        self._issue_of = space.issue_of
        self._floor = float(floored(view.party, -np.inf))
        self._backed: dict[Contract, Backed] = {}

    def read(self, view: View) -> None:
        """Take in the moves since our last. Call it once a turn."""
        rows, positions = [], []
        for turn in view.news:
            if turn.contract is not None:
                row = turn.seat - (turn.seat > view.seat)
                utility = max(self._back(view, turn.contract, row), self._floor)
                if utility > self.best[row]:
                    self.best[row] = utility
                self.worst = min(self.worst, utility)
                self.series.pending.append((row, turn.time, utility))
                rows.append(row)
                positions.append(turn.contract.positions)
        self.moved = moved = np.array(rows, np.int64)
        self.latest[moved] = points = np.array(positions, np.int32).reshape(-1, len(self.space))
        self.counts[moved[:, None], points + self.space.starts[:-1]] += 1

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
        """Note that an opponent backs the contract, and return our utility of it."""
        if (backed := self._backed.get(contract)) is None:
            backed = self._backed[contract] = Backed(contract, view.party.utility(contract))
        if not backed.backers >> row & 1:
            backed.backers |= 1 << row
            self.distinct[row] += 1
            if backed.utility >= view.party.reservation:
                self.most_backed = max(self.most_backed or backed, backed, key=_support)
                if backed.backers.bit_count() == len(self.seats):
                    self.unanimous.append(backed)
        return backed.utility


def floored(party: Party, utilities: ArrayLike) -> Floats:
    """Utilities for a model to learn from. One contract with a huge penalty would swamp any average."""
    return np.maximum(utilities, min(party.reservation, 0.0))


def random_utilities(party: Party, rng: Generator, count: int) -> Floats:
    """The floored utilities of contracts drawn uniformly."""
    sizes = party.space.sizes
    return floored(party, party.utilities(rng.integers(sizes, size=(count, len(sizes)))))


def _support(backed: Backed) -> tuple[int, float]:
    return backed.backers.bit_count(), backed.utility


def additive_utilities(space: Space, tables: Floats, points: Point) -> Floats:
    """What each contract is worth by one table, or by each row of several."""
    return tables.take((points + space.starts[:-1]).T, axis=-1).sum(axis=-2)
