from typing import Annotated

import typer

from hyperpact.api import frontiers
from hyperpact.cli.options import Json, Parties, Report, ScenarioPath, Seed, names
from hyperpact.cli.output import print_result, print_table, say, working
from hyperpact.phrases import counted
from hyperpact.results.frontier import Frontier


def frontier(
    scenario: ScenarioPath,
    parties: Parties = None,
    seconds: Annotated[
        float | None, typer.Option(help="Search this long, or until exact. Default: a fixed effort.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Find the Pareto front and its Nash, Kalai-Smorodinsky and best-welfare points.

    Example: hyperpact frontier scenarios/lease.yaml --report front.html
    """
    with working("Finding the front"):
        result = frontiers.frontier(
            scenario, parties=names(parties), seconds=seconds, seed=seed, report=report
        )
    if as_json:
        print_result(result)
    else:
        _show(result)


def _show(result: Frontier) -> None:
    found = result.special_points
    contracts = [point.contract for point in found.values()]
    print_table(["Issue", *found], ([issue, *(str(c[issue]) for c in contracts)] for issue in contracts[0]))
    utilities = [point.utilities for point in found.values()]
    print_table(["Party", *found], ([party, *(u[party] for u in utilities)] for party in utilities[0]))
    count = counted(len(result.points), "point")
    say(
        f"The exact front has {count}." if result.exact else f"Found {count}; the true front may have others."
    )
    if result.nash is None:
        say(f"No contract {'meets' if result.exact else 'was found that meets'} every reservation value.")
