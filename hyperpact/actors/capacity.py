"""How many actors the connected cluster can hold."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import ray
import yaml

from hyperpact.actors.internals import free_resources, is_head

MEGABYTE = 2**20
ACTOR_MEMORY = 150 * MEGABYTE  # A worker with NumPy and compiled kernels, before its data.

_MEMORY_A_CORE = 2048 * MEGABYTE  # Assumed for a type of node that declares none.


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
    available = free_resources()
    running = []
    for node in nodes:
        if cores := node["Resources"].get("CPU"):
            free = available.get(node["NodeID"], node["Resources"])
            running.append(Room(cores, free.get("CPU", 0), free.get("memory", 0)))
    if config := _autoscaler_config(nodes):
        workers = sum(not is_head(node) for node in nodes)
        return Capacity(running, _most_workers(config)[workers:])
    # An autoscaler out of sight, as on Kubernetes, names its types of node. It can add at least one.
    unseen = not running and any(node["Labels"].get("ray.io/node-group") for node in nodes)
    return Capacity(running, [_room_of({"CPU": 1})] if unseen else [])


def _autoscaler_config(nodes: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Ray does not publish the cluster's limits. On the head, they are in the file that its monitor reads."""
    address = ray.get_runtime_context().gcs_address
    port = address.rpartition(":")[2]
    # The job may know the head by another name than the monitor does.
    heads = [f"{node['NodeManagerAddress']}:{port}" for node in nodes if is_head(node)]
    for process in psutil.process_iter(["cmdline"]):
        options = dict(word.partition("=")[::2] for word in process.info["cmdline"] or [])
        if options.get("--gcs-address") in (address, *heads) and "--autoscaling-config" in options:
            with suppress(OSError, psutil.Error):  # Another user's, or gone.
                return yaml.safe_load(_path_for(process, options["--autoscaling-config"]).read_bytes())
    return None


def _path_for(process: psutil.Process, file: str) -> Path:
    """The file that a process means by this name. Ray passes on `~` and relative paths as they were typed."""
    if file.startswith("~/"):
        file = process.environ().get("HOME", "~") + file[1:]
    path = Path(file).expanduser()
    return path if path.is_absolute() else process.cwd() / path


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
