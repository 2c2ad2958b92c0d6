import ctypes
import os
import signal
import threading
import time

import pytest
from numba.core.compiler_lock import global_compiler_lock

from hyperpact.agents.timed import Boulware, Linear

pytestmark = pytest.mark.usefixtures("isolated")


class Sleeper(Linear):
    def __init__(self):
        time.sleep(1000)


class Spinner(Linear):
    def act(self, view):
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        sum(range(10**15))  # No Python signal handler runs during this.


class Exiter(Linear):
    def act(self, view):
        return os._exit(0) if view.round == 2 else super().act(view)


class Segfaulter(Linear):
    def set_up(self, view):
        ctypes.string_at(0)


class SelfKiller(Linear):
    def act(self, view):
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(
    ("bad", "reason", "stack"),
    [
        (Sleeper, "no answer within 0.5 s", "in __init__"),
        (Spinner, "no answer within 0.5 s", "in act"),
        (Exiter, "the process exited with status 0", ""),
        (Segfaulter, "the process died (Segmentation fault", "in set_up"),
        (SelfKiller, "the process died (Killed", ""),
    ],
)
def test_a_hang_or_a_death_ends_one_negotiation_and_names_the_culprit(run, bad, reason, stack):
    result = run(strategies=["boulware", bad], sessions=4, turn_seconds=0.5 if "answer" in reason else 60)
    (failure,) = result.failures
    assert (result.sessions, failure.strategy, failure.count) == (4, bad.__name__, 3)
    assert failure.reason.startswith(reason)
    assert stack in failure.error
    assert (result.ranking[0].strategy, result.ranking[0].failures) == ("boulware", 0)


def test_a_kill_from_outside_blames_nobody(run, tmp_path):
    class Unlucky(Linear):
        def act(self, view):
            if not (mark := tmp_path / f"killed-{view.seat}").exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().act(view)

    result = run(strategies={"a": "boulware", "b": Unlucky}, sessions=8)
    assert len(list(tmp_path.glob("killed-*"))) == 2
    assert result == run(strategies={"a": "boulware", "b": "linear"}, sessions=8, out=None)


def test_what_a_strategy_changes_is_gone_by_the_next_session(run):
    class Vandal(Linear):
        sessions = 0

        def set_up(self, view):
            self.exponent += Vandal.sessions
            super().set_up(view)

        def end(self, view):
            Vandal.sessions += 1
            Boulware.act = None
            threading.Thread(target=time.sleep, args=[1000]).start()

    assert run(strategies={"a": "boulware", "b": Vandal}) == run(
        strategies={"a": "boulware", "b": "linear"}, out=None
    )


def test_time_spent_compiling_is_no_hang(run):
    class Compiler(Linear):
        def set_up(self, view):
            with global_compiler_lock:
                time.sleep(0.8)
            super().set_up(view)

    assert run(strategies=[Compiler], sessions=1, turn_seconds=0.5).failed == 0
