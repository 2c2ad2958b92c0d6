"""Constraints as users describe them, by the names and values of issues."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.domains import Value

Condition = Value | Sequence[Value] | Mapping[str, Value]
"""One value, a list of values, or an interval with a `min`, a `max` or both."""
Box = Mapping[str, Condition]


@dataclass(frozen=True)
class Cube:
    """Pays `value` where every condition of `when` holds, or else where some condition of `unless` fails."""

    value: float
    when: Box | None = None
    unless: Box | None = None


@dataclass(frozen=True)
class Plane:
    """Pays `value` plus each slope times its issue's value, inside the box."""

    value: float
    slopes: Mapping[str, float]
    when: Box = field(default_factory=dict)


@dataclass(frozen=True)
class Bell:
    """Pays `value` at the centre of the box, falling smoothly to 0 half a step beyond its sides."""

    value: float
    when: Box


@dataclass(frozen=True)
class Table:
    """Pays a listed number for each combination of values, and 0 for one that is not listed.

    `values` nests one mapping per issue, or is an array with one axis per issue.
    """

    issues: str | Sequence[str]
    values: Mapping[Any, Any] | NDArray[np.float64]


class Constraint(ABC):
    """A kind of your own: set `scope` to the names of its issues, and define `value`."""

    scope: Sequence[str]

    @abstractmethod
    def value(self, *values: Any) -> float:
        """What it pays for these values of the issues in `scope`."""

    def message(self, incoming: list[NDArray[np.float64]]) -> Sequence[NDArray[np.float64]]:
        """Optional, and needed only for a scope with too many combinations to list.

        `incoming[j][x]` scores the x-th value of the j-th issue, and is -inf for a value that is ruled out.
        Return arrays of the same shapes: for each value of each issue, the maximum over the other issues of
        `value` plus their incoming scores.
        """
        raise NotImplementedError


AnyConstraint = Cube | Plane | Bell | Table | Constraint
