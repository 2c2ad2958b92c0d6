"""Tournaments: speed against NegMAS, two workers against one, 100,000 negotiations, and kills."""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np
import psutil
from harness import run

import hyperpact as hp
from hyperpact.tournaments import store
from hyperpact.tournaments.plan import Plan

ISSUES, VALUES, PARTIES, SEATS, ROUNDS = 5, 5, 6, 3, 180
EXPONENTS = {"boulware": 5.0, "linear": 1.0, "conceder": 0.5}
RESERVATION = 0.2


def tables():
    """Per party, issue and value: what it adds to a utility whose maximum is 1."""
    scores = np.random.default_rng(0).random((PARTIES, ISSUES, VALUES)) ** 2
    return scores / scores.max(axis=2).sum(axis=1)[:, None, None]


def save_scenario():
    issues = {f"i{issue}": list(range(VALUES)) for issue in range(ISSUES)}
    parties = {
        f"p{number}": {
            "reservation": RESERVATION,
            "min_value": 0,  # As in NegMAS.
            "constraints": [
                {"kind": "table", "issue": issue, "values": dict(enumerate(row))}
                for issue, row in zip(issues, scores, strict=True)
            ],
        }
        for number, scores in enumerate(tables().tolist())
    }
    Path("additive.json").write_text(json.dumps({"format": 1, "issues": issues, "parties": parties}))


def start(*arguments):
    command = [sys.executable, "-m", "hyperpact", *map(str, arguments), "--json"]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def tournament(out, sessions, *options):
    strategies = ",".join(EXPONENTS)
    options = "--strategies", strategies, "--seats", SEATS, "--sessions", sessions, "--out", out, *options
    return start("tournament", "additive.json", *options)


def finish(process):
    """Its JSON, and the seconds from now until it has ended."""
    began = time.perf_counter()
    result = json.loads(process.communicate()[0])
    return result, time.perf_counter() - began


def stored(out):
    with suppress(hp.InputError), store.reading(Path(out)) as opened:
        return opened.count()
    return 0


def negmas_ufuns():
    from negmas import LinearAdditiveUtilityFunction, make_issue, make_os
    from negmas.preferences.value_fun import TableFun

    space = make_os([make_issue(VALUES, f"i{issue}") for issue in range(ISSUES)])
    values = [[TableFun(dict(enumerate(row))) for row in scores] for scores in tables().tolist()]
    return space, [
        LinearAdditiveUtilityFunction(each, outcome_space=space, reserved_value=RESERVATION)
        for each in values
    ]


def negmas_tournament():
    """It plays 81 negotiations on each choice of parties. Returns the rounds of each."""
    from negmas import AspirationNegotiator, Scenario
    from negmas.tournaments.neg import cartesian_tournament

    (space, ufuns), chance = negmas_ufuns(), random.Random(0)
    with redirect_stdout(sys.stderr):
        return cartesian_tournament(
            [AspirationNegotiator] * len(EXPONENTS),
            [Scenario(space, chance.sample(ufuns, SEATS), name=f"s{number}") for number in range(25)],
            competitor_params=[{"aspiration_type": exponent} for exponent in EXPONENTS.values()],
            n_steps=ROUNDS,
            njobs=2,
            verbosity=0,
            normalize_ufuns=False,
            save_scenario_figs=False,
        ).details["step"]


def negmas_share(numbers):
    from negmas import AspirationNegotiator, SAOMechanism

    (space, ufuns), plan, rounds = negmas_ufuns(), Plan([PARTIES], len(EXPONENTS), SEATS, 2_000, seed=0), []
    for session in map(plan.session, numbers):
        mechanism = SAOMechanism(outcome_space=space, n_steps=ROUNDS)
        for party, strategy in zip(session.parties, session.strategies, strict=True):
            exponent = list(EXPONENTS.values())[strategy]
            mechanism.add(AspirationNegotiator(aspiration_type=exponent), ufun=ufuns[party])
        rounds.append(mechanism.run().step)
    return rounds


