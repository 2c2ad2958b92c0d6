"""A `Contract` that was built by hand, subclassed or changed is checked wherever it is used."""

import math

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.model.domains import Reals

ISSUES = {"price": Reals((0.0, 5.0, 10.0)), "colour": ["red", "blue"]}
SPACE = hp.Space(ISSUES)
SALE = hp.Scenario("sale", [hp.Party(n, SPACE, [hp.Table("price", np.arange(3.0))]) for n in "AB"])


class Subclass(hp.Contract):
    pass


class Disguised(hp.Contract):
    def __getitem__(self, name):
        return 500.5 if name == "price" else "red"


BAD_POSITIONS = [(3, 0), (-1, 0), (0,), (0, 0, 0), (1.0, 0), (True, 0), (math.nan, 0), ([0], 0), "00", None]
BAD_BETWEEN = [
    *(((0, value),) for value in (500.5, -1.0, 7.5, math.nan, math.inf, "2", None)),
    *(((index, 2.5),) for index in (1, 2, -2, 0.0, "price", [0])),
    ((0, 2.5), (0, 3.5)),
    (0, 2.5),
    np.array([1, 2]),
]
ILLEGAL = [
    *(hp.Contract(SPACE, positions) for positions in BAD_POSITIONS),
    *(hp.Contract(SPACE, (0, 0), between) for between in BAD_BETWEEN),
    hp.Contract(SPACE, (2, 0), ((0, 10.5),)),
    hp.Contract(hp.Space(ISSUES), (-1, 0)),
    hp.Contract(hp.Space(ISSUES | {"price": [500.5]}), (0, 0)),
    hp.Contract(None, (0, 0)),
    Subclass(SPACE, (0, 0), ((0, 500.5),)),
    Disguised(SPACE, (0, 0)),
]


def offering(make, **options):
    class Offers(hp.Strategy):
        def act(self, view):
            return hp.Offer(make(view))

    class Weighs(hp.Strategy):
        def act(self, view):
            view.party.utility(view.offer)
            return hp.Accept() if view.round == 2 else hp.Offer(view.offer)

    return hp.negotiate(SALE, {"A": Offers, "B": Weighs}, rounds=2, **options)


@pytest.mark.parametrize("contract", ILLEGAL, ids=lambda _: "")
def test_an_illegal_contract_is_refused_everywhere(contract):
    result = offering(lambda view: contract)
    assert (result.ending, result.culprit) == ("failure", "A")
    assert result.error.startswith("illegal offer")
    assert "InputError" in offering(lambda view: view.party.utility(contract)).error
    with pytest.raises(hp.InputError):
        SALE.party("A").utility(contract)

    class Proposes(hp.Mediator):
        def proposals(self, hearing):
            yield contract

    mediation = hp.mediate(SALE, mediator=Proposes)
    assert mediation.contract is None
    assert "proposal 1 is not a contract" in mediation.error


@pytest.mark.parametrize(
    ("positions", "between", "price"),
    [([1, 1], [], 5), (np.array([1, 1]), [[np.int8(0), np.float64(7.5)]], 7.5), ((2, 1), ((0, 10),), 10)],
)
def test_a_legal_contract_may_hold_other_sequences_and_numbers(positions, between, price):
    result = offering(lambda view: hp.Contract(SPACE, positions, between))
    assert result.contract == {"price": price, "colour": "blue"}
    assert result.utilities["A"] == pytest.approx(price / 10)


def test_a_contract_that_changes_is_checked_again_and_leaves_the_trace_alone():
    contract = hp.Contract(SPACE, [0, 0])

    def change(view):
        contract.positions[0] = view.round
        return contract

    result = offering(change)
    assert [step.contract["price"] for step in result.trace] == [5, 5, 10, 10]

    def spoil(view):
        contract.positions, contract.between = (0, 0), ((0, 500.5),) if view.round == 2 else ()
        return contract

    result = offering(spoil)
    assert (result.ending, result.culprit, result.rounds) == ("failure", "A", 2)


def test_changing_an_answer_of_the_queries_spoils_no_later_negotiation():
    def spoil(view):
        contract = view.party.queries.best()
        contract.between = ((0, 500.5),)
        return contract

    assert offering(spoil).culprit == "A"
    assert hp.negotiate(SALE, strategy="linear").contract["price"] == 10
