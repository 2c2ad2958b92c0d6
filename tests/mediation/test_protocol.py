import numpy as np
import pytest

import hyperpact as hp
from hyperpact.protocol.mediation.agent import Agent
from hyperpact.protocol.mediation.mediators import MEDIATORS
from hyperpact.protocol.mediation.mediators.centroids import HullRandom
from hyperpact.protocol.mediation.mediators.max_sum import MaxSum
from hyperpact.protocol.mediation.panel import LocalPanel, Panel
from hyperpact.protocol.mediation.session import MediationSetup, run_mediation
from hyperpact.protocol.wire import decode, encode
from hyperpact.user_code.importing import locate

SPACE = hp.Space({"price": range(11), "colour": ["red", "green", "blue"]})

each_mediator = pytest.mark.parametrize("mediator", MEDIATORS)


def haggling(reservation):
    buyer = hp.Party("buyer", SPACE, [hp.Plane(10, {"price": -1})], reservation=reservation)
    seller = hp.Party("seller", SPACE, [hp.Plane(0, {"price": 1})], reservation=reservation)
    return hp.Scenario("haggling", [buyer, seller])


def wanting(space, *contracts):
    return hp.Scenario(
        "wishes", [hp.Party(f"p{k}", space, [hp.Cube(1, wish)]) for k, wish in enumerate(contracts)]
    )


@each_mediator
def test_finds_the_only_acceptable_price(mediator):
    result = hp.mediate(haggling(0.5), mediator=mediator, rounds=50)
    assert (result.ending, result.contract["price"], result.short) == ("agreement", 5, {})
    assert result.payoffs == result.utilities == {"buyer": 0.5, "seller": 0.5}
    assert result.welfares == pytest.approx({"utilitarian": 1, "weighted": 1, "differential": -1})


@each_mediator
def test_no_deal_is_imposed(mediator):
    result = hp.mediate(haggling(0.6), mediator=mediator, rounds=50)
    assert (result.ending, result.contract, result.utilities, result.welfare) == ("deadline", *[None] * 3)
    assert result.payoffs == {"buyer": 0.6, "seller": 0.6}
    assert sum(result.short.values()) >= 0.2 - 1e-9


@each_mediator
@pytest.mark.parametrize("rounds", [1, 7])
def test_same_seed_same_proposals_within_the_rounds(mediator, rounds):
    scenario = hp.generate(8, 20, 3, party_count=3)
    first, second = (hp.mediate(scenario, mediator=mediator, rounds=rounds, seed=4) for _ in range(2))
    assert first.ending == "agreement"
    assert 1 <= first.rounds <= rounds
    assert np.array_equal(first.utilities_by_round, second.utilities_by_round)


@each_mediator
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("issues", [{"a": ["only"]}, {"a": ["only"], "b": range(3)}])
@pytest.mark.parametrize("reservation", [1, 1e100])
def test_indifferent_parties_and_tiny_spaces(mediator, issues, reservation):
    space = hp.Space(issues)
    parties = [hp.Party("none", space, [], reservation=reservation), hp.Party("flat", space, [hp.Cube(3)])]
    result = hp.mediate(hp.Scenario("tiny", parties), mediator=mediator, objective="nash", rounds=20)
    assert result.error is None
    assert result.utilities == ({"none": 1, "flat": 1} if reservation == 1 else None)
    assert list(result.short) == ([] if reservation == 1 else ["none"])


def test_a_centroid_is_the_mean_of_numbers_and_the_mode_of_labels():
    space = hp.Space({"size": [100, 1, 30, 2], "colour": ["red", "green", "blue"]})
    wishes = [{"size": size, "colour": colour} for size, colour in ((1, "red"), (2, "blue"), (100, "blue"))]
    result = hp.mediate(wanting(space, *wishes), mediator="centroid", rounds=1)
    assert result.contract == {"size": 30, "colour": "blue"}


def test_agents_bid_again_until_the_centroid_suits_a_demanding_one():
    scenario = haggling(0.0)
    scenario.parties["seller"].reservation = 0.7
    result = hp.mediate(scenario, mediator="centroid")
    assert result.contract["price"] >= 7
    assert result.utilities_by_round[0].tolist() == [0.5, 0.5]


def test_a_random_point_of_a_hull_lies_inside_it_and_favours_no_corner():
    rng = np.random.default_rng(0)
    shares = np.array([HullRandom().shares(4, rng) for _ in range(2000)])
    assert shares.min() >= 0
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares.mean(axis=0) == pytest.approx(0.25, abs=0.02)


def test_annealing_comes_near_the_best_sum():
    scenario = hp.generate(10, 50, 5, party_count=3)
    assert hp.mediate(scenario, mediator="anneal").welfare > 0.88 * hp.mediate(scenario).welfare


class Wire(Panel):
    """Lets only msgpack through, and keeps the answers."""

    def __init__(self, parties):
        self._panel, self.heard = LocalPanel([Agent(party) for party in parties]), []

    def ask(self, topic, *shared, each=None):
        shared, each = decode(encode((shared, each)))
        self.heard.append((topic, encode(self._panel.ask(topic, *shared, each=each))))
        return decode(self.heard[-1][1])


@each_mediator
def test_no_constraint_leaves_its_agent(mediator):
    """Two ways to write the same preferences give the mediator the same bytes."""
    box = {"price": {"min": 2, "max": 4}, "colour": "red"}
    whole = [hp.Cube(8, box), hp.Cube(4, {"colour": "blue"})]
    in_parts = [hp.Cube(16, box), *(hp.Cube(value, {"colour": "blue"}) for value in (3, 5))]
    heard = []
    for constraints in whole, in_parts:
        wire = Wire([hp.Party("secret", SPACE, constraints), haggling(0).parties["seller"]])
        factory = locate(MEDIATORS[mediator]).load()
        assert (
            run_mediation(
                wire, MediationSetup(SPACE, ("secret", "seller"), factory, "sum", None, 20, 0)
            ).error
            is None
        )
        heard.append(wire.heard)
    assert heard[0] == heard[1]


def test_a_network_takes_the_place_of_messages():
    wire, asked = Wire(haggling(0.5).parties.values()), []

    def network(weights):
        asked.append(weights)
        return np.array([[10, 0], [9, 1]], np.int32)

    record = run_mediation(
        wire, MediationSetup(SPACE, ("buyer", "seller"), MaxSum, "sum", None, None, 0), network
    )
    assert record.proposals[record.agreed][0] == 5
    assert "message" not in dict(wire.heard)
    assert asked[-1][0] > asked[-1][1]