def negmas_pool():
    """Our plan's sessions on bare mechanisms, with no guards, scores or store. Returns the rounds of each."""
    with multiprocessing.Pool(2) as pool:
        return np.concatenate(pool.map(negmas_share, [range(0, 2_000, 2), range(1, 2_000, 2)]))


def against(peer):
    _, ours = finish(tournament(peer.__name__, 2_000, "--workers", 2))
    with store.reading(Path(peer.__name__)) as opened:
        own = [row.rounds for row in opened.rows()]
    began = time.perf_counter()
    other, theirs = peer(), time.perf_counter() - began
    print("| | Negotiations | Mean rounds | Seconds | A second |\n|---|---|---|---|---|")
    for name, rounds, seconds in (("hyperpact", own, ours), (peer.__name__, other, theirs)):
        mean = np.mean(rounds)
        print(f"| {name} | {len(rounds)} | {mean:.0f} | {seconds:.1f} | {len(rounds) / seconds:.0f} |")
    print(f"\nRatio: {len(own) / ours / (len(other) / theirs):.1f}\n")


def against_negmas():
    against(negmas_tournament)


def against_bare_mechanisms():
    against(negmas_pool)


def two_workers():
    print("| Workers | Seconds of play | With start-up |\n|---|---|---|")
    times = []
    for workers in (1, 2):
        result, seconds = finish(tournament(f"workers-{workers}", 20_000, "--workers", workers))
        times.append((result["seconds"], seconds))
        print(f"| {workers} | {result['seconds']:.1f} | {seconds:.1f} |")
    print("| Ratio | {:.2f} | {:.2f} |\n".format(*np.divide(*times)))


def megabytes(process):
    """Of the command and all that it started, with shared pages counted once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 2**20


def large():
    command = "large", 100_000, "--rounds", 20
    print("| 100,000 negotiations of 20 rounds | |\n|---|---|")
    process = tournament(*command)
    for mark in (10_000, 50_000, 90_000):
        while stored("large") < mark:
            time.sleep(0.5)
        print(f"| Memory at {mark:,} | {megabytes(process):.0f} MB |")
    process.kill()
    process.wait()
    began, before, process = time.perf_counter(), stored("large"), tournament(*command)
    while stored("large") == before:
        time.sleep(0.1)
    print(f"| From the command to the first new result, after a kill | {time.perf_counter() - began:.1f} s |")
    assert finish(process)[0]["sessions"] == 100_000
    print(f"| `report` | {finish(start('report', 'large'))[1]:.1f} s |")
    print(f"| The store | {Path('large', store.FILE_NAME).stat().st_size / 2**20:.0f} MB |\n")


def victim_of(process, out, chance):
    """Wait for a random moment in start-up or play. Then choose the command, a worker or a worker's child."""
    before = stored(out)
    if chance.random() < 0.2:
        time.sleep(chance.uniform(0, 3))
        return process
    while stored(out) == before and process.poll() is None:
        time.sleep(0.05)
    time.sleep(chance.uniform(0, 0.5))
    workers = [each for each in process.children(recursive=True) if "TournamentWorker" in str(each.cmdline())]
    return chance.choice(workers) if workers and chance.random() < 0.6 else process


def kills():
    sessions, chance, made, results = 3_000, random.Random(0), Counter(), []
    undisturbed, _ = finish(tournament("calm", sessions))
    while made.total() < 20:
        process = tournament(out := f"killed-{len(results)}", sessions)
        while made.total() < 20 and stored(out) < sessions:
            with suppress(psutil.NoSuchProcess):
                (victim := victim_of(process, out, chance)).kill()
                made[victim is process] += 1
                if victim is process:
                    process.communicate()
                    process = tournament(out, sessions)
        results.append(finish(process)[0])
    keys = "ranking", "comparisons", "sessions", "failed"
    same = sum(all(result[key] == undisturbed[key] for key in keys) for result in results)
    print(
        "| Kills of the command | Of workers or their children | Tournaments | With the undisturbed result |"
    )
    print(f"|---|---|---|---|\n| {made[True]} | {made[False]} | {len(results)} | {same} |\n")


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        save_scenario()
        finish(tournament("warm", 3))  # Compiles the kernels.
        run(against_negmas, against_bare_mechanisms, two_workers, large, kills)
