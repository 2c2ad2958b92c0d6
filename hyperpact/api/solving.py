"""`solve`: a party's best contracts."""

import time
from dataclasses import dataclass, field

from hyperpact.model.domains import Value
from hyperpact.preferences.party import Party
from hyperpact.search.solver import Progress, search


@dataclass(frozen=True)
class Bid:
    contract: dict[str, Value]
    value: float
    utility: float


@dataclass(frozen=True)
class Solution:
    contract: dict[str, Value]
    value: float
    utility: float
    bound: float  # No contract is worth more.
    proved: bool
    seconds: float
    bundle: list[Bid]
    sweeps: float
    trace: tuple[Progress, ...] = field(repr=False)
    actors: dict[str, int] | None = None
    messages: int | None = None


def solve(party: Party, *, seconds: float | None = None, seed: int = 0, prove: bool = False) -> Solution:
    started = time.perf_counter()
    found = search(party.layout, seconds=seconds, seed=seed, prove=prove)
    elapsed = time.perf_counter() - started
    best = Bid(party.space.values_at(found.point.tolist()), found.value, party.normalised(found.value))
    return Solution(
        best.contract,
        best.value,
        best.utility,
        found.bound,
        found.proved,
        elapsed,
        [best],
        found.sweeps,
        found.trace,
    )
