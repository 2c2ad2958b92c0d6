"""The boundary of a mediation. A party's agent keeps its constraints, and answers questions.

Questions and answers hold only text, numbers, arrays and tuples of them. An agent draws no random numbers, so
the same questions bring it to the same state.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, kernel
from hyperpact.errors import InputError
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party
from hyperpact.protocol.mediation.bidding import conceded, opening_bids
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.sweep import UpdateRule
from hyperpact.search.local.moves import assignment_at, recount, score_values
from hyperpact.search.max_sum import MaxSum

_STRONG_VOTE = 4


class Agent:
    """Each public method is a topic. `points` are contracts, as rows of positions."""

    def __init__(self, party: Party) -> None:
        self._party = party
        self._sent, self._weight = np.zeros(party.space.starts[-1]), 0.0
        self._bundle: Point | None = None
        self._changes_seen, self._change_total = 0, 0.0

    def limits(self) -> tuple[float, float]:
        """The reservation value, and the cap on utility."""
        self._party.find_scale()  # An empty scale is bad input, and no failure of the mediator.
        return self._party.reservation, 1.0 if self._party.cap else np.inf

    def best_utility(self) -> float:
        return self._party.capped(self._party.optimum.value)

    def utilities(self, points: Point) -> Floats:
        return self._party.utilities(np.array(points))

    def accepts(self, points: Point) -> NDArray[np.bool_]:
        return self.utilities(points) >= self._party.reservation

    def message(self, beliefs: Floats, damping: float, afresh: bool, weight: float) -> Floats:
        """Max-sum: one number for each value of each issue, for this party's utility times `weight`."""
        weight = self._party.span and weight / self._party.span
        if np.shape(beliefs) != self._sent.shape:
            raise InputError(f"beliefs need {len(self._sent)} numbers, one for each value of each issue")
        if afresh:
            self._max_sum.restart(seed=0)
            self._sent, self._weight = np.zeros(len(beliefs)), 0.0
        if weight > 0:
            changes = self._max_sum.respond(beliefs, UpdateRule(damping, weight), self._weight)
            self._sent, self._weight = self._sent + changes, weight
        return self._sent

    def nearby(self, points: Point) -> tuple[Floats, NDArray[np.float32]]:
        """Before any cap: each contract's utility, and what changing one issue to each value would add."""
        values, changes = np.empty(len(points)), np.empty((len(points), len(self._sent)), np.float32)
        _values_nearby(self._party.layout, np.array(points), self._party.span, values, changes)
        return self._party.uncapped(values), changes

    def bids(self, proposal: Point | None, time: float) -> tuple[bool, Point]:
        """Whether the party accepts the proposal, and its bundle, best first.

        Its aspiration falls evenly from its best utility at time 0 to its reservation value at time 1.
        """
        if self._bundle is None:
            self._bundle = opening_bids(self._party)
        if proposal is None:
            return False, self._bundle
        reservation = self._party.reservation
        aspiration = reservation + (1 - time) * max(self.best_utility() - reservation, 0.0)
        if self.utilities(proposal[None])[0] >= aspiration:
            return True, self._bundle
        self._bundle = conceded(self._party, self._bundle, proposal, aspiration)
        return False, self._bundle

    def votes(self, points: Point) -> NDArray[np.int8]:
        """On changing the first contract to each of the others: ±1 for a weak vote, and ±4 for a strong one.

        A vote is strong if the change is larger than those seen so far, or the party is below its reservation
        value on either side of it.
        """
        utilities = self.utilities(points)
        changes = utilities[1:] - utilities[0]
        sizes = np.abs(changes)
        self._changes_seen += int(np.count_nonzero(changes))
        self._change_total += sizes.sum()
        strong = sizes * self._changes_seen > self._change_total
        strong |= np.minimum(utilities[1:], utilities[0]) < self._party.reservation
        return (np.sign(changes) * np.where(strong, _STRONG_VOTE, 1)).astype(np.int8)

    @cached_property
    def _max_sum(self) -> MaxSum:
        return MaxSum(self._party.layout)


TOPICS = tuple(name for name in vars(Agent) if not name.startswith("_"))


@kernel
def _values_nearby(
    layout: Layout, points: Point, unit: float, values: Floats, gains: NDArray[np.float32]
) -> None:
    """Write each contract's value, and in units what changing one issue gains, for each value of each."""
    per_unit = 1 / unit if unit > 0 else 0.0
    assignment = assignment_at(layout, points[0].copy())
    for k in range(len(points)):
        check_signals()
        for i in range(len(assignment.point)):
            assignment.point[i] = points[k, i]
        recount(layout, assignment)
        values[k], at = score(layout, assignment.point), 0
        for i in range(len(assignment.point)):
            score_values(layout, assignment, i)
            now = assignment.scores[assignment.point[i]]
            for x in range(layout.issues[i].size):
                gains[k, at + x] = (assignment.scores[x] - now) * per_unit
            at += layout.issues[i].size
