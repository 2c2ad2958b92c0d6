"""What the benchmarks share: choosing parts, timing, and printing Markdown tables."""

import os
import sys
import time
from pathlib import Path


class NoCorpus(Exception):
    pass


def corpus_folder():
    if "HYPERPACT_CORPUS" not in os.environ:
        raise NoCorpus
    return Path(os.environ["HYPERPACT_CORPUS"])


def run(*parts):
    """Run the functions that the command line names, or else all."""
    named = {part.__name__.replace("_", "-"): part for part in parts}
    if not named.keys() >= set(sys.argv[1:]):
        sys.exit(f"The parts are: {', '.join(named)}")
    for name in sys.argv[1:] or named:
        try:
            named[name]()
        except NoCorpus:
            print(f"\nSkipped {name}, since HYPERPACT_CORPUS is not set.")


def timed(job, *arguments, **options):
    started = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - started


def print_row(*cells):
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_table(headings, rows):
    print_heading(*headings)
    for row in rows:
        print_row(*row)
