"""A party's utility in Genius's terms: weighted evaluators, or boxes."""

import math
from collections.abc import Iterator

import numpy as np

from hyperpact.errors import InputError
from hyperpact.formats.genius.additive import triangle
from hyperpact.model.graph import Floats, Graph, Kind
from hyperpact.preferences.party import Party
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.scoring import all_values
from hyperpact.search.solver import search

_TOLERANCE = 1e-11
_MOST_CELLS_AS_BOXES = 1_000_000
_PROOF_SECONDS = 10

Side = tuple[int, int, int]  # An issue, and the first and last position inside.


def check_cap(party: Party) -> None:
    """Genius caps utility at 1, which must change nothing."""
    function, most = party.function, party.score_at(1 + 1e-9)
    if party.cap or party.optimum.bound <= most:
        return
    if (
        party.optimum.value > most
        or function.verified(search(function.layout, seconds=_PROOF_SECONDS, prove=True)).bound > most
    ):
        raise InputError("Genius caps utility at 1, and this one may exceed 1; accept that with `cap: true`")


def issue_utilities(party: Party) -> list[Floats] | None:
    """What each value of each issue adds to the utility; None if it is no sum that Genius can hold."""
    graph, span = party.function.graph, party.span
    if (graph.arity > 1).any():
        return None
    parts, constant = [np.zeros(size) for size in graph.sizes], _offset(party)
    for number in range(len(graph)):
        if graph.first[number] < graph.first[number + 1]:
            parts[graph.issue[graph.first[number]]] += _cells(graph, number)
        elif graph.kind[number] != Kind.UNLESS:
            constant += graph.height[number]
    least = np.array([part.min() for part in parts])
    worst = (constant + least.sum()) / span if span else 1.0
    if worst < -_TOLERANCE:
        # Evaluations may be negative, but each issue's best must be above 0. Measuring from the best values
        # keeps a huge penalty from rounding the others.
        best = (constant + sum(part.max() for part in parts)) / span
        if best <= 0:
            return None
        return [(part - part.max()) / span + best / len(parts) for part in parts]
    # Share the worst utility out as the issues' own least values do.
    shares = least.clip(0) if (least > 0).any() else np.ones(len(parts))
    floors = max(worst, 0) * shares / shares.sum()
    return [
        (part - part.min()) / (span or math.inf) + floor for part, floor in zip(parts, floors, strict=True)
    ]


def line_through(points: Floats, scores: Floats) -> tuple[float, float] | None:
    """The offset and slope of a line that, clipped to [0, 1], gives the scores."""
    sloping = np.flatnonzero((scores > 0) & (scores < 1))
    if len(sloping) > 1:
        offset, slope = _chord(points, scores, sloping[0], sloping[-1])
    else:
        steepest = int(np.abs(np.diff(scores, append=scores[-1])).argmax())
        offset, slope = _chord(points, scores, steepest, min(steepest + 1, len(points) - 1))
    return (offset, slope) if _agree(np.clip(offset + slope * points, 0, 1), scores) else None


def triangle_through(points: Floats, scores: Floats) -> tuple[float, float, float] | None:
    """The left foot, the right foot and the peak of a triangle that gives the scores."""
    top, above = int(scores.argmax()), np.flatnonzero(scores > 0)
    feet = []
    for side in (max(above[0] - (above[0] == top), 0), min(above[-1] + (above[-1] == top), len(points) - 1)):
        offset, slope = _chord(points, scores, side, top)
        feet.append(-offset / slope if slope else float(points[top]))
    corners = feet[0], feet[1], float(points[top])
    return corners if _agree(np.array([triangle(x, *corners) for x in points]), scores) else None


def boxes(party: Party) -> Iterator[tuple[float, str, list[Side]]]:
    """The payment, INCLUDES or EXCLUDES, and the sides of boxes that sum to the raw value less min_value."""
    graph, cell_count = party.function.graph, 0
    with_holes = set(graph.owner[graph.holes[:, 0]].tolist())
    if offset := _offset(party):
        yield offset, "INCLUDES", []
    for number, (kind, height) in enumerate(zip(graph.kind.tolist(), graph.height.tolist(), strict=True)):
        edges = slice(graph.first[number], graph.first[number + 1])
        issues = graph.issue[edges].tolist()
        if not issues or (kind in (Kind.CUBE, Kind.UNLESS) and number not in with_holes):
            sides = list(zip(issues, graph.low[edges].tolist(), graph.high[edges].tolist(), strict=True))
            if sides or (height and kind != Kind.UNLESS):
                yield height, "EXCLUDES" if kind == Kind.UNLESS else "INCLUDES", sides
            continue
        cell_count += math.prod(graph.sizes[issues].tolist())
        if cell_count > _MOST_CELLS_AS_BOXES:
            raise InputError(
                f"Genius has only boxes, and the other constraints span over {_MOST_CELLS_AS_BOXES:,}"
            )
        cells = _cells(graph, number)
        for cell in np.argwhere(cells).tolist():
            yield float(cells[tuple(cell)]), "INCLUDES", list(zip(sorted(issues), cell, cell, strict=True))


def _offset(party: Party) -> float:
    """The party's constants less its min_value. Written apart, huge ones would round the rest away."""
    return math.fsum([party.function.constant, -party.function.origin, -party.score_at(0.0)])


def _cells(graph: Graph, number: int) -> Floats:
    """One constraint as a table, with its issues in rising order."""
    alone, _ = graph.select(np.array([number])).compacted()
    return all_values(lay_out(alone), math.prod(alone.sizes.tolist())).reshape(alone.sizes)


def _chord(points: Floats, scores: Floats, one: int, other: int) -> tuple[float, float]:
    slope = float((scores[other] - scores[one]) / (points[other] - points[one])) if one != other else 0.0
    return float(scores[one] - slope * points[one]), slope


def _agree(fitted: Floats, scores: Floats) -> bool:
    return bool(np.abs(fitted - scores).max() <= _TOLERANCE)
