import json
import os
from pathlib import Path

import numpy as np
import pytest

import hyperpact as hp
from benchmarks.sabotage import kill_actor, live_actors
from hyperpact.actors.deployment import Deployment
from hyperpact.actors.network import Network
from hyperpact.actors.supervisor import supervising
from hyperpact.formats import packed
from hyperpact.search.distributed.shard import Phase, Task

pytestmark = pytest.mark.usefixtures("local_ray")

SPACE = hp.Space({name: range(4) for name in "abc"})


class Largest(hp.Constraint):
    scope = ("a", "b")

    def value(self, a, b):
        return 10 * max(a, b)

    def message(self, incoming):
        table = 10 * np.maximum.outer(np.arange(4), np.arange(4))
        return [(table + incoming[1]).max(axis=1), (table.T + incoming[0]).max(axis=1)]


class Broken(Largest):
    def message(self, incoming):
        raise ZeroDivisionError("my own mistake")


def optimum_of(party):
    return party.function.origin + party.function.all_scores().max()


def assert_is_optimal(solution, party):
    assert solution.value == pytest.approx(party.value(solution.contract))
    assert solution.value == pytest.approx(optimum_of(party))
    assert all(step.bound >= optimum_of(party) - 1e-9 for step in solution.trace)
    assert solution.bound >= optimum_of(party) - 1e-9


def before_each_task(monkeypatch, act):
    run = Network._run
    monkeypatch.setattr(Network, "_run", lambda *arguments: (act(), run(*arguments))[1])


def test_each_node_is_an_actor_and_a_users_constraint_works(monkeypatch):
    party = hp.Party("p", SPACE, [Largest(), hp.Plane(0, {"a": -4, "b": -3})], min_value=-99)
    seen = {}
    before_each_task(monkeypatch, lambda: seen.update({r["Pid"]: r["ActorClassName"] for r in live_actors()}))
    solution = hp.solve(party, ray="local", actors="per-node")
    assert_is_optimal(solution, party)
    assert solution.proved and solution.messages > 0
    assert solution.actors == {"issue": 3, "constraint": 2, "agent": 0, "mediator": 0}
    assert sorted(seen.values()) == ["ConstraintActor"] * 2 + ["IssueActor"] * 3


def test_killed_actors_are_replaced_and_the_result_is_undisturbed(monkeypatch):
    party = hp.generate(5, 14, 3, seed=3).party("p1")
    undisturbed = hp.solve(party, ray="local", schedule="sync")
    blows = iter(["ConstraintActor", None, "IssueActor"])
    before_each_task(monkeypatch, lambda: (name := next(blows, None)) and kill_actor(name, delay=0.02))
    solution = hp.solve(party, ray="local", schedule="sync")
    assert next(blows, "all dealt") == "all dealt"
    assert_is_optimal(solution, party)
    assert solution.contract == undisturbed.contract


@pytest.mark.parametrize("has_file", [True, False])
def test_shards_load_their_parts_with_or_without_the_file(has_file, tmp_path, monkeypatch):
    packed.write(hp.generate(5, 14, 3, party_count=2), tmp_path / "graph.msgpack")
    monkeypatch.setattr(packed, "MAPPED_FROM_BYTES", 1)
    party = packed.read(tmp_path / "graph.msgpack").party("p2")
    select, copied = type(party.graph).select, []
    monkeypatch.setattr(
        type(party.graph), "select", lambda *given: (copied.append(given[0]), select(*given))[1]
    )
    if not has_file:
        (tmp_path / "graph.msgpack").unlink()
    with supervising("local") as supervisor:
        found = Deployment(supervisor, party.graph, 2).network.search(Task(Phase.SEARCH, 30))
    assert copied.count(party.graph) == (1 if has_file else 3)  # A sample, and each part that it sent.
    assert "layout" not in vars(party)
    assert found.values.max() == pytest.approx(optimum_of(party))


