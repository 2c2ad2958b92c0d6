"""The best contracts that a mediator has seen."""

import numpy as np

from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.protocol.welfare import Objective, acceptable

_LENGTH = 16


class EliteSet:
    """Contracts with different utilities, best first."""

    def __init__(self, objective: Objective, issue_count: int) -> None:
        self._objective = objective
        self.points: Point = np.zeros((0, issue_count), np.int32)
        self.utilities: Floats = np.zeros((0, len(objective.reservations)))

    @property
    def has_deal(self) -> bool:
        return bool(acceptable(self.utilities[0], self._objective.reservations))

    def add(self, points: Point, utilities: Floats) -> None:
        points, utilities = np.vstack((self.points, points)), np.vstack((self.utilities, utilities))
        ranking = self._objective.ranking(utilities)
        differs = np.diff(utilities[ranking], axis=0, prepend=np.nan).any(axis=1)
        kept = ranking[differs][:_LENGTH]
        self.points, self.utilities = points[kept], utilities[kept]
