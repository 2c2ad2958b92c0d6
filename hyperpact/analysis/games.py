"""The empirical game: which mixes of strategies are stable when any one player may switch.

See docs/mathematics/tournaments.md.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hyperpact.analysis.basins import ANYWHERE, Basins
from hyperpact.analysis.replicator import Replicator, replicate
from hyperpact.analysis.scores import Draws
from hyperpact.analysis.statistics import ALPHA, LEAST_DRAWS, ROUNDING, Estimate, estimate, holm, paired_p
from hyperpact.model.graph import Floats

TOLERANCE = 0.01  # A mix is an equilibrium if no switch can gain more.

Seated = tuple[int, ...]
"""The strategies in some seats, in rising order."""


@dataclass(frozen=True)
class Payoff:
    mean: float
    variance: float | None
    count: int
    margin: float | None  # Of the 95% interval, from LEAST_DRAWS on.

    @property
    def estimate(self) -> Estimate:
        if self.margin is None:
            return Estimate(self.mean)
        return Estimate(self.mean, None, self.mean - self.margin, self.mean + self.margin)


@dataclass(frozen=True)
class Deviation:
    old: str
    new: str
    gain: float
    p: float  # Adjusted for the number of tests in the game.
    to: int  # The mix that it leads to.


@dataclass(frozen=True)
class Mix:
    players: dict[str, int]  # How many seats each strategy has.
    payoffs: dict[str, Payoff]  # Lacks a strategy that was never tested against the others here.
    regret: float | None  # The most that a switch gained on average.
    regret_bound: float | None  # The most that one can gain, with 95% confidence over all mixes.
    verdict: str  # "unstable", "equilibrium" or "undecided".
    deviation: Deviation | None  # The best significant one.

    @property
    def name(self) -> str:
        return ", ".join(name if seats == 1 else f"{seats}×{name}" for name, seats in self.players.items())


@dataclass(frozen=True)
class Sink:
    """Mixes that no deviation leaves."""

    kind: str  # "equilibrium", "cycle" or "undecided".
    mixes: list[int]
    basin: float  # The share of the game's mixes that lead here.
    basin_low: float  # The least and the most that it can be, over all switches that may be the best.
    basin_high: float


@dataclass(frozen=True)
class Game:
    strategies: list[str]
    seats: int
    possible: int  # How many mixes there are. `mixes` has those that were played.
    mixes: list[Mix]
    sinks: list[Sink]
    replicator: Replicator | None  # None unless every mix of opponents was met LEAST_DRAWS times.

    @property
    def equilibria(self) -> list[Mix]:
        return [mix for mix in self.mixes if mix.verdict == "equilibrium"]


class _Switches(NamedTuple):
    """Against one mix of opponents: a row for the strategy left and a column for the one taken up."""

    gain: Floats
    margin: Floats
    p: Floats


def empirical_game(draws: Draws, *, distinct: bool = False) -> Game:
    """With `distinct`, no two seats may have the same strategy, as in the SPGP paper."""
    names, seats = draws.strategies, draws.opponents.shape[1] + 1
    samples = _samples(draws, distinct)
    options = {others: [s for s in range(len(names)) if not (distinct and s in others)] for others in samples}
    played = sorted({_joined(others, s) for others in samples for s in options[others]})
    table = _Table(names, samples, options, {seated: number for number, seated in enumerate(played)})
    mixes = [table.mix(seated) for seated in played]
    possible = math.comb(len(names) if distinct else len(names) + seats - 1, seats)
    replicator = None
    sampled = sum(len(rows) >= LEAST_DRAWS for rows in samples.values())
    if not distinct and sampled == math.comb(len(names) + seats - 2, seats - 1):
        opponents = np.array([np.bincount(others, minlength=len(names)) for others in samples])
        replicator = replicate(names, opponents, list(samples.values()))
    basins = Basins([table.successors(seated, mix) for seated, mix in zip(played, mixes, strict=True)])
    return Game(names, seats, possible, mixes, _sinks(mixes, basins), replicator)


class _Table:
    def __init__(
        self,
        names: list[str],
        samples: dict[Seated, Floats],
        options: dict[Seated, list[int]],
        numbers: dict[Seated, int],
    ) -> None:
        self._names, self._samples, self._options, self._numbers = names, samples, options, numbers
        spread = max((np.ptp(rows, axis=0).max() for rows in samples.values()), default=0.0)
        self._switches = {
            others: _switches(rows, spread, ALPHA / len(numbers))
            for others, rows in samples.items()
            if len(rows) >= LEAST_DRAWS and options[others]
        }
        tests = [
            (others, a, b)
            for others in self._switches
            for a in options[others]
            for b in options[others]
            if a < b
        ]
        adjusted = holm(np.array([self._switches[others].p[a, b] for others, a, b in tests]))
        for (others, a, b), p in zip(tests, adjusted, strict=True):
            self._switches[others].p[[a, b], [b, a]] = p

    def mix(self, seated: Seated) -> Mix:
        players = Counter(seated)
        facing = {player: _without(seated, player) for player in players}
        met = {player: others for player, others in facing.items() if others in self._samples}
        payoffs = {self._names[player]: _payoff(self._samples[met[player]][:, player]) for player in met}
        regret = bound = None
        if len(met) == len(players):
            regret = max(self._regret(player, others) for player, others in met.items())
        tested = {player: others for player, others in met.items() if others in self._switches}
        if len(tested) == len(players):
            bound = max(float(self._limits(player, others)[1].max()) for player, others in tested.items())
        deviations = [
            found for player, others in tested.items() for found in self._deviations(player, others)
        ]
        best = max(deviations, key=lambda deviation: deviation.gain, default=None)
        verdict = "unstable" if best else "undecided" if bound is None or bound > TOLERANCE else "equilibrium"
        return Mix(
            {self._names[s]: seats for s, seats in players.items()}, payoffs, regret, bound, verdict, best
        )

    def successors(self, seated: Seated, mix: Mix) -> set[int]:
        """The mixes that the truly best switch may lead to, with this one if there may be no such switch."""
        if mix.verdict == "equilibrium":
            return {self._numbers[seated]}
        if mix.regret_bound is None:
            return {ANYWHERE}
        facing = {player: _without(seated, player) for player in seated}
        limits = {others: self._limits(player, others) for player, others in facing.items()}
        least = max(low.max() for low, _ in limits.values())
        return {
            self._numbers[_joined(others, new)]
            for others, (_, high) in limits.items()
            for new in np.compress(high >= least - ROUNDING, self._options[others]).tolist()
        }

    def _limits(self, player: int, others: Seated) -> tuple[Floats, Floats]:
        """The least and the most that a switch to each option can gain."""
        gain, margin, _ = (table[player, self._options[others]] for table in self._switches[others])
        return gain - margin, gain + margin

    def _regret(self, player: int, others: Seated) -> float:
        means = self._samples[others].mean(axis=0)
        return float(means[self._options[others]].max() - means[player])

    def _deviations(self, player: int, others: Seated) -> list[Deviation]:
        gain, _, p = (table[player].tolist() for table in self._switches[others])
        return [
            Deviation(
                self._names[player], self._names[new], gain[new], p[new], self._numbers[_joined(others, new)]
            )
            for new in self._options[others]
            if gain[new] > 0 and p[new] < ALPHA
        ]


def _samples(draws: Draws, distinct: bool) -> dict[Seated, Floats]:
    """For each mix of opponents: a row per draw, with each strategy's payoff against it."""
    rows = defaultdict(list)
    for row, others in enumerate(np.sort(draws.opponents).tolist()):
        if not distinct or len(set(others)) == len(others):
            rows[tuple(others)].append(row)
    return {others: draws.scores["payoff"][chosen] for others, chosen in rows.items()}


