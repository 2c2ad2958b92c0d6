import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

import hyperpact as hp
from hyperpact.agents.timed import Linear
from hyperpact.tournaments import runner, store

PACKAGE = Path(hp.__file__).parent

# Takes a copy of the package through some edits, and prints how each would be met on resuming.
EDITS = """
import inspect, sys
from pathlib import Path
import hyperpact as hp
from hyperpact.agents.lookup import find_strategy
from hyperpact.api import tournaments
from hyperpact.cli import standings

def attempt(*arguments):
    raise SystemExit("resumed")

tournaments._play = attempt
for name in sys.argv[2:]:
    thing = eval(name)
    file = Path(thing if isinstance(thing, Path) else inspect.getfile(thing))
    assert file.is_relative_to(Path.cwd())
    before = file.read_bytes()
    file.write_bytes(before + b"CHANGED = 1")
    try:
        hp.tournament("lease.yaml", "pact,linear", sys.argv[1], sessions=4, rounds=3, ray=None)
    except (SystemExit, hp.InputError) as ending:
        print(str(ending).replace(file.relative_to(Path.cwd()).as_posix(), "FILE"))
    file.write_bytes(before)
"""


def test_only_code_that_decides_results_blocks_a_resume(run, tmp_path):
    run(strategies="pact,linear", sessions=4, rounds=3)
    copy = shutil.copytree(PACKAGE, tmp_path / "hyperpact", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PACKAGE.parent / "scenarios/lease.yaml", tmp_path)
    for file in copy.rglob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    pact, protocol = "the strategy pact has changed (FILE).", f"{store.PROTOCOL} has changed (FILE)."
    expected = {
        "find_strategy('pact').origin.load()": pact,
        "sys.modules['hyperpact.agents.opponent_models.frequency']": pact,
        "hp.Party": protocol,
        "hp.View": protocol,
        "find_strategy('atlas3').origin.load()": "resumed",
        "standings": "resumed",
        "next(Path.cwd().glob('hyperpact/report/t*.py'))": "resumed",
    }
    before = (tmp_path / "out/tournament.sqlite").read_bytes()
    printed = subprocess.check_output(
        [sys.executable, "-c", EDITS, "out", *expected], cwd=tmp_path, text=True
    )
    for line, wanted in zip(printed.splitlines(), expected.values(), strict=True):
        assert wanted in line
    assert (tmp_path / "out/tournament.sqlite").read_bytes() == before


def test_weights_that_a_strategy_reads_are_compared_and_its_log_is_not(run, tmp_path):
    (tmp_path / "weights.json").write_text("2")
    (tmp_path / "log.txt").touch()
    (tmp_path / "fitted.py").write_text(
        "from pathlib import Path\nimport hyperpact as hp\n"
        "WEIGHTS = Path(__file__).with_name('weights.json').read_text()\n"
        "class Fitted(hp.Strategy):\n"
        "    def act(self, view):\n"
        "        Path(__file__).with_name('log.txt').write_text('played')\n"
        "        return hp.WalkAway()\n"
    )
    options = {"strategies": {"mine": f"{tmp_path}/fitted.py:Fitted"}, "sessions": 2}
    assert run(**options).failed == 0
    assert run(**options).resumed == 2
    (tmp_path / "weights.json").write_text("3")
    with pytest.raises(hp.InputError, match=r"mine has changed \(weights.json\)"):
        run(**options)


def test_a_store_without_digests_of_code_opens_whole_and_is_not_resumed(run, tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "released/0.1.0/results", tmp_path / "out")
    before = (out / "tournament.sqlite").read_bytes()
    with pytest.raises(hp.InputError, match="an earlier Hyperpact"):
        run()
    assert (out / "tournament.sqlite").read_bytes() == before
    result = hp.open_tournament(out)
    assert (result.sessions, result.draws, len(result.figures())) == (54, 18, 3)


@pytest.mark.parametrize("then_fails", [False, True])
def test_a_ctrl_c_that_a_strategy_catches_stops_the_run_and_keeps_what_finished(
    run, tmp_path, monkeypatch, then_fails
):
    monkeypatch.setattr(runner, "STORING_SECONDS", 1000)
    monkeypatch.setenv("PRESSED", "")

    class Catcher(Linear):
        def set_up(self, view):
            super().set_up(view)
            os.environ["PRESSED"] += "."
            if len(os.environ["PRESSED"]) == 9:  # In the fifth negotiation.
                with suppress(BaseException):
                    signal.raise_signal(signal.SIGINT)
                assert not then_fails

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl-C.
    try:
        with pytest.raises(KeyboardInterrupt):
            run(strategies=[Catcher], sessions=8)
    finally:
        assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    stopped = hp.open_tournament(tmp_path / "out")
    assert (stopped.sessions, stopped.failed) == (4, 0)


def test_the_writer_waits_for_a_slow_reader(run, tmp_path):
    def progress(stored, planned, failed):
        if not stored:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM plan").fetchall()
            threading.Timer(0.5, reader.rollback).start()

    (tmp_path / "out").mkdir()
    with closing(sqlite3.connect(tmp_path / "out/tournament.sqlite", check_same_thread=False)) as reader:
        assert run(progress=progress).sessions == 24
