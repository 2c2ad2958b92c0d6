"""Rank a strategy of your own against some built-in ones: python scenarios/run_tournament.py [FOLDER]"""

import sys
from pathlib import Path

import hyperpact as hp


class Stubborn(hp.Strategy):
    """Repeats its best contract, and in the last tenth takes whatever beats its reservation value."""

    def act(self, view):
        party = view.party
        if view.time > 0.9 and view.offer is not None and party.utility(view.offer) >= party.reservation:
            return hp.Accept()
        return hp.Offer(party.queries.best())


if __name__ == "__main__":
    out = Path(sys.argv[1] if len(sys.argv) > 1 else "results")
    scenarios = [Path(__file__).with_name(name) for name in ("wind-farm.yaml", "town-square.yaml")]
    strategies = ["pact", "boulware", "conceder", Stubborn]
    result = hp.tournament(scenarios, strategies, out, seats=3, sessions=640, report=out / "report.html")
    for standing in result.ranking:
        print(f"{standing.strategy:10} {standing.payoff:.3f} ± {standing.high - standing.payoff:.3f}")
    print(result.headline)
    print("Equilibria:", "; ".join(mix.name for mix in result.game.equilibria) or "none shown")
    print(f"The figures are in {out / 'report.html'}")
