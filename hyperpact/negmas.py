"""Our strategies as NegMAS negotiators. It needs the `negmas` extra."""

import math
import random
from typing import Any

from hyperpact.agents.lookup import DEFAULT, Maker, StrategyLike, find_strategy
from hyperpact.agents.negmas_preferences import Outcomes, negmas, party_of, reserved_value, undiscounted
from hyperpact.errors import InputError, whole
from hyperpact.protocol.records import ACCEPT, AGREEMENT, DEADLINE, OFFER, WALK_AWAY, Deadline, Record
from hyperpact.protocol.seats import local_seat

_RESPONSES = negmas.ResponseType


def as_negmas(strategy: StrategyLike = DEFAULT, *, seed: int | None = None, **options: Any) -> "Hosted":
    """A negotiator for NegMAS's `SAOMechanism`. `options`, such as `name`, go to `SAONegotiator`.

    Without a `seed` it draws one from `random`, where NegMAS's own negotiators get their chance.
    """
    maker = find_strategy(strategy)
    return Hosted(maker, None if seed is None else whole(seed, "seed", least=0), **options)


class Hosted(negmas.SAOCallNegotiator):
    """Reads the other seats' moves from the mechanism's history, and passes them to a seat of ours."""

    def __init__(self, maker: Maker, seed: int | None, **options: Any) -> None:
        super().__init__(**options)
        self._maker, self._seed, self._begun = maker, seed, False

    def on_negotiation_start(self, state: negmas.SAOState) -> None:
        self._begin()

    def _begin(self) -> None:
        nmi = self.nmi
        seconds = nmi.time_limit if math.isfinite(nmi.time_limit) else None
        if self.ufun is None or not nmi.issues or not (nmi.n_steps or seconds):
            raise InputError("a strategy needs a ufun, and a mechanism with issues and n_steps or time_limit")
        self._ids, self._outcomes = list(nmi.negotiator_ids), Outcomes(nmi.issues)
        self._index, self._moves_read = self._ids.index(self.id), 0
        self._last_offer: tuple[Any, ...] | None = None
        self._moves_per_step = 1 if nmi.one_offer_per_step else len(self._ids)
        rounds = nmi.n_steps and max(1, nmi.n_steps * self._moves_per_step // len(self._ids))
        at_deadline = negmas.SAOState(step=nmi.n_steps or 0, time=seconds or 0.0, relative_time=1.0)
        party = party_of(self.ufun, self._outcomes, at_deadline)
        seed = random.getrandbits(63) if self._seed is None else self._seed
        place = self._index, len(self._ids)
        seat = local_seat(self._maker, party, place, Deadline(rounds, seconds), seed)
        seat.start(None)
        self._seat, self._begun = seat, True

    def __call__(self, state: negmas.SAOState, dest: str | None = None) -> negmas.SAOResponse:
        if not self._begun:  # NegMAS hides an error in on_negotiation_start, so meet it again here.
            self._begin()
        move = state.step * self._moves_per_step + self._index % self._moves_per_step
        records, self._moves_read = self._records(move, state), move
        kind, positions, _ = self._seat.act(records, self._round_of(move), state.relative_time, None)
        if kind == WALK_AWAY:
            return negmas.SAOResponse(_RESPONSES.END_NEGOTIATION, None)
        if kind == OFFER:
            return negmas.SAOResponse(_RESPONSES.REJECT_OFFER, self._outcomes.at(positions))
        if state.current_offer is None:  # A refusal with no counter-offer has cleared the table.
            return negmas.SAOResponse(_RESPONSES.REJECT_OFFER, self._last_offer)
        if self._is_worse_than_it_looks(state.current_offer):
            return negmas.SAOResponse(_RESPONSES.REJECT_OFFER, self._nearest(state.current_offer))
        return negmas.SAOResponse(_RESPONSES.ACCEPT_OFFER, state.current_offer)

    def on_negotiation_end(self, state: negmas.SAOState) -> None:
        if not self._begun:
            return
        self._begun = False
        ending = AGREEMENT if state.agreement is not None else WALK_AWAY if state.broken else DEADLINE
        records = self._records(len(self.nmi.history) * self._moves_per_step, state)
        if ending != DEADLINE:  # The last step was cut short, so a silent seat may not have had its turn.
            while records and records[-1][3] == ACCEPT:
                records.pop()
        self._seat.end(records, self._round_of(self._moves_read), state.relative_time, ending, None)

    def _round_of(self, move: int) -> int:
        return move // len(self._ids) + 1

    def _records(self, until: int, now: negmas.SAOState) -> list[Record]:
        """The moves before number `until` that the seat has not had. A seat that made no offer accepted."""
        records: list[Record] = []
        history = self.nmi.history
        for move in range(self._moves_read, until):
            step, seat = move // self._moves_per_step, move % len(self._ids)
            state = history[step] if step < len(history) else now
            offer = dict(state.new_offers).get(self._ids[seat])
            if offer is not None:
                self._last_offer = self._nearest(offer)
            elif self._last_offer is None:  # There was nothing to accept.
                continue
            kind, positions = (ACCEPT, ()) if offer is None else (OFFER, self._outcomes.positions(offer))
            records.append((seat, self._round_of(move), state.relative_time, kind, positions, ()))
        return records

    def _nearest(self, offer: tuple[Any, ...]) -> tuple[Any, ...]:
        return self._outcomes.at(self._outcomes.positions(offer))

    def _is_worse_than_it_looks(self, offer: tuple[Any, ...]) -> bool:
        """True for an offer between grid points that is below the reservation value, unlike the nearest."""
        return offer != self._nearest(offer) and undiscounted(self.ufun)(offer) < reserved_value(self.ufun)
