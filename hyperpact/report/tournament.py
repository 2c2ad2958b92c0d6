"""The page of `tournament` and `report`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from hyperpact.analysis import findings
from hyperpact.analysis.scores import TITLES, Standing
from hyperpact.analysis.statistics import LEAST_DRAWS, Estimate
from hyperpact.phrases import counted
from hyperpact.report.games import game_plots, game_tables
from hyperpact.report.page import Block, DataTable, Listing, Page, Plot
from hyperpact.report.style import BLUE, GREY, INK, compact, far_below, label, pin_far_below
from hyperpact.results.tournament import Tournament
from hyperpact.tournaments.results import Failure

_MOST_STRATEGIES = 40
_MOST_COLUMNS = 24
_MOST_SCENARIOS = 60
_NUMBERED_COLUMNS = 14
_MOST_TRACEBACKS = 10
_SHADES = ("#f3f4f6", "#c6dff0", BLUE)  # Beaten, perhaps the best, the best.
_RANKED_SCORES = ("payoff", "welfare", "agreement")


def page(result: Tournament) -> Page:
    blocks: list[Block] = []
    if result.ranking:
        blocks += [_ranking_plot(result.ranking), _scenarios_plot(result)]
        blocks += [_game_findings(result), *game_plots(result.game)]
        blocks += [*_score_tables(result.ranking), _comparisons_table(result), *game_tables(result.game)]
    blocks += _failure_blocks(result.failures)
    facts = {
        "Negotiations": result.sessions,
        "Strategies": len(result.strategies),
        "Scenarios": len(result.scenarios),
        "Seats": result.seats,
        "Deadline": result.deadline,
        "Failed": result.failed,
    }
    title = result.scenarios[0] if len(result.scenarios) == 1 else counted(len(result.scenarios), "scenario")
    return Page("Tournament", title, result.headline, facts, blocks, [_warning(result), *result.warnings])


def _game_findings(result: Tournament) -> Listing:
    lines = findings.of_game(result.game, result.game_scenario, result.game_distinct)
    return Listing("What the empirical game shows", "\n".join(lines))


def _warning(result: Tournament) -> str:
    unfinished = f"Unfinished: {result.sessions:,} of {result.planned:,} negotiations are stored. "
    failed = f"{counted(result.failed, 'negotiation')} failed; the errors are at the end of the page."
    return unfinished * (result.sessions < result.planned) + failed * (result.failed > 0)


def _ranking_plot(ranking: Sequence[Standing]) -> Plot:
    best = ranking[:_MOST_STRATEGIES]
    caption = f"Means over {counted(best[0].draws, 'draw')} that every strategy played, with 95% intervals."
    if len(best) < len(ranking):
        caption += f" These are the best {len(best)} strategies."
    return Plot("ranking", "The ranking", caption, partial(_draw_ranking, best), 0.9 + 0.27 * len(best))


def _draw_ranking(ranking: Sequence[Standing], figure: Figure) -> None:
    panels = figure.subplots(1, len(_RANKED_SCORES), sharey=True, width_ratios=(2.2, 1, 1))
    for axes, score in zip(panels, _RANKED_SCORES, strict=True):
        cells = [standing.scores[score] or Estimate(np.nan) for standing in ranking]
        means, lows, highs = np.array([(cell.mean, cell.low, cell.high) for cell in cells], float).T
        sunk = means < far_below(0, 1)
        # The interval of a mean that a "never" has sunk may reach as far above the others.
        margins = np.where(sunk & ~sunk.all(), 0, (means - lows, highs - means))
        shade = BLUE if score == "payoff" else GREY
        axes.errorbar(means, range(len(ranking)), xerr=margins, fmt="o", ms=5, color=shade, capsize=2.5)
        axes.set(xlabel=TITLES[score], xmargin=0.1)
        axes.locator_params(axis="x", nbins=5 if score == "payoff" else 2)
        axes.ticklabel_format(axis="x", useOffset=False)
        if sunk.any() and not sunk.all():
            pin_far_below([axes], "x", 0)
    panels[0].set_yticks(range(len(ranking)), [label(standing.strategy) for standing in ranking])
    panels[0].set_ylim(len(ranking) - 0.4, -0.6)


def _score_tables(ranking: Sequence[Standing]) -> list[DataTable]:
    def table(title: str, scores: Sequence[str], caption: str) -> DataTable:
        rows = (
            [findings.rank_range(one), one.strategy, *(one.scores[score] for score in scores)]
            for one in ranking
        )
        return DataTable(
            title, ["Rank by payoff", "Strategy", *(TITLES[score] for score in scores)], rows, caption
        )

    normalised = [score for score in TITLES if score.startswith("normalised")]
    own, deals = ["payoff", "utility", "opponents", "welfare"], ["agreement", "time", "nash_product"]
    return [
        table("Scores", own, "Each mean is given with the margin of its 95% interval."),
        table("The deals", [*deals, "front_distance", "nash_distance"], ""),
        table("Normalised scores", normalised, "Each scenario's worst result counts as 0 and its best as 1."),
    ]


def _scenarios_plot(result: Tournament) -> Plot:
    strategies = [standing.strategy for standing in result.ranking[:_MOST_COLUMNS]]
    played = [(name, ranking) for name, ranking in result.by_scenario.items() if ranking]
    cells = {name: {one.strategy: one for one in ranking} for name, ranking in played[:_MOST_SCENARIOS]}
    caption = (
        "Mean payoffs, with the margins of their 95% intervals. Dark: significantly the best in that "
        "scenario. Light: may be the best. Grey: significantly below another."
    )
    if len(strategies) < len(result.ranking) or len(cells) < len(played):
        caption += f" Shown: the best {len(strategies)} strategies in the first {len(cells)} scenarios."
    draw = partial(_draw_scenarios, strategies, cells)
    headroom = 0.05 * max(len(label(name, 22)) for name in strategies)
    return Plot("scenarios", "Results per scenario", caption, draw, 0.5 + headroom + 0.4 * len(cells))


def _draw_scenarios(strategies: list[str], cells: dict[str, dict[str, Standing]], figure: Figure) -> None:
    axes = figure.subplots()
    rows = [[row[name] for name in strategies] for row in cells.values()]
    shades = np.array([[(one.best_rank == 1) + (one.worst_rank == 1) for one in row] for row in rows])
    axes.pcolormesh(shades, cmap=ListedColormap(_SHADES), vmin=0, vmax=2, edgecolor="white", lw=1)
    digits = 3 if len(strategies) <= _NUMBERED_COLUMNS else 2
    for (row, column), shade in np.ndenumerate(shades):
        one, ink = rows[row][column], "white" if _SHADES[shade] == BLUE else INK
        margin = (
            "?" if one.high is None or one.draws < LEAST_DRAWS else compact(one.high - one.payoff, digits)
        )
        text = f"{compact(one.payoff, digits)}\n±{margin}"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, fontsize=2 + 2 * digits)
    names = [label(name, 22) for name in strategies]
    level = max(map(len, names)) * len(names) <= 70
    slant: dict[str, Any] = {} if level else {"rotation": 45, "ha": "left", "rotation_mode": "anchor"}
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(names)) + 0.5, names, **slant)
    axes.set_yticks(np.arange(len(cells)) + 0.5, [label(name) for name in cells])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)


def _comparisons_table(result: Tournament) -> DataTable:
    rows = (
        [
            pair.better,
            pair.worse,
            pair.difference,
            f"{pair.p:.3f}" if pair.p >= 0.001 else "< 0.001",
            "yes" if pair.significant else "no",
        ]
        for pair in result.comparisons
    )
    caption = "Differences in payoff on the same draws. Each p is adjusted for the number of pairs."
    return DataTable(
        "Paired tests", ["Higher mean", "Lower mean", "Difference", "p", "Significant"], rows, caption
    )


def _failure_blocks(failures: Sequence[Failure]) -> list[Block]:
    if not failures:
        return []
    rows = ([failure.strategy, failure.reason, failure.count, failure.session] for failure in failures)
    tracebacks = (
        Listing(f"Negotiation {failure.session}: {failure.reason}", failure.error, folded=True)
        for failure in failures[:_MOST_TRACEBACKS]
    )
    return [DataTable("Failures", ["Strategy", "Reason", "Count", "First in"], rows), *tracebacks]
