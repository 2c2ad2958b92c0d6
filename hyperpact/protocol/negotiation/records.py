"""The plain data that passes between the referee and the seats. All of it fits in msgpack."""

from collections.abc import Sequence
from typing import NamedTuple

from hyperpact.errors import InputError, positive, whole
from hyperpact.model.space import Contract, Space

OFFER, ACCEPT, WALK_AWAY = "offer", "accept", "walk-away"
AGREEMENT, DEADLINE, FAILURE = "agreement", "deadline", "failure"  # The fourth ending is WALK_AWAY.

DEFAULT_ROUNDS = 180
MAX_ROUNDS = 10_000_000
MAX_SECONDS = 1_000_000

Between = Sequence[tuple[int, float]]
PlainMove = tuple[str, Sequence[int], Between]
"""The kind of move, then an offer's `Contract.positions` and `Contract.between`, else empty ones."""
Record = tuple[int, int, float, str, Sequence[int], Between]
"""Seat, round and time, then the plain move."""


class Deadline(NamedTuple):
    """Either rounds or seconds."""

    rounds: int | None
    seconds: float | None


def deadline_of(rounds: int | None, seconds: float | None) -> Deadline:
    """The deadline that a user's options ask for."""
    if seconds is None:
        return Deadline(DEFAULT_ROUNDS if rounds is None else whole(rounds, "rounds", most=MAX_ROUNDS), None)
    if rounds is not None:
        raise InputError("give the deadline in rounds or in seconds, not both")
    if positive(seconds, "seconds") > MAX_SECONDS:
        raise InputError(f"seconds must be at most {MAX_SECONDS:,}")
    return Deadline(None, float(seconds))


def contract_of(space: Space, offer: Record) -> Contract:
    between = tuple((index, value) for index, value in offer[5]) if offer[5] else ()
    contract = Contract(space, positions := tuple(offer[4]), between)
    contract.checked_space, contract.checked_positions = space, positions  # By the seat that offered it.
    return contract
