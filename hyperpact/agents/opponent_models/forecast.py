"""What an opponent will offer, forecast from what it has offered."""

import math

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.gp.pseudo_inputs import Parameters, learn, limits_for, predict
from hyperpact.model.graph import Floats

LEAST_OBSERVATIONS = 3
_LEAST, _GREATEST = (1e-5, 1e-5, 0.1), (0.25, 0.25, 5.0)  # Signal, noise and length, in the time so far.
_STEPS = 8


class Forecaster:
    """Forecasts utility from time: a linear trend, plus a sparse Gaussian process on its residuals.

    Each fit goes on from the parameters of the last. Time is measured in the span observed so far, so that
    the pseudo-inputs stay spread over the data as it grows.
    """

    def __init__(self, pseudo_inputs: int = 10) -> None:
        start = Parameters(0.003, 0.003, np.array([0.3]), np.linspace(0, 1, pseudo_inputs + 2)[1:-1, None])
        self._vector, self._limits = start.vector(), limits_for(_LEAST, _GREATEST, start)

    def fit(self, times: Floats, utilities: Floats) -> "Forecaster":
        """`times` rise, and there are at least `LEAST_OBSERVATIONS`."""
        count = len(times)
        self._first, self._span = times[0], times[-1] - times[0]
        x = (times - self._first) / self._span
        self._centre, self._level = x.sum() / count, utilities.sum() / count
        offsets = x - self._centre
        spread = offsets @ offsets
        self._slope = offsets @ utilities / spread
        residuals = utilities - self._level - self._slope * offsets
        self._slope_variance = residuals @ residuals / (count - 2) / spread
        self._vector, self._posterior, _ = learn(self._vector, self._limits, x[:, None], residuals, _STEPS)
        return self

    def predict(self, times: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of the utility at each time."""
        x = (times - self._first) / self._span
        mean, variance = predict(self._vector, self._posterior, x[:, None])
        offsets = x - self._centre
        return mean + self._level + self._slope * offsets, np.sqrt(
            variance + self._slope_variance * offsets**2
        )


@kernel
def truncated_means(means: Floats, deviations: Floats) -> Floats:
    """The mean of each normal distribution, truncated to [0, 1]."""
    truncated = np.empty(len(means))
    for k in range(len(means)):
        # Mirrored into the lower half, where the tails are accurate. Past 30 deviations they underflow.
        mean, deviation = max(min(means[k], 1 - means[k]), -30 * deviations[k]), deviations[k]
        low, high = -mean / deviation / math.sqrt(2), (1 - mean) / deviation / math.sqrt(2)
        pull = (math.exp(-(low**2)) - math.exp(-(high**2))) / (math.erfc(low) - math.erfc(high))
        mean += deviation * pull * math.sqrt(2 / math.pi)
        truncated[k] = mean if means[k] <= 0.5 else 1 - mean
    return truncated
