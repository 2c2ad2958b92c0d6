"""Rankings from draws that every strategy has played."""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hyperpact.analysis.statistics import ALPHA, Estimate, estimate, holm, paired_p, proportion
from hyperpact.model.graph import Floats, Indices

TITLES = {
    "payoff": "Payoff",
    "utility": "Utility",
    "opponents": "Opponents' payoff",
    "welfare": "Welfare",
    "nash_product": "Nash product",
    "agreement": "Agreement",
    "time": "Time to agree",
    "front_distance": "Distance to the front",
    "nash_distance": "Distance to the Nash point",
    "normalised_payoff": "Normalised payoff",
    "normalised_opponents": "Normalised opponents' payoff",
    "normalised_welfare": "Normalised welfare",
}


@dataclass(frozen=True, eq=False)
class Draws:
    """What each strategy scored in the tested seat of each draw."""

    strategies: list[str]
    scenario: Indices  # Per draw.
    opponents: Indices  # Per draw: the strategies in the other seats.
    scores: dict[str, Floats]  # A row per draw and a column per strategy; NaN where a score does not apply.
    at_fault: NDArray[np.bool_]  # Likewise: whether the strategy failed.

    def __len__(self) -> int:
        return len(self.scenario)

    def of_scenario(self, scenario: int) -> "Draws":
        kept = self.scenario == scenario
        scores = {name: table[kept] for name, table in self.scores.items()}
        return Draws(self.strategies, self.scenario[kept], self.opponents[kept], scores, self.at_fault[kept])


@dataclass(frozen=True)
class Standing:
    strategy: str
    payoff: float
    stderr: float | None
    low: float | None
    high: float | None
    agreement: float
    welfare: float
    draws: int
    failures: int  # In those draws.
    best_rank: int  # From 1. The significant differences leave it any rank from this to the worst.
    worst_rank: int
    scores: dict[str, Estimate | None] = field(repr=False)  # Has the keys of TITLES.


@dataclass(frozen=True)
class Comparison:
    better: str
    worse: str
    difference: Estimate
    p: float  # Adjusted for the number of pairs.
    significant: bool


def with_normalised(draws: Draws) -> Draws:
    """Add scores on which each scenario's worst result is 0 and its best is 1."""
    scores = dict(draws.scores)
    for name in ("payoff", "opponents", "welfare"):
        scaled = scores[f"normalised_{name}"] = np.ones_like(scores[name])
        for scenario in np.unique(draws.scenario):
            raw = scores[name][kept := draws.scenario == scenario]
            if spread := np.ptp(raw):
                scaled[kept] = (raw - raw.min()) / spread
    return replace(draws, scores=scores)


def rank(draws: Draws, rankings: int = 1) -> list[Standing]:
    """The strategies by mean payoff, the best first. Tests allow for the number of `rankings` shown."""
    order = _best_first(draws)
    beats = _p_values(draws, order) * rankings < ALPHA
    return [
        _standing(draws, column, 1 + int(beats[:, place].sum()), len(order) - int(beats[place].sum()))
        for place, column in enumerate(order)
    ]


def compare(draws: Draws) -> list[Comparison]:
    """A paired test of the payoffs of every two strategies."""
    payoffs, names, order = draws.scores["payoff"], draws.strategies, _best_first(draws)
    p_values = _p_values(draws, order)[np.triu_indices(len(order), 1)].tolist()
    return [
        Comparison(names[a], names[b], estimate(payoffs[:, a] - payoffs[:, b]), p, p < ALPHA)
        for (a, b), p in zip(itertools.combinations(order, 2), p_values, strict=True)
    ]


def _p_values(draws: Draws, order: list[int]) -> Floats:
    """For each place in `order`, the adjusted p of its lead over each later one. The rest are 1."""
    payoffs, table = draws.scores["payoff"][:, order], np.ones((len(order), len(order)))
    for place in range(len(order)):
        table[place, place + 1 :] = paired_p(payoffs[:, [place]] - payoffs[:, place + 1 :])
    pairs = np.triu_indices(len(order), 1)
    table[pairs] = holm(table[pairs])
    return table


def _best_first(draws: Draws) -> list[int]:
    means = [column.mean() for column in draws.scores["payoff"].T] if len(draws) else []
    return sorted(range(len(means)), key=lambda column: -means[column])


def _standing(draws: Draws, column: int, best_rank: int, worst_rank: int) -> Standing:
    samples = {name: draws.scores[name][:, column] for name in TITLES}
    known = {name: values[~np.isnan(values)] for name, values in samples.items()}
    scores = {name: estimate(values) if len(values) else None for name, values in known.items()}
    payoff = estimate(samples["payoff"])
    return Standing(
        draws.strategies[column],
        payoff.mean,
        payoff.stderr,
        payoff.low,
        payoff.high,
        agreement=float(samples["agreement"].mean()),
        welfare=float(samples["welfare"].mean()),
        draws=len(draws),
        failures=int(draws.at_fault[:, column].sum()),
        best_rank=best_rank,
        worst_rank=worst_rank,
        scores=scores | {"agreement": proportion(samples["agreement"])},
    )
