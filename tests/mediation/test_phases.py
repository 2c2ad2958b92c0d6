"""Each phase of the max-sum mediator by itself, so that a later one cannot cover for it."""

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.model.graph import joined
from hyperpact.protocol.mediation.mediators import max_sum
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.solver import search
from tests.enumeration import true_values


class MessagesAlone(max_sum.MaxSum):
    def candidates(self, hearing, elite):
        return max_sum.pass_messages(hearing)


def sharing_a_chain(seed, issues, parties=3):
    """Each link of a chain of issues is a table of one party, so no party sees the chain."""
    rng = np.random.default_rng(seed)
    space = hp.Space({f"x{k}": range(4) for k in range(issues)})
    links = [hp.Table(space.names[k : k + 2], rng.random((4, 4))) for k in range(issues - 1)]
    return space, [links[p::parties] for p in range(parties)]


def scenario_of(space, constraints, **settings):
    parties = [
        hp.Party(f"p{p}", space, own, min_value=0, max_value=p + 2, **settings)
        for p, own in enumerate(constraints)
    ]
    return hp.Scenario("test", parties)


@pytest.mark.parametrize("seed", range(6))
def test_messages_find_the_best_weighted_sum_on_a_tree(seed):
    space, constraints = sharing_a_chain(seed, 8)
    weights = {"p0": 1, "p1": 4, "p2": 0.5}
    sums = sum(
        w * true_values(space, own) / (p + 2)
        for p, (w, own) in enumerate(zip(weights.values(), constraints, strict=True))
    )
    result = hp.mediate(scenario_of(space, constraints), mediator=MessagesAlone, weights=weights)
    assert result.welfare == pytest.approx(sums.max())


def test_messages_come_close_to_the_proved_optimum_on_graphs_with_cycles():
    shares = []
    for seed in range(8):
        scenario = hp.generate(20, 20, 3, party_count=3, seed=seed)
        parties = scenario.parties.values()
        best = search(lay_out(joined([party.graph.scaled(1 / party.span) for party in parties])), prove=True)
        assert best.proved
        optimum = sum(party.utilities(best.point[None])[0] for party in parties)
        shares.append(hp.mediate(scenario, mediator=MessagesAlone).welfare / optimum)
    assert np.mean(shares) > 0.99


def test_messages_reweigh_a_party_that_falls_short():
    space = hp.Space({f"x{k}": range(2) for k in range(10)})
    strong = hp.Party("strong", space, [hp.Cube(1 + k / 10, {name: 0}) for k, name in enumerate(space)])
    weak = hp.Party("weak", space, [hp.Cube(1, {name: 1}) for name in space], reservation=0.7)
    result = hp.mediate(hp.Scenario("uneven", [strong, weak]), mediator=MessagesAlone, weights={"strong": 3})
    assert result.ending == "agreement"


def test_the_mediator_begins_with_messages():
    """On a long chain, local search comes nowhere near the optimum in so few rounds."""
    space, constraints = sharing_a_chain(0, 200)
    best = np.zeros(4)  # Dynamic programming along the chain.
    for k in range(len(space) - 1):
        best = (best[:, None] + np.asarray(constraints[k % 3][k // 3].values) / (k % 3 + 2)).max(axis=0)
    result = hp.mediate(scenario_of(space, constraints), rounds=24)
    assert result.trace[11] > 0.995 * best.max()


def test_local_search_reaches_a_contract_that_no_weighted_sum_prefers():
    space, rows = hp.Space({f"x{k}": range(3) for k in range(20)}), ([10, 4, 0], [0, 4, 10])
    parties = [
        hp.Party(f"{name} {side}", space, [hp.Table(name, np.array(row))], reservation=0.3)
        for name in space
        for side, row in enumerate(rows)
    ]
    scenario = hp.Scenario("concave", parties)
    assert hp.mediate(scenario, mediator=MessagesAlone).contract is None
    assert hp.mediate(scenario).contract == dict.fromkeys(space, 1)
