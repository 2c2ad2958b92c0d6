"""`solve`: a party's best contracts."""

from dataclasses import dataclass, field

from hyperpact.api.shown import Shown
from hyperpact.files import PathLike, check_writable
from hyperpact.model.domains import Value
from hyperpact.preferences.party import Party
from hyperpact.search.solver import Progress, search


@dataclass(frozen=True)
class Bid:
    contract: dict[str, Value]
    value: float
    utility: float


@dataclass(frozen=True)
class Solution(Shown):
    contract: dict[str, Value]
    value: float
    utility: float
    bound: float  # No contract is worth more.
    proved: bool
    seconds: float
    bundle: list[Bid]
    sweeps: float
    party: Party = field(repr=False)
    trace: tuple[Progress, ...] = field(repr=False)
    actors: dict[str, int] | None = None
    messages: int | None = None


def solve(
    party: Party,
    *,
    seconds: float | None = None,
    top: int = 1,
    apart: int = 1,
    method: str = "max-sum",
    schedule: str = "async",
    prove: bool = False,
    seed: int = 0,
    ray: str | None = None,
    actors: str | int | None = None,
    report: PathLike | None = None,
) -> Solution:
    check_writable(report)
    counts = messages = None
    if ray is None:
        found = search(party.layout, seconds=seconds, seed=seed, prove=prove)
    else:
        from hyperpact.actors.solving import search_on_ray

        found, counts, messages = search_on_ray(
            party, ray=ray, actors=actors, seconds=seconds, seed=seed, schedule=schedule
        )
    best = Bid(party.space.values_at(found.point.tolist()), found.value, party.normalised(found.value))
    solution = Solution(
        best.contract,
        best.value,
        best.utility,
        found.bound,
        found.proved,
        found.trace[-1].seconds,
        [best],
        found.sweeps,
        party,
        found.trace,
        counts,
        messages,
    )
    if report is not None:
        solution.save_report(report)
    return solution
