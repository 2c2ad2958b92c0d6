import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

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


@pytest.mark.parametrize(
    ("options", "played"),
    [
        ([], "The empirical game: 3 of 3"),
        (["--scenario", "lease (2)", "--distinct"], "on lease (2) with no strategy in two seats: 1 of 1"),
    ],
)
def test_the_terminal_and_the_page_give_the_same_findings(command, run, lease, tmp_path, options, played):
    run(scenarios=[lease, lease], sessions=48)
    printed = command("report", tmp_path / "out", *options).out.splitlines()
    page = BeautifulSoup((tmp_path / "out/report.html").read_text(encoding="utf-8"), "html.parser")
    assert {page.select_one(".summary").text, *page.pre.text.splitlines()} <= set(printed)
    assert played in page.pre.text
    assert page.select_one(".summary").text.startswith("On lease (2): ") == bool(options)


def test_a_game_without_mixes_has_a_page(run):
    result = run(strategies=["linear"]).with_game(distinct=True)
    assert list(result.figures()) == ["ranking", "scenarios"]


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
