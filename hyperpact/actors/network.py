"""Setting a graph's actors a task, and seeing when they have settled. No packet passes through here."""

import secrets
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import ray
from ray.exceptions import RayTaskError

from hyperpact.actors.supervisor import Actor, ActorLost
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.distributed.channel import PacketOutOfOrder, Status
from hyperpact.search.distributed.crossover import crossed
from hyperpact.search.distributed.placement import Numbers
from hyperpact.search.distributed.shard import Bound, Phase, Task

_SECONDS_IN_TRANSIT = 30  # Idle actors that still miss a packet after so long will never get it.


class Member(NamedTuple):
    actor: Actor
    issues: Numbers  # Those that it mentions or owns.
    owned: Numbers
    constraint_count: int
    neighbours: list[int]


class Candidates(NamedTuple):
    points: Point
    values: Floats


class Network:
    """Each task is a new epoch with no messages, so one that loses an actor can simply be repeated."""

    def __init__(self, members: list[Member], copies: int) -> None:
        self.members = members
        self._shape = copies, sum(len(member.owned) for member in members)
        self.messages = self.updates = 0
        self.step_seconds = 0.0  # In the last task.

    def bound(self, task: Task) -> Bound:
        self._run(task)
        values, roundings, whole = zip(*self._ask("bound"), strict=True)
        return Bound(sum(values), sum(roundings), all(whole))

    def search(self, task: Task, weights: Sequence[float] | None = None) -> Candidates:
        """A contract from each copy of the search. `weights` multiply each actor's constraints."""
        self._run(task, None, weights)
        return self._candidates(weights)

    def polish(self, task: Task, points: Point) -> Candidates:
        self._run(task._replace(phase=Phase.POLISH, sweeps=0), points)
        return self._candidates(None)

    def crossed(self, one: Point, other: Point) -> Point:
        """The best parts of two contracts."""
        issues = [member.issues for member in self.members]
        parts = answers(m.actor.differences.remote(one[m.issues], other[m.issues]) for m in self.members)
        return crossed(one, other, issues, parts)

    def _candidates(self, weights: Sequence[float] | None) -> Candidates:
        points = np.empty(self._shape, np.int32)
        for member, positions in zip(self.members, self._ask("positions"), strict=True):
            points[:, member.owned] = positions
        return self.scored(points, weights)

    def scored(self, points: Point, weights: Sequence[float] | None = None) -> Candidates:
        values = answers(member.actor.values.remote(points[:, member.issues]) for member in self.members)
        return Candidates(points, np.array(self._weights(weights)) @ np.array(values))

    def _weights(self, weights: Sequence[float] | None) -> list[float]:
        given = [] if weights is None else [float(weight) for weight in weights]
        return given + [1.0] * (len(self.members) - len(given))

    def _run(self, task: Task, start: Point | None = None, weights: Sequence[float] | None = None) -> None:
        epoch = secrets.randbits(63)
        answers(
            member.actor.begin.remote(epoch, task, None if start is None else start[:, member.issues], weight)
            for member, weight in zip(self.members, self._weights(weights), strict=True)
        )
        started = time.perf_counter()
        self._ask("wake")
        statuses = self._settled(started)
        self.step_seconds = (time.perf_counter() - started) / max(status.steps for status in statuses)
        copies = self._shape[0] if task.phase == Phase.SEARCH else 1
        for member, status in zip(self.members, statuses, strict=True):
            self.messages += status.sent
            self.updates += status.steps * task.sweeps * member.constraint_count * copies

    def _settled(self, started: float) -> list[Status]:
        """Wait for two looks in a row that find all idle, with the same counts, and every packet received."""
        before, last_change = None, started
        while True:
            statuses, now = self._ask("status"), time.perf_counter()
            idle = all(status.idle for status in statuses)
            if idle and sum(status.sent - status.received for status in statuses) == 0:
                if statuses == before:
                    return statuses
            else:
                time.sleep(min(max(0.001 * len(statuses), (now - started) / 50), 0.1))
            if statuses != before or not idle:
                before, last_change = statuses, now
            elif now - last_change > _SECONDS_IN_TRANSIT:
                raise ActorLost("packets between the actors are not arriving")

    def _ask(self, question: str) -> list[Any]:
        return answers(getattr(member.actor, question).remote() for member in self.members)


def answers(calls: Iterable[ray.ObjectRef]) -> list[Any]:
    """An error inside an actor, as from a user's constraint, is raised as it would be in one process."""
    try:
        return ray.get(list(calls))
    except RayTaskError as error:
        if isinstance(error.cause, PacketOutOfOrder):  # A large packet is lost with its sender.
            raise ActorLost(str(error.cause)) from None
        raise error.cause from error
