"""What a mediator is, and what it can see."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hyperpact.errors import InputError
from hyperpact.model.graph import Floats
from hyperpact.model.space import Contract, Point, Space
from hyperpact.protocol.mediation.panel import Panel
from hyperpact.protocol.welfare import Objective

Proposal = Mapping[str, object] | Point
"""A contract by its values, or by their positions."""

NodeSearch = Callable[[Floats], Point]
"""Max-sum with an actor for each node. It takes the parties' weights, and gives contracts, best first."""


@dataclass(frozen=True, eq=False)
class Hearing:
    """All that a mediator has: the issues, the parties' limits, and a way to question their agents."""

    space: Space
    parties: tuple[str, ...]
    objective: Objective  # With the reservation values.
    caps: Floats  # Per party: 1 if its utility stops there, or else infinity.
    rounds: int  # The most proposals that will be taken.
    rng: Generator
    panel: Panel
    node_search: NodeSearch | None = None

    def utilities(self, contracts: Iterable[Proposal]) -> Floats:
        """A row for each contract, with a column for each party."""
        points = np.array([self.point(contract) for contract in contracts], np.int32)
        return self.panel.utilities(points.reshape(-1, len(self.space)))

    def bids(self) -> list[list[Contract]]:
        """Each party's best few contracts, best first."""
        return [list(map(self.space.contract_at, bundle)) for bundle in self.panel.bids()[1]]

    def point(self, contract: Proposal) -> Point:
        """The positions of a contract's values, checked."""
        if isinstance(contract, np.ndarray):
            contract, sizes = np.asarray(contract), self.space.sizes  # A mask would hide cells.
            fits = contract.shape == sizes.shape and contract.dtype.kind in "iu"
            if not (fits and ((contract >= 0) & (contract < sizes)).all()):
                raise InputError("an array must give every issue the position of one of its values")
            return contract.astype(np.int32)
        checked = self.space.contract(contract)
        if checked.between:
            self.space.positions(checked)  # Says which real issue is off its grid.
        return checked.point


class Mediator(ABC):
    """A mediator of your own needs only `proposals`."""

    default_rounds = 100

    @abstractmethod
    def proposals(self, hearing: Hearing) -> Iterator[Proposal]:
        """Yield one contract a round. The last one that every party accepts stands."""
