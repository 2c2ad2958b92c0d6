"""The values that one issue can take. Search knows a value only by its position, from 0."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from hyperpact.errors import InputError, finite, positive, unknown

Value = str | int | float

MAX_VALUES = 2_000_000
_GRID_TOLERANCE = 1e-6  # In steps: 0.1 + 0.2 is on a grid of tenths.


def spelling(value: object) -> str:
    """One text for the ways to write a label, so that 3, 3.0 and "3" are the same one."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


@dataclass(frozen=True)
class Labels:
    """A list of values. They have an order only if all are numbers."""

    values: tuple[Value, ...]

    def __post_init__(self) -> None:
        if not 0 < len(self.values) <= MAX_VALUES:
            raise InputError(f"an issue needs from 1 to {MAX_VALUES:,} values, not {len(self.values):,}")
        for position, value in enumerate(self.values):
            if not isinstance(value, str):
                finite(value, "a value that is not text")
            if self._positions[spelling(value)] != position:
                raise InputError(f"the value {value!r} is listed twice")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {spelling(value): position for position, value in enumerate(self.values)}

    @cached_property
    def ordered(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.values)

    def __getitem__(self, position: int) -> Value:
        return self.values[position]

    def position(self, value: object) -> int:
        position = self._positions.get(spelling(value))
        if position is None:
            raise unknown("value", value, self.values)
        return position


@dataclass(frozen=True)
class Grid:
    """The numbers from `min` to `max`, both included, in equal steps."""

    min: float
    max: float
    step: float = 1
    ordered = True

    def __post_init__(self) -> None:
        steps = (finite(self.max, "max") - finite(self.min, "min")) / positive(self.step, "step")
        if steps < 0:
            raise InputError(f"the interval is empty: min {self.min} is above max {self.max}")
        if steps >= MAX_VALUES:
            raise InputError(f"an issue can have at most {MAX_VALUES:,} values; give it a larger step")
        if abs(steps - round(steps)) > _GRID_TOLERANCE:
            raise InputError(f"steps of {self.step} from min {self.min} do not reach max {self.max}")

    @cached_property
    def _whole(self) -> bool:
        return self.min == int(self.min) and self.step == int(self.step)

    def __len__(self) -> int:
        return round((self.max - self.min) / self.step) + 1

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, position: int) -> float:
        if self._whole:
            return int(self.min) + int(self.step) * int(position)
        return float(Decimal(str(self.min)) + Decimal(str(self.step)) * int(position))

    def _steps_to(self, value: object) -> float:
        steps = (finite(value, "the value") - self.min) / self.step
        if not -_GRID_TOLERANCE <= steps <= len(self) - 1 + _GRID_TOLERANCE:
            raise InputError(f"the value {value} is outside the range from {self.min} to {self.max}")
        return steps

    def position(self, value: object) -> int:
        steps = self._steps_to(value)
        if abs(steps - round(steps)) > _GRID_TOLERANCE:
            raise unknown("value", value, [self[round(steps)]])
        return round(steps)

    def between(self, low: object, high: object) -> range:
        """The positions of the values from `low` to `high`, which need not be on the grid."""
        first = math.ceil(self._steps_to(low) - _GRID_TOLERANCE)
        return range(first, math.floor(self._steps_to(high) + _GRID_TOLERANCE) + 1)


@dataclass(frozen=True)
class Reals:
    """Any number from the first of `points` to the last.

    Search visits only the points. Only tables on this one issue may mention it, and they are linear between
    the points.
    """

    points: tuple[float, ...]
    ordered = True

    def __post_init__(self) -> None:
        points = [finite(point, "a point") for point in self.points]
        if not 0 < len(points) <= MAX_VALUES or any(a >= b for a, b in itertools.pairwise(points)):
            raise InputError(f"a real issue needs from 1 to {MAX_VALUES:,} points in rising order")

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.points)

    def __getitem__(self, position: int) -> float:
        return self.points[position]

    def below(self, value: object) -> int:
        """The position of the last point that is not above `value`."""
        number, low, high = finite(value, "the value"), self.points[0], self.points[-1]
        if not low <= number <= high:
            raise InputError(f"the value {value} is outside the range from {low} to {high}")
        return bisect.bisect_right(self.points, number) - 1

    def position(self, value: object) -> int:
        position = self.below(value)
        if self.points[position] != value:
            raise unknown("point", value, self.points[position : position + 2])
        return position


Domain = Labels | Grid | Reals


def as_domain(described: Domain | range | Sequence[Value] | Mapping[str, Any]) -> Domain:
    """A domain from a list of values, a `range`, or a mapping with `min`, `max` and perhaps `step`."""
    if isinstance(described, Domain):
        return described
    if isinstance(described, range) and described and described.step > 0:
        return Grid(described[0], described[-1], described.step)
    if isinstance(described, Mapping):
        for key in described.keys() - {"min", "max", "step"}:
            raise unknown("key", key, ["min", "max", "step"])
        if {"min", "max"} <= described.keys():
            return Grid(**described)
    # A set's order, and so a seed's result, would differ from run to run.
    elif isinstance(described, Iterable) and not isinstance(described, str | set | frozenset):
        return Labels(tuple(described))
    raise InputError("an issue is a list of values, or has a min and a max")
