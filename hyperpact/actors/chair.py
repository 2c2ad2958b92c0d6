"""The actor in which the mediator works."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import ray
from ray.exceptions import RayTaskError

from hyperpact.actors.crew import LOST, Actor
from hyperpact.errors import HyperpactError
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.protocol.mediation import Terms, run_mediation
from hyperpact.protocol.wire import decode, encode

if TYPE_CHECKING:
    from hyperpact.actors.network import Network


class Nodes(NamedTuple):
    """The actors of all issues and constraints."""

    network: "Network"
    owners: Indices  # Per constraint: its party.


class _Hall:
    """The other actors, as the mediator reaches them in one epoch."""

    def __init__(
        self, epoch: int, agents: Sequence[tuple[Actor, range]], nodes: Nodes | None, seed: int
    ) -> None:
        self._epoch, self._agents, self._nodes = epoch, agents, nodes
        self._seeds = np.random.default_rng(seed)
        self.messages = 0
        self.intact = True  # Kept here, since a user's mediator may swallow the error.

    def ask(self, topic: str, *shared: Any, each: Sequence[Any] | None = None) -> list[Any]:
        questions = [
            actor.answer.remote(
                encode((self._epoch, topic, shared, None if each is None else each[pool.start : pool.stop]))
            )
            for actor, pool in self._agents
        ]
        self.messages += 2 * len(questions)
        try:
            return [answer for answers in ray.get(questions) for answer in decode(answers)]
        except RayTaskError as error:
            raise error.cause from None
        except LOST:
            raise self._broken() from None

    def search(self, weights: Floats) -> Point:
        assert self._nodes is not None
        network, owners = self._nodes
        before = network.messages
        try:
            points, _ = network.search(int(self._seeds.integers(2**31)), weights[owners])
        except LOST:
            raise self._broken() from None
        self.messages += network.messages - before
        return points

    def _broken(self) -> HyperpactError:
        self.intact = False
        return HyperpactError("an actor was lost")


class Chair:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms

    def mediate(self, epoch: int, agents: Sequence[tuple[Actor, range]], nodes: Nodes | None) -> bytes | None:
        """The minutes and the number of messages, or None if an actor was lost on the way."""
        hall = _Hall(epoch, agents, nodes, self._terms.seed)
        try:
            minutes = run_mediation(hall, self._terms, *([hall.search] if nodes else []))
        except HyperpactError:
            if hall.intact:
                raise
        return encode((minutes, hall.messages)) if hall.intact else None
