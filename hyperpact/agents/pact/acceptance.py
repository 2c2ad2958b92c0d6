"""The chance that an opponent accepts a contract, learnt from what it has offered, accepted and refused."""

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
    """How much a move still says. It fades with the share of the remaining time that has gone since."""
    return ((_END - now) / (_END - then)) ** 1.5


class Ledger:
    """Each contract that has come up, and when each seat backed it (offered or accepted it) or refused it."""

    def __init__(self, space: Space, seats: int) -> None:
        self.space = space
        self.points = np.zeros((64, len(space)), np.int32)  # Row 0 stands for every other contract.
        self.rows: dict[tuple[int, ...], int] = {}
        self.backed: list[dict[int, float]] = [{} for _ in range(seats)]  # By row, in the order first seen.
        self.first_backed: list[list[float]] = [[] for _ in range(seats)]
        self.refused: list[dict[int, float]] = [{} for _ in range(seats)]  # Unless backed since.
        self._accepts, self._answers = [0.0] * seats, [0.0] * seats
        self._issue = np.repeat(np.arange(len(space)), space.sizes)
        self.shares = 1 / space.sizes[self._issue]  # Of all contracts, those with each value.
        # A number speaks for its neighbours too: those within a tenth of its issue's range.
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
        return self._accepts[seat] / (self._answers[seat] + 0.5 * (_END - now) ** -1.5)

    def latest(self, count: int) -> Point:
        """The contracts that came up most recently."""
        return self.points[1 : len(self.rows) + 1][-count:]

    def liking(self, points: Point, weights: Floats) -> Floats:
        """For each value of each issue, the log of its weight relative to the issue's heaviest."""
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


class Opponent:
    """One seat as it looks at one moment. It must have backed something."""

    def __init__(self, ledger: Ledger, seat: int, now: float) -> None:
        self.seat, space = seat, ledger.space
        self._starts = space.starts[:-1]
        backed, backed_at = _columns(ledger.backed[seat])
        refused, refused_at = _columns(ledger.refused[seat])
        self._verdicts = np.zeros((2, len(ledger.rows) + 1))
        self._verdicts[0, backed] = 1
        self._verdicts[0, refused] = 0
        self._verdicts[1, refused] = _recency(refused_at, now) ** (2 / 3)
        self.favourite = ledger.points[backed[0]]  # What it backed first is what it likes most.
        self.table = ledger.liking(ledger.points[backed], 1 / np.sqrt(np.arange(1, len(backed) + 1)))
        self.mean_score = min(float(self.table @ ledger.shares), -1e-9)  # Of a random contract.

        weights = _recency(backed_at, now)
        scores, total = self.scores(ledger.points[backed]), weights.sum()
        self._usual, self._least = weights @ scores / total, scores.min()
        self._spread = np.sqrt(weights @ (scores - self._usual) ** 2 / total) + 0.4
        latest = np.argsort(refused_at)[-_MOST_COMPARED:]
        self._refusals = self.scores(ledger.points[refused[latest]]), _recency(refused_at[latest], now)
        self._habits = {
            "constant": 1.0,
            "acceptance rate": ledger.acceptance_rate(seat, now) ** 0.5,
            "coverage": np.log(len(backed)) / (np.log(space.sizes).sum() + 1),
            "novelty": _recency(np.array(ledger.first_backed[seat]), now).sum() / total,
        }

    def scores(self, points: Point) -> Floats:
        return self.table.take(points + self._starts).sum(axis=1)

    def features(self, scores: Floats, rows: Indices) -> dict[str, Floats | float]:
        """All but those of time, for contracts with these scores and these rows in the ledger."""
        levels = np.linspace(scores.min(), scores.max(), 24)
        refused, weights = self._refusals
        better_refused = (0.5 + 0.5 * np.tanh((refused - levels[:, None]) / 0.6)) @ weights
        return self._habits | {
            "above its usual": np.arcsinh((scores - self._usual) / self._spread),
            "above its least": np.arcsinh(scores - self._least),
            "below its refusals": np.interp(scores, levels, np.log1p(better_refused)),
            "still backed": self._verdicts[0, rows],
            "just refused": self._verdicts[1, rows],
        }


def time_features(time: Floats | float, last_turn: Floats | float) -> dict[str, Floats | float]:
    return {"log of time left": np.log(_END - time), "last turn": last_turn}


def log_odds(features: dict[str, Floats | float]) -> Floats:
    return np.asarray(sum(WEIGHTS[name] * value for name, value in features.items()))
