"""How loading grows with a file, how soon hostile files are refused, and loading against NegMAS."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import hyperpact as hp

MEMORY_CAP = 2 * 2**30
MEGABYTE = 1e6


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least processor time of a few runs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def boxes(count: int) -> hp.Scenario:
    graph = (party := hp.generate(100, count, 5, kinds=["cube"]).parties["p1"]).graph
    return hp.Scenario("boxes", [hp.Party("p1", party.space, graph, min_value=0, max_value=1e9, cap=True)])


def evaluations(count: int) -> dict[str, float]:
    return {f"value {n}": x for n, x in enumerate(np.random.default_rng(0).random(count).tolist())}


def additive(count: int) -> hp.Scenario:
    table = evaluations(count)
    party = hp.Party("p1", hp.Space({"x": list(table)}), [hp.Table("x", table)], max_value=1)
    return hp.Scenario("additive", [party])


def write_geniusweb(count: int, folder: Path) -> None:
    table = evaluations(count)
    profile = {
        "domain": {"issuesValues": {"x": {"values": list(table)}}},
        "issueWeights": {"x": 1},
        "issueUtilities": {"x": {"DiscreteValueSetUtilities": {"valueUtilities": table}}},
    }
    folder.mkdir()
    (folder / "p1.json").write_text(json.dumps({"LinearAdditiveUtilitySpace": profile}))


def write_negmas(count: int, folder: Path) -> None:
    table = evaluations(count)
    issue = {"name": "x", "type": "CategoricalIssue", "values": list(table)}
    curve = {"type": "TableFun", "mapping": table}
    profile = {"type": "LinearAdditiveUtilityFunction", "values": [curve], "weights": [1]}
    folder.mkdir()
    (folder / "domain.yml").write_text(json.dumps({"type": "CartesianOutcomeSpace", "issues": [issue]}))
    (folder / "p1.yml").write_text(json.dumps(profile))


def growth(folder: Path) -> None:
    formats: list[tuple[str, str, int, Callable[[int, Path], None]]] = [
        ("YAML", ".yaml", 700, lambda count, path: hp.save(boxes(count), path)),
        ("JSON", ".json", 600, lambda count, path: hp.save(boxes(count), path)),
        ("Genius, nonlinear", "", 400, lambda count, path: hp.save(boxes(count), path)),
        ("Genius, additive", "", 800, lambda count, path: hp.save(additive(count), path)),
        ("GeniusWeb", "", 1800, write_geniusweb),
        ("NegMAS", "", 1800, write_negmas),
    ]
    print("| Format | About 0.1 MB | 10 times that | 100 times that |\n|---|---|---|---|")
    for number, (name, suffix, count, write) in enumerate(formats):
        cells = []
        for times in (1, 10, 100):
            write(count * times, path := folder / f"{number}-{times}{suffix}")
            size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
            taken = seconds(lambda path=path: hp.load(path), 1 if times == 100 else 3)
            cells.append(f"{size / MEGABYTE:.2g} MB in {taken * 1000:,.0f} ms")
        print(f"| {name} | {' | '.join(cells)} |")


def refusals(folder: Path) -> None:
    aliases = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    wide = "format: 1\nissues: {x: {min: 1, max: 3000}, y: {min: 1, max: 3000}}\nparties: {a: {constraints: "
    table = "{kind: table, issues: [x, y], values: {}}"
    files = {
        "Aliases that double 60 times": "a0: &a0 [x, x]\n" + aliases,
        "A million open brackets": "[" * 1_000_000,
        "An issue with 10^12 values": "format: 1\nissues: {x: {min: 1, max: 1e12}}\nparties: {a: {}}",
        "1,000 tables of 9 million cells": wide + f"[&t {table}{', *t' * 999}]" + "}}",
        "100 MB of text": "#" * 100_000_000,
    }
    print("\n| File | Exit status | Whole command |\n|---|---|---|")
    for name, text in files.items():
        (path := folder / "hostile.yaml").write_text(text)
        started = time.perf_counter()
        finished = subprocess.run(
            [sys.executable, "-m", "hyperpact", "check", path],
            capture_output=True,
            timeout=60,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        )
        print(f"| {name} | {finished.returncode} | {time.perf_counter() - started:.1f} s |")


def against_negmas(corpus: Path) -> None:
    import negmas

    def both_load(folder: Path) -> bool:
        try:
            return len(hp.load(folder).parties) == len(negmas.Scenario.load(folder).ufuns)
        except Exception:
            return False

    print("\n| Folders that both load | Hyperpact | NegMAS |\n|---|---|---|")
    for name, pattern in {"Genius": "genius-anac201[0-3]/*", "NegMAS": "negmas-yaml/*"}.items():
        folders = [folder for folder in sorted(corpus.glob(pattern)) if both_load(folder)]
        ours, theirs = (
            seconds(lambda load=load, folders=folders: [*map(load, folders)])
            for load in (hp.load, negmas.Scenario.load)
        )
        print(f"| {len(folders)} {name} | {ours * 1000:,.0f} ms | {theirs * 1000:,.0f} ms |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch))
        refusals(Path(scratch))
    if "HYPERPACT_CORPUS" in os.environ:
        against_negmas(Path(os.environ["HYPERPACT_CORPUS"]))
