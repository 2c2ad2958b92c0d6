import itertools

import numpy as np
import pytest
from scipy import stats

from hyperpact.analysis import findings
from hyperpact.analysis.games import empirical_game
from hyperpact.analysis.scores import TITLES, Draws, rank
from hyperpact.analysis.statistics import estimate, holm, paired_p


def game_of(names, payoff, seats=2, repeats=30, noise=0.0, seed=0, **options):
    """`payoff(own, others)` takes the strategies' letters."""
    line_ups = list(itertools.product(range(len(names)), repeat=seats - 1)) * repeats
    payoffs = np.array([[payoff(own, [names[s] for s in others]) for own in names] for others in line_ups])
    payoffs = payoffs + np.random.default_rng(seed).normal(0, noise, payoffs.shape)
    draws = Draws(list(names), np.zeros(len(payoffs), int), np.array(line_ups), {"payoff": payoffs}, None)
    return empirical_game(draws, **options)


def matrix(**payoffs):
    return lambda own, others: payoffs[own + others[0]]


def test_defection_is_the_only_equilibrium_of_the_prisoners_dilemma():
    game = game_of("cd", matrix(cc=0.6, cd=0.0, dc=1.0, dd=0.2), noise=0.05)
    assert [mix.name for mix in game.equilibria] == ["2×d"]
    assert [(sink.kind, sink.basin) for sink in game.sinks] == [("equilibrium", 1.0)]
    assert [mix.regret for mix in game.mixes] == pytest.approx([0.4, 0.2, 0], abs=0.04)
    assert game.mixes[1].payoffs["d"].variance == pytest.approx(0.05**2, rel=0.6)
    assert game.mixes[1].payoffs["d"].count == 30
    assert game.replicator.shares["d"][-1] > 0.999


def test_the_stag_hunt_has_two_equilibria_and_the_safe_one_attracts():
    game = game_of("sh", matrix(ss=1.0, sh=0.0, hs=0.8, hh=0.7))
    assert [(game.mixes[sink.mixes[0]].name, sink.basin) for sink in game.sinks] == [
        ("2×h", 2 / 3),
        ("2×s", 1 / 3),
    ]


def test_rock_paper_scissors_ends_in_a_cycle():
    game = game_of("rps", lambda own, others: [0.5, 1, 0]["rps".index(own) - "rps".index(others[0])])
    (sink,) = game.sinks
    assert (sink.kind, sink.basin, game.equilibria) == ("cycle", 1.0, [])
    assert {game.mixes[number].name for number in sink.mixes} == {"r, p", "p, s", "r, s"}
    assert [game.mixes[number].deviation.to for number in sink.mixes] == sink.mixes[1:] + sink.mixes[:1]


def test_replicator_dynamics_find_the_mixed_equilibrium_of_the_volunteers_dilemma():
    game = game_of("vw", lambda own, others: 0.875 if own == "v" else float("v" in others), seats=4)
    assert [mix.players for mix in game.equilibria] == [{"v": 1, "w": 3}]
    assert game.replicator.shares["w"][-1] == pytest.approx(0.125 ** (1 / 3), abs=1e-4)
    game = game_of("hd", matrix(hh=0.0, hd=1.0, dh=0.3, dd=0.4))
    assert game.replicator.shares["h"][-1] == pytest.approx(2 / 3, abs=1e-4)
    assert game.replicator.regret == pytest.approx({"h": 0, "d": 0}, abs=1e-4)


def test_six_strategies_in_three_seats_have_56_mixes_of_which_20_are_distinct():
    def payoff(own, others):
        return "abcdef".index(own) / 10

    full, distinct = (game_of("abcdef", payoff, seats=3, distinct=only) for only in (False, True))
    assert (len(full.mixes), full.possible, [mix.name for mix in full.equilibria]) == (56, 56, ["3×f"])
    assert (len(distinct.mixes), [mix.name for mix in distinct.equilibria]) == (20, ["d, e, f"])


@pytest.mark.parametrize(("repeats", "noise"), [(2, 0.0), (6, 1.0)])
def test_little_data_decides_nothing(repeats, noise):
    game = game_of("cd", matrix(cc=0.6, cd=0.5, dc=0.62, dd=0.52), repeats=repeats, noise=noise)
    assert {mix.verdict for mix in game.mixes} == {sink.kind for sink in game.sinks} == {"undecided"}


