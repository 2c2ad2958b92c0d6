"""Playing and scoring one session of a plan."""

import functools
import math
from collections.abc import Callable, Generator, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from time import monotonic

import numpy as np

from hyperpact import warm_up
from hyperpact.agents.lookup import Factory
from hyperpact.analysis.frontier import Front, find_front
from hyperpact.interrupts import remembering_interrupts
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.referee import Watch, referee
from hyperpact.protocol.negotiation.seats import local_seats
from hyperpact.protocol.negotiation.seeding import seeded_globals
from hyperpact.protocol.negotiation.session import Deadline, NegotiationSession
from hyperpact.protocol.welfare import nash
from hyperpact.tournaments.plan import Plan, PlannedSession
from hyperpact.tournaments.store import Row

STORING_SECONDS = 0.1
LARGEST_BATCH = 512
_FULL_FRONTS = 10
_LONGEST_ERROR = 6_000


@dataclass(eq=False)
class SessionRunner:
    """Plays and scores any session of a plan. It is all that a worker needs."""

    scenarios: list[tuple[str, list[Party]]]
    factories: list[Factory]
    plan: Plan
    deadline: Deadline
    turn_seconds: float
    _warm: set[Party] = field(default_factory=set)

    def has_users_code(self, session: PlannedSession) -> bool:
        return not all(self.factories[strategy].is_built_in for strategy in session.strategies)

    def prepare(self, session: PlannedSession) -> None:
        """Do the work that sessions share, and that no strategy should be timed for."""
        for party in self._parties(session):
            if party not in self._warm:
                warm_up.queries(party)
                self._warm.add(party)
        for strategy in session.strategies:
            self.factories[strategy].load()
        warm_up.opponent_models()
        self._front(session.scenario, frozenset(session.parties))

    def negotiate(
        self, session: PlannedSession, watch: Watch = lambda seat, time: None
    ) -> NegotiationSession:
        factories = [self.factories[strategy] for strategy in session.strategies]
        with seeded_globals(session.seed) if self.has_users_code(session) else nullcontext():
            seats = local_seats(factories, self._parties(session), self.deadline, session.seed)
            return referee(seats, self._parties(session)[0].space, self.deadline, watch)

    def failure(
        self,
        session: PlannedSession,
        error: str,
        culprit: int | None = None,
        rounds: int = 0,
        time: float = 0.0,
    ) -> Row:
        """The row of a session whose process was lost."""
        space = self._parties(session)[0].space
        outcome = NegotiationSession(space, self.plan.seats, self.deadline, round=rounds, time=time)
        outcome.fail(culprit, error)
        return self.score(session, outcome)

    def score(self, session: PlannedSession, outcome: NegotiationSession) -> Row:
        """The row to store for an ended negotiation. A culprit is paid at most 0."""
        assert outcome.ending
        parties = self._parties(session)
        reservations = [party.reservation for party in parties]
        agreed, payoffs = outcome.scores(parties)
        utilities = agreed or reservations
        if outcome.culprit is not None:
            payoffs[outcome.culprit] = min(0.0, reservations[outcome.culprit], payoffs[outcome.culprit])
        contract = outcome.agreement
        front = self._front(session.scenario, frozenset(session.parties))
        point = np.array([[utility for _, utility in sorted(zip(session.parties, utilities, strict=True))]])
        return Row(
            session=session.number,
            scenario=self.scenarios[session.scenario][0],
            seed=session.seed,
            tested=session.tested,
            parties=[party.name for party in parties],
            strategies=[self.factories[strategy].name for strategy in session.strategies],
            ending=outcome.ending,
            rounds=outcome.round,
            time=outcome.time,
            seconds=outcome.seconds,
            contract=None if contract is None else contract.as_dict(),
            utilities=[float(utility) for utility in utilities],
            payoffs=[float(payoff) for payoff in payoffs],
            nash_product=float(nash(np.array(utilities), np.array(reservations)) ** len(parties)),
            front_distance=float(front.distances(point)[0]),
            nash_distance=None if front.nash is None else float(front.nash_distances(point)[0]),
            culprit=outcome.culprit,
            error=outcome.error and _storable(outcome.error),
        )

    def _parties(self, session: PlannedSession) -> list[Party]:
        return [self.scenarios[session.scenario][1][party] for party in session.parties]

    @functools.cached_property
    def _front(self) -> Callable[[int, frozenset[int]], Front]:
        return functools.lru_cache(LARGEST_BATCH)(self._find_front)

    def _find_front(self, scenario: int, seated: frozenset[int]) -> Front:
        """A scenario with many ways to choose its parties has many fronts, so each gets less effort."""
        _, parties = self.scenarios[scenario]
        effort = min(1, max(0.1, _FULL_FRONTS / math.comb(len(parties), len(seated))))
        return find_front([parties[party] for party in sorted(seated)], effort=effort)


def play_here(runner: SessionRunner, numbers: Iterable[int]) -> Generator[list[Row], None, None]:
    """Play in this process, with no guard against a strategy that hangs or ends it."""

    def play(session: PlannedSession) -> list[Row]:
        with remembering_interrupts() as check:
            return [runner.score(session, runner.negotiate(session, watch=check))]

    return coalesced(map(play, map(runner.plan.session, numbers)))


def coalesced(finished: Iterable[list[Row]]) -> Generator[list[Row], None, None]:
    """Join the rows that finish close together, since a write to the disk costs more than a quick session."""
    waiting, due = [], 0.0
    try:
        for rows in finished:
            waiting += rows
            if waiting and monotonic() >= due:
                batch, waiting = waiting, []
                yield batch
                due = monotonic() + STORING_SECONDS
    except KeyboardInterrupt:
        if waiting:
            yield waiting
        raise
    if waiting:
        yield waiting


def _storable(error: str) -> str:
    if len(error) > _LONGEST_ERROR:
        error = f"{error[: _LONGEST_ERROR // 2]}\n...\n{error[-_LONGEST_ERROR // 2 :]}"
    return error.encode(errors="backslashreplace").decode()
