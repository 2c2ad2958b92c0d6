"""An opponent's issue weights, learnt from a range within which it is believed to concede."""

import math

import numpy as np

from hyperpact.compiled import check_signals, kernel
from hyperpact.model.graph import Floats

_STEPS = 20  # On each of the two losses.


@kernel
def learn_weights(valuations: Floats, lower: Floats, upper: Floats, trust: float) -> Floats:
    """Weights that sum to 1 and put each offer's utility midway between its `lower` and `upper`.

    `valuations` has a row for each offer and a column for each issue. Exponentiated gradient descent goes
    first down the squared error, then down the paper's loss: the absolute error, plus `trust` times the
    square root of any distance outside the range. The weights met with the least of that loss are returned.
    """
    offers, issues = valuations.shape
    weights = np.full(issues, 1 / issues)
    best, least, slopes = weights.copy(), np.inf, np.empty(offers)
    for step in range(2 * _STEPS):
        check_signals()
        utilities, loss = valuations @ weights, 0.0
        for k in range(offers):
            error = utilities[k] - (lower[k] + upper[k]) / 2
            outside = math.sqrt(max(abs(error) - (upper[k] - lower[k]) / 2, 0.0))
            loss += abs(error) + trust * outside
            steepness = 1 + trust / (2 * max(outside, 0.1)) if outside > 0 else 1.0
            slopes[k] = error if step < _STEPS else np.sign(error) * steepness
        if loss < least:
            best, least = weights.copy(), loss
        gradient, lowest, highest, total = slopes @ valuations, np.inf, -np.inf, 0.0
        for j in range(issues):
            lowest, highest = min(lowest, gradient[j]), max(highest, gradient[j])
        if highest - lowest < 1e-12:
            break
        for j in range(issues):
            weights[j] *= math.exp((lowest - gradient[j]) / (highest - lowest) * 0.9 ** (step % _STEPS))
            total += weights[j]
        for j in range(issues):
            weights[j] /= total
    return best
