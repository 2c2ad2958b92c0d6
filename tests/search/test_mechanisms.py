"""Each of these fails when its mechanism is taken out."""

import itertools

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.model.packing import pack
from hyperpact.search import multi_start
from hyperpact.search.budget import Budget
from hyperpact.search.distributed import shard
from hyperpact.search.distributed.placement import sharded
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.solver import single_run
from tests.search.test_shards import Transport

AGREE = 2 * np.eye(2) - 1


def spin_glass(pairs, weights):
    space = hp.Space({f"x{k}": range(2) for k in range(np.max(pairs) + 1)})
    tables = [
        hp.Table([f"x{a}", f"x{b}"], w * AGREE) for (a, b), w in zip(pairs, weights, strict=True) if a != b
    ]
    return hp.Party("p", space, tables, min_value=-1e4, max_value=1e4)


def in_one_process(graph):
    return single_run(lay_out(graph)).value


def in_shards(graph):
    transport = Transport(graph, sharded(graph, 2))
    return transport.values(transport.run(shard.Task(shard.Phase.SEARCH, 30, sweeps=2))).max()


@pytest.mark.parametrize(("holder", "found"), [(multi_start, in_one_process), (shard, in_shards)])
def test_reinforcement_settles_a_frustrated_graph(holder, found, monkeypatch):
    rng = np.random.default_rng(0)
    graphs = [spin_glass(rng.integers(300, size=(600, 2)), rng.normal(size=600)).graph for _ in range(4)]
    reinforced = sum(map(found, graphs))
    monkeypatch.setattr(holder, "REINFORCEMENT", 0.0)
    assert reinforced > 1.005 * sum(map(found, graphs))


def test_crossover_keeps_each_components_best_from_any_run():
    rng, size, count = np.random.default_rng(0), 7, 150
    pairs = np.array(list(itertools.combinations(range(size), 2)))
    weights, spins = (
        rng.normal(size=(count, len(pairs))),
        np.array(list(itertools.product([-1, 1], repeat=size))),
    )
    optimum = (spins[:, pairs].prod(axis=2) @ weights.T).max(axis=0).sum()
    party = spin_glass(np.concatenate([pairs + size * k for k in range(count)]), weights.ravel())
    incumbent = Incumbent(lay_out(party.graph), Budget(None))
    search = multi_start.MultiStart(incumbent, seed=0, synchronous=False)
    for run in itertools.islice(multi_start.runs(), 12):
        search.run(run)
    assert incumbent.value >= 0.998 * optimum


def test_the_dual_bound_proves_a_graph_too_large_to_branch_on():
    """Every pair would rather differ, but is outweighed, so the sum of the constraints' maxima is far off."""
    rng, space = np.random.default_rng(0), hp.Space({f"x{k}": range(2) for k in range(8000)})
    pairs = np.column_stack((np.tile(np.arange(8000), 2), rng.integers(8000, size=16_000)))
    described = [hp.Table([f"x{a}", f"x{b}"], 1 - np.eye(2)) for a, b in pairs if a != b]
    graph = pack(space, [*described, *(hp.Cube(100, {name: 1}) for name in space)])
    solution = hp.solve(hp.Party("p", space, graph))
    assert (solution.value, solution.proved) == (100 * len(space), True)
