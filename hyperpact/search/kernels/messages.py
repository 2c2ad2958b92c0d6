"""One constraint's messages to its issues, in O(issues × values) for cubes, planes and bells.

Each function reads the incoming messages, shifted so that each has the maximum 0, from the first part of the
layout's scratch, and writes the outgoing ones to the second. See docs/mathematics/search.md.
"""

import numpy as np

from hyperpact.compiled import inline, inner
from hyperpact.search.kernels.custom import custom_message
from hyperpact.search.kernels.layout import BELL, BOX, PENALTY, PIT, TABLE, Layout, Record, bell_shape
from hyperpact.search.kernels.scoring import payment, term
from hyperpact.search.kernels.simd import LANES, counting, if_below, larger, largest, load, splat, store

# A bell is convex in its squared distance, so its chords lie above it and their maximum separates by issue.
# These knots spread the excess evenly. Bounds stay valid, and are exact within half a radius of the centre.
_KNOTS = np.concatenate(([0.0], np.linspace(0.5**0.5, 1, LANES) ** 4))
_HEIGHTS = np.concatenate(([1.0], 2 * (1 - np.sqrt(_KNOTS[1:])) ** 2))
_CHORD_FALLS = -np.diff(_HEIGHTS) / np.diff(_KNOTS)
_CHORD_TOPS = _HEIGHTS[:-1] + _CHORD_FALLS * _KNOTS[:-1]
BELL_EXCESS = 0.0036  # The most that a bell's message is too high, as a share of its height.

LISTED_PIT_CELLS = 256


@inline
def send(layout: Layout, constraint: Record, bounding: bool, listed_cells: int) -> None:
    """Bells with at most `listed_cells` open cells get exact messages. If `bounding`, none is too low."""
    kind = constraint.kind
    if kind == BOX:
        _box(layout, constraint, False)
    elif kind == BELL and (listed_cells == 0 or _open_cells(layout, constraint) > listed_cells):
        _bell(layout, constraint)
    else:
        _send_rare(layout, constraint, bounding, listed_cells)


@inner
def _send_rare(layout: Layout, constraint: Record, bounding: bool, listed_cells: int) -> None:
    kind = constraint.kind
    if kind == PENALTY:
        _outside_messages(layout, constraint)
        _box(layout, constraint, True)
    elif kind == PIT and _open_cells(layout, constraint) > max(listed_cells, LISTED_PIT_CELLS):
        _large_pit(layout, constraint, 0.0 if bounding else constraint.height)
    elif kind <= TABLE:
        _outside_messages(layout, constraint)
        _listed(layout, constraint)
    else:
        custom_message(int(constraint.height), layout.scratch)


@inline
def _box(layout: Layout, constraint: Record, has_outside_messages: bool) -> None:
    scratch, rows, part = layout.scratch, layout.rows, len(layout.scratch) // 3
    origin = layout.edges[constraint.first].slot
    # Sums before and after each edge leave it out without subtracting, which -inf would spoil.
    after = 0.0
    for e in range(constraint.end - 1, constraint.first - 1, -1):
        edge = layout.edges[e]
        at, inside = edge.slot - origin, splat(-np.inf)
        for x in range(0, edge.width, LANES):
            inside = larger(
                inside, load(scratch, at + x) - load(rows, edge.row + x) + counting(x) * edge.slope
            )
        best = largest(inside)
        scratch[2 * part + at], scratch[2 * part + at + 1] = best, after
        after += best
    before = constraint.height
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        at = edge.slot - origin
        others = before + scratch[2 * part + at + 1]
        for x in range(0, edge.width, LANES):
            outside = load(scratch, part + at + x) if has_outside_messages else splat(0.0)
            inside = counting(x) * edge.slope + others - load(rows, edge.row + x)
            store(scratch, part + at + x, larger(inside, outside))
        before += scratch[2 * part + at]


@inner
def _outside_messages(layout: Layout, constraint: Record) -> None:
    """The messages from outside the box: for a value inside it, some other issue has to leave."""
    scratch, rows, part = layout.scratch, layout.rows, len(layout.scratch) // 3
    origin = layout.edges[constraint.first].slot
    cheapest, second, leaver = -np.inf, -np.inf, -1
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        outside = splat(-np.inf)
        for x in range(0, edge.width, LANES):
            incoming = load(scratch, edge.slot - origin + x)
            outside = larger(outside, if_below(load(rows, edge.row + x), np.inf, -np.inf, incoming))
        way_out = largest(outside)
        if way_out > cheapest:
            cheapest, second, leaver = way_out, cheapest, e
        else:
            second = max(second, way_out)
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        way_out = second if e == leaver else cheapest
        for x in range(0, edge.width, LANES):
            store(
                scratch,
                part + edge.slot - origin + x,
                if_below(load(rows, edge.row + x), np.inf, way_out, 0.0),
            )


