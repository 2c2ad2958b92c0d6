import json
from dataclasses import replace

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.model.graph import joined
from hyperpact.protocol.mediation.mediators import max_sum
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.solver import search

WELFARE = {
    "sum": lambda utilities, _: utilities.sum(axis=1),
    "nash": lambda utilities, floors: (utilities - floors).prod(axis=1) ** (1 / len(floors)),
    "min": lambda utilities, _: utilities.min(axis=1),
}


def listed(parties):
    sizes = parties[0].space.sizes
    points = np.indices(sizes).reshape(len(sizes), -1).T
    return np.column_stack([party.utilities(points) for party in parties])


def capped_parties(count, rng):
    """With penalties, and with caps below their best values."""
    parties = []
    for party in hp.generate(5, 15, 3, party_count=count, values=8, seed=count).parties.values():
        graph = replace(party.graph, height=party.graph.height * rng.choice([1, 1, -1], len(party.graph)))
        top = np.interp(rng.uniform(0.7, 1), (0, 1), hp.Party(party.name, party.space, graph).scale[:2])
        parties.append(hp.Party(party.name, party.space, graph, max_value=top, cap=True))
    return parties


def demanding(parties, reservations):
    for party, reservation in zip(parties, reservations, strict=True):
        party.reservation = reservation
    return hp.Scenario("test", parties)


@pytest.mark.parametrize("count", [2, 5, 20])
@pytest.mark.parametrize("objective", WELFARE)
def test_reaches_the_optimum_under_caps_and_reservation_values(objective, count):
    rng = np.random.default_rng(count)
    parties = capped_parties(count, rng)
    utilities = listed(parties)
    floors = 0.9 * utilities[(utilities @ rng.dirichlet(np.ones(count))).argmax()]
    best = WELFARE[objective](utilities[(utilities >= floors).all(axis=1)], floors).max()

    result = hp.mediate(demanding(parties, floors), objective=objective)

    assert result.welfare == pytest.approx(best, rel=1e-3)
    assert result.utilities == {party.name: party.utility(result.contract) for party in parties}
    assert all(result.utilities[party.name] >= party.reservation for party in parties)


def test_finds_a_deal_that_leaves_nothing_to_spare_in_a_large_space():
    parties = list(hp.generate(20, 40, 4, party_count=4, seed=1).parties.values())
    point = search(lay_out(joined([party.graph.scaled(k + 1) for k, party in enumerate(parties)]))).point
    floors = [party.utilities(point[None])[0] for party in parties]
    assert hp.mediate(demanding(parties, floors)).ending == "agreement"


def test_when_search_finds_no_deal_a_vote_on_all_finds_the_best(monkeypatch):
    parties = list(hp.generate(5, 15, 3, party_count=4).parties.values())
    utilities = listed(parties)
    floors = 0.97 * utilities[utilities.min(axis=1).argmax()]
    first = np.zeros((1, 5), np.int32), utilities[:1]
    monkeypatch.setattr(max_sum, "pass_messages", lambda hearing: [first])
    monkeypatch.setattr(max_sum, "search_locally", lambda hearing, elite: [])

    result = hp.mediate(demanding(parties, floors))

    assert (result.utilities_by_round[0] < floors).any()
    assert result.welfare == pytest.approx(utilities[(utilities >= floors).all(axis=1)].sum(axis=1).max())


def test_matches_a_search_with_all_constraints_disclosed():
    scenario = hp.generate(10, 50, 5, party_count=100, seed=7)
    parties = scenario.parties.values()
    best = search(lay_out(joined([party.graph.scaled(1 / party.span) for party in parties]))).point
    assert hp.mediate(scenario).welfare >= 0.999 * sum(party.utilities(best[None])[0] for party in parties)


@pytest.mark.parametrize("objective", ["sum", "nash"])
def test_weights_move_the_deal(objective):
    scenario = hp.generate(4, 12, 3, party_count=2, seed=3)
    utilities = listed(list(scenario.parties.values()))
    scores = utilities @ [6, 1] if objective == "sum" else (utilities ** [6 / 7, 1 / 7]).prod(axis=1)
    result = hp.mediate(scenario, objective=objective, weights={"p1": 6})
    assert result.welfare == pytest.approx(scores.max())
    assert result.utilities["p1"] > hp.mediate(scenario, objective=objective).utilities["p1"]


def test_reaches_the_proved_best_sums_of_the_corpus(corpus):
    optima = json.loads((corpus / "reference" / "nonlinear-optima.json").read_text())
    for folder, known in optima.items():
        best = sum(known["max_welfare"]["utilities"])
        assert hp.mediate(hp.load(corpus / folder)).welfare == pytest.approx(best), folder
