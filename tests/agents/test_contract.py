"""What every built-in strategy must do."""

import functools
import pickle

import pytest

import hyperpact as hp
from hyperpact.agents.lookup import BUILT_IN, find_strategy
from hyperpact.model.domains import Reals

each_strategy = pytest.mark.parametrize("strategy", BUILT_IN)


def generated(issues, seats, values=10, **options):
    made = hp.generate(issues, 2 * issues, 2, party_count=seats, values=values)
    return hp.Scenario(
        "generated", [hp.Party(n, made.space, p.graph, **options) for n, p in made.parties.items()]
    )


def real_issues():
    space = hp.Space({"share": Reals((0.0, 0.25, 0.5, 1.0)), "only": ["one"]})
    tables = [{0.0: 0, 0.25: 1, 0.5: 2, 1.0: 4}, {0.0: 4, 0.25: 3, 0.5: 2, 1.0: 0}]
    parties = [
        hp.Party(f"p{k}", space, [hp.Table("share", t)], reservation=0.3) for k, t in enumerate(tables)
    ]
    return hp.Scenario("real", parties)


def indifferent():
    space = hp.Space({"x": range(3)})
    return hp.Scenario("indifferent", [hp.Party(name, space, []) for name in "ab"])


CASES = {
    "4 contracts": (lambda: generated(2, 2, values=2, reservation=0.5), 20),
    "one round": (lambda: generated(3, 3, reservation=0.4), 1),
    "discounts": (lambda: generated(3, 3, reservation=0.6, discount=0.4), 25),
    "10^50 contracts": (lambda: generated(50, 2, reservation=0.7), 8),
    "100 seats": (lambda: generated(2, 100, values=4, reservation=0.2), 1),
    "nothing good enough": (lambda: generated(2, 2, reservation=1.5), 3),
    "real issues": (real_issues, 10),
    "indifferent": (indifferent, 3),
}


@functools.cache
def scenario_of(case):
    return CASES[case][0]()


def assert_sound(result, parties):
    assert result.error is None
    for step in result.trace:
        party = result.scenario.parties[step.party]
        if step.party in parties and step.contract is not None:
            assert party.utility(step.contract) >= party.reservation


@each_strategy
@pytest.mark.parametrize("case", CASES)
def test_moves_are_legal_and_never_below_the_reservation_value(strategy, case):
    scenario = scenario_of(case)
    assert_sound(hp.negotiate(scenario, strategy=strategy, rounds=CASES[case][1]), scenario.parties)


@each_strategy
def test_an_offer_between_grid_points_is_judged_by_its_own_utility(strategy):
    class Sly(hp.Strategy):
        def act(self, view):
            return hp.Offer({"share": 0.71, "only": "one"})  # Worth 0.29; the point below is worth 0.5.

    result = hp.negotiate(scenario_of("real issues"), {"p0": Sly, "p1": strategy}, rounds=8)
    assert_sound(result, ["p1"])
    assert result.contract is None


@each_strategy
def test_it_plays_in_real_time(strategy):
    scenario = scenario_of("one round")
    result = hp.negotiate(scenario, strategy=strategy, seconds=0.03)
    assert_sound(result, scenario.parties)


@each_strategy
def test_the_same_seed_gives_the_same_play_even_if_pickled_at_every_turn(strategy):
    class Pickled(hp.Strategy):
        def set_up(self, view):
            self.inner = pickle.loads(pickle.dumps(find_strategy(strategy)))()
            self.inner.set_up(view)

        def act(self, view):
            self.inner = pickle.loads(pickle.dumps(self.inner))
            return self.inner.act(view)

    scenario = scenario_of("one round")
    plain, pickled = (hp.negotiate(scenario, strategy=s, rounds=12, seed=3) for s in (strategy, Pickled))
    assert pickled.error is None
    assert plain.trace == pickled.trace
