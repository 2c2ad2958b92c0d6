"""Choosing a graph's actors, giving each its part, and replacing those that are lost."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from hyperpact import warm_up
from hyperpact.actors.capacity import ACTOR_MEMORY, capacity
from hyperpact.actors.crew import LOST, Actor, Crew, Role
from hyperpact.actors.network import Member, Network, answers
from hyperpact.actors.nodes import ConstraintActor, IssueActor, ShardActor
from hyperpact.actors.payload import Payload
from hyperpact.errors import HyperpactError, InputError
from hyperpact.formats.packed import sources
from hyperpact.model.graph import Graph
from hyperpact.search.distributed.placement import Placement, grouped, per_node, sharded

Result = TypeVar("Result")

_MOST_FAULTS_IN_A_ROW = 5
_EDGES_PER_SHARD = 100_000  # With fewer, a packet costs more than a sweep.


class Deployment:
    def __init__(self, crew: Crew, graph: Graph, actors: str | int | None) -> None:
        """`actors` is "per-node", a number of shards, or None for a choice from the graph and the cluster."""
        self._crew, self._graph = crew, graph
        self.placement = placement = _placement(graph, actors)
        warm_up.shards()  # Or every actor would compile them at once.
        held = np.bincount(placement.holder, minlength=placement.count).tolist()
        owned = np.bincount(placement.owner, minlength=placement.count).tolist()
        self.counts = {"issue": sum(map(bool, owned)), "constraint": sum(map(bool, held))}
        roles = [_role(held[k], owned[k], placement.memory(k)) for k in range(placement.count)]
        started = crew.start_all([(role, [(number,)]) for number, role in enumerate(roles)])
        members = []
        for number, (actor,) in enumerate(started):
            part = placement.part(number)
            members.append(
                Member(actor, part.issues, part.issues[part.owned], held[number], list(part.links))
            )
        self.network = Network(members, placement.copies)
        self._loaded: set[Actor] = set()
        self.repair()

    def repair(self) -> None:
        """Replace and load every actor that is lost or blank. The network's next task is a new epoch."""
        retrying(self._repair, lambda: None)

    def _repair(self) -> None:
        members = self.network.members
        mended = self._crew.mended([member.actor for member in members])
        members[:] = [member._replace(actor=actor) for member, actor in zip(members, mended, strict=True)]
        self._load([number for number, member in enumerate(members) if member.actor not in self._loaded])
        answers(
            member.actor.meet.remote({k: members[k].actor for k in (number, *member.neighbours)})
            for number, member in enumerate(members)
        )

    def _load(self, numbers: list[int]) -> None:
        """Each loads its part from the file if it can. Otherwise the parts go from here, one at a time."""
        graph, placement = self._graph, self.placement
        actors = {number: self.network.members[number].actor for number in numbers}
        if source := sources.get(graph):
            found = answers(
                actor.load_from_file.remote(placement.part(k), source, graph.sizes, placement.constraints(k))
                for k, actor in actors.items()
            )
            self._loaded.update(actor for actor, has in zip(actors.values(), found, strict=True) if has)
        for number, actor in actors.items():
            if actor not in self._loaded:
                constraints = graph.select(placement.constraints(number))
                payload = Payload(constraints) if constraints.customs else constraints
                answers([actor.load.remote(placement.part(number), payload)])
                self._loaded.add(actor)


def retrying(work: Callable[[], Result], repair: Callable[[], None]) -> Result:
    """The result of `work`, which is done again after `repair` each time that it loses an actor."""
    for _ in range(_MOST_FAULTS_IN_A_ROW - 1):
        try:
            return work()
        except LOST:
            repair()
    try:
        return work()
    except LOST as error:
        raise HyperpactError(
            f"the search lost an actor {_MOST_FAULTS_IN_A_ROW} times in a row. Its machine may be out of "
            f"memory, or a constraint of your own may end its process. Ray says: {error}"
        ) from None


def _placement(graph: Graph, actors: str | int | None) -> Placement:
    room, most = capacity(), max(len(graph), 1)
    fitting = max(room.holds(), 1)
    shards = max(min(len(graph.issue) // _EDGES_PER_SHARD, room.cores), len(room.running))
    if actors is None:
        if len(graph.issue) >= 2 * _EDGES_PER_SHARD:
            return sharded(graph, min(shards, most))
        return grouped(graph, min(max(shards, 2), most))
    count = min(actors, most) if isinstance(actors, int) else len(graph) + len(graph.sizes)
    if count > fitting:
        raise InputError(
            f"the graph would need {count:,} actors, and the cluster has memory for {fitting:,}; "
            f"use --actors {min(max(shards, 2), fitting)}"
        )
    return sharded(graph, count) if isinstance(actors, int) else per_node(graph)


def _role(constraints: int, issues: int, memory: float) -> Role:
    actor_class = IssueActor if not constraints else ShardActor if issues else ConstraintActor
    cores = 1 if actor_class is ShardActor else 0.1
    return Role("constraint" if constraints else "issue", actor_class, ACTOR_MEMORY + memory, cores)
