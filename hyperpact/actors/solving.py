"""`solve` on Ray: a bound, then searches for as long as they are worth it."""

import itertools
import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from hyperpact.actors.crew import crew_on
from hyperpact.actors.deployment import Deployment, retrying
from hyperpact.actors.network import Candidates
from hyperpact.actors.pooling import checked_actors
from hyperpact.preferences.party import Party
from hyperpact.search.shard import Goal, Task
from hyperpact.search.solver import Found, Progress

_BOUND_STEPS = 30
_BOUND_SHARE = 0.04  # Of the seconds.
_SEARCH_STEPS = 40
_STEPS_KEPT_FOR_POLISHING = 6
_ROUNDING = 1e-9


def search_on_ray(
    party: Party, *, ray: str, actors: str | int | None, seconds: float | None, seed: int, schedule: str
) -> tuple[Found, dict[str, int], int]:
    """What was found, how many actors hold issues and constraints, and how many letters they exchanged."""
    shape = checked_actors(actors)
    with crew_on(ray) as crew:
        deployment = Deployment(crew, party.graph, shape)
        job = _Job(deployment, seconds, seed, lockstep=schedule == "sync")
        job.run()
        network = deployment.network
        sweeps = network.updates / max(len(party.graph), 1)
        found = Found(job.point, job.value, job.bound, job.proved, sweeps, tuple(job.trace))
        return found, crew.counts | deployment.counts, network.messages


class _Job:
    def __init__(self, deployment: Deployment, seconds: float | None, seed: int, lockstep: bool) -> None:
        self._deployment, self._network = deployment, deployment.network
        self._seconds = math.inf if seconds is None else seconds
        self._rng = np.random.default_rng(seed % 2**64)
        self._task = Task(Goal.BOUND, _BOUND_STEPS, sweeps=2, lockstep=lockstep)
        self._started = time.perf_counter()
        self.point, self.value, self.bound = np.zeros(0, np.int32), -math.inf, math.inf
        self.trace: list[Progress] = []

    @property
    def proved(self) -> bool:
        return self.bound <= self.value

    def run(self) -> None:
        self._surviving(self._find_bound)
        for number in itertools.count():
            self._surviving(partial(self._search, _SEARCH_STEPS * 2**number))
            if self.proved or self._seconds == math.inf or self._left() < 20 * self._network.step_seconds:
                return

    def _elapsed(self) -> float:
        return time.perf_counter() - self._started

    def _left(self) -> float:
        return max(self._seconds - self._elapsed(), 1e-9)

    def _surviving(self, work: Callable[[], None]) -> None:
        def repair() -> None:
            stopped = time.perf_counter()
            self._deployment.repair()
            self._started += time.perf_counter() - stopped  # Starting and loading never count.

        retrying(work, repair)

    def _find_bound(self) -> None:
        self.bound, is_whole = self._network.bound(self._task._replace(seconds=self._seconds * _BOUND_SHARE))
        if is_whole:
            self.bound = float(math.floor(self.bound + _ROUNDING * max(abs(self.bound), 1)))

    def _search(self, steps: float) -> None:
        left, step = self._left(), self._network.step_seconds
        if 3 * steps * step > left:  # No time for a longer one afterwards.
            steps = math.inf
        seconds = max(left - _STEPS_KEPT_FOR_POLISHING * step, left * 0.7)
        seed = int(self._rng.integers(2**63))
        task = self._task._replace(goal=Goal.SEARCH, steps=steps, seconds=seconds, seed=seed)
        found = self._network.search(task)
        self._keep(found)
        if not self.proved:
            self._keep(self._network.polish(task._replace(seconds=self._left() / 2 + 1e-9), found.points))

    def _keep(self, found: Candidates) -> None:
        if found.values.max() > self.value:
            self.point, self.value = found.points[found.values.argmax()], float(found.values.max())
        if self.bound <= self.value + _ROUNDING * abs(self.value):
            self.bound = self.value
        self.trace.append(Progress(self._elapsed(), self.value, self.bound))
