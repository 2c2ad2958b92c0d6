"""Our strategies as NegMAS negotiators. It needs the `negmas` extra."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hyperpact import warm_up
from hyperpact.agents.lookup import DEFAULT, Factory, StrategyLike, find_strategy
from hyperpact.errors import InputError, whole
from hyperpact.interop.negmas.preferences import (
    NegmasOutcome,
    OutcomeGrid,
    negmas,
    party_of,
    reserved_value,
    worth,
)
from hyperpact.protocol.negotiation.moves import ACCEPT, OFFER, WALK_AWAY, CheckedMove, MoveRecord
from hyperpact.protocol.negotiation.seats import local_seat
from hyperpact.protocol.negotiation.session import AGREEMENT, DEADLINE, Deadline
from hyperpact.user_code.importing import Origin, import_path_kept

_RESPONSES = negmas.ResponseType


@import_path_kept()
def as_negmas(strategy: StrategyLike = DEFAULT, *, seed: int | None = None, **options: Any) -> "Adapter":
    """A negotiator for NegMAS's `SAOMechanism`. `options`, such as `name`, go to `SAONegotiator`.

    Without a `seed` it draws one from `random`, as NegMAS's own negotiators do.
    """
    factory = find_strategy(strategy)
    warm_up.opponent_models()
    return Adapter(factory, None if seed is None else whole(seed, "seed", least=0), **options)


class Adapter(negmas.SAOCallNegotiator):
    """A strategy as a NegMAS negotiator. The mechanism has the rules, and its history the others' moves."""

    def __init__(self, factory: Factory, seed: int | None, **options: Any) -> None:
        super().__init__(**options)
        self._factory, self._seed, self._begun = factory, seed, False
        self._error: Exception | None = None
        # Without this, a single-text mechanism leaves it out in silence, before `join` can say why.
        self.add_capabilities({"compare-binary": True})

    def join(self, nmi: Any, state: Any, **options: Any) -> bool:
        if not isinstance(nmi, negmas.SAONMI):
            raise InputError(
                f"a strategy plays only in an SAOMechanism, not in {type(nmi._mechanism).__name__}"
            )
        if not isinstance(space := nmi.outcome_space, negmas.CartesianOutcomeSpace):
            raise InputError(f"a strategy needs an outcome space with issues, not {type(space).__name__}")
        return super().join(nmi, state, **options)

    def on_negotiation_start(self, state: negmas.SAOState) -> None:
        self._error = None
        with self._playing():
            self._begin()

    @contextmanager
    def _playing(self) -> Iterator[None]:
        """Keeps an error for the next move: NegMAS hides one in a hook, and tries a failed move again."""
        with import_path_kept():
            if isinstance(self._factory.origin, Origin):
                self._factory.origin.add_folder()
            try:
                yield
            except Exception as error:
                self._error = error
                raise

    def _begin(self) -> None:
        nmi = self.nmi
        seconds = nmi.time_limit if math.isfinite(nmi.time_limit) else None
        if self.ufun is None or not nmi.issues or not (nmi.n_steps or seconds):
            raise InputError("a strategy needs a ufun, and a mechanism with issues and n_steps or time_limit")
        self._ids, self._outcomes = list(nmi.negotiator_ids), OutcomeGrid(nmi.outcome_space)
        self._index, self._moves_read = self._ids.index(self.id), 0
        self._last_offer: NegmasOutcome | None = None
        self._moves_per_step = 1 if nmi.one_offer_per_step else len(self._ids)
        rounds = nmi.n_steps and max(1, nmi.n_steps * self._moves_per_step // len(self._ids))
        at_deadline = negmas.SAOState(step=nmi.n_steps or 0, time=seconds or 0.0, relative_time=1.0)
        party = party_of(self.ufun, self._outcomes, at_deadline)
        self._best = self._outcomes.at(party.queries.best().positions)
        seed = random.getrandbits(63) if self._seed is None else self._seed
        place = self._index, len(self._ids)
        if seconds is not None:
            warm_up.queries(party)
        seat = local_seat(self._factory, party, place, Deadline(rounds, seconds), seed)
        seat.start(None)
        self._seat, self._begun = seat, True

    def __call__(self, state: negmas.SAOState, dest: str | None = None) -> negmas.SAOResponse:
        if self._error is not None:
            raise self._error
        with self._playing():
            if not self._begun:  # It has joined a negotiation that was already running.
                self._begin()
            return self._move(state)

    def _move(self, state: negmas.SAOState) -> negmas.SAOResponse:
        move = state.step * self._moves_per_step + self._index % self._moves_per_step
        records, self._moves_read = self._records(move, state), move
        answer = self._seat.act(records, self._round_of(move), state.relative_time, None)
        if answer.kind == WALK_AWAY:
            return negmas.SAOResponse(_RESPONSES.END_NEGOTIATION, None)
        if answer.kind == OFFER:
            return self._offering(self._outcomes.at(answer.positions))
        if (offer := state.current_offer) is None:  # A refusal with no counter-offer has cleared the table.
            return self._offering(self._last_offer)
        if not self._is_allowed(offer) or self._is_worse_than_it_looks(offer):
            return self._offering(self._nearest(offer))
        return negmas.SAOResponse(_RESPONSES.ACCEPT_OFFER, offer)

    def _offering(self, outcome: NegmasOutcome | None) -> negmas.SAOResponse:
        """A strategy sees a forbidden outcome as merely the worst. Its best one is offered in its place."""
        if outcome is not None and not self._is_allowed(outcome):
            outcome = self._best
            if not self._is_allowed(outcome) or self._worth(outcome) < reserved_value(self.ufun):
                return negmas.SAOResponse(_RESPONSES.END_NEGOTIATION, None)
        return negmas.SAOResponse(_RESPONSES.REJECT_OFFER, outcome)

    def on_negotiation_end(self, state: negmas.SAOState) -> None:
        if not self._begun:
            return
        self._begun = False
        ending = AGREEMENT if state.agreement is not None else WALK_AWAY if state.broken else DEADLINE
        records = self._records(len(self.nmi.history) * self._moves_per_step, state)
        if ending != DEADLINE:  # The last step was cut short, so a silent seat may not have had its turn.
            while records and records[-1].move.kind == ACCEPT:
                records.pop()
        with self._playing():
            self._seat.end(records, self._round_of(self._moves_read), state.relative_time, ending, None)

    def _round_of(self, move: int) -> int:
        return move // len(self._ids) + 1

    def _records(self, until: int, now: negmas.SAOState) -> list[MoveRecord]:
        """The moves before number `until` that the seat has not had. A seat that made no offer accepted."""
        records: list[MoveRecord] = []
        history = self.nmi.history
        for move in range(self._moves_read, until):
            step, seat = move // self._moves_per_step, move % len(self._ids)
            state = history[step] if step < len(history) else now
            offer = dict(state.new_offers).get(self._ids[seat])
            if offer is not None:
                self._last_offer = self._nearest(offer)
            elif self._last_offer is None:  # There was nothing to accept.
                continue
            made = (
                CheckedMove(ACCEPT) if offer is None else CheckedMove(OFFER, self._outcomes.positions(offer))
            )
            records.append(MoveRecord(seat, self._round_of(move), state.relative_time, made))
        return records

    def _nearest(self, offer: NegmasOutcome) -> NegmasOutcome:
        return self._outcomes.at(self._outcomes.positions(offer))

    def _is_worse_than_it_looks(self, offer: NegmasOutcome) -> bool:
        """True for an offer between grid points that is below the reservation value, unlike the nearest."""
        return offer != self._nearest(offer) and self._worth(offer) < reserved_value(self.ufun)

    def _is_allowed(self, outcome: NegmasOutcome) -> bool:
        return self.nmi.outcome_space.is_valid(outcome) and self._worth(outcome) > -math.inf

    def _worth(self, outcome: NegmasOutcome) -> float:
        return worth(self.ufun, self._outcomes, outcome)
