from pathlib import Path

import numpy as np
import pytest

import hyperpact as hp
from tests.enumeration import all_contracts

SPLIT = Path(__file__).parents[1] / "cases" / "split.yaml"


@pytest.mark.parametrize("seed", range(4))
def test_a_price_is_split_down_the_middle(seed):
    assert hp.mediate(SPLIT, seed=seed).contract == {"price": 100}


def test_the_named_points_split_it_too():
    front = hp.frontier(SPLIT)
    assert front.max_welfare.contract == front.nash.contract == front.kalai.contract == {"price": 100}


def test_a_wide_issue_is_split_exactly():
    space = hp.Space({"cents": range(100_001)})
    parties = [
        hp.Party(name, space, [hp.Plane(0, {"cents": slope})]) for name, slope in (("a", 1), ("b", -3))
    ]
    assert hp.mediate(hp.Scenario("wide", parties)).contract == {"cents": 50_000}


@pytest.mark.parametrize("heirs", ["ab", "abc"])
def test_items_that_all_value_alike_are_divided_most_evenly(heirs, seeds=range(6)):
    for seed in seeds:
        worths = np.random.default_rng(seed).integers(1, 30, 7).tolist()
        space = hp.Space({f"item{k}": list(heirs) for k in range(len(worths))})
        parties = [
            hp.Party(
                heir, space, [hp.Cube(worth, {item: heir}) for item, worth in zip(space, worths, strict=True)]
            )
            for heir in heirs
        ]
        everything = np.column_stack([party.utilities(all_contracts(space)) for party in parties])
        evenest = max(np.sort(everything).round(9).tolist())
        scenario = hp.Scenario("estate", parties)
        for result in hp.mediate(scenario, seed=seed), hp.frontier(scenario).max_welfare:
            assert sorted(result.utilities.values()) == pytest.approx(evenest), seed


def test_a_division_that_takes_three_changes_at_once_is_found():
    for seed in range(52_000, 52_020):
        worths = np.random.default_rng(seed).integers(1, 100, 11)
        space = hp.Space({f"item{k}": range(3) for k in range(len(worths))})
        parties = [
            hp.Party(
                str(heir),
                space,
                [hp.Cube(worth, {item: heir}) for item, worth in zip(space, worths.tolist(), strict=True)],
            )
            for heir in range(3)
        ]
        owners = np.indices(space.sizes).reshape(len(space), -1)
        fairest = np.min([worths @ (owners == heir) for heir in range(3)], axis=0).max() / worths.sum()
        assert min(hp.mediate(hp.Scenario("estate", parties)).utilities.values()) == pytest.approx(fairest), (
            seed
        )


def bargain(rng):
    """Three parties with two prices and some items between them, and a "never" each."""
    space = hp.Space({"ab": range(12), "bc": range(9), **{f"item{k}": range(3) for k in range(4)}})
    worths, parties = rng.integers(1, 30, 4).tolist(), []
    for p, slopes in enumerate([{"ab": 2}, {"ab": -2, "bc": 3}, {"bc": -3}]):
        items = [hp.Cube(worth, {f"item{k}": p}) for k, worth in enumerate(worths)]
        forbidden = {str(name): int(rng.integers(3)) for name in rng.choice(space.names, 2, replace=False)}
        never = hp.Cube(-(10.0 ** rng.choice([4, 9, 30, 100])), forbidden)
        parties.append(
            hp.Party("abc"[p], space, [hp.Plane(0, slopes), *items, never], min_value=-50, max_value=150)
        )
    return hp.Scenario("bargain", parties)


@pytest.mark.parametrize("seed", range(5))
def test_every_objective_breaks_ties_beside_huge_penalties(seed):
    scenario = bargain(np.random.default_rng(seed))
    points = np.indices(scenario.space.sizes).reshape(len(scenario.space), -1).T
    everything = np.column_stack([party.utilities(points) for party in scenario.parties.values()])
    deals, front = everything[(everything >= 0).all(axis=1)], hp.frontier(scenario)
    named = {"sum": [front.max_welfare], "nash": [front.nash], "min": []}
    for objective, total in ("sum", np.sum), ("nash", np.prod), ("min", np.min):
        welfare = total(deals, axis=1)
        evenest = max(np.sort(deals[welfare > welfare.max() - 1e-12]).round(9).tolist())
        for result in hp.mediate(scenario, objective=objective, seed=seed), *named[objective]:
            assert sorted(result.utilities.values()) == pytest.approx(evenest), objective
