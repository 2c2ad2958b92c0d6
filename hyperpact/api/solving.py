"""`solve`: a party's best contracts."""

import math

from hyperpact import warm_up
from hyperpact.errors import InputError, positive, unknown, whole
from hyperpact.files import PathLike, check_report
from hyperpact.model.space import Point
from hyperpact.preferences.bundles import best_points
from hyperpact.preferences.party import Party
from hyperpact.preferences.penalty_notes import warn_of_unclear_penalties
from hyperpact.results.solution import Bid, Solution
from hyperpact.search.budget import Budget
from hyperpact.search.incumbent import SearchResult
from hyperpact.search.solver import PROOF_SECONDS, proved_from, search, search_by_annealing

METHODS = ("max-sum", "anneal")
SCHEDULES = ("async", "sync")
MAX_BUNDLE_VALUES = 20_000_000  # Contracts × issues.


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
        warm_up.solver(party.function.layout, method == "anneal")
    searching, function = seconds / 2 if seconds and top > 1 else seconds, party.function
    counts = messages = None
    if ray is not None:
        found, counts, messages = _search_on_ray(party, searching, prove, ray, actors, seed, schedule)
    elif method == "anneal":
        found = search_by_annealing(function.layout, seconds=searching, seed=seed, prove=prove)
        found = function.verified(found)
    elif (seconds, seed, prove, schedule) == (None, 0, False, "async"):
        found = party.optimum  # The same search, which the party's scale needs too.
    else:
        is_sync = schedule == "sync"
        found = search(function.layout, seconds=searching, seed=seed, prove=prove, synchronous=is_sync)
        found = function.verified(found)

    bids, elapsed = [_bid(party, found.point, found.value)], found.trace[-1].seconds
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


def _search_on_ray(
    party: Party,
    seconds: float | None,
    prove: bool,
    ray: str,
    actors: str | int | None,
    seed: int,
    schedule: str,
) -> tuple[SearchResult, dict[str, int], int]:
    """The result, the counts of actors, and the number of messages. A proof runs in this process."""
    from hyperpact.actors.solving import search_on_ray

    function = party.function
    # Shards can load the party's own graph from its file.
    graph, shift = (party.graph, -function.origin) if function.is_plain else (function.search_graph, 0.0)
    limit = seconds / 2 if seconds and prove else seconds
    found, counts, messages = search_on_ray(
        graph, ray=ray, actors=actors, seconds=limit, seed=seed, schedule=schedule
    )
    found = found.shifted(shift)
    if prove and not found.proved:
        found = proved_from(function.layout, found, (seconds or PROOF_SECONDS) - found.trace[-1].seconds)
    return function.verified(found), counts, messages


def _bid(party: Party, point: Point, score: float) -> Bid:
    utility = 1.0 if party.scale_search.is_top(score) else party.capped(score)
    return Bid(party.space.values_at(point.tolist()), party.function.value(point, score), utility)


def _best_bids(
    party: Party, found: SearchResult, top: int, apart: int, seconds: float | None
) -> tuple[list[Bid], float]:
    """The bids, best first, and the time of the whole job."""
    spent = found.trace[-1].seconds
    budget = Budget((seconds or math.inf) - spent)
    budget.sweep_seconds = spent / max(found.sweeps, 1)
    points = best_points(party, found.point, top, apart, budget)
    spent += budget.elapsed
    return [_bid(party, point, party.function.score(point)) for point in points], spent
