import contextlib
import random
import signal
import sys
import threading
import time

import msgpack
import msgspec
import pytest

import hyperpact as hp
from hyperpact.agents.lookup import find_strategy
from hyperpact.protocol.alarm import Overtime, call_within
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord
from hyperpact.protocol.negotiation.referee import referee
from hyperpact.protocol.negotiation.seats import local_seats
from hyperpact.protocol.negotiation.session import deadline_of
from hyperpact.search.solver import search

X, Y = {"price": 1, "colour": "red"}, {"price": 3, "colour": "blue"}


def scenario(names="ABC", **options):
    space = hp.Space({"price": range(5), "colour": ["red", "blue"]})
    planes = [hp.Plane(0, {"price": 1}), hp.Plane(4, {"price": -1})]
    return hp.Scenario("sale", [hp.Party(n, space, [planes[k % 2]], **options) for k, n in enumerate(names)])


class Script(hp.Strategy):
    """Makes its moves in turn, and then repeats the last. A function is called for its move."""

    def __init__(self, *moves):
        self.moves = moves

    def act(self, view):
        move = self.moves[min(view.round, len(self.moves)) - 1]
        return move(view) if callable(move) else move


def play(*strategies, party=None, **options):
    names = "ABCDE"[: len(strategies)]
    return hp.negotiate(scenario(names, **party or {}), dict(zip(names, strategies, strict=True)), **options)


STUBBORN, WILLING = Script(hp.Offer(X)), Script(hp.Accept())


@pytest.mark.parametrize("rounds", [1, 2, 20])
def test_each_seat_has_one_turn_a_round(rounds):
    result = play(STUBBORN, STUBBORN, STUBBORN, rounds=rounds)
    assert (result.ending, result.rounds, result.contract, result.utilities) == (
        "deadline",
        rounds,
        None,
        None,
    )
    expected = [(party, r, r / (rounds + 1)) for r in range(1, rounds + 1) for party in "ABC"]
    assert [(step.party, step.round, step.time) for step in result.trace] == expected


def test_a_counter_offer_voids_earlier_acceptances():
    a, c = Script(hp.Offer(X), hp.Accept()), Script(hp.Offer(Y))
    assert play(a, Script(hp.Accept(), hp.Offer(X)), c, rounds=2).ending == "deadline"
    agreed = play(a, WILLING, c, rounds=2)
    assert (agreed.ending, agreed.contract) == ("agreement", Y)
    assert [step.contract for step in agreed.trace] == [X, X, Y, Y, Y]


def test_each_ending_pays_at_its_own_time():
    options = {"party": {"discount": 0.5, "reservation": 0.6}, "rounds": 3}
    assert play(STUBBORN, STUBBORN, **options).payoffs == {"A": 0.3, "B": 0.3}
    left = play(STUBBORN, Script(hp.Offer(Y), hp.WalkAway()), **options)
    assert (left.ending, left.payoffs["A"]) == ("walk-away", pytest.approx(0.6 * 0.5**0.5))
    deal = play(STUBBORN, WILLING, **options)
    assert deal.utilities == {"A": 0.25, "B": 0.75}
    assert deal.payoffs["B"] == pytest.approx(0.75 * 0.5**0.25)


def test_a_view_shows_the_public_moves():
    def look(view):
        news = [(turn.seat, turn.kind, turn.contract, turn.refused) for turn in view.news]
        view.notes[view.round] = [view.offer, view.acceptances, view.turns_left, len(view.history), news]
        return hp.Offer(Y)

    notes = play(STUBBORN, WILLING, Script(look), rounds=2).notes["C"]
    as_lists = msgpack.unpackb(msgpack.packb(notes))
    assert as_lists["1"] == [X, 1, 1, 2, [[0, "offer", X, None], [1, "accept", X, None]]]
    assert as_lists["2"] == [X, 1, 0, 5, [[0, "offer", X, Y], [1, "accept", X, None]]]


def divide(view):
    return 1 / 0


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (hp.Accept(), "no offer yet"),
        (None, "act returned None"),
        (hp.Offer({"price": 1}), "no value for the issue 'colour'"),
        (hp.Offer(X | {"color": "red"}), "unknown issue 'color'; the nearest is 'colour'"),
        (hp.Offer(X | {"price": 9}), "outside the range"),
        (hp.Offer(None), "this is a NoneType"),
        (lambda view: hp.Offer(hp.Contract(view.party.space, (7, 0))), "no contract has the positions"),
        (lambda view: sys.exit(3), "SystemExit: 3"),
        (divide, "return 1 / 0"),
    ],
)
def test_a_bad_move_is_its_makers_failure(move, message):
    result = play(Script(move), WILLING, party={"reservation": 0.2})
    assert (result.ending, result.culprit, result.payoffs) == ("failure", "A", {"A": 0.2, "B": 0.2})
    assert message in result.error
    assert "seats.py" not in result.error


def test_an_offer_may_list_its_issues_in_any_order():
    assert play(Script(hp.Offer(dict(reversed(X.items())))), WILLING).utilities["A"] == 0.25


