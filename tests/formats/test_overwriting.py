"""No output costs an input, and drafts do not pile up."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hyperpact as hp
from hyperpact.files import replacing

WRITER = """
import sys
from hyperpact.files import replacing
with replacing(sys.argv[1]) as draft:
    draft.write_text("theirs")
    print(flush=True)
    input()
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def linked(link):
    return lambda path, other: link(path, other) or other


SPELLINGS = {
    "same": lambda path, _: path,
    "relative": lambda path, _: Path(os.path.relpath(path)),
    "dots": lambda path, _: path.parent / "absent" / ".." / path.name,
    "symbolic link": linked(os.symlink),
    "hard link": linked(os.link),
}


@pytest.mark.parametrize("spelled", SPELLINGS.values(), ids=SPELLINGS)
def test_convert_replaces_no_file_that_it_read(any_sample, tmp_path, command, spelled):
    before = contents(any_sample.folder)
    first = next(iter(any_sample.load().parties))
    for number, path in enumerate(any_sample.files):
        out = spelled(path, tmp_path / f"{number}.json")
        finished = command("convert", any_sample.path, "--parties", first, "--out", out)
        assert finished.status == 2
        assert "would replace the source" in finished.err
        with pytest.raises(hp.InputError, match="would replace the source"):
            hp.convert(any_sample.load(), out, parties=[first])
    assert contents(any_sample.folder) == before


def test_a_genius_folder_is_not_written_over_its_source(sample, tmp_path):
    source = sample("genius").path
    before = contents(source)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/host.xml").symlink_to(source / "guest.xml")
    for write in (hp.save, hp.convert):
        for out in (source, tmp_path / "out"):
            with pytest.raises(hp.InputError, match="would replace the source"):
                write(hp.load(source), out)
    assert contents(source) == before


def test_save_replaces_its_own_file_but_no_profile(sample):
    own, web = sample("yaml"), sample("geniusweb")
    hp.save(own.load(["tenant"]), own.path)
    assert list(own.load().parties) == ["tenant"]
    with pytest.raises(hp.InputError, match="would replace the source"):
        hp.save(web.load(), web.path / "boss.json")


@pytest.mark.parametrize("name", ["ours.json", "ours.yaml"])
def test_convert_replaces_its_earlier_output_in_the_folder_and_nothing_else(sample, name):
    folder = sample("geniusweb").path
    hp.convert(folder, folder / name)
    hp.convert(folder, folder / name, parties=["boss"])
    assert list(hp.load(folder / name).parties) == ["boss"]
    (folder / "specials.json").write_text('{"size": 10}')
    with pytest.raises(hp.InputError, match="would replace the source"):
        hp.convert(folder, folder / "specials.json")


def test_a_report_replaces_no_input(sample, tmp_path):
    source = sample("yaml").path.rename(tmp_path / "deal.html")
    (tmp_path / "agent.py").write_text("import hyperpact")
    (tmp_path / "link.html").symlink_to(tmp_path / "agent.py")
    os.link(source, tmp_path / "hard.html")
    party, before = hp.load(source).parties["tenant"], contents(tmp_path)
    solution = hp.solve(party)
    for name in ("deal.html", "hard.html", "agent.py", "link.html"):
        with pytest.raises(hp.InputError, match="would replace"):
            hp.solve(party, report=tmp_path / name)
        with pytest.raises(hp.InputError, match="would replace"):
            solution.save_report(tmp_path / name)
    assert contents(tmp_path) == before
    for name, old in {"old.html": "old", "page": "<!DOCTYPE html>old"}.items():
        (tmp_path / name).write_text(old)
        solution.save_report(tmp_path / name)
        assert "tenant" in (tmp_path / name).read_text(encoding="utf-8")


def test_no_output_replaces_a_tournaments_results(tmp_path, command):
    folder = shutil.copytree(Path(__file__).parents[1] / "released/0.1.0/results", tmp_path / "results")
    before = (database := folder / "tournament.sqlite").read_bytes()
    with pytest.raises(hp.InputError, match="would replace"):
        hp.open_tournament(folder, csv=database)
    for name in ("sessions.csv", "report.html"):
        (folder / name).symlink_to(database)
        assert "would replace" in command("report", folder).err
        (folder / name).unlink()
    assert database.read_bytes() == before


def write(path):
    with replacing(path) as draft:
        draft.write_text("ours")


def test_a_draft_is_cleared_only_once_its_process_is_dead(tmp_path):
    arguments = [sys.executable, "-c", WRITER, tmp_path / "a.yaml"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        (draft,) = tmp_path.glob(".draft-*/a.yaml")
        for path in (draft, draft.parent):
            os.utime(path, (0, 0))
        write(tmp_path / "b.yaml")
        assert draft.read_text() == "theirs"
        writer.kill()
    with replacing(tmp_path / "c.yaml") as own:
        own.write_text("ours")
        write(tmp_path / "b.yaml")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.yaml", "c.yaml"]


@pytest.mark.parametrize(
    ("name", "mode", "files", "hours", "stays"),
    [
        (".draft-k3x_9qzt", 0o700, ["a.yaml"], 2, False),
        (".draft-k3x_9qzt", 0o700, ["a.yaml"], 0, True),
        (".draft-chapter1", 0o755, ["a.yaml"], 2, True),
        (".draft-chapter1", 0o700, ["a.txt"], 2, True),
        (".draft-chapter1", 0o700, ["a.yaml", "b.yaml"], 2, True),
        (".draft-notes", 0o700, ["a.yaml"], 2, True),
    ],
)
def test_a_folder_with_no_lock_goes_only_if_it_is_plainly_an_old_draft(
    tmp_path, name, mode, files, hours, stays
):
    (folder := tmp_path / name).mkdir()
    folder.chmod(mode)
    for file in files:
        (folder / file).write_text("half")
    for path in (folder, *folder.iterdir()):
        os.utime(path, (time.time() - 3600 * hours,) * 2)
    write(tmp_path / "a.yaml")
    assert folder.exists() == stays
