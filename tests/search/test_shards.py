"""Shards without Ray: a transport that delays packets at random stands in for it."""

import itertools
from collections import defaultdict, deque
from dataclasses import replace

import numpy as np
import pytest

from hyperpact.errors import HyperpactError
from hyperpact.model.constraints import Cube, Table
from hyperpact.model.graph import joined
from hyperpact.model.packing import pack
from hyperpact.model.space import Space
from hyperpact.preferences.generator import generate
from hyperpact.search.distributed.channel import WINDOW, Channel
from hyperpact.search.distributed.crossover import crossed
from hyperpact.search.distributed.partition import partition
from hyperpact.search.distributed.placement import grouped, per_node, sharded
from hyperpact.search.distributed.shard import Phase, Shard, Task
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.scoring import all_values, values_of
from hyperpact.search.local.moves import move_gains

PLACEMENTS = {
    "per-node": per_node,
    "grouped": lambda graph: grouped(graph, 2),
    "sharded": lambda graph: sharded(graph, 3),
}
each_placement = pytest.mark.parametrize("place", PLACEMENTS.values(), ids=PLACEMENTS)


class Transport:
    def __init__(self, graph, placement, seed=0):
        self.parts = [placement.part(k) for k in range(placement.count)]
        self.channels = [
            Channel(k, Shard(part, graph.select(placement.constraints(k))))
            for k, part in enumerate(self.parts)
        ]
        self.shape, self.rng = (placement.copies, len(graph.sizes)), np.random.default_rng(seed)
        self.epoch = self.longest_queue = 0

    def begin(self, task, start=None):
        self.epoch, self.queues = self.epoch + 1, defaultdict(deque)
        for channel, part in zip(self.channels, self.parts, strict=True):
            channel.begin(self.epoch, task, None if start is None else start[:, part.issues])

    def settle(self, frozen=None, turns=5000):
        for _ in range(turns):
            awake = [channel for channel in self.channels if channel.number != frozen and channel.wants_turn]
            waiting = [(to, queue) for (_, to), queue in self.queues.items() if queue and to != frozen]
            if not awake and not waiting:
                return
            for channel in awake:
                for to, packet in channel.turn().items() if self.rng.random() < 0.7 else ():
                    self.queues[channel.number, to].append(packet)
                    self.longest_queue = max(self.longest_queue, len(self.queues[channel.number, to]))
            for to, queue in waiting:
                while queue and self.rng.random() < 0.7:
                    self.channels[to].receive(queue.popleft())
        assert frozen is not None, "the shards did not settle"

    def run(self, task, start=None):
        self.begin(task, start)
        self.settle()
        return self.points()

    def points(self):
        points = np.full(self.shape, -1, np.int32)
        for channel, part in zip(self.channels, self.parts, strict=True):
            points[:, part.issues[part.owned]] = channel.shard.positions()
        return points

    def values(self, points):
        pairs = zip(self.channels, self.parts, strict=True)
        return sum(channel.shard.values(points[:, part.issues].copy()) for channel, part in pairs)

    def bound(self, task):
        self.run(task)
        return sum(channel.shard.bound()[0] for channel in self.channels)


def mixed_graph(seed):
    """Every kind, of both signs, on six issues of which one has no constraint."""
    rng, party = np.random.default_rng(seed), generate(5, 7, 3, values=5, seed=seed).party("p1")
    space = Space({**party.space, "free": ["a", "b"]})
    others = [
        Cube(30, unless={"i1": [0, 2], "i4": {"min": 1}}),
        Cube(-7),
        Table(["i2", "i5"], rng.normal(0, 30, (5, 5))),
    ]
    signed = replace(party.graph, sizes=space.sizes, height=party.graph.height * rng.choice([1, 1, -1], 7))
    return joined([signed, pack(space, others)])


def optimum_of(graph):
    return all_values(lay_out(graph), int(graph.sizes.prod())).max()


@each_placement
@pytest.mark.parametrize("seed", range(5))
def test_shards_find_the_optimum_and_score_it_exactly(place, seed):
    graph = mixed_graph(seed).scaled([1, 1, 1, 1e-60, 1e60][seed])
    transport = Transport(graph, place(graph), seed)
    points = transport.run(Task(Phase.POLISH, 40), transport.run(Task(Phase.SEARCH, 30, seed=seed, sweeps=2)))
    assert transport.values(points) == pytest.approx(values_of(lay_out(graph), points), rel=1e-12, abs=0)
    assert transport.values(points).max() == pytest.approx(optimum_of(graph), rel=1e-12, abs=0)
    assert transport.longest_queue <= 2 * WINDOW  # Packets, and acks for as many.


