import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from hyperpact.cli.main import main


@pytest.fixture(scope="session")
def corpus():
    """The folder of third-party scenario files."""
    if "HYPERPACT_CORPUS" not in os.environ:
        pytest.skip("HYPERPACT_CORPUS is not set")
    return Path(os.environ["HYPERPACT_CORPUS"]).resolve()


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `hyperpact` with the given arguments, in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hyperpact", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Finished(stopped.value.code or 0, *capsys.readouterr())

    return run
