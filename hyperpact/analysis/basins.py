"""Bounds on a basin of attraction, in a graph whose edges are uncertain."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

ANYWHERE = -1


class Basins:
    def __init__(self, successors: Sequence[set[int]]) -> None:
        """For each node, those that it may lead to: itself if it may be an end, or ANYWHERE if unknown."""
        self._successors = successors
        self._sources = defaultdict(list)
        for node, targets in enumerate(successors):
            for target in targets:
                self._sources[target].append(node)

    def is_closed(self, nodes: Collection[int]) -> bool:
        return all(self._successors[node].issubset(nodes) for node in nodes)

    def least(self, sink: Collection[int]) -> int:
        """How many nodes lead to `sink` whichever edges are the true ones."""
        inside, arrivals = list(sink), Counter[int]()
        for node in inside:
            for source in self._sources[node]:
                arrivals[source] += 1
                if arrivals[source] == len(self._successors[source]) and source not in sink:
                    inside.append(source)
        return len(inside)

    def most(self, sink: Collection[int]) -> int:
        """How many nodes may lead to `sink`."""
        inside, waiting = set(sink), [*sink, ANYWHERE]
        while waiting:
            found = set(self._sources[waiting.pop()]) - inside
            inside |= found
            waiting += found
        return len(inside)
