"""The speed of alternating offers, beside NegMAS's. Needs the `negmas` extra."""

import statistics
import time

import negmas
import numpy as np

import hyperpact as hp

REPEATS = 5


def random_tables(issues, seed):
    """For each of three parties and each issue, what its ten values add to a utility that ends at 1."""
    tables = np.random.default_rng(seed).random((3, issues, 10))
    tables -= tables.min(axis=2, keepdims=True)
    return tables / tables.max(axis=2).sum(axis=1)[:, None, None]


def ours(tables, rounds):
    space = hp.Space({f"i{i}": range(10) for i in range(tables.shape[1])})
    parties = [hp.Party(f"p{k}", space, map(hp.Table, space, rows)) for k, rows in enumerate(tables)]
    return hp.negotiate(hp.Scenario("random", parties), strategy="boulware", rounds=rounds).rounds


def theirs(tables, rounds):
    issues = [negmas.make_issue(10, f"i{i}") for i in range(tables.shape[1])]
    mechanism = negmas.SAOMechanism(issues=issues, n_steps=rounds)
    for rows in tables:
        values = [dict(enumerate(row.tolist())) for row in rows]
        ufun = negmas.LinearAdditiveUtilityFunction(values, issues=issues, reserved_value=0.0)
        mechanism.add(negmas.BoulwareTBNegotiator(), ufun=ufun)
    return mechanism.run().step


def rounds_a_second(negotiate, issues, rounds):
    rates = []
    for seed in range(REPEATS):
        tables, began = random_tables(issues, seed), time.perf_counter()
        rates.append(negotiate(tables, rounds) / (time.perf_counter() - began))
    return statistics.median(rates)


def seconds(scenario, strategy):
    hp.negotiate(scenario, strategy=strategy, rounds=2)
    return f"{hp.negotiate(scenario, strategy=strategy).seconds:.3f}"


def main():
    print("| Contracts | Deadline | Hyperpact, rounds/s | NegMAS, rounds/s | Ratio |\n|---|---|---|---|---|")
    for negotiate in (ours, theirs):
        negotiate(random_tables(2, 0), 10)
    for issues in (3, 5):
        for rounds in (180, 1000):
            fast, slow = (rounds_a_second(negotiate, issues, rounds) for negotiate in (ours, theirs))
            print(f"| 10^{issues} | {rounds} | {fast:,.0f} | {slow:,.0f} | {fast / slow:.0f} |", flush=True)
    print("\n| Contracts | Seats | `boulware`, s | `pact`, s |\n|---|---|---|---|")
    for issues, seats in ((3, 3), (5, 3), (50, 3), (10, 10), (10, 100)):
        scenario = hp.generate(issues, 3 * issues, 3, party_count=seats)
        print(f"| 10^{issues} | {seats} | {seconds(scenario, 'boulware')} | {seconds(scenario, 'pact')} |")


if __name__ == "__main__":
    main()
