"""An anytime search for a front.

Max-sum on weighted sums gives the first points. Annealing then aims in turn at the special points and at the
gaps beside points already found, and the neighbours of every new point are tried (Pareto local search).
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from hyperpact.analysis.pareto import compromises
from hyperpact.analysis.pareto.annealing import LEAST, PRODUCT, SUM, Goal, admit_around, annealed
from hyperpact.analysis.pareto.archive import COUNT, STEPS, TIE, admit_all, emptied, empty_archive
from hyperpact.analysis.pareto.assembly import Assembly, new_tour, utility_graph
from hyperpact.analysis.pareto.budget import Budget
from hyperpact.model.graph import Floats, joined
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.rng import rng_from
from hyperpact.search.solver import search, single_run

_FEW_PARTIES = 4
_SEEDING_SHARE = 0.4
_SEEDING_SWEEPS = 15  # What a run of max-sum is reckoned to cost.
_CALL_STEPS = 10_000
_LONGEST_CHAIN_STEPS = 3e7
_GAP_AIMS = 256  # In a round, over the square of the parties: with many, the special points matter more.
_MOST_SHAKEN = 50
_FEWEST_POINTS = 50
_SCORING_SHARE = 0.05  # Scoring the points at the end must not take longer.


class FrontSearch:
    def __init__(self, parties: Sequence[Party], assembly: Assembly, limit: int, budget: Budget, seed: int):
        self._parties = parties
        self._assembly = assembly
        scorable = int(
            _SCORING_SHARE * budget.steps / (len(assembly.layout.edges) + len(assembly.layout.issues))
        )
        self._limit = max(_FEWEST_POINTS, min(limit, scorable))
        self._budget = budget
        self._rng = np.random.default_rng(seed)
        self._chance = rng_from(seed)
        self._reservations = np.array([party.reservation for party in parties])
        self._sweep_steps = float(assembly.steps.sum())
        self._archive = empty_archive(2 * self._limit, len(parties), len(assembly.steps))
        self._slack = TIE  # Once the front outgrows the limit, the least distance between its points.
        self._explored = 0  # The archive's rows before this one have had their neighbours tried.
        self._tidy_count = 0
        self._turns = itertools.cycle(range(len(parties)))  # Whose ideal gain to look for next.

    def points(self) -> Point:
        for weights in self._seed_weights():
            self._admit_around(self._weighted_best(weights)[None])
            if self._budget.used > _SEEDING_SHARE:
                break
        while self._budget.used < 1:
            for goal, start in self._aims():
                self._anneal(goal, start)
                if self._budget.used >= 1:
                    break
        self._tidy()
        return self._archive.labels[: self._count].copy()

    @property
    def _count(self) -> int:
        return int(self._archive.tallies[COUNT])

    def _seed_weights(self) -> Iterator[Floats]:
        count = len(self._parties)
        yield np.ones(count)
        if count <= _FEW_PARTIES:
            yield from np.eye(count) + 1e-4
            yield from self._rng.dirichlet(np.ones(count), 8)

    def _weighted_best(self, weights: Floats) -> Point:
        graph = joined([utility_graph(*pair) for pair in zip(self._parties, weights.tolist(), strict=True)])
        budget, steps = self._budget, _SEEDING_SWEEPS * self._sweep_steps
        seed = int(self._rng.integers(2**31))
        budget.taken += steps
        if budget.seconds and steps > _SEEDING_SHARE * budget.steps:
            return search(lay_out(graph), seconds=_SEEDING_SHARE * budget.seconds, seed=seed).point
        return single_run(lay_out(graph), seed).point

    def _aims(self) -> Iterator[tuple[Goal, Point]]:
        """Goals for the special points, then for the rest of the front, each with its first contract."""
        rng, count, reservations = self._rng, len(self._parties), self._reservations
        utilities, points = self._archive.utilities[: self._count], self._archive.labels[: self._count]
        self._budget.taken += 20 * utilities.size
        ones, ideal = np.ones(count), compromises.ideal_gains(utilities, reservations)
        welfare, nash, kalai = points[self._special_rows(utilities)]
        shares = np.divide(1, ideal, out=np.zeros(count), where=ideal > 0) if ideal.any() else ones
        for _ in range(2):
            yield Goal(LEAST, shares, reservations), kalai
            yield Goal(PRODUCT, shares * 10 ** rng.uniform(1, 3), reservations), nash
        yield Goal(SUM, ones, utilities.min(axis=0) - 1), welfare
        for party in itertools.islice(self._turns, max(1, count // 10)):
            yield Goal(SUM, 1e-4 + (np.arange(count) == party), reservations), kalai
        for _ in range(max(1, _GAP_AIMS // count**2)):
            yield self._aim_at_a_gap()

    def _aim_at_a_gap(self) -> tuple[Goal, Point]:
        """A goal beside a random point. It starts with some values of another point, or with random ones."""
        rng, archive, sizes = self._rng, self._archive, self._parties[0].space.sizes
        row, other = rng.integers(self._count, size=2)
        if rng.random() < 0.3:
            donor, share = archive.labels[other], 0.5
        else:
            donor = rng.integers(sizes, dtype=np.int32)
            share = rng.uniform(0, min(0.5, _MOST_SHAKEN / len(sizes)))
        start = np.where(rng.random(len(sizes)) < share, donor, archive.labels[row])
        kind, below = ((SUM, 1.0), (SUM, 0.0), (LEAST, 0.0))[rng.integers(3)]
        weights = rng.dirichlet(np.ones(len(self._parties))) + 1e-4
        return Goal(kind, weights, archive.utilities[row] - below), start

    def _special_rows(self, utilities: Floats) -> list[int]:
        """The best-welfare, Nash and Kalai points. The nearest to a deal stands in for the last two."""
        reservations = self._reservations
        nash = compromises.nash_row(utilities, reservations)
        kalai = compromises.kalai_row(utilities, reservations)
        if nash is None or kalai is None:
            nash = kalai = int((utilities - reservations).min(axis=1).argmax())
        return [compromises.welfare_row(utilities), nash, kalai]

    def _anneal(self, goal: Goal, start: Point) -> None:
        budget, rng = self._budget, self._rng
        longest = min(budget.steps / 100, _LONGEST_CHAIN_STEPS) / self._sweep_steps
        sweeps = max(1, int(min(longest, 2 ** rng.uniform(1, 6))))
        heat = 10 ** rng.uniform(-1.5, -0.2)
        end = annealed(self._assembly, new_tour(self._assembly), start, goal, heat, sweeps, self._chance)
        budget.taken += (sweeps + 3) * self._sweep_steps + _CALL_STEPS
        self._admit_around(end[None])
        first = self._explored
        self._explored = min(self._count, first + (sweeps if self._slack == TIE else 1))
        if self._explored > first:
            self._admit_around(self._archive.labels[first : self._explored].copy())

    def _admit_around(self, points: Point) -> None:
        admit_around(self._assembly, new_tour(self._assembly), self._archive, points, self._slack)
        if self._count > min(1.5 * self._tidy_count + 20, 1.5 * self._limit):
            self._tidy()
        self._budget.taken += 2 * len(points) * self._sweep_steps + _CALL_STEPS + self._archive.tallies[STEPS]
        self._archive.tallies[STEPS] = 0

    def _tidy(self) -> None:
        """Drop the points that others beat, and thin out a front that is too large."""
        archive = self._archive
        utilities, points, rows = emptied(archive)
        kept = np.flatnonzero(admit_all(archive, utilities, points, TIE))
        if len(kept) > self._limit:
            kept = kept[self._thinned(utilities[kept], points[kept])]
        kept = kept[np.argsort(rows[kept])]
        emptied(archive)
        admit_all(archive, utilities[kept], points[kept], -np.inf)
        self._explored, self._tidy_count = int(np.searchsorted(rows[kept], self._explored)), len(kept)

    def _thinned(self, utilities: Floats, points: Point) -> np.ndarray:
        """Per point: whether it stays. The special points do, and each party's best point and best deal."""
        spacing = self._limit ** (-1 / max(1, len(self._parties) - 1))  # Of an even grid over a front.
        while True:
            self._slack = max(spacing / 20, self._slack * 1.5)
            emptied(self._archive)
            stays = admit_all(self._archive, utilities, points, self._slack)
            if stays.sum() <= 0.7 * self._limit:
                break
        rational = np.where((utilities >= self._reservations - TIE).all(axis=1)[:, None], utilities, -np.inf)
        bests = np.concatenate([rational.argmax(axis=0), utilities.argmax(axis=0)])
        stays[[*self._special_rows(utilities), *bests[: self._limit // 5]]] = True
        return stays