@each_placement
@pytest.mark.parametrize("lockstep", [False, True])
def test_the_bound_holds_however_soon_it_is_cut_short(place, lockstep):
    for seed in range(6):
        graph = mixed_graph(seed)
        transport, optimum = Transport(graph, place(graph), seed), optimum_of(graph)
        for steps, seconds in (1, np.inf), (3, np.inf), (np.inf, 1e-9), (np.inf, 0.002):
            assert transport.bound(Task(Phase.BOUND, steps, seconds, lockstep=lockstep)) >= optimum - 1e-9


@each_placement
def test_a_chain_settles_by_itself_with_a_tight_bound(place):
    rng, space = np.random.default_rng(0), Space({name: range(3) for name in "abcd"})
    graph = pack(space, [Table(list(pair), rng.random((3, 3))) for pair in ("ab", "bc", "cd")])
    transport = Transport(graph, place(graph))
    assert transport.bound(Task(Phase.BOUND, np.inf)) == pytest.approx(optimum_of(graph), abs=1e-9)
    assert transport.values(transport.run(Task(Phase.SEARCH, np.inf))).max() == pytest.approx(
        optimum_of(graph)
    )


def test_polishing_leaves_no_move_that_gains():
    graph = generate(300, 1500, 4).party("p1").graph
    transport = Transport(graph, sharded(graph, 3))
    for point in transport.run(Task(Phase.POLISH, np.inf), np.zeros(transport.shape, np.int32)):
        assert move_gains(lay_out(graph), point).max() < 1e-6


def test_a_stalled_node_stops_no_other_and_is_not_overruled():
    graph = mixed_graph(0)
    transport = Transport(graph, per_node(graph))
    transport.begin(Task(Phase.SEARCH, 30, sweeps=2))
    transport.settle(frozen=len(graph) - 1, turns=40)
    linked = [
        channel
        for channel in transport.channels
        if channel.shard.neighbours and channel.number != len(graph) - 1
    ]
    assert min(channel.status.steps for channel in linked) > WINDOW + 1
    assert transport.longest_queue <= 2 * WINDOW
    transport.settle()
    assert transport.values(transport.points()).max() == pytest.approx(optimum_of(graph))


@each_placement
def test_lockstep_gives_one_result_whatever_the_delays(place):
    graph, task = mixed_graph(1), Task(Phase.SEARCH, 8, seed=5, lockstep=True)
    one, other = (Transport(graph, place(graph), seed) for seed in (1, 2))
    polish = task._replace(phase=Phase.POLISH)
    assert np.array_equal(one.run(polish, one.run(task)), other.run(polish, other.run(task)))


def test_no_packet_counts_twice_or_in_another_epoch():
    graph = mixed_graph(0)
    transport = Transport(graph, sharded(graph, 2))
    transport.begin(Task(Phase.SEARCH, 5))
    packet = transport.channels[0].turn()[1]
    transport.channels[1].receive(packet)
    with pytest.raises(HyperpactError, match="repeated"):
        transport.channels[1].receive(packet)
    transport.begin(Task(Phase.SEARCH, 5))
    transport.channels[1].receive(packet)
    assert transport.channels[1].status.received == 0


def test_the_partition_finds_shuffled_clusters():
    rng, cluster = np.random.default_rng(0), generate(500, 2500, 5).party("p1").graph
    sizes, names = np.tile(cluster.sizes, 8), rng.permutation(4000).astype(np.int32)
    clusters = [replace(cluster, sizes=sizes, issue=names[cluster.issue + 500 * k]) for k in range(8)]
    graph = joined([*clusters, generate(4000, 100, 2).party("p1").graph])
    parts = partition(graph, 4)[graph.owner]
    assert np.bincount(parts) == pytest.approx(np.full(4, len(parts) / 4), rel=0.01)
    mentions = len(np.unique(graph.issue * 4 + parts))
    assert mentions < 1.15 * 4000  # Parts drawn at random would mention each issue nearly 4 times.


@each_placement
def test_crossover_among_shards_takes_the_best_of_each_independent_part(place):
    rng, space = np.random.default_rng(0), Space({f"x{k}": range(3) for k in range(12)})
    scopes = [[f"x{k}", f"x{k + 1}"] for k in range(11) if k % 3 != 2]  # Four chains of three issues.
    graph = pack(space, [Table(scope, rng.random((3, 3))) for scope in scopes])
    transport, layout = Transport(graph, place(graph)), lay_out(graph)
    for _ in range(10):
        one = rng.integers(3, size=12, dtype=np.int32)
        other = (one + rng.integers(1, 3, size=12, dtype=np.int32)) % 3
        issues = [part.issues for part in transport.parts]
        parts = [
            channel.shard.differences(one[own], other[own])
            for channel, own in zip(transport.channels, issues, strict=True)
        ]
        mixes = np.where(np.repeat(list(itertools.product([0, 1], repeat=4)), 3, axis=1), other, one)
        assert np.array_equal(crossed(one, other, issues, parts), mixes[values_of(layout, mixes).argmax()])
