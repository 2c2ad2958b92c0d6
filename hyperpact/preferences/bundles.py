"""Several good contracts of one party."""

import itertools

from hyperpact.model.space import Contract
from hyperpact.preferences.party import Party


def bundle(party: Party, top: int, apart: int = 0) -> list[Contract]:
    """Up to `top` distinct contracts, best first, none below the reservation value."""
    best = sorted(itertools.islice(party.queries.ranked(), top), key=party.value, reverse=True)
    return [contract for contract in best if party.utility(contract) >= party.reservation]
