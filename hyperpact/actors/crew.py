"""Starting, replacing and removing the actors of one job."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

import ray
from ray.exceptions import ActorUnschedulableError, ObjectLostError, OutOfMemoryError, RayActorError

from hyperpact.actors.capacity import ACTOR_MEMORY, MEGABYTE, Capacity, capacity
from hyperpact.actors.internals import is_placed, ping
from hyperpact.actors.runtime import connect
from hyperpact.errors import HyperpactError

Actor = Any  # Ray's handle, whose methods are known only when it runs.

# What a call raises when its actor, or the node that held its answer, has died.
LOST = (RayActorError, ActorUnschedulableError, ObjectLostError, OutOfMemoryError)
KINDS = ("issue", "constraint", "agent", "mediator")

# Enough to keep an actor off a head without CPUs, and too little to shut out other jobs.
_TOKEN_CORES = 0.001
_SECONDS_BETWEEN_LOOKS = 5
_PATIENCE = 60  # Seconds without any actor being placed.
_PATIENCE_FOR_NEW_NODES = 600
_MOST_STARTS = 5


class Role(NamedTuple):
    """What a class of actors is and needs."""

    kind: str  # One of KINDS.
    actor_class: type
    memory: float = ACTOR_MEMORY
    cores: float = 0.1  # How much of a core one keeps busy. The autoscaler adds nodes to match.


class _Order(NamedTuple):
    role: Role  # With the cores and memory to reserve.
    arguments: tuple[Any, ...]


class Crew:
    """Ray restarts no actor and repeats no call: a job that meets `LOST` calls `replace` and recovers."""

    def __init__(self) -> None:
        self._orders: dict[Actor, _Order] = {}

    @property
    def counts(self) -> dict[str, int]:
        kinds = Counter(order.role.kind for order in self._orders.values())
        return {kind: kinds[kind] for kind in KINDS}

    def start(self, role: Role, arguments: Sequence[tuple[Any, ...]]) -> list[Actor]:
        """One running actor for each tuple of constructor arguments."""
        return self.start_all([(role, arguments)])[0]

    def start_all(self, wanted: Sequence[tuple[Role, Sequence[tuple[Any, ...]]]]) -> list[list[Actor]]:
        """The actors of several roles, which start side by side."""
        room, roles = capacity(), [role for role, arguments in wanted for _ in arguments]
        _check_fits(room, roles)
        orders = [
            _Order(reserving, each)
            for role, arguments in wanted
            for reserving in [_reserving(role, room, len(roles))]
            for each in arguments
        ]
        actors = iter(self._run(orders))
        return [[next(actors) for _ in arguments] for _, arguments in wanted]

    def replace(self, actor: Actor) -> Actor:
        """End an actor, lost or hung, and start a blank one with the same arguments."""
        return self._run([self._remove(actor)])[0]

    def mended(self, actors: Sequence[Actor]) -> list[Actor]:
        """The same actors, with a blank one in place of each that is lost."""
        calls = [ping(actor) for actor in actors]
        lost = [actor for actor, call in zip(actors, calls, strict=True) if _error_of(call)]
        new = dict(zip(lost, self._run([self._remove(actor) for actor in lost]), strict=True))
        return [new.get(actor, actor) for actor in actors]

    def remove_all(self) -> None:
        for actor in list(self._orders):
            self._remove(actor)

    def _remove(self, actor: Actor) -> _Order:
        ray.kill(actor)
        return self._orders.pop(actor)

    def _create(self, order: _Order) -> Actor:
        role = order.role
        options = {"num_cpus": role.cores, "memory": int(role.memory), "scheduling_strategy": "SPREAD"}
        actor = (
            _remote(role.actor_class).options(enable_task_events=False, **options).remote(*order.arguments)
        )
        self._orders[actor] = order
        return actor

    def _run(self, orders: list[_Order]) -> list[Actor]:
        actors = [self._create(order) for order in orders]
        for _ in range(_MOST_STARTS):
            calls = {ping(actor): actor for actor in actors}
            unplaced = self._wait_for_places(calls)
            again = {actor: self._remove(actor) for actor in unplaced}
            # The cluster cannot grow, so they share its cores.
            for actor, (role, arguments) in again.items():
                again[actor] = _Order(role._replace(cores=_TOKEN_CORES), arguments)
            for call, actor in calls.items():
                if actor not in again and (error := _error_of(call)):
                    if getattr(error, "actor_init_failed", False):
                        raise HyperpactError(f"an actor could not start: {error}")
                    again[actor] = self._remove(actor)
            if not again:
                return actors
            actors = [self._create(again[actor]) if actor in again else actor for actor in actors]
        raise HyperpactError(f"an actor could not start: its process died {_MOST_STARTS} times")

    def _wait_for_places(self, calls: dict[ray.ObjectRef, Actor]) -> list[Actor]:
        """Wait until every actor has a node. Returns those that could have one only by reserving less."""
        unplaced, since = list(calls.values()), monotonic()
        while pending := ray.wait(list(calls), num_returns=len(calls), timeout=_SECONDS_BETWEEN_LOOKS)[1]:
            before, unplaced = unplaced, [calls[call] for call in pending if not is_placed(calls[call])]
            if len(unplaced) < len(before) or not unplaced:
                since = monotonic()
                continue
            _check_has_cores(room := capacity())
            if room.addable and monotonic() - since < _PATIENCE_FOR_NEW_NODES:
                continue
            if greedy := [actor for actor in unplaced if self._orders[actor].role.cores > _TOKEN_CORES]:
                return greedy
            if monotonic() - since > _PATIENCE:
                raise HyperpactError(
                    f"the job cannot be placed: Ray found no room for {len(unplaced)} of its actors; "
                    "`ray status` shows what holds the cluster's CPUs and memory"
                )
        return []


@contextmanager
def crew_on(where: str) -> Iterator[Crew]:
    """A crew on that Ray, whose actors are removed when the block ends."""
    with connect(where):
        crew = Crew()
        try:
            yield crew
        finally:
            crew.remove_all()


@functools.cache
def _remote(actor_class: type) -> Any:
    return ray.remote(actor_class)


def _error_of(call: ray.ObjectRef) -> Exception | None:
    try:
        ray.get(call)
    except LOST as error:
        return error
    return None


def _check_has_cores(room: Capacity) -> None:
    if not room.running and not room.addable:
        raise HyperpactError(
            "the job can never be placed: no living node of the Ray cluster has CPUs, and none can be added"
        )


def _check_fits(room: Capacity, roles: list[Role]) -> None:
    _check_has_cores(room)
    sizes = [role.memory for role in roles]
    if sizes and (room.holds(sum(sizes) / len(sizes)) < len(sizes) or not room.holds(max(sizes))):
        free = sum(node.memory for node in room.running + room.addable)
        raise HyperpactError(
            f"the job cannot be placed: its {len(sizes):,} actors need {sum(sizes) / MEGABYTE:,.0f} MB, "
            f"and the nodes of the Ray cluster have {free / MEGABYTE:,.0f} MB free between them"
        )


def _reserving(role: Role, room: Capacity, count: int) -> Role:
    """Reserved cores make the autoscaler add nodes. If it can add none, they only shut out other jobs."""
    if not room.addable:
        return role._replace(cores=_TOKEN_CORES)
    actors_a_core = math.ceil(
        count / max(1, sum(int(node.free_cores) for node in room.running + room.addable))
    )
    share = math.floor(900 / actors_a_core) / 1000  # A tenth of each core stays free for other jobs.
    memory = role.memory if all(node.declares_memory for node in room.addable) else 0
    return role._replace(cores=max(_TOKEN_CORES, min(role.cores, share)), memory=memory)
