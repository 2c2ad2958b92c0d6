import functools
from pathlib import Path

import pytest

import hyperpact as hp
from hyperpact.api import tournaments
from hyperpact.tournaments.isolation import play_isolated


@pytest.fixture(scope="session")
def lease():
    return hp.load(Path(__file__).parents[2] / "scenarios/lease.yaml")


@pytest.fixture
def run(lease, tmp_path):
    """A small tournament in this process, stored in `tmp_path / "out"`."""
    options = {"out": tmp_path / "out", "sessions": 24, "rounds": 10, "ray": None}
    return functools.partial(hp.tournament, scenarios=lease, strategies=["boulware", "conceder"], **options)


@pytest.fixture
def isolated(monkeypatch):
    """Sessions run as they do inside a Ray worker, without the cost of Ray."""
    monkeypatch.setattr(tournaments, "play_here", play_isolated)
