"""The four mediators of the hyper-graph paper (section 4.3), which propose a centre of the parties' bids."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hyperpact.model.domains import Domain
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.protocol.mediation.bidding import places_of
from hyperpact.protocol.mediation.mediator import Hearing, Mediator


class BundleMediator(Mediator):
    """Agents bid bundles, the mediator proposes, and agents accept or bid again until all accept."""

    default_rounds = 10

    def proposals(self, hearing: Hearing) -> Iterator[Point]:
        _, bundles = hearing.panel.bids()
        for round_ in range(1, hearing.rounds + 1):
            proposal = self.centre(bundles, hearing)
            yield proposal
            all_accept, bundles = hearing.panel.bids(proposal, round_ / hearing.rounds)
            if all_accept:
                return

    def centre(self, bundles: list[Point], hearing: Hearing) -> Point:
        shares = np.concatenate([self.shares(len(bundle), hearing.rng) for bundle in bundles])
        columns = zip(hearing.space.domains, np.concatenate(bundles).T, strict=True)
        return np.array([_middle(domain, column, shares) for domain, column in columns], np.int32)

    @abstractmethod
    def shares(self, count: int, rng: Generator) -> Floats:
        """How much each bid of a bundle counts, from the best down. They add up to 1."""


class Centroid(BundleMediator):
    """The centroid of the parties' best bids."""

    def shares(self, count: int, rng: Generator) -> Floats:
        return np.eye(count)[0]


class Neighbours(Centroid):
    """The centroid of a random neighbour of each party's best bid."""

    def centre(self, bundles: list[Point], hearing: Hearing) -> Point:
        bids = np.array([bundle[0] for bundle in bundles])
        for domain, column in zip(hearing.space.domains, bids.T, strict=True):
            steps = hearing.rng.integers(-1, 2, len(column))
            if (places := places_of(domain)) is not None:
                rising = np.argsort(places)
                column[:] = rising[np.clip(np.argsort(rising)[column] + steps, 0, len(domain) - 1)]
        return super().centre(list(bids[:, None]), hearing)


class HullCentroid(BundleMediator):
    """The centroid of the centroids of the parties' bundles."""

    def shares(self, count: int, rng: Generator) -> Floats:
        return np.full(count, 1 / count)


class HullRandom(BundleMediator):
    """The centroid of a random point in the convex hull of each party's bundle."""

    def shares(self, count: int, rng: Generator) -> Floats:
        """Equation 11 on the bundle as a simplex: go from its centre to a random facet, and recurse."""
        shares, left, corners = np.zeros(count), 1.0, rng.permutation(count)
        for size in range(count, 0, -1):
            kept = left * rng.random() if size > 1 else left
            shares[corners[:size]] += kept / size
            left -= kept
        return shares


def _middle(domain: Domain, positions: Point, shares: Floats) -> int:
    """The value nearest the mean, or the mode if values have no order. Ties go to the one listed first."""
    places = places_of(domain)
    if places is None:
        return int(np.bincount(positions, shares).round(9).argmax())
    return int(np.abs(places - np.average(places[positions], weights=shares)).round(12).argmin())