@pytest.mark.parametrize(
    ("move", "fails_in", "ending", "culprit"),
    [
        (hp.Accept(), None, "agreement", None),
        (hp.Offer(Y), None, "deadline", None),
        (hp.WalkAway(), None, "walk-away", None),
        (divide, None, "failure", "B"),
        (hp.Accept(), "set_up", "failure", "A"),
        (hp.Accept(), "end", "agreement", "A"),
    ],
)
def test_hooks_are_called_once_and_in_order(move, fails_in, ending, culprit):
    calls = []

    class Hooked(Script):
        def set_up(self, view):
            calls.append(("set_up", view.seat))
            assert (fails_in, view.seat) != ("set_up", 0)

        def end(self, view):
            calls.append((view.ending, view.seat))
            assert (fails_in, view.seat) != ("end", 0)

    result = play(Hooked(hp.Offer(X)), Hooked(move), rounds=2)
    assert (result.ending, result.culprit) == (ending, culprit)
    assert calls == [("set_up", 0), ("set_up", 1), (ending, 0), (ending, 1)]


def test_a_slow_set_up_is_blamed_on_its_own_agent():
    class Slow(Script):
        def set_up(self, view):
            time.sleep(600)

    result = play(STUBBORN, Slow(hp.Accept()), WILLING, seconds=0.1)
    assert (result.ending, result.culprit, result.error) == ("failure", "B", "its set-up took more than 1 s")


def test_the_deadline_stops_a_move_that_hangs():
    def hang(view):
        while True:
            with contextlib.suppress(Exception):
                time.sleep(600)

    handler = signal.getsignal(signal.SIGALRM)
    result = play(Script(hang), WILLING, seconds=0.5)
    assert (result.ending, result.culprit, result.time) == ("deadline", "A", 1)
    assert signal.getsignal(signal.SIGALRM) == handler


def test_a_late_acceptance_does_not_count_in_another_thread():
    late, results = Script(lambda view: time.sleep(0.1) or hp.Accept()), []
    thread = threading.Thread(target=lambda: results.append(play(STUBBORN, late, seconds=0.05)))
    thread.start()
    thread.join()
    assert results[0].ending == "deadline"


def test_a_strategy_cannot_change_the_scores_or_later_sessions():
    def meddle(view):
        view.party.reservation, view.party.discount = 0.9, 0.1
        view.party.layout.unary[:] = 7
        view.party.optimum.point[:] = 0
        view.history.clear()
        view.offer.positions = (0, 0)
        return hp.Accept()

    sale = scenario("AB")
    before = hp.negotiate(sale, strategy="boulware")
    assert hp.negotiate(sale, {"A": STUBBORN, "B": Script(meddle)}).payoffs == {"A": 0.25, "B": 0.75}
    after = hp.negotiate(sale, strategy="boulware")
    assert (after.trace, after.payoffs) == (before.trace, before.payoffs)


@pytest.mark.parametrize("draw", [lambda view: int(view.rng.integers(5)), lambda view: random.randrange(5)])
def test_the_seed_decides_the_play(draw):
    chancer = Script(lambda view: hp.Offer(X | {"price": draw(view)}))
    first, again, other = (play(chancer, chancer, rounds=20, seed=seed).trace for seed in (1, 1, 2))
    assert first == again != other


def test_seats_play_the_same_through_msgpack():
    def sent(value, kind):
        return msgspec.convert(msgpack.unpackb(msgpack.packb(msgspec.to_builtins(value))), kind)

    class Packed:
        def __init__(self, seat):
            self.seat, self.start, self.end = seat, seat.start, seat.end

        def act(self, records, *arguments):
            return sent(self.seat.act(sent(records, list[MoveRecord]), *arguments), CheckedMove)

    parties, deadline = list(hp.generate(4, 10, 2, party_count=3).parties.values()), deadline_of(15, None)
    direct, packed = (local_seats([find_strategy("pact")] * 3, parties, deadline, 0) for _ in range(2))
    space = parties[0].space
    records = [referee(seats, space, deadline).records for seats in (direct, list(map(Packed, packed)))]
    assert records[0] == records[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rounds": 0}, "rounds must be a whole number"),
        ({"rounds": 5, "seconds": 1}, "not both"),
        ({"seconds": float("nan")}, "finite"),
        ({"seed": -1}, "seed"),
        ({"parties": ["A"]}, "at least two parties"),
        ({"seat": {"a": "pact"}}, "the nearest is 'A'"),
        ({"seat": "pact"}, "use strategy="),
        ({"turn_seconds": 3}, "needs ray"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(hp.InputError, match=message):
        hp.negotiate(scenario(), **options)


def test_an_alarm_is_safe_in_code_that_keeps_calling_kernels():
    layout = scenario().parties["A"].layout

    def spin():
        while True:
            search(layout)

    search(layout)
    for attempt in range(30):
        with pytest.raises(Overtime):
            call_within(attempt * 3e-5, spin)


def test_an_error_is_valid_text():
    class Opens(hp.Strategy):
        def act(self, view):
            raise ValueError("caf\udce9.txt")

    assert hp.negotiate(scenario(), strategy=Opens).error.endswith("caf\\udce9.txt")
