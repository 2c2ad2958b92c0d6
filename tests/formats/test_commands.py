import json
from pathlib import Path

import numpy as np
import pytest

import hyperpact as hp

SCENARIOS = Path(__file__).parents[2] / "scenarios"
LEASE = SCENARIOS / "lease.yaml"


@pytest.mark.parametrize("name", ["lease", "wind-farm", "town-square"])
def test_each_example_has_deals_that_all_accept_and_more_that_some_refuse(name):
    scenario = hp.load(SCENARIOS / f"{name}.yaml")
    points = np.random.default_rng(0).integers(scenario.space.sizes, size=(5000, len(scenario.space)))
    accepted = [party.utilities(points) >= party.reservation for party in scenario.parties.values()]
    assert 0 < np.all(accepted, axis=0).mean() < 0.5


def test_examples_never_overwrite(command, tmp_path):
    (tmp_path / "lease.yaml").write_text("mine")
    assert "Kept" in command("examples", tmp_path).out
    assert (tmp_path / "lease.yaml").read_text() == "mine"
    assert (tmp_path / "wind-farm.yaml").read_bytes() == (SCENARIOS / "wind-farm.yaml").read_bytes()


def test_convert_never_overwrites_its_source(command, tmp_path):
    (source := tmp_path / "lease.yaml").write_bytes(LEASE.read_bytes())
    assert command("convert", source, "--parties", "owner", "--out", source).status == 2
    assert source.read_bytes() == LEASE.read_bytes()


def test_check(command):
    checked = command("check", LEASE, "--parties", "owner", "--json").json
    assert checked["issues"] == {"rent": {"min": 0, "max": 9}, "term": ["1 year", "3 years", "5 years"]}
    assert (checked["contracts"], checked["notes"], list(checked["parties"])) == (30, [], ["owner"])
    owner = checked["parties"]["owner"]
    assert (owner["reservation"], owner["discount"], owner["constraints"]) == (0.35, 1, 3)
    assert owner["clusters"] == [["rent", "term"]]
    assert "Issues that matter: rent" in command("check", LEASE).out


def test_check_shows_the_line_that_pins_an_unproved_scale():
    scenario = hp.generate(60, 600, 5)
    [note], party = hp.check(scenario).notes, scenario.parties["p1"]
    assert f"`max_value: {party.scale.max_value!r}`" in note


def test_check_says_when_a_party_can_accept_nothing(sample):
    notes = hp.check(sample("yaml").edit("deal.yaml", "0.3", "30").path).notes
    assert "below its reservation value" in notes[0]


def test_check_counts_more_contracts_than_python_prints(command, tmp_path):
    hp.save(hp.generate(5000, 10, 2), path := tmp_path / "wide.json")
    assert command("check", path, "--json").json["contracts"].endswith("E+5000")
    shown = command("check", path).out
    assert "Contracts: 1.00e+5000" in shown
    assert len(shown.splitlines()) < 100


def test_evaluate_takes_keys_in_any_order(command, tmp_path):
    (path := tmp_path / "c.json").write_text(
        '[{"rent": 4, "term": "3 years"}, {"term": "3 years", "rent": 4.0}]'
    )
    assert command("evaluate", LEASE, path, "--json").json == {
        "utilities": {"tenant": [0.76] * 2, "owner": [0.65] * 2}
    }
    assert "0.76" in command("evaluate", LEASE, path).out


@pytest.mark.parametrize(
    ("contracts", "words"),
    [
        ([{"rent": 4}], "[0]: the contract has no value for the issue 'term'"),
        ([{"rent": 4, "trem": "1 year"}], "unknown issue 'trem'; the nearest is 'term'"),
        ([{"rent": 40, "term": "1 year"}], "[0].rent: the value 40 is outside"),
        ([{"rent": 4, "term": None}], "[0].term: unknown value"),
        ({"rent": 4, "term": "1 year"}, "expected a list of contracts"),
    ],
)
def test_evaluate_names_what_is_wrong_with_a_contract(command, tmp_path, contracts, words):
    (path := tmp_path / "c.json").write_text(json.dumps(contracts))
    finished = command("evaluate", LEASE, path, "--json")
    assert (finished.status, finished.out) == (2, "")
    assert "c.json" in finished.err
    assert words in finished.err


def test_generate_is_seeded_and_pins_the_scale(command, tmp_path, assert_same):
    sizes = ["--issues", 8, "--constraints", 20, "--arity", 3, "--party-count", 2, "--seed", 5]
    assert command("generate", *sizes, "--out", tmp_path / "a.yaml").status == 0
    assert_same(hp.generate(8, 20, 3, party_count=2, seed=5), hp.load(tmp_path / "a.yaml"))
    assert (tmp_path / "a.yaml").read_text().count("max_value") == 2


def test_convert_shows_what_the_reader_changed(command, sample, tmp_path):
    assert "whole negotiation" in command("convert", sample("negmas").path, "--out", tmp_path / "a.json").out


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (SCENARIOS / "laese.yaml", "the nearest is 'lease.yaml'"),
        ("elsewhere/lease.yaml", "hyperpact examples elsewhere"),
        (SCENARIOS, "no Genius, GeniusWeb or NegMAS scenario"),
        ("x" * 5000, "no such file"),
    ],
    ids=["typo", "example", "folder", "long"],
)
def test_a_wrong_path_gets_status_2(command, path, words):
    finished = command("check", path)
    assert finished.status == 2
    assert words in finished.err
