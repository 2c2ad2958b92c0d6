"""Partition crossover on a graph that no one process holds."""

from collections.abc import Sequence

import numpy as np

from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.distributed.placement import Numbers
from hyperpact.search.exact.components import component_labels
from hyperpact.search.local.crossover import SAME


def crossed(
    one: Point, other: Point, issues: Sequence[Numbers], parts: Sequence[tuple[Point, Floats]]
) -> Point:
    """The best parts of two contracts, from each shard's issues and `Shard.differences`.

    Shards' parts that have an issue in common are one part.
    """
    links, gains = [], np.zeros(len(one))
    for numbers, (root, gain) in zip(issues, parts, strict=True):
        links.append((numbers[root != SAME], numbers[root[root != SAME]]))
        gains[numbers] += gain
    part_of = component_labels(len(one), *np.concatenate(links, axis=1))
    return np.where(np.bincount(part_of, gains)[part_of] > 0, other, one)
