"""Random numbers for kernels (SplitMix64). Handing Numba a NumPy generator costs more than a small search."""

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import inline

Rng = NDArray[np.uint64]


def rng_from(seed: int | np.integer) -> Rng:
    return np.array([int(seed) % 2**64], np.uint64)


@inline
def uniform(rng: Rng) -> float:
    """A number from 0 up to 1."""
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = rng[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def below(rng: Rng, count: int) -> int:
    return int(uniform(rng) * count)
