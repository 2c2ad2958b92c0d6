"""How an agent bids in the hyper-graph paper's protocol."""

from functools import lru_cache

import numpy as np

from hyperpact.model.domains import Domain
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point, Space
from hyperpact.preferences.bundles import bundle
from hyperpact.preferences.party import Party
from hyperpact.protocol.mediation.nearby import values_nearby

BUNDLE_SIZE = 5


def opening_bids(party: Party) -> Point:
    """The best few contracts. A party that can accept none still bids its best."""
    return np.array([bid.point for bid in bundle(party, BUNDLE_SIZE)] or [party.optimum.point])


def conceded(party: Party, bids: Point, proposal: Point, aspiration: float) -> Point:
    """Each bid moves towards the proposal, by the changes that cost least for the way gone, while it can."""
    space, bids, rows = party.space, bids.copy(), np.arange(len(bids))
    distances, issue_of = _distances(space, proposal), np.repeat(np.arange(len(space)), space.sizes)
    for _ in range(2 * len(space)):
        values, gains = values_nearby(party.layout, bids, 1.0)
        closer = distances[space.starts[:-1] + bids][:, issue_of] - distances
        allowed = (closer > 0) & (party.capped(values[:, None] + gains) >= aspiration)
        if not allowed.any():
            break
        # The longest step on the cheapest issue, or a wide issue would take a step for each value.
        rates = np.divide(gains, closer, out=np.full(gains.shape, -np.inf), where=allowed)
        issues = issue_of[rates.argmax(axis=1)]
        steps = np.where(allowed & (issue_of == issues[:, None]), closer, 0.0).argmax(axis=1)
        moving = rows[allowed.any(axis=1)]
        bids[moving, issues[moving]] = (steps - space.starts[issues])[moving]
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
