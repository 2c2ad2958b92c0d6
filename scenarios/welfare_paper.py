"""The hyper-graph paper's welfare experiment: 100 agents with (10, 50, 5) each, under each mediator.

python scenarios/welfare_paper.py --out welfare-results
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import hyperpact as hp

WELFARES = {"utilitarian": "Utilitarian", "weighted": "Weighted by rank", "differential": "Differential"}


class Middle(hp.Mediator):
    """The control, which asks nobody anything."""

    def proposals(self, hearing):
        yield hearing.space.sizes // 2


MEDIATORS = {
    **{f"`{name}`": name for name in ("centroid", "neighbours", "hull-centroid", "hull-random", "anneal")},
    "`max-sum`": "max-sum",
    "Middle contract": Middle,
}


def trial(agents, seed):
    """A row of welfares for each mediator. An agent's utility is 1 at its proved optimum."""
    drawn = hp.generate(10, 50, 5, party_count=agents, seed=seed)
    parties = [
        hp.Party(name, drawn.space, party.graph, max_value=hp.solve(party, prove=True).value)
        for name, party in drawn.parties.items()
    ]
    scenario = hp.Scenario(drawn.name, parties)
    results = [hp.mediate(scenario, mediator=mediator, seed=seed) for mediator in MEDIATORS.values()]
    return [[result.welfares[key] for key in WELFARES] for result in results]


def table(means, errors):
    lines = [["Mediator", *WELFARES.values()], ["---"] * (len(WELFARES) + 1)]
    for name, *row in zip(MEDIATORS, means, errors, strict=True):
        lines.append([name, *(f"{mean:.2f} ± {error:.2f}" for mean, error in zip(*row, strict=True))])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def plot(means, errors):
    figure = Figure(figsize=(10, 3), layout="constrained")
    names = [name.strip("`") for name in MEDIATORS]
    panels = figure.subplots(1, len(WELFARES), sharey=True)
    for axes, title, mean, error in zip(panels, WELFARES.values(), means.T, errors.T, strict=True):
        axes.errorbar(mean, names, xerr=error, fmt="o")
        axes.set(xlabel=title)
        axes.grid(alpha=0.3)
    panels[0].invert_yaxis()
    figure.suptitle("Welfare by mediator: mean and standard error")
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("welfare-results"))
    parser.add_argument("--quick", action="store_true", help="2 trials of 5 agents, not 20 of 100")
    options = parser.parse_args()
    agents, trials = (5, 2) if options.quick else (100, 20)
    options.out.mkdir(parents=True, exist_ok=True)
    welfares = np.array([trial(agents, seed) for seed in range(trials)])
    means, errors = welfares.mean(axis=0), welfares.std(axis=0, ddof=1) / trials**0.5
    text = table(means, errors)
    (options.out / "welfare.md").write_text(text, encoding="utf-8")
    plot(means, errors).savefig(options.out / "welfare.png", dpi=150)
    print(text)


if __name__ == "__main__":
    main()
