"""What the connected cluster can hold, and what actors reserve of it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import ray
import yaml

from hyperpact.actors.internals import free_resources, is_head
from hyperpact.errors import HyperpactError

MEGABYTE = 2**20
ACTOR_MEMORY = 150 * MEGABYTE  # A worker with NumPy and compiled kernels, before its data.
TOKEN_CORES = 0.001  # Enough to keep an actor off a head without CPUs, and too little to shut out other jobs.

_MEMORY_A_CORE = 2048 * MEGABYTE  # Assumed for a type of node that declares none.


class Role(NamedTuple):
    """A class of actors, and what each of them needs."""

    kind: str  # As results count it.
    actor_class: type
    memory: float = ACTOR_MEMORY
    cores: float = 0.1  # How much of a core one keeps busy. The autoscaler adds nodes to match.
    shares_cores: bool = True  # If not, it waits for its cores.

    @property
    def can_reserve_less(self) -> bool:
        return self.shares_cores and self.cores > TOKEN_CORES


class NodeResources(NamedTuple):
    cores: float
    free_cores: float
    memory: float  # Bytes that no job has reserved.
    declares_memory: bool = True  # If not, the autoscaler would never add it for an actor that reserves some.


class Capacity(NamedTuple):
    """The nodes that run now, and those that the autoscaler may add. Nodes without cores take no actors."""

    running: list[NodeResources]
    addable: list[NodeResources]

    @property
    def cores(self) -> int:
        return int(sum(node.cores for node in self.running + self.addable))

    def holds(self, memory: float = ACTOR_MEMORY) -> int:
        """How many more actors of this size fit."""
        return sum(int(node.memory // memory) for node in self.running + self.addable)

    def check_has_cores(self) -> None:
        if not self.running and not self.addable:
            raise HyperpactError(
                "the job can never be placed: no living node of the Ray cluster has CPUs, "
                "and none can be added"
            )

    def reservations(self, roles: Sequence[Role]) -> list[Role]:
        """The roles of a job's actors, each with what it should reserve. Fails if they cannot fit."""
        self.check_has_cores()
        nodes, sizes = self.running + self.addable, [role.memory for role in roles]
        if self.holds(sum(sizes) / len(sizes)) < len(sizes) or not self.holds(max(sizes)):
            free = sum(node.memory for node in nodes)
            raise HyperpactError(
                f"the job cannot be placed: its {len(sizes):,} actors need {sum(sizes) / MEGABYTE:,.0f} MB, "
                f"and the nodes of the Ray cluster have {free / MEGABYTE:,.0f} MB free between them"
            )
        if not self.addable:  # Reserved cores would bring no nodes, and only shut out other jobs.
            return [role._replace(cores=TOKEN_CORES) for role in roles]
        actors_a_core = math.ceil(len(roles) / max(1, sum(int(node.free_cores) for node in nodes)))
        share = max(TOKEN_CORES, 900 // actors_a_core / 1000)  # A tenth of each core stays free.
        with_memory = all(node.declares_memory for node in self.addable)
        return [
            role._replace(cores=min(role.cores, share), memory=role.memory if with_memory else 0)
            for role in roles
        ]


def capacity() -> Capacity:
    nodes = [node for node in ray.nodes() if node["Alive"]]
    available = free_resources()
    running = []
    for node in nodes:
        if cores := node["Resources"].get("CPU"):
            free = available.get(node["NodeID"], node["Resources"])
            running.append(NodeResources(cores, free.get("CPU", 0), free.get("memory", 0)))
    if config := _autoscaler_config(nodes):
        workers = sum(not is_head(node) for node in nodes)
        return Capacity(running, _most_workers(config)[workers:])
    # An autoscaler out of sight, as on Kubernetes, names its types of node. It can add at least one.
    unseen = not running and any(node["Labels"].get("ray.io/node-group") for node in nodes)
    return Capacity(running, [_resources_of({"CPU": 1})] if unseen else [])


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


def _most_workers(config: dict[str, Any]) -> list[NodeResources]:
    most = config.get("max_workers", 2)  # Ray's default.
    nodes = [
        _resources_of(kind["resources"])
        for name, kind in config["available_node_types"].items()
        if kind.get("resources", {}).get("CPU")
        for _ in range(min(most, kind.get("max_workers", 0 if name == config["head_node_type"] else most)))
    ]
    return sorted(nodes, reverse=True)[:most]


def _resources_of(resources: dict[str, float]) -> NodeResources:
    cores = resources["CPU"]
    return NodeResources(cores, cores, resources.get("memory", cores * _MEMORY_A_CORE), "memory" in resources)
