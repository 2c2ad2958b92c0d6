"""How often a tournament's intervals hold the truth: python benchmarks/bench_coverage.py [--games N]"""

import argparse
import itertools
from collections import defaultdict

import numpy as np

from hyperpact.analysis.games import TOLERANCE, empirical_game
from hyperpact.analysis.scores import Draws

SLACK = 0.005  # Shares are printed in whole percent.
NOISES = {
    "normal": lambda means, rng: rng.normal(means, 0.1),
    "no deal in 1 of 10": lambda means, rng: means / 0.9 * (rng.random(means.shape) < 0.9),
}


def game_of(payoffs, line_ups):
    names = [f"s{number}" for number in range(payoffs.shape[1])]
    return empirical_game(Draws(names, np.zeros(len(payoffs), int), line_ups, {"payoff": payoffs}, None))


def trial(strategies, seats, repeats, gap, noise, rng):
    """For one random game: whether each share is covered, and whether any equilibrium shown is false."""
    line_ups = list(itertools.product(range(strategies), repeat=seats - 1)) * repeats
    means = defaultdict(lambda: rng.normal(0.6, gap, strategies))
    exact = np.array([means[tuple(sorted(others))] for others in line_ups])
    truth, found = (game_of(payoffs, np.array(line_ups)) for payoffs in (exact, noise(exact, rng)))
    low, high = found.replicator.low, found.replicator.high
    covered = [
        low[name][-1] - SLACK <= path[-1] <= high[name][-1] + SLACK
        for name, path in truth.replicator.shares.items()
    ]
    width = np.mean([high[name][-1] - low[name][-1] for name in low])
    pairs = zip(found.mixes, truth.mixes, strict=True)
    false = any(mix.verdict == "equilibrium" and true.regret > TOLERANCE for mix, true in pairs)
    return np.mean(covered), width, false


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    games, rng = parser.parse_args().games, np.random.default_rng(0)
    headings = "Strategies, seats | Draws per line-up | Spread of means | Noise | Covered | Mean width"
    print(f"| {headings} | False equilibrium |")
    print("|---|---|---|---|---|---|---|")
    settings = (4, 2, 5, 0.1), (4, 2, 100, 0.1), (6, 2, 20, 0.005), (3, 3, 10, 0.05)
    for (strategies, seats, repeats, gap), name in itertools.product(settings, NOISES):
        trials = [trial(strategies, seats, repeats, gap, NOISES[name], rng) for _ in range(games)]
        covered, width, false = np.mean(trials, axis=0)
        setting = f"{strategies}, {seats} | {repeats} | {gap} | {name}"
        print(f"| {setting} | {covered:.1%} | {width:.0%} | {false:.0%} |", flush=True)


if __name__ == "__main__":
    main()
