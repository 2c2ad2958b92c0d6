"""A logistic model of whether an opponent accepts a contract, from its earlier moves."""

import numpy as np

from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point, Space
from hyperpact.protocol.negotiation.moves import ACCEPT, Turn

# Log-odds per unit of each feature, fitted by benchmarks/fit_pact.py.
WEIGHTS = {
    "constant": 0.6,
    "acceptance rate": 3.1,
    "coverage": -4.1,
    "novelty": 1.0,
    "above its usual": 1.0,
    "above its least": 0.45,
    "below its refusals": -1.15,
    "still backed": 1.5,
    "just refused": -2.5,
    "log of time left": -0.15,
    "last turn": 1.1,
}

_NEVER = -1.0
_END = 1.002  # Just past the deadline, so that the time left is never 0.
_MOST_COMPARED = 200


def _recency(then: Floats, now: float) -> Floats:
    """The weight now of moves made `then`. It falls as the time that was then left runs out."""
    return ((_END - now) / (_END - then)) ** 1.5


class ResponseHistory:
    """Each contract seen so far, and when each seat last backed it (offered or accepted it) or refused it."""

    def __init__(self, space: Space, seats: int) -> None:
        self.space = space
        self.points = np.zeros((64, len(space)), np.int32)  # Row 0 stands for every other contract.
        self.rows: dict[tuple[int, ...], int] = {}
        self.backed: list[dict[int, float]] = [{} for _ in range(seats)]  # By row, in the order first seen.
        self.first_backed: list[list[float]] = [[] for _ in range(seats)]
        self.refused: list[dict[int, float]] = [{} for _ in range(seats)]  # Unless backed since.
        self._accepts, self._answers = [0.0] * seats, [0.0] * seats
        self._issue = space.issue_of
        self.shares = 1 / space.sizes[self._issue]  # Of all contracts, those with each value.
        # Counts of a number are smoothed over those within a tenth of its issue's range.
        reach = (space.sizes // 10 * [domain.ordered for domain in space.domains])[self._issue]
        values = np.arange(space.starts[-1])
        self._near_from = np.maximum(values - reach, space.starts[self._issue])
        self._near_until = np.minimum(values + reach + 1, space.starts[self._issue + 1])

    def add(self, turn: Turn) -> None:
        seat, weight = turn.seat, (_END - turn.time) ** -1.5
        self._answers[seat] += weight
        if turn.kind == ACCEPT:
            self._accepts[seat] += weight
        if turn.refused is not None:
            self.refused[seat][self._row(turn.refused.positions)] = turn.time
        if turn.contract is not None:
            row = self._row(turn.contract.positions)
            if row not in self.backed[seat]:
                self.first_backed[seat].append(turn.time)
            self.backed[seat][row] = turn.time
            self.refused[seat].pop(row, None)

    def acceptance_rate(self, seat: int, now: float) -> float:
        """The share of a seat's moves that were acceptances, weighted by recency."""
        return self._accepts[seat] / (self._answers[seat] + 0.5 * (_END - now) ** -1.5)

    def latest(self, count: int) -> Point:
        """The contracts that came up most recently."""
        return self.points[1 : len(self.rows) + 1][-count:]

    def log_frequencies(self, points: Point, weights: Floats) -> Floats:
        """A table of log frequencies in the weighted contracts, with each issue's commonest value at 0."""
        starts, issues = self.space.starts, len(self.space)
        counts = np.bincount((points + starts[:-1]).ravel(), np.repeat(weights, issues), starts[-1])
        running = np.concatenate(([0], np.cumsum(counts)))
        counts += (running[self._near_until] - running[self._near_from] - counts) / 6 + 0.1
        return np.log(counts / np.maximum.reduceat(counts, starts[:-1])[self._issue]) / np.sqrt(issues)

    def _row(self, positions: tuple[int, ...]) -> int:
        row = self.rows.get(positions)
        if row is None:
            row = self.rows[positions] = len(self.rows) + 1
            if row == len(self.points):
                self.points = np.concatenate((self.points, self.points))
            self.points[row] = positions
        return row


def _columns(moves: dict[int, float]) -> tuple[Indices, Floats]:
    return np.fromiter(moves, np.int64, len(moves)), np.fromiter(moves.values(), np.float64, len(moves))


class AcceptanceModel:
    """The features of one opponent at one time. It must have backed something."""

    def __init__(self, history: ResponseHistory, seat: int, now: float) -> None:
        self.seat, space = seat, history.space
        self._starts = space.starts[:-1]
        backed, backed_at = _columns(history.backed[seat])
        refused, refused_at = _columns(history.refused[seat])
        self._responses = np.zeros((2, len(history.rows) + 1))
        self._responses[0, backed] = 1
        self._responses[0, refused] = 0
        self._responses[1, refused] = _recency(refused_at, now) ** (2 / 3)
        self.favourite = history.points[backed[0]]  # What it backed first is what it likes most.
        order = np.arange(1, len(backed) + 1)
        self.table = history.log_frequencies(history.points[backed], 1 / np.sqrt(order))
        self.mean_score = min(float(self.table @ history.shares), -1e-9)  # Of a random contract.

        weights = _recency(backed_at, now)
        scores, total = self.scores(history.points[backed]), weights.sum()
        self._mean, self._least = weights @ scores / total, scores.min()
        self._deviation = np.sqrt(weights @ (scores - self._mean) ** 2 / total) + 0.4
        latest = np.argsort(refused_at)[-_MOST_COMPARED:]
        self._refusals = self.scores(history.points[refused[latest]]), _recency(refused_at[latest], now)
        self._seat_features = {
            "constant": 1.0,
            "acceptance rate": history.acceptance_rate(seat, now) ** 0.5,
            "coverage": np.log(len(backed)) / (np.log(space.sizes).sum() + 1),
            "novelty": _recency(np.array(history.first_backed[seat]), now).sum() / total,
        }

    def scores(self, points: Point) -> Floats:
        """How much it seems to like each contract: the sum of the log frequencies of its values."""
        return self.table.take(points + self._starts).sum(axis=1)

    def features(self, scores: Floats, rows: Indices) -> dict[str, Floats | float]:
        """All features but those of time, for contracts with these scores and rows in the history."""
        levels = np.linspace(scores.min(), scores.max(), 24)
        refused, weights = self._refusals
        better_refused = (0.5 + 0.5 * np.tanh((refused - levels[:, None]) / 0.6)) @ weights
        return self._seat_features | {
            "above its usual": np.arcsinh((scores - self._mean) / self._deviation),
            "above its least": np.arcsinh(scores - self._least),
            "below its refusals": np.interp(scores, levels, np.log1p(better_refused)),
            "still backed": self._responses[0, rows],
            "just refused": self._responses[1, rows],
        }


def time_features(time: Floats | float, last_turn: Floats | float) -> dict[str, Floats | float]:
    return {"log of time left": np.log(_END - time), "last turn": last_turn}


def log_odds(features: dict[str, Floats | float]) -> Floats:
    return np.asarray(sum(WEIGHTS[name] * value for name, value in features.items()))
