import shutil
from pathlib import Path

import pytest

LEASE = Path(__file__).parents[2] / "scenarios/lease.yaml"
OPTIONS = "--strategies", "boulware(exponent=4),conceder", "--sessions", 60, "--rounds", 10, "--ray", "none"


def test_a_tournament_resumes_and_is_reported_without_its_scenario(command, tmp_path):
    scenario, out = Path(shutil.copy(LEASE, tmp_path)), tmp_path / "new/results"
    first = command("tournament", scenario, *OPTIONS, "--out", out, "--json").json
    assert (first["sessions"], first["resumed"], first["failed"]) == (60, 0, 0)
    assert {"strategy", "payoff", "stderr", "agreement", "welfare"} <= first["ranking"][0].keys()
    again = command("tournament", scenario, *OPTIONS, "--out", out)
    assert "60 negotiations were already stored" in again.out
    scenario.unlink()
    printed = command("report", out).out
    assert "3 of 3 mixes were played" in printed
    assert len((out / "sessions.csv").read_text().splitlines()) == 61
    assert "conceder" in (out / "report.html").read_text()


@pytest.mark.parametrize("missing", ["", "nothing"])
def test_a_folder_without_a_tournament_is_bad_input(command, tmp_path, missing):
    finished = command("report", tmp_path / missing)
    assert (finished.status, list(tmp_path.iterdir())) == (2, [])
    assert "holds no tournament" in finished.err


def test_an_unusable_folder_is_reported_before_the_work(command, tmp_path):
    (tmp_path / "file").touch()
    finished = command("tournament", LEASE, *OPTIONS, "--out", tmp_path / "file")
    assert finished.status == 2
    assert "cannot write" in finished.err
