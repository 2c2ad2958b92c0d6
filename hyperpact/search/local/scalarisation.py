"""The welfare functions, which turn the parties' utilities into one number.

They are defined here alone. With no penalty and no smoothing they are exact, and rank contracts. With them
they guide a local search, also where the exact ones are flat. See docs/mathematics/mediation.md.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats

SUM, NASH, MIN = range(3)


class Scalarisation(NamedTuple):
    """A welfare function. A party's gain is its capped utility less its floor."""

    kind: int  # SUM of weighted utilities, NASH for the log of the product of gains, or MIN weighted gain.
    weights: Floats  # MIN leaves out a party whose weight is 0.
    floors: Floats
    caps: Floats
    penalty: float  # For each unit by which a party falls below its floor.
    smoothing: float  # NASH adds it to each gain. MIN adds so many times the sum, which breaks ties.


@inner
def scalarise(
    welfare: Scalarisation, bases: Floats, changes: NDArray, stride: int, out: Floats, least: Floats
) -> None:
    """Fill `out` with the welfare of some options. `least` is scratch, and at least as long.

    In option x, party p has the utility `bases[p] + changes[p * stride + x]` before its cap.
    """
    count, penalty, smoothing = len(out), welfare.penalty, welfare.smoothing
    for x in range(count):
        out[x], least[x] = 0.0, np.inf
    for p in range(len(bases)):
        base, weight, floor, cap = bases[p], welfare.weights[p], welfare.floors[p], welfare.caps[p]
        own = changes[p * stride :]
        if welfare.kind == NASH:
            last, term = np.nan, 0.0
            for x in range(count):
                if own[x] != last:  # Options often tie, and a logarithm is slow.
                    last, gain = own[x], min(base + own[x], cap) - floor
                    term = weight * np.log(max(gain, 0.0) + smoothing) + penalty * min(gain, 0.0)
                out[x] += term
            continue
        summed = weight if welfare.kind == SUM else weight * smoothing
        for x in range(count):
            utility = min(base + own[x], cap)
            out[x] += summed * utility + penalty * min(utility - floor, 0.0)
        for x in range(count if welfare.kind == MIN and weight > 0 else 0):
            least[x] = min(least[x], weight * (min(base + own[x], cap) - floor))
    for x in range(count if welfare.kind == MIN else 0):
        out[x] += least[x]


@kernel
def exact_welfares(kind: int, weights: Floats, floors: Floats, utilities: Floats) -> Floats:
    """The welfare of each column of `utilities`, which has a row for each party."""
    parties, count = utilities.shape
    welfare, out = Scalarisation(kind, weights, floors, np.full(parties, np.inf), 0.0, 0.0), np.empty(count)
    scalarise(welfare, np.zeros(parties), utilities.ravel(), count, out, np.empty(count))
    return out
