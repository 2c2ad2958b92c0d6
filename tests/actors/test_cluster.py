"""Jobs on a cluster that they did not start."""

from functools import partial

import pytest
import ray
from ray._private.state import actors

import hyperpact as hp
from benchmarks.loopback_cluster import autoscaling_cluster, cluster, live_nodes, nodes_used
from benchmarks.sabotage import at_turns, kill_node
from hyperpact.actors.capacity import capacity
from hyperpact.actors.runtime import connect

SCENARIO = hp.generate(8, 12, 3, party_count=3, seed=2)


def test_jobs_use_every_node_and_outlive_one(monkeypatch):
    with cluster(3) as three:
        monkeypatch.setenv("RAY_ADDRESS", three.address)
        mediated = hp.mediate(SCENARIO, ray="auto")
        assert mediated.contract == hp.mediate(SCENARIO).contract

        with connect(three.address):  # The cluster is still there.
            assert nodes_used(()) == live_nodes() and len(live_nodes()) == 3
            with pytest.raises(hp.InputError, match="is connected to the Ray at"), connect("127.0.0.1:1"):
                pass

            earlier = set(actors())
            hp.solve(SCENARIO.party("p1"), ray=three.address)
            assert nodes_used(earlier) == live_nodes()

            earlier, negotiate = set(actors()), partial(hp.negotiate, SCENARIO, rounds=20)
            disturbed = negotiate(
                ray=three.address, watch=at_turns({9: partial(kill_node, three.holders[0])})
            )
            assert list(disturbed.trace) == list(negotiate().trace)
            assert len(nodes_used(earlier)) == 3
            assert len(set(actors()) - earlier) > 3  # The lost agent was replaced.


def test_a_scripts_own_ray_is_used_and_kept_and_refuses_the_job_if_it_has_no_cpus(monkeypatch):
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)  # Stay on loopback.
    monkeypatch.setattr("ray._private.utils.set_sigterm_handler", lambda handler: None)
    monkeypatch.setenv("PYTHONBREAKPOINT", "")  # So that what Ray puts there is undone.
    with cluster(1, head_cores=0) as empty, ray.init(empty.address):
        with pytest.raises(hp.HyperpactError, match="can never be placed"):
            hp.negotiate(SCENARIO, ray="local")
        assert ray.is_initialized()


def test_a_job_sees_all_the_cores_that_the_shipped_cluster_can_add():
    with autoscaling_cluster(worker_cores=8) as shipped, connect(shipped.address):
        room = capacity()
    assert (room.running, room.cores) == ([], 64)
