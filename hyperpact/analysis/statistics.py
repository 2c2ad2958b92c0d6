"""Means with intervals, and paired tests."""

from dataclasses import dataclass

import numpy as np

from hyperpact.model.graph import Floats

ALPHA = 0.05
ROUNDING = 1e-9  # A smaller difference between payoffs is none.


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. A single sample gives only the mean."""

    mean: float
    stderr: float | None = None
    low: float | None = None
    high: float | None = None


def estimate(samples: Floats) -> Estimate:
    from scipy.special import stdtrit

    mean = float(samples.mean())
    if len(samples) < 2:
        return Estimate(mean)
    stderr = float(samples.std(ddof=1) / np.sqrt(len(samples)))
    margin = float(stdtrit(len(samples) - 1, 1 - ALPHA / 2)) * stderr
    return Estimate(mean, stderr, mean - margin, mean + margin)


def paired_p(differences: Floats) -> Floats:
    """For each column, the two-sided p-value of Student's t-test that its mean is 0.

    t is capped at the number of rows. Payoffs are lumpy, so a few differences can be equal by chance, and
    their variance of 0 would pass for certainty.
    """
    from scipy.special import stdtr

    count, size = len(differences), np.abs(differences.mean(axis=0))
    if count < 2:
        return np.ones(size.shape)
    stderr = np.maximum(differences.std(axis=0, ddof=1) / np.sqrt(count), np.maximum(size, ROUNDING) / count)
    return np.where(size > ROUNDING, 2 * stdtr(count - 1, -size / stderr), 1.0)


def holm(p_values: Floats) -> Floats:
    """The p-values, raised so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)
