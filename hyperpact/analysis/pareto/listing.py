"""The exact front: list each cluster of interdependent issues, then add up the clusters' fronts.

An additive party's clusters are single issues. Contracts are known by numbers until the end.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hyperpact.analysis.pareto.archive import COUNT, STEPS, TIE, Archive, admit_all, emptied, empty_archive
from hyperpact.analysis.pareto.joint_graph import JointGraph, JointState, new_state, score_issue, set_issue
from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party
from hyperpact.search.budget import Budget
from hyperpact.search.queries.k_best import points_at

MAX_LISTED = 100_000_000
_BATCH = 8192  # Short enough to watch the clock, and for rounding errors not to add up in one state.
_BATCH_STEPS = 3_000_000


class OutOfReach(Exception):
    """The exact front is too large, or takes too long."""


def exact_points(
    parties: Sequence[Party], joint: JointGraph, clusters: Sequence[Indices], limit: int, budget: Budget
) -> Point:
    """A contract for each point of the front. No front on the way may have over `limit` points."""
    sizes = parties[0].space.sizes
    clusters = [issues[np.argsort(sizes[issues], kind="stable")] for issues in clusters]
    lister = (
        _ExactLister(parties) if any(map(has_huge_payments, parties)) else _IncrementalLister(joint, sizes)
    )
    if any(np.log(sizes[issues]).sum() > math.log(MAX_LISTED + 0.5) for issues in clusters):
        raise OutOfReach
    if sum(map(lister.steps, clusters)) > budget.steps:
        raise OutOfReach
    pareto = _ParetoFilter(len(parties), limit, budget)
    parts = [pareto.front(lister.changes(issues, budget)) for issues in clusters]

    # A partial sum is at its cap if the worst of the parts to come would still leave it there.
    worst = np.array([*(changes.min(axis=0) for changes, _ in parts), np.zeros(len(parties))])
    front, choices = lister.base[None], []
    for (changes, _), to_come in zip(parts, np.cumsum(worst[::-1], axis=0)[-2::-1], strict=True):
        front, numbers = pareto.front(_sums(front, changes, joint.caps - to_come))
        choices.append(numbers)

    points, rows = np.empty((len(front), len(sizes)), np.int32), np.arange(len(front))
    for issues, (_, contracts), numbers in reversed(list(zip(clusters, parts, choices, strict=True))):
        rows, chosen = np.divmod(numbers[rows], len(contracts))
        points[:, issues] = points_at(sizes[issues], contracts[chosen])
    return points


def has_huge_payments(party: Party) -> bool:
    """Whether adding and subtracting its payments would leave errors that look like differences."""
    return party.search_graph is not party.function.graph or party.layout.rounding > TIE / 2 * party.span > 0


class _IncrementalLister:
    """Lists a cluster by changing one issue at a time. `changes` are from `base`, last issue fastest."""

    def __init__(self, joint: JointGraph, sizes: NDArray[np.int32]) -> None:
        self._joint, self._sizes, self.base = joint, sizes, joint.origin

    def steps(self, issues: Indices) -> float:
        sizes = self._sizes[issues]
        return float(np.cumprod(sizes) / sizes @ self._joint.steps[issues] * 2)

    def changes(self, issues: Indices, budget: Budget) -> Iterator[Floats]:
        joint, sizes = self._joint, self._sizes[issues]
        count = int(sizes[:-1].prod())
        steps = self.steps(issues) / count
        stride = max(1, int(min(_BATCH / sizes[-1], _BATCH_STEPS / steps)))
        for first in range(0, count, stride):
            prefixes = points_at(sizes, np.arange(first, min(first + stride, count)) * sizes[-1])
            budget.taken += len(prefixes) * steps + len(joint.layout.edges) + len(joint.layout.issues)
            yield _completions(joint, new_state(joint), issues, prefixes) - self.base


class _ExactLister:
    """Lists a cluster by scoring contracts afresh. Parties count from their best, so nothing cancels."""

    def __init__(self, parties: Sequence[Party]) -> None:
        self._parties, self._sizes = parties, parties[0].space.sizes
        self._steps = sum(len(self._sizes) + len(party.graph.issue) for party in parties) / 2
        self.base = np.array([party.uncapped(party.optimum.value) for party in parties])

    def steps(self, issues: Indices) -> float:
        return float(self._sizes[issues].prod()) * self._steps

    def changes(self, issues: Indices, budget: Budget) -> Iterator[Floats]:
        count, stride = int(self._sizes[issues].prod()), max(1, int(min(_BATCH, _BATCH_STEPS / self._steps)))
        for first in range(0, count, stride):
            positions = points_at(self._sizes[issues], np.arange(first, min(first + stride, count)))
            columns = []
            for party in self._parties:
                points = np.tile(party.optimum.point, (len(positions), 1))
                points[:, issues] = positions
                columns.append(party.uncapped(party.function.scores(points)))
            budget.taken += len(positions) * self._steps
            yield np.column_stack(columns) - self.base


@kernel
def _completions(joint: JointGraph, state: JointState, issues: Indices, prefixes: Point) -> Floats:
    """The utilities of each prefix with each value of the last issue."""
    size = joint.layout.issues[issues[-1]].size
    utilities = np.empty((len(prefixes) * size, len(state.utilities)))
    for row in range(len(prefixes)):
        for k in range(len(issues) - 1):
            if prefixes[row, k] != state.point[issues[k]]:
                score_issue(joint, state, issues[k])
                set_issue(joint, state, issues[k], prefixes[row, k])
        for x in range(score_issue(joint, state, issues[-1])):
            for p in range(len(state.utilities)):
                utilities[row * size + x, p] = state.options[x, p]
    return utilities


def _sums(front: Floats, part: Floats, caps: Floats) -> Iterator[Floats]:
    """Each row of `front` plus each row of `part`, capped, in batches."""
    stride = max(1, _BATCH // len(part))
    for first in range(0, len(front), stride):
        yield np.minimum(front[first : first + stride, None] + part, caps).reshape(-1, len(caps))


class _ParetoFilter:
    """Filters streams of vectors. It gives up when the front outgrows `limit` or the budget is used."""

    def __init__(self, parties: int, limit: int, budget: Budget) -> None:
        self._limit = limit
        self._budget = budget
        self._batch = max(16, 8 * _BATCH // parties**2) if parties > 2 else _BATCH
        self._archive: Archive = empty_archive(2 * limit + self._batch, parties, label_width=2)

    def front(self, batches: Iterable[Floats]) -> tuple[Floats, Indices]:
        """The vectors that no other beats, and their numbers among all the vectors."""
        first = 0
        for vectors in batches:
            # A label is the two halves of a 64-bit number.
            self._admit(
                vectors, np.arange(first, first + len(vectors), dtype=np.int64)[:, None].view(np.int32)
            )
            first += len(vectors)
        self._prune()
        utilities, labels, _ = emptied(self._archive)
        return utilities, labels.view(np.int64)[:, 0]

    def _admit(self, vectors: Floats, labels: NDArray[np.int32]) -> None:
        counters = self._archive.counters
        for first in range(0, len(vectors), self._batch):
            if self._budget.used > 1:
                raise OutOfReach
            if counters[COUNT] > 2 * self._limit:
                self._prune()
            batch = slice(first, first + self._batch)
            admit_all(self._archive, vectors[batch], labels[batch], TIE)
            self._budget.taken += counters[STEPS]
            counters[STEPS] = 0

    def _prune(self) -> None:
        utilities, labels, _ = emptied(self._archive)
        for first in range(0, len(utilities), self._batch):
            self._admit(utilities[first : first + self._batch], labels[first : first + self._batch])
            if self._archive.counters[COUNT] > self._limit:
                raise OutOfReach
