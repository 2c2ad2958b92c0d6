"""`solve`: a party's best contracts."""

import functools
import math
from dataclasses import dataclass, field

from hyperpact.api.penalty_notes import warn_of_unclear_penalties
from hyperpact.api.shown import Shown
from hyperpact.errors import InputError, positive, unknown, whole
from hyperpact.files import PathLike, check_report
from hyperpact.model.domains import Value
from hyperpact.model.space import Point
from hyperpact.preferences.bundles import best_points
from hyperpact.preferences.generator import generate
from hyperpact.preferences.party import Party
from hyperpact.search.budget import Budget
from hyperpact.search.incumbent import Progress, SearchResult
from hyperpact.search.solver import PROOF_SECONDS, proved_from, search, search_by_annealing

METHODS = ("max-sum", "anneal")
SCHEDULES = ("async", "sync")
MAX_BUNDLE_VALUES = 20_000_000  # Contracts × issues.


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
    """Search for `seconds`, or with a fixed effort, and stop as soon as the best contract is proved.

    The bundle has the `top` best contracts that reach the reservation value and differ in `apart` issues.
    """
    if not isinstance(party, Party):
        raise InputError(
            f"solve takes one party, such as scenario.parties[name], not a {type(party).__name__}"
        )
    seconds = None if seconds is None else positive(seconds, "seconds")
    whole(top, "top", 1, max(100, MAX_BUNDLE_VALUES // len(party.space)))
    whole(apart, "apart", 1, len(party.space))
    seed = whole(seed, "seed", 0)
    _check_choices(method, schedule, ray, actors)
    check_report(report)
    warn_of_unclear_penalties([party])

    if ray is None:
        _rehearse(method)
    searching, function = seconds / 2 if seconds and top > 1 else seconds, party.function
    counts = messages = None
    if ray is not None:
        from hyperpact.actors.solving import search_on_ray

        # Shards can load the party's own graph from its file.
        graph, shift = (party.graph, -function.origin) if function.is_plain else (function.search_graph, 0.0)
        limit = searching / 2 if searching and prove else searching
        found, counts, messages = search_on_ray(
            graph, ray=ray, actors=actors, seconds=limit, seed=seed, schedule=schedule
        )
        found = found.shifted(shift)
        if prove and not found.proved:
            left = (searching or PROOF_SECONDS) - found.trace[-1].seconds
            found = proved_from(function.layout, found, left)
    elif method == "anneal":
        found = search_by_annealing(function.layout, seconds=searching, seed=seed, prove=prove)
    else:
        found = search(
            function.layout, seconds=searching, seed=seed, prove=prove, synchronous=schedule == "sync"
        )
    found = function.verified(found)
    if (seconds, seed, prove, schedule, method, ray) == (None, 0, False, "async", "max-sum", None):
        party.scale_search.optimum = found  # The same search, which the party's scale would otherwise repeat.

    bids, elapsed = [_bid(party, found.point)], found.trace[-1].seconds
    if top > 1:
        bids, elapsed = _best_bids(party, found, top, apart, seconds)
    best, found = bids[0], found.shifted(function.origin)
    bundle = [bid for bid in bids if bid.utility >= party.reservation]
    bound = best.value if found.proved else math.nextafter(found.bound, math.inf)
    solution = Solution(
        *(best.contract, best.value, best.utility, bound, found.proved, elapsed),
        *(bundle, found.sweeps, party, found.trace, counts, messages),
    )
    if report is not None:
        solution.save_report(report)
    return solution


def _check_choices(method: str, schedule: str, ray: str | None, actors: str | int | None) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if schedule not in SCHEDULES:
        raise unknown("schedule", schedule, SCHEDULES)
    if ray is None and actors is not None:
        raise InputError("actors need Ray: add --ray local")
    if ray is not None and method == "anneal":
        raise InputError("annealing runs in one process: leave out --ray")


@functools.cache
def _rehearse(method: str) -> None:
    """A kernel's first call in a process takes a millisecond or so, which must not come out of `seconds`."""
    layout = generate(4, 30, 3).party("p1").function.layout
    search(layout)
    if method == "anneal":
        search_by_annealing(layout)


def _bid(party: Party, point: Point) -> Bid:
    score = party.function.score(point)
    utility = 1.0 if party.scale_search.is_top(score) else party.capped(score)
    return Bid(party.space.values_at(point.tolist()), party.function.value(point), utility)


def _best_bids(
    party: Party, found: SearchResult, top: int, apart: int, seconds: float | None
) -> tuple[list[Bid], float]:
    """The bids, best first, and the time of the whole job."""
    spent = found.trace[-1].seconds
    budget = Budget((seconds or math.inf) - spent)
    budget.sweep_seconds = spent / max(found.sweeps, 1)
    points = best_points(party, found.point, top, apart, budget)
    spent += budget.elapsed
    return [_bid(party, point) for point in points], spent
