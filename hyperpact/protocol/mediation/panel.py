"""The questions that a mediator can put to all the parties' agents at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from hyperpact.errors import unknown
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.protocol.mediation.agent import TOPICS, Agent

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class Panel(ABC):
    """All the agents, wherever they run. `Agent` describes the questions. Answers are in party order."""

    @abstractmethod
    def ask(self, topic: str, *shared: Any, each: Sequence[Any] | None = None) -> list[Any]:
        """Deliver one question, which is all that a new kind of panel has to do.

        `topic` names a method of `Agent`. Party k is also told `each[k]`, as the last argument.
        """

    def limits(self) -> tuple[Floats, Floats]:
        """The reservation values, and the caps."""
        reservations, caps = np.array(self._ask_all(Agent.limits)).T.copy()
        return reservations, caps

    def best_utilities(self) -> Floats:
        return np.array(self._ask_all(Agent.best_utility))

    def utilities(self, points: Point) -> Floats:
        """By contract and party."""
        return np.column_stack(self._ask_all(Agent.utilities, points))

    def all_accept(self, points: Point) -> NDArray[np.bool_]:
        return np.all(self._ask_all(Agent.accepts, points), axis=0)

    def one_accepts(self, party: int, parties: int, points: Point) -> NDArray[np.bool_]:
        """The others are asked about no contract."""
        each = [points if other == party else points[:0] for other in range(parties)]
        return self.ask(Agent.accepts.__name__, each=each)[party]

    def summed_messages(self, beliefs: Floats, damping: float, afresh: bool, weights: Floats) -> Floats:
        return np.sum(self.ask(Agent.message.__name__, beliefs, damping, afresh, each=weights.tolist()), 0)

    def nearby(self, points: Point) -> tuple[Floats, NDArray[np.float32]]:
        """Utilities by party and contract, and their changes by party, contract and move."""
        utilities, changes = zip(*self._ask_all(Agent.nearby, points), strict=True)
        return np.array(utilities), np.array(changes)

    def bids(self, proposal: Point | None = None, time: float = 0.0) -> tuple[bool, list[Point]]:
        """Whether all accept the proposal, and each party's bundle."""
        accepted, bundles = zip(*self._ask_all(Agent.bids, proposal, time), strict=True)
        return all(accepted), list(bundles)

    def summed_votes(self, current: Point, changed: Point) -> NDArray[np.int64]:
        return np.sum(self._ask_all(Agent.votes, np.vstack((current, changed))), axis=0)

    def _ask_all(
        self,
        question: Callable[Concatenate[Agent, Arguments], Answer],
        *shared: Arguments.args,
        **_: Arguments.kwargs,
    ) -> list[Answer]:
        return self.ask(question.__name__, *shared)


class LocalPanel(Panel):
    """Agents in this process."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents

    def ask(self, topic: str, *shared: Any, each: Sequence[Any] | None = None) -> list[Any]:
        if topic not in TOPICS:
            raise unknown("topic", topic, TOPICS)
        if each is None:
            return [getattr(agent, topic)(*shared) for agent in self._agents]
        return [getattr(agent, topic)(*shared, own) for agent, own in zip(self._agents, each, strict=True)]
