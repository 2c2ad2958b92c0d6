"""The frontier: against NegMAS, against published fronts, against enumeration and against the clock."""

import json
import re
import warnings
from unittest import mock

import numpy as np
from harness import corpus_folder, print_table, run, timed

import hyperpact as hp
from hyperpact.analysis.pareto import listing

VALUES = 10
SEED = 8200


def additive_scores(parties, issues, seed):
    rng = np.random.default_rng(seed)
    scores = rng.random((parties, issues, VALUES)) * rng.random((parties, issues, 1))
    return scores / scores.max(axis=2).sum(axis=1)[:, None, None]


def additive(scores):
    space = hp.Space({f"i{i}": range(VALUES) for i in range(scores.shape[1])})
    tables = (list(map(hp.Table, space, rows)) for rows in scores)
    parties = [hp.Party(f"p{p}", space, own, min_value=0) for p, own in enumerate(tables)]  # As in NegMAS.
    return hp.Scenario("additive", parties)


def scaled(scenario):
    """With the parties' scales known, as they are in a file."""
    for party in scenario.parties.values():
        party.find_scale()
    return scenario


def coverage(found, points, tolerance=1e-9):
    return np.mean([(found >= point - tolerance).all(axis=1).any() for point in points])


def against_negmas():
    import negmas
    from negmas.preferences import pareto_frontier

    def theirs(scores):
        issues = [negmas.make_issue(VALUES, f"i{i}") for i in range(scores.shape[1])]
        functions = [
            negmas.LinearAdditiveUtilityFunction(
                [dict(enumerate(row)) for row in rows.tolist()], issues=issues
            )
            for rows in scores
        ]
        with warnings.catch_warnings(action="ignore"):
            return np.array(sorted(pareto_frontier(functions, issues=issues)[0]))

    def row(seed):
        scores = additive_scores(2, 6, seed)
        expected, slow = timed(theirs, scores)
        ours, fast = timed(lambda: hp.frontier(additive(scores)))
        same = expected.shape == ours.front.utilities.shape and np.allclose(expected, ours.front.utilities)
        return len(ours.points), same, f"{slow:.1f} s", f"{fast * 1000:.1f} ms", f"{slow / fast:,.0f}"

    theirs(additive_scores(2, 2, 0))
    print_table(["Points", "Same front", "NegMAS", "Hyperpact", "Ratio"], map(row, range(SEED, SEED + 3)))


def additive_sizes():
    def row(parties, issues):
        runs = [timed(hp.frontier, additive(additive_scores(parties, issues, SEED + k))) for k in range(3)]
        points, exact = max(len(one.points) for one, _ in runs), all(one.exact for one, _ in runs)
        return parties, issues, exact, f"{points:,}", f"{max(seconds for _, seconds in runs):.3f} s"

    sizes = (2, 20), (2, 100), (3, 10), (3, 20), (5, 6)
    print_table(["Parties", "Issues", "Exact", "Most points", "Longest of 3"], (row(*size) for size in sizes))


def against_the_corpus():
    corpus = corpus_folder()

    def genius(file):
        listed = np.array(re.findall(r"[\d.]+", file.read_text()), float).reshape(-1, 2)
        result, seconds = timed(hp.frontier, hp.load(file.parent), seconds=2, seed=SEED)
        found = result.front.utilities
        beyond = round((1 - coverage(listed, found, 1e-6)) * len(found))
        covered = f"{coverage(found, listed, 1e-6):.0%}"
        return file.parent.name, len(listed), covered, len(found), beyond, f"{seconds:.2f} s"

    def geniusweb(file):
        specials, front = json.loads(file.read_text()), hp.frontier(hp.load(file.parent)).front
        listed = np.array(sorted(point["utility"] for point in specials["pareto_front"]))
        same = listed.shape == front.utilities.shape and np.allclose(listed, front.utilities)
        nash = np.isclose(front.utilities[front.nash].prod(), np.prod(specials["nash"]["utility"]))
        return file.parent.name, len(listed), same, nash

    headings = ["Scenario", "Listed", "Covered", "Found", "Beyond the list", "Time"]
    print_table(headings, map(genius, sorted(corpus.glob("*/*/pareto.xml"))))
    files = sorted(corpus.glob("geniusweb-anl2022/*/specials.json"))
    print_table(["Scenario", "Points", "Same front", "Same Nash product"], map(geniusweb, files))


def search_against_listing():
    def shares(parties, seed):
        scenario = hp.generate(6, 50, 5, party_count=parties, seed=seed)
        exact = hp.frontier(scenario).front
        with mock.patch.object(listing, "MAX_LISTED", 1):
            found = hp.frontier(scenario, seconds=0.5).front
        assert exact.exact
        ideal = exact.utilities.max(axis=0)

        def merits(front):
            nash, kalai, best = front.utilities[[front.nash, front.kalai, front.max_welfare]]
            return np.array([np.exp(np.log(nash).mean()), (kalai / ideal).min(), best.sum()])

        return coverage(found.utilities, exact.utilities), *merits(found) / merits(exact)

    def row(parties):
        means = np.mean([shares(parties, SEED + k) for k in range(5)], axis=0)
        return parties, *(f"{mean:.1%}" for mean in means)

    print_table(["Parties", "Points found", "Nash", "Kalai-Smorodinsky", "Welfare"], map(row, (2, 3, 5, 10)))


def against_the_clock():
    def row(parties, *shape):
        scenario = scaled(hp.generate(*shape, party_count=parties, seed=SEED))
        runs = [timed(hp.frontier, scenario, seconds=seconds) for seconds in (0.2, 2, None)]
        return parties, shape, *(f"{seconds:.2f} s, {len(one.points):,} points" for one, seconds in runs)

    sizes = (2, 50, 100, 5), (3, 50, 100, 5), (10, 7, 50, 5), (100, 10, 50, 5), (1000, 10, 50, 5)
    sizes += ((2, 10_000, 50_000, 5),)
    print_table(["Parties", "Graph", "0.2 s", "2 s", "Default"], (row(*size) for size in sizes))


if __name__ == "__main__":
    hp.frontier(additive(additive_scores(2, 2, 0)))  # Loads the kernels.
    hp.frontier(hp.generate(12, 30, 3, party_count=2), seconds=0.01)
    run(against_negmas, additive_sizes, against_the_corpus, search_against_listing, against_the_clock)
