"""Starting, replacing and removing the actors of one job."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import ray
from ray.exceptions import ActorDiedError, ActorUnavailableError, ActorUnschedulableError

from hyperpact.actors.capacity import ACTOR_MEMORY, MEGABYTE, Capacity, capacity
from hyperpact.actors.runtime import connect
from hyperpact.errors import HyperpactError

Actor = Any  # Ray's handle, whose methods are known only when it runs.

LOST = (ActorDiedError, ActorUnavailableError, ActorUnschedulableError)  # What a call on a dead actor raises.
KINDS = ("issue", "constraint", "agent", "mediator")

_TOKEN_CORES = 0.001
_PATIENCE = 60  # Seconds without any actor starting.
_PATIENCE_FOR_NEW_NODES = 900
_MOST_STARTS = 5


class Role(NamedTuple):
    """What a class of actors is and needs."""

    kind: str  # One of KINDS, or "worker".
    actor_class: type
    memory: float = ACTOR_MEMORY
    cores: float = 0.1  # How much of a core one keeps busy. The autoscaler adds nodes to match.
    threads: int = 1  # Calls that may run at once in a class without `async` methods.


class _Order(NamedTuple):
    role: Role
    cores: float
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
        room = capacity()
        _check_fits(room, [role for role, arguments in wanted for _ in arguments])
        share = _share_of_a_core(room, sum(len(arguments) for _, arguments in wanted))
        orders = [
            _Order(role, min(role.cores, share), each) for role, arguments in wanted for each in arguments
        ]
        actors = iter(self._run(orders))
        return [[next(actors) for _ in arguments] for _, arguments in wanted]

    def replace(self, actor: Actor) -> Actor:
        """End an actor, lost or hung, and start a blank one with the same arguments."""
        return self._run([self._remove(actor)])[0]

    def mended(self, actors: Sequence[Actor]) -> list[Actor]:
        """The same actors, with a blank one in place of each that is lost."""
        calls = [actor.__ray_ready__.remote() for actor in actors]
        lost = [actor for actor, call in zip(actors, calls, strict=True) if not _answers(call)]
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
        options = {"max_concurrency": role.threads} if role.threads > 1 else {}
        actor = (
            _remote(role.actor_class)
            .options(num_cpus=order.cores, memory=int(role.memory), scheduling_strategy="SPREAD", **options)
            .remote(*order.arguments)
        )
        self._orders[actor] = order
        return actor

    def _run(self, orders: list[_Order]) -> list[Actor]:
        actors = [self._create(order) for order in orders]
        starts = [1] * len(actors)
        starting = {actor.__ray_ready__.remote(): index for index, actor in enumerate(actors)}
        while starting:
            ready = _next_ready(list(starting), len(actors))
            index = starting.pop(ready)
            try:
                ray.get(ready)
            except LOST as error:
                if starts[index] == _MOST_STARTS or getattr(error, "actor_init_failed", False):
                    raise HyperpactError(f"an actor could not start: {error}") from None
                starts[index] += 1
                actors[index] = self._create(self._remove(actors[index]))
                starting[actors[index].__ray_ready__.remote()] = index
        return actors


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
    return ray.remote(enable_task_events=False)(actor_class)


def _answers(call: ray.ObjectRef) -> bool:
    try:
        ray.get(call)
    except LOST:
        return False
    return True


def _check_fits(room: Capacity, roles: list[Role]) -> None:
    if not room.cores:
        raise HyperpactError(
            "the job can never be placed: no node of the Ray cluster has CPUs, and none can be added"
        )
    needed = sum(role.memory for role in roles)
    if roles and (
        room.holds(needed / len(roles)) < len(roles) or not room.holds(max(role.memory for role in roles))
    ):
        free = sum(node.memory for node in room.running + room.addable)
        raise HyperpactError(
            f"the job cannot be placed: its {len(roles):,} actors need {needed / MEGABYTE:,.0f} MB, "
            f"and the nodes of the Ray cluster have {free / MEGABYTE:,.0f} MB free between them"
        )


def _share_of_a_core(room: Capacity, count: int) -> float:
    """Reserved cores make the autoscaler add nodes. If it has none, they only shut out other jobs."""
    if not room.addable:
        return _TOKEN_CORES
    addable = sum(node.cores for node in room.addable)
    return max(_TOKEN_CORES, math.floor(900 / math.ceil(count / max(addable, room.cores / 2))) / 1000)


def _next_ready(starting: list[ray.ObjectRef], count: int) -> ray.ObjectRef:
    ready, _ = ray.wait(starting, timeout=_PATIENCE)
    if not ready and capacity().addable:
        ready, _ = ray.wait(starting, timeout=_PATIENCE_FOR_NEW_NODES)
    if not ready:
        raise HyperpactError(
            f"the job cannot be placed: Ray found no room for {len(starting)} of {count} actors; "
            "`ray status` shows what holds the cluster's CPUs and memory"
        )
    return ready[0]
