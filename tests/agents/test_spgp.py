import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

import hyperpact as hp
from hyperpact.agents.opponent_models.issue_weights import learn_weights
from hyperpact.agents.spgp import SPGP
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord

SPACE = hp.Space({"price": {"min": 0, "max": 100}})


def haggle(reservation=0.0, discount=1.0):
    """The seller's utility is the price, in hundredths."""
    rising, falling = ({price: abs(worst - price) for price in range(101)} for worst in (0, 100))
    seller = hp.Party(
        "seller", SPACE, [hp.Table("price", rising)], reservation=reservation, discount=discount
    )
    return hp.Scenario("haggle", [seller, hp.Party("buyer", SPACE, [hp.Table("price", falling)])])


class Scripted(hp.Strategy):
    def __init__(self, price_at):
        self.price_at = price_at

    def act(self, view):
        return hp.Offer({"price": round(self.price_at(view.time))})


def against(price_at, scenario, strategy="spgp"):
    return hp.negotiate(scenario, {"seller": strategy, "buyer": lambda: Scripted(price_at)})


def test_it_waits_for_a_conceder_and_forecasts_its_offers():
    result = against(lambda time: 10 + 60 * time, haggle())

    (forecast,) = result.notes["seller"]["forecasts"]
    assert result.time > 0.9 and result.contract["price"] >= 65
    assert forecast["seat"] == 1
    assert forecast["mean"] == pytest.approx(0.1 + 0.6 * np.array(forecast["time"]), abs=0.01)


def test_its_forecast_follows_a_curve_that_no_straight_line_can():
    def price_at(time):
        return 30 + 15 * np.sin(9 * time)

    (forecast,) = against(price_at, haggle(reservation=0.6)).notes["seller"]["forecasts"]
    assert forecast["mean"] == pytest.approx(price_at(np.array(forecast["time"])) / 100, abs=0.03)


def test_its_turning_point_is_where_the_discounted_forecast_peaks():
    # (0.1 + 0.6 t) × 0.2^t peaks at t = 1 / ln 5 - 1 / 6.
    course = against(lambda time: 10 + 60 * time, haggle(discount=0.2)).notes["seller"]["course"]
    assert course["turning_point"][25] == pytest.approx(1 / np.log(5) - 1 / 6, abs=0.04)


def test_its_target_falls_to_the_best_offer_by_the_turning_point_and_then_to_the_reservation_value():
    view = hp.View(haggle(reservation=0.2).parties["seller"], 0, 2, (None, 60.0), seed=0)
    agent = SPGP()
    agent.set_up(view)
    agent.opponents.best[0], agent.turning_point = 0.6, 0.8

    for view.time, expected in (0, 1), (0.4, 0.9), (0.8, 0.6), (0.9, 0.3), (1, 0.2):
        assert agent.target(view) == pytest.approx(expected)


@pytest.mark.parametrize(("discount", "ending"), [(0.5, "walk-away"), (0.9, "deadline"), (1.0, "deadline")])
def test_it_leaves_a_hopeless_negotiation_only_if_waiting_costs_much(discount, ending):
    assert against(lambda time: 10, haggle(reservation=0.5, discount=discount)).ending == ending


def test_it_accepts_what_it_has_proposed_even_below_its_target():
    view = hp.View(haggle().parties["seller"], 0, 2, (180, None), seed=0)
    agent = SPGP()
    agent.set_up(view)
    view.advance([MoveRecord(1, 1, 0.01, CheckedMove("offer", (30,)))], 1, 0.01)
    assert isinstance(agent.act(view), hp.Offer)
    agent.proposed.add(view.offer)
    assert agent.act(view) == hp.Accept()


def test_its_greedy_bid_gives_up_the_issue_that_the_opponent_insists_on():
    space = hp.Space({"a": [0, 1], "b": [0, 1]})
    own = hp.Party("own", space, [hp.Table(issue, {0: 0, 1: 1}) for issue in space])
    view = hp.View(own, 0, 2, (180, None), seed=0)
    agent = SPGP(epsilon=0)
    agent.set_up(view)
    for round in range(1, 31):
        offer = CheckedMove("offer", (0, int(round % 3 > 0)))
        view.advance([MoveRecord(1, round, round / 181, offer)], round, round / 181)
        agent.act(view)

    assert agent._bid(view, 0.5) == {"a": 0, "b": 1}


@pytest.mark.parametrize("seed", range(5))
def test_learnt_weights_are_about_as_good_as_a_general_optimiser_finds(seed):
    rng = np.random.default_rng(seed)
    valuations = rng.random((60, 5))
    middle = valuations @ rng.dirichlet(np.ones(5)) + rng.normal(0, 0.05, 60)

    def loss(weights):
        errors = np.abs(valuations @ weights - middle)
        return (errors + np.sqrt(np.maximum(errors - 0.1, 0))).sum()

    on_simplex = {"bounds": [(0, 1)] * 5, "constraints": {"type": "eq", "fun": lambda w: w.sum() - 1}}
    weights = learn_weights(valuations, middle - 0.1, middle + 0.1, 1.0)

    assert weights.sum() == pytest.approx(1) and weights.min() >= 0
    assert loss(weights) <= 1.1 * minimize(loss, np.full(5, 0.2), **on_simplex).fun


@pytest.mark.parametrize(
    "setting",
    [
        "epsilon=1",
        "intervals=10",
        "pseudo_inputs=1",
        "floor='worst'",
        "pool='min'",
        "welfare='min'",
        "concession=(9,20)",
    ],
)
def test_a_parameter_changes_the_play(setting):
    scenario = hp.generate(4, 12, 1, party_count=3, values=5, seed=3)
    plain, changed = (
        hp.negotiate(scenario, strategy=name, rounds=60) for name in ("spgp", f"spgp({setting})")
    )
    assert changed.error is None
    assert (list(changed.trace), changed.notes) != (list(plain.trace), plain.notes)


@pytest.mark.parametrize("setting", ["epsilon=2", "intervals=1", "concession=3", "pool='max'", "trust=-1"])
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(hp.InputError, match=f": .*{setting.split('=')[0]}"):
        hp.negotiate(haggle(), strategy=f"spgp({setting})")


def test_many_seats_without_reservation_values_agree():
    scenario = hp.generate(6, 8, 2, party_count=9, seed=1)
    assert hp.negotiate(scenario, strategy="spgp", rounds=12).ending == "agreement"


def test_three_agree_on_the_tram(corpus):
    tram = hp.load(corpus / "genius-anac2015/group6-tram")
    for numbers in itertools.product((1, 2), (4, 5), (7,)):
        parties = [f"Tram_Profile{number}" for number in numbers]
        assert hp.negotiate(tram, strategy="spgp", parties=parties).ending == "agreement"
