"""The result of `negotiate`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hyperpact.model.domains import Value
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.negotiation.moves import Turn
from hyperpact.protocol.negotiation.trace import Trace
from hyperpact.results.reportable import Reportable


@dataclass(frozen=True)
class Negotiation(Reportable):
    ending: str  # "agreement", "deadline", "walk-away" or "failure".
    contract: dict[str, Value] | None
    utilities: dict[str, float] | None
    payoffs: dict[str, float]
    rounds: int
    time: float  # When it ended, from 0 to 1.
    seconds: float
    strategies: dict[str, str]
    culprit: str | None
    error: str | None
    actors: dict[str, int] | None
    messages: int | None
    trace: Trace = field(repr=False)
    notes: dict[str, dict[str, Any]] = field(repr=False)
    scenario: Scenario = field(repr=False, compare=False)

    @property
    def turns(self) -> Sequence[Turn]:
        """The trace as strategies see it, with seat numbers and `Contract`s."""
        return self.trace.turns
