"""The points of a front that bargaining theory singles out. `utilities` has a row for each point."""

import numpy as np

from hyperpact.analysis.pareto.archive import TIE
from hyperpact.model.graph import Floats, Indices
from hyperpact.protocol import welfare


def _rational_gains(utilities: Floats, reservations: Floats) -> tuple[Indices, Floats]:
    """The rows that meet every reservation value, and their gains."""
    rows = np.flatnonzero(welfare.acceptable(utilities, reservations - TIE))
    gains = utilities[rows] - reservations
    return rows, np.where(gains > TIE, gains, 0.0)


def ideal_gains(utilities: Floats, reservations: Floats) -> Floats:
    """The most that each party can gain while the others still accept."""
    return _rational_gains(utilities, reservations)[1].max(axis=0, initial=0.0)


def nash_row(utilities: Floats, reservations: Floats) -> int | None:
    """The largest product of gains. If all are 0: the most parties that gain, then the product of theirs."""
    rows, gains = _rational_gains(utilities, reservations)
    if not len(rows):
        return None
    means = welfare.nash(np.where(gains > 0, gains, 1.0), np.zeros_like(reservations))
    return _best(rows, utilities[rows], np.count_nonzero(gains, axis=1), means)


def kalai_row(utilities: Floats, reservations: Floats) -> int | None:
    """The point whose worst-off party gets the largest share of its ideal gain, then the next party."""
    rows, gains = _rational_gains(utilities, reservations)
    if not len(rows):
        return None
    ideal = gains.max(axis=0)
    shares = np.divide(gains, ideal, out=np.ones_like(gains), where=ideal > 0)
    return _best(rows, shares, welfare.egalitarian(shares))


def welfare_row(utilities: Floats) -> int:
    return _best(np.arange(len(utilities)), utilities, welfare.utilitarian(utilities))


def _best(rows: Indices, utilities: Floats, *scores: Floats | Indices) -> int:
    """The row that is best by each score in turn, and among ties the most even."""
    tied = np.arange(len(rows))
    for score in scores:
        tied = tied[score[tied] >= score[tied].max() - TIE]
    return int(rows[tied[np.lexsort(welfare.evenness_keys(utilities[tied]))[0]]])
