"""Each strategy of the field beside its port in negmas-genius-agents, on the same draws.

Needs the `peers` extra, and HYPERPACT_CORPUS for the SPGP paper's four domains.
"""

import runpy
from pathlib import Path

import numpy as np
from harness import corpus_folder, print_row, run
from pact_draws import interval

import hyperpact as hp

PORTS = {
    "thefawkes": "TheFawkes",
    "metaagent": "MetaAgent2013",
    "cuhkagent": "CUHKAgent",
    "omac": "OMACAgent",
    "iamhaggler2012": "IAMhaggler2012",
    "atlas3": "Atlas3",
    "ponpoko": "PonPokoAgent",
    "agreeableagent2018": "AgreeableAgent2018",
    "agentherb": "AgentHerb",
}
PEERS = {name: f"negmas:negmas_genius_agents.{port}" for name, port in PORTS.items()}
PEERS["micro"] = "negmas:negmas.sao.MiCRONegotiator"
OPPONENTS = [*PEERS, *PEERS.values()]


def draws(count):
    """Scenarios of three parties, the strategies in their seats, and the seat under test."""
    paper = runpy.run_path(str(Path(__file__).parents[1] / "scenarios" / "spgp_paper.py"))
    domains, rng = paper["load_domains"](corpus_folder()), np.random.default_rng(1)
    for number in range(count):
        domain = domains[number % len(domains)]
        parties = rng.choice(list(domain.parties), 3, replace=False).tolist()
        seats = dict(zip(parties, rng.choice(OPPONENTS, 3).tolist(), strict=True))
        yield domain.only(parties), seats, parties[number % 3]


def payoffs(strategy, drawn):
    """NaN where a strategy failed."""
    results = [
        (hp.negotiate(scenario, seats | {own: strategy}, seed=seed), own)
        for seed, (scenario, seats, own) in enumerate(drawn)
    ]
    return np.array([np.nan if result.culprit else result.payoffs[own] for result, own in results])


def print_pair(name, both):
    ours, theirs = both[:, np.isfinite(both).all(axis=0)]
    print_row(name, ours.mean(), theirs.mean(), interval(ours - theirs), len(ours))


def ports(count=72):
    drawn, pairs = list(draws(count)), []
    print("| Strategy | Ours | The port | Difference, with 95% interval | Draws |\n|---|---|---|---|---|")
    for name, peer in PEERS.items():
        pairs.append(np.array([payoffs(name, drawn), payoffs(peer, drawn)]))
        print_pair(f"`{name}`", pairs[-1])
    print_pair("Mean of the ten", np.mean(pairs, axis=0))


if __name__ == "__main__":
    run(ports)
