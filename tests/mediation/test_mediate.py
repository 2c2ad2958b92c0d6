import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import hyperpact as hp

SCENARIOS = Path(__file__).parents[2] / "scenarios"
LEASE = SCENARIOS / "lease.yaml"
MINE = """
import hyperpact as hp

class BestBid(hp.Mediator):
    def proposals(self, hearing):
        print("thinking")
        bids = [bid for bundle in hearing.bids() for bid in bundle]
        yield bids[hearing.objective.ranking(hearing.utilities(bids))[0]]
"""


class Scripted(hp.Mediator):
    def __init__(self, *contracts):
        self.contracts = contracts

    def proposals(self, hearing):
        return self.contracts


class Nosy(hp.Mediator):
    def proposals(self, hearing):
        yield hearing.panel.ask("__getattribute__", "_party")


@pytest.fixture
def scenario():
    space = hp.Space({"x": range(5)})
    return hp.Scenario("line", [hp.Party("a", space, [hp.Plane(0, {"x": 1})], reservation=0.5, discount=0.5)])


def test_the_last_proposal_that_all_accept_stands_undiscounted(scenario):
    result = hp.mediate(scenario, mediator=Scripted({"x": 4}, {"x": 3}, {"x": 1}))
    assert (result.contract, result.payoffs, result.mediator) == ({"x": 3}, {"a": 0.75}, "Scripted")
    assert result.trace.tolist() == [1, 0.75, 0.25]


def test_a_mediator_may_propose_nothing(scenario):
    result = hp.mediate(scenario, mediator=Scripted())
    assert (result.ending, result.rounds, result.payoffs) == ("deadline", 0, {"a": 0.5})


@pytest.mark.parametrize(
    ("mediator", "error"),
    [
        (Scripted({"x": 4}, {"x": 9}), "outside the range"),
        (Scripted(np.array([5])), "position"),
        (Scripted(np.array([1.5])), "position"),
        (Scripted(None), "maps each issue"),
        (Nosy, "unknown topic"),
    ],
)
def test_a_mediator_that_errs_is_the_culprit(scenario, mediator, error):
    result = hp.mediate(scenario, mediator=mediator)
    assert (result.ending, result.culprit, result.contract) == ("failure", "mediator", None)
    assert error in result.error


def test_a_mediator_that_raises_gets_its_own_traceback(scenario):
    class Dividing(hp.Mediator):
        def proposals(self, hearing):
            yield {"x": 4 // (len(hearing.parties) - 1)}

    heading, first_frame, *_, last = hp.mediate(scenario, mediator=Dividing).error.splitlines()
    assert heading.startswith("Traceback")
    assert __file__ in first_frame
    assert last.startswith("ZeroDivisionError")


def test_the_command_runs_a_mediator_from_a_file(command, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    finished = command("mediate", LEASE, "--mediator", f"{tmp_path / 'mine.py'}:BestBid", "--json")
    assert finished.json["rounds"] == 1
    assert finished.json["error"] is None
    assert "thinking" in finished.err


def test_the_command_agrees_with_python(command):
    options = "--objective", "nash", "--weights", "owner = 3", "--parties", "owner,tenant"
    expected = hp.mediate(hp.load(LEASE), objective="nash", weights={"owner": 3}, parties=["owner", "tenant"])
    document = command("mediate", LEASE, *options, "--json").json
    for key in "ending", "contract", "utilities", "payoffs", "welfare", "rounds":
        assert document[key] == getattr(expected, key)
    assert "Agreement after" in command("mediate", LEASE, *options).out


def test_the_command_says_who_was_short(command, scenario, tmp_path):
    scenario.parties["a"].reservation = 1.25
    hp.save(scenario, tmp_path / "greedy.yaml")
    finished = command("mediate", tmp_path / "greedy.yaml")
    assert finished.status == 0
    assert "No agreement" in finished.out
    assert "0.25" in finished.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--mediator centriod", "'centroid'"),
        ("--objective nsh", "'nash'"),
        ("--rounds 0", "at least 1"),
        ("--actors 2", "--ray"),
        ("--weights ownr=2", "'owner'"),
        ("--weights owner=0", "above 0"),
        ("--weights owner=nan", "finite"),
        ("--weights owner", "PARTY=NUMBER"),
        ("--weights owner=1,owner=2", "twice"),
        ("--weights owner=2 --objective min", "not min"),
    ],
)
def test_bad_options(command, options, message):
    finished = command("mediate", LEASE, *options.split())
    assert finished.status == 2
    assert message in finished.err


def run_script(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(SCENARIOS / name), run_name="__main__")


def test_the_papers_experiment_writes_its_table_and_figure(monkeypatch, tmp_path):
    run_script("welfare_paper.py", monkeypatch, "--quick", "--out", tmp_path)
    rows = [line.split("|")[1:-1] for line in (tmp_path / "welfare.md").read_text().splitlines()[2:]]
    means = {name.strip(" `"): [float(cell.split()[0]) for cell in cells] for name, *cells in rows}
    assert max(means, key=means.get) == "max-sum"
    assert all(differential <= 0 for _, _, differential in means.values())
    assert (tmp_path / "welfare.png").stat().st_size > 0


def test_the_script_for_many_parties(monkeypatch, capsys):
    run_script("mediate_many.py", monkeypatch, 5)
    assert capsys.readouterr().out.count("agreement") == 3


@pytest.mark.parametrize("objective", ["sum", "nash", "min"])
def test_rounding_does_not_cost_the_only_deal(objective):
    space = hp.Space({"a": ["x", "y"], "b": ["x", "y"]})
    tables = [hp.Table("a", {"x": 0.7}), hp.Table("b", {"x": 0.1, "y": 0.3})]
    first = hp.Party("first", space, tables, reservation=0.8, min_value=0)
    second = hp.Party("second", space, [hp.Cube(1, {"b": "x"})], reservation=0.5)
    result = hp.mediate(hp.Scenario("edge", [first, second]), objective=objective)
    assert result.utilities == {"first": 0.8, "second": 1}
    assert first.utility(result.contract) == 0.8
    assert [bid.utility for bid in hp.solve(first, top=4).bundle] == [1, 0.8]
