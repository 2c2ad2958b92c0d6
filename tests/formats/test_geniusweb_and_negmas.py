import json

import numpy as np
import pytest

import hyperpact as hp


def test_geniusweb_profile(sample):
    scenario = sample("geniusweb").load()
    worker = scenario.parties["worker"]
    assert list(scenario.space["salary"]) == [1000, 1500, 2000, 2500, 3000]
    assert worker.utility({"car": "no", "salary": 2500}) == pytest.approx(0.025 + 0.75 * 0.6)
    assert worker.utility({"car": "no", "salary": 1000}) == pytest.approx(0.025)
    assert worker.reservation == pytest.approx(0.2)


def test_geniusweb_profiles_need_no_domain_file(sample, assert_same):
    folder = sample("geniusweb")
    whole = folder.load()
    (folder.path / "job.json").unlink()
    assert_same(whole, folder.load())


def test_negmas_profile(sample):
    buyer = sample("negmas").load().parties["buyer"]
    assert buyer.utility({"colour": "10", "size": 3}) == pytest.approx(0.3 + 0.4 * 0.5)
    assert (buyer.reservation, buyer.discount) == (0.2, 0.5)


def test_without_a_reserved_value_any_deal_will_do(sample):
    folder = sample("negmas").edit("buyer.yml", "0.2\n", "-.inf\n").edit("buyer.yml", "-0.25", "-2.25")
    assert folder.load().parties["buyer"].reservation == pytest.approx(0.3 - 0.4 * 2)


@pytest.mark.parametrize(
    ("kind", "name", "old", "new", "words"),
    [
        ("geniusweb", "boss.json", '"car": 0.25', '"car": 0.5', "must sum to 1"),
        ("geniusweb", "boss.json", '"car": 0.25', '"cars": 0.25', "the nearest is 'car'"),
        ("geniusweb", "boss.json", '"no": 0.1', '"noo": 0.1', "the nearest is 'no'"),
        ("geniusweb", "boss.json", '"no": 0.1', '"no": 1.1', "<= 1"),
        ("geniusweb", "boss.json", '"step": 500', '"step": 100', "not the values that the issue has"),
        ("geniusweb", "boss.json", "LinearAdditiveUtilitySpace", "DefaultPartialOrdering", "not supported"),
        ("negmas", "buyer.yml", ", '10': 0.5", "", "no entry for the value '10'"),
        ("negmas", "buyer.yml", "[0.6, 0.4]", "[0.6]", "the domain has 2 issues, but this lists 1"),
        ("negmas", "buyer.yml", "AffineFun", "LambdaFun", "unknown type 'LambdaFun'"),
        ("negmas", "buyer.yml", "discount:", "discuont:", "the nearest is 'discount'"),
        ("negmas", "shop.yml", "ContiguousIssue", "CallableIssue", "'CallableIssue' are not supported"),
    ],
)
def test_errors(sample, kind, name, old, new, words):
    error = sample(kind).edit(name, old, new).error()
    assert name in error
    assert words in error


def test_geniusweb_corpus_against_its_specials(corpus):
    folders = sorted((corpus / "geniusweb-anl2022").iterdir())
    for folder in folders:
        specials, scenario = json.loads((folder / "specials.json").read_text()), hp.load(folder)
        front = specials["pareto_front"]
        utilities = hp.evaluate(scenario, [point["bid"] for point in front]).utilities
        assert scenario.space.contract_count == specials["size"]
        np.testing.assert_allclose(np.transpose([*utilities.values()]), [point["utility"] for point in front])
    assert folders


def test_negmas_corpus_against_negmas(corpus):
    negmas = pytest.importorskip("negmas")
    rng, compared = np.random.default_rng(0), 0
    for folder in sorted((corpus / "negmas-yaml").iterdir()):
        if folder.name in ("other-Phone", "other-pie"):  # NegMAS cannot score one, and is slow on the other.
            continue
        ours, theirs = hp.load(folder), negmas.Scenario.load(folder)
        outcomes = [tuple(d[rng.integers(len(d))] for d in ours.space.domains) for _ in range(10)]
        contracts = [dict(zip(ours.space, outcome, strict=True)) for outcome in outcomes]
        for ufun in theirs.ufuns:
            expected = [float(ufun(outcome)) for outcome in outcomes]
            assert ours.parties[ufun.name].utilities(contracts) == pytest.approx(expected, abs=1e-9)
            compared += 1
    assert compared > 80
