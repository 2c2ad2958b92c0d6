import itertools

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.search.value_function import ValueFunction
from tests.enumeration import random_party, true_values


@pytest.fixture(params=["listed", "searched"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(ValueFunction, "is_listable", request.param == "listed")


def test_a_bundle_is_the_best_contracts_in_order(either_way):
    for seed in range(10):
        party, described = random_party(seed, issues=7, constraints=20)
        solution = hp.solve(party, top=8)
        best = np.sort(true_values(party.space, described), axis=None)[::-1][:8]
        assert [bid.value for bid in solution.bundle] == pytest.approx(best)
        assert len({tuple(bid.contract.values()) for bid in solution.bundle}) == 8
        assert solution.contract == solution.bundle[0].contract


def test_a_bundle_stops_at_the_reservation_value(either_way):
    described = [hp.Table("a", {0: 1, 1: 6, 2: 8}), hp.Table("b", {1: 2})]
    party = hp.Party("p", hp.Space({"a": range(3), "b": range(2)}), described, reservation=0.7)
    assert [bid.value for bid in hp.solve(party, top=100).bundle] == [10, 8, 8]


def test_contracts_are_kept_apart(either_way):
    for seed in range(10):
        party, described = random_party(seed, issues=7, constraints=20)
        solution = hp.solve(party, top=3, apart=4)
        points = [party.space.contract(bid.contract).point for bid in solution.bundle]
        assert len(points) == 3
        assert all((one != other).sum() >= 4 for one, other in itertools.combinations(points, 2))
        values = true_values(party.space, described)
        far = sum(axis != x for axis, x in zip(np.indices(values.shape), points[0], strict=True)) >= 4
        assert solution.bundle[1].value >= values[far].max() - 0.03 * np.ptp(values)


@pytest.mark.parametrize("apart", [2, 3, 4])
def test_a_listed_bundle_takes_each_best_contract_that_is_far_enough(apart):
    party, expected = hp.generate(4, 20, 3, values=4).party("p1"), []
    for contract in party.queries.ranked():
        if all((contract.point != other.point).sum() >= apart for other in expected):
            expected.append(contract)
    for top in (3, 1000):
        bundle = hp.solve(party, top=top, apart=apart).bundle
        assert [bid.contract for bid in bundle] == [dict(contract) for contract in expected[:top]]
