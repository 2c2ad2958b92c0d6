"""The sparse Gaussian process beside scikit-learn's exact one, and the speed of the `spgp` agent."""

import statistics
import time

import numpy as np
from harness import run
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

import hyperpact as hp

POINTS = 2000


def regression_problems():
    rng = np.random.default_rng(7)
    x, noise = rng.uniform(0, 1, (2 * POINTS, 2)), rng.normal(0, 0.1, 2 * POINTS)
    yield "A concession curve, 1 input", x[:, :1], x[:, 0] ** 3 + 0.2 * np.sin(14 * x[:, 0]) + noise
    yield (
        "Two hills, 2 inputs",
        x,
        sum(np.exp(-12 * ((x - top) ** 2).sum(axis=1)) for top in (0.3, 0.75)) + noise,
    )
    yield "Friedman 1, 5 inputs", *make_friedman1(2 * POINTS, 5, noise=1, random_state=7)


def fit(regressor, x, y):
    """The seconds that a fit takes, and its root mean squared error on unseen points."""
    began = time.perf_counter()
    regressor.fit(x[:POINTS], y[:POINTS])
    seconds = time.perf_counter() - began
    return seconds, np.sqrt(np.mean((regressor.predict(x[POINTS:]) - y[POINTS:]) ** 2))


def fits():
    print(f"\n| {POINTS:,} points | Exact fit | Sparse fit | Times faster | Exact error | Sparse error |")
    print("|---|---|---|---|---|---|")
    hp.SPGPRegressor().fit([[0], [1]], [0, 1])
    for name, x, y in regression_problems():
        kernel = ConstantKernel() * RBF(np.ones(x.shape[1])) + WhiteKernel(0.1)
        slow, exact = fit(GaussianProcessRegressor(kernel, normalize_y=True), x, y)
        fast, sparse = fit(hp.SPGPRegressor(), x, y)
        print(f"| {name} | {slow:.1f} s | {fast:.3f} s | {slow / fast:.0f} | {exact:.4f} | {sparse:.4f} |")


def without_deals(scenario):
    """The scenario with reservation values that leave no deal, so that every round is played."""
    return hp.Scenario(
        scenario.name,
        [hp.Party(p.name, p.space, p.graph, reservation=0.97) for p in scenario.parties.values()],
    )


def agents():
    print("| Three `spgp` agents | Rounds played | Seconds |\n|---|---|---|")
    for issues, constraints, arity in (3, 12, 1), (5, 20, 1), (10, 30, 3), (50, 100, 3):
        scenario = hp.generate(issues, constraints, arity, party_count=3, seed=7)
        kind = "additive" if arity == 1 else "interdependent"
        for deals, played in ("", scenario), (", no deal possible", without_deals(scenario)):
            results = [hp.negotiate(played, strategy="spgp", rounds=180, seed=seed) for seed in range(5)]
            rounds, seconds = (
                statistics.median(getattr(r, key) for r in results) for key in ("rounds", "seconds")
            )
            print(f"| 10^{issues} contracts, {kind}{deals} | {rounds} | {seconds:.2f} |")


if __name__ == "__main__":
    run(agents, fits)
