import itertools
import json
import re

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.analysis import frontier as fronts
from hyperpact.analysis.frontier import find_front
from hyperpact.analysis.pareto import listing, searching
from hyperpact.analysis.pareto.joint_graph import joint_graph
from hyperpact.model.domains import Reals
from hyperpact.search.kernels.rng import rng_from
from hyperpact.search.local.scalarisation import MIN, NASH, SUM, Scalarisation


def additive(rng, parties, sizes, levels=5, **options):
    """Scores in tenths, so that there are many ties, and sums that differ only by rounding."""
    space = hp.Space({f"i{i}": range(size) for i, size in enumerate(sizes)})
    return [
        hp.Party(
            f"p{p}",
            space,
            [hp.Table(name, rng.integers(-1, levels, len(space[name])) / 10) for name in space],
            **options,
        )
        for p in range(parties)
    ]


def generated(issues, parties, seed, values=5):
    return list(hp.generate(issues, 20, 3, party_count=parties, values=values, seed=seed).parties.values())


def demanding(parties, reservation=0.5):
    """The same parties, with caps that bind."""
    return [
        hp.Party(
            p.name,
            p.space,
            p.graph,
            reservation=reservation,
            max_value=p.scale.max_value - 0.15 * p.span,
            cap=True,
        )
        for p in parties
    ]


def every_outcome(parties):
    points = np.array(list(itertools.product(*map(range, parties[0].space.sizes))))
    return np.column_stack([party.utilities(points) for party in parties])


def unbeaten(outcomes):
    distinct = np.unique(outcomes.round(9), axis=0)
    return distinct[[(distinct >= row).all(axis=1).sum() == 1 for row in distinct]]


def assert_same_points(found, expected):
    assert sorted(found.round(9).tolist()) == expected.tolist()


def assert_special_points(front, parties, outcomes):
    reservations = np.array([party.reservation for party in parties])
    gains = outcomes[(outcomes >= reservations - 1e-12).all(axis=1)] - reservations
    assert front.utilities[front.max_welfare].sum() == pytest.approx(outcomes.sum(axis=1).max())
    if not len(gains):
        assert front.nash is front.kalai is None
        return
    nash, kalai = front.utilities[[front.nash, front.kalai]] - reservations
    assert min(*nash, *kalai) > -1e-12
    assert nash.prod() == pytest.approx(gains.prod(axis=1).max())
    ideal = gains.max(axis=0)
    if (keen := ideal > 1e-9).any():
        assert (kalai[keen] / ideal[keen]).min() == pytest.approx(
            (gains[:, keen] / ideal[keen]).min(axis=1).max()
        )


@pytest.mark.parametrize("seed", range(30))
def test_additive_fronts_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    capped = {"cap": True, "min_value": 0, "max_value": 0.9} if seed % 2 else {}
    parties = additive(rng, 2 + seed % 4, rng.integers(1, 6, 5), reservation=seed % 5 / 5, **capped)
    front, outcomes = find_front(parties), every_outcome(parties)
    assert front.exact
    assert_same_points(front.utilities, unbeaten(outcomes))
    assert_special_points(front, parties, outcomes)


@pytest.mark.parametrize("seed", range(9))
def test_listed_fronts_match_enumeration(seed):
    parties = generated(5, 2 + seed % 3, seed, values=4)
    parties = demanding(parties, seed / 10) if seed % 2 else parties
    front, outcomes = find_front(parties), every_outcome(parties)
    assert front.exact
    assert_same_points(front.utilities, unbeaten(outcomes))
    assert_special_points(front, parties, outcomes)


@pytest.mark.parametrize("seed", range(4))
def test_search_finds_the_whole_front_of_a_small_space(seed, monkeypatch):
    parties = demanding(generated(6, 2 + seed % 2, seed))
    exact = find_front(parties)
    monkeypatch.setattr(listing, "MAX_LISTED", 100)
    found = find_front(parties)
    assert not found.exact
    assert_same_points(found.utilities, unbeaten(exact.utilities))


def test_a_front_that_outgrows_the_limit_keeps_its_special_points(monkeypatch):
    monkeypatch.setattr(fronts, "MAX_POINTS", 100)
    parties = additive(np.random.default_rng(0), 6, [5] * 6, levels=1000, reservation=0.3)
    front = find_front(parties)
    assert not front.exact
    assert len(unbeaten(front.utilities)) == len(front.utilities) <= 100
    assert_special_points(front, parties, every_outcome(parties))


def test_small_clusters_make_a_huge_nonlinear_space_exact():
    space = hp.Space({f"i{i}": range(10) for i in range(50)})
    parties = [
        hp.Party(f"wants {x}", space, [hp.Cube(1, {f"i{i}": x, f"i{i + 25}": x}) for i in range(25)])
        for x in (3, 7)
    ]
    front = find_front(parties)
    assert front.exact
    assert front.utilities == pytest.approx(np.array([[k / 25, 1 - k / 25] for k in range(26)]))


def test_a_search_repeats_with_its_seed_and_ends_with_the_clock():
    scenario = hp.generate(50, 100, 5, party_count=2)
    parties = list(scenario.parties.values())
    assert np.array_equal(find_front(parties, effort=0.2).points, find_front(parties, effort=0.2).points)
    result = hp.frontier(scenario, seconds=0.05)
    assert not result.exact
    for point in result.points:
        assert point.utilities == {party.name: party.utility(point.contract) for party in parties}


