import numpy as np
import pytest

import hyperpact as hp
from hyperpact.model.domains import Reals

AWKWARD = [
    "1e3",
    "007",
    "true",
    "NO",
    "null",
    "",
    " a ",
    "a: b",
    "#",
    "<<",
    "*x",
    'é"\\\n\x85\u2028😀',
    "a,b",
    "<&amp;>",
]


def scenario_of(issues, constraints, name="a", **settings):
    return hp.Scenario("test", [hp.Party(name, hp.Space(issues), constraints, **settings)])


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".msgpack"])
def test_every_format_converts_to_ours(any_sample, tmp_path, assert_same, suffix):
    original = hp.convert(any_sample.path, tmp_path / f"out{suffix}")
    converted = hp.load(tmp_path / f"out{suffix}")
    assert_same(original, converted)
    assert all(None not in (party.given_min, party.given_max) for party in converted.parties.values())


@pytest.mark.parametrize("kind", ["genius", "geniusweb", "negmas"])
def test_other_formats_convert_to_genius(sample, tmp_path, assert_same, kind):
    assert_same(hp.convert(sample(kind).path, tmp_path / "out"), hp.load(tmp_path / "out"))


@pytest.mark.parametrize("out", ["a.yaml", "a.json", "genius"])
def test_awkward_text_stays_text(tmp_path, assert_same, out):
    table = dict(zip(AWKWARD, range(len(AWKWARD)), strict=True))
    scenario = scenario_of(dict.fromkeys(AWKWARD, AWKWARD), [hp.Table(name, table) for name in AWKWARD])
    hp.save(scenario, tmp_path / out)
    assert dict(hp.load(tmp_path / out).space) == dict(scenario.space)
    assert_same(scenario, hp.load(tmp_path / out))


@pytest.mark.parametrize("out", ["a.yaml", "genius"])
def test_every_kind_over_whole_numbers_survives(tmp_path, assert_same, out):
    constraints = [
        hp.Cube(-30, when={"x": [2, 5], "y": {"min": 0}}),
        hp.Cube(7, unless={"y": -1, "x": {"max": 4}}),
        hp.Plane(5, {"y": 2, "x": -0.5}, when={"x": {"min": 3}}),
        hp.Bell(20, when={"y": {"min": -1, "max": 2}, "x": {"min": 2, "max": 6}}),
        hp.Table(["y", "x"], {0: {2: 9}, 1: {3: -4}}),
        hp.Cube(3),
    ]
    scenario = scenario_of({"x": range(2, 7), "y": range(-1, 3)}, constraints, reservation=0.2, discount=0.8)
    hp.save(scenario, tmp_path / out)
    assert_same(scenario, hp.load(tmp_path / out))


class Code(hp.Constraint):
    scope = ("x", "y")

    def value(self, x, y):
        return 0

    def message(self, incoming):
        return [np.full(3, other.max()) for other in reversed(incoming)]


@pytest.mark.parametrize(
    ("constraints", "settings", "out", "words"),
    [
        ([hp.Cube(1, when={"x": 1, "z": "a"})], {}, "genius", "'z' is not such an issue"),
        ([hp.Cube(2, when={"x": 1})], {"max_value": 1}, "genius", "caps utility at 1"),
        ([], {"name": "../a"}, "genius", "a name that can be a file's"),
        ([Code()], {"min_value": 0, "max_value": 1}, "a.yaml", "Python code"),
        ([], {}, "a.xml", "name a folder"),
    ],
)
def test_what_cannot_be_kept_is_refused(tmp_path, constraints, settings, out, words):
    scenario = scenario_of({"x": range(3), "y": range(3), "z": ["a", "b"]}, constraints, **settings)
    with pytest.raises(hp.InputError, match=words):
        hp.save(scenario, tmp_path / out)
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    (out := tmp_path / "a.yaml").write_text("precious")
    with pytest.raises(hp.InputError, match="too long for YAML"):
        hp.save(scenario_of({"x": range(3), "y" * 2000: range(3)}, []), out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_genius_folder_is_never_mixed_with_another(sample, tmp_path):
    hp.convert(source := sample("genius").path, tmp_path / "out")
    with pytest.raises(hp.InputError, match=r"host\.xml is already there"):
        hp.convert(source, tmp_path / "out", parties=["guest"])


@pytest.mark.parametrize("penalty", [-1e3, -1e9, -1e15])
@pytest.mark.parametrize("x", [["a", "b", "c"], [0, 1, 2], range(3)])
def test_utilities_far_below_0_reach_genius(tmp_path, x, penalty):
    constraints = [hp.Table("x", [0.1, 0.7, penalty]), hp.Table("y", [penalty, 0.3, 0.2])]
    expected = np.add.outer([0.1, 0.7, penalty], [penalty, 0.3, 0.2])
    if isinstance(x, range):
        constraints.append(hp.Cube(penalty, when={"x": 0, "y": 2}))
        expected[0, 2] += penalty
    hp.save(scenario_of({"x": x, "y": range(3)}, constraints, min_value=0.25, max_value=1), tmp_path / "out")
    utilities = hp.evaluate(tmp_path / "out", [{"x": a, "y": b} for a in x for b in range(3)]).utilities
    assert utilities["a"] == pytest.approx((expected.ravel() - 0.25) / 0.75, rel=1e-9)


def test_a_real_issue_that_scores_below_0_is_refused_by_name(tmp_path):
    table = hp.Table("x", [-1e9, 0, 1])
    scenario = scenario_of({"x": Reals((0.0, 1.0, 2.0))}, [table], min_value=0, max_value=1)
    with pytest.raises(hp.InputError, match=r"party 'a'.*below 0.*'x'"):
        hp.save(scenario, tmp_path / "out")


def test_the_corpus_survives_ours_and_then_genius(corpus, tmp_path, assert_same):
    names = ["SON", "AMPOvsCity", "IntegerDomain", "QODomain", "auctionwars", "testIntDomain"]
    for folder in [
        *(corpus / "genius-other" / name for name in names),
        *(corpus / "genius-nonlinear").iterdir(),
    ]:
        original = hp.convert(folder, tmp_path / "ours.yaml")
        hp.convert(tmp_path / "ours.yaml", tmp_path / folder.name)
        assert_same(original, hp.load(tmp_path / folder.name))


@pytest.mark.parametrize("values", [{"min": 1, "max": 2, "step": 0.5}, [1.0, 1.5, 2.0]])
def test_a_contract_with_whole_floats_still_fits_in_genius(tmp_path, values):
    scenario = scenario_of({"rate": values}, [hp.Table("rate", [1, 4, 2])])
    hp.save(scenario, tmp_path / "out")
    contracts = [{"rate": rate} for rate in (1.0, 1.5, 2.0, 2)]
    assert hp.evaluate(tmp_path / "out", contracts).utilities == {"a": pytest.approx([0, 1, 1 / 3, 1 / 3])}
