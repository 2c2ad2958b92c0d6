"""The moves of alternating offers: as a strategy makes them, as they are recorded, and as others see them."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from hyperpact.errors import InputError
from hyperpact.model.space import ON_POINTS, Contract, Space

OFFER, ACCEPT, WALK_AWAY = "offer", "accept", "walk-away"


class SeatFailure(Exception):
    """A strategy raised or made an illegal move. The message is for its author."""


class IllegalMove(SeatFailure):
    """A move that the rules do not allow."""


@dataclass(frozen=True, slots=True)
class Offer:
    """Replace the standing offer with a contract, given as any mapping from issue to value."""

    contract: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Accept:
    """Accept the standing offer. It is agreed once every other seat has accepted it."""


@dataclass(frozen=True, slots=True)
class WalkAway:
    """End the negotiation now. Every party gets its reservation value."""


Move = Offer | Accept | WalkAway


class CheckedMove(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A well-formed move as plain data, which can be sent, and which its maker can no longer change."""

    kind: str
    positions: tuple[int, ...] = ()  # With `between`, an offer's contract: see `Contract`.
    between: tuple[tuple[int, float], ...] = ON_POINTS

    def contract(self, space: Space) -> Contract:
        """A new copy of the contract that was offered."""
        return space.trusted(self.positions, self.between)


def check_move(move: object, space: Space) -> CheckedMove:
    """Raises `IllegalMove` for anything but a move, and for an offer that is no contract of `space`."""
    if isinstance(move, Offer):
        try:
            contract = space.contract(move.contract)
        except InputError as error:
            raise IllegalMove(f"illegal offer: {error}") from None
        return CheckedMove(OFFER, contract.positions, contract.between)
    if isinstance(move, Accept | WalkAway):
        return CheckedMove(ACCEPT if isinstance(move, Accept) else WALK_AWAY)
    raise IllegalMove(
        f"illegal move: act returned {reprlib.repr(move)}, not Offer(contract), Accept() or WalkAway()"
    )


class MoveRecord(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Who made a move, and when. `msgspec.to_builtins` and `msgspec.convert` take it through a message."""

    seat: int
    round: int
    time: float
    move: CheckedMove


class Turn(NamedTuple):
    """A move that some seat has made, as strategies see it."""

    seat: int
    round: int
    time: float
    kind: str  # "offer", "accept" or "walk-away".
    contract: Contract | None  # What was offered or accepted.
    refused: Contract | None  # The standing offer that this move turned down.


def turns_of(records: Iterable[MoveRecord], space: Space, standing: Contract | None = None) -> Iterator[Turn]:
    """`standing` is the offer that stood before the first of the records."""
    for record in records:
        kind = record.move.kind
        refused = None if kind == ACCEPT else standing
        if kind != ACCEPT:
            standing = record.move.contract(space) if kind == OFFER else None
        yield Turn(record.seat, record.round, record.time, kind, standing, refused)
