"""How many actors the connected cluster can hold."""

from typing import NamedTuple

import ray
from ray._private.state import available_resources_per_node, state

MEGABYTE = 2**20
ACTOR_MEMORY = 150 * MEGABYTE  # A worker with NumPy and compiled kernels, before its data.
_MOST_NEW_NODES = 1000  # Stands for a group of nodes without a limit.


class Room(NamedTuple):
    cores: float
    memory: float  # Bytes that no job has reserved.


class Capacity(NamedTuple):
    """The nodes that run now, and those that the autoscaler may add. Nodes without cores take no actors."""

    running: list[Room]
    addable: list[Room]

    @property
    def cores(self) -> int:
        return int(sum(room.cores for room in self.running + self.addable))

    def holds(self, memory: float = ACTOR_MEMORY) -> int:
        """How many more actors of this size fit."""
        return sum(int(room.memory // memory) for room in self.running + self.addable)


def capacity() -> Capacity:
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    free = available_resources_per_node()
    running = [
        Room(node["Resources"]["CPU"], free.get(node["NodeID"], node["Resources"]).get("memory", 0))
        for node in nodes
    ]
    config = state.get_cluster_config()
    groups = [group for group in config.node_group_configs if group.resources.get("CPU")] if config else []
    largest_first = sorted(
        (
            # A group that declares no memory could never be chosen for an actor that asks for some.
            Room(group.resources["CPU"], group.resources.get("memory", 0))
            for group in groups
            for _ in range(_MOST_NEW_NODES if group.max_count < 0 else group.max_count)
        ),
        reverse=True,
    )
    return Capacity(running, largest_first[len(running) :])
