"""A negotiation leaves its caller's process as it found it."""

import contextlib
import gc
import random
import sys
import threading

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.process_state import collector_paused

SALE = hp.generate(2, 2, 1, party_count=2)


def state():
    numpy_state = np.random.get_state()  # noqa: NPY002
    generators = random.getstate(), numpy_state[1].tolist(), numpy_state[2:]
    return gc.isenabled(), gc.get_threshold(), generators, list(sys.path)


def calling(function, **options):
    class Calls(hp.Strategy):
        def act(self, view):
            function()
            return hp.WalkAway()

    return hp.negotiate(SALE, strategy=Calls, **options)


def test_the_first_of_two_overlapping_negotiations_may_end_first():
    before, first_in, second_in, seen = state(), threading.Event(), threading.Event(), []
    first = threading.Thread(target=lambda: calling(lambda: (first_in.set(), second_in.wait()), seconds=600))
    first.start()
    first_in.wait()
    calling(lambda: (second_in.set(), first.join(), seen.append(gc.get_threshold()[2])), seconds=600, seed=1)
    assert seen[0] > 10**6
    assert state() == before


def test_a_nested_negotiation_does_not_disturb_the_outer_ones_draws():
    before, draws = state(), []
    calling(lambda: (calling(random.random, seed=5, seconds=60), draws.append(random.random())), seconds=60)
    assert draws == [random.Random(0).random()]
    assert state() == before


def test_built_in_strategies_leave_the_generators_to_the_caller():
    draws, expected = [], random.Random()
    expected.setstate(random.getstate())
    hp.negotiate(SALE, strategy="linear", rounds=3, watch=lambda *_: draws.append(random.random()))
    assert [*draws, random.random()] == [expected.random() for _ in range(len(draws) + 1)]


def test_a_pause_lasts_until_its_last_holder_leaves():
    first, second = contextlib.ExitStack(), contextlib.ExitStack()
    first.enter_context(collector_paused()), second.enter_context(collector_paused())
    first.close()
    paused = not gc.isenabled()
    second.close()
    assert (paused, gc.isenabled()) == (True, True)


def test_a_users_file_leaves_no_seed_and_no_folder_behind(tmp_path):
    (tmp_path / "imported_in_a_move.py").write_text("from hyperpact import WalkAway")
    (tmp_path / "broken.py").write_text("1 / 0")
    (tmp_path / "mine.py").write_text(
        "import random, hyperpact\nrandom.seed(1)\nclass Mine(hyperpact.Strategy):\n"
        "    def act(self, view):\n"
        "        import imported_in_a_move\n        return imported_in_a_move.WalkAway()"
    )
    before = state()
    for _ in range(2):
        assert hp.negotiate(SALE, strategy=f"{tmp_path}/mine.py:Mine").ending == "walk-away"
        del sys.modules["imported_in_a_move"]
    with pytest.raises(hp.InputError, match="ZeroDivisionError"):
        hp.negotiate(SALE, strategy=f"{tmp_path}/broken.py:Mine")
    assert state() == before


@pytest.mark.parametrize("disguised", [False, True])
def test_ctrl_c_is_nobodys_failure(disguised):
    def interrupted():
        try:
            raise KeyboardInterrupt
        finally:
            assert not disguised

    before = state()
    with pytest.raises(KeyboardInterrupt):
        calling(interrupted, seconds=60)
    assert state() == before


def test_an_earlier_ctrl_c_does_not_hide_a_failure():
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        assert calling(lambda: 1 / 0).ending == "failure"


def test_a_mediators_folder_leaves_the_import_path(tmp_path):
    (tmp_path / "own.py").write_text("from hyperpact import Mediator\nclass Own(Mediator): proposals = print")
    before = state()
    hp.mediate(SALE, mediator=f"{tmp_path}/own.py:Own")
    assert state() == before
