"""Solving on Ray. The part `ten-million` needs 10 GB of memory."""

import json
import os
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from exact_solvers import cp_sat_optimum
from harness import print_table, run
from sabotage import kill_actor, live_actors

import hyperpact as hp
from hyperpact.actors.deployment import Deployment
from hyperpact.actors.network import Network
from hyperpact.actors.nodes import encoded
from hyperpact.actors.supervisor import supervising
from hyperpact.formats import packed
from hyperpact.search.distributed.channel import Channel
from hyperpact.search.distributed.placement import sharded
from hyperpact.search.distributed.shard import Phase, Shard, Task

MB = 1e6


@contextmanager
def saved(constraints):
    """The file of a random graph with 5 constraints an issue. Its scale is given, to spare a search."""
    with tempfile.TemporaryDirectory() as folder:
        path, party = Path(folder, "graph.msgpack"), hp.generate(constraints // 5, constraints, 5).party("p1")
        scaled = hp.Party("p1", party.space, party.graph, min_value=0, max_value=100 * constraints)
        packed.write(hp.Scenario("random", [scaled]), path)
        del party, scaled
        yield path


def small():
    def row(name, actors, parties, optima, seeds):
        found = [
            (hp.solve(party, ray="local", actors=actors, seed=seed), optimum)
            for party, optimum in zip(parties, optima, strict=True)
            for seed in seeds
        ]
        hits = sum(solution.value >= optimum - 1e-9 for solution, optimum in found)
        seconds, packets = np.median([(solution.seconds, solution.messages) for solution, _ in found], axis=0)
        counts, proved = found[0][0].actors, sum(solution.proved for solution, _ in found)
        shape = f"{counts['issue']} + {counts['constraint']}"
        return name, shape, f"{hits} of {len(found)}", proved, f"{seconds:.2f}", f"{packets:,.0f}"

    def rows():
        parties = [hp.generate(7, 10, 3, seed=seed).party("p1") for seed in range(2)]
        optima = [hp.solve(party, prove=True).value for party in parties]
        yield row("(7, 10, 3), per-node", "per-node", parties, optima, [0])
        if corpus := os.environ.get("HYPERPACT_CORPUS"):
            reference = json.loads(Path(corpus, "reference/nonlinear-optima.json").read_text())
            profiles = [
                (party, files[f"{name}.xml"]["best_raw"])
                for folder, files in reference.items()
                for name, party in hp.load(Path(corpus, folder)).parties.items()
            ]
            yield row("Genius's nonlinear profiles, default", None, *zip(*profiles, strict=True), [0])

    print_table(
        ["Graphs", "Issue + constraint actors", "Optimal", "Proved", "Median seconds", "Packets"], rows()
    )


def million():
    with saved(1_000_000) as path:
        party = hp.load(path).party("p1")
        alone = hp.solve(party, seconds=30)
        one, two = (hp.solve(party, seconds=20, ray="local", actors=count) for count in (1, 2))

    def row(name, found):
        rate = found.sweeps / found.seconds
        speed = f"{rate:.2f}", f"{rate * alone.seconds / alone.sweeps:.2f}"
        return name, f"{found.seconds:.1f}", *speed, f"{found.value:,.0f}", f"{found.value / alone.value:.4%}"

    heads = ["(200000, 1000000, 5)", "Seconds", "Sweeps a second", "Ratio", "Value", "Share"]
    print_table(heads, [row("One process", alone), row("One shard", one), row("Two shards", two)])


@contextmanager
def watching_memory():
    """The most memory of their own that this process and the shards have had, without mapped files."""
    peaks, done = {}, threading.Event()

    def watch():
        while not done.wait(0.2):
            for pid in [os.getpid(), *(row["Pid"] for row in live_actors("ShardActor"))]:
                with suppress(psutil.NoSuchProcess):
                    memory = psutil.Process(pid).memory_info()
                    peaks[pid] = max(peaks.get(pid, 0), memory.rss - memory.shared)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def ten_million():
    def row(constraints):
        with saved(constraints) as path, watching_memory() as peaks:
            started = time.perf_counter()
            party = hp.load(path).party("p1")
            solution = hp.solve(party, ray="local", actors=2)
            whole, edges = time.perf_counter() - started, len(party.graph.issue)
        driver = peaks.pop(os.getpid())
        return (
            *(f"{constraints:,}", f"{whole:.0f}", f"{solution.seconds:.0f}", f"{whole / edges * 1e6:.1f}"),
            *(
                f"{sum(peaks.values()) / MB:,.0f}",
                f"{sum(peaks.values()) / edges:.0f}",
                f"{driver / MB:,.0f}",
            ),
            f"{solution.value / constraints:.3f}",
        )

    heads = ["Constraints", "Seconds in all", "Of which search", "µs an edge", "Shards' MB", "Bytes an edge"]
    print_table([*heads, "Driver's MB", "Value a constraint"], map(row, (10**6, 10**7)))


def kills(count=50):
    """Each job loses actors in up to five of its tasks, at a seeded moment of each."""
    rng, run_task, repair = np.random.default_rng(0), Network._run, Deployment.repair

    def row(kind, actors):
        jobs = right = recoveries = 0

        def sabotaged(*arguments):
            nonlocal blows
            if blows and rng.random() < 0.7:
                blows -= 1
                kill_actor(kind, int(rng.integers(9)), delay=rng.uniform(0, 0.05))
            run_task(*arguments)

        def counted(deployment):
            nonlocal recoveries
            recoveries += 1
            repair(deployment)

        Network._run, Deployment.repair = sabotaged, counted
        while recoveries - jobs < count:  # Each job's first repair is its loading.
            party, blows = hp.generate(20, 50, 4, kinds=["cube"], seed=jobs).party("p1"), 4
            solution, optimum = hp.solve(party, ray="local", actors=actors), cp_sat_optimum(party)
            jobs += 1
            exact = np.allclose([solution.value, party.value(solution.contract)], optimum, rtol=1e-12)
            right += exact and solution.bound >= optimum - 1e-9
        Network._run, Deployment.repair = run_task, repair
        time.sleep(2)
        return kind, recoveries - jobs, f"{right} of {jobs}", len(live_actors())

    shapes = ("IssueActor", None), ("ConstraintActor", None), ("ShardActor", 2)
    heads = ["Killed", "Kills recovered from", "Jobs with the optimum and a valid bound", "Actors left"]
    print_table(heads, (row(*shape) for shape in shapes))


def bytes_at_random(constraints, shards):
    """What all shards would send in one step if constraints fell to them at random."""
    holders = shards * (1 - (1 - 1 / shards) ** 15)  # An issue has 15 edges.
    return 2 * (holders - 1) * 44 * constraints / 5  # An issue takes 4 bytes, and each of its 10 values 4.


def bytes_of_a_step(graph, shards):
    placement, size = sharded(graph, shards), 0
    for number in range(shards):
        box = Channel(number, Shard(placement.part(number), graph.select(placement.constraints(number))))
        box.begin(0, Task(Phase.SEARCH, 10, sweeps=2))
        size += sum(len(encoded(packet)) for packet in box.turn().values())
    return size


def step_on_ray(graph, shards):
    """The CPU seconds of a step in all of Ray's processes, which a shortage of cores does not distort."""

    def spent():
        return sum(sum(process.cpu_times()[:2]) for process in psutil.Process().children(recursive=True))

    with supervising("local") as supervisor:
        network = Deployment(supervisor, graph, shards).network
        task = Task(Phase.SEARCH, 12, sweeps=2, lockstep=True)
        network.search(task._replace(steps=1))
        before, updates = spent(), network.updates
        network.search(task)
        return (spent() - before) / ((network.updates - updates) / len(graph) / task.sweeps)


def model(constraints=1_000_000):
    with saved(constraints) as path:
        graph = hp.load(path).party("p1").graph
        measured = {n: (step_on_ray(graph, n), bytes_of_a_step(graph, n)) for n in (1, 2, 3, 4, 6, 8)}
    sweeping, cut = measured[1][0] / constraints, measured[4][1] / bytes_at_random(constraints, 4)
    per_byte, per_packet = np.linalg.solve(
        [(measured[n][1], n * (n - 1)) for n in (4, 8)], [measured[n][0] - measured[1][0] for n in (4, 8)]
    )
    costs = f"{sweeping * 1e9:.0f}", f"{per_byte * 1e9:.1f}", f"{per_packet * 1e3:.1f}", f"{cut:.2f}"
    print_table(["a: ns a constraint", "b: ns a byte", "c: ms a packet", "q: share of a random cut"], [costs])

    def predicted(size, shards):
        sent = cut * bytes_at_random(size, shards)
        return sent, sweeping * size + per_byte * sent + per_packet * shards * (shards - 1)

    print_table(
        ["Shards", "MB a step: model", "Measured", "CPU seconds a step: model", "Measured"],
        (
            (n, f"{sent / MB:.0f}", f"{size / MB:.0f}", f"{cpu:.2f}", f"{seconds:.2f}")
            for n, (seconds, size) in measured.items()
            for sent, cpu in [predicted(constraints, n)]
        ),
    )
    print_table(
        ["Projection: constraints", "Nodes × 8 shards", "GB a step", "Seconds a step: CPU", "At 10 Gbit/s"],
        (
            (
                f"{size:,}",
                nodes,
                f"{sent / 1e9:.0f}",
                f"{cpu / 8 / nodes:.2f}",
                f"{sent / nodes / 1.25e9:.2f}",
            )
            for size, nodes in ((10**8, 10), (10**8, 100), (10**9, 100))
            for sent, cpu in [predicted(size, 8 * nodes)]
        ),
    )


if __name__ == "__main__":
    with hp.connect("local"):
        run(small, million, ten_million, kills, model)
