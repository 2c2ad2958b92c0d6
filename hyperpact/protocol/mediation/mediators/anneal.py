"""The single-text annealing mediator of Klein, Faratin, Sayama and Bar-Yam."""

from collections.abc import Iterator

import numpy as np

from hyperpact.model.space import Point
from hyperpact.protocol.mediation.mediator import Hearing, Mediator

_BALLOT = 16
_HOTTEST, _COLDEST = 0.5, 0.05


class Anneal(Mediator):
    """Parties vote on random changes to one contract. One that loses may pass, less often as time goes."""

    default_rounds = 1000

    def proposals(self, hearing: Hearing) -> Iterator[Point]:
        sizes, rng = hearing.space.sizes, hearing.rng
        text = rng.integers(sizes).astype(np.int32)
        spread = np.sqrt(len(hearing.parties))  # Random votes add up to about this.
        for temperature in spread * np.geomspace(_HOTTEST, _COLDEST, hearing.rounds):
            # A change that fails leaves the text as it was, so several can share one ballot.
            drafts, issues = np.tile(text, (_BALLOT, 1)), rng.integers(len(sizes), size=_BALLOT)
            steps = rng.integers(1, np.maximum(sizes[issues], 2))
            drafts[np.arange(_BALLOT), issues] = (text[issues] + steps) % sizes[issues]
            tallies = hearing.panel.summed_votes(text, drafts)
            passed = np.flatnonzero(tallies >= -temperature * rng.exponential(size=_BALLOT))
            text = drafts[passed[0]] if len(passed) else text
            yield text
