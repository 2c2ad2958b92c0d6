"""How much work a job may still do."""

from hyperpact.compiled import now

_MOST_STEPS_A_SECOND = 1e9


class Budget:
    """A time, or else a number of steps, which gives the same result on every machine.

    A step is about the work of scoring one edge.
    """

    def __init__(self, seconds: float | None, steps: float) -> None:
        self.seconds = seconds
        self.steps = steps if seconds is None else seconds * _MOST_STEPS_A_SECOND
        self.taken = 0.0
        self._started = now()

    @property
    def elapsed(self) -> float:
        return now() - self._started

    @property
    def used(self) -> float:
        """The share that is gone."""
        return self.taken / self.steps if self.seconds is None else self.elapsed / self.seconds
