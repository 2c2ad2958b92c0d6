"""Negotiation and mediation on a local Ray, held to the results of one process."""

import dataclasses
import os
import random
import signal
import time
from functools import partial

import pytest

import hyperpact as hp
from benchmarks.sabotage import SabotagedMaxSum, at_turns, kill_actor, live_actors
from hyperpact.actors.capacity import Role, capacity
from hyperpact.actors.negotiator import Negotiator
from hyperpact.actors.pooling import pools
from hyperpact.actors.supervisor import answer_within, supervising
from hyperpact.agents.lookup import find_strategy
from hyperpact.agents.timed import Boulware
from hyperpact.protocol.negotiation.session import Deadline

pytestmark = pytest.mark.usefixtures("local_ray")

PAIR = hp.generate(6, 12, 3, party_count=2, seed=1)
CROWD = hp.generate(6, 12, 3, party_count=40, seed=1)


@pytest.fixture
def one_pool(monkeypatch):
    """Starting actors takes most of these tests' time."""
    monkeypatch.setattr("hyperpact.actors.negotiation.pools", lambda parties: [range(parties)])


def essence(result):
    """What must not depend on where a job runs."""
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result) if field.repr}
    skipped = ("seconds", "actors", "messages", "mediator")
    return {name: value for name, value in fields.items() if name not in skipped}, list(result.trace)


def killing_at(*turns):
    return at_turns(dict.fromkeys(turns, partial(kill_actor, "Negotiator")))