@inline
def _bell(layout: Layout, constraint: Record) -> None:
    """As a plane, once for each chord. The lanes run over the chords first, then over the values."""
    scratch, rows, part = layout.scratch, layout.rows, len(layout.scratch) // 3
    origin = layout.edges[constraint.first].slot
    falls = load(_CHORD_FALLS, 0) * constraint.height
    after = splat(0.0)
    for e in range(constraint.end - 1, constraint.first - 1, -1):
        edge = layout.edges[e]
        at, best = np.uint32(edge.slot - origin), splat(-np.inf)
        for x in range(edge.low, edge.high + 1):
            best = larger(best, scratch[at + np.uint32(x)] - falls * rows[edge.row + np.uint32(x)])
        store(scratch, 2 * part + at, best)
        store(scratch, part + at, after)
        after = after + best
    before = load(_CHORD_TOPS, 0) * constraint.height
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        at = np.uint32(edge.slot - origin)
        others = before + load(scratch, part + at)
        before = before + load(scratch, 2 * part + at)
        store(scratch, 2 * part + at, others)
        reachable = largest(others) > 0
        for x in range(0, edge.width, LANES):
            message = splat(0.0)
            if reachable:
                distance = load(rows, edge.row + x) * constraint.height
                for chord in range(LANES):
                    message = larger(message, scratch[2 * part + at + chord] - distance * _CHORD_FALLS[chord])
            store(scratch, part + at + x, message)


@inline
def _next_open(layout: Layout, edge: Record, origin: int, start: int) -> int:
    """The first position in the box from `start` on that is not ruled out, or one past the box."""
    x = start + 0  # Widens an unsigned position to a signed integer.
    while x <= edge.high and layout.scratch[edge.slot - origin + x] == -np.inf:
        x += 1
    return x


@inner
def _open_cells(layout: Layout, constraint: Record) -> float:
    origin, cells = layout.edges[constraint.first].slot, 1.0
    for e in range(constraint.first, constraint.end):
        edge, count = layout.edges[e], 0
        for x in range(edge.low, edge.high + 1):
            count += layout.scratch[edge.slot - origin + x] > -np.inf
        cells = cells * count if count else 0.0
    return cells


@inner
def _listed(layout: Layout, constraint: Record) -> None:
    """Raise the messages by every open cell of the box."""
    scratch, digits, part = layout.scratch, layout.digits, len(layout.scratch) // 3
    outer, last = layout.edges[constraint.first : constraint.end - 1], layout.edges[constraint.end - 1]
    origin = outer[0].slot
    for j in range(len(outer)):
        digits[j] = _next_open(layout, outer[j], origin, outer[j].low)
        if digits[j] > outer[j].high:
            return
    turning = 0
    while turning >= 0:
        incoming, total, best = 0.0, 0.0, -np.inf
        for j in range(len(outer)):
            incoming += scratch[outer[j].slot - origin + digits[j]]
            total += term(layout, outer[j], digits[j])
        for x in range(last.low, last.high + 1):
            at = last.slot - origin + x
            value = incoming + payment(layout, constraint, total + term(layout, last, x))
            scratch[part + at] = max(scratch[part + at], value)
            best = max(best, value + scratch[at])
        for j in range(len(outer)):
            at = outer[j].slot - origin + digits[j]
            scratch[part + at] = max(scratch[part + at], best - scratch[at])
        turning = len(outer) - 1
        while turning >= 0:
            digits[turning] = _next_open(layout, outer[turning], origin, digits[turning] + 1)
            if digits[turning] <= outer[turning].high:
                break
            digits[turning] = _next_open(layout, outer[turning], origin, outer[turning].low)
            turning -= 1


@inner
def _large_pit(layout: Layout, constraint: Record, height: float) -> None:
    """An approximation, as a negative bell does not separate: the other issues keep their best values."""
    scratch, rows, part = layout.scratch, layout.rows, len(layout.scratch) // 3
    origin, total = layout.edges[constraint.first].slot, 0.0
    for e in range(constraint.first, constraint.end):
        edge, x = layout.edges[e], 0
        while scratch[edge.slot - origin + x] < 0:
            x += 1
        scratch[2 * part + edge.slot - origin] = min(rows[edge.row + x], 1.0)
        total += scratch[2 * part + edge.slot - origin]
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        others = max(total - scratch[2 * part + edge.slot - origin], 0.0)
        for x in range(edge.width):
            scratch[part + edge.slot - origin + x] = height * bell_shape(others + rows[edge.row + x])
