"""Loading a job's kernels ahead of it, by running each once on a tiny problem.

That keeps their loading out of deadlines, saves every actor from compiling the same ones, and lets forked
sessions inherit them. Each function imports its own subject, so that a job loads only what it uses.
"""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np

from hyperpact.model.constraints import Cube
from hyperpact.model.graph import additive
from hyperpact.model.space import Space
from hyperpact.preferences.generator import generate
from hyperpact.preferences.party import Party
from hyperpact.search.exact.trees import must_have_cycle
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.solver import search, search_by_annealing


def solver(layout: Layout, anneals: bool) -> None:
    """Graphs without cycles, and those whose issues are independent, need far fewer kernels."""
    if must_have_cycle(layout):
        _search(_party_with_cycles, anneals)
    else:
        _search(_tree if len(layout.constraints) else _additive_party, anneals)


def queries(party: Party) -> None:
    """Which kernels answer a strategy's queries depends on the party's size."""
    party.prepare()
    party.utilities(party.queries.sample_points(0.5, 1, 1, np.random.default_rng(0)))
    party.queries.best_by(np.zeros(party.space.starts[-1]), 0.5)


def opponent_models() -> None:
    """Call it once the strategies are imported: they can use only the models that came with them."""
    if "hyperpact.agents.opponent_models.forecast" in sys.modules:
        _forecast()
    if "hyperpact.agents.opponent_models.issue_weights" in sys.modules:
        _issue_weights()


@cache
def mediation() -> None:
    from hyperpact.protocol.mediation.agent import Agent

    agent = Agent(_party_with_cycles())
    agent.best_utility()
    Agent(_tree()).best_utility()
    agent.message(np.zeros(40), 0.5, True, 1.0)
    agent.nearby(np.zeros((1, 4), np.int32))
    agent.utilities(np.zeros((1, 4), np.int32))


@cache
def shards() -> None:
    from hyperpact.search.distributed.crossover import crossed
    from hyperpact.search.distributed.placement import per_node
    from hyperpact.search.distributed.shard import Phase, Shard, Task

    graph = additive(np.array([2], np.int32), np.arange(2.0))
    placement = per_node(graph)
    shard = Shard(placement.part(0), graph)
    for phase in Phase:
        start = np.zeros((placement.copies, 1), np.int32) if phase == Phase.POLISH else None
        shard.begin(Task(phase, 1), start)
        shard.step(1.0)
        if delta := shard.send(1):
            for array in delta.changes:
                array.flags.writeable = False  # As they arrive, which is another signature.
            shard.receive(1, delta)
        shard.values(np.zeros((1, 1), np.int32))
        shard.positions()
    one, other = np.arange(2, dtype=np.int32)[:, None]
    crossed(one, other, [one], [shard.differences(one, other)])


@cache
def _search(make_party: Callable[[], Party], anneals: bool) -> None:
    layout = make_party().function.layout
    search(layout)
    if anneals:
        search_by_annealing(layout)


@cache
def _forecast() -> None:
    from hyperpact.agents.opponent_models.forecast import Forecaster, truncated_means

    truncated_means(*Forecaster().fit(np.arange(3.0), np.zeros(3)).predict(np.ones(1)))


@cache
def _issue_weights() -> None:
    from hyperpact.agents.opponent_models.issue_weights import learn_weights

    learn_weights(np.ones((1, 1)), np.ones(1), np.ones(1), 1.0)


def _party_with_cycles() -> Party:
    return generate(4, 30, 3).party("p1")


def _tree() -> Party:
    return Party("tree", Space({"a": range(3), "b": range(3)}), [Cube(1, {"a": 1, "b": 1})])


def _additive_party() -> Party:
    return Party("additive", Space({"a": range(3)}), [Cube(1, {"a": 1})])
