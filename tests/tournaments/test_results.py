import csv
import random

import numpy as np
import pytest

import hyperpact as hp


def read_csv(folder):
    hp.open_tournament(folder, csv=folder / "sessions.csv")
    with (folder / "sessions.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Fickle(hp.Strategy):
    def act(self, view):
        if view.offer is not None and random.random() < 0.3:
            return hp.Accept()
        return hp.Offer(view.party.queries.just_above(random.random(), view.rng))


class Leaver(hp.Strategy):
    def act(self, view):
        return hp.WalkAway()


class Crasher(hp.Strategy):
    def act(self, view):
        raise ValueError(f"=lost at seat {view.seat}\nsecond line")


def test_scores_are_those_of_the_same_negotiations_played_alone(run, lease, tmp_path):
    result, front, replays = run(), hp.frontier(lease), []
    for line in read_csv(tmp_path / "out"):
        seats = {line[f"party_{seat}"]: line[f"strategy_{seat}"] for seat in (1, 2)}
        alone = hp.negotiate(lease, seats, parties=list(seats), rounds=10, seed=int(line["seed"]))
        own = line[f"party_{line['tested_seat']}"]
        worths = alone.utilities or {name: party.reservation for name, party in lease.parties.items()}
        scores = {
            "payoff": alone.payoffs[own],
            "utility": worths[own],
            "opponents": sum(alone.payoffs.values()) - alone.payoffs[own],
            "welfare": sum(alone.payoffs.values()),
            "nash_product": np.prod([worths[name] - p.reservation for name, p in lease.parties.items()]),
            "agreement": int(alone.ending == "agreement"),
            "front_distance": front.distance(worths),
            "nash_distance": front.nash_distance(worths),
        }
        assert {name: float(line[name]) for name in scores} == pytest.approx(scores)
        replays.append((line["strategy"], scores))
    payoffs = [scores["payoff"] for _, scores in replays]
    for standing in result.ranking:
        own = [scores for strategy, scores in replays if strategy == standing.strategy]
        for name in own[0]:
            assert standing.scores[name].mean == pytest.approx(np.mean([scores[name] for scores in own]))
        assert standing.stderr == pytest.approx(np.std([s["payoff"] for s in own], ddof=1) / 12**0.5)
        scaled = (standing.payoff - min(payoffs)) / np.ptp(payoffs)
        assert standing.scores["normalised_payoff"].mean == pytest.approx(scaled)


def test_twins_tie_exactly_even_if_they_use_the_global_generator(run):
    state = random.getstate()
    result = run(strategies={"one": Fickle, "two": Fickle, "other": "linear"}, sessions=61)
    payoffs = {standing.strategy: standing.payoff for standing in result.ranking}
    assert payoffs["one"] == payoffs["two"] != payoffs["other"]
    assert (result.sessions, result.draws) == (61, 20)
    assert random.getstate() == state


def test_crashing_pays_less_than_leaving_and_costs_the_others_no_more(run, tmp_path):
    result = run(strategies=[Crasher, Leaver, "linear"], sessions=36)
    last = result.ranking[-1]
    assert (last.strategy, last.payoff < result.ranking[-2].payoff) == ("Crasher", True)
    assert [standing.failures for standing in result.ranking[:2]] == [0, 0]
    (failure,) = result.failures
    assert (failure.strategy, failure.count) == ("Crasher", result.failed)
    assert failure.reason.startswith("ValueError: =lost at seat")
    for line in filter(lambda line: line["culprit"], read_csv(tmp_path / "out")):
        culprit = int(line["culprit_seat"])
        assert float(line[f"payoff_{culprit}"]) == 0 < float(line[f"payoff_{3 - culprit}"])


def test_names_stay_text_in_the_spreadsheet(run, lease, tmp_path):
    run(
        scenarios=hp.Scenario("@SUM(1)", lease.parties.values()),
        strategies={"=1+1": "linear", '-é,"\n': Leaver},
    )
    lines = read_csv(tmp_path / "out")
    assert {line["scenario"] for line in lines} == {"'@SUM(1)"}
    assert {line["strategy_2"] for line in lines} == {"'=1+1", "'-é,\"\n"}


def test_scenarios_with_one_name_stay_apart(run, lease):
    result = run(scenarios=[lease, lease, hp.generate(3, 5, 2, party_count=4)])
    assert list(result.by_scenario) == ["lease", "lease (2)", "random-3-5-2"]
    assert sum(payoff.count for payoff in result.game_of("lease").mixes[0].payoffs.values()) == 2


def test_a_hundred_seats(run):
    result = run(scenarios=hp.generate(2, 2, 2, party_count=100, values=3), sessions=6, rounds=2)
    assert (result.seats, result.game.possible, result.game.replicator) == (100, 101, None)
    assert {mix.verdict for mix in result.game.mixes} == {"undecided"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seats": 3}, "3 seats need 3 parties, and lease has 2"),
        ({"sessions": 1}, "at least 2, one for each strategy"),
        ({"strategies": "linear,linear"}, "listed twice"),
        ({"strategies": []}, "number of strategies"),
        ({"strategies": ["liner"]}, "nearest is 'linear'"),
        ({"scenarios": []}, "at least one scenario"),
        ({"workers": 2}, "needs Ray"),
        ({"turn_seconds": 0}, "above 0"),
        ({"ray": "nowhere"}, "ray must be"),
    ],
)
def test_bad_options_are_refused_and_do_not_claim_the_folder(run, options, message):
    with pytest.raises(hp.InputError, match=message):
        run(**options)
    assert run(seed=1).resumed == 0
