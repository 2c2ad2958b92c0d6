"""Seeded kills of agents, mediators and nodes, with each result held to that of one process."""

import random
import tempfile
from functools import partial
from pathlib import Path

import psutil
from loopback_cluster import cluster
from sabotage import SabotagedMaxSum, at_turns, kill_actor, kill_node

import hyperpact as hp
from hyperpact.actors.runtime import connect

KILLS_A_JOB = 5
LONGEST_DELAY = 0.004  # About one call, so that kills land before, in and after calls.


def negotiates_rightly(seed, ray, blows):
    scenario = hp.generate(10, 50, 5, party_count=3, seed=seed)
    negotiate = partial(hp.negotiate, scenario, {"p1": "spgp"}, strategy="boulware", rounds=100, seed=seed)
    here = negotiate()
    turns = random.Random(seed).sample(range(0, len(here.trace) - 20, 20), len(blows))
    there = negotiate(ray=ray, watch=at_turns(dict(zip(turns, blows, strict=True))))
    undisturbed_messages = 2 * (len(here.trace) + 6)
    assert there.messages >= undisturbed_messages + 4 * len(blows), "a kill missed the job"
    return (list(there.trace), there.ending, there.notes) == (list(here.trace), here.ending, here.notes)


def mediates_rightly(seed, ray, blows):
    scenario, chance = hp.generate(10, 50, 5, party_count=3, seed=seed), random.Random(seed)
    mediate = partial(hp.mediate, scenario, objective=chance.choice(["sum", "nash", "min"]), seed=seed)
    here = mediate()
    with tempfile.TemporaryDirectory() as folder:
        tally = Path(folder, "starts")
        planned = [(chance.randrange(here.rounds * 3 // 4), blow) for blow in blows]
        there = mediate(mediator=SabotagedMaxSum(planned, tally), ray=ray)
        assert len(tally.read_text()) > len(blows), "a kill missed the job"
    return there.contract == here.contract and list(there.trace) == list(here.trace)


def kill_actors(job, class_name, kills):
    with connect("local"):
        for seed in range(kills // KILLS_A_JOB):
            chance = random.Random(f"{class_name} {seed}")
            blows = [
                partial(kill_actor, class_name, chance.randrange(3), chance.uniform(0, LONGEST_DELAY))
                for _ in range(KILLS_A_JOB)
            ]
            yield job(seed, "local", blows)


def kill_nodes(kills):
    for seed in range(kills):
        with cluster(3) as three:
            job = mediates_rightly if seed % 2 else negotiates_rightly
            yield job(seed, three.address, [partial(kill_node, random.Random(seed).choice(three.holders))])


def main():
    actor_kills, node_kills = 50, 5
    runs = {
        "An agent in a negotiation": (
            actor_kills,
            kill_actors(negotiates_rightly, "Negotiator", actor_kills),
        ),
        "An agent in a mediation": (actor_kills, kill_actors(mediates_rightly, "PartyActor", actor_kills)),
        "The mediator": (actor_kills, kill_actors(mediates_rightly, "MediatorActor", actor_kills)),
        "One of three nodes": (node_kills, kill_nodes(node_kills)),
    }
    print("| Killed | Kills | Jobs | Same as in one process | Processes left |")
    print("|---|---|---|---|---|")
    for name, (kills, jobs) in runs.items():
        right = list(jobs)
        left = len(psutil.Process().children(recursive=True))
        print(f"| {name} | {kills} | {len(right)} | {sum(right)} | {left} |", flush=True)


if __name__ == "__main__":
    main()
