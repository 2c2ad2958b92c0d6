"""The page of `mediate`."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hyperpact.analysis.frontier import find_front
from hyperpact.phrases import counted
from hyperpact.preferences.penalty_notes import unclear_penalties
from hyperpact.report import outcomes
from hyperpact.report.outcomes import Series
from hyperpact.report.page import Block, Listing, Page, Plot, duration
from hyperpact.report.style import BLUE, DEAL, GREEN, RED, legend, pin_far_below, spaced
from hyperpact.results.mediation import WELFARE_NAMES, Mediation

_MOST_ROUNDS = 1000


def page(result: Mediation) -> Page:
    scenario, proposals = result.scenario, result.utilities_by_round
    deal = outcomes.deal_series(result.utilities)
    facts = {
        "Parties": len(scenario.parties),
        "Mediator": result.mediator,
        WELFARE_NAMES[result.objective].capitalize(): result.welfare,
        "Time": duration(result.seconds),
    }
    blocks: list[Block] = [Listing("The mediator's error", result.error)] if result.error else []
    if deal:
        blocks.append(outcomes.gains_plot(scenario, deal))
    elif len(proposals):
        last = Series("Last proposal", proposals[-1:], {})
        blocks.append(outcomes.gains_plot(scenario, [last], "Each party's gain from the last proposal"))
    if len(proposals):
        caption = (
            "The welfare of each round's proposal, and how many parties it gave their reservation value."
        )
        blocks.append(Plot("welfare", "Welfare by round", caption, partial(_draw_rounds, result), 4))
    if len(scenario.parties) > 1:
        front = find_front(list(scenario.parties.values()))
        style = {"color": BLUE, "marker": "o", "ms": 3.5, "ls": "", "alpha": 0.7}
        marks = [Series("Proposals", proposals[spaced(len(proposals), _MOST_ROUNDS)], style), *deal]
        blocks.append(outcomes.front_plot("front", "The proposals against the front", scenario, front, marks))
        facts |= outcomes.distance_facts(front, result.utilities)
    if result.contract:
        blocks.append(outcomes.contract_table("The contract", {"Value": result.contract}))
    columns = {"Utility": result.utilities, "Payoff": result.payoffs, "Short by": result.short}
    blocks.append(outcomes.party_table(scenario, columns))
    unclear = unclear_penalties(scenario.parties.values())
    return Page("Mediation", scenario.name, _summary(result), facts, blocks, unclear)


def _summary(result: Mediation) -> str:
    rounds = counted(result.rounds, "round")
    if result.contract is not None:
        return f"Every party accepted a contract, found in {rounds}."
    if result.error:
        return f"No agreement: the mediator failed after {rounds}."
    short = counted(len(result.short), "party", "parties")
    return f"No agreement in {rounds}. The last proposal left {short} below the reservation value."


def _draw_rounds(result: Mediation, figure: Figure) -> None:
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    accepting = (result.utilities_by_round >= result.scenario.reservations).sum(axis=1)
    accepted = accepting == len(result.scenario.parties)
    best = np.fmax.accumulate(np.where(accepted, result.trace, np.nan))
    rows = spaced(len(accepted), _MOST_ROUNDS)
    for chosen, colour, name in (accepted, BLUE, "Accepted by all"), (~accepted, RED, "Refused by some"):
        if len(some := rows[chosen[rows]]):
            top.plot(some + 1, result.trace[some], "o", ms=3.5, mew=0, alpha=0.8, color=colour, label=name)
    if result.welfare is not None:
        top.step(rows + 1, best[rows], where="post", color=GREEN, label="Best accepted so far")
        top.plot(np.flatnonzero(accepted)[-1] + 1, result.welfare, label="Agreement", **DEAL)
    top.set(ylabel=WELFARE_NAMES[result.objective].capitalize(), ymargin=0.1)
    pin_far_below([top], "y", np.minimum(result.scenario.reservations, 0).sum())
    bottom.stairs(accepting[rows], np.append(rows, len(accepted)) + 0.5, fill=True, color=BLUE, alpha=0.45)
    bottom.set(xlabel="Round", ylabel="Accepting", yticks=(0, len(result.scenario.parties)))
    bottom.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    legend(figure)
