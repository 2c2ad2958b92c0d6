"""What the pages of negotiations, mediations and frontiers share: outcomes against the front, and gains."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hyperpact.analysis.frontier import Front
from hyperpact.model.domains import Value
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.phrases import counted
from hyperpact.preferences.scenario import Scenario
from hyperpact.report import style
from hyperpact.report.page import DataTable, Plot
from hyperpact.report.style import compact, far_below, label, legend, pin_far_below, spaced

_NAMED_PARTIES = 24
_MOST_DOTS = 3000
_SAMPLED_EDGES = 20_000_000
_CROWD = 400
_SPECIAL_STYLES = {
    "Nash": {"marker": "D", "ms": 8, "color": style.GREEN},
    "Kalai-Smorodinsky": {"marker": "s", "ms": 11, "color": style.PINK},
    "Best welfare": {"marker": "o", "ms": 15, "color": style.AMBER},
}


class Series(NamedTuple):
    """Outcomes to draw, with a row of utilities each."""

    name: str
    utilities: Floats
    style: Mapping[str, Any]


@dataclass(frozen=True)
class _Projection:
    x: str
    y: str
    project: Callable[[Floats], tuple[Floats, Floats]]


def least_utility(scenario: Scenario) -> float:
    """The low end of the utilities that matter."""
    return scenario.reservations.min(initial=0.0)


def utilities_at(scenario: Scenario, points: Point) -> Floats:
    return np.column_stack([party.utilities(points) for party in scenario.parties.values()])


def deal_series(utilities: Mapping[str, float] | None) -> list[Series]:
    return (
        [] if utilities is None else [Series("Agreement", np.array([list(utilities.values())]), style.DEAL)]
    )


def special_series(front: Front) -> list[Series]:
    rows = front.nash, front.kalai, front.max_welfare
    return [
        Series(name, front.utilities[[row]], {**look, "mfc": "none", "mew": 1.6, "ls": "", "zorder": 8})
        for (name, look), row in zip(_SPECIAL_STYLES.items(), rows, strict=True)
        if row is not None
    ]


def distance_facts(front: Front, utilities: Mapping[str, float] | None) -> dict[str, object]:
    # A searched front of many parties is too sparse to measure against.
    if utilities is None or not (front.exact or len(utilities) <= 3):
        return {}
    outcome = np.array([list(utilities.values())])
    return {
        "Distance to the front": float(front.distances(outcome)[0]),
        "To the Nash point": None if front.nash is None else float(front.nash_distances(outcome)[0]),
    }


def front_plot(name: str, title: str, scenario: Scenario, front: Front, series: Sequence[Series]) -> Plot:
    count = len(scenario.parties)

    def draw(figure: Figure) -> None:
        views, others = _views(list(scenario.parties)), _some_outcomes(scenario)
        for axes, view in zip(figure.subplots(1, len(views), squeeze=False)[0], views, strict=True):
            _draw_front(axes, view, front, others)
            if count <= 3:
                x, y = view.project(scenario.reservations[None])
                axes.axvline(x[0], label="Reservation value", **style.RESERVATION)
                axes.axhline(y[0], **style.RESERVATION)
            for one in [*series, *special_series(front)]:
                axes.plot(*view.project(one.utilities), label=one.name, **one.style)
            for axis in "xy":
                pin_far_below([axes], axis, least_utility(scenario))
        legend(figure)

    found = "The exact front has" if front.exact else "The front is not exact: the search found"
    seen = {2: "", 3: " Each panel shows it for two of the parties."}.get(
        count, f" A dot stands for all {count:,} utilities of a contract."
    )
    return Plot(
        name, title, f"{found} {counted(len(front.points), 'point')}.{seen}", draw, 3.5 if count == 3 else 5
    )


def _views(names: list[str]) -> list[_Projection]:
    def pair(a: int, b: int) -> _Projection:
        x, y = (f"Utility of {label(names[p], 48 if len(names) == 2 else 20)}" for p in (a, b))
        return _Projection(x, y, lambda utilities: (utilities[:, a], utilities[:, b]))

    if len(names) > 3:
        return [
            _Projection(
                "Mean utility", "Utility of the worst-off party", lambda u: (u.mean(axis=1), u.min(axis=1))
            )
        ]
    return [pair(a, b) for b in range(len(names)) for a in range(b)]


def _some_outcomes(scenario: Scenario) -> Floats:
    sizes = scenario.space.sizes
    edges = sum(len(party.graph.issue) + len(sizes) for party in scenario.parties.values())
    count = np.clip(_SAMPLED_EDGES // edges, 1, _MOST_DOTS)
    points = np.random.default_rng(0).integers(sizes, size=(count, len(sizes)), dtype=np.int32)
    return utilities_at(scenario, np.unique(points, axis=0))


def _draw_front(axes: Axes, view: _Projection, front: Front, others: Floats) -> None:
    def dots(utilities: Floats, **look: Any) -> None:
        size = 2.4 if len(utilities) > _CROWD else 4.2
        axes.plot(*view.project(utilities), marker="o", ms=size, mew=0, **look)

    dots(others, color=style.PALE, ls="", label="Other contracts")
    is_curve = front.utilities.shape[1] == 2
    dots(
        front.utilities[spaced(len(front.utilities), _MOST_DOTS)],
        color=style.INK if is_curve else "#66727f",
        lw=0.7 * is_curve,
        label="Pareto front",
    )
    axes.set(xlabel=view.x, ylabel=view.y)


def gains_plot(scenario: Scenario, series: Sequence[Series], title: str = "Each party's gain") -> Plot:
    """The gains over the reservation values at each of `series`, which have one outcome each."""
    names, reservations = list(scenario.parties), scenario.reservations
    floor = far_below(least_utility(scenario), max(1, *(one.utilities.max() for one in series)))

    def gains_to_draw(one: Series) -> Floats:
        return np.maximum(one.utilities[0], floor) - reservations

    def draw_bars(figure: Figure) -> None:
        axes, thickness = figure.subplots(), 0.72 / len(series)
        for number, one in enumerate(series):
            gains = one.utilities[0] - reservations
            places = np.arange(len(names)) + (number - (len(series) - 1) / 2) * thickness
            colours = one.style.get("color") or [style.BLUE if gain >= 0 else style.RED for gain in gains]
            bars = axes.barh(
                places, gains_to_draw(one), thickness * 0.9, reservations, color=colours, label=one.name
            )
            axes.bar_label(
                bars, ["+" * int(gain >= 0) + compact(gain) for gain in gains], padding=3, fontsize=8
            )
        axes.vlines(
            reservations,
            np.arange(len(names)) - 0.44,
            np.arange(len(names)) + 0.44,
            style.INK,
            label="Reservation value",
        )
        axes.set_yticks(range(len(names)), [label(name, 36) for name in names])
        low, high = axes.dataLim.intervalx
        room = 0.1 * max(1, high - low)  # For the labels.
        axes.set(
            xlabel="Utility", xlim=(min(0, low - room), max(1, high + room)), ylim=(len(names) - 0.4, -0.6)
        )
        axes.grid(axis="y", visible=False)
        legend(figure)

    def draw_curves(figure: Figure) -> None:
        axes = figure.subplots()
        for one in series:
            gains = np.sort(gains_to_draw(one))
            edges, colour = np.arange(len(names) + 1) + 0.5, one.style.get("color", style.BLUE)
            axes.stairs(gains, edges, color=colour, baseline=None, lw=1.8, label=one.name)
            axes.stairs(gains, edges, color=colour, fill=True, alpha=0.15 / len(series) ** 2)
        axes.axhline(0, label="Reservation value", **style.RESERVATION)
        axes.set(xlabel="Parties, from the least gain to the most", ylabel="Gain in utility", xmargin=0)
        legend(figure)

    caption = "A gain is the utility, before any discount, less the party's reservation value."
    if any((one.utilities < floor).any() for one in series):
        caption += f" Utilities below {floor:.3g} are cut off there."
    if len(names) > _NAMED_PARTIES:
        return Plot("gains", title, caption, draw_curves)
    return Plot("gains", title, caption, draw_bars, 1 + len(names) * (0.14 + 0.17 * len(series)))


def contract_table(title: str, contracts: Mapping[str, Mapping[str, Value]]) -> DataTable:
    """A column for each of the contracts."""
    issues = next(iter(contracts.values()))
    rows = ([issue, *(str(contract[issue]) for contract in contracts.values())] for issue in issues)
    return DataTable(title, ["Issue", *contracts], rows)


def party_table(scenario: Scenario, columns: Mapping[str, Mapping[str, object] | None]) -> DataTable:
    """A row for each party, with those of the columns that exist."""
    given = {heading: cells for heading, cells in columns.items() if cells}
    rows = (
        [name, *(cells.get(name) for cells in given.values()), party.reservation, party.discount]
        for name, party in scenario.parties.items()
    )
    return DataTable("The parties", ["Party", *given, "Reservation value", "Discount"], rows)
