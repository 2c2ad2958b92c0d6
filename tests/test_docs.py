"""Runs the examples of the manual, each page in a folder of its own.

A block with `file=NAME` after its language is saved under that name. Then `python` blocks run, and so do the
`hyperpact` lines of `sh` blocks, unless `skip` follows the language.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page
def test_examples_run(page, tmp_path, monkeypatch, command):
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, options, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if saved := re.search(r"file=(\S+)", options):
            Path(saved[1]).write_text(text, encoding="utf-8")
        elif language == "python" and "skip" not in options:
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh" and "skip" not in options:
            for line in re.findall(r"^hyperpact (.*)", text.replace("\\\n", " "), re.MULTILINE):
                finished = command(*shlex.split(line, comments=True))
                assert finished.status == 0, f"{line}\n{finished.err}"


@each_page
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = [target for target in re.findall(r"\]\(([^)#\s]+)[^)]*\)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []
