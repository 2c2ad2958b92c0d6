"""Values, bounds, proofs and fronts for any mix of magnitudes, against exact arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.search import value_function
from tests.enumeration import all_contracts, pays, random_constraint, random_space

pytestmark = pytest.mark.filterwarnings("ignore::hyperpact.InputWarning")

SMALL = ("cube", "penalty", "unless", "falling plane", "table")


def mixed(rng, space, signs):
    """Small payments, and huge ones of which some are equal, so that they tie or cancel."""

    def drawn(kinds):
        scope = rng.choice(space.names, rng.integers(1, 4), replace=False).tolist()
        return random_constraint(rng, space, scope, rng.choice(kinds))

    described = [drawn(SMALL) for _ in range(6)]
    sizes = 10.0 ** rng.choice([4, 6, 9, 12, 15, 18, 30, 99], 2)
    for _ in range(rng.integers(1, 6)):
        huge, one = rng.choice(signs) * rng.choice(sizes), drawn(("cube", "unless", "table"))
        if isinstance(one, hp.Table):
            described.append(
                replace(one, values=np.where(rng.random(one.values.shape) < 0.3, huge, one.values))
            )
        else:
            described.append(replace(one, value=huge))
    return described


def exact_values(space, described):
    return [math.fsum(pays(one, space, contract) for one in described) for contract in all_contracts(space)]


def is_same(value, exact):
    return abs(value - exact) <= 1e-9 + 2 * math.ulp(exact)


@pytest.mark.parametrize("signs", [[-1], [-1, 1]], ids=["penalties", "cancelling"])
@pytest.mark.parametrize("listed", [True, False], ids=["listed", "searched"])
def test_values_bounds_and_proofs(signs, listed, monkeypatch, seeds=range(40)):
    if not listed:
        monkeypatch.setattr(value_function, "MAX_LISTED_CONTRACTS", 0)
    proofs = 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        space = random_space(rng, 5, most_values=3)
        described = mixed(rng, space, signs)
        party, values = hp.Party("p", space, described), exact_values(space, described)
        assert all(map(is_same, map(party.value, all_contracts(space)), values)), seed
        for settings in {}, {"prove": True}, {"seconds": 1e-6}, {"method": "anneal"}:
            solution = hp.solve(party, **settings)
            assert solution.value == party.value(solution.contract)
            assert solution.bound >= max(values) or is_same(solution.bound, max(values)), seed
            assert not solution.proved or is_same(solution.value, max(values)), seed
        proofs += hp.solve(party, prove=True).proved
    assert proofs >= len(seeds) * (1 if listed else 0.4)


@pytest.mark.parametrize("penalty", [-1e9, -1e18, -1e100])
@pytest.mark.parametrize("written", ["when", "unless", "table"])
def test_a_long_chain_of_penalties_is_solved_and_proved(penalty, written):
    rng, count = np.random.default_rng(0), 60
    space, points = hp.Space({f"x{k}": range(2) for k in range(count)}), rng.random((count, 2)) / 1000
    described = [hp.Table([name], row) for name, row in zip(space, points, strict=True)]
    for k in range(count):  # A ring, in which no two neighbours may both be 1.
        pair = [space.names[k], space.names[k - 1]]
        if written == "table":
            described.append(hp.Table(pair, np.array([[0, 0], [0, penalty]])))
        elif written == "when":
            described.append(hp.Cube(penalty, dict.fromkeys(pair, 1)))
        else:
            described += [hp.Cube(penalty), hp.Cube(-penalty, unless=dict.fromkeys(pair, 1))]

    def best_of_path(gains):
        with_last = without = 0.0
        for gain in gains:
            with_last, without = without + gain, max(with_last, without)
        return max(with_last, without)

    gains = points[:, 1] - points[:, 0]
    optimum = points[:, 0].sum() + max(best_of_path(gains[1:]), gains[0] + best_of_path(gains[2:-1]))
    solution = hp.solve(hp.Party("p", space, described), prove=True)
    assert solution.proved
    assert solution.value == pytest.approx(optimum, abs=1e-14)


def test_a_huge_number_from_a_message_gives_no_false_proof():
    class Apart(hp.Constraint):
        scope = ("a", "b")

        def value(self, a, b):
            return -1e18 * (a == b) - 1e18 * (a == 2)

        def message(self, incoming):
            table = np.array([[self.value(a, b) for b in range(3)] for a in range(3)])
            return [(table + incoming[1]).max(axis=1), (table.T + incoming[0]).max(axis=1)]

    space = hp.Space({"a": range(3), "b": range(3)})
    described = [Apart(), hp.Table("a", {0: 0.048, 1: 0.047}), hp.Table("b", {0: 0.096, 1: 0.09})]
    solution = hp.solve(hp.Party("p", space, described, min_value=0))
    assert solution.bound >= 0.143
    assert not solution.proved


@pytest.mark.parametrize("scale", [{}, {"min_value": -500, "max_value": 500}], ids=["default", "given"])
@pytest.mark.parametrize("signs", [[-1], [-1, 1]], ids=["penalties", "cancelling"])
def test_an_exact_front_has_every_unbeaten_point_and_no_other(signs, scale, seeds=range(25)):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        space = random_space(rng, 5, most_values=3)
        parties = [hp.Party(name, space, mixed(rng, space, signs), **scale) for name in "ab"]
        everything = np.column_stack([party.utilities(all_contracts(space)) for party in parties])
        result = hp.frontier(hp.Scenario("mixed", parties))
        front = np.array([list(point.utilities.values()) for point in result.points])
        assert result.exact
        gains, noise = everything[:, None] - front, 1e-10 + 1e-15 * np.abs(front)
        assert not ((gains >= 0).all(axis=2) & (gains > noise).any(axis=2)).any(), seed
        assert (gains <= noise).all(axis=2).any(axis=1).all(), seed
