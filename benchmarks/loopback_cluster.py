"""A real Ray cluster of several nodes on loopback, for the tests and benchmarks that lose parts of it."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import ray
import yaml
from ray._private.state import actors

from hyperpact.actors.environment import setting
from hyperpact.actors.head import hold, serve
from hyperpact.actors.internals import check_stays_on_loopback, reread_variables
from hyperpact.actors.local import node_process, private_variables

CLUSTER_FILE = Path(__file__).parents[1] / "cluster.yaml"
HOLD = "import json, sys; from hyperpact.actors.head import hold_node; hold_node(**json.loads(sys.argv[1]))"
SMALL = {"object_store_memory": 200 * 2**20, "min_worker_port": 0, "max_worker_port": 0}


class Cluster:
    """Only this process and its children have the token that admits to it."""

    def __init__(self, stack, *head_program):
        self._stack = stack
        self.address, _ = stack.enter_context(node_process({}, *head_program))
        self.holders = []  # The ids of the processes that hold the other nodes.

    def add_node(self):
        program = _node_program(num_cpus=1, gcs_address=self.address)
        self.holders.append(self._stack.enter_context(node_process({}, *program))[1])


def _node_program(**options):
    return "-c", HOLD, json.dumps(SMALL | options)


@contextmanager
def _cluster(*head_program):
    check_stays_on_loopback()
    with ExitStack() as stack:
        stack.callback(reread_variables)
        stack.enter_context(setting(private_variables()))
        reread_variables()
        yield Cluster(stack, *head_program)


@contextmanager
def cluster(nodes, *, head_cores=1):
    with _cluster(*_node_program(num_cpus=head_cores, no_monitor=True)) as started:
        for _ in range(nodes - 1):
            started.add_node()
        yield started


def autoscaling_cluster(most_workers=None, *, worker_cores=1, version=2, idle_seconds=6):
    """The head of cluster.yaml, whose autoscaler adds nodes as processes on this machine."""
    return _cluster(__file__, json.dumps([most_workers, worker_cores, version, idle_seconds]))


def _run_shipped_head(most_workers, worker_cores, version, idle_seconds, home):
    """Do what `ray up` does on the head, in a home folder of its own and on a free port of loopback."""
    config = yaml.safe_load(CLUSTER_FILE.read_text())
    # `ray stop` is left out, since it ends every Ray on the machine.
    commands = [command for command in config["head_start_ray_commands"] if "ray stop" not in command]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    head, worker = (config["available_node_types"][kind] for kind in ("head", "worker"))
    head["max_workers"] = 0
    worker["resources"] = {"CPU": worker_cores, "object_store_memory": SMALL["object_store_memory"]}
    config |= {
        "max_workers": most_workers or config["max_workers"],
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
        "head_node_type": "ray.head.default",  # The provider knows the head by this name.
        "available_node_types": {"ray.head.default": head, "worker": worker},
        "file_mounts": {},
        "cluster_synced_files": [],
        **{f"{step}_commands": [] for step in ("initialization", "setup", "head_setup", "worker_setup")},
        **{f"{kind}_start_ray_commands": [] for kind in ("head", "worker")},
    }
    del config["auth_mode"]  # Older releases of Ray refuse the key. The environment asks for a token.
    # With this file in its home, Ray does not ask the cloud's metadata addresses where it runs.
    Path(home, "ray_bootstrap_config.yaml").write_text(json.dumps(config))
    variables = {
        "HOME": home,
        "RAY_TMPDIR": home,
        "PYTHON": sys.executable,
        "RAY_FAKE_CLUSTER": "1",
        "AUTOSCALER_UPDATE_INTERVAL_S": "1",
        "RAY_enable_autoscaler_v2": str(int(version == 2)),
        "RAY_CLOUD_INSTANCE_ID": "f" * 51 + "00000",
        "RAY_NODE_TYPE_NAME": "ray.head.default",
        "RAY_USAGE_STATS_REPORT_URL": f"http://127.0.0.1:{port}",  # It reports once that reports are off.
    }
    local = (
        f"--port={port} --num-cpus={head['resources']['CPU']} --num-gpus=0 --resources='{{\"TPU\": 0}}' "
        f"--include-dashboard=false --object-store-memory={SMALL['object_store_memory']}"
    )
    for command in commands:
        script = f'ray() {{ "$PYTHON" -m ray.scripts.scripts "$@" {local}; }}; {command}'
        subprocess.run(["bash", "-c", script], env=os.environ | variables, stdout=sys.stderr, check=True)
    serve(f"127.0.0.1:{port}")


def live_nodes():
    return {node["NodeID"] for node in ray.nodes() if node["Alive"]}


def nodes_used(earlier_actors):
    """The nodes on which actors have run, leaving out the actors with these ids."""
    return {row["Address"]["NodeID"] for key, row in actors().items() if key not in earlier_actors}


if __name__ == "__main__":
    hold(partial(_run_shipped_head, *json.loads(sys.argv[1])))
