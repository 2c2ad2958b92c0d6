"""What single-issue changes to contracts are worth to one party."""

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.scoring import score
from hyperpact.search.local.moves import assignment_at, recount, score_values


@kernel
def values_nearby(layout: Layout, points: Point, unit: float) -> tuple[Floats, NDArray[np.float32]]:
    """Each contract's value, and in units what changing one issue gains, for each value of each issue."""
    width, per_unit = 0, 1 / unit if unit > 0 else 0.0
    for issue in layout.issues:
        width += issue.size
    values, gains = np.empty(len(points)), np.empty((len(points), width), np.float32)
    assignment = assignment_at(layout, points[0].copy())
    for k in range(len(points)):
        check_signals()
        for i in range(len(assignment.point)):
            assignment.point[i] = points[k, i]
        recount(layout, assignment)
        values[k], at = score(layout, assignment.point), 0
        for i in range(len(assignment.point)):
            score_values(layout, assignment, i)
            now = assignment.scores[assignment.point[i]]
            for x in range(layout.issues[i].size):
                gains[k, at + x] = (assignment.scores[x] - now) * per_unit
            at += layout.issues[i].size
    return values, gains
