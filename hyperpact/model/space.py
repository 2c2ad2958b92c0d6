"""The issues of a scenario, and the contracts over them."""

import math
import numbers
import operator
import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hyperpact.errors import InputError, at, unknown
from hyperpact.model.domains import Domain, Reals, Value, as_domain

Point = NDArray[np.int32]
"""A contract as search sees it: the position of each issue's value. A batch has one contract per row."""

ON_POINTS: tuple[tuple[int, float], ...] = ()
"""The `between` of a contract with no value between two points."""
_UNCHECKED = object()


class Space(Mapping[str, Domain]):
    """Issues in a fixed order: a mapping from each name to its domain."""

    def __init__(self, issues: Mapping[str, Any]) -> None:
        if not issues:
            raise InputError("there must be at least one issue")
        self.names: tuple[str, ...] = tuple(issues)
        self.domains: tuple[Domain, ...] = tuple(
            domain if isinstance(domain, Domain) else _described(name, domain)
            for name, domain in issues.items()
        )
        # Huge spaces share a few domain objects, so each is measured once.
        size_of = {key: len(domain) for key, domain in {id(d): d for d in self.domains}.items()}
        self.sizes: NDArray[np.int32] = np.array([size_of[id(d)] for d in self.domains], np.int32)
        self.sizes.setflags(write=False)

    def __getitem__(self, name: str) -> Domain:
        return self.domains[self._indices[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Space of {len(self)} issues>"

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def contract_count(self) -> int:
        """How many contracts search can visit."""
        return math.prod(size**repeats for size, repeats in Counter(self.sizes.tolist()).items())

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each issue begins in a vector with one number per value of each issue, then its length."""
        starts = np.concatenate(([0], np.cumsum(self.sizes, dtype=np.int64)))
        starts.setflags(write=False)
        return starts

    @property
    def issue_of(self) -> NDArray[np.int64]:
        """The issue of each number in such a vector."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def _value_lists(self) -> tuple[Sequence[Value] | Domain, ...]:
        """Small domains as tuples, which are quicker to index."""
        listed = {
            key: tuple(d) if len(d) <= 256 else d for key, d in {id(d): d for d in self.domains}.items()
        }
        return tuple(listed[id(domain)] for domain in self.domains)

    @cached_property
    def _ranges(self) -> list[range]:
        return [range(size) for size in self.sizes.tolist()]

    def index(self, name: str) -> int:
        if name not in self._indices:
            raise unknown("issue", name, self.names)
        return self._indices[name]

    def positions(self, values: Mapping[str, object]) -> dict[int, int]:
        """Issue index to position, for values of some of the issues."""
        positions = {}
        for name, value in values.items():
            index = self.index(name)
            with at(name):
                positions[index] = self.domains[index].position(value)
        return positions

    def contract(self, values: Mapping[str, object]) -> "Contract":
        """Check that `values` gives each issue one of its values."""
        if isinstance(values, Contract):
            if type(values) is Contract and values.space is self:
                is_unchanged = values.checked_positions is values.positions and values.checked_space is self
                return values if is_unchanged and values.between is ON_POINTS else self._checked(values)
            if not isinstance(values.space, Space):
                raise InputError(f"a contract's space must be a Space, not {reprlib.repr(values.space)}")
            values.space._checked(values)  # Only then can it be read like any other mapping.
        if not isinstance(values, Mapping):
            raise InputError(f"a contract maps each issue to a value; this is a {type(values).__name__}")
        for name in values:
            self.index(name)
        positions, between = [], []
        for index, (name, domain) in enumerate(zip(self.names, self.domains, strict=True)):
            if name not in values:
                raise InputError(f"the contract has no value for the issue {name!r}")
            value: Any = values[name]
            try:
                positions.append(domain.below(value) if isinstance(domain, Reals) else domain.position(value))
            except InputError as error:
                raise InputError(error.problem, (name,)) from None
            if isinstance(domain, Reals) and domain[positions[-1]] < float(value):
                between.append((index, float(value)))
        return Contract(self, tuple(positions), tuple(between))

    def _checked(self, contract: "Contract") -> "Contract":
        """Anyone can build or change a `Contract`. The one returned holds tuples of plain numbers."""
        given, ranges = contract.positions, self._ranges
        is_plain = type(given) is tuple and operator.countOf(map(type, given), int) == len(given)
        positions = given if is_plain else _whole_numbers(given)
        if len(positions) != len(ranges) or not all(map(operator.contains, ranges, positions)):
            raise InputError(f"no contract has the positions {reprlib.repr(given)}")
        if is_plain and contract.between is ON_POINTS:
            contract.checked_space, contract.checked_positions = self, positions
            return contract
        return Contract(self, positions, self._checked_between(positions, contract.between))

    def _checked_between(self, positions: tuple[int, ...], given: Any) -> tuple[tuple[int, float], ...]:
        try:
            values = dict(pairs := [(index, value) for index, value in given])
        except (TypeError, ValueError):
            raise InputError(f"between must hold (issue index, value), not {reprlib.repr(given)}") from None
        indices = [index for index in _whole_numbers(list(values)) if 0 <= index < len(self)]
        if len(indices) != len(pairs):
            raise InputError(f"between must give issues' indices, each once, not {reprlib.repr(given)}")
        between = []
        for index in sorted(indices):
            domain, value, position = self.domains[index], values[index], positions[index]
            with at(self.names[index]):
                if not isinstance(domain, Reals):
                    raise InputError(
                        f"it is not a real issue, so between cannot give it {reprlib.repr(value)}"
                    )
                if (below := domain.below(value)) != position:
                    raise InputError(f"the value {value} goes with the position {below}, not {position}")
            if domain[position] < float(value):
                between.append((index, float(value)))
        return tuple(between)

    def trusted(
        self, positions: tuple[int, ...], between: tuple[tuple[int, float], ...] = ON_POINTS
    ) -> "Contract":
        """A contract that is known to be valid, so that it is not checked until someone changes it."""
        contract = Contract(self, positions, between)
        contract.checked_space, contract.checked_positions = self, positions
        return contract

    def contract_at(self, point: Point) -> "Contract":
        return Contract(self, tuple(point.tolist()))

    def values_at(self, positions: Sequence[int]) -> dict[str, Value]:
        return {
            name: values[x] for name, values, x in zip(self.names, self._value_lists, positions, strict=True)
        }


def _whole_numbers(given: Any) -> tuple[int, ...]:
    """A sequence of integers of any type as ints, and anything else as none."""
    listed = given.tolist() if isinstance(given, np.ndarray) else given
    if not isinstance(listed, tuple | list | range):
        return ()
    are_whole = all(isinstance(x, numbers.Integral) and not isinstance(x, bool) for x in listed)
    return tuple(map(int, listed)) if are_whole else ()


def _described(name: str, described: Any) -> Domain:
    with at(name):
        return as_domain(described)


class Contract(Mapping[str, Value]):
    """A value for every issue: a read-only, hashable mapping from issue name to value.

    `between` holds (issue index, value) for real issues whose value lies between two points; `positions` then
    has the lower point. The constructor checks nothing: `Space.contract` does.
    """

    __slots__ = ("between", "checked_positions", "checked_space", "positions", "space")
    checked_space: Space

    def __init__(
        self, space: Space, positions: tuple[int, ...], between: tuple[tuple[int, float], ...] = ON_POINTS
    ) -> None:
        self.space = space
        self.positions = positions
        self.between = between
        # Once known to be legal in `checked_space`, the positions.
        self.checked_positions: object = _UNCHECKED

    def __getitem__(self, name: str) -> Value:
        index = self.space._indices[name]
        return dict(self.between).get(index, self.space.domains[index][self.positions[index]])

    def __iter__(self) -> Iterator[str]:
        return iter(self.space.names)

    def __len__(self) -> int:
        return len(self.positions)

    def __hash__(self) -> int:
        return hash(self.positions)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Contract) and other.space is self.space:
            return self.positions == other.positions and self.between == other.between
        return super().__eq__(other)

    def __repr__(self) -> str:
        return repr(self.as_dict())

    @property
    def point(self) -> Point:
        return np.array(self.positions, np.int32)

    def as_dict(self) -> dict[str, Value]:
        values = self.space.values_at(self.positions)
        return values | {self.space.names[index]: value for index, value in self.between}
