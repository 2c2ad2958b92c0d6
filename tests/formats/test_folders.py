"""Small folders of each tool, with utilities worked out by hand or returned by Genius."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

import hyperpact as hp

FOLDERS = Path(__file__).parent / "folders"
ROTA = {"ann": ([0.25, 1], 0.1), "bob": ([1, 0.5], 0.1)}
EXPECTED = {
    "genius-extra-issue": {"ann": ([0.8, 0.2], 0)},
    "genius-repeated-attribute": {"ann": ([1, 0.25], 0)},
    "geniusweb-pair": {"a": ([1, 0.2], 0), "b": ([1, 0.2], 0)},
    "negmas-dotted-types": ROTA,
    "negmas-inline-space": ROTA,
    "negolog": {"profileA": ([0.8, 1, 0.35, 0.55], 0.2), "profileB": ([0.55, 0.3, 1, 0.75], 0)},
}


def assert_utilities(scenario, expected):
    space = scenario.space
    contracts = [dict(zip(space, values, strict=True)) for values in itertools.product(*space.domains)]
    assert list(scenario.parties) == list(expected)
    for name, (utilities, reservation) in expected.items():
        assert scenario.parties[name].utilities(contracts) == pytest.approx(utilities)
        assert scenario.parties[name].reservation == reservation


@pytest.mark.parametrize("name", EXPECTED)
def test_utilities_are_the_tools_own_and_rest_on_no_default_scale(name):
    scenario = hp.load(FOLDERS / name)
    assert_utilities(scenario, EXPECTED[name])
    assert {(party.given_min, party.given_max) for party in scenario.parties.values()} == {(0, 1)}


def test_an_issue_that_the_domain_lacks_gets_a_note():
    assert "'size' does not count" in hp.load(FOLDERS / "genius-extra-issue").notes[0]


def test_negolog_profiles_may_list_issues_and_values_in_any_order(tmp_path):
    path = shutil.copytree(FOLDERS / "negolog", tmp_path / "copy") / "profileB.json"
    profile = json.loads(path.read_text())
    profile["issues"] = {
        name: dict(reversed(row.items())) for name, row in reversed(profile["issues"].items())
    }
    path.write_text(json.dumps(profile))
    assert_utilities(hp.load(path.parent), EXPECTED["negolog"])


@pytest.mark.parametrize(
    ("folder", "name", "old", "new", "words"),
    [
        ("negolog", "profileB.json", '"red"', '"pink"', "colour: these are not the values"),
        ("negolog", "profileA.json", '"size": 0.25', '"sise": 0.25', "the nearest is 'size'"),
        ("negolog", "profileA.json", "1.0}}}", "1.0", "cut short.*--parties profileB"),
        ("negmas-inline-space", "bob.yml", "[early, late]", "[early]", "shift: these are not the values"),
        ("negmas-inline-space", "ann.yml", "DiscreteCartesian", "SubsetCartesian", "'SubsetCartesian"),
        ("negmas-dotted-types", "bob.yml", "negmas.preferences.value_fun", "mine", "type 'mine.TableFun'"),
    ],
)
def test_errors(tmp_path, folder, name, old, new, words):
    path = shutil.copytree(FOLDERS / folder, tmp_path / "copy") / name
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(hp.InputError, match=f"{name}, line .*{words}"):
        hp.load(path.parent)
