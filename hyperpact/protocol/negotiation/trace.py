"""Every move of a negotiation, by the names of parties, issues and values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hyperpact.model.domains import Value
from hyperpact.model.space import Space
from hyperpact.protocol.negotiation.moves import MoveRecord, Turn, turns_of


@dataclass(frozen=True, slots=True)
class Step:
    party: str
    round: int
    time: float
    kind: str  # "offer", "accept" or "walk-away".
    contract: dict[str, Value] | None  # What was offered or accepted.


class Trace(Sequence[Step]):
    """Steps are made when they are asked for, since spelling them out takes longer than playing them."""

    def __init__(self, records: list[MoveRecord], names: list[str], space: Space) -> None:
        self._records, self._names, self._space = records, names, space

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        seat, round, time, kind, contract, _ = self.turns[index]
        return Step(self._names[seat], round, time, kind, None if contract is None else contract.as_dict())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Trace of {len(self):,} moves>"

    @cached_property
    def turns(self) -> list[Turn]:
        return list(turns_of(self._records, self._space))
