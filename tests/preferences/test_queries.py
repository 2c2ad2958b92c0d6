import itertools

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.preferences.queries import ListedQueries, SearchedQueries
from tests.enumeration import random_party, true_values


@pytest.fixture(params=itertools.product([ListedQueries, SearchedQueries], range(4)))
def case(request):
    """A party, its queries, and its utilities with one axis per issue."""
    kind, seed = request.param
    party, described = random_party(seed, issues=6, constraints=20)
    values = true_values(party.space, described)
    low = min(0, values.min())
    return party, kind(party), (values - low) / (values.max() - low)


def test_utilities_are_normalised(case):
    party, _, utilities = case
    points = np.argwhere(np.ones(utilities.shape))
    assert party.utilities(points) == pytest.approx(utilities.ravel())


def test_the_best_with_and_without_fixed_issues(case):
    party, queries, utilities = case
    assert party.utility(queries.best()) == pytest.approx(1)
    best = queries.best({"x0": party.space["x0"][1]})
    assert best.positions[0] == 1
    assert party.utility(best) == pytest.approx(utilities[1].max())


def test_samples_lie_in_their_band(case):
    party, queries, utilities = case
    low, high = np.quantile(utilities, [0.7, 0.9])
    points = queries.sample_points(low, high, 50, np.random.default_rng(0))
    assert len(np.unique(points, axis=0)) > 10
    assert all(low - 1e-9 <= utilities[tuple(point)] <= high + 1e-9 for point in points)
    assert queries.sample(1.1, 1.2, np.random.default_rng(0)) is None
    assert party.utility(queries.just_above(low, np.random.default_rng(0))) >= low


def test_the_best_by_another_score_keeps_the_level(case):
    party, queries, utilities = case
    scores = [np.random.default_rng(size).random(size) for size in party.space.sizes]
    totals, level = sum(np.meshgrid(*scores, indexing="ij")), np.quantile(utilities, 0.9) - 1e-9
    chosen = queries.best_by(np.concatenate(scores), level).positions
    assert utilities[chosen] >= level
    assert totals[chosen] >= 0.9 * totals[utilities >= level].max()


def test_the_ranking_has_each_contract_once(case):
    party, queries, utilities = case
    ranked = list(queries.ranked())
    assert len(set(ranked)) == len(ranked) == utilities.size
    assert party.utility(ranked[1]) == pytest.approx(np.sort(utilities, axis=None)[-2])


def test_a_space_of_10_to_the_50_is_not_listed():
    party = hp.generate(50, 100, 5).party("p1")
    assert 0.8 <= party.utility(party.queries.sample(0.8, 0.85, np.random.default_rng(0))) <= 0.85
