"""The page of `frontier`."""

from hyperpact.phrases import counted
from hyperpact.preferences.penalty_notes import unclear_penalties
from hyperpact.report.outcomes import contract_table, front_plot, gains_plot, party_table, special_series
from hyperpact.report.page import Block, DataTable, Page
from hyperpact.report.style import spaced
from hyperpact.results.frontier import Frontier

_MOST_POINTS = 200
_MOST_COLUMNS = 12


def page(result: Frontier) -> Page:
    scenario, marks = result.scenario, special_series(result.front)
    special = result.special_points
    blocks: list[Block] = [
        front_plot("front", "The Pareto front", scenario, result.front, []),
        gains_plot(scenario, marks),
        contract_table("The special contracts", {name: point.contract for name, point in special.items()}),
        party_table(scenario, {name: point.utilities for name, point in special.items()}),
    ]
    if len(scenario.parties) <= _MOST_COLUMNS:
        blocks.append(_points_table(result))
    count = counted(len(result.points), "point")
    verb = "meets" if result.exact else "was found that meets"
    unclear = unclear_penalties(scenario.parties.values())
    return Page(
        "Frontier",
        scenario.name,
        f"The exact Pareto front has {count}."
        if result.exact
        else f"The search found {count}. The true front may have others, and better ones.",
        {
            "Parties": len(scenario.parties),
            "Issues": len(scenario.space),
            "Points": len(result.points),
            "Exact": "yes" if result.exact else "no",
            "Best welfare": sum(result.max_welfare.utilities.values()),
        },
        blocks,
        ["" if result.nash else f"No contract {verb} every reservation value.", *unclear],
    )


def _points_table(result: Frontier) -> DataTable:
    issues = result.scenario.space.names[:_MOST_COLUMNS]
    points = [result.points[row] for row in spaced(len(result.points), _MOST_POINTS)]
    rows = (
        [*point.utilities.values(), *(str(point.contract[issue]) for issue in issues)] for point in points
    )
    caption = "Each party's utility, then the contract."
    if len(points) < len(result.points) or len(issues) < len(result.scenario.space):
        caption += f" Shown: {len(points):,} points and {len(issues)} issues; --json gives them all."
    return DataTable("The points", [*result.scenario.parties, *issues], rows, caption)
