"""`spgp`, after Chen, Hao, Weiss, Zhou and Zhang. docs/mathematics/spgp.md lists the departures."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hyperpact.agents.bargainer import Bargainer
from hyperpact.agents.opponent_models.forecast import LEAST_OBSERVATIONS, Forecaster, truncated_means
from hyperpact.agents.opponent_models.frequency import additive_utilities
from hyperpact.agents.opponent_models.issue_weights import learn_weights
from hyperpact.errors import InputError, finite, positive, unknown, whole
from hyperpact.model.graph import Floats
from hyperpact.model.space import Contract, Point
from hyperpact.protocol.negotiation.moves import Accept, Move, Offer, WalkAway
from hyperpact.protocol.negotiation.strategy import View

_BAND = 0.005
_HORIZON = np.linspace(0, 1, 51)
_MOST_SCORED = 8192  # Contracts × opponents.
_SAMPLES, _LEVELS = 8, 40
_FITS_PER_INTERVAL = 4  # With more opponents than this, refits are spaced out.
_TIE = 1e-9
_POOLS: dict[str, Callable[..., Floats]] = {"mean": np.mean, "min": np.min}
_WELFARES: dict[str, Callable[[Floats], Floats]] = {
    "squares": lambda gains: (gains**2).sum(axis=0),
    "sum": lambda gains: gains.sum(axis=0),
    "product": lambda gains: np.log(gains + _TIE).sum(axis=0),
    "min": lambda gains: gains.min(axis=0),
}


class SPGP(Bargainer):
    """Forecasts each opponent's offers with a sparse Gaussian process, and times its concessions by them.

    docs/reference/field.md describes the parameters.
    """

    def __init__(
        self,
        *,
        intervals: int = 100,
        pseudo_inputs: int = 10,
        epsilon: float = 0.1,
        concession: Sequence[float] = (0.5, 4.0),
        trust: float = 1.0,
        patience: float = 0.1,
        floor: str = "best",
        pool: str = "mean",
        welfare: str = "squares",
    ) -> None:
        self.intervals = whole(intervals, "intervals", least=LEAST_OBSERVATIONS + 1, most=10_000)
        self.pseudo_inputs = whole(pseudo_inputs, "pseudo_inputs", most=100)
        self.epsilon = _share(epsilon, "epsilon")
        if not isinstance(concession, list | tuple) or len(concession) != 2:
            raise InputError("concession must be two exponents, such as (0.5, 4)")
        self.concession = sorted(positive(exponent, "concession") for exponent in concession)
        self.trust = positive(trust, "trust")
        self.patience = _share(patience, "patience")
        self.floor = _choice(floor, "floor", ["best", "worst"])
        self.pool = _choice(pool, "pool", list(_POOLS))
        self.welfare = _choice(welfare, "welfare", list(_WELFARES))

    def set_up(self, view: View) -> None:
        super().set_up(view)
        count, space = view.seats - 1, view.party.space
        self.series = self.opponents.series
        self.forecasters = [Forecaster(self.pseudo_inputs) for _ in range(count)]
        self.fitted: dict[int, tuple[Floats, Floats]] = {}  # What each forecaster was last given.
        self.next_refit = 0
        self.last_backed = np.zeros((count, self.intervals, len(space)), np.int32)  # In each interval.
        self.tables = np.zeros((count, space.starts[-1]))  # The opponents' utilities, as learnt.
        self.proposed: set[Contract] = set()
        self.searched: dict[tuple[float, int], Point] = {}
        # The non-exploitation point stops short of the deadline, to give the target's second branch a turn.
        pace = 1 / (view.rounds + 1) if view.rounds else 0
        self.turning_point = self.latest_point = max(1 - max(1 / self.intervals, 2 * pace), _TIE)
        self.last_time = 1 - pace  # At which it can still move.
        self.last_hope = 0.0  # The last time at which staying looked no worse than leaving.
        self.hopeful = True
        self.course: list[tuple[float, float, float]] = []

    def decide(self, view: View) -> Move:
        rows, times = self.opponents.moved, [turn.time for turn in view.news]
        self.last_backed[rows, self.series.interval(times)] = self.opponents.latest[rows]
        if self.series.advance(view.time) and self.series.closed >= self.next_refit:
            self.next_refit = self.series.closed + math.ceil(len(self.tables) / _FITS_PER_INTERVAL)
            self._forecast(view)
            self._learn_preferences(view)
            self.course.append((view.time, self.target(view), self.turning_point))
        if self.hopeful:
            self.last_hope = view.time

        target, offer = self.target(view), view.offer
        if offer is not None and (offer in self.proposed or view.party.utility(offer) >= target):
            return Accept()
        if 1 - view.party.discount ** (view.time - self.last_hope) > self.patience:
            return WalkAway()
        bid = self.favourite if offer is None else self._bid(view, target)
        self.proposed.add(bid)
        return Offer(bid)

    def target(self, view: View) -> float:
        """The least utility that it asks for now."""
        reservation, exponent, turn = view.party.reservation, 1 + view.party.discount, self.turning_point
        conceded = self.opponents.best.min() if self.floor == "best" else self.opponents.worst
        least = min(max(reservation, conceded), self.best)
        if view.time <= turn:
            return least + (self.best - least) * (1 - (view.time / turn) ** exponent)
        time_left = max(self.last_time - view.time, 0) / (self.last_time - turn)
        return reservation + (least - reservation) * time_left**exponent

    def end(self, view: View) -> None:
        columns = np.reshape(self.course, (-1, 3)).T
        view.notes["course"] = dict(zip(("time", "target", "turning_point"), columns, strict=True))
        view.notes["forecasts"] = forecasts = []
        for row, (times, means) in sorted(self.fitted.items()):
            mean, deviation = self.forecasters[row].predict(_HORIZON)
            band = {"time": _HORIZON, "mean": mean, "deviation": deviation}
            forecasts.append(
                {"seat": self.opponents.seats[row], **band, "observed_time": times, "observed": means}
            )

    def _forecast(self, view: View) -> None:
        """Refit each opponent's process, and move the non-exploitation point to the best expected time."""
        party, now = view.party, view.time
        times, expected = now + (max(self.latest_point, now) - now) * _HORIZON, []
        for row, forecaster in enumerate(self.forecasters):
            observed = self.series.means(row)
            if len(observed[0]) >= LEAST_OBSERVATIONS:
                self.fitted[row] = observed
                expected.append(truncated_means(*forecaster.fit(*observed).predict(times)))
        if len(expected) < len(self.forecasters):
            return
        payoffs = _POOLS[self.pool](expected, axis=0) * party.discount**times
        self.turning_point = min(times[payoffs >= payoffs.max() - _TIE][-1], self.latest_point)
        self.hopeful = payoffs.max() >= party.payoff(party.reservation, now)

    def _learn_preferences(self, view: View) -> None:
        """Estimate each opponent's additive utility function, into `tables`."""
        space, ranks = view.party.space, self.opponents.ranks()
        # Our reservation value stands in for theirs.
        lower, upper = (1 - (1 - view.party.reservation) * self.series.centres**a for a in self.concession)
        for row, table in enumerate(ranks):
            filled = self.series.filled(row)
            valuations = table[self.last_backed[row, filled] + space.starts[:-1]]
            weights = learn_weights(valuations, lower[filled], upper[filled], self.trust)
            self.tables[row] = table * weights.repeat(space.sizes)

    def _bid(self, view: View, target: float) -> Contract:
        if view.rng.random() < self.epsilon:
            return self.random_bid(view, target * (1 - _BAND), target * (1 + _BAND))
        party, points = view.party, self._choices(view, target)
        gains = np.maximum(additive_utilities(party.space, self.tables, points) - party.reservation, 0)
        return party.space.contract_at(points[_WELFARES[self.welfare](gains).argmax()])

    def _choices(self, view: View, target: float) -> Point:
        """Every contract that meets the target or, in a large space, some random ones and one from search."""
        count = view.party.space.contract_count
        if count * len(self.tables) <= _MOST_SCORED:
            return self.candidates(view, target, np.inf, count)
        # The welfare is no sum over issues, so search maximises the opponents' total. A search serves a small
        # range of targets until the time has doubled.
        level = max(math.ceil(target * _LEVELS) / _LEVELS, view.party.reservation)
        age = self.series.closed.bit_length()
        if (level, age) not in self.searched:
            self.searched[level, age] = view.party.queries.best_by(self.tables.sum(axis=0), level).point
        return np.vstack((self.searched[level, age], self.candidates(view, target, np.inf, _SAMPLES)))


def _share(number: object, what: str) -> float:
    if not 0 <= (share := finite(number, what)) <= 1:
        raise InputError(f"{what} must be from 0 to 1, not {number}")
    return share


def _choice(given: str, what: str, known: list[str]) -> str:
    if given not in known:
        raise unknown(what, given, known)
    return given
