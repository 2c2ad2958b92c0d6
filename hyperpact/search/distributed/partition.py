"""Cutting a graph into parts of equal work that share few issues."""

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, kernel
from hyperpact.model.graph import Graph, Indices

_LEVELS = 8


def partition(graph: Graph, count: int) -> NDArray[np.int32]:
    """Per constraint: its part, from 0 up to `count`."""
    if count == 1:
        return np.zeros(len(graph), np.int32)
    return _grown_parts(graph.sizes, graph.first, graph.issue, count)


@kernel
def _grown_parts(
    sizes: NDArray[np.int32], first: Indices, issue: NDArray[np.int32], count: int
) -> NDArray[np.int32]:
    """Each part grows by the constraints of the issue of which it already holds the largest share."""
    starts, work = np.zeros(len(sizes) + 2, np.int64), 0
    for i in issue:
        starts[i + 2] += 1
        work += sizes[i]
    for i in range(len(sizes)):
        starts[i + 2] += starts[i + 1]
    touching, parts = np.empty(len(issue), np.int32), np.empty(len(first) - 1, np.int32)
    for c in range(len(parts)):
        parts[c] = -1 if first[c + 1] > first[c] else 0
        for e in range(first[c], first[c + 1]):
            touching[starts[issue[e] + 1]] = c
            starts[issue[e] + 1] += 1

    # Each level of share has a stack of issues: `top` is its last, and `under` leads to the one before.
    top, under = np.zeros(_LEVELS, np.int32), np.zeros((len(sizes), _LEVELS), np.int32)
    held, done, unseen = np.zeros(len(sizes), np.int32), 0, 0
    for part in range(count):
        top[:], held[:] = -1, 0
        while done * count < work * (part + 1):
            check_signals()
            level = _LEVELS - 1
            while level >= 0 and top[level] < 0:
                level -= 1
            if level >= 0:
                chosen = top[level]
                top[level] = under[chosen, level]
            else:
                chosen = unseen
            for k in range(starts[chosen], starts[chosen + 1]):
                c = touching[k]
                if done * count >= work * (part + 1):
                    break
                if parts[c] >= 0:
                    continue
                parts[c] = part
                for i in issue[first[c] : first[c + 1]]:
                    done, held[i], degree = done + sizes[i], held[i] + 1, starts[i + 1] - starts[i]
                    rank = held[i] * _LEVELS // degree
                    if rank < _LEVELS and (held[i] == 1 or rank > (held[i] - 1) * _LEVELS // degree):
                        under[i, rank], top[rank] = top[rank], i
            else:
                unseen += level < 0
    return parts
