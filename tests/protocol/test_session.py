"""A session stepped by hand, with no strategy and no referee."""

import copy

import pytest

import hyperpact as hp
from hyperpact.protocol.negotiation.moves import IllegalMove
from hyperpact.protocol.negotiation.session import Deadline, NegotiationSession

SPACE = hp.Space({"price": range(5)})
X, Y = {"price": 1}, {"price": 3}


def started(seats=3, rounds=3, seconds=None, **options):
    session = NegotiationSession(SPACE, seats, Deadline(rounds, seconds), **options)
    session.start()
    return session


def state(session):
    return session.seat, session.round, session.time, session.offer, session.acceptances, session.ending


def test_each_step_passes_the_turn_until_all_have_accepted():
    session = started()
    assert state(session) == (0, 1, 0.25, None, 0, None)
    for move, expected in [
        (hp.Offer(X), (1, 1, 0.25, X, 0, None)),
        (hp.Accept(), (2, 1, 0.25, X, 1, None)),
        (hp.Offer(Y), (0, 2, 0.5, Y, 0, None)),
        (hp.Accept(), (1, 2, 0.5, Y, 1, None)),
        (hp.Accept(), (1, 2, 0.5, Y, 2, "agreement")),
    ]:
        assert session.agreement is None
        session.step(move)
        assert state(session) == expected
    assert session.agreement == Y
    assert [(record.seat, record.round) for record in session.records] == [
        (0, 1),
        (1, 1),
        (2, 1),
        (0, 2),
        (1, 2),
    ]
    party = hp.Party("p", SPACE, [hp.Plane(0, {"price": 1})], discount=0.25)
    assert session.scores([party] * 3) == ([0.75] * 3, [0.375] * 3)


@pytest.mark.parametrize(
    ("move", "ending", "time"), [(hp.Offer(Y), "deadline", 1), (hp.WalkAway(), "walk-away", 0.5)]
)
def test_nothing_follows_an_ending(move, ending, time):
    session = started(seats=2, rounds=1)
    session.step(hp.Offer(X))
    session.step(move)
    with pytest.raises(IllegalMove, match="has ended"):
        session.step(hp.Accept())
    assert (session.ending, session.time, session.agreement, len(session.records)) == (ending, time, None, 2)


def test_nothing_precedes_the_start():
    with pytest.raises(IllegalMove, match="not started"):
        NegotiationSession(SPACE, 2, Deadline(3, None)).step(hp.Offer(X))


@pytest.mark.parametrize("move", [hp.Accept(), hp.Offer({"price": 9}), hp.Offer({}), "accept"])
def test_an_illegal_move_changes_nothing(move):
    session = started()
    with pytest.raises(IllegalMove):
        session.step(move)
    assert (state(session), session.records) == (state(started()), [])


def test_the_first_failure_is_the_one_that_is_kept():
    session = started()
    session.fail(1, "first")
    session.fail(0, "second")
    assert (session.ending, session.culprit, session.error) == ("failure", 1, "first")


@pytest.mark.parametrize(("arrival", "ending", "time"), [(107.5, "agreement", 0.75), (110, "deadline", 1)])
def test_in_real_time_a_move_counts_from_when_it_arrives(arrival, ending, time):
    now = 100
    session = started(seats=2, rounds=None, seconds=10, clock=lambda: now)
    now = 105
    session.step(hp.Offer(X))
    assert (session.records[0].time, session.seconds_left()) == (0.5, 5)
    now = arrival
    session.step(hp.Accept())
    assert (session.ending, session.time, session.seconds) == (ending, time, arrival - 100)


def test_a_copy_plays_on_by_itself():
    session = started(seats=2)
    session.step(hp.Offer(X))
    branch = copy.deepcopy(session)
    branch.step(hp.Accept())
    assert (branch.agreement, session.ending, len(session.records)) == (X, None, 1)
