"""The actor in which strategies negotiate."""

from collections.abc import Mapping
from typing import Any

import msgspec

from hyperpact import warm_up
from hyperpact.agents.lookup import Factory
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.moves import MoveRecord, SeatFailure
from hyperpact.protocol.negotiation.referee import SeatLate
from hyperpact.protocol.negotiation.seats import local_seat
from hyperpact.protocol.negotiation.seeding import seed_globals
from hyperpact.protocol.negotiation.session import Deadline
from hyperpact.protocol.wire import decode, encode

ANSWERED, FAILED, LATE = range(3)


class Negotiator:
    """The agents of one seat, or of a pool of them."""

    def __init__(
        self, agents: Mapping[int, tuple[Factory, Party]], seats: int, deadline: Deadline, seed: int
    ) -> None:
        for factory, _ in agents.values():  # No strategy is charged for imports or for loading kernels.
            factory.load()
        warm_up.opponent_models()
        for _, party in agents.values():
            warm_up.queries(party)
        self._seats = {
            seat: local_seat(factory, party, (seat, seats), deadline, seed)
            for seat, (factory, party) in agents.items()
        }
        self._records: list[MoveRecord] = []
        self._told = dict.fromkeys(agents, 0)
        seed_globals(seed * seats + min(agents))  # No two actors draw the same numbers.

    def answer(self, message: bytes) -> bytes:
        """Make some calls to one seat. The message brings the records that this actor has not had yet."""
        seat, records, calls, seconds = decode(message)
        self._records += msgspec.convert(records, list[MoveRecord])
        return encode([self._call(seat, seconds, *call) for call in calls])

    def _call(
        self, seat: int, seconds: float, method: str, told: int, arguments: list[Any]
    ) -> tuple[int, Any]:
        unseen = [] if method == "start" else [self._records[self._told[seat] : told]]
        self._told[seat] = told
        try:
            answer = getattr(self._seats[seat], method)(*unseen, *arguments, seconds)
            return ANSWERED, msgspec.to_builtins(answer)
        except SeatFailure as failure:
            return FAILED, str(failure)
        except SeatLate:
            return LATE, None
