"""The solver against our annealer, CP-SAT and toulbar2, and on a million constraints."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import corpus_folder, print_heading, print_row, run, timed

import hyperpact as hp
from hyperpact.search.local.annealing import Cooling
from hyperpact.search.solver import search_by_annealing

ROOT = Path(__file__).parents[1]
FIRST_SEED = 7000  # The defaults were tuned on seeds below 1000.
# Size, graphs, and the multiples of our time that the annealer gets.
RACES = [
    ((40, 100, 5), 100, (1, 10, 100)),
    ((100, 500, 5), 20, (1, 10, 100)),
    ((1000, 5000, 5), 3, (1, 10, 100)),
    ((50, 1000, 5), 20, (1, 10)),
    ((200, 2000, 10), 8, (1, 10)),
]
COOLINGS = [Cooling(), Cooling(0.6, 0.12), Cooling(0.33, 0.17)]


def fresh_party(size, seed):
    party = hp.generate(*size, seed=seed).party("p1")
    return hp.Party("p1", party.space, party.graph, min_value=0, max_value=party.scale.max_value)


def annealer():
    print_heading(
        "Graph",
        "Graphs",
        "Our time",
        "Our mean",
        "Annealer's time",
        "Its share of ours",
        "We win / tie / lose",
    )
    hp.solve(fresh_party((40, 100, 5), 0), method="anneal")
    for size, count, multiples in RACES:
        parties = [fresh_party(size, FIRST_SEED + k) for k in range(count)]
        solutions, times = zip(*(timed(hp.solve, party, seed=1) for party in parties), strict=True)
        ours, seconds = np.array([solution.value for solution in solutions]), statistics.mean(times)
        for multiple in multiples:
            tries = (
                [
                    search_by_annealing(p.function.layout, seconds=multiple * seconds, cooling=c).value
                    + p.function.origin
                    for p in parties
                ]
                for c in COOLINGS
            )
            theirs = np.array(max(tries, key=sum))
            lead = np.sign((ours - theirs).round(6))
            score = " / ".join(str((lead == sign).sum()) for sign in (1, 0, -1))
            figures = (
                f"{1000 * seconds:.2g} ms",
                f"{ours.mean():,.2f}",
                f"{multiple} times",
                f"{theirs.mean() / ours.mean():.3%}",
            )
            print_row(str(size), str(count), *figures, score)


def seconds_to(party, optimum):
    """The time of the whole call, with the least limit that gives the optimum for each of ten seeds."""
    for limit in 5e-5 * 1.2 ** np.arange(40):
        runs = [timed(hp.solve, party, seconds=limit, seed=seed) for seed in range(10)]
        if all(solution.value == optimum for solution, _ in runs):
            return statistics.median(seconds for _, seconds in runs)
    return np.inf


def corpus():
    from exact_solvers import cp_sat_seconds, toulbar2_seconds  # Here, or `large` would count their memory.

    folder, hits, proofs, rows = corpus_folder(), [], [], []
    for scenario, optima in json.loads((folder / "reference/nonlinear-optima.json").read_text()).items():
        for name, party in hp.load(folder / scenario).parties.items():
            optimum = optima[f"{name}.xml"]["best_raw"]
            runs = [timed(hp.solve, party, seed=seed) for seed in range(1, 11)]  # A party keeps seed 0's.
            proof, proof_seconds = timed(hp.solve, party, prove=True)
            hits += [solution.value == optimum for solution, _ in runs]
            proofs.append(proof.proved and proof.bound == optimum)
            default = statistics.median(seconds for _, seconds in runs)
            peers = [
                min(peer(party, optimum) for _ in range(3)) for peer in (cp_sat_seconds, toulbar2_seconds)
            ]
            rows.append([seconds_to(party, optimum), default, proof_seconds, *peers])
    print(f"\nOptimum in {sum(hits)} of {len(hits)} default runs; {sum(proofs)} of {len(proofs)} proved.")
    print_heading("Time", "Median", "Longest", "Against ours to the optimum: median", "Least")
    labels = (
        "Ours to the optimum",
        "Our default",
        "Our proof",
        "CP-SAT to the optimum",
        "toulbar2 to the optimum",
    )
    table = np.array(rows)
    for label, times in zip(labels, table.T, strict=True):
        ratios = times / table[:, 0]
        spans = (f"{1000 * seconds:.2f} ms" for seconds in (np.median(times), times.max()))
        print_row(label, *spans, f"{np.median(ratios):.1f}", f"{ratios.min():.1f}")


def command(*arguments):
    """The JSON, wall time and peak megabytes of a whole command."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "hyperpact", *map(str, arguments)], stdout=subprocess.PIPE
    )
    output = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def large():
    print_heading("`hyperpact solve` on", "Whole command", "Search", "Sweeps", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        jobs = {"`lease.yaml`": (ROOT / "scenarios/lease.yaml", "--party", "tenant")}
        for issues in (20_000, 200_000):
            file, sizes = Path(folder, f"{issues}.msgpack"), ("--issues", issues, "--constraints", 5 * issues)
            command("generate", *sizes, "--arity", 5, "--seed", FIRST_SEED, "--out", file)
            jobs[f"({issues}, {5 * issues}, 5)"] = (file,)
        command("solve", *jobs["`lease.yaml`"])
        for name, arguments in jobs.items():
            runs = [command("solve", *arguments, "--json") for _ in range(3)]
            output, seconds, megabytes = sorted(runs, key=lambda one: one[1])[1]
            solution = json.loads(output)
            search = f"{solution['seconds']:.2g} s", f"{solution['sweeps']:.0f}"
            print_row(name, f"{seconds:.2f} s", *search, f"{megabytes:,.0f} MB")


def figure():
    from matplotlib.figure import Figure

    drawing = Figure(figsize=(9, 3.4), layout="constrained")
    methods = {"max-sum, async": {}, "max-sum, sync": {"schedule": "sync"}, "anneal": {"method": "anneal"}}
    for axes, size in zip(drawing.subplots(1, 2), [(1000, 5000, 5), (200, 2000, 10)], strict=True):
        parties, limits = [fresh_party(size, FIRST_SEED + k) for k in range(3)], np.geomspace(0.004, 1, 9)
        for label, options in methods.items():
            means = [np.mean([hp.solve(p, seconds=s, **options).value for p in parties]) for s in limits]
            axes.semilogx(limits, means, "o-", label=label)
        axes.set(title=str(size), xlabel="seconds", ylabel="mean value of 3 graphs")
    axes.legend()
    drawing.savefig(ROOT / "docs/images/value-against-time.png", dpi=90)


if __name__ == "__main__":
    run(large, annealer, corpus, figure)
