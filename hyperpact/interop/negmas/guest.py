"""A NegMAS negotiator in one of our seats."""

import functools
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from hyperpact.errors import InputError
from hyperpact.interop.negmas.mechanism import StrictMechanism
from hyperpact.interop.negmas.preferences import NegmasOutcome, negmas, ufun_of
from hyperpact.model.space import Contract
from hyperpact.protocol.negotiation.moves import OFFER, Accept, IllegalMove, Move, Offer, WalkAway
from hyperpact.protocol.negotiation.seeding import seeded_globals
from hyperpact.protocol.negotiation.session import AGREEMENT, DEADLINE
from hyperpact.protocol.negotiation.strategy import Strategy, View
from hyperpact.user_code.importing import Origin

_RESPONSES = negmas.ResponseType


class NegmasGuest(Strategy):
    """Keeps the negotiator in a mechanism of its own, where stand-ins repeat the other seats' moves.

    It sits last there, so that one step of the mechanism tells it their moves and gets its answer.
    """

    def __init__(self, origin: Origin, parameters: dict[str, Any]) -> None:
        self._negotiator = functools.partial(origin.load(), **parameters)

    @classmethod
    def of(cls, origin: Origin, parameters: dict[str, Any]) -> Callable[[], Strategy]:
        found = origin.load()
        if not (isinstance(found, type) and issubclass(found, negmas.Negotiator)):
            raise InputError(f"{origin.module}.{origin.name} is not a NegMAS negotiator")
        return functools.partial(cls, origin, parameters)

    def set_up(self, view: View) -> None:
        self._mechanism: Any = None
        ufun = ufun_of(view.party)
        self._mechanism = StrictMechanism(
            outcome_space=ufun.outcome_space, n_steps=view.rounds, time_limit=view.seconds, sync_calls=True
        )
        for later in range(1, view.seats):
            self._mechanism.add(_StandIn(id=str((view.seat + later) % view.seats)))
        with _seeded(view):
            if not self._mechanism.add(self._negotiator(id=str(view.seat)), ufun=ufun):
                raise InputError("the negotiator refused to join a NegMAS SAOMechanism")

    def act(self, view: View) -> Move:
        silent = negmas.SAOResponse(_RESPONSES.NO_RESPONSE)
        moves = {str(seat): silent for seat in range(view.seats) if seat != view.seat}
        for turn in view.news:
            kind = _RESPONSES.REJECT_OFFER if turn.kind == OFFER else _RESPONSES.ACCEPT_OFFER
            moves[str(turn.seat)] = negmas.SAOResponse(kind, _outcome(turn.contract))
        with _seeded(view):
            state = self._mechanism.step(moves)
        if state.broken or state.timedout or self._mechanism.n_participating < view.seats:
            return WalkAway()
        if offer := dict(state.new_offers).get(str(view.seat)):
            names = view.party.space.names
            return Offer(offer if isinstance(offer, Mapping) else dict(zip(names, offer, strict=True)))
        if state.n_acceptances == view.acceptances + 2:  # NegMAS counts the proposer too.
            return Accept()
        raise IllegalMove("illegal move: the negotiator did not offer, accept or leave, and cannot pass")

    def end(self, view: View) -> None:
        if self._mechanism is None or not (state := self._mechanism.state).started:
            return
        state.running, state.timedout = False, view.ending == DEADLINE
        state.broken = view.ending not in (AGREEMENT, DEADLINE)
        state.agreement = _outcome(view.offer) if view.ending == AGREEMENT else None
        with _seeded(view):
            self._mechanism.finish()


class _StandIn(negmas.SAONegotiator):
    def propose(self, state: negmas.SAOState, dest: str | None = None) -> None:
        """Never asked: its moves are given to the mechanism."""


def _outcome(contract: Contract | None) -> NegmasOutcome | None:
    return None if contract is None else tuple(contract.space.values_at(contract.positions).values())


def _seeded(view: View) -> AbstractContextManager[None]:
    """NegMAS's negotiators draw from the global generators, so those follow the seat's for a while."""
    return seeded_globals(int(view.rng.integers(2**32)))
