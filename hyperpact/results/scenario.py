"""The results of `check` and `evaluate`."""

import decimal
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class PartyCheck:
    reservation: float
    discount: float
    constraints: int
    min_value: float
    max_value: float
    cap: bool
    scale_proved: bool  # False if min_value or max_value is the best found, and not given.
    importance: dict[str, float] | None  # None, like `clusters`, where the scenario is too large.
    clusters: list[list[str]] | None


@dataclass(frozen=True)
class Check:
    name: str
    issues: dict[str, list[Any] | dict[str, Any]]
    contracts: int | decimal.Decimal  # Rounded if it has thousands of digits.
    parties: dict[str, PartyCheck]
    notes: list[str]


@dataclass(frozen=True)
class Evaluation:
    utilities: dict[str, list[float]]  # For each party, one for each contract.