def test_a_party_with_no_constraints_is_proved_at_once():
    solution = hp.solve(hp.Party("p", SPACE, []), ray="local", actors=2, seconds=1000)
    assert (solution.value, solution.bound, solution.proved) == (0, 0, True)


def test_the_shortest_time_still_gives_a_contract_and_a_bound():
    party = hp.generate(5, 14, 3).party("p1")
    solution = hp.solve(party, ray="local", actors=2, seconds=1e-6)
    assert solution.value == pytest.approx(party.value(solution.contract))
    assert solution.bound >= optimum_of(party) - 1e-9


def test_an_error_in_a_users_constraint_reaches_the_user():
    with pytest.raises(ZeroDivisionError, match="my own mistake"):
        hp.solve(hp.Party("p", SPACE, [Broken()], min_value=0, max_value=30), ray="local", actors=1)


def test_a_constraint_that_keeps_ending_its_process_is_reported(monkeypatch):
    monkeypatch.setattr("hyperpact.faults.MOST_LOSSES", 2)

    class Fatal(Largest):
        def message(self, incoming):
            os._exit(1)

    with pytest.raises(hp.HyperpactError, match="times in a row"):
        hp.solve(hp.Party("p", SPACE, [Fatal()], min_value=0, max_value=30), ray="local", actors=1)


def test_too_many_nodes_are_refused_with_a_number_of_shards():
    with pytest.raises(hp.InputError, match=r"need 120,000 actors.*--actors \d+"):
        hp.solve(hp.generate(20_000, 100_000, 5).party("p1"), ray="local", actors="per-node")


def test_the_proved_optimum_among_10_to_the_40_contracts(corpus, command):
    finished = command(
        "solve", corpus / "genius-anac2014/50issues", "--party", "profile-1", "--ray", "local", "--json"
    )
    optima = json.loads((corpus / "reference/nonlinear-optima.json").read_text())
    assert finished.json["value"] == optima["genius-anac2014/50issues"]["profile-1.xml"]["best_raw"]


@pytest.mark.parametrize("actors", [None, 2])
def test_huge_penalties_give_no_false_proof(actors):
    party = hp.load(Path(__file__).parents[1] / "cases/false-proof.yaml").party("A")
    solution = hp.solve(party, ray="local", actors=actors)
    assert solution.value == pytest.approx(0.143, abs=1e-15)
    assert solution.bound == pytest.approx(0.143, abs=1e-15)


def test_a_long_chain_is_solved_exactly():
    space = hp.Space({f"x{k}": range(2) for k in range(500)})
    links = zip(space.names, space.names[1:], strict=False)
    party = hp.Party("p", space, [hp.Table(link, 1 - np.eye(2)) for link in links])
    solution = hp.solve(party, ray="local", actors=2)
    assert (solution.value, solution.proved) == (499, True)


def test_the_driver_does_not_lay_out_the_graph():
    generated = hp.generate(7, 20, 3).party("p1")
    party = hp.Party("p", generated.space, generated.graph, min_value=0, max_value=1000)
    solution = hp.solve(party, ray="local", actors=2)
    assert "layout" not in vars(party.function)
    assert solution.value == pytest.approx(party.value(solution.contract))


def test_crossover_joins_the_best_parts_of_the_copies(monkeypatch):
    space = hp.Space({f"x{k}": range(2) for k in range(4)})
    pairs = [hp.Cube(1, {"x0": 1, "x1": 1}), hp.Cube(1, {"x2": 1, "x3": 1})]
    halves = np.array([[1, 1, 0, 0], [0, 0, 1, 1]], np.int32)
    monkeypatch.setattr(Network, "search", lambda network, task: network.scored(halves))
    monkeypatch.setattr(Network, "polish", lambda network, task, points: network.scored(points))
    assert hp.solve(hp.Party("p", space, pairs * 2), ray="local", actors=2).value == 4
