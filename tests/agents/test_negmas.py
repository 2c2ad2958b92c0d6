import itertools

import pytest

import hyperpact as hp

negmas = pytest.importorskip("negmas")

from hyperpact.agents.negmas_preferences import ufun_of  # noqa: E402
from hyperpact.negmas import as_negmas  # noqa: E402


def refereed_by_negmas(ufuns, negotiators, **options):
    mechanism = negmas.SAOMechanism(outcome_space=ufuns[0].outcome_space, **options)
    for negotiator, ufun in zip(negotiators, ufuns, strict=True):
        mechanism.add(negotiator, ufun=ufun)
    mechanism.run()
    assert not mechanism.state.has_error, mechanism.state.error_details
    return mechanism


def offers(result):
    return [tuple(step.contract.values()) for step in result.trace if step.kind == "offer"]


@pytest.mark.parametrize("arity", [1, 2])
def test_a_utility_function_has_the_partys_utilities(arity):
    (party,) = hp.generate(3, 8, arity, values=4).parties.values()
    ufun = ufun_of(party)
    for outcome in itertools.product(*party.space.values()):
        assert ufun(outcome) == pytest.approx(party.utility(dict(zip(party.space, outcome, strict=True))))


@pytest.mark.parametrize("seats", [2, 3, 5])
@pytest.mark.parametrize("strategy", ["boulware", "pact"])
def test_our_strategies_play_the_same_under_both_referees(seats, strategy):
    scenario = hp.generate(3, 8, 2, party_count=seats, values=5)
    ours = hp.negotiate(scenario, strategy=strategy, rounds=12, seed=4)
    ufuns = [ufun_of(party) for party in scenario.parties.values()]
    theirs = refereed_by_negmas(ufuns, [as_negmas(strategy, seed=4) for _ in ufuns], n_steps=12)
    assert theirs.offers == offers(ours)
    assert theirs.agreement == (ours.contract and tuple(ours.contract.values()))


@pytest.mark.parametrize("seats", [2, 3])
def test_their_negotiators_play_the_same_under_both_referees(seats):
    scenario = hp.generate(3, 8, 2, party_count=seats, values=5)
    ours = hp.negotiate(scenario, strategy="negmas:negmas.sao.AspirationNegotiator", rounds=20)
    ufuns = [ufun_of(party) for party in scenario.parties.values()]
    theirs = refereed_by_negmas(ufuns, [negmas.AspirationNegotiator() for _ in ufuns], n_steps=20)
    assert theirs.offers == offers(ours)
    assert theirs.agreement == tuple(ours.contract.values())


@pytest.mark.parametrize(
    "options", [{"n_steps": 40, "one_offer_per_step": True}, {"n_steps": 9, "time_limit": 60}]
)
def test_other_deadlines_and_real_issues(options):
    issues = [negmas.make_issue((0.0, 1.0), "share"), negmas.make_issue(["a", "b"], "kind")]
    values = [[lambda x: 100 * x, {"a": 0, "b": 9}], [lambda x: 1 - x, {"a": 0, "b": 0.2}]]
    ufuns = [negmas.LinearAdditiveUtilityFunction(v, issues=issues) for v in values]
    ufuns[0].reserved_value, ufuns[1].reserved_value = 40, 0.1
    mechanism = refereed_by_negmas(ufuns, [as_negmas("pact"), negmas.AspirationNegotiator()], **options)
    assert ufuns[0](mechanism.agreement) >= 40


def test_a_strategy_sees_the_discount_the_reservation_value_and_the_ending():
    seen = []

    class Spy(hp.Strategy):
        def act(self, view):
            return hp.Accept()

        def end(self, view):
            seen.append((view.party.reservation, view.party.discount, view.ending, dict(view.offer)))

    issues = [negmas.make_issue(5, "x")]
    inner, other = (negmas.LinearUtilityFunction([2], issues=issues, reserved_value=2) for _ in range(2))
    discounted = negmas.ExpDiscountedUFun(inner, discount=0.9, factor="step")
    refereed_by_negmas([other, discounted], [as_negmas("linear"), as_negmas(Spy)], n_steps=3)
    assert seen == [(0.25, pytest.approx(0.9**3), "agreement", {"x": 4})]


def test_a_function_that_can_only_be_called_is_searched():
    issues = [negmas.make_issue(10, f"x{i}") for i in range(7)]
    ufuns = [negmas.MappingUtilityFunction(lambda o: o[0] * o[1] + sum(o), issues=issues) for _ in range(2)]
    assert refereed_by_negmas(ufuns, [as_negmas("boulware") for _ in ufuns], n_steps=3).agreement == (9,) * 7


def test_a_negotiator_may_come_from_a_file(tmp_path):
    (tmp_path / "theirs.py").write_text("from negmas import AspirationNegotiator as Theirs")
    result = hp.negotiate(hp.generate(2, 2, 1, party_count=2), strategy=f"negmas:{tmp_path}/theirs.py:Theirs")
    assert result.ending == "agreement"


def test_only_negotiators_are_seated():
    with pytest.raises(hp.InputError, match="not a NegMAS negotiator"):
        hp.negotiate(hp.generate(2, 2, 1, party_count=2), strategy="negmas:negmas.SAOMechanism")


class Answers(negmas.SAOCallNegotiator):
    def __init__(self, response, **options):
        super().__init__(**options)
        self._response = negmas.ResponseType[response]

    def __call__(self, state, dest=None):
        return negmas.SAOResponse(self._response, None)


@pytest.mark.parametrize(
    ("response", "ending"), [("NO_RESPONSE", "failure"), ("WAIT", "failure"), ("LEAVE", "walk-away")]
)
def test_silence_is_not_acceptance(response, ending):
    seat = {"p2": f"negmas:{__name__}.Answers(response='{response}')"}
    result = hp.negotiate(hp.generate(2, 2, 1, party_count=3), seat, strategy="conceder", rounds=5)
    assert (result.ending, result.rounds) == (ending, 1)


@pytest.mark.parametrize("strategy", ["pact", "spgp", "conceder"])
@pytest.mark.parametrize("response", ["NO_RESPONSE", "REJECT_OFFER"])
def test_our_strategies_play_on_with_a_negotiator_that_never_offers(strategy, response):
    ufuns = [ufun_of(party) for party in hp.generate(2, 2, 1, party_count=2).parties.values()]
    negotiators = [Answers(response, can_propose=False), as_negmas(strategy, seed=0)]
    assert refereed_by_negmas(ufuns, negotiators, n_steps=6).state.timedout


@pytest.mark.parametrize(("reserved", "agrees"), [(-2, True), (0, False)])
def test_a_flat_function_keeps_its_reservation_value(reserved, agrees):
    issues = [negmas.make_issue(3, "x")]
    flat = negmas.MappingUtilityFunction(lambda _: -1.0, issues=issues, reserved_value=reserved)
    ufuns = [negmas.LinearUtilityFunction([1], issues=issues), flat]
    mechanism = refereed_by_negmas(ufuns, [as_negmas("linear") for _ in ufuns], n_steps=3)
    assert (mechanism.agreement is not None) == agrees