def test_coin_flips_seldom_show_a_deviation():
    rng = np.random.default_rng(0)
    games = [game_of("abcd", lambda *_: float(rng.random() < 0.5), seats=3, repeats=5) for _ in range(40)]
    assert sum(any(mix.deviation for mix in game.mixes) for game in games) <= 4


def test_replicator_intervals_cover_the_known_outcome_and_narrow_with_data():
    hawk_dove, widths = matrix(hh=0.0, hd=1.0, dh=0.3, dd=0.4), []
    for repeats in (6, 200):
        found = [game_of("hd", hawk_dove, repeats=repeats, noise=0.2, seed=s).replicator for s in range(40)]
        assert sum(one.low["h"][-1] <= 2 / 3 <= one.high["h"][-1] for one in found) >= 36
        widths.append(np.mean([one.high["h"][-1] - one.low["h"][-1] for one in found]))
    assert widths[1] < 0.12 < 0.3 < widths[0]


def test_replicator_dynamics_name_no_winner_among_equals_and_need_enough_draws():
    game = game_of("ab", lambda *_: 0.5, repeats=50, noise=0.1)
    assert "a 0% to 100%, b 0% to 100%" in findings.of_game(game, None, False)[-1]
    assert game_of("ab", lambda *_: 0.5, repeats=4, noise=0.1).replicator is None


def test_a_basin_is_a_range_if_the_best_switch_is_a_close_call():
    payoffs = matrix(aa=1.0, ab=0.4, ba=0.4, bb=1.0)  # From "a, b", both players gain the same.
    game = game_of("ab", payoffs, noise=0.05)
    assert [(sink.basin_low, sink.basin_high) for sink in game.sinks] == [(1 / 3, 2 / 3)] * 2
    game = game_of("ab", matrix(aa=1.0, ab=0.4, ba=0.4, bb=0.6), noise=0.05)
    assert [(sink.basin_low, sink.basin_high) for sink in game.sinks] == [(2 / 3, 2 / 3), (1 / 3, 1 / 3)]


def test_a_cycle_that_the_best_switch_may_leave_is_undecided():
    def payoff(own, others):
        if "x" in (own, *others):
            return {"xp": 0.99, "xx": 1.0}.get(own + others[0], 0.0)
        return [0.5, 1, 0]["rps".index(own) - "rps".index(others[0])]

    game = game_of("rpsx", payoff, noise=0.03, seed=1)
    assert [sink.kind for sink in game.sinks if len(sink.mixes) == 3] == ["undecided"]


def test_a_few_ties_by_chance_are_no_equilibrium():
    # Both strategies got the same in every draw so far, while the draws differ widely.
    payoffs = np.repeat(np.random.default_rng(0).random((12, 1)), 2, axis=1)
    draws = Draws(["a", "b"], np.zeros(12, int), np.arange(12)[:, None] % 2, {"payoff": payoffs}, None)
    assert empirical_game(draws).equilibria == []


@pytest.mark.parametrize(
    ("means", "ranks", "headline"),
    [
        ([0.5, 0.5, 0.5], ["1 to 3"] * 3, "No strategy is shown to be the best: no lead"),
        ([0.8, 0.5, 0.8], ["1 to 2", "1 to 2", "3"], "No strategy is shown to be the best: it may be a or c"),
        ([0.5, 0.8, 0.5], ["1", "2 to 3", "2 to 3"], "b ranks first"),
    ],
)
def test_only_significant_differences_decide_ranks_and_the_leader(means, ranks, headline):
    payoffs = np.random.default_rng(1).normal(means, 0.1, (30, 3))
    scores = dict.fromkeys(TITLES, payoffs) | {"agreement": np.ones((30, 3))}
    ranking = rank(Draws(list("abc"), np.zeros(30, int), np.zeros((30, 1), int), scores, payoffs < -9))
    assert [findings.rank_range(standing) for standing in ranking] == ranks
    assert findings.leader(ranking).startswith(headline)
    assert ranking[0].scores["agreement"].low == pytest.approx(stats.binomtest(30, 30).proportion_ci().low)


def test_statistics_agree_with_scipy():
    samples = np.random.default_rng(0).normal(0.2, 1, (25, 4))
    reference = stats.ttest_1samp(samples, 0)
    assert paired_p(samples) == pytest.approx(reference.pvalue)
    found, interval = estimate(samples[:, 0]), reference.confidence_interval()
    assert (found.low, found.high) == pytest.approx((interval.low[0], interval.high[0]))
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])
