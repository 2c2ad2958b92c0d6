"""Good contracts away from the best one."""

from collections.abc import Iterator

import numpy as np

from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.search.kernels.factor_scale import factor_scale_of
from hyperpact.search.kernels.layout import Layout, restricted
from hyperpact.search.kernels.scoring import value_of
from hyperpact.search.local.moves import local_optimum, move_gains
from hyperpact.search.solver import single_run

_PENALTY_ROUNDS = 6
_MOST_BARRINGS = 32


def other_local_optima(layout: Layout, best: Point, margin: float) -> Iterator[Point]:
    """Find local optima that single moves from `best` do not reach.

    Each is the best found with one issue forced to a value that, changed alone, loses over `margin`.
    """
    if not len(layout.constraints):
        return
    gains, ends = move_gains(layout, best), np.cumsum(layout.issues["size"], dtype=np.int64)
    for issue in np.random.default_rng(0).permutation(
        np.flatnonzero(layout.issues["end"] > layout.issues["first"])
    ):
        costly = np.flatnonzero(gains[ends[issue] - layout.issues["size"][issue] : ends[issue]] < -margin)
        if len(costly):
            yield single_run(restricted(layout, {issue: costly})).point


def tries_apart(layout: Layout, chosen: Point, apart: int) -> Iterator[tuple[float, Point]]:
    """Good contracts that differ from each row of `chosen` in `apart` issues or more, with their values.

    The first try moves away from the first row. Later ones search with a penalty on each row's values, which
    rises while the answer stays too close to that row. A try that fails is worth -inf.
    """
    factor_scale, start = factor_scale_of(layout), chosen[0]
    penalties = np.full(len(chosen), factor_scale / 8)
    for _ in range(_PENALTY_ROUNDS):
        point = _moved_apart(layout, start, chosen, apart)
        yield value_of(layout, point) if (point != chosen).sum(axis=1).min() >= apart else -np.inf, point
        start = single_run(_penalised(layout, layout.issues["at"] + chosen, penalties[:, None])).point
        penalties *= np.where((start != chosen).sum(axis=1) < apart, 2.5, 0.5)


def _penalised(layout: Layout, places: Indices, penalties: Floats) -> Layout:
    unary = layout.unary.copy()
    np.subtract.at(unary, places, penalties)
    return layout._replace(unary=unary, whole=False)


def _moved_apart(layout: Layout, point: Point, chosen: Point, apart: int) -> Point:
    """Move `point` until it differs from each row in `apart` issues, losing as little value as possible.

    For a row that is too near, the shared values that are cheapest to leave are barred, and ICM adapts.
    """
    at, sizes = layout.issues["at"].astype(np.int64), layout.issues["size"].astype(np.int64)
    firsts, barred = np.cumsum(sizes) - sizes, layout
    for _ in range(_MOST_BARRINGS * len(chosen)):
        distances = (point != chosen).sum(axis=1)
        if distances.min() >= apart:
            break
        gains, row = move_gains(barred, point), chosen[distances.argmin()]
        gains[firsts + point] = -np.inf
        ways_out = np.where(point == row, np.maximum.reduceat(gains, firsts), -np.inf)
        leaving = np.argsort(-ways_out, kind="stable")[: (apart - distances.min() + 1) // 2]
        issues = np.union1d(leaving[ways_out[leaving] > -np.inf], np.flatnonzero(point != row))
        barred = _penalised(barred, at[issues] + row[issues], np.full(1, np.inf))
        point = local_optimum(barred, point)
    # Many of those bars are no longer needed. Each row keeps only enough to hold its distance.
    gains, differs = move_gains(layout, point), point != chosen
    cheapest = np.argsort(np.where(differs, gains[firsts + chosen], np.inf), axis=1)[:, :apart]
    places = np.take_along_axis(at + chosen, cheapest, axis=1)[np.take_along_axis(differs, cheapest, axis=1)]
    return local_optimum(_penalised(layout, places, np.full(1, np.inf)), point)
