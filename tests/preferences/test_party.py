import pickle

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.preferences.structure import clusters, importance
from tests.enumeration import random_party

SPACE = hp.Space({"rent": range(10), "term": ["1 year", "3 years"], "pets": ["yes", "no"], "view": [1, 2]})
TENANT = [hp.Cube(30, {"rent": {"max": 4}, "term": "3 years"}), hp.Table("pets", {"yes": 10})]
DEAL = {"rent": 4, "term": "3 years", "pets": "no", "view": 1}


def test_the_order_of_keys_does_not_matter():
    party = hp.Party("tenant", SPACE, TENANT)
    assert party.utility(DEAL) == party.utility(dict(reversed(DEAL.items()))) == 0.75


@pytest.mark.parametrize(
    ("contract", "named"),
    [({"rent": 4}, "'term'"), (DEAL | {"rnet": 1}, "'rnet'.*'rent'"), (DEAL | {"rent": 4.5}, "rent.*4.5")],
)
def test_a_bad_contract_names_its_key(contract, named):
    with pytest.raises(hp.InputError, match=named):
        hp.Party("tenant", SPACE, TENANT).utility(contract)


def test_utility_is_capped_only_on_request():
    assert hp.Party("tenant", SPACE, TENANT, max_value=20).utility(DEAL) == 1.5
    assert hp.Party("tenant", SPACE, TENANT, max_value=20, cap=True).utility(DEAL) == 1


def test_a_party_survives_pickling_and_unpacking():
    party, _ = random_party(0)
    points = np.argwhere(np.ones(party.space.sizes))
    for copy in (pickle.loads(pickle.dumps(party)), hp.Party("p", party.space, party.constraints)):
        assert copy.utilities(points) == pytest.approx(party.utilities(points))


def test_additive_importance_is_the_weight():
    party = hp.Party("p", SPACE, [hp.Table("pets", {"yes": 1}), hp.Table("term", {"1 year": 3})])
    assert list(importance(party).items()) == [("term", 0.75), ("pets", 0.25), ("rent", 0), ("view", 0)]


def test_clusters_join_only_issues_that_interact():
    party = hp.Party("p", SPACE, [*TENANT, hp.Cube(5, {"pets": "no", "view": [1, 2]})])
    assert clusters(party) == [["rent", "term"], ["pets"], ["view"]]


def test_generated_constraints_have_distinct_issues_and_every_arity():
    graph = hp.generate(6, 2000, 5, seed=1).party("p1").graph
    assert len(set(zip(graph.owner, graph.issue, strict=True))) == len(graph.issue)
    assert np.bincount(graph.arity)[1:] == pytest.approx([400] * 5, rel=0.2)
    assert (graph.low < graph.high).all()


@pytest.mark.parametrize("ends", [{"min_value": 0}, {"min_value": 0, "max_value": 0}])
def test_a_party_with_only_costs_is_not_taken_for_indifferent(ends):
    with pytest.raises(hp.InputError, match="must be above min_value"):
        hp.Party("tenant", SPACE, [hp.Plane(0, {"rent": -1})], **ends).utility(DEAL)
    assert hp.Party("tenant", SPACE, [], **ends).utility(DEAL) == 1


@pytest.mark.parametrize("values", [{"red", "green"}, None])
def test_an_issue_needs_values_in_a_fixed_order(values):
    with pytest.raises(hp.InputError, match="colour: an issue is a list"):
        hp.Space({"colour": values})


def test_parties_are_not_chosen_by_the_letters_of_a_text():
    with pytest.raises(hp.InputError, match="list of names"):
        hp.check(hp.generate(2, 2, 1, party_count=2), parties="p1,p2")
