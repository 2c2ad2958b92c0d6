import os
import signal
import time
from pathlib import Path

import pytest

import hyperpact as hp
from benchmarks.sabotage import live_actors
from hyperpact.actors.capacity import capacity
from hyperpact.agents.timed import Linear

pytestmark = pytest.mark.usefixtures("local_ray")

SCENARIO = Path(__file__).parents[2] / "scenarios/wind-farm.yaml"


class Dying(Linear):
    def act(self, view):
        return os._exit(3) if view.seat == 1 else super().act(view)


class Stuck(Linear):
    def set_up(self, view):
        time.sleep(1000)


def test_a_killed_worker_changes_nothing():
    killed = []

    def kill_once(stored, planned, failed):
        if stored > 20 and not killed:
            killed.append(live_actors("TournamentWorker")[0]["Pid"])
            os.kill(killed[0], signal.SIGKILL)

    options = {"scenarios": SCENARIO, "strategies": ["boulware", "linear"], "sessions": 200, "rounds": 30}
    assert hp.tournament(**options, workers=2, progress=kill_once) == hp.tournament(**options, ray=None)
    assert killed


def test_a_session_that_keeps_losing_its_worker_is_given_up_with_no_culprit(monkeypatch):
    class KillsItsWorker(Linear):
        def set_up(self, view):
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(10)  # It dies with the worker.

    monkeypatch.setattr("hyperpact.faults.MOST_LOSSES", 1)
    (failure,) = hp.tournament(SCENARIO, [KillsItsWorker], seats=2, sessions=1).failures
    assert (failure.strategy, failure.reason) == (None, "its worker was lost 1 times")


def test_strategies_that_hang_or_die_are_named():
    result = hp.tournament(
        SCENARIO, ["boulware", Dying, Stuck], seats=2, sessions=6, turn_seconds=0.5, workers=1
    )
    assert result.sessions == 6
    assert {(failure.strategy, failure.reason) for failure in result.failures} == {
        ("Dying", "the process exited with status 3"),
        ("Stuck", "no answer within 0.5 s"),
    }


def test_real_time_negotiations_never_share_a_core():
    with pytest.raises(hp.InputError, match="need a core each"):
        hp.tournament(SCENARIO, ["linear"], seconds=0.1, workers=capacity().cores + 1)
