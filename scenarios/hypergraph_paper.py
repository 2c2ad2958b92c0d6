"""The search experiments of the hyper-graph paper: a utility surface, and message passing against annealing.

python scenarios/hypergraph_paper.py --out hypergraph-results
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import hyperpact as hp

RACES = {
    "sync": (10, (10, 20, 30)),
    "async": (40, (20, 40, 60, 80, 100)),
}  # Issues, and counts of constraints.
ARITY = 5


def surface():
    """A utility over two issues of 100 values, beside its hyper-graph."""
    party = hp.generate(2, 24, 2, values=100, seed=1).parties["p1"]
    grid = np.indices(party.space.sizes)
    utilities = party.utilities(grid.reshape(2, -1).T).reshape(party.space.sizes)
    figure = Figure(figsize=(11, 5), layout="constrained")
    axes = figure.add_subplot(121, projection="3d", xlabel="i1", ylabel="i2", zlabel="utility")
    axes.plot_surface(*grid, utilities, cmap="viridis", rcount=100, ccount=100)

    axes = figure.add_subplot(122, frame_on=False, xticks=[], yticks=[])
    issue_at = {"i1": (-1, len(party.graph) / 2), "i2": (1, len(party.graph) / 2)}
    for row, constraint in enumerate(sorted(party.constraints, key=lambda one: sorted(one.when))):
        for issue in constraint.when:
            axes.plot(*zip((0, row), issue_at[issue], strict=True), color="grey", linewidth=0.7)
        label = f"{type(constraint).__name__} {constraint.value:.0f}"
        axes.text(0, row, label, ha="center", va="center", size=8, bbox={"facecolor": "white", "pad": 1.5})
    for issue, place in issue_at.items():
        axes.text(*place, issue, ha="center", va="center", bbox={"boxstyle": "circle", "facecolor": "gold"})
    return figure


def trial(party, schedule):
    """The proved optimum, then passing, annealing for as long as that took, and annealing at its leisure."""
    passing = hp.solve(party, schedule=schedule, seed=1)
    annealed = [hp.solve(party, method="anneal", seconds=seconds) for seconds in (passing.seconds, None)]
    proof = hp.solve(party, prove=True)
    assert proof.proved
    return [(solution.value / proof.value, 1000 * solution.seconds) for solution in (passing, *annealed)]


def race(schedule, trials):
    issues, counts = RACES[schedule]
    methods = [f"max-sum, {schedule}", "annealing, same time", "annealing, default effort"]
    parties = [
        [hp.generate(issues, count, ARITY, seed=k).parties["p1"] for k in range(trials)] for count in counts
    ]
    results = np.array([[trial(party, schedule) for party in same_size] for same_size in parties])
    shares, milliseconds = results[..., 0].mean(axis=1), np.median(results[..., 1], axis=1)
    optimal = (results[..., 0] > 1 - 1e-9).sum(axis=1)

    figure = Figure(figsize=(9, 3.5), layout="constrained")
    quality, time = figure.subplots(1, 2, subplot_kw={"xlabel": "constraints"})
    quality.plot(counts, shares, "o-", label=methods)
    quality.set_ylabel("share of the optimum")
    quality.legend()
    time.semilogy(counts, milliseconds, "o-")
    time.set_ylabel("milliseconds")

    rows = [["Graph", *methods], ["---"] * 4]
    for count, *columns in zip(counts, shares, optimal, milliseconds, strict=True):
        cells = [
            f"{share:.2%}, {hits} optimal, {ms:.2g} ms" for share, hits, ms in zip(*columns, strict=True)
        ]
        rows.append([str((issues, count, ARITY)), *cells])
    return figure, "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("hypergraph-results"))
    parser.add_argument("--quick", action="store_true", help="2 trials for each size, not 100")
    options = parser.parse_args(arguments)
    options.out.mkdir(parents=True, exist_ok=True)
    surface().savefig(options.out / "surface.png")
    for schedule in RACES:
        figure, table = race(schedule, 2 if options.quick else 100)
        figure.savefig(options.out / f"{schedule}.png")
        (options.out / f"{schedule}.md").write_text(table, encoding="utf-8")
        print(table)


if __name__ == "__main__":
    main()
