"""A party: its constraints, and its utility on a normalised scale."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from hyperpact.errors import InputError, at, finite
from hyperpact.model.constraints import AnyConstraint
from hyperpact.model.graph import Floats, Graph
from hyperpact.model.packing import pack
from hyperpact.model.space import Contract, Point, Space
from hyperpact.model.unpacking import unpack
from hyperpact.search.layout import Layout, lay_out
from hyperpact.search.scoring import value_of, values_of
from hyperpact.search.solver import search
from hyperpact.search.standing import Found

if TYPE_CHECKING:
    from hyperpact.preferences.queries import Queries

Values = TypeVar("Values", float, Floats)

_ROUNDING = 1e-12  # In utility.


class Scale(NamedTuple):
    """The raw values that count as utility 0 and 1."""

    min_value: float
    max_value: float
    exact: bool  # False if one of them is the best that search found, without a proof.


class Party:
    def __init__(
        self,
        name: str,
        space: Space,
        constraints: Iterable[AnyConstraint] | Graph,
        *,
        reservation: float = 0.0,
        discount: float = 1.0,
        min_value: float | None = None,
        max_value: float | None = None,
        cap: bool = False,
    ) -> None:
        self.name = name
        self.space = space
        self.graph = constraints if isinstance(constraints, Graph) else pack(space, constraints)
        self.cap = cap
        with at("reservation"):
            self.reservation = finite(reservation, "the reservation value")
        with at("discount"):
            self.discount = finite(discount, "the discount")
            if not 0 < self.discount <= 1:
                raise InputError(f"the discount must be above 0 and at most 1, not {discount}")
        with at("min_value"):
            self.given_min = None if min_value is None else finite(min_value, "it")
        with at("max_value"):
            self.given_max = None if max_value is None else finite(max_value, "it")
            if min_value is not None and max_value is not None and max_value < min_value:
                raise InputError(f"{max_value} is below min_value {min_value}")

    def __repr__(self) -> str:
        return f"<Party {self.name!r} with {len(self.graph)} constraints>"

    def __getstate__(self) -> dict[str, Any]:
        # These are large, quick to rebuild, and hold keys that only this process knows.
        return {name: value for name, value in vars(self).items() if name not in ("layout", "queries")}

    @property
    def constraints(self) -> list[AnyConstraint]:
        return list(unpack(self.space, self.graph))

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.graph)

    @cached_property
    def optimum(self) -> Found:
        """The best contract that a fixed, seeded effort finds."""
        return search(self.layout)

    @cached_property
    def scale(self) -> Scale:
        low, high, exact = self.given_min, self.given_max, True
        if high is None:
            high, exact = self.optimum.value, self.optimum.proved
        if low is None and self.graph.is_never_negative():
            low = 0.0
        elif low is None:
            worst = self._worst()
            low, exact = min(0.0, -worst.value), exact and (worst.proved or worst.bound <= 0)
        if high < low or (high == low and not self._is_worth_only(high)):
            raise InputError(f"party {self.name!r}: max_value {high:g} must be above min_value {low:g}")
        return Scale(low, high, exact)

    @cached_property
    def queries(self) -> "Queries":
        """What strategies ask: the best contracts, samples and trade-offs."""
        from hyperpact.preferences.queries import queries_of

        return queries_of(self)

    def normalised(self, value: Values) -> Values:
        """The utility of a raw value, or of each of an array of them."""
        utility = self.uncapped(value)
        if not self.cap:
            return utility
        return np.minimum(utility, 1.0) if isinstance(utility, np.ndarray) else min(utility, 1.0)

    def uncapped(self, value: Values) -> Values:
        """The same before any cap."""
        low, high, _ = self.scale
        utility = (value - low) / (high - low) if high > low else value * 0 + 1.0
        # Rounding must not decide a deal: 0.7 + 0.1 meets a reservation value of 0.8.
        is_level = abs(utility - self.reservation) <= _ROUNDING
        if isinstance(utility, np.ndarray):
            return np.where(is_level, self.reservation, utility)
        return self.reservation if is_level else utility

    def raw(self, utility: float) -> float:
        """The raw value that has this utility, before any cap."""
        low, high, _ = self.scale
        return low + utility * (high - low)

    def value(self, contract: Mapping[str, object]) -> float:
        """The sum of the constraints."""
        checked = self.space.contract(contract)
        value = value_of(self.layout, checked.point)
        return value + self._between_points(checked) if checked.between else value

    def utility(self, contract: Mapping[str, object]) -> float:
        return self.normalised(self.value(contract))

    def utilities(self, contracts: Point | Iterable[Mapping[str, object]]) -> Floats:
        """The utilities of contracts, or of the rows of an array of positions."""
        if not isinstance(contracts, np.ndarray):
            return np.array([self.utility(contract) for contract in contracts], np.float64)
        points = np.ascontiguousarray(contracts, np.int32)
        sizes = self.space.sizes
        if points.shape[1:] != sizes.shape or (points.view(np.uint32) >= sizes.view(np.uint32)).any():
            raise InputError("each row must give every issue the position of one of its values")
        return self.normalised(values_of(self.layout, points))

    def payoff(self, utility: float, time: float) -> float:
        """What a utility, or the reservation value, is worth at a time from 0 to 1."""
        return utility * self.discount**time

    def _worst(self) -> Found:
        """The worst contract found, with its value and bound negated."""
        return search(lay_out(self.graph.scaled(-1)))

    def _is_worth_only(self, value: float) -> bool:
        """Whether no contract is better or worse. Otherwise an empty scale would hide the difference."""
        return self.optimum.value <= value and not self.graph.customs and -self._worst().value >= value

    def _between_points(self, contract: Contract) -> float:
        gain = 0.0
        for index, value in contract.between:
            points: Any = self.space.domains[index]
            x = contract.positions[index]
            here, there = self.layout.unary[self.layout.issues["at"][index] + x :][:2].tolist()
            gain += (there - here) * (value - points[x]) / (points[x + 1] - points[x])
        return gain
