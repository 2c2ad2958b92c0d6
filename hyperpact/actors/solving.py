"""`solve` on Ray: which tasks the actors get, and for how long."""

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from hyperpact.actors.deployment import Deployment
from hyperpact.actors.network import Candidates
from hyperpact.actors.pooling import checked_actors
from hyperpact.actors.supervisor import retry, supervising, unrecoverable
from hyperpact.model.graph import Graph
from hyperpact.model.space import Point
from hyperpact.search.budget import Budget
from hyperpact.search.distributed.placement import MOST_COPIES
from hyperpact.search.distributed.shard import Bound, Phase, Task
from hyperpact.search.exact.trees import may_be_forest, solve_forest
from hyperpact.search.incumbent import Incumbent, Progress, SearchResult, to_beat
from hyperpact.search.kernels.layout import lay_out

_SWEEPS_PER_STEP = 2
# Rough costs in seconds. The effort follows from these and not from a clock, so that a seed fixes the result.
_PACKET_COST, _SLOT_COST = 5e-4, 2e-9
_FEWEST_STEPS, _MOST_STEPS = 30, 200
_FEWEST_BOUND_STEPS, _MOST_BOUND_STEPS = 3, 400
_STEPS_KEPT_FOR_POLISHING = 4
_MOST_CROSSED = 8


def search_on_ray(
    graph: Graph, *, ray: str, actors: str | int | None, seconds: float | None, seed: int, schedule: str
) -> tuple[SearchResult, dict[str, int], int]:
    """What was found, how many actors hold issues and constraints, and how many packets they exchanged."""
    wanted = checked_actors(actors)
    with supervising(ray) as supervisor:
        deployment = Deployment(supervisor, graph, wanted)
        job = _Job(deployment, seconds or math.inf, seed, lockstep=schedule == "sync")
        job.run(graph)
        network = deployment.network
        sweeps = network.updates / max(len(graph), 1)
        found = SearchResult(job.point, job.value, job.trace[-1].bound, job.proved, sweeps, tuple(job.trace))
        return found, supervisor.counts | deployment.counts, network.messages


class _Job:
    def __init__(self, deployment: Deployment, seconds: float, seed: int, lockstep: bool) -> None:
        self._deployment, self._network, self._seconds = deployment, deployment.network, seconds
        self._rng = np.random.default_rng(seed)
        self._task = Task(Phase.BOUND, 1, sweeps=_SWEEPS_PER_STEP, lockstep=lockstep)
        self._bound = Bound(math.inf, 0.0, False)
        self.point, self.value = np.zeros(0, np.int32), -math.inf
        self.trace: list[Progress] = []
        self._started = time.perf_counter()

    @property
    def proved(self) -> bool:
        bound, rounding, whole = self._bound
        return bound <= to_beat(self.value, rounding, whole)

    def run(self, graph: Graph) -> None:
        """A quick bound, a search, a closer bound if that is cheap, then longer searches in any time left."""
        placement = self._deployment.placement
        packets = sum(len(member.neighbours) for member in self._network.members)
        sweeping = _SLOT_COST * _SWEEPS_PER_STEP * placement.slots.sum()
        bound_steps = min(1 // (_PACKET_COST * max(packets, 1) + sweeping), _MOST_BOUND_STEPS)
        steps = 1 // (_PACKET_COST * max(packets, 1) + sweeping * placement.copies)
        steps = (
            _FEWEST_STEPS if placement.copies == MOST_COPIES else np.clip(steps, _FEWEST_STEPS, _MOST_STEPS)
        )

        self._surviving(partial(self._tighten, max(bound_steps // 20, _FEWEST_BOUND_STEPS), 0.05))
        self._surviving(partial(self._search, steps))
        if may_be_forest(graph) and not self.proved:
            self._solve_forest(graph)
        if bound_steps >= _FEWEST_STEPS and self._goes_on():
            self._surviving(partial(self._tighten, bound_steps, 0.5))
        while self._seconds < math.inf and self._goes_on():
            steps *= 2
            self._surviving(partial(self._search, steps))

    def _goes_on(self) -> bool:
        return not self.proved and self._left() > 4 * _STEPS_KEPT_FOR_POLISHING * self._network.step_seconds

    def _elapsed(self) -> float:
        return time.perf_counter() - self._started

    def _left(self) -> float:
        return max(self._seconds - self._elapsed(), 1e-9)

    def _surviving(self, work: Callable[[], None]) -> None:
        state = self._rng.bit_generator.state

        def repair() -> None:
            self._rng.bit_generator.state = state  # The repeated task draws the same seed.
            stopped = time.perf_counter()
            self._deployment.repair()
            self._started += time.perf_counter() - stopped  # Starting and loading never count.

        retry(work, unrecoverable("the search"), repair)

    def _tighten(self, steps: float, share: float) -> None:
        bound = self._network.bound(self._task._replace(steps=steps, seconds=share * self._left()))
        self._bound = min(self._bound, bound)
        if self.trace:
            self._record()

    def _search(self, steps: float) -> None:
        left, step = self._left(), self._network.step_seconds
        if 3 * steps * step > left:  # A longer one could not follow, so the clock paces this one.
            steps = math.inf
        seconds = max(left - _STEPS_KEPT_FOR_POLISHING * step, 0.7 * left)
        seed = int(self._rng.integers(2**63))
        task = self._task._replace(phase=Phase.SEARCH, steps=steps, seconds=seconds, seed=seed)
        earlier, found = self.point, self._network.search(task)
        self._keep(found)
        if not self.proved and self._left() > step:
            polishing = task._replace(steps=_FEWEST_STEPS, seconds=0.7 * self._left())
            self._keep(found := self._network.polish(polishing, found.points))
        if not self.proved and self._left() > step:
            self._cross_over(earlier, found)

    def _solve_forest(self, graph: Graph) -> None:
        """The pass from the leaves is one long chain, so it runs here and not among the shards."""
        incumbent = Incumbent(layout := lay_out(graph), Budget(self._left()))
        solve_forest(incumbent)
        self._bound = min(self._bound, Bound(incumbent.bound, layout.rounding, layout.whole))
        self._keep(Candidates(incumbent.point[None], np.array([incumbent.value])))

    def _cross_over(self, earlier: Point, found: Candidates) -> None:
        """Take the parts of the earlier incumbent and of the best few contracts that improve on the best."""
        point, best = self.point, found.points[np.argsort(-found.values, kind="stable")[:_MOST_CROSSED]]
        for other in earlier, *best:
            if len(other) and not np.array_equal(point, other):
                point = self._network.crossed(point, other)
        if point is not self.point:
            self._keep(self._network.scored(point[None]))

    def _keep(self, found: Candidates) -> None:
        if found.values.max() > self.value:
            self.point, self.value = found.points[found.values.argmax()], float(found.values.max())
        self._record()

    def _record(self) -> None:
        bound = self.value if self.proved else self._bound.value + self._bound.rounding
        self.trace.append(Progress(self._elapsed(), self.value, bound))
