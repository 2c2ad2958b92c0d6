"""A tenant of our own making negotiates the lease with three kinds of owner."""

from pathlib import Path

import hyperpact as hp


class Haggler(hp.Strategy):
    """Lowers its demand with time, and returns to an old offer of the owner once that meets it."""

    def act(self, view):
        party = view.party
        demand = 1 - (1 - party.reservation) * view.time**2
        if view.offer is not None and party.utility(view.offer) >= demand:
            return hp.Accept()
        theirs = [turn.contract for turn in view.history if turn.seat != view.seat]
        good_enough = [contract for contract in theirs if party.utility(contract) >= demand]
        if good_enough:
            return hp.Offer(max(good_enough, key=party.utility))
        return hp.Offer(party.queries.just_above(demand, view.rng))


def main():
    lease = hp.load(Path(__file__).with_name("lease.yaml"))
    for owner in ("conceder", "boulware", "pact"):
        result = hp.negotiate(lease, {"tenant": Haggler, "owner": owner}, rounds=60)
        payoffs = ", ".join(f"{party} {payoff:.2f}" for party, payoff in result.payoffs.items())
        print(f"{owner:9} {result.ending} in round {result.rounds}: {result.contract}; {payoffs}")


if __name__ == "__main__":
    main()
