"""The speed of alternating offers, beside NegMAS's. Needs the `negmas` extra."""

import negmas
import numpy as np
from harness import print_heading, print_row, timed

import hyperpact as hp
from hyperpact.agents.timed import Boulware

REPEATS = 15


def random_tables(issues, seed):
    """For each of three parties and each issue, what its ten values add to a utility that ends at 1."""
    tables = np.random.default_rng(seed).random((3, issues, 10))
    tables -= tables.min(axis=2, keepdims=True)
    return tables / tables.max(axis=2).sum(axis=1)[:, None, None]


class NoReuse(Boulware):
    """Looks for an offer at every turn, as NegMAS's does."""

    def act(self, view):
        self._offered_at = np.inf
        return super().act(view)


def ours(tables, rounds, strategy="boulware"):
    space = hp.Space({f"i{i}": range(10) for i in range(tables.shape[1])})
    parties = [hp.Party(f"p{k}", space, map(hp.Table, space, rows)) for k, rows in enumerate(tables)]
    return hp.negotiate(hp.Scenario("random", parties), strategy=strategy, rounds=rounds).rounds


def theirs(tables, rounds):
    issues = [negmas.make_issue(10, f"i{i}") for i in range(tables.shape[1])]
    mechanism = negmas.SAOMechanism(issues=issues, n_steps=rounds)
    for rows in tables:
        values = [dict(enumerate(row.tolist())) for row in rows]
        ufun = negmas.LinearAdditiveUtilityFunction(values, issues=issues, reserved_value=0.0)
        mechanism.add(negmas.BoulwareTBNegotiator(), ufun=ufun)
    return mechanism.run().step


def rounds_a_second(issues, rounds):
    """Ours, theirs, the ratio and that without reuse, as medians over scenarios that all play in turn."""
    rates = []
    for seed in range(REPEATS):
        runs = [timed(negotiate, random_tables(issues, seed), rounds) for negotiate in (ours, theirs)]
        runs.append(timed(ours, random_tables(issues, seed), rounds, NoReuse))
        rates.append([played / seconds for played, seconds in runs])
    fast, slow, fresh = np.transpose(rates)
    return np.median([fast, slow, fast / slow, fresh / slow], axis=1)


def seconds(scenario, strategy):
    hp.negotiate(scenario, strategy=strategy, rounds=2)
    return f"{hp.negotiate(scenario, strategy=strategy).seconds:.3f}"


def main():
    print_heading("Contracts", "Deadline", "Hyperpact, rounds/s", "NegMAS, rounds/s", "Ratio", "No reuse")
    for negotiate in (ours, theirs):
        negotiate(random_tables(2, 0), 10)
    for issues in (3, 5):
        for rounds in (180, 1000):
            print_row(f"10^{issues}", rounds, *(f"{x:,.0f}" for x in rounds_a_second(issues, rounds)))
    print("\n| Contracts | Seats | `boulware`, s | `pact`, s |\n|---|---|---|---|")
    for issues, seats in ((3, 3), (5, 3), (50, 3), (10, 10), (10, 100)):
        scenario = hp.generate(issues, 3 * issues, 3, party_count=seats)
        print(f"| 10^{issues} | {seats} | {seconds(scenario, 'boulware')} | {seconds(scenario, 'pact')} |")


if __name__ == "__main__":
    main()
