"""Parties and the issues that they negotiate over."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hyperpact.errors import InputError, unknown
from hyperpact.model.graph import Floats
from hyperpact.preferences.party import Party


class Scenario:
    def __init__(self, name: str, parties: Iterable[Party], notes: Iterable[str] = ()) -> None:
        """`notes` say what a reader changed or left out."""
        seated = list(parties)
        if not seated:
            raise InputError("there must be at least one party")
        self.name = name
        self.space = seated[0].space
        self.parties = {party.name: party for party in seated}
        self.notes = tuple(notes)
        self.sources: tuple[Path, ...] = ()  # The file that it was read from, or the folder and its files.
        if len(self.parties) < len(seated):
            ((repeated, _),) = Counter(party.name for party in seated).most_common(1)
            raise InputError(f"the party {repeated!r} is named twice")
        for party in seated:
            if party.space is not self.space and list(party.space.items()) != list(self.space.items()):
                raise InputError(f"the parties {seated[0].name!r} and {party.name!r} have different issues")

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r} with {len(self.parties)} parties and {len(self.space)} issues>"

    @property
    def reservations(self) -> Floats:
        return np.array([party.reservation for party in self.parties.values()])

    def party(self, name: str) -> Party:
        if name not in self.parties:
            raise unknown("party", name, self.parties)
        return self.parties[name]

    def only(self, names: Sequence[str] | None) -> "Scenario":
        """The scenario with only these parties, in this order."""
        if names is None:
            return self
        chosen = Scenario(self.name, map(self.party, names), self.notes)
        chosen.sources = self.sources
        return chosen
