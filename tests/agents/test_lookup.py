import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import hyperpact as hp
from hyperpact.agents.lookup import BUILT_IN, find_strategy, split_strategies

LEASE = Path(__file__).parents[2] / "scenarios" / "lease.yaml"
MINE = """
import os
from dataclasses import dataclass
import hyperpact as hp
print("loading")

@dataclass
class Mine(hp.Strategy):
    crash_in: int = 0

    def act(self, view):
        print("thinking")
        os.write(1, b"raw")
        assert view.round != self.crash_in, "my own bug"
        return hp.Offer(view.party.queries.best())

class Unfinished(hp.Strategy):
    pass
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "my_agent.py").write_text(MINE)
    (tmp_path / "broken.py").write_text("import hyperpact\nclass (:\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.mark.parametrize("target", ["my_agent.py:Mine", "my_agent:Mine"])
def test_a_users_failure_shows_their_traceback(folder, command, target):
    shown = command("negotiate", LEASE, "--seat", f"owner={target}(crash_in=2)", "--json").json
    assert (shown["ending"], shown["culprit"], len(shown["trace"])) == ("failure", "owner", 3)
    assert "my_agent.py" in shown["error"].splitlines()[1]
    assert shown["error"].endswith("AssertionError: my own bug")


def test_a_factory_works_in_a_process_that_lacks_the_file_and_prints_stay_out_of_json(folder):
    Path("factory").write_bytes(pickle.dumps(find_strategy("my_agent.py:Mine(crash_in=7)")))
    Path("my_agent.py").unlink()
    code = """import pickle, hyperpact as hp, hyperpact.cli.stray_output as out
with out.to_stderr(): result = hp.negotiate(hp.load(%r), strategy=pickle.load(open("factory", "rb")))
print(result.rounds)"""
    assert subprocess.check_output([sys.executable, "-c", code % os.fspath(LEASE)], text=True) == "7\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bulware", "the nearest is 'boulware'"),
        ("boulware(exponant=2)", "the nearest is 'exponent'"),
        ("boulware(exponent=-1)", "exponent must be above 0"),
        ("boulware(2)", "name=value"),
        ("boulware(exponent=exit())", "name=value"),
        ("my_agent.py", "name the class too"),
        ("my_agent.py:Min", "the nearest is 'Mine'"),
        ("my_agent.py:Unfinished", "must define act"),
        ("absent.py:Mine", "cannot read absent.py"),
        ("absent:Mine", "No module named 'absent'"),
        ("broken.py:Mine", "line 2"),
        ("pathlib:Path", "not a subclass of hyperpact.Strategy"),
    ],
)
def test_a_bad_strategy_is_bad_input(folder, command, text, message):
    finished = command("negotiate", LEASE, "--strategy", text)
    assert finished.status == 2
    assert message in finished.err


def test_lists_split_outside_brackets():
    assert split_strategies("pact, spgp(a=1, b=(2, 3)),linear") == ["pact", "spgp(a=1, b=(2, 3))", "linear"]


def test_parameters_reach_the_strategy():
    lease = hp.load(LEASE)
    tuned, named = (hp.negotiate(lease, strategy=s).trace for s in ("boulware(exponent=1)", "linear"))
    assert tuned == named != hp.negotiate(lease, strategy="boulware").trace


def test_the_commands_print_for_people(command):
    assert list(command("strategies", "--json").json) == list(BUILT_IN)
    assert "conceder" in command("strategies").out
    assert "Agreement in round" in command("negotiate", LEASE, "--rounds", 20).out
    assert "PARTY=STRATEGY" in command("negotiate", LEASE, "--seat", "owner").err


def test_a_strategy_never_gets_the_helper_of_another_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder, depth in (("first", 1), ("copy", 1), ("second", 2)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "agent.py").write_text("from twin_model import Linear")
        (tmp_path / folder / "twin_model.py").write_text(
            "import twin_settings\nfrom hyperpact.agents.timed import Linear"
        )
        (tmp_path / folder / "twin_settings.py").write_text(f"DEPTH = {depth}")
    find_strategy(f"{tmp_path}/first/agent.py:Linear")
    find_strategy(f"{tmp_path}/copy/agent.py:Linear")
    with pytest.raises(hp.InputError, match=r"first.twin_settings\.py, not .*second.twin_settings\.py"):
        find_strategy(f"{tmp_path}/second/agent.py:Linear")
