"""The page of `negotiate`."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hyperpact.analysis.frontier import find_front
from hyperpact.model.graph import Floats, Indices
from hyperpact.preferences.penalty_notes import unclear_penalties
from hyperpact.protocol.negotiation.moves import OFFER, WALK_AWAY
from hyperpact.protocol.negotiation.session import AGREEMENT, FAILURE
from hyperpact.report import outcomes
from hyperpact.report.forecasts import forecast_plots
from hyperpact.report.outcomes import Series
from hyperpact.report.page import Block, Listing, Page, Plot, duration
from hyperpact.report.style import (
    BLUE,
    DEAL,
    GREEN,
    RED,
    RESERVATION,
    colour,
    label,
    legend,
    pin_far_below,
    spaced,
)
from hyperpact.results.negotiation import Negotiation

_FEW_PARTIES = 6
_MOST_OFFERS = 1200


class _Offers(NamedTuple):
    seats: Indices
    times: Floats
    utilities: Floats  # A row per offer.


def page(result: Negotiation) -> Page:
    scenario, offers, deal = result.scenario, _offers(result), outcomes.deal_series(result.utilities)
    front = find_front(list(scenario.parties.values()))
    blocks: list[Block] = [Listing(f"The error of {result.culprit}", result.error)] if result.error else []
    blocks += [
        _offers_plot(result, offers),
        outcomes.front_plot(
            "path", "The path against the front", scenario, front, _paths(result, offers) + deal
        ),
        *forecast_plots(result.notes),
    ]
    if result.contract:
        blocks += [
            outcomes.gains_plot(scenario, deal),
            outcomes.contract_table("The contract", {"Value": result.contract}),
        ]
    columns = {"Strategy": result.strategies, "Utility": result.utilities, "Payoff": result.payoffs}
    blocks.append(outcomes.party_table(scenario, columns))
    facts: dict[str, object] = {
        "Parties": len(scenario.parties),
        "Rounds": result.rounds,
        "Sum of payoffs": sum(result.payoffs.values()),
        "Time": duration(result.seconds),
    }
    facts |= outcomes.distance_facts(front, result.utilities)
    unclear = unclear_penalties(scenario.parties.values())
    return Page("Negotiation", scenario.name, _summary(result), facts, blocks, unclear)


def _summary(result: Negotiation) -> str:
    when = f"in round {result.rounds:,}, with {result.time:.0%} of the time gone"
    if result.ending == AGREEMENT:
        return f"The parties agreed {when}."
    if result.ending == WALK_AWAY:
        return f"No agreement: {result.trace[-1].party} walked away {when}."
    if result.ending == FAILURE:
        return f"No agreement: {result.culprit} failed {when}."
    return "No agreement: the deadline came first."


def _offers(result: Negotiation) -> _Offers:
    """The offers, or of a long negotiation some of each party's."""
    parties = list(result.scenario.parties.values())
    by_seat: list[list[Any]] = [[] for _ in parties]
    for turn in result.trace.turns:
        if turn.kind == OFFER:
            by_seat[turn.seat].append(turn)
    most = max(2, _MOST_OFFERS // len(parties))
    turns = sorted((own[k] for own in by_seat for k in spaced(len(own), most)), key=lambda turn: turn.time)
    points = np.array([turn.contract.positions for turn in turns]).reshape(-1, len(result.scenario.space))
    utilities = outcomes.utilities_at(result.scenario, points)
    for row, turn in enumerate(turns):
        if turn.contract.between:
            utilities[row] = [party.utility(turn.contract) for party in parties]
    return _Offers(
        np.array([turn.seat for turn in turns], np.int64), np.array([t.time for t in turns]), utilities
    )


def _proposers(result: Negotiation) -> list[str]:
    return [f"{label(party, 22)} ({label(strategy, 18)})" for party, strategy in result.strategies.items()]


def _paths(result: Negotiation, offers: _Offers) -> list[Series]:
    style = {"marker": "o", "ms": 3.5, "mew": 0, "alpha": 0.75}
    style["lw"] = 0.6 if len(result.strategies) == 2 else 0  # With more parties, lines are a tangle.
    if len(result.strategies) > _FEW_PARTIES:
        return [Series("Offers", offers.utilities, style | {"color": BLUE})]
    return [
        Series(name, offers.utilities[offers.seats == seat], style | {"color": colour(seat)})
        for seat, name in enumerate(_proposers(result))
    ]


def _offers_plot(result: Negotiation, offers: _Offers) -> Plot:
    count = len(result.strategies)
    if count > _FEW_PARTIES:
        caption, draw, height = "What each offer was worth, before any discount.", _draw_crowd, 3.8
    else:
        caption = "Each panel shows what every party's offers were worth to one party, before any discount."
        draw, height = _draw_panels, 3.4 if count <= 3 else 5.4
    return Plot("offers", "Offers over time", caption, partial(draw, result, offers), height)


def _draw_panels(result: Negotiation, offers: _Offers, figure: Figure) -> None:
    parties, first = result.scenario.parties, None
    rows = math.ceil(len(parties) / 3)
    columns = math.ceil(len(parties) / rows)
    for judge, (name, party) in enumerate(parties.items()):
        axes = figure.add_subplot(rows, columns, judge + 1, sharex=first, sharey=first)
        first = first or axes
        for seat, proposer in enumerate(_proposers(result)):
            own = offers.seats == seat
            style: dict[str, Any] = {
                "color": colour(seat),
                "ms": 3,
                "mew": 0,
                "lw": 1.4 if seat == judge else 0,
                "label": proposer,
            }
            axes.plot(offers.times[own], offers.utilities[own, judge], marker="o", **style)
        axes.axhline(party.reservation, label="Reservation value", **RESERVATION)
        axes.set(title=f"Worth to {label(name, 66 // columns)}", ylabel="" if judge % columns else "Utility")
        _finish(axes, result, [name])
    pin_far_below(figure.axes, "y", outcomes.least_utility(result.scenario))
    legend(figure)


def _draw_crowd(result: Negotiation, offers: _Offers, figure: Figure) -> None:
    axes, utilities = figure.subplots(), offers.utilities
    series = {
        "To its proposer": (utilities[np.arange(len(utilities)), offers.seats], GREEN),
        "To the mean party": (utilities.mean(axis=1), BLUE),
        "To the worst-off party": (utilities.min(axis=1), RED),
    }
    for name, (worths, shade) in series.items():
        axes.plot(offers.times, worths, "o", ms=3, mew=0, alpha=0.7, color=shade, label=name)
    axes.set(ylabel="Utility")
    _finish(axes, result, list(result.strategies))
    pin_far_below(figure.axes, "y", outcomes.least_utility(result.scenario))
    legend(figure)


def _finish(axes: Axes, result: Negotiation, parties: list[str]) -> None:
    if result.utilities:
        agreed = np.mean([result.utilities[name] for name in parties])
        axes.plot(result.time, agreed, label="Agreement", **DEAL)
    axes.update_datalim([(0, 0), (result.time, 1)])
    axes.set(xlabel="Share of the time")
