import resource
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest

import hyperpact as hp
from hyperpact.agents.timed import Linear
from hyperpact.tournaments import runner

MINE = """
import hyperpact as hp

class Mine(hp.Strategy):
    def act(self, view):
        from habits import LEVEL
        return hp.Offer(view.party.queries.just_above(LEVEL, view.rng))
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "out/tournament.sqlite"


@pytest.fixture(autouse=True)
def storing_one_by_one(monkeypatch):
    monkeypatch.setattr(runner, "STORING_SECONDS", 0)


def stop_at(count):
    def progress(stored, planned, failed):
        if stored == count:
            raise KeyboardInterrupt

    return progress


def test_a_stopped_run_can_be_read_and_goes_on_to_the_same_result(run, file):
    for count in (0, 1, 7):
        with pytest.raises(KeyboardInterrupt):
            run(progress=stop_at(count))
        partial = hp.open_tournament(file.parent)
        assert (partial.sessions, partial.planned, partial.draws) == (count, 24, count // 2)
    assert run() == replace(run(out=None), resumed=7)
    assert run() == hp.open_tournament(file.parent)


def test_a_disk_that_takes_no_more_loses_nothing(run, file):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    undisturbed = run(out=None, sessions=120)
    resource.setrlimit(resource.RLIMIT_FSIZE, (24_000, limits[1]))
    try:
        with pytest.raises(hp.HyperpactError, match="the same command goes on") as stopped:
            run(sessions=120)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    result = run(sessions=120)
    assert not isinstance(stopped.value, hp.InputError)
    assert 0 < result.resumed < 120
    assert result.ranking == undisturbed.ranking


def test_a_second_run_is_refused_while_a_reader_is_let_in(run, file):
    def progress(stored, planned, failed):
        if stored == 4:
            assert hp.open_tournament(file.parent).sessions == 4
            with pytest.raises(hp.InputError, match="another tournament is running"):
                run()

    assert run(progress=progress).sessions == 24


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"rounds": 11}, "it has rounds 10, not 11"),
        ({"sessions": 48}, "it has sessions 24, not 48"),
        ({"seed": 1}, "it has seed 0, not 1"),
        ({"strategies": ["boulware", "linear"]}, "its strategies are boulware, conceder"),
        (
            {"strategies": {"boulware": "boulware(exponent=2)", "conceder": "conceder"}},
            "boulware has changed",
        ),
        ({"parties": ["owner", "tenant"]}, "the scenario lease has changed"),
    ],
)
def test_another_plan_is_refused(run, file, options, reason):
    run()
    before = file.read_bytes()
    with pytest.raises(hp.InputError, match=reason):
        run(**options)
    assert file.read_bytes() == before


def test_a_changed_constraint_is_refused(run):
    def scenario(value):
        space = hp.Space({"x": range(3)})
        return hp.Scenario("s", [hp.Party(name, space, [hp.Table("x", {1: value})]) for name in "ab"])

    run(scenarios=scenario(1))
    assert run(scenarios=scenario(1)).resumed == 24
    with pytest.raises(hp.InputError, match="the scenario s has changed"):
        run(scenarios=scenario(2))


@pytest.mark.parametrize("edited", ["mine.py", "habits.py"])
def test_a_changed_strategy_file_is_refused(run, tmp_path, edited):
    sys.modules.pop("habits", None)  # The other case has a module of this name.
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "habits.py").write_text("LEVEL = 0.8\n")
    strategies = [f"{tmp_path}/mine.py:Mine", "linear"]
    assert run(strategies=strategies).failed == 0
    assert run(strategies=strategies).resumed == 24
    assert str(tmp_path) not in sys.path
    (tmp_path / edited).write_text((tmp_path / edited).read_text() + "LEVEL = 0.7\n")
    with pytest.raises(hp.InputError, match="Mine has changed"):
        run(strategies=strategies)


def test_a_changed_instance_or_notebook_class_is_refused(run):
    def cell(move):
        names = {"__name__": "notebook", "hp": hp}
        exec(f"class Mine(hp.Strategy):\n def act(self, view): return hp.{move}()", names)
        return names["Mine"]

    run(strategies=[Linear(2), cell("WalkAway")])
    assert run(strategies=[Linear(2), cell("WalkAway")]).resumed == 24
    with pytest.raises(hp.InputError, match=r"Linear has changed; .* Mine has changed"):
        run(strategies=[Linear(3), cell("Accept")])


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("PRAGMA application_id = 0", "some other program"),
        ("DROP TABLE sessions", "no such table"),
        ("UPDATE plan SET terms = '{}'", "cannot be used"),
        (None, "not a database"),
    ],
)
def test_a_newer_foreign_or_broken_file_is_refused_and_left_alone(run, file, statement, reason):
    run()
    if statement:
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(statement)
    else:
        file.write_text("my notes\n" * 100)
    before = file.read_bytes()
    for attempt in (run, lambda: hp.open_tournament(file.parent)):
        with pytest.raises(hp.InputError, match=reason):
            attempt()
    assert file.read_bytes() == before


@pytest.mark.parametrize("name", ["other.yaml", "out/tournament.sqlite"])
def test_the_report_replaces_neither_a_scenario_nor_the_results(tmp_path, name):
    (tmp_path / "other.yaml").write_text("format: 1")
    scenario = hp.generate(2, 2, 1, party_count=2)
    with pytest.raises(hp.InputError, match="would replace"):
        hp.tournament(scenario, "linear", tmp_path / "out", sessions=1, ray=None, report=tmp_path / name)
