"""A real Ray cluster of several nodes on loopback, for the tests and benchmarks that lose parts of it."""

import json
import os
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import ray
from ray._private.state import actors

from hyperpact.actors.local import node_process, own_token, restoring_variable

HOLD = "import json, sys; from hyperpact.actors.head import hold; hold(**json.loads(sys.argv[1]))"
SMALL = {"object_store_memory": 200 * 2**20, "min_worker_port": 0, "max_worker_port": 0}


class Cluster:
    """Only this process and its children have the token that admits to it."""

    def __init__(self, stack, **head):
        self._stack = stack
        self.address, _ = self._start(**head)
        self.holders = []  # The ids of the processes that hold the other nodes.

    def add_node(self):
        self.holders.append(self._start(num_cpus=1, gcs_address=self.address)[1])

    def _start(self, **options):
        return self._stack.enter_context(node_process("-c", HOLD, json.dumps(SMALL | options)))


@contextmanager
def cluster(nodes, *, head_cores=1, **head):
    with own_token(), ExitStack() as stack:
        started = Cluster(stack, num_cpus=head_cores, **{"no_monitor": True} | head)
        for _ in range(nodes - 1):
            started.add_node()
        yield started


@contextmanager
def autoscaling_cluster(most_workers, *, version=2, idle_seconds=6):
    """A head without CPUs, whose autoscaler adds nodes of one CPU as processes on this machine."""
    head_id, port = "f" * 51 + "00000", 26379
    config = {
        "cluster_name": "loopback",
        "max_workers": most_workers,
        "idle_timeout_minutes": idle_seconds / 60,
        "upscaling_speed": 10,
        "provider": {
            "type": "external",
            "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
            "gcs_address": f"127.0.0.1:{port}",
            "launch_multiple": version == 2,
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
        },
        "head_node_type": "ray.head.default",
        "available_node_types": {
            "ray.head.default": {"resources": {}, "node_config": {}, "max_workers": 0},
            "worker": {
                "resources": {"CPU": 1, "object_store_memory": SMALL["object_store_memory"]},
                "node_config": {},
                "min_workers": 0,
                "max_workers": most_workers,
            },
        },
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
        **{f"{step}_commands": [] for step in ("initialization", "setup", "head_setup", "worker_setup")},
        **{f"{kind}_start_ray_commands": [] for kind in ("head", "worker")},
    }
    variables = {
        "RAY_FAKE_CLUSTER": "1",
        "AUTOSCALER_UPDATE_INTERVAL_S": "1",
        "RAY_enable_autoscaler_v2": str(int(version == 2)),
        "RAY_CLOUD_INSTANCE_ID": head_id,
        "RAY_OVERRIDE_NODE_ID_FOR_TESTING": head_id,
    }
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        file = Path(folder, "autoscaling.json")
        file.write_text(json.dumps(config))
        with ExitStack() as environment:
            for name, value in variables.items():
                environment.enter_context(restoring_variable(name))
                os.environ[name] = value
            options = {"no_monitor": False, "autoscaling_config": str(file), "gcs_server_port": port}
            started = stack.enter_context(cluster(1, head_cores=0, **options))
        yield started


def live_nodes():
    return {node["NodeID"] for node in ray.nodes() if node["Alive"]}


def nodes_used(earlier_actors):
    """The nodes on which actors have run, leaving out the actors with these ids."""
    return {row["Address"]["NodeID"] for key, row in actors().items() if key not in earlier_actors}
