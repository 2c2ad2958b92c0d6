"""A seat whose strategy runs in this process."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import msgspec
import numpy as np

from hyperpact.interrupts import raise_if_interrupted
from hyperpact.model.space import ON_POINTS, Contract
from hyperpact.preferences.party import Party
from hyperpact.preferences.scale import Scale
from hyperpact.protocol.alarm import Overtime, call_within
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord, SeatFailure, check_move
from hyperpact.protocol.negotiation.referee import SeatLate
from hyperpact.protocol.negotiation.session import Deadline
from hyperpact.protocol.negotiation.strategy import Strategy, View

T = TypeVar("T")

_REFEREES = ("hyperpact.protocol", "hyperpact.protocol.negotiation", "hyperpact.protocol.mediation")


class PartyCopy(Party):
    """A strategy's copy of its party. Changing it changes nothing for the referee or for later sessions."""

    def __init__(self, party: Party) -> None:
        vars(self).update(party.__getstate__())
        for name in "function", "scale_search":  # They hold arrays, which would be shared.
            vars(self).pop(name, None)
        self._original = party
        self._utilities = party.queries.utility_cache()  # The same offers come up again and again.

    @property
    def scale(self) -> Scale:
        return self._original.scale

    @cached_property
    def queries(self) -> Any:
        return self._original.queries

    def value(self, contract: Mapping[str, object]) -> float:
        return self._original.value(contract)

    def utility(self, contract: Mapping[str, object]) -> float:
        if type(contract) is Contract and contract.between is ON_POINTS and contract.space is self.space:
            try:
                utility = self._utilities.get(contract.positions)
            except TypeError:  # Positions that cannot be hashed.
                return self._original.utility(contract)
            if utility is None:
                utility = self._utilities[contract.positions] = self._original.utility(contract)
            return utility
        return self._original.utility(contract)

    def utilities(self, contracts: Any) -> Any:
        return self._original.utilities(contracts)


def _guarded(method: Callable[..., T]) -> Callable[..., T]:
    """Turns a strategy's errors into `SeatFailure`, and allows it the seconds in the last argument."""

    def call(*arguments: Any) -> T:
        try:
            seconds = arguments[-1]
            return method(*arguments) if seconds is None else call_within(seconds, method, *arguments)
        except Overtime:
            raise SeatLate from None
        except (SeatFailure, KeyboardInterrupt):
            raise
        except BaseException as error:  # A strategy's sys.exit() is its failure too.
            raise_if_interrupted(error)
            raise SeatFailure(own_traceback(error)) from None

    return call


class LocalSeat:
    def __init__(self, make: Callable[[], Strategy], view: View) -> None:
        """`make` builds the strategy when the seat is started."""
        self._make, self._view = make, view
        self._space = view.party.space
        self._strategy: Strategy | None = None

    @_guarded
    def start(self, seconds: float | None) -> None:
        self._strategy = self._make()
        self._strategy.set_up(self._view)

    @_guarded
    def act(self, records: list[MoveRecord], round: int, time: float, seconds: float | None) -> CheckedMove:
        assert self._strategy is not None
        self._view.advance(records, round, time)
        # Checked here, under the guard, since reading a strategy's mapping runs its code.
        return check_move(self._strategy.act(self._view), self._space)

    @_guarded
    def end(
        self, records: list[MoveRecord], round: int, time: float, ending: str, seconds: float | None
    ) -> dict[str, Any]:
        if self._strategy is None:
            return {}
        self._view.advance(records, round, time)
        self._view.ending = ending
        self._strategy.end(self._view)
        notes = self._view.notes
        return msgspec.to_builtins(notes, str_keys=True, enc_hook=_builtin) if notes else {}


def local_seat(
    make: Callable[[], Strategy], party: Party, place: tuple[int, int], deadline: Deadline, seed: int
) -> LocalSeat:
    """The seat for `party`. `place` is its number and the number of seats."""
    party.prepare()
    return LocalSeat(make, View(PartyCopy(party), *place, deadline, seed))


def local_seats(
    factories: Sequence[Callable[[], Strategy]], parties: Sequence[Party], deadline: Deadline, seed: int
) -> list[LocalSeat]:
    return [
        local_seat(make, party, (index, len(parties)), deadline, seed)
        for index, (make, party) in enumerate(zip(factories, parties, strict=True))
    ]


def own_traceback(error: BaseException) -> str:
    """The traceback from the strategy's first frame on."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") in _REFEREES:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return text.encode(errors="backslashreplace").decode()  # JSON cannot hold an undecodable file name.


def _builtin(value: object) -> object:
    if isinstance(value, Contract):
        return value.as_dict()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise SeatFailure(f"notes must be plain data, and one holds a {type(value).__name__}")
