"""Jobs on a local Ray, on three nodes, and under the autoscaler. All nodes are processes on loopback."""

import time

from harness import print_heading, print_row, run
from loopback_cluster import autoscaling_cluster, cluster, live_nodes, nodes_used
from ray._private.state import actors

import hyperpact as hp
from hyperpact.actors.runtime import connect

SCENARIO = hp.generate(10, 50, 5, party_count=3, seed=0)
JOBS = {
    "solve": lambda **options: hp.solve(SCENARIO.party("p1"), **options),
    "negotiate": lambda **options: hp.negotiate(SCENARIO, **options),
    "mediate": lambda **options: hp.mediate(SCENARIO, **options),
}


def agrees(there, here):
    same = there.value >= here.value - 1e-9 if hasattr(here, "value") else there.contract == here.contract
    return "yes" if same else "no"


def parties_and_cost():
    print_heading(
        "Parties",
        "Agent actors",
        "Rounds",
        "One process, s",
        "Ray, s",
        "Ray, µs a party and round",
        "Same contract",
    )
    with connect("local"):
        for count in (3, 100, 300, 1000):
            scenario = hp.generate(10, 50, 5, party_count=count, seed=0)
            here, there = hp.mediate(scenario), hp.mediate(scenario, ray="local")
            each = round(1e6 * there.seconds / there.rounds / count)
            print_row(
                count,
                there.actors["agent"],
                there.rounds,
                here.seconds,
                there.seconds,
                each,
                agrees(there, here),
            )


def three_nodes():
    print_heading(
        "Job on three nodes", "Actors", "Nodes used", "Messages", "Job, s", "As good as in one process"
    )
    with cluster(3) as three, connect(three.address):
        for name, job in JOBS.items():
            earlier = set(actors())
            there = job(ray=three.address)
            count = len(set(actors()) - earlier)
            print_row(
                name, count, len(nodes_used(earlier)), there.messages, there.seconds, agrees(there, job())
            )


def autoscaler():
    print_heading(
        "Autoscaler",
        "Job",
        "Workers before",
        "Workers used",
        "Job and scaling up, s",
        "Back to none after, s",
    )
    runs = {2: {"solve": {"actors": 3}, "negotiate": {}}, 1: {"mediate": {}}}
    for version, jobs in runs.items():
        with autoscaling_cluster(3, version=version) as elastic, connect(elastic.address):
            for name, options in jobs.items():
                earlier, before, began = set(actors()), len(live_nodes()) - 1, time.perf_counter()
                JOBS[name](ray=elastic.address, **options)
                ended = time.perf_counter()
                while len(live_nodes()) > 1:
                    assert time.perf_counter() < ended + 120, "idle nodes were not removed"
                    time.sleep(0.2)
                print_row(
                    f"v{version}",
                    name,
                    before,
                    len(nodes_used(earlier)),
                    ended - began,
                    time.perf_counter() - ended,
                )


if __name__ == "__main__":
    run(parties_and_cost, three_nodes, autoscaler)
