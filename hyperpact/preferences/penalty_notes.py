"""Telling users how their large penalties are read."""

import itertools
import reprlib
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator

import numpy as np

from hyperpact.errors import InputWarning
from hyperpact.model.graph import Kind
from hyperpact.phrases import abridged
from hyperpact.preferences.party import Party
from hyperpact.preferences.penalties import NEVER

_MOST_NAMED = 10


def unclear_penalties(parties: Iterable[Party]) -> list[str]:
    """A warning for each party that has a penalty which may be a cost or may mean "never"."""
    return [f"{party.name}: {note}" for party in parties for note in _unclear(party)]


def warn_of_unclear_penalties(parties: Iterable[Party]) -> None:
    for note in unclear_penalties(parties):
        # Python shows a warning once for each line that causes it, which must be the caller's.
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
        own = itertools.takewhile(lambda name: name.startswith(("hyperpact.", "contextlib")), modules)
        warnings.warn(note, InputWarning, stacklevel=1 + len(list(own)))


def penalty_notes(party: Party) -> Iterator[str]:
    if never := party.scale_search.penalties.never:
        yield f'read as "never", and left out of the scale: {_named(party, never.constraints.tolist())}'
    yield from _unclear(party)


def _unclear(party: Party) -> Iterator[str]:
    if unclear := party.scale_search.penalties.unclear:
        yield (
            f'it is unclear whether the penalty of {_named(party, sorted(unclear))} means "never". It is '
            f"{int(min(unclear.values()) + 1e-6)} times the range of everything else, and counts as a cost "
            f'that sets the scale. For "never", make it {NEVER} times that; for a cost, give `min_value`'
        )


def _named(party: Party, constraints: list[int]) -> str:
    return abridged(constraints, _MOST_NAMED, lambda number: _name(party, number))


def _name(party: Party, number: int) -> str:
    one = party.graph.select(np.array([number]))
    kind = Kind.CUBE if one.kind[0] == Kind.UNLESS else Kind(one.kind[0])
    issues = reprlib.repr([party.space.names[issue] for issue in one.issue])[1:-1]
    payment = one.cells.min() if kind == Kind.TABLE else one.height[0]
    return f"constraints[{number}] (a {kind.name.lower()} on {issues}, with {payment:g})"
