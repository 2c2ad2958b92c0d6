"""How many actors the connected cluster can hold."""

from pathlib import Path
from typing import Any, NamedTuple

import psutil
import ray
import yaml
from ray._private.state import available_resources_per_node

MEGABYTE = 2**20
ACTOR_MEMORY = 150 * MEGABYTE  # A worker with NumPy and compiled kernels, before its data.

_MEMORY_A_CORE = 2048 * MEGABYTE  # Assumed for a type of node that declares none.
_HEAD = "node:__internal_head__"


class Room(NamedTuple):
    """One node."""

    cores: float
    free_cores: float
    memory: float  # Bytes that no job has reserved.
    declares_memory: bool = True  # If not, the autoscaler would never add it for an actor that reserves some.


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
    nodes = [node for node in ray.nodes() if node["Alive"]]
    available = available_resources_per_node()
    running = []
    for node in nodes:
        if cores := node["Resources"].get("CPU"):
            free = available.get(node["NodeID"], node["Resources"])
            running.append(Room(cores, free.get("CPU", 0), free.get("memory", 0)))
    if config := _autoscaler_config():
        workers = sum(_HEAD not in node["Resources"] for node in nodes)
        return Capacity(running, _most_workers(config)[workers:])
    # An autoscaler out of sight, as on Kubernetes, names its types of node. It can add at least one.
    unseen = not running and any(node["Labels"].get("ray.io/node-group") for node in nodes)
    return Capacity(running, [_room_of({"CPU": 1})] if unseen else [])


def _autoscaler_config() -> dict[str, Any] | None:
    """Ray does not publish the cluster's limits. On the head, they are in the file that its monitor reads."""
    ours = f"--gcs-address={ray.get_runtime_context().gcs_address}"
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        for word in words if ours in words else ():
            option, _, file = word.partition("=")
            if option == "--autoscaling-config" and Path(file).is_file():
                return yaml.safe_load(Path(file).read_bytes())
    return None


def _most_workers(config: dict[str, Any]) -> list[Room]:
    most = config.get("max_workers", 2)  # Ray's default.
    rooms = [
        _room_of(kind["resources"])
        for name, kind in config["available_node_types"].items()
        if kind.get("resources", {}).get("CPU")
        for _ in range(min(most, kind.get("max_workers", 0 if name == config["head_node_type"] else most)))
    ]
    return sorted(rooms, reverse=True)[:most]


def _room_of(resources: dict[str, float]) -> Room:
    cores = resources["CPU"]
    return Room(cores, cores, resources.get("memory", cores * _MEMORY_A_CORE), "memory" in resources)
