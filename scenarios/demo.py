"""A search, a negotiation and a mediation, on the actors of a private local Ray."""

import time
from pathlib import Path

import hyperpact as hp

HERE = Path(__file__).parent


def listed(values):
    return ", ".join(
        f"{name} {value:.2f}" if isinstance(value, float) else f"{name}: {value}"
        for name, value in values.items()
    )


def show_actors(result):
    actors = ", ".join(f"{count} {kind}" for kind, count in result.actors.items() if count)
    print(f"   Actors: {actors}. {result.messages:,} messages in {result.seconds:.2f} s.\n")


def search():
    print("1. Search: one party's best contract among 10^40, under 100 interdependent constraints.")
    solution = hp.solve(hp.generate(40, 100, 5).parties["p1"], prove=True, ray="local")
    print(f"   Value {solution.value:.1f}, and no contract is worth more than {solution.bound:.1f}.")
    show_actors(solution)


def negotiation():
    print(
        "2. Negotiation: a developer, a village and a nature trust take turns to make offers on a wind farm."
    )
    result = hp.negotiate(hp.load(HERE / "wind-farm.yaml"), {"developer": "spgp"}, rounds=180, ray="local")
    print(f"   Strategies: {listed(result.strategies)}.")
    print(f"   Ending: {result.ending}, in round {result.rounds}. {listed(result.contract or {})}.")
    print(f"   Payoffs: {listed(result.payoffs)}.")
    show_actors(result)


def mediation():
    print("3. Mediation: twelve groups rebuild a town square, and none discloses its constraints.")
    result = hp.mediate(hp.load(HERE / "town-square.yaml"), objective="nash", ray="local")
    print(f"   Ending: {result.ending}. {listed(result.contract or {})}.")
    print(f"   Payoffs: {listed(result.payoffs)}.")
    show_actors(result)


if __name__ == "__main__":
    started = time.perf_counter()
    print("Starting a local Ray. The first run also compiles the kernels, which takes a while.\n", flush=True)
    with hp.connect("local"):
        search()
        negotiation()
        mediation()
    print(f"Done in {time.perf_counter() - started:.0f} s. Next: docs/tutorial.md")
