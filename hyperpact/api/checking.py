"""`check`: what a scenario holds, and what its author may want to know."""

import decimal
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from hyperpact.api.scenarios import as_scenario
from hyperpact.files import PathLike
from hyperpact.formats.native_writer import described
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.penalty_notes import penalty_notes
from hyperpact.preferences.scenario import Scenario
from hyperpact.preferences.structure import clusters, importance
from hyperpact.results.scenario import Check, PartyCheck

_MOST_DIGITS = 4000  # Python, and so its JSON parser, turns no longer numbers into text or back.
_MOST_RANKED_SIZE = 400_000  # Edges and issues, summed over the parties that are searched for a ranking.


def check(scenario: Scenario | PathLike, *, parties: Sequence[str] | None = None) -> Check:
    """Describe a scenario. A bad one raises `InputError`."""
    loaded = as_scenario(scenario, parties)
    space, notes, checks = loaded.space, list(loaded.notes), {}
    sizes = np.cumsum([len(space) + len(party.graph.issue) for party in loaded.parties.values()])
    ranked = max(int((sizes <= _MOST_RANKED_SIZE).sum()), 1)
    for number, (name, party) in enumerate(loaded.parties.items()):
        checks[name] = _party(party, is_ranked=number < ranked)
        notes += (
            f"{name}: {remark}" for remark in _remarks(party, is_searched=sizes[number] <= _MOST_RANKED_SIZE)
        )
    if ranked < len(checks):
        notes.append(f"issues are ranked for only {ranked:,} of the parties; choose others with --parties")
    distinct = {id(domain): domain for domain in space.domains}
    descriptions = {key: described(domain) for key, domain in distinct.items()}
    issues = {name: descriptions[id(domain)] for name, domain in zip(space.names, space.domains, strict=True)}
    return Check(loaded.name, issues, _contract_count(space), checks, notes)


def _party(party: Party, is_ranked: bool) -> PartyCheck:
    low, high, is_proved = party.scale
    structure = (importance(party), clusters(party)) if is_ranked else (None, None)
    return PartyCheck(
        party.reservation, party.discount, len(party.graph), low, high, party.cap, is_proved, *structure
    )


def _remarks(party: Party, is_searched: bool) -> Iterator[str]:
    low, high, is_proved = party.scale
    if not is_proved:
        ends = {"min_value": (party.given_min, low), "max_value": (party.given_max, high)}
        lines = [f"`{key}: {float(value)!r}`" for key, (given, value) in ends.items() if given is None]
        yield f"the scale is the best found, not proved; to pin it, give the party {' and '.join(lines)}"
    yield from penalty_notes(party)
    if not party.span:
        yield "it is indifferent, so every contract has utility 1"
    if is_searched:
        best = party.capped(party.optimum.value)
        if best < party.reservation:
            yield f"its best contract found has utility {best:.4g}, below its reservation value"
        if party.uncapped(party.optimum.value) > 1 + 1e-6:
            above = "are capped at" if party.cap else "have a utility above"
            value = party.function.value(party.optimum.point)
            yield f"its best value, {value:.6g}, exceeds max_value: some contracts {above} 1"


def _contract_count(space: Space) -> int | decimal.Decimal:
    if np.log10(space.sizes).sum() < _MOST_DIGITS:
        return space.contract_count
    with decimal.localcontext(prec=12, Emax=decimal.MAX_EMAX):
        powers = (decimal.Decimal(size) ** count for size, count in Counter(space.sizes.tolist()).items())
        return math.prod(powers)
