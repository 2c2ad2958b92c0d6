"""A party's hyper-graph: its issues in a ring, and each constraint among the issues that it ties together."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from hyperpact.model.domains import Value
from hyperpact.model.graph import Floats, Graph, Indices
from hyperpact.model.space import Point
from hyperpact.phrases import counted
from hyperpact.preferences.party import Party
from hyperpact.report.page import Plot
from hyperpact.report.style import BLUE, GREY, INK, RED, label, legend
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.scoring import value_of

_MOST_ISSUES = 60
_MOST_CONSTRAINTS = 160
_FEW_CONSTRAINTS = 20
_LEVEL_LABELS = 16  # More labels than these point outwards.
_SPACING = 0.09


def hypergraph_plot(party: Party, contract: Mapping[str, Value]) -> Plot:
    graph = party.graph
    issues, constraints = _part_to_show(graph)
    caption = "Circles are issues, with their values. A square is a constraint, sized by what it pays."
    if len(issues) < len(party.space) or len(constraints) < np.count_nonzero(graph.arity):
        caption += (
            f" Shown: {counted(len(issues), 'issue')} around the busiest one, and "
            f"{len(constraints)} of the {len(graph):,} constraints."
        )
    names = [party.space.names[issue] for issue in issues]
    labels = [f"{label(name, 18)} = {label(contract[name], 14)}" for name in names]
    draw = partial(_draw, graph.select(constraints), issues, labels, party.space.contract(contract).point)
    return Plot("hypergraph", "The hyper-graph", caption, draw, 4.8 if len(issues) <= _LEVEL_LABELS else 7)


def _part_to_show(graph: Graph) -> tuple[Indices, Indices]:
    """Issues, and constraints among them: all of a small graph, or else those near the busiest issue."""
    owner, count = graph.owner, len(graph.sizes)
    issues = np.arange(count)
    if count > _MOST_ISSUES:
        degrees = np.bincount(graph.issue, minlength=count)
        found: dict[int, None] = {}
        waiting = np.argsort(-degrees, kind="stable")[:_MOST_ISSUES].tolist()
        near: list[int] = []
        while len(found) < _MOST_ISSUES:
            issue = (near or waiting).pop(0)
            if issue not in found:
                found[issue] = None
                near += graph.select(np.unique(owner[graph.issue == issue])[:_MOST_ISSUES]).issue.tolist()
        issues = np.array(list(found))
    inside = np.bincount(owner[np.isin(graph.issue, issues)], minlength=len(graph))
    constraints = np.flatnonzero((inside == graph.arity) & (inside > 0))
    return issues, constraints[:_MOST_CONSTRAINTS]


def _payments(graph: Graph, point: Point) -> Floats:
    alone = (graph.select(np.array([constraint])).compacted() for constraint in range(len(graph)))
    return np.array([value_of(lay_out(one), point[issues]) for one, issues in alone])


def _places(graph: Graph, ends: np.ndarray) -> np.ndarray:
    """A complex number for each constraint: near the mean of its edges' `ends`, and apart from the others."""
    sums = np.bincount(graph.owner, ends.real, len(graph)) + 1j * np.bincount(
        graph.owner, ends.imag, len(graph)
    )
    places = sums / graph.arity * np.where(graph.arity == 1, 0.84, 0.8)
    places = places + 0.01 * np.exp(1j * np.arange(len(graph)))
    for _ in range(30):
        apart = places[:, None] - places
        places += 0.3 * (np.sign(apart) * np.maximum(_SPACING - abs(apart), 0)).sum(axis=1)
        places /= np.maximum(1, abs(places) / 0.9)
    return places


def _draw(graph: Graph, issues: Indices, labels: list[str], point: Point, figure: Figure) -> None:
    axes = figure.subplots()
    ring = -np.exp(-2j * np.pi * np.arange(len(issues)) / len(issues))
    place_of = dict(zip(issues.tolist(), ring, strict=True))
    ends = np.array([place_of[issue] for issue in graph.issue.tolist()], complex)
    places, payments = _places(graph, ends), _payments(graph, point)
    segments = np.column_stack((ends, places[graph.owner])).view(float).reshape(-1, 2, 2)
    boldness = 1 if len(graph) > _FEW_CONSTRAINTS else 2.5
    areas = boldness * (14 + 110 * abs(payments) / (abs(payments).max(initial=0) or 1))
    for sign, name, shade in (0, "Pays nothing", GREY), (1, "Pays", BLUE), (-1, "Costs", RED):
        if (chosen := np.sign(payments) == sign).any():
            lines = list(segments[chosen[graph.owner]])
            axes.add_collection(
                LineCollection(lines, color=shade, lw=0.7 * boldness, alpha=0.45 if sign else 0.25)
            )
            style: dict[str, Any] = {
                "marker": "s",
                "facecolor": shade if sign else "white",
                "edgecolor": "white" if sign else shade,
            }
            axes.scatter(
                places[chosen].real, places[chosen].imag, areas[chosen], label=name, zorder=3, lw=0.7, **style
            )
    axes.scatter(ring.real, ring.imag, 70, INK, edgecolor="white", zorder=4)
    for place, text in zip(ring, labels, strict=True):
        _write_outside(axes, place, text, level=len(issues) <= _LEVEL_LABELS)
    reach = 1.15 if len(issues) <= _LEVEL_LABELS else 1.15 + 0.029 * max(map(len, labels))
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()
    legend(figure)


def _write_outside(axes: Axes, place: complex, text: str, level: bool) -> None:
    on_left = place.real < 0
    upright = level and abs(place.real) < 0.01
    axes.text(
        place.real * 1.06,
        place.imag * (1.1 if upright else 1.06),
        text,
        ha="center" if upright else "right" if on_left else "left",
        va="center",
        rotation=0 if level else np.angle(-place if on_left else place, deg=True),
        rotation_mode="anchor",
        fontsize=9 if level else 7.5,
        in_layout=False,
    )
