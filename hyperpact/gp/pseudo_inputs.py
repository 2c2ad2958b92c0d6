"""The sparse pseudo-input Gaussian process (FITC) of Snelson and Ghahramani, with an RBF kernel.

Its parameters are one vector: the logarithms of the signal variance, the noise variance and each input's
length scale, then the pseudo-inputs row by row. Inputs are rows, and the prior mean is 0. The names of the
matrices are those of docs/mathematics/spgp.md.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Floats

_JITTER = 1e-8  # Of the signal variance: keeps pseudo-inputs that meet from making their covariance singular.
_FIRST_STEP_SIZES = [0.2, 0.2, 0.2, 0.01]
_SETTLED = 1e-4


class Parameters(NamedTuple):
    signal: float
    noise: float
    lengths: Floats
    pseudo_inputs: Floats

    @classmethod
    def of(cls, vector: Floats, inputs: int) -> "Parameters":
        lengths, pseudo_inputs = np.exp(vector[2 : 2 + inputs]), vector[2 + inputs :].reshape(-1, inputs)
        return cls(math.exp(vector[0]), math.exp(vector[1]), lengths, pseudo_inputs)

    def vector(self) -> Floats:
        return np.concatenate((np.log([self.signal, self.noise, *self.lengths]), self.pseudo_inputs.ravel()))


class Posterior(NamedTuple):
    """The posterior over the values at the pseudo-inputs, with the loss of the parameters that gave it."""

    loss: float  # The negative log marginal likelihood.
    gradient: Floats  # Of the loss, by each parameter.
    whitener: Floats  # The inverse of the Cholesky factor of the pseudo-inputs' covariance.
    mean: Floats  # Of the whitened values at the pseudo-inputs.
    covariance: Floats  # Of the same.


def limits_for(least: Sequence[float], greatest: Sequence[float], like: Parameters) -> Floats:
    """The `limits` of `learn`, from those of the signal, the noise and the length scales."""
    repeats = [1, 1, len(like.lengths), like.pseudo_inputs.size]
    return np.repeat(
        [[*np.log(least), -np.inf], [*np.log(greatest), np.inf], _FIRST_STEP_SIZES], repeats, axis=1
    )


def predict(vector: Floats, posterior: Posterior, x: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of a new observation at each row of `x`."""
    pseudo_inputs = vector[2 + x.shape[1] :].reshape(-1, x.shape[1])
    v = posterior.whitener @ _covariances(vector, pseudo_inputs, x)
    explained = (v * (v - posterior.covariance @ v)).sum(axis=0)
    return posterior.mean @ v, np.maximum(math.exp(vector[0]) - explained, 0) + math.exp(vector[1])


@kernel
def _covariances(vector: Floats, a: Floats, b: Floats) -> Floats:
    k = np.zeros((len(a), len(b)))
    for m in range(len(a)):
        for d in range(a.shape[1]):
            rate = 0.5 * math.exp(-2 * vector[2 + d])
            for n in range(len(b)):
                k[m, n] += rate * (a[m, d] - b[n, d]) ** 2
        for n in range(len(b)):
            k[m, n] = math.exp(vector[0] - min(k[m, n], 80.0))  # Smaller numbers end as slow subnormals.
    return k


@inner
def _whiten(matrix: Floats, ridge: float) -> float:
    """Replace `matrix` + ridge × I by the inverse of its Cholesky factor. Returns log |factor|."""
    size, log_determinant = len(matrix), 0.0
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest / matrix[j, j] if j < i else math.sqrt(rest + ridge)
        log_determinant += math.log(matrix[i, i])
    for i in range(size):
        for j in range(i):
            total = 0.0
            for k in range(j, i):
                total += matrix[i, k] * matrix[k, j]
            matrix[i, j], matrix[j, i] = -total / matrix[i, i], 0.0
        matrix[i, i] = 1 / matrix[i, i]
    return log_determinant


