"""How an agent bids in the hyper-graph paper's protocol."""

from functools import lru_cache

import numpy as np

from hyperpact.model.domains import Domain
from hyperpact.model.graph import Floats, additive
from hyperpact.model.space import Point, Space
from hyperpact.preferences.bundles import bundle
from hyperpact.preferences.party import Party
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.local.constrained import conceded_from

BUNDLE_SIZE = 5


def opening_bids(party: Party) -> Point:
    """The best few contracts. A party that can accept none still bids its best."""
    return np.array([bid.point for bid in bundle(party, BUNDLE_SIZE)] or [party.optimum.point])


def conceded(party: Party, bids: Point, proposal: Point, aspiration: float) -> Point:
    """Each bid moves towards the proposal, by the changes that cost least for the way gone, while it can."""
    nearness = lay_out(additive(party.space.sizes, -_distances(party.space, proposal)))
    level = party.score_at(aspiration - 1e-13) if party.span else -np.inf
    moved = np.array([conceded_from(party.layout, nearness, level, bid) for bid in bids])
    bids = np.where(party.utilities(moved)[:, None] >= aspiration, moved, bids)
    return bids[np.argsort(-party.utilities(bids), kind="stable")]


def _distances(space: Space, point: Point) -> Floats:
    """For each value of each issue in turn, how far it is from the point's, from 0 to 1."""
    parts = []
    for domain, x in zip(space.domains, point, strict=True):
        places = places_of(domain)
        parts.append(np.arange(len(domain)) != x if places is None else np.abs(places - places[x]))
    return np.concatenate(parts, dtype=np.float64)


@lru_cache(maxsize=1024)
def places_of(domain: Domain) -> Floats | None:
    """Where each value lies from the lowest, at 0, to the highest, at 1. None if they have no order."""
    if not domain.ordered:
        return None
    numbers = np.array(list(domain), np.float64)
    return (numbers - numbers.min()) / (np.ptp(numbers) or 1.0)
