"""Files as people save them, files that were damaged, and files that ask too much."""

import os
import random
import re
import shutil

import pytest

import hyperpact as hp
from hyperpact.formats.limits import MAX_FILE_BYTES

FUZZ_CASES = int(os.environ.get("HYPERPACT_FUZZ_CASES", 150))
SPLINTERS = [
    *"{}[]<>\"'&*:,-#\n\t\0",
    *[
        "",
        "null",
        "true",
        "-1",
        "0",
        "0.5",
        "1e99",
        "1e-320",
        "1e999",
        ".nan",
        "9" * 30,
        "[]",
        "{}",
        '"x"',
        "é",
    ],
]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_encodings_line_ends_and_upper_case_extensions(any_sample, assert_same, encoding):
    clean = any_sample.load()
    for path in any_sample.files:
        text = f"\n{path.read_text(encoding='utf-8')}\n\n".replace("\n", "\r\n")
        path.unlink()
        path.with_suffix(path.suffix.upper()).write_bytes(text.encode(encoding))
    assert_same(clean, any_sample.load())


@pytest.mark.parametrize("kind", ["genius", "geniusweb", "negmas", "negolog"])
def test_stray_files_change_nothing(sample, assert_same, kind):
    folder = sample(kind)
    clean = folder.load()
    for path in folder.files:
        shutil.copy(path, f"{path}.bak")
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    strays = {
        "pareto.xml": "0.5, 0.7\n",
        "log.xml": "<Tournament><utility_space/></Tournament>",
        "results.json": '{"nash": 1}',
        "config.yml": "name: CI\non: push\n",
        "_stats.yaml": "",
        "notes.txt": "<utility_space>",
    }
    for name, text in strays.items():
        (folder.path / name).write_text(text)
    (folder.path / "old.xml").mkdir()
    hp.save(clean, folder.path / "converted.yaml")
    hp.save(clean, folder.path / "converted.json")
    assert_same(clean, folder.load())


def test_two_different_domains_are_an_error_but_a_copy_is_not(sample):
    folder = sample("genius")
    shutil.copy(folder.path / "domain.xml", folder.path / "domain - Copy.xml")
    assert list(folder.load().parties) == ["guest", "host"]
    assert "are both domains" in folder.edit("domain - Copy.xml", "cups", "mugs").error()


@pytest.mark.parametrize("kind", ["json", "yaml", "genius", "geniusweb", "negmas"])
def test_a_file_that_is_cut_short_is_never_a_smaller_scenario(sample, assert_same, kind):
    folder = sample(kind)
    whole = folder.load()
    if kind == "yaml":  # Nothing marks the end of YAML that a person wrote.
        hp.save(whole, folder.path)
    for path in folder.files:
        data = path.read_bytes()
        for length in range(0, len(data), 13):
            path.write_bytes(data[:length])
            try:
                loaded = folder.load()
            except hp.InputError as error:
                assert path.name in str(error)
            else:
                assert_same(whole, loaded)
        path.write_bytes(data)


@pytest.mark.filterwarnings("error")
def test_any_damage_loads_or_gets_our_error(any_sample):
    """For a longer run, set HYPERPACT_FUZZ_CASES."""
    rng, refused = random.Random(0), 0
    for _ in range(FUZZ_CASES):
        path = rng.choice(any_sample.files)
        text = path.read_text(encoding="utf-8")
        tokens = re.findall(r"[\w.+-]+|\s+|.", text)
        for _ in range(rng.choice([1, 1, 1, 2, 5])):
            start = rng.choice(
                [at for at, token in enumerate(tokens) if token[:1].isalnum() or rng.random() < 0.2]
            )
            tokens[start : start + rng.choice([0, 1, 1, 1, 1, 7])] = [
                rng.choice(rng.choice([SPLINTERS, tokens]))
            ]
        path.write_text("".join(tokens), encoding="utf-8")
        try:
            scenario = any_sample.load()
        except hp.InputError as error:
            assert any_sample.folder.name in str(error)
            refused += 1
        else:
            contract = {name: domain[0] for name, domain in scenario.space.items()}
            assert all(abs(party.value(contract)) < float("inf") for party in scenario.parties.values())
        path.write_text(text, encoding="utf-8")
    assert 0 < refused < FUZZ_CASES


def _scenario(issues, constraints="[]"):
    return f"format: 1\nissues: {issues}\nparties: {{a: {{constraints: {constraints}}}}}"


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
WIDE = "{x: &wide {min: 1, max: 2000000}, y: [a, b]}"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.yaml", LAUGHS, "aliases expand"),
        ("a.yaml", "[" * 200 + "]" * 200, "nested more than 100"),
        ("a.json", "[" * 100_000, "nested more than 100"),
        ("a.yaml", _scenario("{x: {min: 0, max: 1e12}}"), "at most 2,000,000 values"),
        (
            "a.yaml",
            _scenario(WIDE[:-1] + "".join(f", x{n}: *wide" for n in range(20)) + "}"),
            "values in all",
        ),
        (
            "a.yaml",
            _scenario(WIDE, f"[&t {{kind: table, issues: [x, y], values: {{}}}}{', *t' * 50}]"),
            "cells",
        ),
        (
            "a.yaml",
            _scenario(WIDE, f"[&c {{kind: cube, value: 1, when: {{x: [1, 2000000]}}}}{', *c' * 50}]"),
            "cells",
        ),
    ],
    ids=["aliases", "deep yaml", "deep json", "issue", "issues", "tables", "gaps"],
)
def test_limits(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(hp.InputError, match=words):
        hp.load(tmp_path / name)


def test_limits_of_size_and_of_depth_in_xml(sample):
    folder = sample("genius").edit("host.xml", "<ufun", "<ufun>" * 200 + "<ufun")
    assert "nested more than 100" in folder.error()
    os.truncate(folder.path / "guest.xml", MAX_FILE_BYTES + 1)
    assert "larger than the limit of 64 MiB" in folder.error()