@inner
def _chain(gradient: Floats, vector: Floats, by_log_k: Floats, x: Floats, ends: int) -> None:
    """Add the gradient that comes through the covariances of the pseudo-inputs with `x`.

    `ends` is 2 when `x` holds the pseudo-inputs themselves, so that each covariance moves with both its ends.
    """
    inputs = x.shape[1]
    for m in range(len(by_log_k)):
        for n in range(len(x)):
            gradient[0] += by_log_k[m, n]
        for d in range(inputs):
            at, pull, stretch = 2 + inputs * (m + 1) + d, 0.0, 0.0
            for n in range(len(x)):
                gap = x[n, d] - vector[at]
                pull += by_log_k[m, n] * gap
                stretch += by_log_k[m, n] * gap * gap
            gradient[at] += ends * pull * math.exp(-2 * vector[2 + d])
            gradient[2 + d] += stretch * math.exp(-2 * vector[2 + d])


@kernel
def condition(vector: Floats, x: Floats, y: Floats) -> Posterior:
    """The posterior, the loss and its gradient, in O(N·M²) for N observations and M pseudo-inputs."""
    signal, noise = math.exp(vector[0]), math.exp(vector[1])
    z = vector[2 + x.shape[1] :].reshape(-1, x.shape[1])
    k_mm, k_mn, whitener = _covariances(vector, z, z), _covariances(vector, z, x), _covariances(vector, z, z)
    _whiten(whitener, _JITTER * signal)
    v = whitener @ k_mn
    pseudo_count, count = v.shape

    g, v_over_g = np.full(count, signal + noise), np.empty_like(v)
    for m in range(pseudo_count):
        for n in range(count):
            g[n] -= v[m, n] ** 2
    for m in range(pseudo_count):
        for n in range(count):
            v_over_g[m, n] = v[m, n] / g[n]
    b_whitener = v_over_g @ v.T
    loss = _whiten(b_whitener, 1.0)
    covariance = b_whitener.T @ b_whitener
    s = covariance @ v_over_g
    mean = s @ y

    alpha, w, gradient = mean @ v, np.empty(count), np.zeros(len(vector))
    for n in range(count):
        alpha[n] = (y[n] - alpha[n]) / g[n]
        w[n] = 1 / g[n] - alpha[n] ** 2
        for m in range(pseudo_count):
            w[n] -= v_over_g[m, n] * s[m, n]
        loss += 0.5 * (y[n] * alpha[n] + math.log(2 * math.pi * g[n]))
        gradient[0] += 0.5 * signal * w[n]
        gradient[1] += 0.5 * noise * w[n]
    for m in range(pseudo_count):
        for n in range(count):
            s[m, n] -= mean[m] * alpha[n] + v[m, n] * w[n]
    by_k_mn, by_k_mm = whitener.T @ s, whitener.T @ (s @ v.T) @ whitener
    for m in range(pseudo_count):
        k_mm[m, m] += _JITTER * signal
        for n in range(count):
            k_mn[m, n] *= by_k_mn[m, n]
        for n in range(pseudo_count):
            k_mm[m, n] *= -0.25 * (by_k_mm[m, n] + by_k_mm[n, m])
    _chain(gradient, vector, k_mn, x, 1)
    _chain(gradient, vector, k_mm, z, 2)
    return Posterior(loss, gradient, whitener, mean, covariance)


@kernel
def learn(start: Floats, limits: Floats, x: Floats, y: Floats, steps: int) -> tuple[Floats, Posterior, int]:
    """Maximise the marginal likelihood by Rprop. Returns the best parameters, their posterior and the steps.

    The rows of `limits` are each parameter's least value, greatest value and first step size. The method
    follows only the signs of the gradient, so pseudo-inputs and variances need no common scale.
    """
    vector, sizes, slopes = start.copy(), limits[2].copy(), np.zeros(len(start))
    best_vector = start.copy()
    best = here = condition(vector, x, y)
    taken, moved = 0, np.inf
    while taken < steps and moved > _SETTLED:
        check_signals()
        taken, moved = taken + 1, 0.0
        for i in range(len(vector)):
            agreement = slopes[i] * here.gradient[i]
            sizes[i] = min(sizes[i] * (1.2 if agreement > 0 else 0.5 if agreement < 0 else 1.0), 1.0)
            slopes[i] = 0.0 if agreement < 0 else np.sign(here.gradient[i])
            value = min(max(vector[i] - sizes[i] * slopes[i], limits[0, i]), limits[1, i])
            moved = max(moved, sizes[i] if agreement < 0 else abs(value - vector[i]))
            vector[i] = value
        here = condition(vector, x, y)
        if here.loss < best.loss:
            best_vector, best = vector.copy(), here
    return best_vector, best, taken
