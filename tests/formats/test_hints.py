import pytest

import hyperpact as hp
from hyperpact.agents.lookup import BUILT_IN
from hyperpact.errors import unknown


@pytest.mark.parametrize(
    ("name", "known", "near"),
    [
        ("all", BUILT_IN, None),
        ("best", BUILT_IN, None),
        ("atlas", BUILT_IN, "atlas3"),
        ("Bulware", BUILT_IN, "boulware"),
        ("cuhk", BUILT_IN, "cuhkagent"),
        ("rde", ["red", "blue"], "red"),
        ("green", ["red", "blue"], None),
        ("tenant", ["rent", "term"], None),
        ("HyperRectangleUtilityFunction", ["AffineUtilityFunction"], None),
        (99, [9, 100, 990], 100),
        (float("nan"), [1, 2], None),
        (10**400, [1.5], None),
    ],
)
def test_a_name_is_suggested_only_when_it_is_near(name, known, near):
    assert str(unknown("name", name, known)).partition("; the nearest is ")[2] == (repr(near) if near else "")


def test_a_few_choices_are_listed():
    assert str(unknown("colour", "green", ["red", "blue"])).endswith("'green'; expected 'red' or 'blue'")


def test_a_number_off_a_grid_gets_the_nearest_on_it():
    with pytest.raises(hp.InputError, match=r"the nearest is 100$"):
        hp.Space({"x": {"min": 0, "max": 200, "step": 50}}).contract({"x": 87.5})


def test_a_shared_extension_does_not_make_a_file_near(tmp_path):
    (tmp_path / "rent.yaml").touch()
    with pytest.raises(hp.InputError, match=r"no such file or folder$"):
        hp.load(tmp_path / "deal.yaml")
    with pytest.raises(hp.InputError, match=r"the nearest is 'rent\.yaml'"):
        hp.load(tmp_path / "rent.yml")