def test_a_killed_agent_plays_on_as_if_undisturbed():
    options = {"seat": {"p1": "spgp"}, "strategy": "boulware", "rounds": 60, "seed": 3}
    here = hp.negotiate(PAIR, **options)
    there = hp.negotiate(PAIR, ray="local", watch=killing_at(len(here.trace) // 4 * 2), **options)
    assert essence(there) == essence(here) and there.notes == here.notes
    assert there.actors == {"issue": 0, "constraint": 0, "agent": 2, "mediator": 0}
    calls = len(here.trace) + 4
    assert there.messages == 2 * calls + 4  # The call that was lost, and the replay.


@pytest.mark.usefixtures("one_pool")
def test_all_agents_of_a_killed_pool_are_recovered():
    there = hp.negotiate(CROWD, strategy="boulware", rounds=3, ray="local", watch=killing_at(100))
    assert essence(there) == essence(hp.negotiate(CROWD, strategy="boulware", rounds=3))


class Faulty(Boulware):
    """Goes wrong in round 2, and adds a byte to a file each time."""

    def __init__(self, tally):
        super().__init__()
        self._tally = tally

    def act(self, view):
        if view.round == 2:
            with self._tally.open("a") as tally:
                tally.write(".")
            self.go_wrong()
        return super().act(view)


class Exits(Faulty):
    def go_wrong(self):
        os._exit(1)


class Sleeps(Faulty):
    def go_wrong(self):
        time.sleep(600)


class Unshakable(Faulty):
    def go_wrong(self):
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        time.sleep(600)


def test_the_seed_also_decides_an_actors_global_generators():
    agents = {0: (find_strategy("linear"), hp.generate(2, 2, 1).parties["p1"])}
    drawn = []
    for seed in (0, 0, 1):
        Negotiator(agents, 2, Deadline(1, None), seed)
        drawn.append(random.random())
    assert drawn[0] == drawn[1] != drawn[2]


class Unseeded(hp.Strategy):
    def act(self, view):
        choice = random.SystemRandom().choice
        return hp.Offer({issue: choice(list(values)) for issue, values in view.party.space.items()})


@pytest.mark.usefixtures("one_pool")
@pytest.mark.parametrize(
    ("strategy", "error", "tries"), [(Exits, "process died", 4), (Sleeps, "hung", 1), (Unshakable, "hung", 2)]
)
def test_a_strategy_that_cannot_go_on_is_named(strategy, error, tries, tmp_path, monkeypatch):
    if strategy is Unshakable:  # It will never report, so waiting for that only takes time.
        monkeypatch.setattr("hyperpact.actors.supervisor._GRACE_SECONDS", 0)
    options = {"strategy": "boulware", "ray": "local", "turn_seconds": 2}
    result = hp.negotiate(PAIR, {"p2": strategy(tmp_path / "tally")}, **options)
    assert (result.ending, result.culprit, result.rounds) == ("failure", "p2", 2)
    assert error in result.error
    assert (tmp_path / "tally").read_text() == "." * tries


@pytest.mark.usefixtures("one_pool")
def test_a_strategy_that_replays_other_moves_is_named():
    result = hp.negotiate(PAIR, {"p2": Unseeded}, strategy="boulware", ray="local", watch=killing_at(5))
    assert (result.ending, result.culprit, result.rounds) == ("failure", "p2", 2)
    assert "other moves" in result.error


class DiesAtFirstStart:
    def __init__(self, mark):
        if not mark.exists():
            mark.touch()
            os._exit(1)

    def answer(self):
        return 42


def test_an_actor_that_dies_while_starting_is_started_again(tmp_path):
    with supervising("local") as supervisor:
        (actor,) = supervisor.start([(Role("agent", DiesAtFirstStart), (tmp_path / "mark",))])
        assert answer_within(60, actor.answer.remote()) == 42
        assert supervisor.counts["agent"] == 1


@pytest.mark.usefixtures("one_pool")
def test_users_code_reaches_actors_that_cannot_import_it(tmp_path, monkeypatch):
    (tmp_path / "own_rules").mkdir()
    (tmp_path / "own_rules" / "limits.py").write_text(
        "import functools\n@functools.cache\ndef last(): return 3\n"
    )
    (tmp_path / "own_rules" / "quitter.py").write_text(
        "import hyperpact as hp\n"
        "from . import limits\n"
        "class Quitter(hp.Strategy):\n"
        "    def act(self, view):\n"
        "        offer = hp.Offer(view.party.queries.best())\n"
        "        return hp.WalkAway() if view.round == limits.last() else offer\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    result = hp.negotiate(PAIR, strategy="own_rules.quitter:Quitter", ray="local")
    assert (result.ending, result.rounds, result.error) == ("walk-away", 3, None)


def test_mediation_outlives_an_agent_and_the_mediator(tmp_path):
    blows = [(5, partial(kill_actor, "PartyActor")), (7, partial(kill_actor, "MediatorActor"))]
    sabotaged = SabotagedMaxSum(blows, tmp_path / "starts")
    there = hp.mediate(CROWD, mediator=sabotaged, objective="nash", ray="local", actors=2)
    assert (tmp_path / "starts").read_text() == "..."
    assert essence(there) == essence(hp.mediate(CROWD, objective="nash"))
    assert there.actors == {"issue": 0, "constraint": 0, "agent": 2, "mediator": 1}


def test_a_mediator_that_keeps_ending_its_process_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("hyperpact.faults.MOST_LOSSES", 1)
    fatal = SabotagedMaxSum([(0, partial(os._exit, 1))], tmp_path / "starts")
    with pytest.raises(hp.HyperpactError, match="the process of the mediator died"):
        hp.mediate(PAIR, mediator=fatal, ray="local", actors=1)


def test_per_node_mediation_reaches_the_optimum_though_a_node_is_killed(tmp_path):
    tiny = hp.generate(2, 1, 2, party_count=3, seed=4)
    sabotaged = SabotagedMaxSum([(0, partial(kill_actor, "ConstraintActor"))], tmp_path / "starts")
    there = hp.mediate(tiny, mediator=sabotaged, objective="nash", ray="local", actors="per-node")
    assert there.actors == {"issue": 2, "constraint": 3, "agent": 3, "mediator": 1}
    assert there.welfare == pytest.approx(hp.mediate(tiny, objective="nash").welfare)


def test_agents_are_pooled_only_when_there_are_many():
    assert pools(3) == [range(1), range(1, 2), range(2, 3)]
    pooled = pools(100_000)
    assert len(pooled) <= capacity().cores
    assert [party for pool in pooled for party in pool] == list(range(100_000))


def test_actors_that_memory_cannot_hold_are_refused_before_any_starts():
    with supervising("local") as supervisor:
        with pytest.raises(hp.HyperpactError, match="1,000,000 actors need"):
            supervisor.start([(Role("agent", Exits), ())] * 1_000_000)
        assert supervisor.counts["agent"] == 0


@pytest.mark.parametrize("actors", [0, "0", "some", 1.5, True])
def test_bad_numbers_of_actors_are_refused(actors):
    with pytest.raises(hp.InputError, match="actors must be"):
        hp.mediate(PAIR, ray="local", actors=actors)


def test_a_job_that_is_interrupted_removes_its_actors(one_pool):
    def interrupt(seat, time):
        assert live_actors()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hp.negotiate(PAIR, ray="local", watch=interrupt)
    for _ in range(300):
        if not live_actors():
            break
        time.sleep(0.1)
    assert live_actors() == []