@pytest.mark.parametrize(("slope", "exact"), [(1, True), (-1, False)])
def test_a_contested_real_issue_has_no_exact_front(slope, exact):
    space = hp.Space({"price": Reals((0.0, 0.5, 1.0))})
    parties = [
        hp.Party(str(k), space, [hp.Table("price", np.arange(3.0)[::s])]) for k, s in enumerate((1, slope))
    ]
    assert find_front(parties).exact == exact


def test_an_indifferent_party_leaves_the_choice_to_the_others():
    keen = additive(np.random.default_rng(1), 2, [6, 6, 6], levels=100)
    idle = hp.Party("idle", keen[0].space, [], reservation=1)
    alone, together = find_front(keen), find_front([*keen, idle])
    assert together.utilities[:, :2] == pytest.approx(alone.utilities)
    assert (together.nash, together.kalai) == (alone.nash, alone.kalai)


def test_distances():
    space = hp.Space({"share": range(3)})
    scores = {"a": [0, 6, 10], "b": [10, 8, 0]}
    parties = [hp.Party(name, space, [hp.Table("share", np.array(row))]) for name, row in scores.items()]
    result = hp.frontier(hp.Scenario("split", parties))
    assert result.nash.contract == {"share": 1}
    assert result.distance(result.points[0]) == 0
    assert result.distance({"b": 0, "a": 0.75}) == pytest.approx(0.25)
    assert result.nash_distance({"a": 0, "b": 0}) == pytest.approx(1)
    with pytest.raises(hp.InputError, match="no utility for the party 'b'"):
        result.distance({"a": 1})


def test_the_command(command, tmp_path):
    hp.save(hp.generate(4, 10, 2, party_count=3), file := tmp_path / "three.yaml")
    result = command("frontier", file, "--parties", "p3,p1", "--json").json
    assert set(result) == {"exact", "points", "nash", "kalai", "max_welfare"}
    assert result["nash"] in result["points"]
    assert list(result["nash"]["utilities"]) == ["p3", "p1"]
    assert "The exact front has" in command("frontier", file).out
    assert command("frontier", file, "--parties", "p1").status == 2
    assert command("frontier", file, "--seconds", "0").status == 2


def test_geniusweb_fronts_are_the_published_ones(corpus):
    for folder in (corpus / "geniusweb-anl2022").iterdir():
        specials = json.loads((folder / "specials.json").read_text())
        front = hp.frontier(hp.load(folder)).front
        published = np.array(sorted(point["utility"] for point in specials["pareto_front"]))
        assert front.utilities == pytest.approx(published)
        assert front.utilities[front.nash].prod() == pytest.approx(np.prod(specials["nash"]["utility"]))


@pytest.mark.parametrize("name", ["genius-anac2014/10issues", "genius-anac2014/50issues"])
def test_search_covers_the_fronts_that_genius_lists(corpus, name):
    listed = np.array(re.findall(r"[\d.]+", (corpus / name / "pareto.xml").read_text()), float).reshape(-1, 2)
    found = find_front(list(hp.load(corpus / name).parties.values()), effort=1).utilities
    assert (found >= listed[:, None] - 1e-6).all(axis=2).any(axis=1).all()


def test_a_kind_of_your_own_is_searched():
    class Matches(hp.Constraint):
        def __init__(self, scope, wanted):
            self.scope, self.wanted = scope, wanted

        def value(self, *values):
            return values.count(self.wanted)

        def message(self, incoming):
            own = [np.arange(len(scores)) == self.wanted for scores in incoming]
            bests = [(scores + pay).max() for scores, pay in zip(incoming, own, strict=True)]
            return [pay + sum(bests) - best for pay, best in zip(own, bests, strict=True)]

    space = hp.Space({f"i{i}": range(10) for i in range(7)})
    parties = [hp.Party(str(x), space, [Matches(space.names, x)], min_value=0) for x in (2, 5)]
    expected = np.array([[k / 7, 1 - k / 7] for k in range(8)])
    assert find_front(parties, effort=2).utilities == pytest.approx(expected)


@pytest.mark.parametrize("kind", [SUM, NASH, MIN])
def test_annealing_alone_finds_the_best_welfare(kind):
    for seed in range(4):
        parties = demanding(generated(7, 3, seed, values=4), 0.1)
        outcomes, joint, weights = every_outcome(parties), joint_graph(parties), np.array([1.0, 2.0, 1.5])
        gains = np.maximum(outcomes - 0.1, 0)
        scores = {
            SUM: outcomes @ weights,
            NASH: (gains**weights).prod(axis=1),
            MIN: (gains * weights).min(axis=1),
        }[kind]
        welfare = Scalarisation(kind, weights, np.full(3, 0.1), joint.caps, 0.0, 1e-9)
        point = searching._annealed(joint, np.zeros(7, np.int32), welfare, 0.6, 3000, rng_from(seed))
        assert scores.reshape([4] * 7)[tuple(point)] == pytest.approx(scores.max()), seed
