"""The supervisor of a job's actors: it starts them, replaces those that are lost, and ends them all.

Ray restarts no actor and repeats no call here, since a repeated call would succeed on blank state. Each job
says what to repeat and how to rebuild its state, and `hyperpact.faults` says how often.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any, NoReturn, TypeVar

import ray
from ray import exceptions

from hyperpact import faults
from hyperpact.actors.capacity import TOKEN_CORES, Role, capacity
from hyperpact.actors.internals import is_placed, ping
from hyperpact.actors.runtime import connect
from hyperpact.errors import HyperpactError

Actor = Any  # Ray's handle, whose methods are known only when it runs.
Arguments = tuple[Any, ...]  # Of an actor's constructor.
Result = TypeVar("Result")

KINDS = ("issue", "constraint", "agent", "mediator")

_GRACE_SECONDS = 3.0  # For an actor to report by itself that its time ran out.
_SECONDS_BETWEEN_LOOKS = 5
_PATIENCE = 60  # Seconds without any actor being placed.
_PATIENCE_FOR_NEW_NODES = 600


class ActorLost(Exception):
    """A loss that a job found out by itself."""


# What a call raises when its actor has died or hangs, or when the node that held its answer has died.
LOST = (
    ActorLost,
    exceptions.RayActorError,
    exceptions.ActorUnschedulableError,
    exceptions.GetTimeoutError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
)


def retry(
    work: Callable[[], Result],
    give_up: Callable[[Exception], Result],
    repair: Callable[[], object] = lambda: None,
    most: int | None = None,
) -> Result:
    """The result of `work`, which is done again after `repair` each time that either loses an actor.

    After `most` losses, the result is that of `give_up`, which is told the last one.
    """
    losses = 0
    while True:
        try:
            if losses:
                repair()
            return work()
        except LOST as error:
            losses += 1
            if losses == (most or faults.MOST_LOSSES):
                return give_up(error)


def unrecoverable(what: str) -> Callable[[Exception], NoReturn]:
    """The way to give up that ends the job."""

    def give_up(error: Exception) -> NoReturn:
        raise HyperpactError(
            f"{what} cannot be recovered: it lost an actor {faults.MOST_LOSSES} times in a row. Code of your "
            f"own may be ending the process, or its node may be out of memory. The last time: {error}"
        ) from None

    return give_up


def answer_within(seconds: float, call: ray.ObjectRef) -> Any:
    """The answer of an actor that keeps to this limit by itself. One that does not counts as lost."""
    return ray.get(call, timeout=seconds + _GRACE_SECONDS)


def check_may_start(error: Exception, failures: int) -> None:
    """End the job if an actor's constructor has raised, or its process has died too often while starting."""
    if getattr(error, "actor_init_failed", False) or failures >= faults.MOST_LOSSES:
        raise HyperpactError(f"an actor could not start: {error}")


class Supervisor:
    def __init__(self) -> None:
        self._actors: dict[Actor, tuple[Role, Arguments]] = {}

    @property
    def counts(self) -> dict[str, int]:
        kinds = Counter(role.kind for role, _ in self._actors.values())
        return {kind: kinds[kind] for kind in KINDS}

    def start(self, wanted: Sequence[tuple[Role, Arguments]]) -> list[Actor]:
        """Start these actors side by side, and wait until all of them run."""
        roles = capacity().reservations([role for role, _ in wanted])
        return self.running([self.launch(role, each) for role, (_, each) in zip(roles, wanted, strict=True)])

    def launch(self, role: Role, arguments: Arguments) -> Actor:
        """Ask Ray for an actor, without waiting for it."""
        options = {"num_cpus": role.cores, "memory": int(role.memory), "scheduling_strategy": "SPREAD"}
        actor = _remote(role.actor_class).options(enable_task_events=False, **options).remote(*arguments)
        self._actors[actor] = role, arguments
        return actor

    def relaunch(self, actor: Actor, cores: float | None = None) -> Actor:
        """End an actor, lost or hung, and launch a blank one with the same arguments."""
        ray.kill(actor)
        role, arguments = self._actors.pop(actor)
        return self.launch(role._replace(cores=cores or role.cores), arguments)

    def running(self, actors: Sequence[Actor]) -> list[Actor]:
        """The same actors once all of them run, with a blank one in place of each that is lost."""
        attempts = 0
        while True:
            calls, attempts = {ping(actor): actor for actor in actors}, attempts + 1
            # If the cluster cannot grow, they share its cores.
            new = {actor: self.relaunch(actor, TOKEN_CORES) for actor in self.wait(calls, len(calls))}
            for call, actor in calls.items():
                if actor not in new and (error := _loss_in(call)):
                    check_may_start(error, attempts)
                    new[actor] = self.relaunch(actor)
            if not new:
                return list(actors)
            actors = [new.get(actor, actor) for actor in actors]

    def wait(self, calls: Mapping[Any, Actor], count: int) -> list[Actor]:
        """Wait for `count` of these calls, each with its actor. Fails if Ray finds no nodes for so many.

        Returns early with the actors, if any, that could have a node by reserving fewer cores.
        """
        unplaced, since = set(calls), monotonic()
        while True:
            ready, pending = ray.wait(list(calls), num_returns=count, timeout=_SECONDS_BETWEEN_LOOKS)
            if len(ready) == count:
                return []
            before = len(unplaced)
            unplaced = {call for call in pending if call in unplaced and not is_placed(calls[call])}
            if len(unplaced) < before or len(calls) - len(unplaced) >= count:
                since = monotonic()
                continue
            cluster = capacity()
            if cluster.addable and monotonic() - since < _PATIENCE_FOR_NEW_NODES:
                continue
            if sharing := [calls[call] for call in unplaced if self._actors[calls[call]][0].can_reserve_less]:
                return sharing
            if monotonic() - since > _PATIENCE:
                cluster.check_has_cores()
                raise HyperpactError(
                    f"the job cannot be placed: Ray found no room for {len(unplaced)} of its actors; "
                    "`ray status` shows what holds the cluster's CPUs and memory"
                )

    def end_all(self) -> None:
        while self._actors:
            ray.kill(self._actors.popitem()[0])


@contextmanager
def supervising(where: str) -> Iterator[Supervisor]:
    """A supervisor on that Ray, whose actors end with the block."""
    with connect(where):
        supervisor = Supervisor()
        try:
            yield supervisor
        finally:
            supervisor.end_all()


@functools.cache
def _remote(actor_class: type) -> Any:
    return ray.remote(actor_class)


def _loss_in(call: ray.ObjectRef) -> Exception | None:
    try:
        ray.get(call)
    except LOST as error:
        return error
    return None
