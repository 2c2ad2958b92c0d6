"""A tournament's sessions, scheduled in batches on a worker for each core."""

import itertools
from collections import Counter, deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from hyperpact import faults
from hyperpact.actors.capacity import TOKEN_CORES, Role, capacity
from hyperpact.actors.payload import Payload
from hyperpact.actors.supervisor import Actor, Supervisor, check_may_start, supervising
from hyperpact.errors import HyperpactError, InputError
from hyperpact.tournaments.isolation import play_isolated
from hyperpact.tournaments.runner import LARGEST_BATCH, SessionRunner
from hyperpact.tournaments.store import Row

_BATCH_SECONDS = 1.0


class TournamentWorker:
    def __init__(self, runner: SessionRunner) -> None:
        self._runner = runner

    def play(self, numbers: list[int]) -> Iterator[list[Row]]:
        yield from play_isolated(self._runner, numbers)


@dataclass
class _Batch:
    """Sessions given to a worker. Its first batch is empty, and shows that it has started."""

    worker: Actor
    size: int = 0
    unfinished: list[int] = field(default_factory=list)
    began: float = field(default_factory=monotonic)


class _Scheduler:
    """Workers join as Ray finds cores for them, and no session waits for one that has not started."""

    def __init__(
        self, supervisor: Supervisor, runner: SessionRunner, numbers: Iterator[int], count: int
    ) -> None:
        self._supervisor, self._runner, self._numbers, self._left = supervisor, runner, numbers, count
        self._running: dict[Any, _Batch] = {}  # By the stream of its rows.
        self._finished: list[_Batch] = []  # The last batch of each idle worker.
        self._requeued: deque[int] = deque()
        self._losses: Counter[int] = Counter()  # By session.
        self._failed_starts = 0  # In a row.

    def play(self, workers: list[Actor]) -> Iterator[list[Row]]:
        for worker in workers:
            self._submit(worker, [])
        while self._left:
            self._supervisor.wait({stream: batch.worker for stream, batch in self._running.items()}, 1)
            ready, _ = ray.wait(list(self._running), num_returns=len(self._running), timeout=0)
            rows = [row for stream in ready for row in self._read(stream)]
            self._left -= len(rows)
            while self._finished and (numbers := self._next_numbers(self._finished[-1])):
                self._submit(self._finished.pop().worker, numbers)
            if rows:
                yield rows

    @property
    def _workers(self) -> int:
        return len(self._running) + len(self._finished)

    def _submit(self, worker: Actor, numbers: list[int]) -> None:
        self._running[worker.play.remote(numbers)] = _Batch(worker, len(numbers), numbers)

    def _read(self, stream: Any) -> list[Row]:
        try:
            rows = ray.get(next(stream))
        except StopIteration:
            self._failed_starts = 0
            self._finished.append(self._running.pop(stream))
            return []
        except RayTaskError as error:
            if isinstance(error.cause, HyperpactError | OSError):
                raise error.cause from None
            raise
        except RayError as error:
            return self._recover(stream, error)
        del self._running[stream].unfinished[: len(rows)]
        return rows

    def _next_numbers(self, last: _Batch) -> list[int]:
        """Batches grow to about a second, and shrink near the end so that all workers finish together."""
        fitting = int(last.size * min(4, _BATCH_SECONDS / (monotonic() - last.began)))
        size = max(1, min(fitting, LARGEST_BATCH, self._left // (2 * self._workers)))
        numbers = list(itertools.islice(self._numbers, size))
        return numbers or ([self._requeued.popleft()] if self._requeued else [])

    def _recover(self, stream: Any, error: RayError) -> list[Row]:
        """Strategies run in a worker's children, so its loss is not their fault. Its sessions wait again."""
        self._failed_starts += not self._running[stream].size
        check_may_start(error, self._failed_starts // self._workers)
        lost = self._running.pop(stream)
        self._submit(self._supervisor.relaunch(lost.worker), [])
        self._losses.update(lost.unfinished[:1])
        if lost.unfinished and self._losses[lost.unfinished[0]] == faults.MOST_LOSSES:
            session = self._runner.plan.session(lost.unfinished[0])
            return [self._runner.failure(session, f"its worker was lost {faults.MOST_LOSSES} times\n{error}")]
        self._requeued += lost.unfinished
        return []


def play_on_ray(
    runner: SessionRunner, numbers: Iterator[int], count: int, where: str, workers: int | None
) -> Generator[list[Row], None, None]:
    """Play the `count` sessions that have these numbers, and yield their rows as they finish."""
    with supervising(where) as supervisor:
        (cluster := capacity()).check_has_cores()
        cores = cluster.cores
        if runner.deadline.seconds and workers and workers > cores:
            raise InputError(f"real-time negotiations need a core each, so workers must be at most {cores}")
        workers, payload = min(workers or cores, count), Payload(runner)
        each = min(1, max(TOKEN_CORES, 100 * cores // workers / 100))
        role = Role("worker", TournamentWorker, memory=0, cores=each, shares_cores=False)
        launched = [supervisor.launch(role, (payload,)) for _ in range(workers)]
        yield from _Scheduler(supervisor, runner, numbers, count).play(launched)
