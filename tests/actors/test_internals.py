"""Ray's private names, and the releases of Ray that have them."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from hyperpact.actors.internals import NAMES, RELEASES
from hyperpact.actors.runtime import connect
from hyperpact.errors import HyperpactError

ROOT = Path(__file__).parents[2]
INTERNALS = ROOT / "hyperpact" / "actors" / "internals.py"
PRIVATE = re.compile(r"\b_?ray\w*(\.\w+)*\._[a-z]|__ray_|__internal_|\._actor_id")


def private_names(source):
    """The imports, attributes and strings that name something private to Ray."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import | ast.Attribute | ast.Constant):
            names.append(ast.unparse(node))
    return [name for name in names if PRIVATE.search(name)]


def allowed_versions(package):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return next(each.specifier for each in map(Requirement, dependencies) if each.name == package)


@pytest.fixture
def no_process(monkeypatch):
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: pytest.fail("a process was started"))


@pytest.mark.parametrize(
    "line",
    [
        "import ray._raylet",
        "from ray import _private",
        "from ray.autoscaler._private import util",
        "ray._private.state.actors()",
        "actor.__ray_ready__.remote()",
        "import_module('ray._common')",
    ],
)
def test_each_way_to_reach_a_private_name_is_noticed(line):
    assert private_names(line)


def test_one_file_has_all_of_rays_private_names():
    sources = {file: file.read_text(encoding="utf-8") for file in (ROOT / "hyperpact").rglob("*.py")}
    assert [file for file, text in sources.items() if "ray" in text and private_names(text)] == [INTERNALS]


def test_every_private_name_in_use_is_checked_before_a_local_ray_starts():
    used = set(re.findall(r"\b_(ray\._\w+\.\w+(?:\.(?!instance)\w+)?)", INTERNALS.read_text()))
    assert used and [use for use in used if not any(name.startswith(use) for name in NAMES)] == []


@pytest.mark.parametrize("version", ["2.5.1", "2.55.1", "2.610.0", "3.0.0.dev0"])
def test_a_local_ray_of_an_unknown_release_is_refused(monkeypatch, no_process, version):
    monkeypatch.setattr("ray.__version__", version)
    with pytest.raises(HyperpactError, match=f"Ray {version} might not stay on loopback"), connect("local"):
        pass


# The classes of the compiled module cannot be changed, so they go whole.
@pytest.mark.parametrize("name", [name.rpartition(".")[0] if "_raylet" in name else name for name in NAMES])
def test_a_local_ray_that_lacks_a_private_name_is_refused(monkeypatch, no_process, name):
    monkeypatch.delattr(name)
    with pytest.raises(HyperpactError, match=f"loopback: it lacks {name}"), connect("local"):
        pass


def test_the_releases_that_pip_installs_are_those_supported_and_tested():
    minors = [f"{major}.{minor}" for major in (2, 3) for minor in range(200)]
    assert tuple(allowed_versions("ray").filter(minors)) == RELEASES
    assert f"\nRAYS = {' '.join(RELEASES)}\n" in (ROOT / "Makefile").read_text()


def test_pip_installs_no_numba_beyond_the_tested_minor_release():
    major, minor = re.search(r"^numba==(\d+)\.(\d+)", (ROOT / "constraints.txt").read_text(), re.M).groups()
    assert f"{major}.{minor}.9" in allowed_versions("numba")
    assert f"{major}.{int(minor) + 1}" not in allowed_versions("numba")