def _switches(rows: Floats, spread: float, level: float) -> _Switches:
    """Two strategies can tie in a few draws by chance, so margins allow for an unseen gain of `spread`."""
    from scipy.special import stdtrit

    count, gains = len(rows), [rows - old[:, None] for old in rows.T]
    variance = np.array([gain.var(axis=0, ddof=1) for gain in gains]) + spread**2 / count
    margin = stdtrit(count - 1, 1 - level) * np.sqrt(variance / count)
    np.fill_diagonal(margin, 0)
    mean = np.array([gain.mean(axis=0) for gain in gains])
    return _Switches(mean, margin, np.array([paired_p(gain) for gain in gains]))


def _payoff(samples: Floats) -> Payoff:
    payoff, variance = estimate(samples), float(samples.var(ddof=1)) if len(samples) > 1 else None
    return Payoff(payoff.mean, variance, len(samples), payoff.margin if len(samples) >= LEAST_DRAWS else None)


def _sinks(mixes: list[Mix], basins: Basins) -> list[Sink]:
    """At most one deviation leaves a mix, so each path ends in one mix or one cycle."""
    end_of: dict[int, tuple[int, ...]] = {}
    for number in range(len(mixes)):
        path = []
        while number not in end_of and number not in path:
            path.append(number)
            if deviation := mixes[number].deviation:
                number = deviation.to
        end_of |= dict.fromkeys(path, end_of.get(number) or tuple(path[path.index(number) :]))
    sinks = []
    for end, size in Counter(end_of.values()).most_common():
        kind = mixes[end[0]].verdict if len(end) == 1 else "cycle" if basins.is_closed(end) else "undecided"
        least, most = (0, len(mixes)) if kind == "undecided" else (basins.least(end), basins.most(end))
        sizes = size, min(least, size), max(most, size)
        sinks.append(Sink(kind, list(end), *(each / len(mixes) for each in sizes)))
    return sinks


def _joined(others: Seated, player: int) -> Seated:
    return tuple(sorted((*others, player)))


def _without(seated: Seated, player: int) -> Seated:
    place = seated.index(player)
    return seated[:place] + seated[place + 1 :]
