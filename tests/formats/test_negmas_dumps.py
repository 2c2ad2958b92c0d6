"""What NegMAS itself writes, against the utilities of the functions that it wrote."""

import itertools
import pickle

import pytest

import hyperpact as hp

negmas = pytest.importorskip("negmas")
fun = pytest.importorskip("negmas.preferences.value_fun")

Additive = negmas.LinearAdditiveUtilityFunction
LABELS, WHOLE, REAL, STEPS = ["red", "blue"], (1, 6), (0.0, 7.0), (0, 10, 5)
TABLE = {"red": 0.8, "blue": 0.1}
CURVES = [
    fun.QuadraticFun(0.05, -0.3, 0.1),
    fun.PolynomialFun((0.1, -0.2, 0.03), 0.5),
    fun.ExponentialFun(0.3, 0.1, 2),
    fun.LogFun(2, 0.1, 10, 0.5),
    fun.GaussianFun(2, 1.5, 0.1, 2),
    fun.SinFun(0.5, 0.1, 0.2, 2),
    fun.CosFun(0.5, 0.1, 0.2, 2),
]
CORNERS = [
    fun.TriangularFun(1, 2.2, 6, 0.1, 2),
    fun.TriangularFun(1, 1, 5),
    fun.TriangularFun(1, 5, 5),
    fun.TrapezoidalFun(0.5, 2.2, 3, 6, 0.1, 2),
    fun.TrapezoidalFun(1, 1, 5, 5),
]


def dumped(folder, kind, issues, make):
    space = negmas.make_os([negmas.make_issue(values, f"i{n}") for n, values in enumerate(issues)])
    function = make(outcome_space=space, name="ann", reserved_value=0.25)
    negmas.Scenario(space, (function,)).dumpas(folder, kind)
    return function


def assert_as_in_negmas(folder, function):
    party, issues = hp.load(folder).parties["ann"], function.outcome_space.issues
    values = [[0.9999, 1, 1.0001, 2.21, 4.9999, 5, 5.0001] if i.is_continuous() else i.all for i in issues]
    for outcome in itertools.product(*values):
        contract = {issue.name: value for issue, value in zip(issues, outcome, strict=True)}
        assert party.utility(contract) == pytest.approx(float(function(outcome)), abs=1e-9)
    assert party.reservation == 0.25


def additive(values, weights=None, **settings):
    return lambda **common: Additive(values, weights, **settings, **common)


@pytest.mark.parametrize("kind", ["yml", "json", "xml"])
@pytest.mark.parametrize(
    ("issues", "make"),
    [
        ([LABELS, STEPS], additive([{"red": 1, "blue": 0.3}, {0: 1, 5: 0.2, 10: 0}], [0.6, 0.4])),
        ([LABELS, WHOLE], additive([TABLE, fun.AffineFun(-0.5, 1)], [2, 0.4])),
        ([LABELS, REAL], additive([TABLE, fun.LinearFun(0.5)], [0.6, 0.4])),
        ([WHOLE, REAL], additive([fun.TriangularFun(0, 2, 6), fun.TriangularFun(1, 2.2, 5)])),
        ([[1.5, 2.5], WHOLE], additive([fun.IdentityFun(), fun.ConstFun(0.3)])),
        ([WHOLE, REAL], lambda **common: negmas.LinearUtilityFunction([0.1, -0.05], **common)),
        ([WHOLE, REAL, STEPS], lambda **common: negmas.AffineUtilityFunction([0.1, -0.05, 0], 0.4, **common)),
    ],
)
def test_every_format(tmp_path, kind, issues, make):
    assert_as_in_negmas(tmp_path, dumped(tmp_path, kind, issues, make))


@pytest.mark.parametrize("kind", ["yml", "json"])
@pytest.mark.parametrize(
    ("issue", "curve"), [*itertools.product([WHOLE], CURVES), *itertools.product([REAL], CORNERS)]
)
def test_value_functions(tmp_path, kind, issue, curve):
    assert_as_in_negmas(tmp_path, dumped(tmp_path, kind, [issue], additive([curve], [0.5])))


def test_a_weighted_sum_of_functions(tmp_path):
    def make(outcome_space, **common):
        parts = [
            Additive([TABLE], outcome_space=outcome_space),
            negmas.ConstUtilityFunction(0.3, outcome_space=outcome_space),
        ]
        return negmas.WeightedUtilityFunction(parts, [0.3, 0.5], outcome_space=outcome_space, **common)

    assert_as_in_negmas(tmp_path, dumped(tmp_path, "json", [LABELS], make))


def test_xml_keeps_a_bias_and_tabulates_python_code(tmp_path):
    make = additive([TABLE, lambda x: x * x / 40], bias=0.1)
    assert_as_in_negmas(tmp_path, dumped(tmp_path, "xml", [LABELS, WHOLE], make))


def test_xml_that_genius_can_score_has_the_utilities_of_genius(tmp_path):
    dumped(tmp_path, "xml", [LABELS], additive([TABLE]))
    scenario = hp.load(tmp_path)
    assert scenario.parties["ann"].utility({"i0": "blue"}) == pytest.approx(0.1 / 0.8)
    assert "as in Genius" in scenario.notes[0]


def test_a_serialised_function_holds_its_outcome_space(tmp_path):
    function = dumped(tmp_path / "unused", "yml", [LABELS, REAL], additive([TABLE, fun.LinearFun(0.1)]))
    negmas.helpers.inout.dump(negmas.serialization.serialize(function), tmp_path / "ann.json")
    assert_as_in_negmas(tmp_path, function)


@pytest.mark.parametrize("kind", ["yml", "json", "pickle"])
def test_a_pickled_function_is_refused_and_never_loaded(tmp_path, monkeypatch, kind):
    dumped(tmp_path, kind, [WHOLE], additive([lambda x: x / 6]))
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, name)
    with pytest.raises(hp.InputError, match=rf"ann\.{kind}.*a pickled"):
        hp.load(tmp_path)


@pytest.mark.parametrize(
    ("kind", "issue", "make", "words"),
    [
        ("json", REAL, additive([CURVES[0]]), "QuadraticFun cannot score a continuous issue"),
        ("json", STEPS, additive([fun.LogFun(1)]), "LogFun is not defined for every value"),
        ("xml", WHOLE, additive([CURVES[0]]), "'quadratic' is not supported"),
        ("yml", LABELS, lambda **c: negmas.MappingUtilityFunction({("red",): 1}, **c), "'MappingUtilityF"),
        (
            "xml",
            WHOLE,
            lambda **c: negmas.HyperRectangleUtilityFunction([{0: (1, 3)}], [0.5], **c),
            "HyperRect",
        ),
    ],
)
def test_what_is_not_read_is_named(tmp_path, kind, issue, make, words):
    dumped(tmp_path, kind, [issue], make)
    with pytest.raises(hp.InputError, match=words):
        hp.load(tmp_path)
