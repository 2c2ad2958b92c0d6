"""`frontier`: the contracts that cannot be improved for one party without harming another."""

from collections.abc import Sequence

from hyperpact.analysis.frontier import find_front
from hyperpact.api.scenarios import as_scenario
from hyperpact.errors import InputError, positive, whole
from hyperpact.files import PathLike, check_report
from hyperpact.preferences.scenario import Scenario
from hyperpact.results.frontier import Frontier, FrontPoint

_EFFORT = 10


def frontier(
    scenario: Scenario | PathLike,
    *,
    parties: Sequence[str] | None = None,
    seconds: float | None = None,
    seed: int = 0,
    report: PathLike | None = None,
) -> Frontier:
    """The Pareto front, with its Nash, Kalai-Smorodinsky and best-welfare points.

    Without `seconds` the effort is fixed, and the same seed gives the same result.
    """
    scenario = as_scenario(scenario, parties)
    if len(scenario.parties) < 2:
        raise InputError("a frontier needs at least two parties; `solve` finds one party's best contract")
    seconds = None if seconds is None else positive(seconds, "seconds")
    check_report(report)
    front = find_front(
        list(scenario.parties.values()), seconds=seconds, effort=_EFFORT, seed=whole(seed, "seed", 0)
    )
    points = [
        FrontPoint(scenario.space.values_at(point), dict(zip(scenario.parties, utilities, strict=True)))
        for point, utilities in zip(front.points.tolist(), front.utilities.tolist(), strict=True)
    ]
    nash, kalai = (None if row is None else points[row] for row in (front.nash, front.kalai))
    result = Frontier(front.exact, points, nash, kalai, points[front.max_welfare], scenario, front)
    if report is not None:
        result.save_report(report)
    return result
