"""A party: its utility function, its discount, and the queries that its strategy asks."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from hyperpact.errors import InputError, at, finite
from hyperpact.model.constraints import AnyConstraint
from hyperpact.model.graph import Graph
from hyperpact.model.packing import pack
from hyperpact.model.space import Space
from hyperpact.model.unpacking import unpack
from hyperpact.preferences.queries import Queries, queries_of
from hyperpact.preferences.utility import UtilityFunction


class Party(UtilityFunction):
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
        graph = constraints if isinstance(constraints, Graph) else pack(space, constraints)
        super().__init__(name, space, graph, reservation, min_value, max_value, cap)
        with at("discount"):
            self.discount = finite(discount, "the discount")
            if not 0 < self.discount <= 1:
                raise InputError(f"the discount must be above 0 and at most 1, not {discount}")

    def __repr__(self) -> str:
        return f"<Party {self.name!r} with {len(self.graph)} constraints>"

    def __getstate__(self) -> dict[str, Any]:
        # These are large, quick to rebuild, and hold keys that only this process knows.
        return {name: value for name, value in vars(self).items() if name not in ("layout", "queries")}

    @property
    def constraints(self) -> list[AnyConstraint]:
        return list(unpack(self.space, self.graph))

    @cached_property
    def queries(self) -> Queries:
        """What strategies ask: the best contracts, samples and trade-offs."""
        return queries_of(self)

    def prepare(self) -> None:
        """Find the scale and the best contract now, so that no strategy is timed or interrupted for it."""
        self.utility(self.queries.best())

    def payoff(self, utility: float, time: float) -> float:
        """What a utility, or the reservation value, is worth at a time from 0 to 1."""
        return utility * self.discount**time
