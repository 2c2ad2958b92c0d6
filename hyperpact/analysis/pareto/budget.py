"""How much work a job may still do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core.event import TimingListener, install_listener

_MOST_STEPS_A_SECOND = 1e9


class Budget:
    """A time, or else a number of steps, which gives the same result on every machine.

    A step is about the work of scoring one edge.
    """

    def __init__(self, seconds: float | None, steps: float) -> None:
        self.seconds = seconds
        self.steps = steps if seconds is None else seconds * _MOST_STEPS_A_SECOND
        self.taken = 0.0
        self._started = time.perf_counter()
        self._compiling = TimingListener()

    @contextmanager
    def running(self) -> Iterator["Budget"]:
        """Inside, the clock stops while kernels are compiled or loaded."""
        with install_listener("numba:compiler_lock", self._compiling):
            yield self

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started - (self._compiling.duration if self._compiling.done else 0)

    @property
    def used(self) -> float:
        """The share that is gone."""
        return self.taken / self.steps if self.seconds is None else self.elapsed / self.seconds
