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

_LARGEST_DECK = 5_000


class Session(NamedTuple):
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
        self._opponents = _deck(strategies, seats - 1, math.ceil(sessions / strategies), rng, repeats=True)
        self._parties = [_deck(count, seats, self._draws_each, rng, repeats=False) for count in party_counts]
        self._first_seed = int(rng.integers(2**31))

    def session(self, number: int) -> Session:
        draw, strategy = divmod(number, self.strategies)
        turn, scenario = divmod(draw, len(self._parties))
        # Each scenario goes on in the decks where the one before it stops.
        step, deck = scenario * self._draws_each + turn, self._parties[scenario]
        tested, seating, line_up = _diagonal(step, (self.seats, len(deck), len(self._opponents)))
        own, *parties = deck[seating].tolist()
        strategies = self._opponents[line_up].tolist()
        parties.insert(tested, own)
        strategies.insert(tested, strategy)
        return Session(number, scenario, self._first_seed + draw, tested, tuple(parties), tuple(strategies))

    def digest(self) -> str:
        """Changes if the draws do, as they may with another version of NumPy."""
        decks = b"".join(deck.tobytes() for deck in (self._opponents, *self._parties))
        return hashlib.sha256(decks + str(self._first_seed).encode()).hexdigest()


def _deck(options: int, places: int, wanted: int, rng: Generator, *, repeats: bool) -> Indices:
    """Different ways to fill places with options, in runs that give each option each place once.

    A run is a random row with every number added to it, modulo `options`.
    """
    possible = options ** (places - 1) if repeats else math.perm(options - 1, places - 1)
    runs: dict[bytes, Indices] = {}
    while len(runs) < min(possible, math.ceil(min(wanted, _LARGEST_DECK) / options)):
        row = rng.choice(options, places, replace=repeats)
        runs[((row - row[0]) % options).tobytes()] = (row + rng.permutation(options)[:, None]) % options
    return np.concatenate(list(runs.values()))


def _diagonal(step: int, sizes: Sequence[int]) -> list[int]:
    """A place in each deck. All move on at every step, and every combination comes before any comes again."""
    places, period = [], 1
    for size in sizes:
        places.append((step + step // math.lcm(period, size) % math.gcd(period, size)) % size)
        period *= size
    return places
