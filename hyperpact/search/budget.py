"""Doing compiled work in slices, so that a deadline holds and Ctrl-C is heard."""

import math
from collections.abc import Iterator

from hyperpact.compiled import now

_LONGEST_SLICE = 0.01


class Budget:
    def __init__(self, seconds: float | None) -> None:
        self.seconds = math.inf if seconds is None else seconds
        self.sweep_seconds = 0.0  # What a sweep is expected to take.
        self._started = now()

    @property
    def elapsed(self) -> float:
        return now() - self._started

    @property
    def left(self) -> float:
        return self.seconds - self.elapsed

    def affordable(self, sweeps: int, share: float = 1.0) -> int:
        """How many of these sweeps fit into a share of the time that is left."""
        return int(max(0, min(sweeps, share * self.left / max(self.sweep_seconds, 1e-9))))

    def slices(self, sweeps: int) -> Iterator[range]:
        """As many of the sweeps as there is time for, to be done one range at a time."""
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
