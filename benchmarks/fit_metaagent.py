"""Fits MetaAgent's prediction of each delegate's payoff, on random scenarios, and prints its PORTFOLIO."""

import numpy as np

import hyperpact as hp
from hyperpact.agents.field import STRATEGIES
from hyperpact.agents.field.metaagent import PORTFOLIO, features
from hyperpact.agents.timed import Boulware

DRAWS = 1000
OPPONENTS = [*(name for name in STRATEGIES if name != "metaagent"), "boulware", "linear", "conceder"]


class Measurer(Boulware):
    """Notes the features when MetaAgent would, and leaves."""

    def act(self, view):
        if view.offer is None:
            return super().act(view)
        view.notes["features"] = features(view)
        return hp.WalkAway()


def random_tables(space, rng):
    """An additive profile like the competition's: random weights, and each issue's best value worth 1."""
    for issue, weight in zip(space, rng.dirichlet(np.full(len(space), 2)), strict=True):
        worths = rng.random(len(space[issue])) ** rng.choice([1, 2])
        yield hp.Table(issue, dict(enumerate(weight * worths / worths.max())))


def random_scenario(rng):
    issues = rng.choice([2, 3, 4, 5, 6, 12])
    space = hp.Space({f"i{number}": list(range(rng.integers(2, 7))) for number in range(issues)})
    terms = {"discount": rng.choice([1, 1, 0.9, 0.75, 0.5]), "reservation": rng.choice([0, 0, 0.25, 0.5])}
    names = "abc"[: rng.choice([2, 3])]
    return hp.Scenario(
        "random", [hp.Party(name, space, random_tables(space, rng), **terms) for name in names]
    )


def main():
    rng, measured, payoffs = np.random.default_rng(0), [], []
    for seed in range(DRAWS):
        scenario = random_scenario(rng)
        seats = {party: str(rng.choice(OPPONENTS)) for party in scenario.parties}
        own = str(rng.choice(list(seats)))
        probe, *played = (hp.negotiate(scenario, seats | {own: s}, seed=seed) for s in (Measurer, *PORTFOLIO))
        if "features" in probe.notes[own]:
            measured.append(probe.notes[own]["features"])
            payoffs.append([result.payoffs[own] for result in played])
    coefficients = np.linalg.lstsq(measured, payoffs)[0]
    for delegate, row in zip(PORTFOLIO, coefficients.T, strict=True):
        print(f"    {delegate.__name__}: {row.round(3).tolist()},")


if __name__ == "__main__":
    main()
