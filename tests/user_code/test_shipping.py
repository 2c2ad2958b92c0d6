import importlib
import pickle
import shutil
import subprocess
import sys

import pytest

from hyperpact.user_code.digests import dependency_digests
from hyperpact.user_code.shipping import users_modules
from hyperpact.user_code.sources import source_of

ELSEWHERE = """
import pickle, sys
from hyperpact.user_code.shipping import make_importable
make_importable(pickle.load(sys.stdin.buffer))
import own_agent
print(own_agent.level())
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into a folder of `sys.path`, and imports `own_agent` from there."""

    def make(files):
        for name, text in files.items():
            (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "project" / name).write_text(text)
        monkeypatch.syspath_prepend(tmp_path / "project")
        importlib.import_module("own_agent")
        return tmp_path / "project"

    yield make
    for name in [name for name in sys.modules if name.startswith("own_")]:
        del sys.modules[name]


def installed(name, version, *files):
    """What `pip install --target` writes beside a library."""
    return {
        f"{name}-{version}.dist-info/METADATA": f"Name: {name}\nVersion: {version}\n",
        f"{name}-{version}.dist-info/RECORD": "".join(f"{file},,\n" for file in files),
    }


def test_a_module_that_a_method_imports_later_is_shipped(project):
    folder = project(
        {
            "own_agent.py": "def level():\n    from own_helpers import model\n    return model.LEVEL\n",
            "own_helpers/__init__.py": "",
            "own_helpers/model.py": "from .settings import LEVEL\n",
            "own_helpers/settings.py": "LEVEL = 7\n",
        }
    )
    shipped = pickle.dumps(users_modules())
    shutil.rmtree(folder)
    assert subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=shipped).strip() == b"7"


def test_a_library_installed_with_target_is_not_shipped_and_counts_by_its_version(project):
    files = {"own_agent.py": "import own_library", "own_library/__init__.py": ""}
    project(files | installed("own_library", "1.2", "own_library/__init__.py"))
    assert [name for name in users_modules() if name.startswith("own_")] == ["own_agent"]
    assert dependency_digests(None)(source_of("own_agent")).keys() == {"own_agent.py", "own_library 1.2"}


def test_an_editable_install_is_the_users_own_code(project):
    project({"own_agent.py": ""} | installed("own_agent", "0.1", "__editable__.own_agent.pth"))
    assert "own_agent" in users_modules()
