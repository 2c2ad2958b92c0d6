"""Each folder holds files that a release stored, with their values. They must always open, unedited."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import hyperpact as hp

EXPECTED = {
    path.parent / name: values
    for path in sorted(Path(__file__).parent.glob("*/expected.json"))
    for name, values in json.loads(path.read_text()).items()
}


def stored(key):
    paths = [path for path, values in EXPECTED.items() if key in values]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.name}")


@stored("utilities")
def test_a_scenario_keeps_its_utilities(path):
    """Releases wrote `min_value` and `max_value` into every file, so no default can change these."""
    scenario, expected = hp.load(path), EXPECTED[path]
    utilities = hp.evaluate(scenario, expected["contracts"]).utilities
    assert list(utilities) == list(expected["utilities"])
    assert list(scenario.space) == list(expected["contracts"][0])
    for name, wanted in expected["utilities"].items():
        party = scenario.parties[name]
        assert utilities[name] == pytest.approx(wanted, abs=1e-12)
        raw = [party.given_min + utility * (party.given_max - party.given_min) for utility in wanted]
        assert [party.value(contract) for contract in expected["contracts"]] == pytest.approx(raw)


@stored("payoffs")
def test_a_tournament_keeps_every_session(path, tmp_path):
    folder, expected = shutil.copytree(path, tmp_path / "results"), EXPECTED[path]
    result = hp.open_tournament(folder, csv=tmp_path / "sessions.csv")
    assert (result.sessions, result.planned) == (expected["sessions"], expected["sessions"])
    assert {row.strategy: row.payoff for row in result.ranking} == pytest.approx(expected["payoffs"])
    with (tmp_path / "sessions.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == expected["sessions"]
    assert (folder / "tournament.sqlite").read_bytes() == (path / "tournament.sqlite").read_bytes()
