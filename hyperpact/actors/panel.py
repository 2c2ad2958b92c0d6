"""The actors of a mediation, and the panel by which the mediator's actor questions the parties'."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from hyperpact import warm_up
from hyperpact.actors.network import Network, answers
from hyperpact.actors.supervisor import LOST, Actor
from hyperpact.errors import HyperpactError
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party
from hyperpact.protocol.mediation.agent import Agent
from hyperpact.protocol.mediation.panel import LocalPanel, Panel
from hyperpact.protocol.mediation.session import MediationSetup, run_mediation
from hyperpact.protocol.wire import decode, encode
from hyperpact.search.distributed.shard import Phase, Task

_STEPS, _SWEEPS = 30, 2  # The most that a node takes in one search, and the sweeps in each.


class Nodes(NamedTuple):
    """An actor for each issue, and for each constraint of each party."""

    network: Network
    owners: Indices  # Per constraint: its party.


class Epoch(NamedTuple):
    """One attempt at a mediation, and the actors that take part in it."""

    number: int
    agents: Sequence[Actor]
    pools: Sequence[range]  # The parties of each.
    nodes: Nodes | None


class _RayPanel(Panel):
    """The other actors, as the mediator reaches them."""

    def __init__(self, epoch: Epoch, seed: int) -> None:
        self._epoch = epoch
        self._seeds = np.random.default_rng(seed)
        self.messages = 0
        self.intact = True  # Kept here, since a user's mediator may swallow the error.

    def ask(self, topic: str, *shared: Any, each: Sequence[Any] | None = None) -> list[Any]:
        calls = []
        for actor, pool in zip(self._epoch.agents, self._epoch.pools, strict=True):
            own = None if each is None else each[pool.start : pool.stop]
            calls.append(actor.answer.remote(encode((self._epoch.number, topic, shared, own))))
        self.messages += 2 * len(calls)
        with self._noting_losses():
            return [answer for message in answers(calls) for answer in decode(message)]

    def search(self, weights: Floats) -> Point:
        """Max-sum among the nodes, with a weight for each party. Returns its contracts, best first."""
        assert self._epoch.nodes is not None
        network, owners = self._epoch.nodes
        task = Task(Phase.SEARCH, steps=_STEPS, seed=int(self._seeds.integers(2**31)), sweeps=_SWEEPS)
        before = network.messages
        with self._noting_losses():
            points, values = network.search(task, (weights / weights.mean())[owners].tolist())
        self.messages += network.messages - before
        return points[np.argsort(-values, kind="stable")]

    @contextmanager
    def _noting_losses(self) -> Iterator[None]:
        try:
            yield
        except LOST:
            self.intact = False
            raise HyperpactError("an actor was lost") from None


class MediatorActor:
    """Runs the protocol and the mediator."""

    def __init__(self, setup: MediationSetup) -> None:
        self._setup = setup

    def mediate(self, epoch: Epoch) -> bytes | None:
        """The record and the number of messages, or None if an actor was lost on the way."""
        panel = _RayPanel(epoch, self._setup.seed)
        try:
            record = run_mediation(panel, self._setup, panel.search if epoch.nodes else None)
        except HyperpactError:
            if panel.intact:
                raise
        return encode((record, panel.messages)) if panel.intact else None


class PartyActor:
    """The agent of one party, or of a pool of them. Their constraints never leave it."""

    def __init__(self, parties: Sequence[Party]) -> None:
        warm_up.mediation()
        self._parties = parties
        self._begin(epoch=0)

    def answer(self, message: bytes) -> bytes:
        epoch, topic, shared, each = decode(message)
        if epoch < self._epoch:  # From a mediator that has been given up.
            return encode(None)
        if epoch > self._epoch:
            self._begin(epoch)
        return encode(self._panel.ask(topic, *shared, each=each))

    def _begin(self, epoch: int) -> None:
        self._epoch, self._panel = epoch, LocalPanel([Agent(party) for party in self._parties])
