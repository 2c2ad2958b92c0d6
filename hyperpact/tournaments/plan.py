"""Who meets whom, where, and with which seed.

A draw fixes a scenario, the party in each seat, one tested seat, the strategies in the others, and a seed.
Every strategy plays every draw in the tested seat, so all are scored on exactly the same situations.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hyperpact.model.graph import Indices

_MOST_ROWS = 5_000


class PlannedSession(NamedTuple):
    number: int
    scenario: int
    seed: int
    tested: int  # The seat that is scored.
    parties: tuple[int, ...]  # By seat.
    strategies: tuple[int, ...]  # By seat.


class Plan:
    """Gives any session from its number, so that memory does not grow with the number of sessions."""

    def __init__(
        self, party_counts: Sequence[int], strategies: int, seats: int, sessions: int, seed: int
    ) -> None:
        """`party_counts` has an entry per scenario."""
        self.strategies, self.seats, self.sessions, self.seed = strategies, seats, sessions, seed
        self._draws_each = math.ceil(sessions / strategies / len(party_counts))
        rng = np.random.default_rng(seed)
        self._opponents = _design(strategies, seats - 1, math.ceil(sessions / strategies), rng, repeats=True)
        self._parties = [
            _design(count, seats, self._draws_each, rng, repeats=False) for count in party_counts
        ]
        self._first_seed = int(rng.integers(2**31))

    def session(self, number: int) -> PlannedSession:
        draw, strategy = divmod(number, self.strategies)
        turn, scenario = divmod(draw, len(self._parties))
        # Each scenario goes on in the designs where the one before it stops.
        step, design = scenario * self._draws_each + turn, self._parties[scenario]
        tested, party_row, opponent_row = _rows_at(step, (self.seats, len(design), len(self._opponents)))
        own, *parties = design[party_row].tolist()
        strategies = self._opponents[opponent_row].tolist()
        parties.insert(tested, own)
        strategies.insert(tested, strategy)
        return PlannedSession(
            number, scenario, self._first_seed + draw, tested, tuple(parties), tuple(strategies)
        )

    def digest(self) -> str:
        """Changes if the draws do, as they may with another version of NumPy."""
        designs = b"".join(design.tobytes() for design in (self._opponents, *self._parties))
        return hashlib.sha256(designs + str(self._first_seed).encode()).hexdigest()


def _design(options: int, places: int, wanted: int, rng: Generator, *, repeats: bool) -> Indices:
    """A cyclic design: about `wanted` rows, each another way to fill the places with options.

    The rows come in blocks that give each option each place once: a random row plus every shift, modulo
    `options`.
    """
    possible = options ** (places - 1) if repeats else math.perm(options - 1, places - 1)
    blocks: dict[bytes, Indices] = {}
    while len(blocks) < min(possible, math.ceil(min(wanted, _MOST_ROWS) / options)):
        row = rng.choice(options, places, replace=repeats)
        blocks[((row - row[0]) % options).tobytes()] = (row + rng.permutation(options)[:, None]) % options
    return np.concatenate(list(blocks.values()))


def _rows_at(step: int, sizes: Sequence[int]) -> list[int]:
    """The row to take from each design, given their sizes.

    All advance at every step, and every combination of rows comes before any comes again.
    """
    rows, period = [], 1
    for size in sizes:
        rows.append((step + step // math.lcm(period, size) % math.gcd(period, size)) % size)
        period *= size
    return rows
