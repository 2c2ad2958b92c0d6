"""The default scale: constants, penalties that mean "never", and searches that fall short."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.search.value_function import ValueFunction
from tests.enumeration import all_contracts, random_party, true_values

CASES = Path(__file__).parents[1] / "cases"
SPACE = hp.Space({"price": range(101), "rush": ["yes", "no"], "size": ["S", "M", "L"]})
PRICE = hp.Plane(0, {"price": 1})


def utility(party, price, rush="no", size="S"):
    return party.utility({"price": price, "rush": rush, "size": size})


def test_the_scale_runs_from_the_worst_value_to_the_best():
    for seed in range(10):
        party, described = random_party(seed, ("cube", "plane", "bell", "table"))
        values = true_values(party.space, described)
        assert party.scale[:2] == pytest.approx((values.min(), values.max()))


@pytest.mark.parametrize("constant", [0.1, -300, 1e9, -1e18])
def test_a_constant_changes_no_result(constant):
    plain = hp.generate(12, 25, 3, party_count=2, seed=3)
    a, b = (hp.Party(p.name, p.space, p.constraints, reservation=0.3) for p in plain.parties.values())
    shifted = hp.Party(a.name, a.space, [*a.constraints, hp.Cube(constant)], reservation=0.3)

    def results(party):
        scenario = hp.Scenario("s", [party, b])
        return (
            hp.solve(party).contract,
            hp.negotiate(scenario, rounds=20).utilities,
            hp.mediate(scenario, objective="nash").utilities,
            party.utilities(np.eye(12, dtype=int)).tolist(),
        )

    assert results(shifted) == results(a)


@pytest.mark.parametrize("size", [1e4, 1e9, 1e100])
@pytest.mark.parametrize(
    "never",
    [
        lambda size: hp.Cube(-size, {"rush": "yes"}),
        lambda size: hp.Cube(-size, unless={"rush": "no"}),
        lambda size: hp.Table("rush", {"yes": -size}),
        lambda size: hp.Table(
            ["rush", "size"], {"yes": {"S": -size, "M": -size, "L": -min(7 * size, 1e100)}}
        ),
    ],
)
def test_a_huge_penalty_does_not_set_the_scale(never, size):
    party = hp.Party("seller", SPACE, [PRICE, never(size)])
    assert party.scale == (0, 100, True)
    assert utility(party, 25) == 0.25
    assert utility(party, 100, rush="yes") <= -99


def test_the_scale_is_over_the_contracts_that_are_allowed():
    nevers = [hp.Cube(-1e6, {"price": {"max": 19}}), hp.Cube(-1e12, {"price": {"min": 61}})]
    assert hp.Party("seller", SPACE, [PRICE, *nevers]).scale == (20, 60, True)


def test_a_party_with_nothing_but_a_never_refuses_it():
    party = hp.Party("regulator", SPACE, [hp.Cube(-1e6, {"rush": "yes"}), hp.Cube(-1e6, {"size": "L"})])
    assert utility(party, 5) == 1
    assert utility(party, 5, rush="yes") <= -99


@pytest.mark.parametrize(
    "described",
    [
        [hp.Table("size", {"M": -500, "L": -800})],
        [hp.Table("size", {"S": -8000, "M": -10_000, "L": -12_000}), hp.Cube(5, {"rush": "yes"})],
        [hp.Table("size", {"M": 1e6, "L": 2e6}), hp.Cube(5, {"rush": "yes"})],
        [PRICE, hp.Cube(-999, {"rush": "yes"})],
    ],
)
def test_ordinary_costs_and_gains_set_the_scale_without_a_warning(described):
    party = hp.Party("buyer", SPACE, described)
    with warnings.catch_warnings(action="error"):
        hp.solve(party)
    assert party.utilities(all_contracts(SPACE)).min() == 0


@pytest.mark.parametrize("size", [1000, 9999])
@pytest.mark.parametrize("job", ["check", "solve", "negotiate", "mediate", "frontier", "evaluate", "convert"])
def test_every_job_names_a_penalty_that_is_unclear(job, size, command, tmp_path):
    file = tmp_path / "deal.yaml"
    file.write_text((CASES / "veto-default-scale.yaml").read_text().replace("1e9", str(size)))
    (tmp_path / "none.json").write_text("[]")
    extra = {"solve": ["--party", "buyer"], "evaluate": [tmp_path / "none.json"]}
    extra["convert"] = ["--out", tmp_path / "deal.json"]
    finished = command(job, file, *extra.get(job, []), "--json")
    assert finished.json
    assert finished.err.count("buyer: it is unclear whether the penalty of constraints[1] (a cube on") == 1


@pytest.mark.parametrize(
    "job",
    [
        lambda scenario: hp.solve(scenario.party("a")),
        lambda scenario: hp.negotiate(scenario, strategy="linear", rounds=3),
        hp.mediate,
        hp.frontier,
        lambda scenario: hp.tournament(scenario, ["linear"], sessions=2, rounds=3, ray=None),
    ],
)
def test_the_caller_and_the_page_are_each_warned_once(job):
    parties = hp.Party("a", SPACE, [PRICE, hp.Cube(-2000, {"size": "L"})]), hp.Party("b", SPACE, [PRICE])
    with warnings.catch_warnings(record=True, action="always") as caught:
        page = job(hp.Scenario("s", parties))._repr_html_()
    assert [warning.filename for warning in caught] == [__file__]
    assert page.count("a: it is unclear whether") == 1


@pytest.mark.parametrize("name", ["s.yaml", "s.json", "s.msgpack", "genius"])
@pytest.mark.parametrize("constant", [hp.Cube(-1e18), hp.Plane(1e15, {"price": 0})])
@pytest.mark.parametrize("forbidden", [{"price": 7}, {"price": 7, "size": 1}])
def test_a_huge_constant_survives_conversion(name, constant, forbidden, tmp_path):
    space = hp.Space({"price": range(11), "size": range(2)})
    party = hp.Party("p", space, [constant, hp.Plane(0, {"price": 0.01}), hp.Cube(-1e9, forbidden)])
    hp.save(hp.Scenario("s", [party]), tmp_path / name)
    contracts = [{"price": price, "size": 1} for price in (0, 3, 10, 7)]
    utilities = hp.evaluate(tmp_path / name, contracts).utilities["p"]
    assert utilities == pytest.approx([0, 0.3, 1, -1e10])


def test_a_default_solve_searches_once_and_others_leave_the_scale_alone(monkeypatch):
    searched, maximum = [], ValueFunction.maximum
    monkeypatch.setattr(ValueFunction, "maximum", lambda self: searched.append(self) or maximum(self))
    party, twin = (hp.generate(30, 80, 4, seed=1).party("p1") for _ in range(2))
    assert hp.solve(party).utility == 1
    assert searched == [party.function]
    hp.solve(twin, method="anneal", seed=5)
    assert twin.scale == party.scale


def test_a_smaller_penalty_stays_unclear_beside_a_never():
    party = hp.Party("p", SPACE, [PRICE, hp.Cube(-1e9, {"rush": "yes"}), hp.Cube(-2000, {"size": "L"})])
    with pytest.warns(hp.InputWarning, match=r"penalty of constraints\[2\] \(.*\) means"):
        hp.solve(party)
    assert party.scale[:2] == (-2000, 100)


@pytest.mark.parametrize("strategy", hp.strategies())
def test_no_strategy_agrees_to_a_never(strategy):
    result = hp.negotiate(
        CASES / "veto-default-scale.yaml", {"seller": "linear"}, strategy=strategy, rounds=40
    )
    assert result.culprit is None
    assert result.contract is None or min(result.utilities.values()) >= 0.4


def test_the_plain_deals():
    assert hp.mediate(CASES / "zero-point.yaml", objective="nash").contract == {"price": 100}
    contract = hp.mediate(CASES / "impossible.yaml", objective="nash").contract
    assert contract["delivery"] == "normal"
    assert 96 <= contract["price"] <= 102
    assert 40 <= hp.negotiate(CASES / "veto-default-scale.yaml").contract["price"] <= 60
    assert hp.mediate(CASES / "clash.yaml").contract is None
    assert [point.utilities for point in hp.frontier(CASES / "front-beaten-point.yaml").points] == [
        {"A": 1, "B": 1}
    ]
    solution = hp.solve(hp.load(CASES / "false-proof.yaml").party("A"), prove=True)
    assert (solution.value, solution.proved) == (pytest.approx(0.143, abs=1e-15), True)


def test_a_search_that_falls_short_does_not_refuse_the_scale():
    fell_short = 0
    for seed in range(12):  # Three colours can be found for the graph, but they are hard to find.
        rng = np.random.default_rng(seed)
        space, colours = hp.Space({f"x{k}": range(3) for k in range(90)}), rng.integers(3, size=90)
        pairs = [(a, b) for a, b in rng.integers(90, size=(330, 2)) if colours[a] != colours[b]]
        described = [hp.Table([f"x{a}", f"x{b}"], -1000 * np.eye(3)) for a, b in pairs]
        described += [hp.Table([name], rng.integers(1, 10, 3)) for name in space]
        party = hp.Party("p", space, described, min_value=0)
        fell_short += party.function.maximum().value < 0
        assert party.utility(party.queries.best()) >= 1
    assert fell_short
