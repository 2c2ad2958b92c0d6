"""Choosing a graph's actors, giving each its part, and replacing those that are lost."""

import numpy as np

from hyperpact import warm_up
from hyperpact.actors.capacity import ACTOR_MEMORY, Role, capacity
from hyperpact.actors.network import Member, Network, answers
from hyperpact.actors.nodes import ConstraintActor, IssueActor, ShardActor
from hyperpact.actors.payload import Payload
from hyperpact.actors.supervisor import Actor, Supervisor, retry, unrecoverable
from hyperpact.errors import InputError
from hyperpact.formats.packed import sources
from hyperpact.model.graph import Graph
from hyperpact.search.distributed.placement import Placement, grouped, per_node, sharded

_EDGES_PER_SHARD = 100_000  # With fewer, a packet costs more than a sweep.


class Deployment:
    def __init__(self, supervisor: Supervisor, graph: Graph, actors: str | int | None) -> None:
        """`actors` is "per-node", a number of shards, or None for a choice from the graph and the cluster."""
        self._supervisor, self._graph = supervisor, graph
        self.placement = placement = _placement(graph, actors)
        warm_up.shards()  # Or every actor would compile them at once.
        held = np.bincount(placement.holder, minlength=placement.count).tolist()
        owned = np.bincount(placement.owner, minlength=placement.count).tolist()
        self.counts = {"issue": sum(map(bool, owned)), "constraint": sum(map(bool, held))}
        roles = [_role(held[k], owned[k], placement.memory(k)) for k in range(placement.count)]
        started = supervisor.start([(role, (number,)) for number, role in enumerate(roles)])
        members = []
        for number, actor in enumerate(started):
            part = placement.part(number)
            members.append(
                Member(actor, part.issues, part.issues[part.owned], held[number], list(part.links))
            )
        self.network = Network(members, placement.copies)
        self._loaded: set[Actor] = set()
        retry(self.repair, unrecoverable("the loading of the graph"))

    def repair(self) -> None:
        """Replace and load every actor that is lost or blank. The network's next task is a new epoch."""
        members = self.network.members
        actors = self._supervisor.running([member.actor for member in members])
        members[:] = [member._replace(actor=actor) for member, actor in zip(members, actors, strict=True)]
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


def _placement(graph: Graph, actors: str | int | None) -> Placement:
    cluster, most = capacity(), max(len(graph), 1)
    fitting = max(cluster.holds(), 1)
    shards = max(min(len(graph.issue) // _EDGES_PER_SHARD, cluster.cores), len(cluster.running))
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
