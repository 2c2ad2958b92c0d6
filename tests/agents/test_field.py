"""What each strategy of the field is known for. The contract suite checks what all strategies share."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

import hyperpact as hp
from hyperpact.agents.field import iamhaggler, thefawkes
from hyperpact.agents.field.atlas3 import stable_payoff
from hyperpact.agents.opponent_models.frequency import OpponentHistory
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord
from tests.agents.test_spgp import against, haggle


def prices(result):
    """The seller's offers, by time."""
    return {
        step.time: step.contract["price"]
        for step in result.trace
        if (step.party, step.kind) == ("seller", "offer")
    }


@pytest.mark.parametrize(
    ("strategy", "least", "ending"),
    [
        ("thefawkes", 90, "agreement"),
        ("cuhkagent", 90, "agreement"),
        ("omac", 64, "deadline"),
        ("iamhaggler2012", 87, "deadline"),
        ("atlas3", 18, "agreement"),
        ("ponpoko", 70, "deadline"),
        ("agreeableagent2018", 75, "agreement"),
        ("micro", 99, "deadline"),
    ],
)
def test_how_far_each_yields_to_a_hardliner(strategy, least, ending):
    result = against(lambda time: 10, haggle(), strategy)
    assert min(price for time, price in prices(result).items() if time < 0.98) >= least
    assert result.ending == ending and result.time > 0.98


@pytest.mark.parametrize("strategy", ["cuhkagent", "atlas3", "iamhaggler2012", "metaagent", "agentherb"])
def test_a_discount_brings_the_deal_forward(strategy):
    patient, hurried = (against(lambda t: 90 * t**0.2, haggle(discount=d), strategy) for d in (1, 0.3))
    assert hurried.ending == "agreement" and hurried.time < patient.time - 0.1


def test_micro_matches_each_new_offer_with_one_of_its_own():
    assert set(prices(against(lambda time: min(100 * time, 9), haggle(), "micro")).values()) == set(
        range(91, 101)
    )


def test_agentherb_learns_what_is_acceptable():
    result = against(lambda time: 60, haggle(), "agentherb")
    assert result.contract == {"price": 60}


@pytest.mark.parametrize(("first_offer", "delegate"), [(10, "CUHKAgent"), (90, "OMAC")])
def test_metaagent_chooses_by_what_it_measures(first_offer, delegate):
    assert against(lambda time: first_offer, haggle(), "metaagent").notes["seller"]["delegate"] == delegate


def test_atlas3s_floor_leaves_it_indifferent_between_holding_and_yielding():
    # Against one who holds a third of the time: 2/3 × 1 by holding, and 1/3 × 0.5 + 2/3 × 0.75 by yielding.
    assert stable_payoff(failure=0, yielding=0.5, winning=1) == pytest.approx(2 / 3)


def test_thefawkes_continues_a_trend_through_alternating_noise():
    times = np.arange(40) / 100
    smoothed = thefawkes._smoothed(times, 0.2 + times + 0.1 * (-1) ** np.arange(40))
    assert thefawkes._continued(*smoothed, np.array([0.5])) == pytest.approx([0.7])


def test_iamhagglers_regression_is_an_exact_gaussian_process():
    times, ahead = np.linspace(0, 0.5, 18), np.linspace(0.5, 1, 5)
    offers = np.random.default_rng(0).random(18)
    trend = np.polynomial.Polynomial.fit(times, offers, 1)
    residuals = offers - trend(times)
    kernel = residuals.var() / 2 * (Matern(0.2, nu=1.5) + WhiteKernel(1))
    exact = GaussianProcessRegressor(kernel, optimizer=None).fit(times[:, None], residuals)
    mean, deviation = exact.predict(ahead[:, None], return_std=True)

    assert np.allclose(iamhaggler._regress(times, offers, ahead), (mean + trend(ahead), deviation))


def test_the_record_of_opponents():
    party = hp.generate(2, 6, 1, values=4).parties["p1"]
    view = hp.View(party, 1, 3, (9, None), seed=0)
    opponents = OpponentHistory(view, 10)
    moves = [("offer", (0, 1)), ("offer", (3, 3)), ("offer", (0, 2)), ("accept", ())] * 2
    for index, (kind, positions) in enumerate(moves[:7]):
        if index % 3 == 1:
            opponents.read(view)
        view.advance([MoveRecord(index % 3, 1, 0.1, CheckedMove(kind, positions))], 1, 0.1)
    opponents.read(view)

    assert opponents.counts.tolist() == [[3, 0, 0, 0, 0, 1, 2, 0], [1, 0, 0, 1, 0, 0, 1, 1]]
    assert opponents.distinct == [2, 2]
    assert [backed.contract.positions for backed in opponents.unanimous] == [(0, 2)]
    assert opponents.most_backed is opponents.unanimous[0]
    assert np.array_equal(
        opponents.ranks().reshape(4, 4), rankdata(opponents.counts.reshape(4, 4), axis=1) / 4
    )


def test_the_papers_experiment_writes_its_tables_and_figures(corpus, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scenarios" / "spgp_paper.py"))
    script["main"]([str(corpus), "--quick", "--out", str(tmp_path)])

    for folder, negotiations in ("paper-quick", 48), ("with-pact-quick", 56):
        assert f"{negotiations} negotiations, 0 failed" in (tmp_path / folder / "tables.md").read_text(
            "utf-8"
        )
        assert (tmp_path / folder / "domains.png").stat().st_size > 0
        assert (tmp_path / folder / "deviations-tram-distinct.png").stat().st_size > 0
