"""An anytime search for a front.

Max-sum on weighted sums gives the first points. Annealing then aims in turn at the special points and at the
gaps beside points already found, and the neighbours of every new point are tried (Pareto local search).
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from hyperpact.analysis.pareto import compromises
from hyperpact.analysis.pareto.archive import (
    COUNT,
    STEPS,
    TIE,
    Archive,
    admit,
    admit_all,
    emptied,
    empty_archive,
)
from hyperpact.analysis.pareto.joint_graph import (
    JointGraph,
    JointState,
    go_to,
    new_state,
    score_issue,
    utility_graph,
)
from hyperpact.compiled import check_signals, kernel
from hyperpact.model.graph import Floats, joined
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party
from hyperpact.search.budget import Budget
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.rng import Rng, rng_from
from hyperpact.search.local.annealing import anneal_welfare
from hyperpact.search.local.scalarisation import MIN, NASH, SUM, Scalarisation
from hyperpact.search.solver import search, single_run

_FEW_PARTIES = 4
_SEEDING_SHARE = 0.4
_SEEDING_SWEEPS = 15  # What a run of max-sum is reckoned to cost.
_CALL_STEPS = 10_000
_LONGEST_CHAIN_STEPS = 3e7
_GAP_TARGETS = 256  # In a round, over the square of the parties: with many, the special points matter more.
_MOST_PERTURBED = 50
_FEWEST_POINTS = 50
_PENALTY = 3.0  # On a sum, for each unit of utility below a floor.
_TIE_BREAK = 1e-3
_SCORING_SHARE = 0.05  # Scoring the points at the end must not take longer.


class FrontSearch:
    """Keeps the best `limit` points that it finds within the budget."""

    def __init__(self, parties: Sequence[Party], joint: JointGraph, limit: int, budget: Budget, seed: int):
        self._parties = parties
        self._joint = joint
        scorable = int(_SCORING_SHARE * budget.steps / (len(joint.layout.edges) + len(joint.layout.issues)))
        self._limit = max(_FEWEST_POINTS, min(limit, scorable))
        self._budget = budget
        self._rng = np.random.default_rng(seed)
        self._kernel_rng = rng_from(seed)
        self._reservations = np.array([party.reservation for party in parties])
        self._sweep_steps = float(joint.steps.sum())
        self._archive = empty_archive(2 * self._limit, len(parties), len(joint.steps))
        self._slack = TIE  # Once the front outgrows the limit, the least distance between its points.
        self._explored = 0  # The archive's rows before this one have had their neighbours tried.
        self._pruned_count = 0
        self._turns = itertools.cycle(range(len(parties)))  # Whose ideal gain to look for next.

    def points(self) -> Point:
        for weights in self._seed_weights():
            self._admit_neighbours(self._weighted_best(weights)[None])
            if self._budget.used > _SEEDING_SHARE:
                break
        while self._budget.used < 1:
            for welfare, start in self._targets():
                self._anneal(welfare, start)
                if self._budget.used >= 1:
                    break
        self._prune()
        return self._archive.labels[: self._count].copy()

    @property
    def _count(self) -> int:
        return int(self._archive.counters[COUNT])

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
        if budget.seconds < np.inf and steps > _SEEDING_SHARE * budget.steps:
            return search(lay_out(graph), seconds=_SEEDING_SHARE * budget.seconds, seed=seed).point
        return single_run(lay_out(graph), seed).point

    def _targets(self) -> Iterator[tuple[Scalarisation, Point]]:
        """Welfare functions and their first contracts: for the special points, then for the rest."""
        rng, count, reservations = self._rng, len(self._parties), self._reservations
        utilities, points = self._archive.utilities[: self._count], self._archive.labels[: self._count]
        self._budget.taken += 20 * utilities.size
        ones, ideal = np.ones(count), compromises.ideal_gains(utilities, reservations)
        best_sum, nash, kalai = points[self._special_rows(utilities)]
        shares = np.divide(1, ideal, out=np.zeros(count), where=ideal > 0) if ideal.any() else ones
        for _ in range(2):
            yield self._least(shares, reservations), kalai
            smoothing = 10 ** rng.uniform(-3, -1) / shares[shares > 0].mean()
            yield Scalarisation(NASH, ones, reservations, self._joint.caps, 1 / smoothing, smoothing), nash
        yield self._sum(ones, reservations, 0.0), best_sum
        for party in itertools.islice(self._turns, max(1, count // 10)):
            yield self._sum(1e-4 + (np.arange(count) == party), reservations, _PENALTY), kalai
        for _ in range(max(1, _GAP_TARGETS // count**2)):
            yield self._gap_target()

    def _gap_target(self) -> tuple[Scalarisation, Point]:
        """A target beside a random point. It starts with some values of another point, or random ones."""
        rng, archive, sizes = self._rng, self._archive, self._parties[0].space.sizes
        row, other = rng.integers(self._count, size=2)
        if rng.random() < 0.3:
            donor, share = archive.labels[other], 0.5
        else:
            donor = rng.integers(sizes, dtype=np.int32)
            share = rng.uniform(0, min(0.5, _MOST_PERTURBED / len(sizes)))
        start = np.where(rng.random(len(sizes)) < share, donor, archive.labels[row])
        weights, floors = rng.dirichlet(np.ones(len(self._parties))) + 1e-4, archive.utilities[row].copy()
        if rng.random() < 1 / 3:
            return self._least(weights, floors), start
        return self._sum(weights, floors, _PENALTY if rng.random() < 0.5 else 0.0), start

    def _sum(self, weights: Floats, floors: Floats, penalty: float) -> Scalarisation:
        return Scalarisation(SUM, weights, floors, self._joint.caps, penalty, 0.0)

    def _least(self, weights: Floats, floors: Floats) -> Scalarisation:
        """The augmented Chebyshev function, which also reaches points inside the convex hull."""
        return Scalarisation(MIN, weights, floors, self._joint.caps, 0.0, _TIE_BREAK / len(weights))

    def _special_rows(self, utilities: Floats) -> list[int]:
        """The best-welfare, Nash and Kalai points. The nearest to a deal stands in for the last two."""
        reservations = self._reservations
        nash = compromises.nash_row(utilities, reservations)
        kalai = compromises.kalai_row(utilities, reservations)
        if nash is None or kalai is None:
            nash = kalai = int((utilities - reservations).min(axis=1).argmax())
        return [compromises.welfare_row(utilities), nash, kalai]

    def _anneal(self, welfare: Scalarisation, start: Point) -> None:
        """Run one chain, then try the neighbours of its result and of some new points."""
        budget, rng = self._budget, self._rng
        longest = min(budget.steps / 100, _LONGEST_CHAIN_STEPS) / self._sweep_steps
        sweeps = max(1, int(min(longest, 2 ** rng.uniform(1, 6))))
        heat = 10 ** rng.uniform(-1.5, -0.2)
        end = _annealed(self._joint, start, welfare, heat, sweeps, self._kernel_rng)
        budget.taken += (sweeps + 3) * self._sweep_steps + _CALL_STEPS
        self._admit_neighbours(end[None])
        first = self._explored
        self._explored = min(self._count, first + (sweeps if self._slack == TIE else 1))
        if self._explored > first:
            self._admit_neighbours(self._archive.labels[first : self._explored].copy())

    def _admit_neighbours(self, points: Point) -> None:
        _admit_with_neighbours(self._joint, new_state(self._joint), self._archive, points, self._slack)
        if self._count > min(1.5 * self._pruned_count + 20, 1.5 * self._limit):
            self._prune()
        self._budget.taken += (
            2 * len(points) * self._sweep_steps + _CALL_STEPS + self._archive.counters[STEPS]
        )
        self._archive.counters[STEPS] = 0

    def _prune(self) -> None:
        """Drop the points that others beat, and thin out a front that is too large."""
        archive = self._archive
        utilities, points, rows = emptied(archive)
        kept = np.flatnonzero(admit_all(archive, utilities, points, TIE))
        if len(kept) > self._limit:
            kept = kept[self._thinned(utilities[kept], points[kept])]
        kept = kept[np.argsort(rows[kept])]
        emptied(archive)
        admit_all(archive, utilities[kept], points[kept], -np.inf)
        self._explored, self._pruned_count = int(np.searchsorted(rows[kept], self._explored)), len(kept)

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


@kernel
def _admit_with_neighbours(
    joint: JointGraph, state: JointState, archive: Archive, points: Point, slack: float
) -> None:
    """Offer the archive each contract, and with `slack` those that differ from it in one issue."""
    vector = np.empty(len(state.utilities))
    for point in points:
        go_to(joint, state, point)
        for p in range(len(vector)):
            vector[p] = min(state.utilities[p], joint.caps[p])
        admit(archive, vector, state.point, TIE)
        for i in range(len(point)):
            check_signals()
            for x in range(score_issue(joint, state, i)):
                for p in range(len(vector)):
                    vector[p] = min(state.options[x, p], joint.caps[p])
                state.point[i] = x
                admit(archive, vector, state.point, slack)
            state.point[i] = point[i]


@kernel
def _annealed(
    joint: JointGraph, start: Point, welfare: Scalarisation, heat: float, sweeps: int, rng: Rng
) -> Point:
    state = new_state(joint)
    go_to(joint, state, start)
    return anneal_welfare(joint.layout, state.assignment, state.utilities, welfare, heat, sweeps, rng)
