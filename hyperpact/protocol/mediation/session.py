"""One mediation, from the first question to the parties' vote."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import now
from hyperpact.errors import HyperpactError, InputError
from hyperpact.interrupts import raise_if_interrupted
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point, Space
from hyperpact.protocol.mediation.mediator import Hearing, Mediator, NodeSearch
from hyperpact.protocol.mediation.panel import Panel
from hyperpact.protocol.negotiation.seats import own_traceback
from hyperpact.protocol.welfare import Objective


class MediationSetup(NamedTuple):
    """What is public before a mediation starts."""

    space: Space
    parties: tuple[str, ...]
    mediator: Callable[[], Mediator]
    objective: str
    weights: Floats | None
    rounds: int | None  # None leaves it to the mediator.
    seed: int


class MediationRecord(NamedTuple):
    """What a mediation came to."""

    proposals: Point  # A row for each round.
    utilities: Floats  # A row for each round, and a column for each party.
    agreed: int | None  # The row of the last proposal that every party accepts.
    best_utilities: Floats  # What each party would get alone.
    error: str | None  # The mediator's traceback, or what was wrong with its proposal.
    seconds: float


def run_mediation(
    panel: Panel, setup: MediationSetup, node_search: NodeSearch | None = None
) -> MediationRecord:
    """Take the mediator's proposals, then find the last that every party accepts."""
    started = now()
    reservations, caps = panel.limits()
    objective = Objective(setup.objective, reservations, setup.weights)
    rng = np.random.default_rng(setup.seed)
    proposals, error = [], None
    try:
        mediator = setup.mediator()
        rounds = setup.rounds or mediator.default_rounds
        hearing = Hearing(setup.space, setup.parties, objective, caps, rounds, rng, panel, node_search)
        for proposal in itertools.islice(mediator.proposals(hearing), rounds):
            try:
                proposals.append(hearing.point(proposal))
            except InputError as fault:  # No frame of the mediator's is in this traceback.
                error = f"proposal {len(proposals) + 1} is not a contract: {fault}"
                break
    except (Exception, SystemExit) as raised:
        raise_if_interrupted(raised)
        if isinstance(raised, HyperpactError) and not isinstance(raised, InputError):
            raise  # The agents could not be reached, which is not the mediator's doing.
        error = own_traceback(raised)
    points = np.array(proposals, np.int32).reshape(-1, len(setup.space))
    distinct, rows = np.unique(points, axis=0, return_inverse=True)
    accepted = np.flatnonzero(panel.all_accept(distinct)[rows.ravel()])
    return MediationRecord(
        points,
        panel.utilities(distinct)[rows.ravel()],
        int(accepted[-1]) if len(accepted) and error is None else None,
        panel.best_utilities(),
        error,
        now() - started,
    )
