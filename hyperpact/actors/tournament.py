"""A tournament's sessions, dealt in batches to a worker on each core."""

import itertools
from collections import Counter, deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from hyperpact.actors.capacity import capacity
from hyperpact.actors.crew import Actor
from hyperpact.actors.payload import Payload
from hyperpact.actors.runtime import connect
from hyperpact.errors import HyperpactError, InputError
from hyperpact.tournaments.arena import LARGEST_BATCH, Arena
from hyperpact.tournaments.isolation import play_isolated
from hyperpact.tournaments.store import Row

_BATCH_SECONDS = 1.0
_MOST_LOSSES = 10  # Of workers on one session, or in a row before they start.
_PATIENCE = 120  # Seconds without a running worker.
_PATIENCE_FOR_NEW_NODES = 900


@ray.remote
class TournamentWorker:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def play(self, numbers: list[int]) -> Iterator[list[Row]]:
        yield from play_isolated(self._arena, numbers)


@dataclass
class _Shift:
    """A worker and the batch that it has. Its first is empty, and shows that it has started."""

    worker: Actor
    size: int = 0
    unfinished: list[int] = field(default_factory=list)
    began: float = field(default_factory=monotonic)


class _Dealer:
    """Workers join as Ray finds cores for them, and no session waits for one that has not started."""

    def __init__(self, arena: Arena, numbers: Iterator[int], count: int, workers: int, cores: int) -> None:
        self._arena, self._numbers, self._left = arena, numbers, count
        self._workers, self._cores_each = workers, min(1, max(0.001, 100 * cores // workers / 100))
        self._payload = Payload(arena)
        self._shifts: dict[Any, _Shift] = {}  # By the stream of its rows.
        self._idle: list[_Shift] = []
        self._again: deque[int] = deque()
        self._losses: Counter[int] = Counter()
        self._failed_starts = 0

    def play(self) -> Iterator[list[Row]]:
        try:
            for _ in range(self._workers):
                self._hire()
            while self._left:
                rows = [row for stream in self._ready() for row in self._read(stream)]
                self._left -= len(rows)
                self._idle = [shift for shift in self._idle if not self._deal(shift)]
                if rows:
                    yield rows
        finally:
            for shift in (*self._shifts.values(), *self._idle):
                ray.kill(shift.worker)

    def _hire(self) -> None:
        remote: Any = TournamentWorker
        worker = remote.options(num_cpus=self._cores_each, enable_task_events=False).remote(self._payload)
        self._shifts[worker.play.remote([])] = _Shift(worker)

    def _ready(self) -> list[Any]:
        streams, playing = list(self._shifts), any(shift.size for shift in self._shifts.values())
        if not ray.wait(streams, timeout=None if playing else _PATIENCE)[0] and not (
            capacity().addable and ray.wait(streams, timeout=_PATIENCE_FOR_NEW_NODES)[0]
        ):
            raise HyperpactError("Ray found no free core for a worker; `ray status` shows what holds them")
        return ray.wait(streams, num_returns=len(streams), timeout=0)[0]

    def _read(self, stream: Any) -> list[Row]:
        shift = self._shifts[stream]
        try:
            rows = ray.get(next(stream))
        except StopIteration:
            self._failed_starts = 0
            self._idle.append(self._shifts.pop(stream))
            return []
        except RayTaskError as error:
            if isinstance(error.cause, HyperpactError | OSError):
                raise error.cause from None
            raise
        except RayError as error:
            return self._replace(self._shifts.pop(stream), error)
        del shift.unfinished[: len(rows)]
        return rows

    def _deal(self, shift: _Shift) -> bool:
        """Batches grow to about a second, and shrink near the end so that all workers finish together."""
        fitting = int(shift.size * min(4, _BATCH_SECONDS / (monotonic() - shift.began)))
        size = max(1, min(fitting, LARGEST_BATCH, self._left // (2 * self._workers)))
        batch = list(itertools.islice(self._numbers, size)) or (
            [self._again.popleft()] if self._again else []
        )
        if batch:
            self._shifts[shift.worker.play.remote(batch)] = _Shift(shift.worker, len(batch), batch)
        return bool(batch)

    def _replace(self, lost: _Shift, error: RayError) -> list[Row]:
        """Strategies run in a worker's children, so its loss is not their fault. Its sessions wait again."""
        ray.kill(lost.worker)
        self._failed_starts += not lost.size
        if getattr(error, "actor_init_failed", False) or self._failed_starts > _MOST_LOSSES * self._workers:
            raise HyperpactError(f"a worker could not start: {error}")
        self._hire()
        self._losses.update(lost.unfinished[:1])
        if lost.unfinished and self._losses[lost.unfinished[0]] == _MOST_LOSSES:
            session = self._arena.plan.session(lost.unfinished[0])
            return [self._arena.failure(session, f"its worker was lost {_MOST_LOSSES} times\n{error}")]
        self._again += lost.unfinished
        return []


def play_on_ray(
    arena: Arena, numbers: Iterator[int], count: int, where: str, workers: int | None
) -> Generator[list[Row], None, None]:
    """Play the `count` sessions that have these numbers, and yield their rows as they finish."""
    with connect(where):
        if not (cores := capacity().cores):
            raise HyperpactError("no node of the Ray cluster has CPUs, and none can be added")
        if arena.deadline.seconds and workers and workers > cores:
            raise InputError(f"real-time negotiations need a core each, so workers must be at most {cores}")
        yield from _Dealer(arena, numbers, count, min(workers or cores, count), cores).play()
