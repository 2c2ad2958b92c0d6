import math
from collections import Counter

import pytest

from hyperpact.tournaments.plan import Plan


def sessions(plan):
    return [plan.session(number) for number in range(plan.sessions)]


def setting(session):
    others = [strategy for seat, strategy in enumerate(session.strategies) if seat != session.tested]
    return session.scenario, session.tested, session.parties, tuple(others)


def test_every_strategy_meets_the_same_draws():
    met = {strategy: [] for strategy in range(5)}
    for session in sessions(Plan([9, 4], strategies=5, seats=3, sessions=500, seed=1)):
        met[session.strategies[session.tested]].append((setting(session), session.seed))
    assert all(draws == met[0] for draws in met.values())
    assert len({seed for _, seed in met[0]}) == 100


@pytest.mark.parametrize(("parties", "strategies", "seats"), [(2, 2, 2), (3, 3, 3), (4, 2, 3), (5, 3, 2)])
def test_a_full_cycle_has_every_setting_once(parties, strategies, seats):
    draws = 2 * seats * math.perm(parties, seats) * strategies ** (seats - 1)
    plan = Plan([parties, parties], strategies, seats, draws * strategies, seed=0)
    assert len({setting(session) for session in sessions(plan)}) == draws


@pytest.mark.parametrize(("parties", "strategies", "seats", "draws"), [(9, 12, 3, 50), (100, 3, 100, 200)])
def test_a_short_plan_is_balanced(parties, strategies, seats, draws):
    plan = Plan([parties], strategies, seats, draws * strategies, seed=2)
    played = sessions(plan)[::strategies]
    assert all(len(set(session.parties)) == seats for session in played)
    for values, kinds in [
        ([session.tested for session in played], seats),
        ([session.parties[session.tested] for session in played], parties),
        *(([setting(session)[3][place] for session in played], strategies) for place in range(seats - 1)),
    ]:
        counts = Counter(values)
        assert len(counts) == kinds
        assert max(counts.values()) - min(counts.values()) <= 2


def test_many_scenarios_with_one_draw_each_still_vary_seats_and_opponents():
    played = sessions(Plan([2] * 60, strategies=3, seats=2, sessions=180, seed=0))[::3]
    assert set(Counter(session.tested for session in played).values()) == {30}
    assert all(18 <= count <= 22 for count in Counter(setting(s)[3] for s in played).values())
