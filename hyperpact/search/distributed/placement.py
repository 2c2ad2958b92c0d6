"""Which shard holds each constraint, which owns each issue, and what they must tell each other."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.graph import Graph, Indices
from hyperpact.search.distributed.partition import partition
from hyperpact.search.kernels.factor_scale import factor_scale_of
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.simd import LANES

Numbers = NDArray[np.int32]

_BATCH = 100_000  # Constraints looked at together, so that a mapped graph is never copied whole.
_SAMPLE = 200
_BYTES_PER_SLOT, _BYTES_PER_BELIEF = 13, 60
MOST_COPIES = 64
_SLOTS_IN_ALL_COPIES = 600_000  # A sweep over as many takes about as long as a packet does.


class Part(NamedTuple):
    """What a shard needs besides its constraints. It numbers its own issues from 0."""

    issues: Numbers  # The number of each in the whole graph, rising.
    sizes: Numbers
    owned: NDArray[np.bool_]  # Per issue: whether this shard decides its value.
    holders: Numbers  # Per issue: how many shards have constraints on it.
    links: dict[int, Numbers]  # Per neighbour: the issues that one of the two owns and the other mentions.
    copies: int  # How many independent searches travel in the same packets.
    factor_scale: float  # The size of a typical payment in the whole graph.

    def renumbered(self, constraints: Graph) -> Graph:
        numbers = np.zeros(len(constraints.sizes), np.int32)
        numbers[self.issues] = np.arange(len(self.issues))
        return replace(constraints, sizes=self.sizes, issue=numbers[constraints.issue])


class Placement:
    def __init__(self, graph: Graph, holder: Numbers, count: int, owner: Numbers | None = None) -> None:
        """`holder` is per constraint and `owner` per issue. By default one that mentions an issue owns it."""
        self.holder, self.count, self._sizes = holder, count, graph.sizes
        self._mentions = np.zeros((count, len(graph.sizes)), np.bool_)
        self._widths = (graph.sizes + LANES - 1) // LANES * LANES
        self.slots = np.zeros(count)  # Per shard: the length of its constraints' messages.
        for start in range(0, len(graph), _BATCH):
            first = graph.first[start : start + _BATCH + 1]
            issues = graph.issue[first[0] : first[-1]]
            shards = np.repeat(holder[start : start + _BATCH], np.diff(first))
            self._mentions[shards, issues] = True
            self.slots += np.bincount(shards, self._widths[issues], count)
        self._holders = self._mentions.sum(axis=0, dtype=np.int32)
        self.owner = self._owners_in_turn() if owner is None else owner
        # Users' own messages run in Python, where a copy costs far more than a packet.
        cost = self.slots.sum() + self._widths.sum() + len(graph.cells) + 20_000 * len(graph.customs)
        self.copies = int(np.clip(_SLOTS_IN_ALL_COPIES // cost, 1, MOST_COPIES))
        sample = graph.select(np.arange(0, len(graph), 1 + len(graph) // _SAMPLE))
        self.factor_scale = factor_scale_of(lay_out(sample.compacted()[0]))

    def _owners_in_turn(self) -> Numbers:
        owner = np.arange(len(self._sizes), dtype=np.int32) % self.count
        skips = np.arange(len(owner)) % np.maximum(self._holders, 1)
        for shard, mentions in enumerate(self._mentions):
            owner[mentions & (skips == 0)] = shard
            skips -= mentions
        return owner

    def constraints(self, shard: int) -> Indices:
        return np.flatnonzero(self.holder == shard)

    def memory(self, shard: int) -> float:
        """About how many bytes the shard needs at most."""
        beliefs = self._widths[self._mentions[shard] | (self.owner == shard)].sum()
        return float(self.copies * (_BYTES_PER_SLOT * self.slots[shard] + _BYTES_PER_BELIEF * beliefs))

    def part(self, shard: int) -> Part:
        issues = np.flatnonzero(self._mentions[shard] | (self.owner == shard)).astype(np.int32)
        owner = self.owner[issues]
        owned = owner == shard
        links = {}
        for other, mentions in enumerate(self._mentions):
            if other != shard and (shared := (owner == other) | (owned & mentions[issues])).any():
                links[other] = np.flatnonzero(shared).astype(np.int32)
        holders = self._holders[issues]
        return Part(issues, self._sizes[issues], owned, holders, links, self.copies, self.factor_scale)


def per_node(graph: Graph) -> Placement:
    """A shard for each constraint, then one for each issue."""
    shards = np.arange(len(graph) + len(graph.sizes), dtype=np.int32)
    return Placement(graph, shards[: len(graph)], len(shards), shards[len(graph) :])


def grouped(graph: Graph, count: int) -> Placement:
    """`count` shards of constraints, then one with all the issues."""
    return Placement(graph, partition(graph, count), count + 1, np.full(len(graph.sizes), count, np.int32))


def sharded(graph: Graph, count: int) -> Placement:
    """`count` shards, each with constraints and a share of the issues that they mention."""
    return Placement(graph, partition(graph, count), count)
