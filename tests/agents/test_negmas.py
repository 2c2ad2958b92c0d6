import builtins
import itertools
import math

import pytest

import hyperpact as hp

negmas = pytest.importorskip("negmas")

from hyperpact.interop.negmas.preferences import ufun_of  # noqa: E402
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


class FailsOnce(negmas.SAONegotiator):
    """Raises in the first call of one method. If it is asked again, it plays on."""

    def __init__(self, method, error, **options):
        super().__init__(**options)
        original, errors = getattr(self, method), [getattr(builtins, error)("the table is missing")]

        def failing(*args, **kwargs):
            if errors:
                raise errors.pop()
            return original(*args, **kwargs)

        setattr(self, method, failing)

    def propose(self, state):  # Without the optional `dest`.
        return self.ufun.best()


def against_guest(guest, strategy="linear"):
    scenario = hp.generate(2, 2, 1, party_count=2)
    return hp.negotiate(scenario, {"p2": f"negmas:{__name__}.{guest}"}, strategy=strategy, rounds=5)


class Worst(hp.Strategy):
    def act(self, view):
        return hp.Offer(list(view.party.queries.ranked())[-view.round])


@pytest.mark.parametrize("error", ["TypeError", "TimeoutError", "RuntimeError"])
@pytest.mark.parametrize(
    "method",
    [
        *("on_preferences_changed", "on_negotiation_start", "on_round_start", "on_round_end"),
        *("on_partner_proposal", "propose", "respond"),
    ],
)
def test_a_guests_error_is_its_failure(method, error):
    result = against_guest(f"FailsOnce(method='{method}', error='{error}')")
    assert (result.ending, result.culprit) == ("failure", "p2")
    assert "in failing" in result.error
    assert result.error.endswith(f"{error}: the table is missing")


class Slips(negmas.SAOCallNegotiator):
    def __call__(self, state, dest=None):
        return 1 + "1"


class Forgets(negmas.SAOCallNegotiator):
    def __call__(self, state):
        pass


class EndsBadly(negmas.SAOCallNegotiator):
    def __call__(self, state):
        return negmas.SAOResponse(negmas.ResponseType.ACCEPT_OFFER, state.current_offer)

    def on_negotiation_end(self, state):
        raise TypeError(f"agreed: {state.agreement is not None}")


@pytest.mark.parametrize(
    ("guest", "ending", "message"),
    [
        ("Slips", "failure", '1 + "1"'),
        ("Forgets", "failure", "None"),
        ("EndsBadly", "agreement", "agreed: True"),
    ],
)
def test_a_guest_is_blamed_for_a_bad_call_or_end_hook(guest, ending, message):
    result = against_guest(guest)
    assert (result.ending, result.culprit) == (ending, "p2")
    assert message in result.error


@pytest.mark.parametrize("method", ["on_negotiation_start", "propose", "on_negotiation_end"])
def test_ctrl_c_passes_through_a_guest(method):
    with pytest.raises(KeyboardInterrupt):
        against_guest(f"FailsOnce(method='{method}', error='KeyboardInterrupt')")


class Agrees(hp.Strategy):
    def act(self, view):
        return hp.Accept()


class Insists(negmas.SAOCallNegotiator):
    def __init__(self, outcome):
        super().__init__()
        self._outcome = outcome

    def __call__(self, state, dest=None):
        return negmas.SAOResponse(negmas.ResponseType.REJECT_OFFER, self._outcome)


def with_budget(budget, size=5, count=2, reserved=-math.inf):
    """Two parties that want every issue high, in a space that limits the sum."""
    space = negmas.make_os([negmas.make_issue(size, f"x{i}") for i in range(count)])
    space.add_constraint(lambda outcome: sum(outcome) <= budget)
    options = {"outcome_space": space, "reserved_value": reserved}
    return [negmas.LinearUtilityFunction([1 + i for i in range(count)], **options) for _ in range(2)]


@pytest.mark.parametrize("strategy", ["pact", "conceder"])
@pytest.mark.parametrize("reserved", [-math.inf, -50, 1])
def test_our_strategies_keep_to_the_spaces_constraints(strategy, reserved):
    negotiators = [as_negmas(strategy, seed=0) for _ in range(2)]
    mechanism = refereed_by_negmas(with_budget(5, reserved=reserved), negotiators, n_steps=10)
    assert mechanism.agreement is not None
    assert max(map(sum, mechanism.offers)) <= 5


def test_constraints_hold_in_a_space_too_large_to_list():
    mechanism = refereed_by_negmas(
        with_budget(30, 10, 6), [as_negmas("boulware") for _ in range(2)], n_steps=3
    )
    assert mechanism.agreement is not None
    assert max(map(sum, mechanism.offers)) <= 30


@pytest.mark.parametrize("strategy", ["conceder", Agrees, Worst])
@pytest.mark.parametrize("outcome", [(4, 4), (-9, 0)])
def test_a_forbidden_outcome_is_never_accepted_or_offered(strategy, outcome):
    mechanism = refereed_by_negmas(with_budget(5), [Insists(outcome), as_negmas(strategy)], n_steps=5)
    assert mechanism.agreement is None
    assert all(min(offer) >= 0 and sum(offer) <= 5 for offer in mechanism.offers[1::2])


def test_our_strategy_leaves_if_nothing_is_allowed():
    mechanism = refereed_by_negmas(with_budget(-1), [as_negmas("linear") for _ in range(2)], n_steps=3)
    assert (mechanism.state.broken, mechanism.offers) == (True, [])


@pytest.mark.parametrize("kind", ["TAUMechanism", "VetoSTMechanism"])
def test_other_mechanisms_are_refused(kind):
    ufun = with_budget(5)[0]
    with pytest.raises(hp.InputError, match=f"only in an SAOMechanism, not in {kind}"):
        getattr(negmas, kind)(outcome_space=ufun.outcome_space, n_steps=5).add(as_negmas(), ufun=ufun)


def test_a_hosted_strategys_error_is_not_tried_again():
    class Stumbles(hp.Strategy):
        moves = 0

        def act(self, view):
            self.moves += 1
            return hp.WalkAway() if self.moves > 1 else 1 / 0

    with pytest.raises(Exception, match="ZeroDivisionError"):
        refereed_by_negmas(with_budget(5), [as_negmas(Stumbles), as_negmas()], n_steps=3)


def test_huge_penalties_round_nothing_away_in_either_direction():
    space = hp.Space({"x": range(3), "y": range(3)})
    tables = [hp.Table(name, {0: -1e30, 1: 1, 2: 2}) for name in space]
    ufun, seen = ufun_of(hp.Party("p", space, tables, min_value=0, reservation=0.25)), []
    assert [ufun((1, 1)), ufun((1, 2)), ufun((0, 2))] == pytest.approx([0.5, 0.75, -2.5e29])

    class Spy(hp.Strategy):
        def act(self, view):
            seen.extend([view.party.utility({"x": 1, "y": 2}), view.party.reservation])
            return hp.WalkAway()

    refereed_by_negmas([ufun, ufun], [as_negmas(Spy), Insists((1, 1))], n_steps=1)
    assert seen == pytest.approx([0.75, 0.25])
