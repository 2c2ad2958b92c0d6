"""The page of `solve`."""

import itertools
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hyperpact.phrases import abridged
from hyperpact.preferences.party import Party
from hyperpact.preferences.penalty_notes import unclear_penalties
from hyperpact.preferences.structure import importance
from hyperpact.report.hypergraph import hypergraph_plot
from hyperpact.report.outcomes import contract_table
from hyperpact.report.page import Block, DataTable, Page, Plot, duration
from hyperpact.report.style import BLUE, RED, label, legend, pin_far_below, spaced
from hyperpact.results.solution import Solution

_MOST_ISSUES = 15
_MOST_STEPS = 1000
_MOST_CHANGES = 12


def page(result: Solution) -> Page:
    party = result.party
    blocks: list[Block] = [
        hypergraph_plot(party, result.contract),
        Plot(
            "progress",
            "Value and bound",
            "The best contract's value lies between the two lines. Where they meet, it is proved.",
            partial(_draw_progress, result),
            3.2,
        ),
        Plot(
            "importance",
            "The issues that matter most",
            "An issue's effect is the gap between its best and worst value while the other issues stay.",
            partial(_draw_importance, party),
            0.8 + 0.24 * min(len(party.space), _MOST_ISSUES),
        ),
        contract_table("The contract", {"Value": result.contract}),
    ]
    if len(result.bundle) > 1:
        rows = ([b.value, b.utility, abridged(result.differences(b), _MOST_CHANGES)] for b in result.bundle)
        blocks.append(DataTable("The bundle", ["Value", "Utility", "Differs from the best in"], rows))
    gap = (
        f"Not proved: a contract might be worth up to {result.bound - result.value:,.8g} more than this one."
    )
    facts = {
        "Value": f"{result.value:,.8g}",
        "Bound": f"{result.bound:,.8g}",
        "Utility": result.utility,
        "Issues": len(party.space),
        "Constraints": len(party.graph),
        "Time": duration(result.seconds),
    }
    summary = "Proved: no contract is better." if result.proved else gap
    return Page("Best contract", party.name, summary, facts, blocks, unclear_penalties([party]))


def _draw_progress(result: Solution, figure: Figure) -> None:
    axes = figure.subplots()
    steps = np.array([*result.trace, (result.seconds, result.value, result.bound)])
    seconds, value, bound = np.where(np.isfinite(steps), steps, np.nan)[spaced(len(steps), _MOST_STEPS)].T
    times, unit = (seconds * 1000, "Milliseconds") if result.seconds < 1 else (seconds, "Seconds")
    axes.fill_between(times, value, bound, step="post", color=RED, alpha=0.07, lw=0)
    axes.step(times, bound, "o-", where="post", ms=3, color=RED, label="Upper bound")
    axes.step(times, value, "o-", where="post", ms=3, color=BLUE, label="Best value found")
    axes.set(xlabel=unit, ylabel="Value", xlim=(0, None))
    axes.ticklabel_format(axis="y", useOffset=False)
    pin_far_below([axes], "y", result.value - abs(result.value), result.value)
    legend(figure)


def _draw_importance(party: Party, figure: Figure) -> None:
    axes, shares = figure.subplots(), dict(itertools.islice(importance(party).items(), _MOST_ISSUES))
    axes.barh(range(len(shares)), list(shares.values()), 0.7, tick_label=[label(name, 36) for name in shares])
    axes.set(xlabel="Share of all issues' effects", xlim=(0, None), ylim=(len(shares) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if max(shares.values()) > 0.08 else None))
    axes.grid(axis="y", visible=False)
