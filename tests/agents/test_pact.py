import itertools

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.agents.pact.acceptance import AcceptanceModel, ResponseHistory, log_odds
from hyperpact.agents.pact.strategy import Pact
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord, Turn
from hyperpact.protocol.negotiation.seats import local_seat
from hyperpact.protocol.negotiation.session import Deadline
from tests.agents.test_spgp import against, haggle


def additive(seed, seats, **options):
    space, rng = hp.Space({name: list("vwxyz") for name in "abcd"}), np.random.default_rng(seed)
    tables = [[hp.Table(name, rng.random(5) * rng.random()) for name in space] for _ in range(seats)]
    return hp.Scenario("additive", [hp.Party(f"p{k}", space, t, **options) for k, t in enumerate(tables)])


def pie(**options):
    space = hp.Space({"share": range(11)})
    planes = {"a": hp.Plane(0, {"share": 1}), "b": hp.Plane(10, {"share": -1})}
    return hp.Scenario("pie", [hp.Party(name, space, [plane], **options) for name, plane in planes.items()])


class Hardliner(hp.Strategy):
    def act(self, view):
        if view.offer is not None and view.party.utility(view.offer) >= 0.8:
            return hp.Accept()
        return hp.Offer(view.party.queries.sample(0.8, 1, view.rng))


def test_against_itself_it_comes_near_the_best_welfare():
    every, shares = np.array(list(itertools.product(range(5), repeat=4))), []
    for seed in range(6):
        scenario = additive(seed, 3)
        best = sum(party.utilities(every) for party in scenario.parties.values()).max()
        shares.append(sum(hp.negotiate(scenario, rounds=100, seed=seed).payoffs.values()) / best)
    assert np.mean(shares) > 0.95


@pytest.mark.parametrize("seat", "ab")
def test_it_waits_for_a_conceder_and_settles_with_a_hardliner(seat):
    assert hp.negotiate(pie(), {seat: "pact"}, strategy="linear", rounds=60).payoffs[seat] >= 0.8
    assert hp.negotiate(pie(), {seat: "pact"}, strategy=Hardliner, rounds=60).payoffs[seat] >= 0.1


@pytest.mark.parametrize("discount", [0.7, 0.9])
def test_the_forecast_keeps_it_waiting_for_one_who_concedes_but_never_accepts(discount):
    # The offers are worth (0.1 + 0.85 t) × discount^t, which is greatest at the deadline.
    result = against(lambda time: 10 + 85 * time, haggle(discount=discount), "pact")
    assert result.payoffs["seller"] == pytest.approx(0.95 * discount, abs=0.03)


def test_it_finds_the_only_deal_that_meets_both_reservation_values():
    assert hp.negotiate(pie(reservation=0.5)).contract == {"share": 5}


def test_a_discount_hurries_it():
    patient, hurried = (hp.negotiate(additive(0, 2, discount=discount)) for discount in (1, 0.3))
    assert hurried.ending == "agreement"
    assert hurried.time < 0.5 < patient.time


def test_it_leaves_early_when_waiting_cannot_pay():
    result = hp.negotiate(pie(reservation=0.7, discount=0.5), {"a": "pact", "b": Hardliner})
    assert result.ending == "walk-away"
    assert result.payoffs["a"] > 0.6  # Staying to the end pays 0.35.


def test_it_leaves_when_its_only_deal_is_one_that_the_other_cannot_afford():
    space = hp.Space({"winner": ["a", "nobody", "b"]})
    wins = {name: [hp.Table("winner", {name: 1, "nobody": 0.3})] for name in "ab"}
    parties = [hp.Party(name, space, wins[name], reservation=0.5, discount=0.5) for name in wins]
    assert min(hp.negotiate(hp.Scenario("duel", parties)).payoffs.values()) > 0.48


def test_in_real_time_it_holds_out_to_the_last_rounds_and_still_closes():
    # The clock is made up, so that the machine's speed has no say: a thousand rounds in a second.
    seat = local_seat(Pact, pie().parties["a"], (0, 2), Deadline(None, 1.0), seed=0)
    seat.start(None)
    records = []
    for round in range(1, 1000):
        move = seat.act(records, round, round / 1000, None)
        if move.kind == "accept":
            break
        records = [
            MoveRecord(k, round, round / 1000, m) for k, m in enumerate([move, CheckedMove("offer", (3,))])
        ]
    assert move.kind == "accept"
    assert round > 990


def test_the_model_ranks_what_was_backed_over_the_unknown_over_what_was_refused():
    space = additive(0, 2).space
    backed, unknown, refused = (hp.Contract(space, (0, 0, 0, x)) for x in range(3))
    history = ResponseHistory(space, 2)
    history.add(Turn(1, 1, 0.5, "offer", backed, refused))
    opponent, contracts = AcceptanceModel(history, 1, 0.6), (backed, unknown, refused)
    rows = np.array([history.rows.get(contract.positions, 0) for contract in contracts])
    odds = log_odds(opponent.features(opponent.scores(np.array([c.point for c in contracts])), rows))
    assert odds[0] > odds[1] > odds[2]
