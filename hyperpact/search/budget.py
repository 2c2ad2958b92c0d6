"""How much work a search may still do."""

import math
from collections.abc import Iterator

from hyperpact.compiled import now

_LONGEST_SLICE = 0.01
_MOST_STEPS_A_SECOND = 1e9


class Budget:
    """A time limit, or else a number of steps, which gives the same result on every machine.

    A step is about the work of scoring one edge. Those who count steps add them to `taken`.
    """

    def __init__(self, seconds: float | None, steps: float = math.inf) -> None:
        self.seconds = math.inf if seconds is None else seconds
        self.steps = steps if seconds is None else seconds * _MOST_STEPS_A_SECOND
        self.taken = 0.0
        self.sweep_seconds = 0.0  # What a sweep is expected to take.
        self._started = now()

    @property
    def elapsed(self) -> float:
        return now() - self._started

    @property
    def left(self) -> float:
        return self.seconds + self._started - now()

    @property
    def used(self) -> float:
        """The share that is gone."""
        return self.taken / self.steps if self.seconds == math.inf else self.elapsed / self.seconds

    def affordable(self, sweeps: int, share: float = 1.0) -> int:
        """How many of these sweeps fit into a share of the time that is left."""
        fitting = share * self.left / (self.sweep_seconds or 1e-9)
        return max(0, sweeps if sweeps <= fitting else int(fitting))

    def slices(self, sweeps: int) -> Iterator[range]:
        """As many of the sweeps as there is time for, in ranges so short that Ctrl-C is heard."""
        done = 0
        while self.affordable(sweeps - done):
            # Half, so that sweeps that take twice as long as expected still end in time.
            count = self.affordable(min(sweeps - done, int(_LONGEST_SLICE / self.sweep_seconds)), 0.5) or 1
            started = now()
            yield range(done, done + count)
            # One slice that was held up, or cut short, must not throw the estimate.
            measured = (now() - started) / count
            self.sweep_seconds = min(max(measured, self.sweep_seconds / 4), 2 * self.sweep_seconds)
            done += count
