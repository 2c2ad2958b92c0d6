"""Means with intervals, paired tests, and the bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperpact.model.graph import Floats

ALPHA = 0.05
LEAST_DRAWS = 5  # Nothing is concluded from fewer.
ROUNDING = 1e-9  # A smaller difference between payoffs is none.
_MOST_CELLS = 1_000_000  # Resampled at once, to bound the memory.


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. A single sample gives only the mean."""

    mean: float
    stderr: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def margin(self) -> float | None:
        """The longer side of the interval."""
        if self.low is None or self.high is None:
            return None
        return max(self.mean - self.low, self.high - self.mean)


def estimate(samples: Floats) -> Estimate:
    from scipy.special import stdtrit

    mean = float(samples.mean())
    if len(samples) < 2:
        return Estimate(mean)
    stderr = float(samples.std(ddof=1) / np.sqrt(len(samples)))
    margin = float(stdtrit(len(samples) - 1, 1 - ALPHA / 2)) * stderr
    return Estimate(mean, stderr, mean - margin, mean + margin)


def proportion(samples: Floats) -> Estimate:
    """The rate of ones among zeros and ones, with the Clopper-Pearson interval, which is never empty."""
    from scipy.special import betaincinv

    rate, ones = estimate(samples), samples.sum()
    if rate.stderr is None:
        return rate
    zeros = len(samples) - ones
    low = float(betaincinv(ones, zeros + 1, ALPHA / 2)) if ones else 0.0
    high = float(betaincinv(ones + 1, zeros, 1 - ALPHA / 2)) if zeros else 1.0
    return Estimate(rate.mean, rate.stderr, low, high)


def resampled_means(groups: Sequence[Floats], count: int) -> Floats:
    """Bootstrap the column means of each group of rows. The axes are the resample, group and column.

    A few rows understate the variance, and may miss a rare outcome. So errors are widened from the normal
    to Student's quantile, and each group also draws, as if it were one more row, on all groups' residuals.
    """
    from scipy.special import ndtri, stdtrit

    rng = np.random.default_rng(0)
    pooled = np.concatenate([rows - rows.mean(axis=0) for rows in groups])
    means, start = np.empty((count, len(groups), pooled.shape[1])), 0
    for group, rows in enumerate(groups):
        size = len(rows)
        widening = np.sqrt(size / (size - 1)) * stdtrit(size - 1, 1 - ALPHA / 2) / ndtri(1 - ALPHA / 2)
        errors = np.empty((count, pooled.shape[1]))
        for block in np.array_split(errors, min(count, 1 + count * rows.size // _MOST_CELLS)):
            chosen = rng.integers(start, start + size + 1, (len(block), size))
            borrowed = chosen == start + size
            chosen[borrowed] = rng.integers(len(pooled), size=borrowed.sum())
            block[:] = pooled[chosen].mean(axis=1)
        means[:, group] = rows.mean(axis=0) + widening * errors
        start += size
    return means


def paired_p(differences: Floats) -> Floats:
    """For each column, the two-sided p-value of Student's t-test that its mean is 0.

    t is capped at the number of rows. Payoffs are lumpy, so a few differences can be equal by chance, and
    their variance of 0 would pass for certainty.
    """
    from scipy.special import stdtr

    count, size = len(differences), np.abs(differences.mean(axis=0))
    if count < LEAST_DRAWS:
        return np.ones(size.shape)
    stderr = np.maximum(differences.std(axis=0, ddof=1) / np.sqrt(count), np.maximum(size, ROUNDING) / count)
    return np.where(size > ROUNDING, 2 * stdtr(count - 1, -size / stderr), 1.0)


def holm(p_values: Floats) -> Floats:
    """The p-values, raised so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)
