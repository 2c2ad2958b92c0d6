"""Ctrl-C at seeded random moments of every job: how each ends, and how soon."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from harness import print_table

import hyperpact as hp

_START_UP = 0.1  # Before this, Python itself is starting, and no code of ours has run.

# A name, the command, and the seconds within which the interrupt falls.
JOBS = [
    ("check", "check large.msgpack", 3),
    ("solve", "solve dense.msgpack --seconds 60 --top 5", 2.5),
    ("solve, 15,000 issues", "solve large.msgpack --party p1 --seconds 60 --prove", 3),
    ("negotiate, spgp", "negotiate medium.msgpack --strategy spgp --rounds 1000000", 3),
    ("negotiate, in real time", "negotiate medium.msgpack --seconds 60", 3),
    ("negotiate, 15,000 issues", "negotiate large.msgpack", 6),
    ("mediate", "mediate many.msgpack --objective min", 3),
    ("mediate, 15,000 issues", "mediate large.msgpack", 5),
    ("frontier", "frontier medium.msgpack --seconds 60", 3),
    ("frontier, 15,000 issues", "frontier large.msgpack --seconds 60", 5),
    ("generate", "generate --issues 15000 --constraints 100000 --arity 4 --out new.yaml", 3),
    ("tournament", "tournament medium.msgpack --strategies pact,spgp --ray none --out {fresh}", 3),
    ("mediate on Ray", "mediate many.msgpack --objective min --ray local", 10),
    ("tournament on Ray", "tournament medium.msgpack --strategies pact,spgp --out {fresh}", 10),
    ("solve, compiling", "solve medium.msgpack --party p1 --seconds 60", 8),
    ("negotiate, compiling", "negotiate medium.msgpack --strategy spgp", 12),
    ("Python: spgp", "hp.negotiate('medium.msgpack', strategy='spgp')", 3),
    ("Python: mediate", "hp.mediate('medium.msgpack')", 3),
    ("Python: compiling", "hp.frontier('medium.msgpack')", 8),
]


def interrupted(name, job, delay, folder):
    """How the job ended, and the seconds from the signal to the end of its process."""
    with tempfile.TemporaryDirectory() as fresh:
        in_python = name.startswith("Python")
        arguments = ["-c", f"import hyperpact as hp\nwhile True: {job}"]
        process = subprocess.Popen(
            [
                sys.executable,
                *(arguments if in_python else ["-m", "hyperpact", *job.format(fresh=fresh).split()]),
            ],
            cwd=folder,
            env=os.environ | ({"NUMBA_CACHE_DIR": fresh} if "compiling" in name else {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        time.sleep(delay)
        if process.poll() is not None:
            return "finished first", 0.0
        sent = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        try:
            output, errors = process.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, errors = process.communicate()
        seconds = time.perf_counter() - sent
    if output and not errors and process.returncode in (0, -signal.SIGINT):  # Python was already exiting.
        return "finished first", 0.0
    if in_python:
        is_clean = process.returncode == -signal.SIGINT and errors.endswith("KeyboardInterrupt\n")
    else:
        is_clean = process.returncode == 130 and "Traceback" not in errors
    if not is_clean or seconds > 1:
        print(f"{name} at {delay:.2f} s: status {process.returncode} after {seconds:.2f} s", file=sys.stderr)
        print(errors[-1500:], file=sys.stderr)
    return "clean" if is_clean else "not clean", seconds


def main(each=27, only=""):
    """Two jobs run at a time, so the machine is busy."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # In the background, the jobs would ignore it.

    def row(number):
        (name, job, within), rng, endings, longest = (
            JOBS[number],
            np.random.default_rng(number),
            Counter(),
            0.0,
        )
        while endings["clean"] + endings["not clean"] < int(each):
            ending, seconds = interrupted(name, job, rng.uniform(_START_UP, within), folder)
            endings[ending], longest = endings[ending] + 1, max(longest, seconds)
        return name, each, endings["clean"], f"{longest:.2f}"

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        hp.save(hp.generate(40, 100, 5, party_count=3), Path(folder, "medium.msgpack"))
        hp.save(hp.generate(200, 2000, 10), Path(folder, "dense.msgpack"))
        hp.save(hp.generate(100, 100, 5, party_count=400), Path(folder, "many.msgpack"))
        hp.save(hp.generate(15_000, 30_000, 4, party_count=2), Path(folder, "large.msgpack"))
        rows = pool.map(row, [number for number, job in enumerate(JOBS) if re.search(only, job[0])])
        print_table(["Job", "Interrupts", "Clean", "Longest wait, s"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
